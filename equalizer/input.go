package equalizer

import (
	"math/cmplx"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// An input is one antenna or sensor.
type input[T Sample] struct {
	raw     []T     // a block, with its history
	applied scaling // in front of the taps in use
	level[T]
}

// inputs turns frames into the rows of a block.
type inputs[T Sample] struct {
	each []input[T]
	r    *adapt.Regressor[T]
}

func newInputs[T Sample](c Config, l adapt.Layout) inputs[T] {
	in := inputs[T]{each: make([]input[T], c.Inputs), r: adapt.NewRegressor[T](l)}
	for i := range in.each {
		one := &in.each[i]
		one.raw, one.source = make([]T, l.RowLen()), c.Source
		one.loudness, one.drift.error = loudness{scaling{gain: 1}, 1, firstSpread}, 1
		if c.Filter != nil {
			saved := c.Filter.Levels[i]
			one.scaling, one.drift.error = scaling{saved.Offset, saved.Gain}, 1.0/(levelMemory*minBlock)
			one.anchor = one.loudness
			fill(one.raw, one.offset)
		}
		one.applied = one.scaling
	}
	return in
}

// write puts frames in the raw rows, from at on.
func (in inputs[T]) write(frames []T, at int) {
	if len(in.each) == 1 {
		copy(in.each[0].raw[at:], frames)
		return
	}
	for i := range in.each {
		raw := in.each[i].raw[at:][:len(frames)/len(in.each)]
		for n := range raw {
			raw[n] = frames[n*len(in.each)+i]
		}
	}
}

// A scalingChoice is one of an input's two scalings.
type scalingChoice int

const (
	appliedScaling scalingChoice = iota // in front of the taps in use
	latestScaling                       // the one that suits the latest block
)

// normalize fills part of each row of b, and returns how many samples were not finite.
func (in inputs[T]) normalize(b adapt.Block[T], from, to int, choice scalingChoice) (nonFinite int) {
	for i := range in.each {
		s, row := in.each[i].applied, in.r.Row(b, i)[from:to]
		if choice == latestScaling {
			s = in.each[i].scaling
		}
		nonFinite += normalize(row, in.each[i].raw[from:to], s)
		if in.r.Rows > len(in.each) {
			vec.Conjugate(in.r.Row(b, len(in.each)+i)[from:to], row)
		}
	}
	return nonFinite
}

// apply puts the latest scalings to use.
func (in inputs[T]) apply() {
	for i := range in.each {
		in.each[i].applied = in.each[i].scaling
	}
}

// setAnchor remembers the present levels as those of a lock.
func (in inputs[T]) setAnchor() {
	for i := range in.each {
		in.each[i].anchor = in.each[i].loudness
	}
}

// findLevels measures the latest n samples, before any level is known. Whatever
// came before them is taken to be silence. It reports whether any input varies.
func (in inputs[T]) findLevels(n int) (live bool) {
	for i := range in.each {
		one := &in.each[i]
		one.start(one.raw[len(one.raw)-n:], one.anchor)
		// So few samples of a sparse source may hold no impulse at all.
		if short := n < len(one.raw)/2; short && one.anchor.gain > 0 && one.gain > one.anchor.gain {
			one.gain = one.anchor.gain
		}
		live = live || !one.silent
	}
	return live
}

// judge follows each level through a block, and returns the greatest change.
func (in inputs[T]) judge(b adapt.Block[T], locked bool) (most change) {
	for i := range in.each {
		most = max(most, in.each[i].judge(in.each[i].raw, in.r.Row(b, i), locked))
	}
	return most
}

// silent reports whether every input is constant.
func (in inputs[T]) silent() bool {
	for i := range in.each {
		if !in.each[i].silent {
			return false
		}
	}
	return true
}

// rarePulses reports whether any input holds pulses that are too rare for one block to be a fair sample.
func (in inputs[T]) rarePulses() bool {
	for i := range in.each {
		if in.each[i].rarePulses() {
			return true
		}
	}
	return false
}

// live returns the first input that varies, from one on and round again.
func (in inputs[T]) live(from int) int {
	for i := range in.each {
		if at := (from + i) % len(in.each); !in.each[at].silent {
			return at
		}
	}
	return from
}

// clearDead removes a filter's taps from dead inputs, unless all are. Nothing else
// would move those taps, and they would be wrong when the inputs came back.
func (in inputs[T]) clearDead(f adapt.Filter[T]) {
	for row := 0; row < in.r.Rows && !in.silent(); row++ {
		if in.each[row%len(in.each)].silent {
			clear(f.W[row*in.r.Taps:][:in.r.Taps])
		}
	}
}

// power returns the usual power of a normalized sample, over all inputs.
func (in inputs[T]) power() (mean float64) {
	for i := range in.each {
		mean += in.each[i].power / float64(len(in.each))
	}
	return mean
}

// volume returns the amplitude of the loudest input, relative to the last lock.
func (in inputs[T]) volume() (most float64) {
	for i := range in.each {
		most = max(most, in.each[i].anchor.gain/in.each[i].gain)
	}
	return most
}

// rescale makes up in a filter for the change from the applied gains to the latest,
// and returns what the change of offsets adds to its output.
func (in inputs[T]) rescale(f adapt.Filter[T]) (shift complex128) {
	for row := range in.r.Rows {
		one, taps := &in.each[row%len(in.each)], f.W[row*in.r.Taps:][:in.r.Taps]
		moved := dsp.Scaled(one.applied.offset-one.offset, one.applied.gain)
		if row >= len(in.each) {
			moved = cmplx.Conj(moved)
		}
		sum, _, _ := vec.Moments(taps)
		shift += sum * moved
		if one.gain != one.applied.gain {
			vec.Scale(taps, one.applied.gain/one.gain)
		}
	}
	return shift
}
