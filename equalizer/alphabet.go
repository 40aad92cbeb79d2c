package equalizer

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// An identifier finds the alphabet of some outputs, and charges a meter for that.
type identifier[T Sample] struct {
	id    *constellation.Identifier[T]
	meter *adapt.Meter
}

func newIdentifier[T Sample](m *adapt.Meter) *identifier[T] {
	id, _ := constellation.NewIdentifier[T](identifiedOutputs) // which is in range
	return &identifier[T]{id, m}
}

// identify names the alphabet of the start of y.
func (i *identifier[T]) identify(y []T) constellation.Fit {
	i.meter.Spend(min(len(y), identifiedOutputs) * vec.Width[T]() * identifyWork)
	return i.id.Identify(y)
}

// assume fits a given alphabet to the start of y, even if the eye is closed.
func (i *identifier[T]) assume(y []T, a constellation.Alphabet) constellation.Fit {
	y = y[:min(len(y), identifiedOutputs)]
	i.meter.Spend(len(y) * vec.Width[T]() * assumeWork)
	return i.id.Assume(y, a)
}

// forgetAlphabet has the alphabet identified anew, as soon as it is wanted.
func (o *output[T]) forgetAlphabet() {
	o.alphabet, o.closure, o.identify = constellation.Fit{}, math.Inf(1), backoff{}
}

// wantsAlphabet reports whether the alphabet would be of use: to follow a channel
// that may be moving, or to tell a line code from other correlated outputs.
func (o *output[T]) wantsAlphabet() bool {
	b := o.blind
	correlated := o.detector.structured() && (!b.independent() || o.wouldMove() || o.mayBeSum()) && o.alphabet.Alphabet == constellation.None
	moving := o.mayDecide() && (o.decisions.wanted || b.rule.Drifting)
	return b.entropy < -clearStructure && (correlated || moving)
}

// mayDecide reports whether decisions may take over. They would hold on to a
// false minimum, so the first search comes before them.
func (o *output[T]) mayDecide() bool {
	return !o.frozen && o.lock.adapts() && (o.lock.anchored() || o.acquisition.hasSearched())
}

// watchAlphabet identifies the alphabet when that is wanted, less and less often
// while it fails, and hands the taps over to the decisions if their eye is open.
func (o *output[T]) watchAlphabet() {
	if !o.identify.tick() || !o.wantsAlphabet() || o.in.run() < 2 {
		return
	}
	blocks := min(len(o.identified)/o.Outputs, o.in.run())
	for i := range blocks {
		b, _ := o.in.recent.Block(o.in.recent.Len() - blocks + i)
		o.ForwardBlock(o.identified[i*o.Outputs:][:o.Outputs], o.filter, b)
	}
	end := blocks * o.Outputs
	y := o.identified[max(end-identifiedOutputs, 0):end]
	o.alphabet = o.identifier.identify(y)
	o.closure = closureOf[T](o.alphabet)
	if f := o.decisions.feedback; f != nil && o.closure < spareClosure {
		f.fitted = false // The channel that it was for has gone.
	}
	o.identify.fail(longestIdentify)
	if o.identify.last == longestIdentify {
		o.decisions.wanted = false
	}
	// Decisions cannot tell a pattern from the others that a filter can turn it into.
	white := o.blind.redundancy < maxRedundancy
	if o.closure < openClosure && o.mayDecide() && white && o.looksLikeSource() && !o.duplicatesEarlier(o.filter) {
		o.applied.Set(o.filter)
		o.decisions.wanted = false
		o.decisions.start(slicerFor(o.Layout, o.alphabet, len(y)), nil)
		o.decisions.fed = false
	}
}
