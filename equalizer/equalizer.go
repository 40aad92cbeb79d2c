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
	config  Config
	layout  adapt.Layout
	in      *intake[T]
	outputs []*output[T]
	frozen  bool

	delay     int // inputs by which the starting filter is late
	trim      int // outputs still to drop
	padding   []T // the frame that Flush repeats
	nonFinite int64
}

// New returns an equalizer for real or I/Q samples.
func New[T Sample](c Config) (*Equalizer[T], error) {
	c, err := c.complete(vec.Width[T]())
	if err != nil {
		return nil, err
	}
	l := c.layout()
	e := &Equalizer[T]{config: c, layout: l, in: newIntake[T](c, l), delay: l.Latency, padding: make([]T, c.Inputs)}
	for range c.Sources {
		o, err := newOutput(c, e.in, e.outputs)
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
func (e *Equalizer[T]) Process(dst, src []T) (n int) { return e.process(dst, src, false) }

// Room returns the number of frames that end the present block. A lock can change only there.
func (e *Equalizer[T]) Room() int { return e.in.room() }

// Flush ends a stream: it writes the outputs that the last inputs were still to
// give, and returns how many. dst needs room for twice the number of taps, for each source.
func (e *Equalizer[T]) Flush(dst []T) (n int) {
	for i := range e.padding {
		e.padding[i] = vec.From[T](e.in.each[i].applied.offset)
	}
	for range e.delay / e.layout.Stride * e.layout.Stride {
		n += e.process(dst[n:], e.padding, true)
	}
	return n
}

// process filters frames. Nothing is learned from padding.
func (e *Equalizer[T]) process(dst, src []T, isPadding bool) (n int) {
	width, stride := e.config.Inputs, e.layout.Stride
	for frames := min(len(src)/width, len(dst)/len(e.outputs)*stride); frames > 0; {
		due := e.untilTick()
		taken, from := min(frames, due), e.in.filled/stride
		e.nonFinite += int64(e.in.add(src[:taken*width]))
		n += e.emit(dst[n:], from, e.in.filled/stride, isPadding)
		src, frames = src[taken*width:], frames-taken
		if taken == due && !isPadding {
			e.tick()
		}
		if e.in.room() == 0 {
			e.beginBlock()
		}
	}
	return n
}

// emit writes the block's outputs from one place to another, and returns the number of values.
func (e *Equalizer[T]) emit(dst []T, from, to int, isPadding bool) int {
	drop, width := min(e.trim, to-from), len(e.outputs)
	e.trim -= drop
	for i, o := range e.outputs {
		y := o.emit(from, to, isPadding)[drop:]
		if e.in.stage == unknownLevel && !e.frozen { // nothing is let through at an unknown gain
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

func (e *Equalizer[T]) beginBlock() {
	e.in.beginBlock()
	for _, o := range e.outputs {
		o.emitter.Reset()
	}
}

// endBlock learns from the block that has just been filtered.
func (e *Equalizer[T]) endBlock() {
	change := e.in.endBlock(e.frozen, e.Locked(0))
	if change != usual {
		e.in.contiguous = 0
	}
	if e.in.stage == knownLevel && change != unusual {
		e.learn(change)
	}
	for _, o := range e.outputs {
		o.endBlock(change)
	}
	if !e.frozen {
		e.in.apply()
	}
}

// learn gives the last block to each output that is not resting.
func (e *Equalizer[T]) learn(change change) {
	awake := false
	for _, o := range e.outputs {
		if change == jumped {
			o.followJump()
		}
		awake = awake || o.resting == 0
	}
	if change == jumped {
		e.in.recent.Keep(0)
	}
	if !awake || e.in.silent() {
		e.in.contiguous = 0
		return
	}
	e.in.keep()
	for _, o := range e.outputs {
		if o.resting == 0 && !o.stepped {
			o.learn()
		}
	}
}

// Freeze fixes the taps, the gain and the offset, which leaves a plain linear
// filter or, if feedback is in use, a fixed decision-feedback one. The status still tells whether its
// output is a source.
func (e *Equalizer[T]) Freeze() {
	e.frozen = true
	for _, o := range e.outputs {
		o.frozen = true
		o.stopBlindDecisions()
	}
}

// Resume undoes [Equalizer.Freeze].
func (e *Equalizer[T]) Resume() {
	if !e.frozen {
		return
	}
	e.frozen = false
	for _, o := range e.outputs {
		o.frozen = false
	}
	e.Restart()
}

// Restart searches afresh, on the input from now on. Call it when the input has
// changed in a way that the equalizer may not see, as when a clock has been found.
// The taps stay in use unless the search finds better ones. A frozen equalizer ignores it.
func (e *Equalizer[T]) Restart() {
	if e.frozen {
		return
	}
	for _, o := range e.outputs {
		o.on(restartAsked)
	}
}
