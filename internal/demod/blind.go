package demod

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A blindStart is a way to equalize a burst and find its carrier before any of its symbols is known.
type blindStart struct {
	filter blindFilter
	wander bool // the carrier's phase is followed, and not only its frequency found
}

// blindStarts are tried in turn.
var blindStarts = [...]blindStart{
	{filter: unequalized},
	{filter: fromSpike},
	{filter: fromSpike, wander: true},
	{filter: fromWhitener},
}

// A blindFilter is the equalizer of a [blindStart].
type blindFilter int

const (
	unequalized  blindFilter = iota // the receive filter alone, which cannot turn BPSK into QPSK as a blind equalizer can
	fromSpike                       // constant modulus, from the middle tap
	fromWhitener                    // constant modulus, from the filter that undoes late echoes
)

// equalizeBlindly sets output to the symbols through a blind equalizer. The solver must
// hold the taps of blindReach, for the symbols from one up to another.
func (l *linearReader) equalizeBlindly(output []complex64, filter blindFilter, from, to int) {
	weights := l.weights[:2*blindReach+1]
	clear(weights)
	switch filter {
	case unequalized:
		copy(output, l.halves[0][gridPad:])
		return
	case fromSpike:
		weights[blindReach] = 1
	case fromWhitener:
		l.whiten(output, from, to)
		l.solver.Factorize(l.taps(blindReach), from, to)
		l.solver.Solve(weights, output)
	}
	l.constantModulus(output, l.taps(blindReach), weights, from, to)
}

// whiten sets output to the part of each symbol's sample that the earlier ones do not predict.
func (l *linearReader) whiten(output []complex64, from, to int) {
	var weights [maxFeedback]complex64
	samples := l.halves[0][gridPad:]
	columns := l.columns[:0]
	for back := 1; back <= len(weights); back++ {
		columns = append(columns, l.halves[0][gridPad-back:])
	}
	l.solver.Factorize(columns, from, to)
	l.solver.Solve(weights[:], samples)
	l.solver.Combine(output, columns, weights[:])
	vec.Mix(output, -1, samples[:len(output)], 1)
}

// constantModulus moves weights so that the weighted sum of some columns has as steady a
// magnitude as it can, and leaves that sum in output. It takes Newton steps on Godard's
// cost. The solver must hold the columns, for the rows from one up to another.
func (t *toolkit) constantModulus(output []complex64, columns [][]complex64, weights []complex64, from, to int) {
	inner := output[from:to]
	for range blindSteps {
		t.solver.Combine(output, columns, weights)
		gain := float32(1 / math.Sqrt(vec.Dot(inner, inner)/float64(len(inner))))
		// The step is a least-squares fit to the output with its magnitude drawn towards 1.
		for i, v := range inner {
			v = dsp.Scaled32(v, gain)
			inner[i] = dsp.Scaled32(v, 1+blindGain*max(1-dsp.Power(v), -3)/2)
		}
		t.solver.Solve(weights, output)
	}
	t.solver.Combine(output, columns, weights)
}
