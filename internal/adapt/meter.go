package adapt

import "math"

// A Meter counts work, so that a stream can spread a long job over many calls.
// The unit is one real multiply-add in a vector loop. Work is charged where it is done.
type Meter struct {
	// Spent is all the work so far.
	Spent int64
	// Credit is the work that may still be done now. It is negative after a piece
	// of work that cost more than there was.
	Credit int64
}

// newMeter returns a meter whose credit does not run out, until [Meter.Earn] is called.
func newMeter() *Meter { return &Meter{Credit: math.MaxInt64} }

// Spend charges for some work.
func (m *Meter) Spend(work int) {
	m.Spent += int64(work)
	m.Credit -= int64(work)
}

// Earn allows more work. A debt is carried over, and unused credit is not.
func (m *Meter) Earn(work int64) { m.Credit = min(m.Credit, 0) + work }

// HasCredit reports whether another piece of work may begin.
func (m *Meter) HasCredit() bool { return m.Credit > 0 }
