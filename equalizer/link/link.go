package link

import (
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A core is the equalizer between the loops.
type core[T Sample] interface {
	Process(dst, src []T) int
	Flush(dst []T) int
	Freeze()
	Resume()
	Restart()
	Locked(output int) bool
	Status() equalizer.Status
	OutputStatus(output int) equalizer.Status
	Diagnose() equalizer.Diagnosis
	Filter() *equalizer.Filter
}

func newCore[T Sample](c Config, trimDelay bool) (core[T], error) {
	config := c.core()
	config.TrimDelay = trimDelay
	if c.OQPSK {
		return newPairing[T](config)
	}
	return equalizer.New[T](config)
}

// An Equalizer turns the raw capture of a link into one sample a symbol,
// learning as it goes. It allocates nothing after [New], except in
// [Equalizer.Filter]. It is not safe for concurrent use.
//
// Each symbol comes out as soon as its inputs are there, unless [Config.Packets] holds
// it back. The loops keep their last frequency while there is no signal.
type Equalizer[T Sample] struct {
	config          Config
	core            core[T]
	frozen, started bool

	timing   *timing[T]                // nil without clock recovery,
	filled   int                       // and then this counts a block's frames
	carriers []*carrier                // one for each output, or none
	column   [unclockedBlock]complex64 // one output
	offset   *offsetStream             // nil unless it is OQPSK
	splicer  *splicer[T]               // nil without Config.Packets
	adapted  []T                       // the adaptive path's latest symbols, on their way to the splicer
	earned   uint64                    // symbols that the splicer may give out, in units of 2⁻³²

	synchronized bool  // the loops were locked when the last block ended,
	slips        int   // and had slipped so often
	earlySlips   int   // of them, before any output was locked
	counted      int64 // the core's locked outputs, up to a change of those,
	lockedBefore int64 // and the link's
}

// New returns an equalizer for real or I/Q samples.
func New[T Sample](c Config) (*Equalizer[T], error) {
	c, err := c.complete(vec.Width[T]())
	if err != nil {
		return nil, err
	}
	e := &Equalizer[T]{config: c}
	if e.core, err = newCore[T](c, false); err != nil {
		return nil, err
	}
	if c.SamplesPerSymbol != 0 {
		e.timing = newTiming[T](c)
	}
	for range c.carriers() {
		e.carriers = append(e.carriers, newCarrier(c))
	}
	if c.OQPSK {
		e.offset = &offsetStream{}
	}
	if c.Packets {
		e.splicer, e.adapted = newSplicer[T](), make([]T, clockBlock+2*c.taps())
	}
	e.synchronized = e.timing == nil && e.carriers == nil
	return e, nil
}

// Process turns src into symbols in dst, and returns how many. Give it a dst as
// long as src: like copy, it takes no more of src than that. dst may be src.
// With several inputs or sources both hold whole frames, and the count is of values.
//
// The outputs are finite whatever the inputs are, and do not depend on how the
// stream is cut into calls.
func (e *Equalizer[T]) Process(dst, src []T) (n int) {
	inputs := e.config.Inputs
	src = src[:min(len(src), len(dst))/inputs*inputs]
	for len(src) > 0 {
		e.started = true
		var fresh []T
		before := len(src)
		if e.timing != nil {
			fresh, src = e.timing.resample(src)
		} else {
			m := min(len(src), (unclockedBlock-e.filled)*inputs)
			fresh, src, e.filled = src[:m], src[m:], e.filled+m/inputs
		}
		if e.splicer == nil {
			n += e.equalize(dst[n:], fresh)
		} else {
			e.splicer.write(fresh, e.adapted[:e.equalize(e.adapted, fresh)])
			n += e.splicer.out.take(dst[n:][:e.earn(before-len(src))])
		}
		if e.filled == unclockedBlock || e.timing != nil && e.timing.filled == halves {
			e.endBlock()
		}
	}
	return n
}

// earn returns the number of symbols that may come out for some frames of input. A
// hop's symbols are thus spread evenly, however the input is cut into calls.
func (e *Equalizer[T]) earn(frames int) int {
	e.earned = e.earned%dsp.Unit + uint64(frames)*uint64(catchUp/e.config.SamplesPerSymbol*dsp.Unit)
	return int(e.earned / dsp.Unit)
}

// Flush ends a stream: it writes the symbols that are still in the filters, and
// returns how many. dst needs room for twice the number of taps, and 8 more,
// for each source. With [Config.Packets] it needs twice the [LookAhead] more.
func (e *Equalizer[T]) Flush(dst []T) (n int) {
	if !e.started {
		return 0
	}
	var last []T
	if t := e.timing; t != nil {
		last = t.block[:t.flush(t.block)*e.config.Inputs]
		n = e.equalize(dst, last)
	}
	n += e.derotate(dst[n:][:e.core.Flush(dst[n:])])
	if e.splicer == nil {
		return n
	}
	e.splicer.finish(last, dst[:n])
	return e.splicer.out.take(dst)
}

// equalize takes at most a block through the core and the carrier loops.
func (e *Equalizer[T]) equalize(dst, src []T) int {
	if e.offset != nil {
		src = fromIQ[T](e.offset.derotate(iq(src), e.carriers[0]))
	}
	return e.derotate(dst[:e.core.Process(dst, src)])
}

// derotate takes the carriers off the core's outputs, and returns how many there are.
func (e *Equalizer[T]) derotate(y []T) int {
	if e.offset != nil || len(y) == 0 {
		return len(y)
	}
	for i, c := range e.carriers {
		outputs := len(e.carriers)
		for rest := iq(y); len(rest) > 0; {
			frames := rest[:min(len(rest), len(e.column)*outputs)]
			rest = rest[len(frames):]
			column := e.column[:len(frames)/outputs]
			deinterleave(column, frames[i:], outputs)
			c.derotate(column)
			interleave(frames[i:], column, outputs)
		}
	}
	return len(y)
}

// endBlock steers the clock, and keeps count of what the loops did.
func (e *Equalizer[T]) endBlock() {
	synchronized, slips := true, 0
	e.filled = 0
	if e.timing != nil {
		clock := e.timing.clock
		clock.suits = clock.state == searching && e.offset == nil && e.core.Status().Locked()
		gain := e.timing.gain
		e.timing.endBlock()
		if e.splicer != nil && e.splicer.endBlock(e.report(gain)) {
			e.splicer.hop(e.core.Status().Delay / 2)
		}
		synchronized, slips = e.timing.locked(), clock.slips
	}
	for _, c := range e.carriers {
		synchronized, slips = synchronized && c.state == locked, slips+c.slips
	}
	if synchronized == e.synchronized && slips == e.slips {
		return
	}
	s := e.core.Status()
	e.lockedBefore, e.counted = e.lockedOutputs(s), s.LockedOutputs
	if e.lockedBefore == 0 { // there is no framing to lose
		e.earlySlips = slips
	}
	if synchronized && !e.synchronized {
		// Taps learned while the symbols slid past may sit in a false minimum.
		e.core.Restart()
	}
	e.synchronized, e.slips = synchronized, slips
}

// report describes the block that has just ended, whose sampling had a gain.
func (e *Equalizer[T]) report(gain float64) blockReport {
	locked := e.loopsLocked(0)
	steady := locked && e.timing.clock.evidence >= fullEvidence/2
	for _, c := range e.carriers {
		steady = steady && c.evidence >= fullEvidence/2
	}
	return blockReport{gain: gain, locked: locked, steady: steady}
}

// lockedOutputs counts the outputs for which the core and the loops were all locked.
func (e *Equalizer[T]) lockedOutputs(s equalizer.Status) int64 {
	if e.synchronized {
		return e.lockedBefore + s.LockedOutputs - e.counted
	}
	return e.lockedBefore
}

// Freeze fixes the taps, the gain and the offset. The clock and carrier loops
// keep running.
func (e *Equalizer[T]) Freeze() {
	e.frozen = true
	e.core.Freeze()
	if e.timing != nil {
		e.timing.clock.fixed = e.timing.clock.shape.power() > 0
	}
}

// Resume undoes [Equalizer.Freeze].
func (e *Equalizer[T]) Resume() {
	e.frozen = false
	e.core.Resume()
	if e.timing != nil {
		e.timing.clock.fixed = false
	}
}

// Filter returns a copy of the filter in use, with the clock's reference phase.
func (e *Equalizer[T]) Filter() *equalizer.Filter {
	if e.timing == nil {
		return e.core.Filter()
	}
	return e.config.label(e.core.Filter(), e.timing.clock.shape)
}

// Diagnose is [equalizer.Equalizer.Diagnose], for the inputs as they were resampled.
func (e *Equalizer[T]) Diagnose() equalizer.Diagnosis { return e.core.Diagnose() }

// Status returns the present status, which is locked if every output is. It does not allocate.
func (e *Equalizer[T]) Status() Status {
	inner := e.core.Status()
	return e.status(inner, e.lockedOutputs(inner), e.carriers)
}

// Locked reports whether the clock, the equalizer and the carrier are all locked for
// one of the [Config.Sources] outputs, counted from 0. It is far cheaper than a status.
// With [Config.Packets] it speaks of the symbols that come out next, and of bursts too.
func (e *Equalizer[T]) Locked(output int) bool {
	if e.splicer != nil {
		return e.splicer.out.upcoming() != unlocked
	}
	return e.loopsLocked(output)
}

func (e *Equalizer[T]) loopsLocked(output int) bool {
	if e.timing != nil && !e.timing.locked() {
		return false
	}
	if len(e.carriers) > 0 && e.carriers[output].state != locked {
		return false
	}
	return e.core.Locked(output)
}

// OutputStatus returns the status of one of the [Config.Sources] outputs, counted
// from 0. Its LockedOutputs and the slips among its Realignments are the whole link's.
func (e *Equalizer[T]) OutputStatus(output int) Status {
	return e.status(e.core.OutputStatus(output), e.lockedOutputs(e.core.Status()), only(e.carriers, output))
}

// only returns an output's loop, if there are loops.
func only[L any](loops []L, output int) []L {
	if len(loops) == 0 {
		return nil
	}
	return loops[output : output+1]
}

func (e *Equalizer[T]) status(inner equalizer.Status, lockedOutputs int64, carriers []*carrier) Status {
	s := Status{Status: inner}
	s.LockedOutputs, s.Realignments = lockedOutputs, s.Realignments+e.slips-e.earlySlips
	if t := e.timing; t != nil {
		s.resampled(t.sps, t.nonFinite)
		if t.clock.everSure() {
			s.setClock(t.clock.state == locked, t.sps, t.meanGain())
		}
	}
	for i, c := range carriers {
		s.setCarrier(e.config, i, c.state == locked, c.mean.value(), c.now().frequency, c.holdover.period)
	}
	s.setStages(e.config)
	if e.splicer != nil {
		surplus := e.splicer.surplus()
		s.Delay = max(s.Delay+int(math.Round(float64(surplus)*e.config.SamplesPerSymbol)), 0)
		s.Held = max(int(e.splicer.written-e.splicer.out.taken)+surplus, 0)
		e.splicer.describe(&s, e.config, e.splicer.reading)
	}
	return s
}
