package adapt

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A Convolver filters and correlates, directly or by FFT, whichever is less work.
// It charges its meter.
type Convolver[T Sample] struct {
	*Meter
	fft              *vec.FFT // nil if nothing is long enough to need it
	signal, taps, xy []complex64
	padded, conj     []T               // scratch for autocorrelate
	tapers           map[int][]float32 // by their length
}

// NewConvolver returns a convolver for jobs in which either the outputs or the taps number at most short.
func NewConvolver[T Sample](m *Meter, short int) *Convolver[T] {
	c := &Convolver[T]{Meter: m, tapers: map[int][]float32{}}
	if short >= minFFTTaps {
		n := vec.FFTLen(fftPerTap * short)
		c.fft, c.signal, c.taps, c.xy = vec.NewFFT(n), make([]complex64, n), make([]complex64, n), make([]complex64, n)
	}
	return c
}

// FilterWork returns the work of filtering directly, with the passes over the samples that go with that.
func FilterWork[T Sample](outputs, taps int) int {
	width := vec.Width[T]()
	return width * (width*outputs*taps + sampleWork*max(outputs, taps))
}

// Filter is [vec.Filter], except that rounding may depend on the number of outputs.
func (c *Convolver[T]) Filter(dst, x, taps []T) {
	size, work := c.plan(len(dst), len(taps))
	c.Spend(work)
	switch {
	case size == 0:
		vec.Filter(dst, x, taps)
	case len(taps) <= len(dst):
		c.overlapSave(dst, x, taps, size)
	default:
		c.sumPartitions(dst, x, taps, size)
	}
}

// reserve makes room to autocorrelate n samples, at a number of lags.
func (c *Convolver[T]) reserve(n, lags int) {
	if n+lags > len(c.padded) {
		c.padded, c.conj = make([]T, n+lags), make([]T, n+lags)
	}
}

// taperOf returns a sine window of unit energy for n samples, which is made only once.
func (c *Convolver[T]) taperOf(n int) []float32 {
	if c.tapers[n] == nil {
		taper := make([]float32, n*vec.Width[T]())
		for i := range taper {
			t := (float64(i/vec.Width[T]()) + 0.5) / float64(n)
			taper[i] = float32(math.Sin(math.Pi*t) * math.Sqrt(2/float64(n)))
		}
		c.tapers[n] = taper
	}
	return c.tapers[n]
}

// autocorrelate sets r[m] to the sum of conj(x[k]) x[k+m] for k up to n, where x is the
// first filled samples of c.padded, and then zeros.
func (c *Convolver[T]) autocorrelate(r []T, n, filled int) {
	clear(c.padded[filled : n+len(r)])
	vec.Conjugate(c.conj, c.padded[:n])
	c.Filter(r, c.padded, c.conj[:n])
}

// plan returns the size of FFT that is least work, or 0 to filter directly, and that work.
func (c *Convolver[T]) plan(outputs, taps int) (size, work int) {
	work = FilterWork[T](outputs, taps)
	short, long := min(outputs, taps), max(outputs, taps)
	if short < minFFTTaps {
		return 0, work
	}
	pointWork := plainFFTWork
	if vec.Vectorized() {
		pointWork = vectorFFTWork
	}
	for n := vec.FFTLen(short + 1); n <= len(c.xy); n *= 2 {
		reach := (n - short + 1) * segmentsAtOnce[T]()
		transforms := 1 + 2*((long+reach-1)/reach)
		if byFFT := transforms*n*pointWork + vec.Width[T]()*sampleWork*long; byFFT < work {
			size, work = n, byFFT
		}
	}
	return size, work
}

// segmentsAtOnce returns the number of segments that one transform takes. Two real ones go in as I and Q.
func segmentsAtOnce[T Sample]() int { return 3 - vec.Width[T]() }

// overlapSave filters a segment of the outputs at a time.
func (c *Convolver[T]) overlapSave(dst, x, taps []T, size int) {
	x, hop := x[:len(dst)+len(taps)-1], size-len(taps)+1
	c.transformTaps(taps, nil, size)
	for at := 0; at < len(dst); at += hop * segmentsAtOnce[T]() {
		clear(c.xy[:size])
		c.addProduct(segment(x, at, size), segment(x, at+hop, size), size)
		c.invert(segment(dst, at, hop), segment(dst, at+hop, hop), size)
	}
}

// sumPartitions takes a partition of the taps at a time, and sums their products in the frequency domain.
func (c *Convolver[T]) sumPartitions(dst, x, taps []T, size int) {
	x, hop := x[:len(dst)+len(taps)-1], size-len(dst)+1
	clear(c.xy[:size])
	for at := 0; at < len(taps); at += hop * segmentsAtOnce[T]() {
		c.transformTaps(segment(taps, at, hop), segment(taps, at+hop, hop), size)
		c.addProduct(segment(x, at, size), segment(x, at+hop, size), size)
	}
	c.invert(dst, nil, size)
}

// segment returns up to n samples of x from at on.
func segment[T Sample](x []T, at, n int) []T { return x[min(at, len(x)):min(at+n, len(x))] }

// pack sets dst to first, and then zeros. If the samples are real, second goes in as Q.
func pack[T Sample](dst []complex64, first, second []T) {
	clear(dst[len(first):])
	if vec.Width[T]() == 2 {
		copy(dst, iq(first))
		return
	}
	i, q := vec.Floats(first), vec.Floats(second)
	for n, v := range q {
		dst[n] = complex(i[n], v)
	}
	for n := len(q); n < len(i); n++ {
		dst[n] = complex(i[n], 0)
	}
}

// transformTaps sets c.taps to the spectrum whose conjugate correlates with the taps.
func (c *Convolver[T]) transformTaps(first, second []T, size int) {
	pack(c.taps[:size], first, second)
	if vec.Width[T]() == 2 {
		vec.Conjugate(c.taps[:len(first)], c.taps[:len(first)])
	}
	c.fft.Transform(c.taps[:size])
}

// addProduct adds to c.xy the conjugate of the spectrum of a segment through the taps.
func (c *Convolver[T]) addProduct(first, second []T, size int) {
	pack(c.signal[:size], first, second)
	c.fft.Transform(c.signal[:size])
	vec.AddCrossSpectrum(c.xy[:size], c.taps[:size], c.signal[:size], 1/float32(size))
}

// invert undoes pack for the outputs. The forward transform of a conjugate is the conjugate of the inverse.
func (c *Convolver[T]) invert(first, second []T, size int) {
	vec.Reorder(c.signal[:size], c.xy[:size])
	c.fft.Transform(c.signal[:size])
	y := c.xy[:len(first)]
	vec.Reorder(y, c.signal[:size])
	if vec.Width[T]() == 2 {
		vec.Conjugate(iq(first), y)
		return
	}
	i, q := vec.Floats(first), vec.Floats(second)
	for n, v := range y {
		i[n] = real(v)
	}
	for n := range q {
		q[n] = -imag(y[n])
	}
}
