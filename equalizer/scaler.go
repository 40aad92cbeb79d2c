package equalizer

import "math"

// A scaler holds a search's output at unit power.
type scaler struct {
	tracker
	known       bool    // the power is about 1
	noise       float64 // variance of one block's power
	lockedNoise float64 // that when last locked, or 0
}

// knows reports whether the scale can stand, given a block of power p. A signal
// that comes back at its old level keeps its old gain, which one block of a
// sparse source could not tell nearly as well.
func (s *scaler) knows(p float64) bool {
	if !s.known && math.Abs(math.Log(p)) < sameGainSigmas*math.Sqrt(s.lockedNoise) {
		s.known, s.error = true, s.lockedNoise/sameGainBlocks
	}
	return s.known
}

// follow takes the power p of the block that came after so many others, and the
// variance of that figure. It returns the factor to scale the taps by.
func (s *scaler) follow(p, noise float64, blocks int) float64 {
	noise = max(noise, leastPowerNoise)
	s.noise += averaging(blocks+1, levelMemory) * (noise - s.noise)
	if !s.known {
		s.known, s.error = true, noise
		return 1
	}
	// One great impulse is no sign of a change of gain.
	sign := (p - 1) * min(s.noise/noise, 1)
	gain := s.gain(complex(sign, 0), s.noise, gainWander)
	return 1 / math.Sqrt(1+gain*(p-1)+1e-12)
}
