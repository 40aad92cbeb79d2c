package equalizer

import (
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/deconv/deconv/internal/vec"
)

// A start is a filter to search from. The input's spectrum gives the magnitude
// of the channel's inverse but not its phase, so three of them guess the phase.
type start int

const (
	spike start = iota // no filter at all
	zeroPhase
	minimumPhase
	maximumPhase
	starts
)

// A starter makes starting filters.
type starter[T Sample] struct {
	stride   int
	a        []complex128
	spectrum []complex128
	fft      *fourier.CmplxFFT
}

func newStarter[T Sample](c Config) *starter[T] {
	order, size := (c.Taps/c.Decimation+2)/4, 4
	for size < 4*order {
		size *= 2
	}
	return &starter[T]{
		stride: c.Decimation, a: make([]complex128, order+1),
		spectrum: make([]complex128, size), fft: fourier.NewCmplxFFT(size),
	}
}

// fill sets f to a start whose main tap is one filter length late. Its taps
// are a whole output apart.
func (s *starter[T]) fill(f *fir[T], kind start, c *colour[T]) {
	clear(f.taps)
	main := len(f.taps) / 2
	f.at = len(f.taps) - 1 - main
	put := func(k int, v complex128) {
		if j := main + k*s.stride; j >= 0 && j < len(f.taps) {
			f.taps[j] = vec.From[T](v)
		}
	}
	if kind == spike {
		put(0, 1)
		return
	}
	c.predict(s.a, s.stride)
	switch kind {
	case minimumPhase:
		for k, v := range s.a {
			put(-k, cmplx.Conj(v))
		}
	case maximumPhase:
		for k, v := range s.a {
			put(k, v)
		}
	default:
		clear(s.spectrum)
		copy(s.spectrum, s.a)
		for i, v := range s.fft.Coefficients(s.spectrum, s.spectrum) {
			s.spectrum[i] = complex(cmplx.Abs(v)/float64(len(s.spectrum)), 0)
		}
		s.fft.Sequence(s.spectrum, s.spectrum)
		for k, v := range s.spectrum[:len(s.a)] {
			put(k, v)
			put(-k, cmplx.Conj(v))
		}
	}
}
