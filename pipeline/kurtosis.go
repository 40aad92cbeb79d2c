package pipeline

import (
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// A Kurtosis says how impulsive the first input and the first output have been, over
// the whole run. Each is the excess over a Gaussian's, and is 0 for a constant.
type Kurtosis struct {
	Measured      bool // as it is for an impulsive source
	Before, After float64
}

// impacts measures the [Kurtosis].
type impacts struct{ before, after moments }

func newImpacts(l layout, taps int) *impacts {
	return &impacts{before: moments{format: l.tuned}, after: moments{format: l.symbols, skip: 2 * taps}}
}

func (i *impacts) add(b Block) {
	i.before.add(b.Input)
	i.after.add(b.Output)
}

func (i *impacts) kurtosis() Kurtosis {
	return Kurtosis{Measured: true, Before: i.before.kurtosis(), After: i.after.kurtosis()}
}

// moments are sums over the finite samples z of a stream's first channel, less the
// first of them.
type moments struct {
	format stream.Format
	skip   int // frames at the start, where a filter is still filling

	origin             complex128
	n, power, fourth   float64    // of 1, |z|² and |z|⁴
	sum, square, third complex128 // of z, z² and |z|² z
}

func (m *moments) add(frames []float32) {
	for at, frameLen := 0, m.format.FrameLen(); at < len(frames); at += frameLen {
		z := complex(float64(frames[at]), 0)
		if m.format.Complex {
			z += complex(0, float64(frames[at+1]))
		}
		if m.skip > 0 || z*0 != 0 {
			m.skip = max(m.skip-1, 0)
			continue
		}
		if m.n == 0 {
			m.origin = z
		}
		z -= m.origin
		p := vec.Power(z)
		m.n, m.power, m.fourth = m.n+1, m.power+p, m.fourth+p*p
		m.sum, m.square, m.third = m.sum+z, m.square+z*z, m.third+complex(p*real(z), p*imag(z))
	}
}

func (m *moments) kurtosis() float64 {
	if m.power == 0 {
		return 0
	}
	// The moments about the mean, whose conjugate this is.
	mean := complex(real(m.sum)/m.n, -imag(m.sum)/m.n)
	offset := vec.Power(mean)
	variance := m.power/m.n - offset
	fourth := (m.fourth-4*real(mean*m.third)+2*real(mean*mean*m.square)+4*offset*m.power)/m.n - 3*offset*offset
	if m.format.Complex {
		return fourth/(variance*variance) - 2
	}
	return fourth/(variance*variance) - 3
}
