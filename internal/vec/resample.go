package vec

// RowStep divides the number of values in each row of a bank for [Resample].
const RowStep = 8

// Resample is a polyphase filter. Output n is taken at at + n*step samples into
// x, both in units of 2⁻³². The whole part says where its window starts, and the
// fraction picks one of the bank's rows, each of rowLen values. For I/Q, a row
// holds each tap twice.
//
// A row is taken to sum to 1, and is applied to the window less its first
// sample, so that a constant comes through exactly.
func Resample[T Sample](dst, x []T, bank []float32, rowLen int, at, step uint64) {
	if len(dst) == 0 {
		return
	}
	if rowLen < RowStep || rowLen%RowStep != 0 || len(bank) < rowLen {
		panic("vec: a bank needs whole rows")
	}
	width := Width[T]()
	last := int((at + uint64(len(dst)-1)*step) >> 32)
	out, in, rows := Floats(dst), Floats(x[:last+rowLen/width:len(x)]), len(bank)/rowLen
	if simd {
		resampleSIMD(out, in, bank, rowLen, rows, width, at, step)
	} else {
		resample(out, in, bank, rowLen, rows, width, at, step)
	}
}

// resample sums even and odd values apart. They are I and Q, or two halves of a
// real output.
func resample(dst, x, bank []float32, rowLen, rows, width int, at, step uint64) {
	for n := 0; n < len(dst); n, at = n+width, at+step {
		row := bank[int(uint64(uint32(at))*uint64(rows)>>32)*rowLen:][:rowLen]
		v := x[int(at>>32)*width:][:rowLen]
		i, q := v[0], v[width-1]
		var even, odd float32
		for ; len(row) >= 4 && len(v) >= 4; row, v = row[4:], v[4:] {
			even += row[0]*(v[0]-i) + row[2]*(v[2]-i)
			odd += row[1]*(v[1]-q) + row[3]*(v[3]-q)
		}
		if width == 1 {
			dst[n] = even + odd + i
		} else {
			dst[n], dst[n+1] = even+i, odd+q
		}
	}
}
