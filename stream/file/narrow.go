package file

import (
	"fmt"
	"math"
)

// Rounding errors, as fractions of a channel's range.
const (
	coarseRounding = 1e-3 // earns a warning; it is that of a 9-bit converter
	fatalRounding  = 1e-2 // is a failure
)

// A Rounding says what to do about a channel that 32-bit floats cannot hold, such
// as a small signal on a large offset.
type Rounding int

// The choices.
const (
	RefuseRounding Rounding = iota // end the stream with an error
	WarnOfRounding                 // only warn
	IgnoreRounding                 // the caller takes its values from [Reader.Exact]
)

// A narrower reads a recording of float64 values as float32, and keeps track of
// what the rounding loses.
type narrower struct {
	readWide     func(dst []float64) (int, error)
	rounding     Rounding
	removeOffset bool
	warnings     *warnings

	block   []float64
	exact   []float64     // the part of block that was read last
	columns []valueColumn // one for each value of a frame
	frames  int64
}

// A valueColumn is what is known of one value of every frame.
type valueColumn struct {
	needed     bool
	offset     float64 // what is subtracted; NaN until a finite value has come
	low, high  float64
	worstError float64
}

// newNarrower takes whether each value of a frame will be used.
func newNarrower(readWide func([]float64) (int, error), needed []bool, in *input) *narrower {
	n := &narrower{
		readWide: readWide, rounding: in.Rounding, removeOffset: in.RemoveOffset, warnings: in.warnings,
		block: make([]float64, blockLen/len(needed)*len(needed)),
	}
	for _, needed := range needed {
		n.columns = append(n.columns, valueColumn{needed: needed, offset: math.NaN(), low: math.Inf(1), high: math.Inf(-1)})
	}
	return n
}

func (n *narrower) read(dst []float32) (int, error) {
	count, err := n.readWide(n.block[:min(len(dst), len(n.block))])
	n.exact = n.block[:count]
	stride, good := len(n.columns), count // values before the first that is too large
	for i := 0; i < stride && i < count; i++ {
		column := &n.columns[i]
		if n.removeOffset {
			column.subtractFirst(n.exact[i:], stride)
		}
		if at, ok := column.narrow(dst[i:], n.exact[i:], stride); !ok && i+at < good {
			good = i + at
		}
	}
	n.frames += int64(good / stride)
	if good < count {
		err = fmt.Errorf("sample %d: the value %g is too large for a 32-bit float; scale the recording down, or check its format", n.frames, n.exact[good])
		n.exact = n.exact[:good-good%stride]
		return len(n.exact), err
	}
	if isEnd(err) {
		if lost := n.judge(); lost != nil {
			return count, lost
		}
	}
	return count, err
}

// subtractFirst subtracts the column's first finite value from every stride-th of x.
func (c *valueColumn) subtractFirst(x []float64, stride int) {
	for i := 0; i < len(x); i += stride {
		if !isFinite(x[i]) {
			continue
		}
		if math.IsNaN(c.offset) {
			c.offset = x[i]
		}
		x[i] -= c.offset
	}
}

// narrow rounds every stride-th value of src into dst. It stops at a value that is
// needed and too large for a float32, and returns its index.
func (c *valueColumn) narrow(dst []float32, src []float64, stride int) (at int, ok bool) {
	low, high, worst := c.low, c.high, c.worstError
	for i := 0; i < len(src); i += stride {
		x := src[i]
		y := float32(x)
		dst[i] = y
		if y-y != 0 {
			if c.needed && isFinite(x) {
				return i, false
			}
			continue
		}
		if x < low {
			low = x
		}
		if x > high {
			high = x
		}
		if e := math.Abs(x - float64(y)); e > worst {
			worst = e
		}
	}
	c.low, c.high, c.worstError = low, high, worst
	return 0, true
}

func isFinite(x float64) bool { return x-x == 0 }

// judge warns of the column that lost most, or returns that as an error.
func (n *narrower) judge() error {
	var worst valueColumn
	var loss float64
	for _, c := range n.columns {
		if span := c.high - c.low; c.needed && span > 0 && c.worstError/span > loss {
			worst, loss = c, c.worstError/span
		}
	}
	if loss <= coarseRounding || n.rounding == IgnoreRounding {
		return nil
	}
	err := fmt.Errorf("values from %v to %v lose up to %.3g %% of their range as 32-bit floats; give --remove-offset, or rescale them",
		worst.low, worst.high, min(100*loss, 100))
	if loss > fatalRounding && n.rounding == RefuseRounding {
		return err
	}
	n.warnings.add("%v", err)
	return nil
}
