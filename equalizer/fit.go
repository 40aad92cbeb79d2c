package equalizer

import (
	"context"
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// Fit finds one fixed filter for a whole recording. It tries several starts on
// blocks from all over it, tests the best on blocks that it was not fitted to, and
// refines it on everything but idle stretches and spikes. Its memory does not
// depend on the recording's length. It uses two cores, and gives the same result on one.
//
// The recording needs four samples for each tap, and at least 128. To filter it
// so that events keep their time, give the result to [New] with
// [Config.TrimDelay], then freeze, process and flush.
//
// With under 16 blocks none is held out, and a lock must show more than
// fitting could wring from noise.
//
// The status gives the verdict, the entropy and the delay; it counts nothing. It
// is locked if each output is a source in some stretch of the recording.
func Fit[T Sample](ctx context.Context, rec Recording, c Config) (*Filter, Status, error) {
	c, err := c.complete(vec.Width[T]())
	if err != nil {
		return nil, Status{}, err
	}
	if c.Algorithm != Auto {
		return nil, Status{}, refuse("the offline fit has its own algorithm, and takes no other")
	}
	taps := c.layout().Len()
	if n, least := rec.Len()/int64(vec.Width[T]()*c.Inputs), int64(max(RecordPerTap*taps, minFitSamples)); n < least {
		return nil, Status{}, refuse("a fit of %d taps needs at least %d samples, and there are %d", taps, least, n)
	}
	return newFitter(c, newBlockReader[T](ctx, rec, c, 1)).result()
}

// minFitSamples is the shortest recording that is fitted, however few the taps.
const minFitSamples = 128

// result fits the filter, unless the recording cannot be read.
func (f *fitter[T]) result() (*Filter, Status, error) {
	filter, status := f.fit()
	if f.err != nil {
		return nil, Status{}, f.err
	}
	filter.Locked, status.Delay = status.Locked(), filter.Delay
	return filter, status, nil
}

// A fitter runs the stream's search and trainer on a recording.
type fitter[T Sample] struct {
	*blockReader[T]
	config     Config
	tails      adapt.Tails
	search     *search[T]
	partner    partner[T]
	held       heldBatch[T] // the blocks that are being searched
	examiner   *examiner[T]
	identifier *identifier[T]
	y          []T // scratch for a block's outputs
}

func newFitter[T Sample](c Config, blocks *blockReader[T]) *fitter[T] {
	r := blocks.Regressor
	f := &fitter[T]{
		blockReader: blocks, config: c, tails: c.Source.tails(), search: newSearch(c, r, blocks.in),
		examiner: newExaminer(r, c.Source), identifier: newIdentifier[T](r.Meter), y: make([]T, r.Outputs),
	}
	f.search.least = quickStarts
	f.partner.own = newSearch(c, adapt.NewRegressor[T](r.Layout), blocks.in)
	return f
}

// fit finds each output in turn. The status is that of the first that is not locked, or else of the first.
func (f *fitter[T]) fit() (*Filter, Status) {
	var status Status
	var outputs []adapt.Filter[T]
	var shape adapt.Shape // of the first output
	for i := range f.config.Sources {
		best, state := f.find(i)
		if i == 0 || status.Locked() && state != Locked {
			status = Status{State: state, Entropy: best.Entropy}
		}
		if i == 0 {
			shape = best.Shape
		}
		outputs = append(outputs, best.Filter)
		f.search.descent.Avoid = append(f.search.descent.Avoid, &best.Filter)
	}
	f.centre()
	var feedback *Feedback
	isEnough := f.Len()*f.Outputs >= minPerTap*(f.Taps+f.config.feedbackTaps()) // for fitting alone not to open an eye
	mayGain := f.config.choosesFeedback() && isEnough && status.State != Gaussian && mayBeSymbols(status.Entropy, shape)
	if (f.config.trained() || mayGain) && status.State != Silent {
		feedback = f.train(&outputs[0], &status)
	}
	if status.Decisions && f.config.Reference != nil { // The blind search may have found another output.
		status.Entropy = f.entropyOf(outputs[0])
	}
	if !status.Decisions {
		for _, taps := range outputs {
			f.unitPower(taps)
		}
	}
	filter := f.in.export(outputs)
	filter.Feedback = feedback
	filter.Delay = f.config.bounded(f.search.delay(outputs[0], shape, spread[T]{f.blockReader, surveyBlocks}))
	return filter, status
}

// find returns the best filter for one output, and the verdict on it.
func (f *fitter[T]) find(output int) (*candidate[T], State) {
	start := adapt.NewFilter[T](f.Layout)
	passThrough(f.Layout, &start, f.in.live(output))
	if f.config.Filter != nil {
		loadPaths(f.Layout, &start, f.config.Filter.Paths, output)
	}
	best, state := f.try(start)
	if output == 0 && !f.sparse && f.records == 1 {
		best, state = f.tryParts(start, best, state)
	}
	if f.tails != adapt.Light {
		best, state = f.tryImpulses(start, best, state)
	}
	f.polish(best)
	if output == 0 && f.sparse && best.Sparse() {
		best, state = f.tryWithoutSpikes(start, best, state)
	}
	f.floor, f.search.ringing = nil, false
	return best, state
}

// tryImpulses goes on from a first result to the searches that only impulses need.
func (f *fitter[T]) tryImpulses(start adapt.Filter[T], best *candidate[T], state State) (*candidate[T], State) {
	// Impulses that are rare enough look like spikes on an idle line.
	if !f.sparse && (state != Locked || best.Kurtosis() > plainImpacts) {
		from := start
		if state == Locked {
			from = best.Filter
		}
		f.sparse = true
		if other, otherState := f.try(from); otherState == Locked {
			best, state = other, otherState
		} else {
			f.sparse = false
		}
	}
	return f.tryRinging(start, best, state)
}

// tryRinging looks for the band that shows a machine's impacts, if there is no white or sparse source to find.
func (f *fitter[T]) tryRinging(start adapt.Filter[T], best *candidate[T], state State) (*candidate[T], State) {
	if f.tails == adapt.Heavy && best.Redundancy > maxRedundancy && (state != Locked || !best.Sparse()) {
		f.addFloor()
		f.search.ringing = true
		return f.try(start)
	}
	return best, state
}

// polish refines the best start on the whole recording. A filter that won as it was given stays as it is.
func (f *fitter[T]) polish(best *candidate[T]) {
	if !best.fitted {
		return
	}
	d, steps := f.search.descent, max(min(polishBlocks/f.Len(), fitSteps), 1)
	d.Filter.Set(best.Filter)
	d.Start(f.blockReader, spread[T]{f.blockReader, trialBlocks}, f.search.pre, adapt.Plan{From: adapt.Narrowest, Steps: steps, Echoes: true})
	d.Finish()
	if d.Outputs > 0 {
		best.Set(d.Filter)
		best.Summary = d.Summary
	}
}

// entropyOf measures a filter's output on blocks from all over the recording.
func (f *fitter[T]) entropyOf(taps adapt.Filter[T]) float64 {
	d, some := f.search.descent, spread[T]{f.blockReader, trialBlocks}
	d.Filter.Set(taps)
	d.Start(some, some, f.search.pre, adapt.Plan{From: adapt.Narrowest, To: adapt.Narrowest})
	d.Finish()
	return d.Entropy
}

// try searches from a start.
func (f *fitter[T]) try(start adapt.Filter[T]) (*candidate[T], State) {
	s, set := f.search, trainingSet[T]{f.blockReader}
	blocks := min(trialBlocks, heldSamples/(f.Rows*f.RowLen()))
	f.searchOn(spread[T]{set, blocks}, start, round{blocks, len(starts), fitSteps})
	best := &candidate[T]{Filter: adapt.NewFilter[T](f.Layout)}
	best.set(&s.best)
	return best, f.verdict(best, set)
}

// searchOn runs a search to its end, on two cores.
func (f *fitter[T]) searchOn(blocks adapt.Batch[T], start adapt.Filter[T], r round) {
	f.held.hold(f.ctx, blocks)
	f.search.begin(&f.held, start, false, r)
	f.partner.join(f.search)
	f.search.advance(math.MaxInt)
	f.partner.drop()
}

// verdict runs the stream's detector through the recording. The blocks that were
// fitted are charged what fitting alone could show, and the others must bear them out.
func (f *fitter[T]) verdict(c *candidate[T], set trainingSet[T]) State {
	switch {
	case f.in.silent():
		return Silent
	case math.IsInf(c.negentropy, -1): // no start could be measured
		return Searching
	}
	var all, unseen detector
	short := !set.heldOut(holdEvery - 1)
	structured, confirmed := false, short
	for k := 0; k < set.Batch.Len() && (!structured || !confirmed); k++ {
		b, ok := f.Block(k)
		if !ok {
			continue
		}
		f.Apply(f.y, c.Filter, b)
		e := f.examiner.examine(f.y, c.Filter, b)
		if set.heldOut(k) {
			unseen.add(e, f.Outputs)
			unseen.confirm()
		} else if c.fitted {
			e.negentropy -= overfit(f.Layout.Len(), c.Outputs)
		}
		all.add(e, f.Outputs)
		// In a long recording, the two edges of a gap could make up a lock's evidence.
		structured = structured || all.certain() || short && all.structured()
		confirmed = confirmed || unseen.structured()
	}
	if structured && confirmed && f.tails.Admits(c.Shape) && (independent(f.tails, c.Entropy, c.Redundancy, c.Shape) || f.lineCode(c)) {
		return Locked
	}
	return whyUnlocked(structured && confirmed, f.tails, c.Shape)
}

// lineCode reports whether the output is one, in any of a few stretches.
func (f *fitter[T]) lineCode(c *candidate[T]) bool {
	some := spread[T]{f.blockReader, fitPlaces}
	for i := 0; i < some.Len() && !f.config.Feedback; i++ {
		if b, ok := some.Block(i); ok {
			f.Apply(f.y, c.Filter, b)
			if lineCode(closureOf[T](f.identifier.identify(f.y)), c.Entropy, c.PredictionGain) {
				return true
			}
		}
	}
	return false
}

// train tries each way on a few runs of blocks, and takes the first result. That
// is turned so that its symbols start at the alphabet's own phase.
func (f *fitter[T]) train(linear *adapt.Filter[T], status *Status) (feedback *Feedback) {
	t, n := newTrainer(f.config, f.Regressor, f.in, f.identifier), f.Len()
	blocks, places := max(min(t.batch.Cap(), n-1), 1), fitPlaces
	if t.optional {
		places = choicePlaces
	}
	for first := 0; first+blocks <= n && !status.Decisions && t.phase != declined; first += max(blocks, n/places) {
		for skipped := 0; !t.load(f.blockReader, first, blocks) && skipped < n/places; skipped++ {
			first = min(first+1, n-blocks)
		}
		for way := 0; way < t.ways() && t.batch.Len() == blocks && !status.Decisions && t.phase != declined; way++ {
			t.begin(way, *linear)
			t.advance()
			status.Decisions = t.phase == succeeded
		}
		if !status.Decisions {
			continue
		}
		before := float64(f.start(first)+int64(f.History())) / float64(f.Stride)
		turn := cmplx.Conj(complex128(t.first.Carrier)) * cmplx.Rect(1, t.first.Frequency*before)
		clear(linear.W)
		adapt.AddScaled(linear.W, turn, t.linear.W)
		linear.At = t.linear.At
		status.State, status.Feedback, status.Mirrored = Locked, t.past > 0, t.first.pattern.mirrored
		if t.past > 0 {
			forward := t.filter.W[:f.Rows*f.Taps]
			adapt.AddScaled(forward, turn-1, forward)
			feedback = exportFeedback(f.Layout, t.filter, t.first.Alphabet, t.first.Frequency)
		}
	}
	if f.config.Reference != nil && !status.Decisions {
		status.State = NoReference
	}
	return feedback
}

// centre takes the mean of the blocks in use into each input's offset.
func (f *fitter[T]) centre() {
	means, n := make([]complex128, len(f.in.each)), 0
	some := spread[T]{f.blockReader, meanBlocks}
	for k := range some.Len() {
		if b, ok := some.Block(k); ok {
			for i := range means {
				sum, _, _ := vec.Moments(f.Row(b, i)[f.History():])
				means[i] += sum
			}
			n += f.Outputs * f.Stride
		}
	}
	for i, sum := range means {
		in := &f.in.each[i]
		in.remove(dsp.Scaled(sum, 1/float64(max(n, 1))))
		in.applied = in.scaling
	}
}

// unitPower scales a filter to give that on the blocks in use.
func (f *fitter[T]) unitPower(taps adapt.Filter[T]) {
	sum, n := 0.0, 0.0
	some := spread[T]{f.blockReader, meanBlocks}
	for k := range some.Len() {
		if b, ok := some.Block(k); ok {
			sum, n = sum+f.Apply(f.y, taps, b), n+1
		}
	}
	if adapt.Usable(sum / n) {
		vec.Scale(taps.W, math.Sqrt(n/sum))
	}
}
