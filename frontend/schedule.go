package frontend

import (
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
)

// A look is a run of the input's frames that is surveyed.
type look struct {
	from, to int64
	series   survey.Series
	last     bool // there is no room for a longer one, or no more input
}

// A schedule says which of the held frames are surveyed. Short looks overlap along the
// input, and find bursts. Whole looks take all that is held each time that it doubles,
// and find narrow or weak signals. Lengths are in frames.
type schedule struct {
	first, most int // lengths of the first whole look and of the longest, which is the look-ahead
	short, hop  int // length of a short look, and the step from one to the next

	nextWhole int   // length of the next whole look
	nextShort int64 // frame of the input at which the next short look ends
}

// newSchedule returns the schedule for a number of samples a symbol, or 0 if that is
// not known, and a look-ahead.
func newSchedule(sps, sampleRate float64, lookAhead int) schedule {
	s := schedule{first: firstLook, short: shortLook, most: lookAhead}
	if sps != 0 {
		s.first, s.short = framesFor(firstSymbols, sps), framesFor(shortSymbols, sps)
	}
	s.first, s.short = min(s.first, s.most), min(s.short, s.most)
	s.hop = max(s.short/2, dsp.FloorPow2(sampleRate/searchesASecond))
	s.restart(0)
	return s
}

// framesFor returns a power of two of frames that holds a number of symbols.
func framesFor(symbols, sps float64) int {
	return dsp.CeilPow2(int(min(symbols*sps, maxDefaultLookAhead)))
}

// lookAhead returns the most frames that a stream's search looks at.
func (c Config) lookAhead() int {
	switch sps := c.SamplesPerSymbol; {
	case c.LookAhead != 0:
		return c.LookAhead
	case sps == 0:
		return findingValues / dsp.Width(c.Complex)
	default:
		return min(framesFor(aheadSymbols, sps), max(statedValues/dsp.Width(c.Complex), int(minAheadSymbols*sps)))
	}
}

// restart begins a search at a frame of the input.
func (s *schedule) restart(position int64) {
	s.nextWhole, s.nextShort = s.first, position+int64(s.short+s.hop)
}

// next returns the next look that is due, when the frames from one position to another
// are held. If the input has ended, every look is due.
func (s *schedule) next(from, to int64, ended bool) (_ look, due bool) {
	wholeEnd := from + int64(s.nextWhole)
	switch {
	case s.nextShort <= min(to, wholeEnd):
		end := max(s.nextShort, min(from+int64(s.short), to))
		s.nextShort = end + int64(s.hop)
		return look{from: max(end-int64(s.short), from), to: end, series: survey.ShortLooks}, true
	case wholeEnd < to || wholeEnd == to && !ended:
		if s.nextWhole == s.most {
			return look{from: from, to: wholeEnd, series: survey.LongLooks, last: true}, true
		}
		s.nextWhole = min(2*s.nextWhole, s.most)
		return look{from: from, to: wholeEnd}, true
	case ended && to-from > int64(s.short) && s.nextShort < to+int64(s.hop):
		s.nextShort = to + int64(s.hop)
		return look{from: to - int64(s.short), to: to}, true
	}
	return look{from: from, to: to, last: true}, ended
}
