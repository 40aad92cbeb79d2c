package equalizer

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// An output is one filter, and all that it takes to find a source and keep it.
// Three things move its taps: the acquisition replaces them, the blind tracker
// steps them between blocks, and the decision tracker within blocks.
type output[T Sample] struct {
	*adapt.Regressor[T]
	config  Config
	frozen  bool
	in      *intake[T]
	earlier []*output[T] // the outputs before this one, whose sources are taken
	later   []*output[T] // the outputs after it, whose sources are taken while they are locked

	filter  adapt.Filter[T] // gives unit power on the intake's last block
	applied adapt.Filter[T] // the taps in use
	anchor  adapt.Filter[T] // the taps when last locked with nothing amiss
	emitter *adapt.Emitter[T]
	emitted []T // the current block's outputs so far
	y       []T // the outputs of filter, for the block that is learned from

	lock        lock
	detector    detector
	examiner    *examiner[T]
	comparer    *comparer[T]
	agc         agc
	steps       stepWatch
	stepped     bool    // the taps have followed a step of gain in the current block, which is thus not learned from
	anchorNoise float64 // the agc's noise at the last lock
	anchorLead  cusum   // evidence that the anchor does better than the taps

	acquisition *acquisition[T]
	blind       *blindTracker[T]
	decisions   *decisionTracker[T]
	training    *training[T] // nil if there can be neither feedback nor a reference
	textbook    *textbook[T] // nil unless it does the learning

	identifier *identifier[T]
	identified []T               // scratch for the outputs that it is given
	alphabet   constellation.Fit // of the output, when it was last identified
	closure    float64           // of its eye then
	identify   backoff

	workShare    int64 // the work that each tick earns it
	steadyBlocks int   // learned blocks in a row with nothing to correct
	resting      int   // blocks until the next that is learned from

	outputs, lockedOutputs int64
	realignments           int
}

func newOutput[T Sample](c Config, in *intake[T], earlier []*output[T]) (o *output[T], err error) {
	l := c.layout()
	o = &output[T]{
		Regressor: adapt.NewRegressor[T](l), config: c, in: in, earlier: earlier,
		filter: adapt.NewFilter[T](l), applied: adapt.NewFilter[T](l), anchor: adapt.NewFilter[T](l),
		emitted: make([]T, l.Outputs), y: make([]T, l.Outputs),
	}
	o.examiner, o.comparer = newExaminer(o.Regressor, c.Source), newComparer(o.Regressor)
	o.emitter, o.workShare = adapt.NewEmitter(o.Regressor), tickWork[T]()/int64(c.Sources)
	o.acquisition = newAcquisition(c, o.Regressor, in)
	o.blind = newBlindTracker(o.Regressor, c.Source.tails())
	o.decisions = newDecisionTracker(c, o.Regressor)
	for _, other := range earlier {
		other.later = append(other.later, o)
	}
	o.identifier, o.identified = newIdentifier[T](o.Meter), make([]T, max(identifiedOutputs/l.Outputs, 1)*l.Outputs)
	if c.trained() || c.choosesFeedback() {
		o.training = newTraining(c, o.Regressor, in.inputs, o.identifier)
	}
	if c.Algorithm == SIG {
		o.textbook, err = newTextbook[T](c, l)
	}
	o.forgetAlphabet()
	passThrough(l, &o.filter, len(earlier))
	if c.Filter != nil {
		o.load(c.Filter)
	}
	o.applied.Set(o.filter)
	return o, err
}

// emit returns the current block's outputs from one place to another.
func (o *output[T]) emit(from, to int, isPadding bool) []T {
	if isPadding || !o.watchesGain() {
		o.applyTaps(from, to, isPadding)
		return o.emitted[from:to]
	}
	for at := from; at < to; {
		end := to
		if o.decisions.on { // which cannot be made again
			end = min(to, (at/stepPiece+1)*stepPiece)
		}
		o.applyTaps(at, end, false)
		at = o.watchGain(at, end)
	}
	return o.emitted[from:to]
}

// applyTaps sets the current block's outputs from one place to another.
func (o *output[T]) applyTaps(from, to int, isPadding bool) {
	b, y, adapts := o.in.current, o.emitted[from:to], !isPadding && !o.frozen
	switch {
	case o.textbook != nil:
		o.textbook.emit(y, b.X[o.History()+from:o.History()+to], o.applied, adapts && o.textbookAdapts())
	case o.decisions.on:
		o.emitter.Reset()
		o.decisions.emit(y, o.applied, b, from, isPadding, adapts && o.in.stage != unknownLevel)
	default:
		o.emitter.Emit(y, o.applied, b, from)
	}
}

func (o *output[T]) count(outputs int) {
	o.outputs += int64(outputs)
	if o.lock == locked {
		o.lockedOutputs += int64(outputs)
	}
}

// textbookAdapts reports whether the textbook update should run on this block.
func (o *output[T]) textbookAdapts() bool {
	return o.agc.known && o.in.each[0].oddPower == 0 && o.lock.adapts()
}

// learn takes the intake's last block.
func (o *output[T]) learn() {
	if !o.frozen {
		o.in.clearDead(o.filter)
		o.in.clearDead(o.applied)
		o.watchAnchor()
	}
	if o.decisions.on && o.learnFromDecisions() {
		if o.training != nil && o.decisions.isBlind() {
			o.train(false)
		}
		return
	}
	if !o.restoreFeedback() {
		o.learnBlindly()
	}
}

// learnBlindly takes one step down the entropy, judges the output, and goes on with the searches.
func (o *output[T]) learnBlindly() {
	if o.textbook != nil && !o.frozen && o.textbookAdapts() {
		o.textbook.watch(o.filter.W, o.applied.W)
		o.textbook.tune(&o.blind.statistics, o.lock == locked)
		o.filter.Set(o.applied)
	}
	adapts, wasStructured := !o.frozen && o.textbook == nil, o.detector.structured()
	if !o.observe() {
		if adapts && o.config.Inputs > 1 { // the taps are all on inputs that are dead
			passThrough(o.Layout, &o.filter, o.in.live(len(o.earlier)))
			o.agc.known = false
		}
		return
	}
	switch structured, steady := o.detector.structured(), o.steadyBlocks > entropyMemory; {
	case o.in.rarePulses() && o.textbook == nil: // One block would mislead, so only searches move the taps.
		o.blind.surprised = false
	case adapts && o.lock.adapts() && !o.isTone():
		o.blind.step(&o.filter, o.y, o.in.block, structured, steady)
	case o.frozen && structured && !o.blind.shape.Sparse():
		// This shows whether the taps suit the input. A narrow kernel would take an echo for more levels.
		o.blind.weigh(o.y, o.in.block, o.filter.At, adapt.Coarse, structured, steady)
	}
	if o.frozen && o.blind.shape.Kurtosis() > plainImpacts {
		o.blind.response.Add(o.y)
	}
	vec.Scale(o.filter.W, o.agc.follow(o.blind.latest.Power, powerNoise(o.blind.latest, o.Outputs)))
	o.blind.remember()

	o.on(o.finding(adapts))
	appeared := o.detector.structured() && !wasStructured
	if appeared && !o.blind.justFitted() {
		o.on(structureAppeared)
	}
	if o.acquisition.hasSearched() && o.blind.channelChanged() {
		o.on(channelChanged)
	}

	if o.training != nil {
		o.train(appeared)
	}
	if adapts && !o.decisions.on {
		o.acquire()
	}
	if !o.config.trained() && o.textbook == nil && !o.decisions.on {
		o.watchAlphabet()
	}
	o.rest()
}

// isTone reports whether a tone has taken a source's place. Steps on it would only spoil the taps.
func (o *output[T]) isTone() bool {
	return o.lock == reacquiring && o.blind.output.PredictionGain() > toneGain
}

// observe measures the last block's outputs, which it leaves in y. It reports false if they have no power.
func (o *output[T]) observe() bool {
	power := o.Apply(o.y, o.filter, o.in.block)
	if !adapt.Usable(power) {
		return false
	}
	// A signal that comes back at its old level keeps its old gain.
	atOldLevel := math.Abs(math.Log(power)) < sameGainSigmas*math.Sqrt(o.anchorNoise)
	if !o.agc.known && !atOldLevel {
		vec.Scale(o.filter.W, 1/math.Sqrt(power))
		vec.Scale(o.y, 1/math.Sqrt(power))
	}
	o.blind.observe(o.y)
	switch {
	case o.agc.known:
	case atOldLevel:
		o.agc.start(o.anchorNoise, sameGainBlocks)
	default:
		o.agc.start(powerNoise(o.blind.latest, o.Outputs), 1)
	}
	// The test is spared while the density that it once approved of plainly holds.
	if o.lock != locked || o.blind.surprised || o.blind.latestNegentropy < plainStructure {
		seen := o.examiner.examine(o.y, o.filter, o.in.block)
		if o.in.rarePulses() && seen.negentropy < 0 {
			seen.negentropy *= pauseWeight
		}
		o.detector.add(seen, o.Outputs)
	}
	if o.lock == resuming {
		o.detector.confirm()
	}
	return true
}

// followJump takes a lasting change of level. Unless that is all that changed, anything may be there.
func (o *output[T]) followJump() {
	o.blind.forgetInput()
	o.resting = 0
	if o.decisions.on && (o.stepped || o.decisions.open()) { // they have followed it
		o.stepped = true
		return
	}
	if o.decisions.on {
		o.on(eyeClosed)
	}
	o.agc.known, o.stepped, o.steps.settling = false, false, 0
	switch {
	case o.lock != locked || o.in.silent() || !o.sameSourceAtNewLevel():
		o.on(signalReplaced)
	case o.config.Inputs > 1:
		o.on(inputReturned)
	}
}

// sameSourceAtNewLevel reports whether the last block is the same source through the same channel.
func (o *output[T]) sameSourceAtNewLevel() bool {
	o.ForwardBlock(o.y, o.filter, o.in.block)
	return unitPower(o.y) && o.blind.recognizes(o.y)
}

// forgetOutput drops what is known about the output, but not the trust in the taps.
func (o *output[T]) forgetOutput() {
	o.blind.forget()
	o.detector = detector{}
	o.forgetAlphabet()
}

// resetTaps goes back to the anchor or, if the taps have never been right, to no filter.
func (o *output[T]) resetTaps() {
	switch {
	case o.lock.anchored():
		o.filter.Set(o.anchor)
	case !o.frozen && o.config.Filter == nil:
		passThrough(o.Layout, &o.filter, len(o.earlier))
		o.blind.rule.Reset(firstError)
	}
}

// endBlock puts the taps to use.
func (o *output[T]) endBlock(c change) {
	o.acquisition.save()
	o.resting = max(o.resting-1, 0)
	if c != usual || o.stepped {
		o.resting = 0
	}
	skipped := c == unusual && o.in.stage == knownLevel
	if skipped && !o.stepped && o.decisions.on && !o.decisions.open() {
		o.on(eyeClosed)
		o.applied.Set(o.filter)
	}
	switch {
	case o.frozen:
	case o.decisions.on && o.in.stage == knownLevel:
		o.decisions.rescale(o.applied, o.in.inputs)
		if c == jumped {
			o.filter.Set(o.applied)
		}
	case !o.decisions.on && !skipped:
		o.applied.Set(o.filter)
		o.holdGain()
	}
	o.stepped = false
	if o.lock != locked {
		o.steps = stepWatch{}
	}
}

// holdGain turns the taps in use down to the gain of the last lock while the line
// is idle. Otherwise they would give unit power whatever comes in.
func (o *output[T]) holdGain() {
	if o.lock != holding {
		return
	}
	if volume := o.in.volume() * o.anchor.Norm() / o.filter.Norm(); volume < heldVolume {
		vec.Scale(o.applied.W, max(volume, minVolume))
	}
}
