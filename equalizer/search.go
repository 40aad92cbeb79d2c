package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A search is multi-start optimization on a batch: it descends from one start
// after another and keeps the best. The stream and the offline fit both use it.
// It works a little at a time, as a descent does.
type search[T Sample] struct {
	*adapt.Regressor[T]
	descent  *adapt.Descent[T]
	tails    adapt.Tails
	config   Config
	in       inputs[T]
	comparer *comparer[T] // nil if there is one source
	partner  *partner[T]  // nil unless a second core takes some of the starts

	// incumbent is the filter in use, unchanged, and best the best that was found.
	incumbent, best candidate[T]

	least     int              // starts that are tried even after an unbeatable result
	anchor    *adapt.Filter[T] // another candidate, if not nil
	batch     adapt.Batch[T]
	pre       adapt.Preconditioner[T]
	starter   *starter[T]
	timed     spread[T] // the part of the batch that a delay is measured on
	trial     candidate[T]
	y, sums   []T // scratch for a block's outputs, and their correlations with the inputs
	responses []T // scratch for those correlations at every lag of the history

	ringing bool // an output need not be white

	round round
	task  task
	next  int // block or start
}

// A round says how far a search goes.
type round struct {
	blocks int
	starts int // it stops sooner at a result that is unbeatable
	steps  int // the most from each
}

// A task is what a search is doing.
type task int

const (
	idle            task = iota
	preconditioning      // reading the batch for R
	measuring            // the filters that are candidates as they are
	descending
)

func newSearch[T Sample](c Config, r *adapt.Regressor[T], in inputs[T]) *search[T] {
	s := &search[T]{
		Regressor: r, descent: adapt.NewDescent(r, c.Source.tails()), config: c, tails: c.Source.tails(), in: in, least: 1,
		pre: adapt.NewPreconditioner(r), starter: newStarter(r, c.Inputs), responses: make([]T, 2*r.Len()), y: make([]T, r.Outputs), sums: make([]T, r.Len()),
	}
	if c.Sources > 1 {
		s.comparer, s.descent.Avoid = newComparer(r), make([]*adapt.Filter[T], 0, c.Sources)
	}
	s.incumbent.Filter, s.best.Filter = adapt.NewFilter[T](r.Layout), adapt.NewFilter[T](r.Layout)
	return s
}

// begin starts a search, whose incumbent may have been fitted to some of the batch.
// Each start is tried on each input.
func (s *search[T]) begin(batch adapt.Batch[T], incumbent adapt.Filter[T], fitted bool, r round) {
	s.incumbent.Set(incumbent)
	s.batch, s.task, s.next, s.round, s.incumbent.fitted = batch, preconditioning, 0, r, fitted
	s.pre.Reset()
	for _, input := range s.starter.inputs {
		input.Reset()
	}
}

// stop abandons the search.
func (s *search[T]) stop() { s.task = idle }

// advance works for a budget of visits to a block, or until the meter's credit runs
// out, and returns what is left of the budget.
func (s *search[T]) advance(budget int) int {
	for budget > 0 && s.task != idle && s.HasCredit() {
		if s.task == preconditioning {
			budget -= s.precondition()
			continue
		}
		budget = s.descent.Advance(budget)
		if s.descent.Done() {
			s.judge()
			s.startNext()
		}
	}
	return budget
}

// precondition takes one block, or factorizes after the last, and returns the cost.
func (s *search[T]) precondition() int {
	if s.next == s.batch.Len() {
		if !s.pre.Factorize() {
			return 0
		}
		s.task, s.next = measuring, 0
		s.startNext()
		return s.Rows * s.Rows
	}
	if b, ok := s.batch.Block(s.next); ok {
		s.pre.Add(b, s.incumbent.At, 0)
		for i, input := range s.starter.inputs {
			input.Add(s.Row(b, i), 0)
		}
	}
	s.next++
	return s.Rows
}

// judge weighs the descent that has just ended.
func (s *search[T]) judge() {
	c, own := &s.trial, s.task == measuring && s.next == 1
	*c = candidate[T]{Filter: s.descent.Filter, Summary: s.descent.Summary, negentropy: math.Inf(-1), fitted: s.task == descending || own && s.incumbent.fitted}
	if c.Outputs > 0 && !s.isAvoided(c.Filter) && !s.tooLate(c) {
		c.negentropy = negentropyRate(s.tails, c.Entropy, c.Redundancy, c.Shape) + c.Sharpness()
		if s.ringing {
			c.negentropy += c.Redundancy
		}
		c.likeness = s.likeness(c)
		if c.fitted {
			c.negentropy -= overfit(s.Len(), c.Outputs) / 2
		}
	} else {
		c.Entropy = 0
	}
	if own {
		s.incumbent.set(c)
	}
	if own || c.beats(&s.best, 0) {
		s.best.set(c)
	}
}

// startNext starts the next descent, if there is one. The incumbent, no filter at
// all and the anchor come first, and take no steps.
func (s *search[T]) startNext() {
	if s.task == measuring && s.measureNext() {
		return
	}
	i := s.nextWorthTrying(s.next, false)
	if i < 0 {
		s.task = idle
		s.keepSign(&s.best)
		return
	}
	s.next = i + 1
	if !s.partner.deliver(i, s.descent) {
		s.partner.takeOn(s.nextWorthTrying(i+1, true))
		s.descendFrom(i)
	}
}

// measureNext starts to measure the next filter that is a candidate as it is, and reports whether there is one.
func (s *search[T]) measureNext() bool {
	s.next++
	switch f, inputs := &s.descent.Filter, s.config.Inputs; {
	case s.next == 1:
		f.Set(s.incumbent.Filter)
	case s.next <= 1+inputs:
		passThrough(s.Layout, f, s.next-2)
	case s.next == 2+inputs && s.anchor != nil:
		f.Set(*s.anchor)
	default:
		s.task, s.next = descending, 0
		return false
	}
	s.start(adapt.Plan{From: adapt.Narrowest})
	return true
}

// nextWorthTrying returns the first start from a number on that is worth trying, or -1. Each
// start has a number for each input. A fresh one is one that does not go on from the best so far.
func (s *search[T]) nextWorthTrying(from int, fresh bool) int {
	inputs := s.config.Inputs
	for i := from; i < s.round.starts*inputs; i++ {
		if s.worthTrying(i/inputs, i%inputs) && (!fresh || starts[i/inputs].origin != bestSoFar) {
			return i
		}
	}
	return -1
}

// descendFrom begins the descent from the start of a given number.
func (s *search[T]) descendFrom(i int) {
	start, input, f := starts[i/s.config.Inputs], i%s.config.Inputs, &s.descent.Filter
	plan := adapt.Plan{From: start.kernel, To: adapt.Narrowest, Steps: s.round.steps, LinearFirst: true}
	if start.origin == bestSoFar {
		f.Set(s.best.Filter)
		plan.LinearFirst = s.best.Entropy > -trueNegentropy
		// So near a Gaussian, a Parzen score would follow the accidents of the batch.
		if s.best.Entropy > -plainStructure {
			plan.From = adapt.HeavyTails
		}
	} else {
		s.starter.fill(f, start.origin, input)
		s.unbalance(start.origin, input)
	}
	s.starter.encode(*f, start.code)
	s.start(plan)
}

// unbalance adds some of the next input to a start, at another phase for each
// origin. An input that holds two sources equally is a saddle of the fixed scores.
func (s *search[T]) unbalance(o origin, input int) {
	if s.config.Sources == 1 || o <= zeroPhase {
		return
	}
	row := func(i int) []T { return s.descent.Filter.W[i%s.config.Inputs*s.Taps:][:s.Taps] }
	share := vec.From[T](cmplx.Rect(leakedInput, float64(o)))
	adapt.AddScaled(row(input+1), vec.Complex(share), row(input))
}

// start begins a descent with its window at the instants that R is for, which a
// saved filter may have between those of a start.
func (s *search[T]) start(plan adapt.Plan) {
	by := (s.incumbent.At + s.descent.Filter.At) % s.Stride
	if s.descent.Filter.At+by > s.Taps {
		by = -by
	}
	s.Shift(s.descent.Filter.W, by)
	s.descent.Filter.At += by
	s.descent.Start(s.batch, s.batch, s.pre, plan)
}

// worthTrying reports whether a start could lead beyond the best so far. A line
// code lies on a line, and its innovation has structure too.
func (s *search[T]) worthTrying(i, input int) bool {
	start, best := starts[i], &s.best
	again, coded, slow := start.origin == bestSoFar, start.code != nil, i >= quickStarts
	onALine := vec.Width[T]() == 1 || best.Improper() >= adapt.OnALine
	mayBeCoded := !s.config.Feedback && best.Entropy <= -plainStructure && onALine
	noMinimum := best.Entropy > -plainStructure-overfit(s.Len(), best.Outputs)/2 // false or true
	switch {
	case again && input > 0, !again && s.in.each[input].silent, s.tails == adapt.Heavy && (coded || slow), coded && !mayBeCoded, slow && noMinimum:
		return false
	}
	return i < s.least || !best.unbeatable() || coded && again
}

// first returns the first block of the batch that is not left out.
func (s *search[T]) first() (b adapt.Block[T], ok bool) {
	for i := 0; i < s.batch.Len() && !ok; i++ {
		b, ok = s.batch.Block(i)
	}
	return b, ok
}

// isAvoided reports whether a filter passes a source that is to be avoided.
func (s *search[T]) isAvoided(f adapt.Filter[T]) bool {
	for _, other := range s.descent.Avoid {
		if b, ok := s.first(); ok && s.comparer.sameSource(f, *other, b) {
			return true
		}
	}
	return false
}

// likeness returns the greatest correlation of a clean output with an input.
func (s *search[T]) likeness(c *candidate[T]) float64 {
	b, ok := s.first()
	if !ok || !c.clean() {
		return 0
	}
	sums, p := s.sums, s.Apply(s.y, c.Filter, b)
	s.Correlate(sums, s.y, b, c.At, 0)
	j := adapt.Largest(sums)
	x := s.Row(b, j/s.Taps)
	return math.Sqrt(vec.Power(vec.Complex(sums[j]))/(p*vec.Dot(x, x)/float64(len(x))+1e-12)) / float64(len(s.y))
}
