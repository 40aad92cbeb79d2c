package equalizer

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// MaxPeriod is the most symbols in a period that is given to [NewReference].
const MaxPeriod = 1 << 20

// maxPoints is the most values that a pattern can have and be made of symbols.
const maxPoints = 256

// tallyMemory is the symbols over which the error is averaged, which gives it to 0.2 dB.
const tallyMemory = 1024

// A Reference is a pattern that is known to be sent over and over. It never
// changes, so equalizers may share one.
type Reference struct {
	period  []complex64        // at zero mean and unit power; nil for a long PRBS
	prbs    constellation.PRBS // if it is too long to store
	complex bool
	// eitherSign says that generators send the pattern in both polarities.
	eitherSign bool
	alphabet   constellation.Alphabet // if its points are one's
	lift       complex128             // its mean, from the centre of that alphabet
	points     []complex64            // the values that it takes, if they are few
	sure       float64                // the error's power below which no other is nearer
}

// NewReference returns the reference for one period of symbols, from any start
// and at any scale. The output will be that pattern at unit RMS: centred as its
// alphabet is if it has one, and otherwise at zero mean.
func NewReference[T Sample](period []T) (*Reference, error) {
	switch {
	case len(period) < 2 || len(period) > MaxPeriod:
		return nil, refuse("a reference has 2 to %d symbols, not %d", MaxPeriod, len(period))
	case slices.ContainsFunc(period, func(v T) bool { return !finite(v) }):
		return nil, refuse("the reference has a value that is not a finite number")
	}
	mean, rms := measure(period)
	if rms == 0 {
		return nil, refuse("the reference is constant; give one period of the symbols that are sent")
	}
	r := &Reference{period: make([]complex64, len(period))}
	for n, v := range period {
		r.period[n] = complex64(dsp.Scaled(vec.Complex(v)-mean, 1/rms))
		r.complex = r.complex || imag(r.period[n]) != 0
		if len(r.points) <= maxPoints && !slices.Contains(r.points, r.period[n]) {
			r.points = append(r.points, r.period[n])
		}
	}
	if len(r.points) > maxPoints {
		r.points = nil
	}
	r.describe()
	return r, nil
}

// PRBS returns the reference for a pseudorandom binary sequence, with 1 for a
// one and -1 for a zero. PRBS23 and PRBS31 are too long to search, and are found
// from blind decisions, so the eye must first open without them.
//
// Generators send PRBS15, PRBS23 and PRBS31 in either polarity. A real output then
// keeps the polarity of the input, and an I/Q output has that of ITU-T O.150.
func PRBS(p constellation.PRBS) (*Reference, error) {
	if far, _ := p.Lags(); far == 0 {
		return nil, refuse("there is no sequence of order %d; use 7, 9, 11, 15, 23 or 31", p)
	}
	r := &Reference{prbs: p, eitherSign: p.SentInverted(), points: []complex64{-1, 1}}
	if p.Period() <= MaxPeriod {
		bits := make([]uint8, p.Period())
		p.Fill(bits)
		for _, bit := range bits {
			r.period = append(r.period, r.points[bit])
		}
	}
	r.describe()
	return r, nil
}

// describe finds how far apart the points are, and their alphabet.
func (r *Reference) describe() {
	r.sure = math.Inf(1)
	for i, p := range r.points {
		for _, q := range r.points[:i] {
			r.sure = min(r.sure, vec.Power(complex128(p-q))/4)
		}
	}
	for _, a := range constellation.Alphabets() {
		d := a.MinDistance()
		if len(a.Points()) == len(r.points) && a.Real() != r.complex && math.Abs(math.Log(d*d/4/r.sure)) < sameLevel {
			r.alphabet = a
		}
	}
	if r.alphabet != constellation.None {
		sum, _, _ := vec.Moments(r.points)
		r.lift = dsp.Scaled(sum, -1/float64(len(r.points)))
	}
}

// A Tally counts decisions that were compared with a reference.
type Tally struct {
	// Symbols counts those compared, and Errors those that were nearer to another of
	// the reference's values. Both stay 0 if it has over 256 values, as noise does.
	Symbols, Errors int64
	// Power is the mean squared error of the last few thousand, or 0 if there were none.
	Power float64
}

// A cursor is a place in a reference.
type cursor struct {
	*Reference
	Tally
	averaged int    // errors in Power
	at       int    // in the period
	bits     uint32 // or the next ones of a long PRBS, the first lowest
	mirrored bool   // the input holds their conjugates, as when I and Q are swapped
	negated  bool   // the symbols have the other polarity
}

// next returns the symbol at the cursor, and moves on.
func (c *cursor) next() complex128 {
	if c.negated {
		return -c.advance()
	}
	return c.advance()
}

// received is next, as the input holds it.
func (c *cursor) received() complex128 {
	if c.mirrored {
		return cmplx.Conj(c.next())
	}
	return c.next()
}

// advance returns the stored symbol or the register's at the cursor, and moves on.
func (c *cursor) advance() complex128 {
	if c.period == nil {
		far, near := c.prbs.Lags()
		bit := c.bits & 1
		c.bits = c.bits>>1 | (bit^c.bits>>(far-near)&1)<<(far-1)
		if c.prbs.SentInverted() {
			bit ^= 1
		}
		return complex(float64(2*bit)-1, 0)
	}
	symbol := c.period[c.at]
	c.at++
	if c.at == len(c.period) {
		c.at = 0
	}
	return complex128(symbol)
}

// back moves the cursor n symbols earlier, or later if n is negative.
func (c *cursor) back(n int) {
	if c.period != nil {
		c.at = ((c.at-n)%len(c.period) + len(c.period)) % len(c.period)
		return
	}
	far, near := c.prbs.Lags()
	for range -n {
		c.advance()
	}
	for range n {
		c.bits = c.bits<<1&(1<<far-1) | (c.bits>>(far-1)^c.bits>>(far-near-1))&1
	}
}

// compare counts whether y would be taken for the symbol that it stands for.
func (c *cursor) compare(y, symbol complex128) {
	off := vec.Power(y - symbol)
	c.Power += (off - c.Power) / float64(c.averaged+1)
	c.averaged = min(c.averaged+1, tallyMemory)
	if c.points == nil {
		return
	}
	c.Symbols++
	if off > c.sure {
		for _, p := range c.points {
			if vec.Power(y-complex128(p)) < off {
				c.Errors++
				break
			}
		}
	}
}
