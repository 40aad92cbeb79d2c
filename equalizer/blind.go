package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A blindTracker descends the entropy on a stream, one step for each block. The
// score comes from the density of past outputs, and is applied to the present ones.
type blindTracker[T Sample] struct {
	*adapt.Regressor[T]
	statistics
	tails         adapt.Tails
	objective     *adapt.Entropy[T]
	past, present *adapt.Density // of the earlier outputs, and of the observed block's
	output        *adapt.Autocorrelation[T]

	newton      *adapt.Newton[T]
	pre         adapt.Preconditioner[T]
	added       int  // blocks in the preconditioner
	factorizing bool // the last factorization ran out of credit
	stale       int  // blocks since it was factorized
	rule        *adapt.Kalman[T]
	echoes      *adapt.EchoSearch[T]
	response    *adapt.PulseResponse[T] // kept only while the taps are frozen
	gain        float64                 // of the last step
	moved       float64                 // summed gain since the window last slid
}

// statistics says what recent outputs were like. Entropy, negentropy and redundancy are in nats a sample.
type statistics struct {
	age           int         // blocks seen
	fitted        bool        // the taps are a search's
	rate          float64     // the present block's share of the window
	latest, shape adapt.Shape // of the present block, and of the window

	entropy, redundancy          float64
	latestNegentropy, negentropy float64
	spread                       float64 // mean deviation of the entropy
	surprised                    bool    // the last block had unusually high entropy, or an unusual spectrum
	surprises                    int     // surprising blocks, less the others

	kernel adapt.Kernel
	grades [adapt.LightTails + 1]adapt.Grade // running means
	graded [adapt.LightTails + 1]int         // blocks in each
}

func newBlindTracker[T Sample](r *adapt.Regressor[T], tails adapt.Tails) *blindTracker[T] {
	newton := adapt.NewNewton(r)
	t := &blindTracker[T]{
		Regressor: r, tails: tails, objective: adapt.NewEntropy[T](r.Outputs),
		past: adapt.NewDensity(), present: adapt.NewDensity(), output: r.NewAutocorrelation(r.Taps/r.Stride, r.Outputs),
		newton: newton, pre: adapt.NewPreconditioner(r), rule: adapt.NewKalman[T](r.Len()), echoes: adapt.NewEchoSearch(newton),
		response: adapt.NewPulseResponse(newton),
	}
	t.rule.Reset(firstError)
	return t
}

// forget drops what is known about the output, but not the taps' expected error.
func (t *blindTracker[T]) forget() {
	t.past.Forget(0)
	t.output.Reset()
	t.response.Reset()
	t.echoes.Reset()
	t.rule.Reset(t.rule.Error)
	t.statistics, t.added, t.gain, t.moved = statistics{}, 0, 0, 0
}

// justFitted reports whether the taps are a search's, and the averages still new.
func (s *statistics) justFitted() bool { return s.fitted && s.age <= entropyMemory }

// independent reports whether the output is white enough to be the source.
func (t *blindTracker[T]) independent() bool {
	return independent(t.tails, t.entropy, t.redundancy, t.shape)
}

// mirror drops what an output of the other sign would not fit.
func (t *blindTracker[T]) mirror() {
	t.past.Forget(0)
	t.echoes.Reset()
	t.age = 0
}

// forgetInput drops R. With several inputs, an old channel's would hide the
// directions in which the taps pass only noise, and leave them there.
func (t *blindTracker[T]) forgetInput() {
	t.pre.Reset()
	t.added, t.factorizing = 0, false
}

// observe measures a block of outputs against the past ones.
func (t *blindTracker[T]) observe(y []T) {
	t.present.Forget(0)
	t.latest = t.objective.Observe(t.present, y)
	t.rate = t.present.Count() / (t.present.Count() + t.past.Count())
	t.shape.Blend(t.latest, t.rate)
	t.output.Add(y, t.rate)
	t.redundancy, t.gain = t.output.Redundancy(), 0
	if t.age == 0 {
		return
	}
	entropy := t.objective.Criterion(t.past, t.present, t.shape.WithPower(t.latest.Power))
	t.latestNegentropy = negentropyRate(t.tails, entropy, t.redundancy, t.shape)
	rate, rise := averaging(t.age, entropyMemory), entropy-t.entropy
	t.surprised = rise > surprisingRise*t.spread && t.age > 2 || t.output.Change() > surprisingSpectrum
	t.entropy += rate * rise
	t.negentropy += rate * (t.latestNegentropy - t.negentropy)
	if t.age > 1 { // limited, so that a lasting rise stays surprising
		t.spread += rate * (min(math.Abs(rise), surprisingRise*t.spread+minSpread) - t.spread)
	}
}

// remember adds the observed block to the past. The faster the taps move, the
// sooner past outputs are out of date.
func (t *blindTracker[T]) remember() {
	t.past.Forget(vec.Clamp(1-t.gain, minKept, maxKept))
	t.past.Merge(t.present)
	t.age = increment(t.age)
}

// weigh finds the Newton step for the observed block b, whose outputs are y from a window at at.
// It returns the share to take of that, which is 0 if there is no step, and the step's length.
func (t *blindTracker[T]) weigh(y []T, b adapt.Block[T], at int, narrowest adapt.Kernel, structured, steady bool) (gain, length float64) {
	if !t.precondition(b, at, steady) || t.age == 0 {
		return 0, 0
	}
	grade := t.chooseScore(narrowest)
	if !structured {
		t.rule.Error = max(t.rule.Error, searchingError)
	}
	n := t.newton
	n.Begin()
	n.Add(t.objective, y, b, at)
	if structured && t.age%checkInterval == 0 {
		t.echoes.Add(y, b)
	}
	length = n.Solve(t.pre, grade.Curvature())
	if !adapt.Usable(length) {
		return 0, 0
	}
	return t.rule.Gain(n.Step, n.Gradient, length, grade.TapError(t.Len(), float64(t.Outputs))), length
}

// step moves f along the Newton step for the observed block b, whose outputs are y.
func (t *blindTracker[T]) step(f *adapt.Filter[T], y []T, b adapt.Block[T], structured, steady bool) {
	gain, length := t.weigh(y, b, f.At, adapt.Narrowest, structured, steady)
	if gain == 0 {
		return
	}
	t.gain = t.newton.Move(*f, length, gain)
	t.moved += t.gain
	if structured && t.moved > slideAfter {
		t.slide(f, t.grades[t.kernel])
	}
	// Noise has the same entropy at any spectrum, so nothing else keeps it white.
	if !structured {
		t.newton.Decorrelate(*f, t.output, whiteningRate)
	}
}

// precondition adds the block to R, and factorizes often at first and then
// seldom. While the input is steady it takes only some of the blocks. Of several
// rows it drops the old ones, as even a trace would outweigh R's weak directions.
// It reports whether R is ready for a step.
func (t *blindTracker[T]) precondition(b adapt.Block[T], at int, steady bool) bool {
	if !t.factorizing {
		if steady && t.added > 0 && t.age%checkInterval != 0 {
			return true
		}
		t.pre.Add(b, at, 1.0/inputMemory)
		t.added = min(t.added+1, inputMemory)
		t.stale++
		if t.stale <= t.added/4 {
			return true
		}
	}
	t.factorizing = !t.pre.Factorize()
	if t.factorizing {
		return false
	}
	t.stale = 0
	if t.Rows > 1 && t.added > inputMemory/4 {
		t.pre.Reset()
		t.added = inputMemory
	}
	return true
}

// chooseScore grades the scores on the observed block, and uses the most
// informative. Once the taps have settled, the others take turns to be graded.
func (t *blindTracker[T]) chooseScore(narrowest adapt.Kernel) adapt.Grade {
	best, most, built := t.tails.Fallback(), 0.0, false
	for k := adapt.LightTails; k >= narrowest; k-- {
		if !t.tails.Allows(k, t.shape) {
			continue
		}
		due := k == t.kernel || t.graded[k] < checkInterval || (t.age+int(k))%checkInterval == 0
		if due {
			t.graded[k] = min(t.graded[k]+1, math.MaxInt32-1)
			t.grades[k].Blend(t.objective.Build(k, t.past, t.present), max(t.rate, 1/float64(t.graded[k])))
		}
		if information := t.grades[k].Information(); information > most {
			best, most, built = k, information, due
		}
	}
	t.kernel = best
	if !built {
		t.objective.Build(best, t.past, t.present)
	}
	t.objective.Use(best, t.grades[best], t.shape, t.redundancy, t.Conjugates > 0)
	return t.grades[best]
}

// slide moves the window of taps if that is wanted.
func (t *blindTracker[T]) slide(f *adapt.Filter[T], grade adapt.Grade) {
	by := t.newton.WantedSlide(*f, t.pre, t.rule.Error)
	if t.echoes.Blocks >= checkInterval {
		if far := t.echoes.WantedSlide(*f, t.pre, grade.Curvature()); far != 0 {
			by = far
		}
		t.echoes.Reset()
	}
	if by == 0 {
		return
	}
	t.newton.Slide(f, t.pre, by)
	t.rule.Follow(t.Regressor, by)
	t.echoes.Reset()
	t.moved = 0
}

// slideBy moves the window of taps. Until R is known, the taps that fall off are only dropped.
func (t *blindTracker[T]) slideBy(f *adapt.Filter[T], by int) {
	if t.added > 0 && !t.factorizing {
		t.newton.Slide(f, t.pre, by)
		return
	}
	t.Shift(f.W, by)
	f.At += by
}

// channelChanged reports, once, that the output seems to come through another channel than it did.
func (t *blindTracker[T]) channelChanged() bool {
	t.surprises = max(t.surprises-1, 0)
	if t.surprised && t.age > checkInterval {
		t.surprises += 2
	}
	if t.surprises <= alarmSurprises {
		return false
	}
	entropy, shape := t.entropy, t.shape
	t.forget()
	t.entropy, t.shape = entropy, shape
	return true
}

// recognizes reports whether outputs of unit power have much of the structure that the past ones had.
func (t *blindTracker[T]) recognizes(y []T) bool {
	if t.age == 0 {
		return false
	}
	t.present.Forget(0)
	t.objective.Observe(t.present, y)
	negentropy := -t.objective.Criterion(t.past, t.present, t.shape.WithPower(1))
	return negentropy > familiarShare*t.negentropy && negentropy*float64(t.Outputs) > blockEvidence/2
}
