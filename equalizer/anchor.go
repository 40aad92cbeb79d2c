package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// setAnchor remembers the taps of a lock, and the levels that they suit.
func (o *output[T]) setAnchor() {
	o.anchor.Set(o.filter)
	o.anchorNoise = o.agc.noise
	o.in.setAnchor()
}

func (o *output[T]) restoreAnchor() {
	o.filter.Set(o.anchor)
	o.agc.known = false
}

// watchAnchor looks for the return of the anchor's source while the taps are
// following something else, such as a tone that took its place.
func (o *output[T]) watchAnchor() {
	if o.lock != reacquiring || o.decisions.on || o.duplicatesEarlier(o.anchor) {
		o.anchorLead = cusum{}
		return
	}
	lead := o.examiner.structure(o.anchor, o.in.block) - o.examiner.structure(o.filter, o.in.block)
	o.anchorLead.add((lead - plainStructure) * float64(o.Outputs))
	if o.anchorLead.alarm {
		o.anchorLead = cusum{}
		o.on(anchorSourceReturned)
	}
}

// keepTiming gives the filter the delay and the polarity or phase of the anchor,
// if they pass the same source, and counts the locks for which that fails.
func (o *output[T]) keepTiming() {
	late, match := o.comparer.compare(o.filter, o.anchor, o.in.block, o.Taps/2)
	size := cmplx.Abs(match)
	if size > alignable && !o.frozen && !o.decisions.on {
		o.realign(late, cmplx.Conj(match)/complex(size, 0))
	}
	if size > sameOutput || o.lock != locked {
		return
	}
	o.anchor.Set(o.filter)
	if o.lockedOutputs > 0 {
		o.realignments++
	}
}

// keepSign gives sparse, one-sided pulses the sign that they have in the input.
func (o *output[T]) keepSign() {
	if shape := o.blind.shape; shape.Sparse() && !o.frozen && !o.decisions.on && o.acquisition.search.isInverted(o.filter, shape, o.in.recent) {
		o.realign(0, -1)
	}
}

// realign makes the output earlier by late outputs, and multiplies it by turn.
func (o *output[T]) realign(late int, turn complex128) {
	f := &o.filter
	for j := range f.W {
		f.W[j] *= vec.From[T](turn)
	}
	f.At += late * o.Stride
	o.blind.slideBy(f, o.Within(f.At))
	o.blind.rule.Reset(o.blind.rule.Error)
	if real(turn) < 0 && vec.Width[T]() == 1 {
		o.blind.mirror()
	}
}

// duplicatesEarlier reports whether a filter passes an earlier output's source.
func (o *output[T]) duplicatesEarlier(f adapt.Filter[T]) bool {
	for _, other := range o.earlier {
		if o.comparer.sameSource(f, other.filter, o.in.block) {
			return true
		}
	}
	return false
}

// A comparer correlates the outputs of two filters.
type comparer[T Sample] struct {
	*adapt.Regressor[T]
	y, other, lags []T
}

func newComparer[T Sample](r *adapt.Regressor[T]) *comparer[T] {
	return &comparer[T]{Regressor: r, y: make([]T, r.Outputs), other: make([]T, r.Outputs), lags: make([]T, 2*r.History()+1)}
}

// sameSource reports whether two filters pass one source, at any delays that they can have.
func (c *comparer[T]) sameSource(f, other adapt.Filter[T], b adapt.Block[T]) bool {
	_, match := c.compare(f, other, b, c.History())
	return vec.Power(match) > alignable*alignable
}

// compare returns the number of outputs by which f is later than other on a block,
// and their outputs' correlation coefficient at that lag. It looks up to within samples each way.
func (c *comparer[T]) compare(f, other adapt.Filter[T], b adapt.Block[T], within int) (late int, match complex128) {
	c.Apply(c.y, f, b)
	c.Apply(c.other, other, b)
	reach := min(within/c.Stride, c.Outputs/4)
	n := len(c.y) - 2*reach
	middle, lags := c.other[reach:][:n], c.lags[:2*reach+1]
	vec.Conjugate(middle, middle)
	c.Filter(lags, c.y, middle)
	theirs, ours := vec.Dot(middle, middle), vec.Dot(c.y[:n-1], c.y)
	for k, sum := range lags {
		ours += vec.Power(vec.Complex(c.y[k+n-1]))
		coefficient := dsp.Scaled(vec.Complex(sum), 1/math.Sqrt(theirs*max(ours, 0)+1e-12))
		if vec.Power(coefficient) > vec.Power(match) {
			late, match = k-reach, coefficient
		}
		ours -= vec.Power(vec.Complex(c.y[k]))
	}
	return late, match
}
