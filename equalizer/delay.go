package equalizer

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// bounded returns a delay, or the config's bound if that is less. A filter's largest tap
// may come after the one that sets its timing, which the search holds to the bound.
func (c Config) bounded(delay int) int {
	if c.Delay == nil {
		return delay
	}
	return min(delay, *c.Delay)
}

// tooLate reports whether a candidate's output comes later than the config allows.
func (s *search[T]) tooLate(c *candidate[T]) bool {
	if s.config.Delay == nil {
		return false
	}
	s.timed = spread[T]{s.batch, timedBlocks}
	return s.delay(c.Filter, c.Shape, &s.timed) > *s.config.Delay
}

// oneSided reports whether an output's large values nearly all have one sign.
func oneSided(s adapt.Shape) bool { return math.Abs(s.Skewness()) > oneSidedSkewness }

// isInverted reports whether a filter's output is one-sided, and its pulses have the other sign in the input.
func (s *search[T]) isInverted(taps adapt.Filter[T], shape adapt.Shape, some adapt.Batch[T]) bool {
	if !oneSided(shape) {
		return false
	}
	responses := s.respond(taps, some)
	return real(vec.Complex(responses[adapt.Largest(responses)])) < 0
}

// keepSign gives one-sided pulses the sign that they have in the input.
func (s *search[T]) keepSign(c *candidate[T]) {
	if s.isInverted(c.Filter, c.Shape, s.batch) {
		vec.Scale(c.W, -1)
		c.Shape = c.Negated()
	}
}

// respond returns the correlation of a filter's output with each row in turn, at every
// lag of the history. If the output is the source, that is the channel's impulse response.
func (s *search[T]) respond(taps adapt.Filter[T], some adapt.Batch[T]) []T {
	responses, window, span := s.responses, s.sums, 2*s.Taps
	clear(responses)
	for i := range some.Len() {
		b, ok := some.Block(i)
		if !ok {
			continue
		}
		s.Apply(s.y, taps, b)
		for _, at := range [...]int{0, s.Taps} {
			s.Correlate(window, s.y, b, at, 0)
			for row := range s.Rows {
				vec.Mix(responses[row*span+at:], 1, window[row*s.Taps:][:s.Taps], 1)
			}
		}
	}
	return responses
}

// delay returns the lag at which a filter's output is most like an input. One-sided
// pulses are timed by their leading edge, as their peak may be late and flat.
func (s *search[T]) delay(taps adapt.Filter[T], shape adapt.Shape, some adapt.Batch[T]) int {
	responses := s.respond(taps, some)
	if !adapt.Usable(vec.Dot(responses, responses) / float64(some.Len()*some.Len())) {
		return s.Delay(taps)
	}
	peak := adapt.Largest(responses)
	place := peak % (2 * s.Taps)
	if oneSided(shape) {
		place = steepest(responses[peak-place : peak+1])
	}
	return s.History() - place
}

// steepest returns the place of the largest step in x.
func steepest[T Sample](x []T) (place int) {
	most := 0.0
	for i := 1; i < len(x); i++ {
		if step := vec.Power(vec.Complex(x[i] - x[i-1])); step > most {
			place, most = i, step
		}
	}
	return place
}

// delayCost returns the factor by which the first output's error is above that of
// a filter that may be as late as it likes, on the recent blocks.
func (e *Equalizer[T]) delayCost() float64 {
	free, bounded := e.config, e.outputs[0].filter
	free.Delay = nil
	if e.layout.Latency == free.Taps || e.in.recent.Len() < timedBlocks {
		return 1
	}
	r := adapt.NewRegressor[T](free.layout())
	s := newSearch(free, r, e.in.inputs)
	s.least = quickStarts
	s.begin(e.in.recent, bounded, false, round{e.in.recent.Len(), quickStarts, thorough.steps})
	s.advance(math.MaxInt)

	// The entropy's kernel hides any error under -20 dB, which the distance to an alphabet shows.
	id, gain, named := newIdentifier[T](r.Meter), 0.0, 0
	for i := range timedBlocks {
		b, _ := e.in.recent.Block(e.in.recent.Len() - 1 - i)
		r.ForwardBlock(s.y, s.best.Filter, b)
		if fit := id.identify(s.y); fit.Alphabet != constellation.None {
			r.ForwardBlock(s.y, bounded, b)
			gain += fit.SNR - id.assume(s.y, fit.Alphabet).SNR
			named++
		}
	}
	if named > 0 {
		return max(math.Pow(10, gain/float64(named)/10), 1)
	}
	return max(math.Exp((s.incumbent.Entropy-s.best.Entropy)*2/float64(vec.Width[T]())), 1)
}
