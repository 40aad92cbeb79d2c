package equalizer

import (
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// An Equalizer removes linear distortion from a stream, learning as it goes.
// It allocates nothing after [New], except in [Equalizer.Filter] and
// [Equalizer.Diagnose]. It is not safe for concurrent use.
//
// It filters every sample as it comes. The taps change between blocks of 256
// outputs (8 a tap, for longer filters), and within them while it follows decisions.
type Equalizer[T Sample] struct {
	*workspace[T]
	outputs []*output[T]

	now    adapt.Block[T] // the rows that are being filtered
	filled int            // samples of each, after the history
	delay  int            // inputs by which the starting filter is late
	trim   int            // outputs still to drop
	pad    []T            // a frame

	nonFinite int64
}

// A stage is how much is known of the inputs' levels.
type stage int

const (
	unknownLevel stage = iota // they are measured before the first output is due,
	roughLevel                // again on the first whole block,
	knownLevel                // and then followed
)

// New returns an equalizer for real or I/Q samples.
func New[T Sample](c Config) (*Equalizer[T], error) {
	c, err := c.complete(vec.Width[T]())
	if err != nil {
		return nil, err
	}
	e := &Equalizer[T]{workspace: newWorkspace[T](c, c.layout()), delay: c.Taps, pad: make([]T, c.Inputs)}
	e.now.X = make([]T, len(e.block.X))
	for range c.Sources {
		o, err := newOutput(e.workspace, e.outputs)
		if err != nil {
			return nil, err
		}
		e.outputs = append(e.outputs, o)
	}
	if c.Filter != nil {
		e.delay = c.Filter.Delay
	}
	if c.TrimDelay {
		e.trim = e.delay / c.Decimation
	}
	e.beginBlock()
	return e, nil
}

// Process filters src into dst and returns the number of outputs: one for each
// input, or for every second one if the decimation is 2. Like copy, it takes
// only as much of src as dst has room for. dst may be src.
//
// With several inputs or sources, src and dst hold whole frames, and the count
// is of values: [Config.Sources] of them for each frame.
//
// The outputs are finite whatever the inputs are, and do not depend on how the
// stream is cut into calls.
func (e *Equalizer[T]) Process(dst, src []T) (n int) { return e.process(dst, src, true) }

// Room returns the number of frames that end the present block. A lock can change only there.
func (e *Equalizer[T]) Room() int { return e.Outputs*e.Stride - e.filled }

// Flush ends a stream: it writes the outputs that the last inputs were still to
// give, and returns how many. dst needs room for twice the number of taps, for each source.
func (e *Equalizer[T]) Flush(dst []T) (n int) {
	for i := range e.pad {
		e.pad[i] = vec.From[T](e.in.each[i].applied.offset)
	}
	for range e.delay / e.Stride * e.Stride {
		n += e.process(dst[n:], e.pad, false)
	}
	return n
}

// process filters frames. Padding is no evidence, so it is not genuine.
func (e *Equalizer[T]) process(dst, src []T, genuine bool) (n int) {
	width, blockLen := len(e.in.each), e.Outputs*e.Stride
	for frames := min(len(src)/width, len(dst)/len(e.outputs)*e.Stride); frames > 0; {
		m, at := min(frames, blockLen-e.filled), e.History()+e.filled
		e.in.write(src[:m*width], at)
		e.nonFinite += int64(e.in.normalize(e.now, at, at+m, false))
		n += e.emit(dst[n:], e.filled/e.Stride, (e.filled+m)/e.Stride, genuine)
		src, frames = src[m*width:], frames-m
		if e.filled += m; e.filled == blockLen {
			if genuine {
				e.endBlock()
			}
			e.beginBlock()
		}
	}
	return n
}

// emit writes the block's outputs from one place to another, and returns the number of values.
func (e *Equalizer[T]) emit(dst []T, from, to int, genuine bool) int {
	drop, width := min(e.trim, to-from), len(e.outputs)
	e.trim -= drop
	for i, o := range e.outputs {
		y := o.emit(e.now, from, to, genuine)[drop:]
		if e.stage == unknownLevel && !e.frozen { // nothing is let through at an unknown gain
			clear(y)
		}
		o.count(len(y))
		if width == 1 {
			copy(dst, y)
			continue
		}
		for n, v := range y {
			dst[n*width+i] = v
		}
	}
	return (to - from - drop) * width
}

// beginBlock moves the history to the start of the next block. While the levels
// are unknown, that is only as long as the filter is late.
func (e *Equalizer[T]) beginBlock() {
	if e.filled = 0; e.stage == unknownLevel {
		e.filled = (e.Outputs - e.Taps/e.Stride) * e.Stride
	}
	for i := range e.in.each {
		raw := e.in.each[i].raw
		copy(raw[e.filled:], raw[len(raw)-e.History():])
	}
	e.in.normalize(e.now, e.filled, e.filled+e.History(), false)
}

// endBlock learns from the block that has just been filtered.
func (e *Equalizer[T]) endBlock() {
	change := e.judgeLevels()
	if change != usual {
		e.contiguous = 0
	}
	if e.stage == knownLevel && change != unusual {
		e.learn(change)
	}
	for _, o := range e.outputs {
		o.endBlock(change)
	}
	if !e.frozen {
		for i := range e.in.each {
			e.in.each[i].applied = e.in.each[i].scaling
		}
	}
}

// judgeLevels follows the inputs' levels, and leaves the block to learn from in e.block.
func (e *Equalizer[T]) judgeLevels() change {
	fresh := e.Outputs * e.Stride
	switch e.stage {
	case unknownLevel:
		fresh = e.Taps / e.Stride * e.Stride
		if e.in.findLevels(fresh) {
			e.stage = roughLevel
		}
		for i := 0; i < len(e.in.each) && !e.frozen; i++ {
			fill(e.in.each[i].raw[:e.RowLen()-fresh], e.in.each[i].offset)
		}
		return unusual
	case roughLevel:
		if e.stage = unknownLevel; e.in.findLevels(fresh) {
			e.stage = knownLevel
		}
		e.in.normalize(e.block, 0, e.RowLen(), true)
	default:
		if e.block.X, e.now.X = e.now.X, e.block.X; e.frozen {
			e.in.normalize(e.block, 0, e.RowLen(), true)
		}
	}
	change := e.in.judge(e.block, e.outputs[0].lock == locked)
	if change == jumped {
		e.in.normalize(e.block, 0, e.RowLen(), true)
	}
	return change
}

// learn gives a block to each output that is not resting.
func (e *Equalizer[T]) learn(change change) {
	awake := false
	for _, o := range e.outputs {
		if change == jumped {
			o.jump()
		}
		awake = awake || o.resting == 0
	}
	if change == jumped {
		e.recent.Keep(0)
	}
	if !awake || e.in.silent() {
		e.contiguous = 0
		return
	}
	e.recent.Push(e.block)
	e.contiguous = min(e.contiguous+1, e.recent.Len())
	for _, o := range e.outputs {
		if o.resting == 0 {
			o.learn()
		}
	}
}

// Freeze fixes the taps, the gain and the offset, which leaves a plain linear
// filter, or a fixed decision-feedback one. The status still tells whether its
// output is a source.
func (e *Equalizer[T]) Freeze() {
	e.frozen = true
	for _, o := range e.outputs {
		if o.decisions.on && o.trainer == nil {
			o.decisions.on = false
			o.filter.Set(o.applied)
		}
	}
}

// Resume undoes [Equalizer.Freeze].
func (e *Equalizer[T]) Resume() {
	if e.frozen {
		e.frozen = false
		e.Restart()
	}
}

// Restart searches afresh, on the input from now on. Call it when the input has
// changed in a way that the equalizer may not see, as when a clock has been found.
// The taps stay in use unless the search finds better ones. A frozen equalizer ignores it.
func (e *Equalizer[T]) Restart() {
	if e.frozen {
		return
	}
	for _, o := range e.outputs {
		if o.decisions.on && o.trainer == nil {
			o.decisions.on = false
			o.filter.Set(o.applied)
		}
		o.resting = 0
		o.acquisition.renew()
	}
}
