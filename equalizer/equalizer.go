package equalizer

import (
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

// An Equalizer removes linear distortion from a stream, learning as it goes.
// It allocates nothing after [New], except in [Equalizer.Filter]. It is not safe
// for concurrent use.
//
// It filters every sample as it comes, with taps that change only between
// blocks of 256 outputs (8 a tap, for longer filters).
type Equalizer[T Sample] struct {
	raw     *ringbuf.Window[T] // a block and its history
	x       []T                // scratch for them, normalized
	history int
	due     int // inputs until the block ends
	delay   int // inputs by which the starting filter is late
	trim    int // outputs still to drop

	out     fir[T]  // the filter in use
	scaling scaling // and what comes before it
	frozen  bool

	phase      phase
	level      level[T]
	learner    *learner[T]
	textbook   *textbook[T] // nil unless it does the learning
	resting    int          // blocks until the next that is learned from
	lockedGain float64      // from input to output, when last locked
	counts     Status
}

// A phase is how much is known of the input's level.
type phase int

const (
	unknownLevel phase = iota // it is measured before the first output is due,
	roughLevel                // again on the first whole block,
	knownLevel                // and then followed
)

// New returns an equalizer for real or I/Q samples.
func New[T Sample](c Config) (*Equalizer[T], error) {
	c, err := c.complete(vec.Width[T]())
	if err != nil {
		return nil, err
	}
	e := &Equalizer[T]{learner: newLearner[T](c), out: newFIR[T](c.Taps), history: 2*c.Taps - 1}
	if c.Algorithm == SIG {
		e.history += c.Window
		if e.textbook, err = newTextbook[T](c); err != nil {
			return nil, err
		}
	}
	e.x = make([]T, e.history+len(e.learner.full))
	if e.raw, err = ringbuf.NewWindow[T](len(e.x)); err != nil {
		return nil, err
	}

	e.level.impulsive = c.Source == Impulsive
	e.level.start(scaling{gain: 1}, 1)
	e.delay = c.Taps
	if f := c.Filter; f != nil {
		e.phase, e.delay = knownLevel, f.Delay
		e.level.start(scaling{f.Offset, f.Gain}, levelMemory*leastBlock)
		e.learner.resume(firOf[T](f), f.Locked)
		fill(e.raw.Samples(), f.Offset)
	}
	if c.TrimDelay {
		e.trim = e.delay / c.Decimation
	}
	e.publish()
	e.due = e.blockLen()
	return e, nil
}

// Process filters src into dst and returns the number of outputs: one for each
// input, or for every second one if the decimation is 2. Like copy, it takes
// only as much of src as dst has room for. dst may be src.
//
// The outputs are finite whatever the inputs are, and do not depend on how the
// stream is cut into calls.
func (e *Equalizer[T]) Process(dst, src []T) (n int) {
	src = src[:min(len(src), len(dst)*e.learner.stride)]
	for len(src) > 0 {
		m := min(len(src), e.due)
		e.raw.Write(src[:m])
		raw, x := e.raw.Samples(), e.x[:e.history+m]
		e.counts.NonFinite += int64(normalize(x, raw[len(raw)-len(x):], e.scaling))

		outputs := e.filter(dst[n:], x[e.out.at:], m)
		if drop := min(e.trim, outputs); drop > 0 {
			outputs, e.trim = copy(dst[n:], dst[n+drop:n+outputs]), e.trim-drop
		}
		e.counts.Outputs += int64(outputs)
		if e.learner.locked {
			e.counts.LockedOutputs += int64(outputs)
		}
		n, src, e.due = n+outputs, src[m:], e.due-m
		if e.due == 0 {
			e.endBlock(raw)
			e.due = e.blockLen()
		}
	}
	return n
}

// Flush ends a stream: it writes the outputs that the last inputs were still to
// give, and returns how many. dst needs room for twice the number of taps.
func (e *Equalizer[T]) Flush(dst []T) (n int) {
	// The padding is no evidence, so the block is kept from ending.
	stride, due := e.learner.stride, e.due
	e.due += 2 * len(e.out.taps) * stride
	silence := [1]T{vec.From[T](e.scaling.offset)}
	for range e.delay / stride * stride {
		n += e.Process(dst[n:], silence[:])
	}
	e.due = due
	return n
}

// filter writes the outputs for m inputs, and returns how many there are.
func (e *Equalizer[T]) filter(dst, x []T, m int) int {
	switch l := e.learner; {
	case e.textbook != nil:
		e.textbook.filter(dst[:m], x, e.out.taps, e.textbookAdapts())
	case l.stride > 1:
		vec.Filter(l.full[:m], x, e.out.taps)
		return decimate(dst, l.full[:m], (e.due-1)%l.stride, l.stride)
	default:
		vec.Filter(dst[:m], x, e.out.taps)
	}
	return m
}

// textbookAdapts reports whether the textbook update should run on this block.
func (e *Equalizer[T]) textbookAdapts() bool {
	l := e.learner
	return !e.frozen && l.best.scale.known && e.level.oddPower == 0 && (l.best.structured || !l.everLocked)
}

// Freeze fixes the taps, the gain and the offset, which leaves a plain linear
// filter. The status still tells whether its output has structure.
func (e *Equalizer[T]) Freeze() { e.frozen = true }

// Resume undoes [Equalizer.Freeze].
func (e *Equalizer[T]) Resume() {
	if e.frozen {
		e.frozen, e.resting = false, 0
		e.learner.alarm()
	}
}

// blockLen returns the number of inputs in the next block.
func (e *Equalizer[T]) blockLen() int {
	if stride := e.learner.stride; e.phase == unknownLevel {
		return len(e.out.taps) / stride * stride
	}
	return len(e.learner.full)
}

// endBlock learns from the block that has just been filtered.
func (e *Equalizer[T]) endBlock(raw []T) {
	l := e.learner
	raw = raw[len(raw)-len(l.x):]
	if e.phase != knownLevel && !e.findLevel(raw) {
		return
	}
	normalize(l.x, raw, e.level.scaling)
	if e.textbook != nil && e.textbookAdapts() {
		l.best.set(e.out)
	}

	switch e.level.judge(raw, l.x, l.locked) {
	case unusual:
		e.resting = 0
		return
	case jumped:
		normalize(l.x, raw, e.level.scaling)
		if e.jump(); e.level.silent {
			e.publishOffset()
			return
		}
	case usual:
		if e.resting > 0 {
			e.resting--
			e.publishOffset()
			return
		}
	}

	if e.frozen || e.textbook != nil {
		l.observe()
	} else {
		l.learn()
	}
	if e.textbook == nil {
		e.resting = l.rest()
	}
	e.publish()
}

// jump follows a change of level. Unless that is all that changed, the searches
// start again, the incumbent from the gain that it had when last locked.
func (e *Equalizer[T]) jump() {
	l := e.learner
	if l.locked && !e.level.silent && l.best.recognizes(l.block) {
		return
	}
	l.reset(!e.frozen && e.textbook == nil)
	if old := e.lockedGain / (e.level.gain * l.best.norm()); old > 1.0/levelDrift && old < levelDrift {
		vec.Scale(l.best.taps, old)
	}
}

// findLevel measures the first samples, and reports whether they are enough to
// learn from. Whatever came before them is taken to be silence.
func (e *Equalizer[T]) findLevel(raw []T) bool {
	fresh := raw[len(raw)-e.blockLen():]
	mean, rms := measure(fresh)
	if rms == 0 {
		e.phase = unknownLevel
		e.level.offset, e.level.silent = mean, true
	} else {
		e.level.start(scaling{mean, clamp(1/rms, leastGain, mostGain)}, len(fresh))
		e.phase++
	}
	if e.phase == knownLevel {
		return true
	}
	if !e.frozen {
		all := e.raw.Samples()
		fill(all[:len(all)-len(fresh)], mean)
		e.publish()
	}
	return false
}

func fill[T Sample](x []T, value complex128) {
	for i := range x {
		x[i] = vec.From[T](value)
	}
}

func (e *Equalizer[T]) publishOffset() {
	if !e.frozen {
		e.scaling.offset = e.level.offset
	}
}

// publish puts the incumbent's taps to use. They give unit power whatever comes
// in, so on an idle line they are turned down to the gain of the last lock.
func (e *Equalizer[T]) publish() {
	if e.frozen {
		return
	}
	l := e.learner
	e.out.set(l.best.fir)
	e.scaling = e.level.scaling
	gain := e.level.gain * e.out.norm()
	if l.locked {
		e.lockedGain = gain
	} else if volume := e.lockedGain / gain; l.everLocked && !l.best.structured && volume < heldVolume {
		e.scaling.gain = max(e.scaling.gain*volume, leastGain)
	}
}
