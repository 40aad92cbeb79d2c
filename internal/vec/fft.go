package vec

import (
	"math"
	"math/bits"
)

// MinFFT is the shortest transform: the assembly takes four butterflies of four
// points at a time.
const MinFFT = 16

// fftInCache is the longest transform whose passes run one after another. At 8
// bytes a point it fits a first-level cache. A longer one is split first.
const fftInCache = 2048

// An FFT takes float32 discrete Fourier transforms whose lengths are powers of
// two, by the radix-4 Cooley-Tukey method. It is never changed, so it may be shared.
type FFT struct {
	// twiddles[p][b] is the factor of quarter p+1 in block b of any pass.
	twiddles [3][]complex64
}

// NewFFT returns an FFT for lengths from [MinFFT] to n.
func NewFFT(n int) *FFT {
	var f FFT
	for p := range f.twiddles {
		f.twiddles[p] = make([]complex64, n/4)
	}
	for b := range n / 4 {
		sin, cos := math.Sincos(-2 * math.Pi * float64(Reverse(b, n/4)) / float64(n))
		w := complex(cos, sin)
		f.twiddles[0][b], f.twiddles[1][b], f.twiddles[2][b] = complex64(w), complex64(w*w), complex64(w*w*w)
	}
	return &f
}

// FFTLen returns the shortest length of a transform that holds n points.
func FFTLen(n int) int { return 1 << bits.Len(uint(max(n, MinFFT)-1)) }

// Reverse returns where an n-point transform leaves bin k: at k with its bits reversed.
func Reverse(k, n int) int { return int(bits.Reverse32(uint32(k)) >> bits.LeadingZeros32(uint32(n-1))) }

// Reorder sets dst to the first bins of the transform x, in order of frequency.
// They must not overlap.
func Reorder(dst, x []complex64) {
	if len(x) >= minTiled && len(dst) == len(x) {
		reorderTiles(dst, x, 0, len(x)/8)
		return
	}
	// Reversing is slow on some processors, so each reversal serves four bins.
	n, k := len(x), 0
	for ; k+4 <= len(dst); k += 4 {
		i, out := Reverse(k, n), dst[k:k+4]
		out[0], out[1], out[2], out[3] = x[i], x[i+n/2], x[i+n/4], x[i+n/2+n/4]
	}
	for ; k < len(dst); k++ {
		dst[k] = x[Reverse(k, n)]
	}
}

// minTiled is the length from which a transform outgrows the first-level cache.
const minTiled = 2048

// reorderTiles is [Reorder] for the bins from first to end in each eighth. It moves eight rows of eight bins at a time,
// so that it reads and writes whole cache lines.
func reorderTiles(dst, x []complex64, first, end int) {
	var tile [8][8]complex64
	reversed, stride := [8]int{0, 4, 2, 6, 1, 5, 3, 7}, len(x)/8
	for to := first; to < end; to += 8 {
		from := Reverse(to, len(x))
		for i, row := range reversed {
			tile[i] = [8]complex64(x[from+row*stride:])
		}
		for i, row := range reversed {
			out := (*[8]complex64)(dst[to+row*stride:])
			out[0], out[1], out[2], out[3] = tile[0][i], tile[1][i], tile[2][i], tile[3][i]
			out[4], out[5], out[6], out[7] = tile[4][i], tile[5][i], tile[6][i], tile[7][i]
		}
	}
}

// ReorderPower is [Reorder] for the squared magnitudes of all the bins.
func ReorderPower(dst []float32, x []complex64) {
	n := len(x)
	x0 := x[:n/4]
	x1, x2, x3 := x[n/2:][:len(x0)], x[n/4:][:len(x0)], x[n/2+n/4:][:len(x0)]
	power := func(z complex64) float32 { return real(z)*real(z) + imag(z)*imag(z) }
	for i := range x0 {
		out := (*[4]float32)(dst[Reverse(i, n):])
		out[0], out[1], out[2], out[3] = power(x0[i]), power(x1[i]), power(x2[i]), power(x3[i])
	}
}

// TransformReal sets dst to the first bins, at most half, of the transform of x,
// in order of frequency. It overwrites x, which holds at least twice [MinFFT] samples.
func (f *FFT) TransformReal(dst []complex64, x []float32) {
	// The even samples go in as I, and the odd ones as Q.
	z := Samples[complex64](x)
	f.Transform(z)
	n, roots := len(z), f.twiddles[0]
	mirror := 0 // where bin -k is
	for k := range min(len(dst), n/2+1) {
		at := Reverse(k, n)
		ar, ai := parts(z[at])
		br, bi := parts(z[mirror])
		mirror = at ^ (n - 1)
		or, oi := times(complex(ai+bi, br-ar), roots[at>>1])
		if at&1 != 0 { // a further quarter turn
			or, oi = oi, -or
		}
		er, ei := ar+br, ai-bi
		if uint(n-k) < uint(len(dst)) { // The same two bins give this one.
			dst[n-k] = complex((er-or)/2, (oi-ei)/2)
		}
		dst[k] = complex((er+or)/2, (ei+oi)/2)
	}
}

// Transform replaces x by the sums over n of x[n] exp(-j 2π k n / len(x)), in
// the order of [Reverse]. Products of spectra need no other order.
func (f *FFT) Transform(x []complex64) {
	n := len(x)
	if n != FFTLen(n) || n > 4*len(f.twiddles[0]) {
		panic("vec: no FFT of this length")
	}
	if bits.TrailingZeros(uint(n))%2 == 0 {
		f.radix4(x, n, 0)
		return
	}
	low, high := x[:n/2], x[n/2:]
	Mix(low, 1, high, 1)
	Mix(high, -2, low, 1)
	f.radix4(x, n/2, 0)
}

// radix4 finishes the blocks of x, which are size long and numbered from first.
func (f *FFT) radix4(x []complex64, size, first int) {
	if len(x) > fftInCache {
		for b := range len(x) / size {
			block := x[b*size:][:size]
			f.pass(block, size/4, first+b)
			for q := range 4 {
				f.radix4(block[q*size/4:][:size/4], size/4, 4*(first+b)+q)
			}
		}
		return
	}
	for ; size >= 4; size, first = size/4, 4*first {
		f.pass(x, size/4, first)
	}
}

// pass does the butterflies between the quarters, span long, of each block of x.
func (f *FFT) pass(x []complex64, span, first int) {
	w1, w2, w3 := f.twiddles[0][first:], f.twiddles[1][first:], f.twiddles[2][first:]
	switch {
	case !simd:
		butterflies(x, span, w1, w2, w3)
	case span == 1:
		lastButterfliesSIMD(x, w1, w2, w3)
	default:
		butterfliesSIMD(x, span, w1, w2, w3)
	}
}

// parts and times spell out complex64 arithmetic, which the compiler would do in float64.
func parts(z complex64) (re, im float32) { return real(z), imag(z) }

func times(a, b complex64) (re, im float32) {
	return real(a)*real(b) - imag(a)*imag(b), real(a)*imag(b) + imag(a)*real(b)
}

func butterflies(x []complex64, span int, w1, w2, w3 []complex64) {
	for block := 0; len(x) > 0; block, x = block+1, x[4*span:] {
		t1, t2, t3 := &w1[block], &w2[block], &w3[block]
		x0 := x[:span]
		x1, x2, x3 := x[span:][:len(x0)], x[2*span:][:len(x0)], x[3*span:][:len(x0)]
		for i := range x0 {
			ar, ai := parts(x0[i])
			cr, ci := times(x2[i], *t2)
			ar, ai, cr, ci = ar+cr, ai+ci, ar-cr, ai-ci
			br, bi := times(x1[i], *t1)
			dr, di := times(x3[i], *t3)
			br, bi, dr, di = br+dr, bi+di, br-dr, bi-di
			x0[i], x1[i] = complex(ar+br, ai+bi), complex(ar-br, ai-bi)
			x2[i], x3[i] = complex(cr+di, ci-dr), complex(cr-di, ci+dr)
		}
	}
}

// Product sets dst to a times b. dst may be either.
func Product(dst, a, b []complex64) {
	dst, b = dst[:len(a):len(dst)], b[:len(a):len(b)]
	n := vectors(2*len(a)) / 2
	if n > 0 {
		productSIMD(dst[:n], a[:n], b[:n])
	}
	product(dst[n:], a[n:], b[n:])
}

func product(dst, a, b []complex64) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i, v := range a {
		dst[i] = complex(times(v, b[i]))
	}
}

// AddCrossSpectrum adds weight times a times the conjugate of b to dst.
func AddCrossSpectrum(dst, a, b []complex64, weight float32) {
	dst, b = dst[:len(a):len(dst)], b[:len(a):len(b)]
	n := vectors(2*len(a)) / 2
	if n > 0 {
		addCrossSpectrumSIMD(dst[:n], a[:n], b[:n], weight)
	}
	addCrossSpectrum(dst[n:], a[n:], b[n:], weight)
}

func addCrossSpectrum(dst, a, b []complex64, weight float32) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i, v := range a {
		ar, ai := parts(v)
		br, bi := parts(b[i])
		dst[i] = complex(real(dst[i])+weight*(ar*br+ai*bi), imag(dst[i])+weight*(ai*br-ar*bi))
	}
}
