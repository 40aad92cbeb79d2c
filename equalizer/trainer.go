package equalizer

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A trainer fits filters by least squares to the symbols of a run of blocks,
// which it finds in a reference or decides with feedback. The stream and the
// offline fit both use it.
type trainer[T Sample] struct {
	*adapt.Regressor[T] // of the linear filter
	in                  inputs[T]
	reference           *Reference
	identifier          *identifier[T]

	// linear and, if there is feedback, filter are the result. first and last are
	// its slicer at each end of the run.
	linear, filter adapt.Filter[T]
	first, last    slicer

	retry    backoff
	attempts int

	batch                *adapt.Buffer[T]
	past                 int // symbols fed back
	newton, linearNewton *adapt.Newton[T]
	pre, linearPre       adapt.Preconditioner[T]
	y                    []T // a value for each output of a block
	u, forward, z        []T // a value for each output of the run
	x                    []T // a row of the run
	b                    []T
	factor               *adapt.SpectralFactor[T]
	decided              *adapt.Autocorrelation[T]
	descent              *adapt.Descent[T]
	starter              *starter[T]
	correlator           *correlator
}

func newTrainer[T Sample](c Config, linear *adapt.Regressor[T], in inputs[T]) *trainer[T] {
	l := linear.Layout
	if c.Feedback {
		l = withFeedback(l)
	}
	r, blocks := adapt.NewRegressor[T](l), min(max(trainedOutputs/l.Outputs, 2), searchBlocks[T](linear.Layout))
	run := func() []T { return make([]T, blocks*l.Outputs) }
	t := &trainer[T]{
		Regressor: linear, in: in, reference: c.Reference, identifier: newIdentifier[T](l.Outputs),
		y: make([]T, l.Outputs), linearNewton: adapt.NewNewton(linear), linear: adapt.NewFilter[T](linear.Layout), filter: adapt.NewFilter[T](l),
		batch: adapt.NewBuffer[T](l, blocks, true), past: l.Feedback, newton: adapt.NewNewton(r),
		pre: adapt.NewCholesky(r), linearPre: adapt.NewCholesky(linear),
		u: run(), forward: run(), z: run(), x: make([]T, blocks*l.Outputs*l.Stride), b: make([]T, l.Feedback+1),
		factor: adapt.NewSpectralFactor[T](l.Feedback, l.Stride, blocks*l.Outputs*l.Stride), decided: adapt.NewAutocorrelation[T](l.Feedback, l.Outputs),
		descent: adapt.NewDescent(linear, adapt.Light), starter: newStarter[T](linear.Layout, 1),
	}
	if ref := c.Reference; ref != nil && ref.period != nil {
		t.correlator = newCorrelator(ref.period, len(t.u))
	}
	return t
}

// restart follows a change. It does nothing if there is no trainer.
func (t *trainer[T]) restart() {
	if t != nil {
		t.retry, t.attempts = backoff{}, 0
	}
}

// load takes some blocks of a batch, which follow each other.
func (t *trainer[T]) load(from adapt.Batch[T], first, blocks int) bool {
	t.batch.Keep(0)
	for i := range blocks {
		if b, ok := from.Block(first + i); ok {
			t.batch.Push(b)
		}
	}
	n := blocks * t.Outputs
	t.u, t.forward, t.z = t.u[:n], t.forward[:n], t.z[:n]
	return t.batch.Len() == blocks
}

// ways returns the number of attempts that differ.
func (t *trainer[T]) ways() int {
	if t.correlator != nil {
		return len(t.in.each)
	}
	return len(hypotheses)
}

// attempt tries one way to find the run's symbols, and fits the filters to them.
func (t *trainer[T]) attempt(way int, incumbent adapt.Filter[T]) bool {
	switch {
	case t.correlator != nil:
		return t.findPeriod(way)
	case t.reference != nil:
		return t.findPRBS(way, incumbent)
	case !t.tryHypothesis(hypotheses[way], incumbent):
		return false
	}
	// Feedback can make up symbols that have nothing to do with the input.
	return t.explains(t.fitLinear(), 1-leastLinearShare)
}

// explains reports whether a linear fit's error is below a limit, once what its
// taps could fit by chance is put back.
func (t *trainer[T]) explains(mse, limit float64) bool {
	return mse < limit*(1-float64(t.Len())/float64(len(t.u)))
}

// outputsOf sets y to a filter's outputs for the run, without feedback.
func (t *trainer[T]) outputsOf(y []T, f adapt.Filter[T]) {
	for i := range t.batch.Len() {
		b, _ := t.batch.Block(i)
		t.Forward(y[i*t.Outputs:][:t.Outputs], f, b, 0)
	}
}

// row returns every so many samples of one row of the run, so many late.
func (t *trainer[T]) row(row, late, stride int) []T {
	x := t.x[:0]
	for i := range t.batch.Len() {
		b, _ := t.batch.Block(i)
		samples := t.Row(b, row)[t.History()-late:][:t.Outputs*t.Stride]
		for n := stride - 1; n < len(samples); n += stride {
			x = append(x, samples[n])
		}
	}
	return x
}

// label slices the forward outputs z from the first slicer on, gives the blocks
// their symbols, and returns the closure.
func (t *trainer[T]) label(feedback []T) float64 {
	t.last = t.first
	squares := 0.0
	for i := range t.batch.Len() {
		b, _ := t.batch.Block(i)
		if before, _ := t.batch.Block(max(i-1, 0)); i > 0 {
			copy(b.Symbols[:t.past], before.Symbols[t.Outputs:])
		} else {
			clear(b.Symbols)
		}
		decide(&t.last, t.z[i*t.Outputs:][:t.Outputs], t.y, feedback, b, t.past, 0)
		squares += constellation.FollowOffset(&t.last.Slicer, t.y)
	}
	return closure[T](&t.last, squares/float64(len(t.z)))
}

// regress fits a filter to the blocks' symbols, and returns the mean squared error.
func (t *trainer[T]) regress(n *adapt.Newton[T], f *adapt.Filter[T], pre adapt.Preconditioner[T]) float64 {
	pre.Reset()
	for i := range t.batch.Len() {
		b, _ := t.batch.Block(i)
		pre.Add(b, f.At, 0)
	}
	pre.Factorize()
	n.Regress(*f, t.batch, pre, t.y)
	return n.Regress(*f, t.batch, pre, t.y)
}

// fitLinear fits the linear filter, slides its window to where that needs it,
// and returns the mean squared error.
func (t *trainer[T]) fitLinear() float64 {
	n := t.linearNewton
	mse := t.regress(n, &t.linear, t.linearPre)
	for slid := 0; ; {
		by := n.WantedSlide(t.linear, t.linearPre, mse*float64(t.Len())/float64(len(t.u)))
		if by == 0 || by*slid < 0 {
			return mse
		}
		n.Slide(&t.linear, t.linearPre, by)
		mse, slid = t.regress(n, &t.linear, t.linearPre), by
	}
}

// rejoin finds only the gain and the carrier, for filters that were fitted before.
func (t *trainer[T]) rejoin(f *feedbackFilter[T], frozen bool) bool {
	t.linear.Set(f.heldLinear)
	t.filter.Set(f.held)
	t.outputsOf(t.u, t.linear)
	// The filter of least error has an output whose power equals its gain.
	if power := vec.Dot(t.u, t.u) / float64(len(t.u)); adapt.Usable(power) && !frozen {
		gain := math.Sqrt(f.heldShare / power)
		vec.Scale(t.linear.W, gain)
		vec.Scale(t.filter.W[:t.Rows*t.Taps], gain)
		vec.Scale(t.u, gain)
	}
	fit := t.identifier.Assume(t.u, f.alphabet)
	if fit.Alphabet == constellation.None {
		return false
	}
	fit.Gain, fit.Offset = 1, 0
	t.first = slicerFor(t.Layout, fit, 0)
	t.outputsOf(t.z, t.filter)
	return t.label(t.filter.W[t.Rows*t.Taps:]) < openClosure && t.independent()
}

// loadLatest takes up to so many of the stream's latest blocks, and reports whether there are two.
func (t *trainer[T]) loadLatest(in *intake[T], most int) bool {
	blocks := min(in.run(), t.batch.Cap(), most)
	return blocks >= 2 && t.load(in.recent, in.recent.Len()-blocks, blocks)
}

// longestWait returns the most blocks between attempts. The search for a period
// is cheap unless that is long, and nothing else may show that it has come back.
func (t *trainer[T]) longestWait() int {
	if t.correlator == nil {
		return longestIdentify
	}
	return min(max(t.correlator.period/trainedOutputs, 2), longestIdentify)
}

// restoreFeedback goes back to a feedback filter that was lost, if it opens the eye on the latest blocks.
func (o *output[T]) restoreFeedback() bool {
	t, f := o.trainer, o.decisions.feedback
	if f == nil || !f.fitted || o.config.Reference != nil || !t.loadLatest(o.in, 2) || !t.rejoin(f, o.frozen) {
		return false
	}
	o.takeTraining()
	return true
}

// train makes one attempt on the latest blocks, less and less often while the
// attempts fail and nothing has appeared, and hands the taps over to the decisions if it succeeds.
func (o *output[T]) train(appeared bool) {
	t, known := o.trainer, o.config.Reference != nil
	if appeared {
		t.retry = backoff{}
	}
	most := t.batch.Cap()
	if t.correlator != nil && o.lock.anchored() { // older blocks are from before it came back
		most = max(leastPerTap*t.Len()/t.Outputs, 2)
	}
	if !t.retry.tick() || !known && o.frozen || !t.loadLatest(o.in, most) {
		return
	}
	if t.attempt(t.attempts%t.ways(), o.filter) {
		o.takeTraining()
	} else if t.attempts = increment(t.attempts); t.attempts%t.ways() == 0 && t.attempts > t.batch.Cap() {
		t.retry.fail(t.longestWait())
	}
}

// takeTraining starts the decisions from the trainer's result.
func (o *output[T]) takeTraining() {
	t, d := o.trainer, o.decisions
	if !o.frozen {
		o.filter.Set(t.linear)
		o.applied.Set(t.linear)
		o.blind.forget()
		o.agc.known = false
	}
	if f := d.feedback; f != nil && (!o.frozen || !f.fitted) {
		f.filter.Set(t.filter)
		f.alphabet = t.last.Alphabet
		f.hold(o.applied)
	}
	last, _ := t.batch.Block(t.batch.Len() - 1)
	d.start(t.last, last.Symbols)
}

// unitPower scales x to that, unless it has none.
func unitPower[T Sample](x []T) bool {
	p := vec.Dot(x, x) / float64(len(x))
	if adapt.Usable(p) {
		vec.Scale(x, 1/math.Sqrt(p))
	}
	return adapt.Usable(p)
}
