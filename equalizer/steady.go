package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A steady is a scalar Kalman filter for a quantity that is usually constant but
// may jump. It averages for longer and longer, until the mean of its innovations
// is more than chance allows.
type steady struct {
	error float64    // expected squared error of the estimate
	bias  complex128 // running mean of the innovations
}

// gain returns the share of an innovation to accept, given the variance of one
// measurement and the growth of the error from one to the next.
func (s *steady) gain(innovation complex128, noise, wander float64) float64 {
	s.bias += biasRate * (innovation - s.bias)
	if bias := vec.Power(s.bias); bias > biasSigmas*biasSigmas*biasRate/2*(noise+s.error) {
		s.error, s.bias = max(s.error, 2*bias), 0
	}
	return adapt.KalmanGain(&s.error, noise, wander)
}

// An agc holds an output at unit power.
type agc struct {
	steady
	known  bool    // the power is about 1
	noise  float64 // variance of one block's power
	blocks int     // in that mean
}

// start takes the power to be 1, as the mean of some blocks that each have the variance noise.
func (a *agc) start(noise float64, blocks int) {
	noise = max(noise, minPowerNoise)
	*a = agc{steady: steady{error: noise / float64(blocks)}, known: true, noise: noise, blocks: blocks}
}

// follow takes the power p of a block, and the variance of that figure. It
// returns the factor to scale the taps by.
func (a *agc) follow(p, noise float64) float64 {
	noise = max(noise, minPowerNoise)
	a.blocks = min(a.blocks+1, levelMemory)
	// Whatever the noise turns out to be, the estimate is a mean of as many blocks.
	growth := 1 + (noise/a.noise-1)/float64(a.blocks)
	a.noise, a.error = a.noise*growth, a.error*growth
	// One great impulse is no sign of a change of gain.
	sign := (p - 1) * min(a.noise/noise, 1)
	power := 1 + a.gain(complex(sign, 0), a.noise, gainWander)*(p-1) + 1e-12
	a.noise, a.error = max(a.noise/(power*power), minPowerNoise), a.error/(power*power)
	return 1 / math.Sqrt(power)
}

// powerNoise returns the variance of the mean power of n outputs of a shape.
func powerNoise(s adapt.Shape, n int) float64 { return (s.Fourth - s.Power*s.Power) / float64(n) }

// averaging returns the weight of the count-th value in a mean that is plain at
// first and then forgets, with the given memory.
func averaging(count, memory int) float64 { return 1 / float64(min(count, memory)) }

// increment counts one more, and goes back to a large count rather than overflow 32 bits.
func increment(count int) int {
	if count == 1<<30 {
		count /= 2
	}
	return count + 1
}
