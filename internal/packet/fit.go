package packet

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A span is the symbols from start up to, but not including, end.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// of returns the part of x that the span covers.
func (s span) of(x []complex64) []complex64 { return x[s.start:s.end] }

// near returns the part of the span within reach of symbol i or, if that is outside
// the span, of the nearest one inside.
func (s span) near(i, reach int) span {
	i = min(max(i, s.start), s.end-1)
	return span{max(i-reach, s.start), min(i+reach+1, s.end)}
}

// halves holds a burst at two samples a symbol. Symbol i is on[i+tapReach/2], and
// between[k] is half a symbol before on[k].
type halves struct{ on, between []complex64 }

func newHalves() halves {
	return halves{make([]complex64, maxWindowLen+tapReach), make([]complex64, maxWindowLen+tapReach)}
}

func (h *halves) resize(symbols int) {
	h.on, h.between = h.on[:symbols+tapReach], h.between[:symbols+tapReach]
}

// column returns, for each symbol, the sample that is so many half symbols after it.
func (h *halves) column(offset int) []complex64 {
	x := h.on
	if offset%2 != 0 {
		x = h.between
	}
	return x[(tapReach+offset+1)/2:][:len(x)-tapReach]
}

// A fitter reads one burst, whose clock is known. It alternates between deciding the
// symbols and fitting the rest to those decisions.
type fitter struct {
	iq      bool
	scouted span   // the symbols that the scout found
	raw     halves // as they were sampled
	still   halves // at unit level, without the offset or the carrier

	carrier  carrierFinder
	tracker  tracker
	solver   solver
	lastGood taps

	filtered, symbols, decisions []complex64
}

func newFitter(iq bool) *fitter {
	f := &fitter{iq: iq, raw: newHalves(), still: newHalves(), lastGood: noTaps}
	f.filtered, f.symbols, f.decisions = newSymbols(), newSymbols(), newSymbols()
	f.solver = newSolver(iq)
	if iq {
		f.carrier = newCarrierFinder()
	}
	return f
}

func newSymbols() []complex64 { return make([]complex64, maxWindowLen) }

// begin starts on n symbols, with a burst from start to end. The caller fills the results.
func (f *fitter) begin(n, start, end int) (on, between []complex64) {
	f.scouted = span{start, end}
	f.raw.resize(n)
	f.still.resize(n)
	f.filtered, f.symbols, f.decisions = f.filtered[:n], f.symbols[:n], f.decisions[:n]
	return f.raw.on, f.raw.between
}

// fitBest fills b from the likeliest alphabet, and reports whether any could be fitted.
func (f *fitter) fitBest(b *Burst) (found bool) {
	if !f.normalize() {
		return false
	}
	var best taps
	for _, a := range alphabets(f.iq) {
		frequency, ok := f.removeCarrier(a)
		if !ok {
			continue
		}
		w, burst := f.fit(a)
		grade := gradeOf(burst.of(f.symbols), burst.of(f.decisions), a, f.iq)
		if math.IsNaN(grade.Score) || found && grade.Score < b.Score+simplerScore {
			continue
		}
		found, best = true, w
		copy(b.Symbols, f.symbols)
		b.Start, b.End = max(burst.start-guardLen, 0), min(burst.end+guardLen, len(b.Symbols))
		b.Grade, b.Frequency, b.Taps = grade, frequency, w.count()
		open := grade.Opening > openEye+chanceEye/math.Sqrt(float64(burst.len()))
		b.Locked = open && isData(burst.of(f.decisions), a)
		if open { // A larger alphabet could only fit the noise.
			break
		}
	}
	if found && b.Locked {
		f.lastGood, f.carrier.lastGood = best, b.Frequency
	}
	return found
}

// normalize brings the burst to unit power and, if it is real, centres it between its
// levels. It reports false for a constant.
func (f *fitter) normalize() bool {
	x := f.scouted.of(f.raw.column(0))
	centre, power := 0.0, vec.Dot(x, x)/float64(len(x))
	if !f.iq {
		var m moments
		for _, v := range x {
			m.add(float64(real(v - x[0])))
		}
		mean, m2, m3, _ := m.central(float64(len(x)))
		skew := m3 / (2 * m2) // from the mean to the middle of two levels
		centre, power = float64(real(x[0]))+mean+skew, m2+skew*skew
	}
	if !(power > tiny) {
		return false
	}
	offset, gain := complex(float32(centre), 0), float32(1/math.Sqrt(power))
	vec.Normalize(f.raw.on, f.raw.on, offset, gain)
	vec.Normalize(f.raw.between, f.raw.between, offset, gain)
	return true
}

// removeCarrier sets the still samples, and reports false if the burst has no carrier as that alphabet.
func (f *fitter) removeCarrier(a constellation.Alphabet) (frequency float64, ok bool) {
	if f.iq {
		return f.carrier.remove(&f.still, &f.raw, f.scouted, a)
	}
	copy(f.still.on, f.raw.on)
	copy(f.still.between, f.raw.between)
	return 0, true
}

// fit sets the symbols and the decisions, and returns the taps and the burst's true span.
func (f *fitter) fit(a constellation.Alphabet) (w taps, burst span) {
	burst = f.scouted
	w = f.startingTaps(a)
	f.tracker.reset(len(f.symbols))
	for round := range rounds {
		w.apply(f.filtered, &f.still)
		f.follow(a, burst)
		if round == 1 {
			burst = f.findEnds(burst)
		}
		if round <= 1 {
			f.solver.prepare(&f.still, burst)
		}
		f.tracker.undo(f.symbols, f.decisions)
		w = f.solver.solve(f.symbols)
	}
	w.apply(f.filtered, &f.still)
	f.follow(a, burst)
	return w, burst
}

// startingTaps returns the last good taps if they do better than none.
func (f *fitter) startingTaps(a constellation.Alphabet) taps {
	if f.lastGood.count() == 1 {
		return noTaps
	}
	w := f.lastGood
	w.offset, w.ramp = 0, 0
	w.apply(f.filtered, &f.still)
	if squaredError(f.scouted.of(f.filtered), a) < squaredError(f.scouted.of(f.still.column(0)), a) {
		return w
	}
	return noTaps
}

// follow decides the filtered samples, fits the tracker to those decisions, and decides again.
func (f *fitter) follow(a constellation.Alphabet, burst span) {
	f.tracker.correct(f.symbols, f.filtered)
	constellation.Decide(f.decisions, nil, f.symbols, a)
	f.tracker.fit(f.filtered, f.decisions, burst, f.iq)
	f.tracker.correct(f.symbols, f.filtered)
	constellation.Decide(f.decisions, nil, f.symbols, a)
}

// findEnds moves each end of a span to where the errors grow.
func (f *fitter) findEnds(s span) span {
	inner := span{s.start + chunkLen/4, s.end - chunkLen/4}
	var sum float32
	for i := inner.start; i < inner.end; i++ {
		sum += dsp.Power(f.symbols[i] - f.decisions[i])
	}
	limit := edgeFactor * sum / float32(inner.len())
	return span{f.walk(inner.start, -1, limit), f.walk(inner.end-1, 1, limit) + 1}
}

// walk goes outwards from a symbol, and returns the last one up to which the squared
// errors keep below a limit on the whole. One large error counts as a few small ones.
func (f *fitter) walk(from, direction int, limit float32) (last int) {
	var sum, most float32
	last = from
	for i := from + direction; i >= 0 && i < len(f.symbols); i += direction {
		sum += max(limit-dsp.Power(f.symbols[i]-f.decisions[i]), -2*limit)
		if sum > most {
			last, most = i, sum
		}
	}
	return last
}
