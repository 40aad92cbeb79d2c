package adapt

import (
	"math"
	"math/cmplx"
)

// A Shape holds the moments of some outputs.
type Shape struct {
	Power, Fourth float64    // the means of |y|² and |y|⁴
	third         float64    // the mean of y³, of real outputs
	square        complex128 // see meanSquare
	dims          int
}

// Blend moves a running mean towards a new shape.
func (s *Shape) Blend(now Shape, rate float64) {
	s.Power += rate * (now.Power - s.Power)
	s.Fourth += rate * (now.Fourth - s.Fourth)
	s.third += rate * (now.third - s.third)
	s.square += complex(rate, 0) * (now.square - s.square)
	s.dims = now.dims
}

// WithPower returns the same shape at another power.
func (s Shape) WithPower(p float64) Shape {
	k := p / s.Power
	return Shape{Power: p, Fourth: s.Fourth * k * k, third: s.third * k * math.Sqrt(k), square: s.square * complex(k*k, 0), dims: s.dims}
}

// Negated returns the shape of the same outputs with the other sign.
func (s Shape) Negated() Shape {
	s.third = -s.third
	return s
}

// Kurtosis returns the excess kurtosis: above 0 for heavy tails.
func (s Shape) Kurtosis() float64 { return s.Fourth/(s.Power*s.Power+1e-30) - float64(4-s.dims) }

// Skewness returns the mean of y³ at unit power: far from 0 for one-sided pulses, and 0 for I/Q outputs.
func (s Shape) Skewness() float64 { return s.third / (s.Power*math.Sqrt(s.Power) + 1e-30) }

// Sparse reports whether a few of the outputs hold most of their power.
func (s Shape) Sparse() bool { return s.Kurtosis() > sparseKurtosis }

// Improper returns about |mean y²|²: 1 for I/Q outputs on a line, and 0 for
// circular or real ones.
func (s Shape) Improper() float64 { return cmplx.Abs(s.square) / (s.Power*s.Power + 1e-30) }

// Sharpness returns what a sparse output gains, in nats, when filters are
// compared. Without it, blurred impulses in less noise would win.
func (s Shape) Sharpness() float64 { return math.Log(max(s.Kurtosis()/sparseKurtosis, 1)) }

// Tails is a kind of output to look for.
type Tails int

// The kinds of output.
const (
	AnyTails Tails = iota
	Heavy          // impacts
	Light          // symbols
)

// Admits reports whether an output is of the kind.
func (t Tails) Admits(s Shape) bool {
	return t == AnyTails || t == Heavy && s.Kurtosis() > 0 || t == Light && s.Kurtosis() < boundedSlack
}

// Fallback returns the kernel that leads towards the kind when none informs.
func (t Tails) Fallback() Kernel {
	if t == Heavy {
		return HeavyTails
	}
	return LightTails
}

// Allows reports whether a kernel may be used on an output. A Parzen score
// sharpens whatever shape the output has, that of a machine's tones too, so a
// search for impacts does without. On a sparse source, a narrow kernel sees only
// the noise between the impulses, and would blur them to lower it.
func (t Tails) Allows(k Kernel, s Shape) bool {
	if k >= bandwidths || t == Heavy {
		return t == AnyTails || k == t.Fallback()
	}
	return t.Admits(s) && (k >= Coarse || !s.Sparse())
}
