package link

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/packet"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

// A blockReport is what the adaptive path says of one block of its input.
type blockReport struct {
	gain   float64 // symbols by which the sampling gained on the nominal clock
	locked bool    // the clock, the equalizer and the carrier were all locked
	steady bool    // and none of them was in doubt
}

// A splicer makes sure that the equalizer is never worse than none. The adaptive path
// needs hundreds of symbols to settle, and a packet may be over by then. So the splicer
// holds that path's symbols back while a [packet.Reader] reads the same input, and gives
// out the better of the two for each burst. It joins them without a slip or a turn.
//
// It works a hop at a time, in the middle of the reader's window. Times are in symbols
// from the start of the window, and the adaptive path's symbols are counted in slots.
type splicer[T Sample] struct {
	reader *packet.Reader[T]
	grader packet.Grader

	halves  *ringbuf.Window[T]
	reports *ringbuf.Window[blockReport]
	filled  int   // half symbols of the next block
	blocks  int64 // that are complete

	adaptive *ringbuf.Window[T] // that path's latest symbols
	written  int64              // the slot after the last of them
	delay    int                // slots by which they are late
	scratch  []complex64

	time       float64   // up to which symbols have been given out
	slot       int64     // the next to give out, unless the reader's symbols are in use
	fromReader bool      // they are
	turn       complex64 // by which the symbols in use are multiplied
	out        outbox[T]

	rest, nextRest int       // hops that the reader may still sit out, and after its next turn
	lastRead       burstNote // of the latest burst that was locked
	reading        bool      // that burst lasted to the newest input
}

// A burstNote is what the status reports of a burst.
type burstNote struct {
	rateError, frequency float64
	end                  float64 // the time of its last symbol
	symmetry             int
}

func newSplicer[T Sample]() *splicer[T] {
	return &splicer[T]{
		reader: packet.NewReader[T](), halves: newWindow[T](2 * packet.WindowLen), reports: newWindow[blockReport](packet.WindowBlocks),
		adaptive: newWindow[T](packet.WindowLen + 2*longestDelay), scratch: make([]complex64, packet.WindowLen),
		time: packet.WindowLen - 0.5, turn: 1, out: newOutbox[T](),
	}
}

// write takes half symbols, no further than to the end of a block, and any symbols of the adaptive path.
func (s *splicer[T]) write(input, symbols []T) {
	s.halves.Write(input)
	s.filled += len(input)
	s.adaptive.Write(symbols)
	s.written += int64(len(symbols))
}

// endBlock ends a block of input, and reports whether a hop is due.
func (s *splicer[T]) endBlock(r blockReport) bool {
	s.reports.Push(r)
	s.filled = 0
	s.blocks++
	s.time -= clockBlock
	s.lastRead.end -= clockBlock
	return s.blocks%(hopLen/clockBlock) == 0
}

// finish takes the last half symbols and symbols, and gives out all that is left.
func (s *splicer[T]) finish(input, symbols []T) {
	s.write(nil, symbols)
	end := float64(packet.WindowLen + (s.filled+len(input))/2)
	last := s.reports.Samples()[packet.WindowBlocks-1]
	last.gain = 0
	for done := false; !done; {
		for s.filled < halves {
			next := s.halves.Samples()[s.halves.Len()-1:] // After its end, the input stays as it is.
			if len(input) > 0 {
				next, input = input[:1], input[1:]
			}
			s.halves.Push(next[0])
			s.filled++
		}
		end -= clockBlock
		if s.endBlock(last) {
			s.splice(min(end-0.5, hopEnd))
			done = end <= hopEnd
		}
	}
	s.passAdaptive(end+longestDelay, false)
	s.reading = s.lastRead.end > end-clockBlock
}

// hop gives out the next stretch. The adaptive path's symbols are late by delay slots.
func (s *splicer[T]) hop(delay int) {
	s.delay = min(delay, longestDelay)
	if !s.fromReader {
		s.time = s.timeOf(s.slot) - 0.5
	}
	s.splice(hopEnd)
	s.reading = s.lastRead.end > packet.WindowLen-clockBlock
}

// splice gives out the symbols up to a time.
func (s *splicer[T]) splice(until float64) {
	reports := s.reports.Samples()
	steady := !s.fromReader && s.steady()
	if steady && s.rest > 0 {
		s.rest--
		s.passAdaptive(until, false)
		return
	}

	var gains [packet.WindowBlocks]float64
	for i, r := range reports {
		gains[i] = r.gain
	}
	bursts := s.reader.Read(s.halves.Samples(), gains[:], s.time, until)
	if len(bursts) == 0 && !slices.ContainsFunc(reports, func(r blockReport) bool { return r.locked }) {
		s.makeUpCount()
	}
	for i := range bursts {
		end := until
		// A preamble alone may be read at a wrong phase. The data after it knows better.
		if next := i + 1; next < len(bursts) && !bursts[i].Locked && bursts[next].Locked {
			end = min(end, float64(bursts[next].Times[bursts[next].Start]))
		}
		s.passBurst(&bursts[i], end)
		steady = steady && !s.fromReader
	}
	s.passAdaptive(until, false)

	// The reader costs more than all the rest, so it is asked less and less while it is not needed.
	if !steady {
		s.nextRest = 0
	}
	s.rest, s.nextRest = s.nextRest, min(2*s.nextRest+1, longestRest)
}

// steady reports whether the adaptive path was in no doubt anywhere in the window.
func (s *splicer[T]) steady() bool {
	return !slices.ContainsFunc(s.reports.Samples(), func(r blockReport) bool { return !r.steady })
}

// passBurst gives out what comes before a burst, and then the burst up to a time.
func (s *splicer[T]) passBurst(b *packet.Burst, until float64) {
	start, end := max(float64(b.Times[b.Start])-0.5, s.time), min(float64(b.Times[b.End-1])+0.5, until)
	if s.fromReader && s.time > float64(b.Times[0]) { // One splice is safer than two.
		start = s.time
	}
	if end-start < 1 {
		return
	}
	b.Locked = b.Locked && !tooFar(b.RateError*clockBlock)
	if b.Locked {
		s.lastRead = burstNote{b.RateError, b.Frequency, float64(b.Times[b.End-1]), b.Alphabet.Symmetry()}
	}
	s.passAdaptive(start, false)
	if s.prefersAdaptive(b, start, end) {
		s.passAdaptive(end, b.Locked)
	} else {
		s.passRead(b, end)
	}
}

// prefersAdaptive reports whether the adaptive path does as well as the reader between two times.
func (s *splicer[T]) prefersAdaptive(b *packet.Burst, start, end float64) bool {
	switch locked := s.reportAt(start).locked && s.reportAt(end).locked; {
	case b.Open() && !locked:
		return false
	case !b.Open() && (locked || b.Score < 0): // The alphabet may be one that the reader does not know.
		return true
	}
	// A short stretch is judged with what lies beside it in the burst.
	first := max(min(b.Index(start), b.Index(end)-minCompared), b.Start)
	read := b.Symbols[first:min(max(b.Index(end), first+minCompared), b.End)]
	adapted := s.adaptedAround(s.slotAt(float64(b.Times[first])-0.5), len(read))

	iq := vec.Width[T]() == 2
	lag, turn, matched := align(read, adapted, spliceReach, 1, b.Alphabet.Symmetry())
	adapted = adapted[spliceReach+lag:][:len(read)]
	if !iq && matched && !b.Locked && s.steady() { // A steady pattern keeps the equalizer's zero mean.
		centre(adapted, read, turn)
	}
	theirs, own := s.grader.Best(adapted, iq), s.grader.Grade(read, b.Alphabet, iq)
	believed, same := b.Locked || b.Opening > faultlessEye, matched && agree(read, adapted, turn)
	// The adaptive path has slipped, or has found another sequence than was sent. A blind filter
	// can turn two levels into three, or BPSK into QPSK, and only a smaller alphabet is a gain.
	if believed && !same && len(theirs.Alphabet.Points()) >= len(b.Alphabet.Points()) {
		return false
	}
	if own.Opening < faultlessEye && s.nextRest <= 1 { // In a noisy packet, every fraction of a decibel is bits.
		return theirs.Score > own.Score-fittedMargin
	}
	return theirs.Score > own.Score-adaptiveMargin
}

// passRead gives out a burst's symbols up to a time.
func (s *splicer[T]) passRead(b *packet.Burst, until float64) {
	next, reach := b.Index(s.time), spliceReach
	if s.fromReader {
		reach = 1
	}
	tail := s.out.tail(min(next-reach, spliceLen))
	lag, turn := 0, complex64(1)
	if len(tail) >= spliceLen/2 && next+reach <= len(b.Symbols) {
		lag, turn, _ = align(tail, b.Symbols[next-reach-len(tail):next+reach], reach, s.turn, b.Alphabet.Symmetry())
	}
	next += lag
	end := max(b.Index(until), next)
	s.out.addRead(b.Symbols[next:end], turn, b.Locked)
	s.time, s.fromReader, s.turn = float64(b.Times[max(end, 1)-1])+0.5, true, turn
}

// passAdaptive gives out the adaptive path's symbols up to a time. They are locked if
// that path says so, or if the reader vouches for them.
func (s *splicer[T]) passAdaptive(until float64, vouched bool) {
	if until-s.time < 1 {
		return
	}
	if s.fromReader {
		s.returnToAdaptive()
	}
	held := s.adaptive.Samples()
	s.slot = max(s.slot, s.written-int64(len(held)))
	for end := min(s.slotAt(until), s.written); s.slot < end; {
		n := min(end-s.slot, clockBlock/2)
		symbols := held[len(held)-int(s.written-s.slot):][:n]
		s.out.addAdapted(symbols, s.turn, vouched || s.reportAt(s.timeOf(s.slot)).locked)
		s.slot += n
	}
	s.time = s.timeOf(s.slot) - 0.5
}

// returnToAdaptive finds the slot and the turn that continue what has been given out.
func (s *splicer[T]) returnToAdaptive() {
	s.slot, s.fromReader = s.slotAt(s.time), false
	tail := s.out.tail(spliceLen)
	lag, turn, _ := align(tail, s.adaptedAround(s.slot-int64(len(tail)), len(tail)), spliceReach, 1, max(s.lastRead.symmetry, 2))
	s.slot, s.turn = s.slot+int64(lag), turn
}

// makeUpCount drops or repeats some noise, so that the output has as many symbols as
// the adaptive path has given, and events keep their time.
func (s *splicer[T]) makeUpCount() {
	if !s.fromReader {
		s.slot += min(max(s.out.added-s.slot, -spliceReach), spliceReach)
		s.turn = 1
	}
}

// surplus returns the number of symbols by which splices have made the output later.
func (s *splicer[T]) surplus() int {
	if s.fromReader {
		return int(s.out.added - s.slotAt(s.time))
	}
	return int(s.out.added - s.slot)
}

// slotAt returns the first slot at or after a time.
func (s *splicer[T]) slotAt(time float64) int64 {
	return s.blocks*clockBlock - packet.WindowLen + int64(s.delay) + int64(math.Ceil(time))
}

func (s *splicer[T]) timeOf(slot int64) float64 { return float64(slot - s.slotAt(0)) }

// reportAt returns the report of the block that holds a time, or of the nearest.
func (s *splicer[T]) reportAt(time float64) blockReport {
	return s.reports.Samples()[min(max(int(time)/clockBlock, 0), packet.WindowBlocks-1)]
}

// adaptedAround returns n of the adaptive path's symbols from a slot on, with
// spliceReach more on each side. Those that are not held are 0.
func (s *splicer[T]) adaptedAround(slot int64, n int) []complex64 {
	held, dst := s.adaptive.Samples(), s.scratch[:min(n+2*spliceReach, len(s.scratch))]
	first := len(held) - int(s.written-slot) - spliceReach
	for i := range dst {
		dst[i] = 0
		if at := first + i; at >= 0 && at < len(held) {
			dst[i] = complex64(vec.Complex(held[at]))
		}
	}
	return dst
}
