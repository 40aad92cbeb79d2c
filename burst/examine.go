package burst

import (
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

// An inquiry is the examination of one activity, which may hold several bursts, or part of one.
type inquiry struct {
	bin     int  // of the activity
	active  span // in which the bin was on
	window  span // round that, whose envelope was taken
	channel channel

	// pending is a burst that may not have ended, and resume the sample at which that will be known.
	pending span
	resume  int64
}

// bandOf returns the band over which a bin's activity is measured.
func bandOf(bin int) dsp.Band {
	const reach = wideBins / 2 / float64(bins)
	frequency := dsp.Wrap(float64(bin) / bins)
	return dsp.Band{Low: frequency - reach, High: frequency + reach}
}

// isExplained reports whether the claims account for a bin's activity.
func (s *Scanner) isExplained(bin int) bool {
	a := &s.watch.activities[bin]
	density := float64(a.sum) / float64(a.last-a.first+1)
	return s.claims.explains(a.span(), 2*rowLen, bandOf(bin), density*wideBins/bins)
}

// examine finds and reads the bursts behind a bin's activity. If they have not all
// ended, it keeps the activity open, to be examined again.
func (s *Scanner) examine(bin int) {
	a := &s.watch.activities[bin]
	held := s.history.held()
	q := inquiry{bin: bin, active: a.span().within(held)}
	c, ok := s.findChannel(q.active, bandOf(bin))
	if !ok || s.claims.explains(q.active, 2*rowLen, c.Band, c.power) {
		return
	}
	q.channel = c
	s.frameWindow(&q)
	s.search(&q, q.window, 0)
	if q.pending.len() == 0 {
		return
	}
	// One activity is enough to wait for the burst.
	for i := firstBin(c.Band); i <= lastBin(c.Band); i++ {
		other := &s.watch.activities[i&(bins-1)]
		if other.closing && other != a && q.pending.widened(2*rowLen).holds(other.span()) {
			other.examined = true
		}
	}
	// Waiting longer for a longer burst keeps the work in proportion to its length.
	resume := max(q.resume, held.to+q.pending.len()/8)
	a.first = max(q.pending.from, held.from) / rowLen
	a.last = max(a.last, a.first)
	a.closing, a.resume = false, resume/rowLen+1
}

// frameWindow takes the envelope of an inquiry's channel, in a window that is wide enough
// to show the silence on both sides of the activity.
func (s *Scanner) frameWindow(q *inquiry) {
	held := s.history.held()
	q.window = q.active.widened(2*rowLen + int64(pauseWidths/width(q.channel.Band))).within(held)
	for {
		s.envelope.measure(s.history, q.window, q.channel)
		on, off, ok := s.envelope.levels(q.active)
		if !ok {
			return
		}
		pulses := s.newPulses(q, q.window, on, off)
		if len(pulses) == 0 {
			return
		}
		pause := s.envelope.longestPause(pulses, q.channel)
		needed := q.window
		for train, rest := nextTrain(pulses, pause); train != nil; train, rest = nextTrain(rest, pause) {
			if when := extent(train); when.overlaps(q.active) {
				needed = span{min(needed.from, when.from-pause), max(needed.to, when.to+pause)}
			}
		}
		needed = needed.within(held)
		if needed == q.window {
			return
		}
		if needed.from < q.window.from {
			needed.from -= q.window.len() / 2
		}
		if needed.to > q.window.to {
			needed.to += q.window.len() / 2
		}
		q.window = needed.within(held)
	}
}

// newPulses returns the pulses in a part of an inquiry's window that no claim explains.
func (s *Scanner) newPulses(q *inquiry, part span, on, off float64) []span {
	return slices.DeleteFunc(s.envelope.findPulses(part, on, off), func(pulse span) bool {
		return s.claims.explains(pulse, q.channel.slack(), q.channel.Band, s.envelope.mean(pulse)-s.envelope.noise)
	})
}

// search reads the strongest bursts in a part of an inquiry's window, and then looks for
// weaker ones between them.
func (s *Scanner) search(q *inquiry, part span, depth int) {
	const maxDepth = 2 // each reaches skirtRatio further down
	on, off, ok := s.envelope.levels(part.within(q.active))
	if !ok {
		return
	}
	// The pulses of this depth stay in place while those of the next are found after them.
	all := s.envelope.pulses
	pulses := s.newPulses(q, part, on, off)
	deeper := depth < maxDepth && off > 2*s.envelope.noise
	if deeper { // A burst that is near this depth's threshold would be found in pieces.
		pulses = s.envelope.withoutWeak(pulses, on/weakRatio)
	}
	if len(pulses) == 0 {
		return
	}
	s.envelope.pulses = pulses[len(pulses):]
	pause := s.envelope.longestPause(pulses, q.channel)
	guard := q.channel.slack()
	deeper = deeper && cap(s.envelope.pulses) > 0
	quietFrom := part.from
	for train, rest := nextTrain(pulses, pause); train != nil && q.pending.len() == 0; train, rest = nextTrain(rest, pause) {
		when := extent(train)
		if deeper {
			s.search(q, span{quietFrom, when.from - guard}, depth+1)
		}
		quietFrom = when.to + guard
		if when.overlaps(q.active) {
			s.settle(q, train, pause)
		}
	}
	if deeper && q.pending.len() == 0 {
		s.search(q, span{quietFrom, part.to}, depth+1)
	}
	s.envelope.pulses = all
}

// settle deals with a train of pulses: it reads it if it has ended, and otherwise leaves
// it pending, unless it has outlasted the history.
func (s *Scanner) settle(q *inquiry, train []span, pause int64) {
	when := extent(train)
	ended := s.ending || when.to+pause <= s.history.written
	outlasts := s.history.written-when.from >= int64(s.config.MaxLen)
	switch {
	case ended && !outlasts && s.watch.isOvershadowed(q.bin, when.from/rowLen):
		q.pending, q.resume = when, s.history.written+quietRows*rowLen
	case ended && (s.isCut(when, q.channel) || s.config.Behind != nil && s.config.Behind()):
		s.drop(when, q.channel)
	case ended && when.len() < int64(s.config.MaxLen):
		s.readTrain(train, q.channel, 0, true)
	case outlasts:
		s.readOutlasting(q, train, ended)
	default:
		q.pending, q.resume = when, when.to+pause
	}
}

// isCut reports whether samples were lost at either end of a burst.
func (s *Scanner) isCut(when span, c channel) bool {
	slack := c.slack()
	held := s.history.held()
	return s.cutBefore && when.from < s.history.oldest+slack || s.cutAfter && when.to > held.to-s.padding-slack
}

// drop counts a burst that is not to be read.
func (s *Scanner) drop(when span, c channel) {
	s.viewWhole(when)
	if isSpur := s.claim(Burst{Start: when.from, End: when.to}, c); !isSpur && s.config.mayWant(c.Band) {
		s.stats.Dropped++
	}
}
