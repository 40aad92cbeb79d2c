package equalizer

import "github.com/deconv/deconv/constellation"

// An identifier finds the alphabet of a filter's latest outputs.
type identifier[T Sample] struct {
	*constellation.Identifier[T]
	y []T
}

func newIdentifier[T Sample](blockLen int) *identifier[T] {
	y := make([]T, max(identifiedOutputs/blockLen, 1)*blockLen)
	id, _ := constellation.NewIdentifier[T](min(max(len(y), trainedOutputs), constellation.MaxSymbols)) // which is in range
	return &identifier[T]{id, y}
}

// forgetAlphabet has the alphabet identified anew, as soon as it is wanted.
func (o *output[T]) forgetAlphabet() { o.alphabet, o.identify = constellation.Fit{}, backoff{} }

// wantsAlphabet reports whether the alphabet would be of use: to follow a channel
// that may be moving, or to tell a line code from other correlated outputs.
func (o *output[T]) wantsAlphabet() bool {
	b := o.blind
	correlated := o.detector.structured() && !b.independent() && o.alphabet.Alphabet == constellation.None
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
	y := o.identifier.y
	y = y[:min(len(y), o.in.run()*o.Outputs)]
	for at := 0; at < len(y); at += o.Outputs {
		b, _ := o.in.recent.Block(o.in.recent.Len() - (len(y)-at)/o.Outputs)
		o.Forward(y[at:at+o.Outputs], o.filter, b, 0)
	}
	o.alphabet = o.identifier.Identify(y)
	o.identify.fail(longestIdentify)
	if o.identify.last == longestIdentify {
		o.decisions.wanted = false
	}
	// Decisions cannot tell a pattern from the others that a filter can turn it into.
	white := o.blind.redundancy < mostRedundancy
	if closureOf[T](o.alphabet) < openClosure && o.mayDecide() && white && o.looksLikeSource() && !o.duplicatesEarlier(o.filter) {
		o.applied.Set(o.filter)
		o.decisions.wanted = false
		o.decisions.start(slicerFor(o.Layout, o.alphabet, len(y)), nil)
	}
}
