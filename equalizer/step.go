package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// A stepper decides how much of each Newton step to take. The length of a step
// d is dᴴR d, the power of the change that it makes in the output.
type stepper[T Sample] struct {
	error float64 // expected of the taps
	boost float64 // factor by which the curvature has been overstated

	moved           float64 // summed gain since the taps last slid
	slid, reversals int     // which way that was, and how often it has changed

	meanStep, meanGradient []T     // running means of d and of R d
	pull                   float64 // the length of the mean step
	chance                 float64 // what that would be if steps were all noise
	pulled                 bool    // it is much more
	meanLength, weight     float64 // running means of the length, and of 1
}

func newStepper[T Sample](taps int) stepper[T] {
	return stepper[T]{meanStep: make([]T, taps), meanGradient: make([]T, taps)}
}

// forgetSteps drops the running means, but not the expected error.
func (s *stepper[T]) forgetSteps() {
	clear(s.meanStep)
	clear(s.meanGradient)
	*s = stepper[T]{error: s.error, boost: 1, meanStep: s.meanStep, meanGradient: s.meanGradient}
}

// descend moves the taps along the Newton step for a rung's score φ,
//
//	d = R⁻¹ mean(φ conj(x)) / mean(φ′),
//
// and returns the share of it that was taken.
func (s *search[T]) descend(b *block[T], w *whitener[T], rung int) float64 {
	g := s.grades[rung]
	information, slope := max(g.information(), leastInformation), g.curvature()

	b.score(rung, s.kurtosis)
	if b.dims == 2 {
		flatten(iq(b.phi), iq(b.y), cmplx.Abs(s.flat), slope)
	}
	b.holdVariance()
	b.correlate(b.gradient, b.phi, s.at)
	vec.Scale(b.gradient, 1/slope)
	plateau, free := information < faintInformation && s.age < plateauBlocks, float64(len(s.taps))
	if plateau && !s.structured && s.colour.echo() < faintEcho {
		free = b.focus.narrow(b.gradient)
	}
	w.solve(b.step, b.gradient)
	length := vec.Dot(b.step, b.gradient)
	if !usable(length) {
		return 0
	}

	if plateau {
		s.error = max(s.error, plateauError)
	}
	noise := free / float64(len(b.y)) / information
	gain := s.move(b.step, length, s.gain(b.step, b.gradient, length, noise))
	s.scale.error += (gain * gain * length) * (gain * gain * length)
	if s.moved += gain; s.moved > math.Ldexp(slideAfter, s.reversals) && s.structured {
		s.slide(w)
	}
	return gain
}

// gain returns a Kalman gain: the taps' expected error against the noise of
// one step, whose least is given. A mean step that is longer than chance shows
// that the error is larger than was thought.
func (s *stepper[T]) gain(step, gradient []T, length, noise float64) float64 {
	// Steps that keep agreeing are too short, whatever the curvature says.
	agreement := vec.Dot(s.meanStep, gradient) / math.Sqrt(s.pull*length+1e-30)
	s.boost = clamp(s.boost*math.Exp(clamp(agreement, -1, 1)-boostAgreement), 1, mostBoost)

	const keep = 1 - pullRate
	vec.Mix(s.meanStep, keep, step, pullRate)
	vec.Mix(s.meanGradient, keep, gradient, pullRate)
	s.meanLength += pullRate * (length - s.meanLength)
	s.weight += pullRate * (1 - s.weight)
	s.pull = max(vec.Dot(s.meanStep, s.meanGradient), 0)
	s.chance = keep*keep*s.chance + pullRate*pullRate*length
	sigma := s.chance * math.Sqrt(2/float64(len(vec.Floats(step))))
	s.pulled = s.pull > s.chance+pullSigmas*sigma

	drift := max(s.pull-s.chance-driftSigmas*sigma, 0)
	s.error = max(s.error, drift)
	noise = max(noise, min(s.meanLength/s.weight-drift, 2*length))
	return s.boost * kalman(&s.error, noise, tapWander)
}
