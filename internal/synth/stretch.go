package synth

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/deconv/deconv/internal/vec"
)

// Shaped draws points with probability proportional to exp(-shaping·|point|²).
func Shaped(points []complex64, shaping float64) Source {
	return func(r *rand.Rand) complex128 {
		for {
			if p := complex128(points[r.IntN(len(points))]); r.Float64() < math.Exp(-shaping*vec.Power(p)) {
				return p
			}
		}
	}
}

// A Stretch is a source's symbols in noise, on a carrier, as they leave an equalizer.
type Stretch struct {
	Source    Source
	Sigma     float64 // of the noise on each axis, before the gain
	Gain      float64
	Phase     float64 // cycles
	Frequency float64 // cycles a symbol
}

// Draw returns n symbols of a stretch, and their SNR in dB.
func Draw[T vec.Sample](s Stretch, n int, r *rand.Rand) (y []T, snr float64) {
	var signal, noise float64
	for i := range n {
		a := s.Source(r)
		e := vec.Complex(vec.From[T](complex(s.Sigma*r.NormFloat64(), s.Sigma*r.NormFloat64())))
		signal += vec.Power(a)
		noise += vec.Power(e)
		y = append(y, vec.From[T]((a+e)*cmplx.Rect(s.Gain, 2*math.Pi*(s.Phase+s.Frequency*float64(i)))))
	}
	return y, 10 * math.Log10(signal/noise)
}

// Anyhow returns a stretch with a random gain and, for I/Q, a random carrier of up to 0.005 cycles a symbol.
func Anyhow[T vec.Sample](source Source, sigma float64, r *rand.Rand) Stretch {
	s := Stretch{Source: source, Sigma: sigma, Gain: math.Exp(5 * r.NormFloat64())}
	if vec.Width[T]() == 2 {
		s.Phase, s.Frequency = r.Float64(), 0.005*(2*r.Float64()-1)
	}
	return s
}
