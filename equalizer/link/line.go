package link

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A line is the symbol-rate line of a signal, in a few bands of each input.
//
// The spectrum of a train of symbols repeats at the symbol rate, so whatever the
// symbols and the channel are, X(f) conj X(f-1) has a steady phase: the
// channel's own, plus one turn for each symbol by which the clock is ahead. It
// exists where the pulse's skirts overlap, near f = ½. This is band-edge timing
// recovery (Godard, "Passband timing recovery in an all-digital modem receiver",
// 1978). Squaring the signal (Oerder and Meyr, "Digital filter and square timing
// recovery", 1988) would sum it over f, where an echo can cancel it; the bands
// keep it apart.
//
// It is scaled as a coherence: its norm is near 1 for a clean signal of any
// level, and near 0.3 for a block of noise.
type line []complex128

// dot returns the inner product of l and shape, conjugating shape.
func (l line) dot(shape line) (sum complex128) {
	for k, v := range l {
		sum += v * cmplx.Conj(shape[k])
	}
	return sum
}

func (l line) power() float64 { return real(l.dot(l)) }

// scale multiplies l by z, in place.
func (l line) scale(z complex128) {
	for k := range l {
		l[k] *= z
	}
}

// normalize gives l a norm of 1, unless it is 0.
func (l line) normalize() { l.scale(complex(1/math.Sqrt(l.power()+tiny), 0)) }

// A reading is what a meter saw in one block: the line, then each input's mean.
type reading []complex128

func newReading(inputs int) reading { return make(reading, inputs*(lineBands+1)) }

func (r reading) line() line { return line(r[:len(r)/(lineBands+1)*lineBands]) }

func (r reading) means() []complex128 { return r[len(r.line()):] }

// lineAge is the time from the middle of what a meter sees to the end of the
// block, in blocks. The window starts among the last block's samples.
const lineAge = 0.5 + (lineLags-3.0+lineTaper/2)/halves

// A meter measures the line in blocks of two frames a symbol.
type meter[T Sample] struct {
	samples [][]T // of each input: the end of the last block, then this one
	oqpsk   bool

	x, weighted, lags []T
	taper, beat       []float32 // the block's window, and that times (-1)ⁿ
	bands             [lineBands][lineLags]complex128
}

func newMeter[T Sample](c Config) *meter[T] {
	const window = halves + lineTaper
	const n = lineLags - 1 + window
	m := &meter[T]{oqpsk: c.OQPSK, x: make([]T, n), weighted: make([]T, window), lags: make([]T, lineLags)}
	for range c.Inputs {
		m.samples = append(m.samples, make([]T, n))
	}
	for i := range window {
		w := float32(0.5 - 0.5*math.Cos(math.Pi*min((float64(min(i, window-1-i))+0.5)/lineTaper, 1)))
		sign := float32(1 - 2*(i%2))
		for _, conjugate := range []float32{1, -1}[:vec.Width[T]()] {
			m.taper, m.beat = append(m.taper, w*conjugate), append(m.beat, sign*w*conjugate)
		}
	}
	// The upper edge's bands, under a Blackman lag window.
	for k := range m.bands {
		f := 0.5 + bandStep*float64(k-lineBands/2)
		for lag := range lineLags {
			a := math.Pi * float64(lag) / lineLags
			m.bands[k][lag] = cmplx.Rect(0.42+0.5*math.Cos(a)+0.08*math.Cos(2*a), -math.Pi*f*float64(lag))
		}
		m.bands[k][0] /= 2 // which the negative lags count again
	}
	return m
}

// measure fills r from a block.
func (m *meter[T]) measure(r reading, block []T) {
	inputs := len(m.samples)
	for i, samples := range m.samples {
		copy(samples, samples[halves:])
		deinterleave(samples[len(samples)-halves:], block[i:], inputs)
		l := r.line()[i*lineBands:][:lineBands]
		var varies bool
		r.means()[i], varies = m.normalize(samples)
		switch {
		case !varies:
			clear(l)
		case m.oqpsk:
			conjugateLine(l, iq(m.x))
		default:
			m.bandEdgeLine(l)
		}
	}
	r.line().scale(complex(1/math.Sqrt(float64(inputs)), 0))
}

// bandEdgeLine sets l to the line in x. For a symmetric pulse it is real and
// positive when the symbols fall on the odd samples.
func (m *meter[T]) bandEdgeLine(l line) {
	// The spectrum gives the scale, and the same sum with every other product
	// negated shifts one factor by the symbol rate.
	plain, shifted := m.spectrum(m.taper), m.spectrum(m.beat)
	scale := 0.0
	for k := range l {
		l[k] = shifted[k] + cmplx.Conj(shifted[lineBands+k])
		scale += 4 * math.Abs(real(plain[k])*real(plain[lineBands+k]))
	}
	l.scale(complex(1/math.Sqrt(max(scale, l.power())+tiny), 0))
}

// normalize sets x to the samples less their mean, with a peak near 1 so that
// their products fit a float32. It reports false for a constant.
func (m *meter[T]) normalize(samples []T) (mean complex128, varies bool) {
	first := samples[len(samples)-halves]
	peak := float64(vec.Normalize(m.x, samples, first, 1))
	if peak < 1/largest {
		return vec.Complex(first), false
	}
	vec.Scale(m.x, 1/peak)
	sum, _, _ := vec.Moments(m.x)
	mean = dsp.Scaled(sum, 1/float64(len(m.x)))
	vec.Normalize(m.x, m.x, vec.From[T](mean), 1)
	return vec.Complex(first) + dsp.Scaled(mean, peak), true
}

// spectrum correlates x with itself under a window, and returns the transform of
// the lags from 0 up in the upper edge's bands, and then the lower's.
func (m *meter[T]) spectrum(window []float32) (s [2 * lineBands]complex128) {
	vec.Multiply(vec.Floats(m.weighted), window, vec.Floats(m.x))
	vec.Filter(m.lags, m.x, m.weighted)
	var lags [lineLags]complex128
	for i, v := range m.lags {
		lags[i] = vec.Complex(v)
	}
	// A band and its mirror image have conjugate weights, and share products.
	for k := range lineBands {
		var even, odd complex128
		for i, w := range &m.bands[k] {
			even, odd = even+dsp.Scaled(lags[i], real(w)), odd+dsp.Scaled(lags[i], imag(w))
		}
		odd = complex(-imag(odd), real(odd))
		s[k], s[len(s)-1-k] = even+odd, even-odd
	}
	return s
}
