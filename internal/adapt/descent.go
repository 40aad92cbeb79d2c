package adapt

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A Summary says what a filter's outputs on a batch are like.
type Summary struct {
	Shape
	Outputs                    float64 // how many were seen; 0 if there was no signal to measure
	Entropy                    float64 // the criterion, with each half of the blocks judged by the other
	Redundancy, PredictionGain float64
	Grade                      Grade // of the last score used
}

// A Plan says how far a [Descent] goes.
type Plan struct {
	// From is the narrowest kernel allowed at first, and To in the end. Narrow
	// kernels have false minima wherever the source is discrete, so the next one
	// down is allowed only once the steps have converged: graduated optimization.
	From, To Kernel
	// Steps is the most to take. With 0, the filter is only measured.
	Steps int
	// LinearFirst keeps the taps on conjugates at 0 until the others have converged.
	// Free from the start, they could take I and Q apart as two sources.
	LinearFirst bool
	// Echoes has it look for them beyond the window, which costs half as much again.
	Echoes bool
}

// A Descent minimizes the entropy of a filter's output on a batch, by Newton
// steps. Each step takes two passes, for the density and for the gradient. It
// works a block at a time, so that a stream can spread it over many calls.
type Descent[T Sample] struct {
	// Filter is the start, and then the result, with an output of unit power.
	Filter Filter[T]
	// Summary describes the result.
	Summary
	// Avoid holds filters whose sources are not wanted.
	Avoid []*Filter[T]

	tails     Tails // restricts the scores
	newton    *Newton[T]
	objective *Entropy[T]
	rule      *BarzilaiBorwein[T]
	output    *Autocorrelation[T]
	halves    [2]*Density // of the outputs in even and odd blocks
	whole     *Density
	echoes    *EchoSearch[T]
	y         []T

	batch, sample Batch[T] // for the gradient, and for the density
	pre           Preconditioner[T]
	plan          Plan
	pass          pass
	next, used    int // blocks of the pass that have been looked at, and taken
	kernel        Kernel
	converged     bool
	slid          int
}

// A pass is what a descent reads its batch for.
type pass int

const (
	finished pass = iota
	measuring
	differentiating
)

// NewDescent returns a descent that has nothing to do.
func NewDescent[T Sample](r *Regressor[T], tails Tails) *Descent[T] {
	n := NewNewton(r)
	return &Descent[T]{
		Filter: NewFilter[T](r.Layout), tails: tails,
		newton: n, echoes: NewEchoSearch(n), objective: NewEntropy[T](r.Outputs), rule: newBarzilaiBorwein[T](r.Len()),
		output: r.NewAutocorrelation(r.Taps/r.Stride, r.Outputs),
		halves: [2]*Density{NewDensity(), NewDensity()}, whole: NewDensity(), y: make([]T, r.Outputs),
	}
}

// Start begins a descent from Filter, whose output should have about unit power.
// The density is taken from sample, which may be the batch or a part of it, and
// p must be factorized for them.
func (d *Descent[T]) Start(batch, sample Batch[T], p Preconditioner[T], plan Plan) {
	d.batch, d.sample, d.pre, d.plan, d.converged, d.slid = batch, sample, p, plan, false, 0
	d.newton.held = 0
	if plan.LinearFirst {
		d.newton.held = d.newton.Conjugates * d.newton.Taps
		clear(d.Filter.W[len(d.Filter.W)-d.newton.held:])
	}
	d.rule.Reset()
	d.begin(measuring)
}

// Done reports whether the descent has ended.
func (d *Descent[T]) Done() bool { return d.pass == finished }

// Advance works for a budget of visits to a block, or until the meter's credit runs
// out, and returns what is left of the budget.
func (d *Descent[T]) Advance(budget int) int {
	for ; budget > 0 && !d.Done() && d.newton.HasCredit(); budget-- {
		switch {
		case d.pass == measuring && d.next < d.sample.Len():
			d.measure(d.sample.Block(d.next))
		case d.pass == measuring:
			d.chooseScore()
			d.newton.Spend(tablesWork)
			budget -= turnCost
		case d.next < d.batch.Len():
			d.differentiate(d.batch.Block(d.next))
		default:
			d.step()
		}
	}
	return budget
}

// Finish works until the descent has ended.
func (d *Descent[T]) Finish() { d.Advance(math.MaxInt) }

func (d *Descent[T]) begin(p pass) {
	d.pass, d.next, d.used = p, 0, 0
	if p == differentiating {
		d.newton.Begin()
		d.echoes.Reset()
		return
	}
	d.Shape = Shape{}
	d.halves[0].Forget(0)
	d.halves[1].Forget(0)
	d.output.Reset()
}

func (d *Descent[T]) measure(b Block[T], ok bool) {
	d.next++
	if !ok {
		return
	}
	d.newton.Apply(d.y, d.Filter, b)
	d.used++
	d.Blend(d.objective.Observe(d.halves[d.used%2], d.y), 1/float64(d.used))
	d.output.Add(d.y, 0)
}

func (d *Descent[T]) differentiate(b Block[T], ok bool) {
	d.next++
	if ok {
		d.newton.Apply(d.y, d.Filter, b)
		d.newton.Add(d.objective, d.y, b, d.Filter.At)
		if d.plan.Echoes {
			d.echoes.Add(d.y, b)
		}
	}
}

// chooseScore ends a measuring pass. It goes on with the most informative
// score, or finishes if the steps have converged and no narrower one is better.
func (d *Descent[T]) chooseScore() {
	d.Outputs = float64(d.used * len(d.y))
	if d.used < 2 || !Usable(d.Power) {
		d.Summary, d.pass = Summary{}, finished
		return
	}
	vec.Scale(d.Filter.W, 1/math.Sqrt(d.Power))
	if math.Abs(math.Log(d.Power)) > maxPowerError {
		d.begin(measuring)
		return
	}
	best, grade := d.tails.Fallback(), Grade{}
	for k := LightTails; k >= d.plan.To; k-- {
		if exhausted := d.converged && best == d.kernel; k < d.plan.From && !exhausted {
			break // a narrower kernel waits until the present one is the best, and has done its work
		}
		if !d.tails.Allows(k, d.Shape) {
			continue
		}
		g := d.objective.Build(k, d.halves[0], d.halves[1])
		g.Blend(d.objective.Build(k, d.halves[1], d.halves[0]), 0.5)
		if grade == (Grade{}) || g.Information() > grade.Information() {
			best, grade, d.plan.From = k, g, min(d.plan.From, k)
		}
	}
	d.Grade = grade
	if d.converged && best == d.kernel && d.newton.held > 0 {
		d.newton.held, d.converged = 0, false
		d.rule.Reset()
	}
	if d.plan.Steps == 0 || d.converged && best == d.kernel {
		d.summarize()
		d.pass = finished
		return
	}
	if best != d.kernel {
		d.rule.Reset()
	}
	d.kernel = best
	d.whole.Forget(0)
	d.whole.Merge(d.halves[0])
	d.whole.Merge(d.halves[1])
	d.objective.Build(best, d.whole, d.whole)
	d.objective.Use(best, grade, d.Shape, d.output.Redundancy(), d.newton.Conjugates > 0 && d.newton.held == 0)
	// Impacts that ring would be sought in an ever narrower band, at the cost of
	// their sharpness, unless a little of the redundancy counted too.
	if best == HeavyTails {
		d.summarize()
		d.objective.ringing = d.Redundancy > -d.Entropy
		d.output.redundancyFilter(&d.objective.redundancy)
	}
	d.begin(differentiating)
}

func (d *Descent[T]) summarize() {
	a, b := d.halves[0], d.halves[1]
	d.Entropy = (d.objective.Criterion(a, b, d.Shape) + d.objective.Criterion(b, a, d.Shape)) / 2
	d.Redundancy, d.PredictionGain = d.output.Redundancy(), d.output.PredictionGain()
}

// step ends a differentiating pass. The steps have converged when they are
// small beside the error that so few samples must leave.
func (d *Descent[T]) step() {
	defer d.begin(measuring)
	n := d.newton
	d.plan.Steps--
	length := n.Solve(d.pre, d.Grade.Curvature())
	if !Usable(length) {
		d.plan.Steps = 0
		return
	}
	gain := n.Move(d.Filter, length, d.rule.Gain(n.Step, n.Gradient, length))
	if d.kernel >= Coarse {
		for _, other := range d.Avoid {
			n.deflate(d.Filter, *other)
		}
	}
	tapError := d.Grade.TapError(n.Len(), n.outputs)
	d.converged = gain*gain*length < min(convergedStep*tapError, smallStep)
	if !d.converged {
		return
	}
	by := d.echoes.WantedSlide(d.Filter, d.pre, d.Grade.Curvature())
	if by == 0 {
		by = n.WantedSlide(d.Filter, d.pre, tapError)
	}
	if by != 0 && by*d.slid >= 0 {
		n.Slide(&d.Filter, d.pre, by)
		d.rule.Reset()
		d.converged, d.slid = false, by
	}
}

// deflate takes from f whatever it passes of another filter's output, at any
// delay. That output is white, so its delayed copies are orthogonal, and this
// is a Gram-Schmidt step. It needs the gradient that was last summed for f, and
// spoils Step and Gradient.
func (n *Newton[T]) deflate(f, other Filter[T]) {
	norm := math.Sqrt(n.outputs * n.yY)
	for lag := -n.Taps / 2 / n.Stride; lag <= n.Taps/2/n.Stride; lag++ {
		copy(n.Step, other.W)
		n.Shift(n.Step, f.At-other.At+lag*n.Stride)
		vec.Conjugate(n.Gradient, n.Step)
		vec.Filter(n.phi[:1], n.scale, n.Gradient)
		AddScaled(f.W, -vec.Complex(n.phi[0])/complex(norm, 0), n.Step)
	}
}
