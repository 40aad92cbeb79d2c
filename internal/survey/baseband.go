package survey

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A rateSearch finds the symbol rate of a real baseband signal, from the line in its
// squared derivative. Every transition adds to that line in phase, so it is the strongest
// even if the data repeats and has many lines of its own.
//
// The signal's bandwidth is unknown, so the search tries a cutoff at every half octave.
// The two of one octave give two real signals, which share their transforms as I and Q.
type rateSearch struct {
	source  dsp.Channel
	rates   dsp.Band // that are sought
	top     float64  // the present octave's upper cutoff
	stretch *extractor

	levelled bool    // the stretch's level has been evened out
	lines    [2]line // of each cutoff, in cycles a sample of the stretch
	refused  [2]line // likewise, from before levelling

	best, bestLevelled line // so far, in cycles a sample of the source

	kind      Kind
	proposals [maxProposals]line // the clearest lines, best among them or not; unused ones have no margin
	tried     int                // of those
}

// searchRate looks for symbols of a kind in a real signal, within a range of rates.
func (s *Survey) searchRate(kind Kind, source dsp.Channel, rates dsp.Band) {
	s.rate = rateSearch{kind: kind, source: source, rates: rates, top: 2 * min(0.5, 4*rates.High), stretch: s.rate.stretch}
	s.then((*Survey).nextOctave, (*Survey).proposeBest, (*Survey).nextProposal)
}

// result returns the line at the symbol rate, or a margin of 0.
func (r *rateSearch) result() line {
	if r.best.margin == 0 {
		return r.bestLevelled
	}
	return r.best
}

// cutoff returns the octave's upper cutoff for rail 0, and its lower one for rail 1, in
// cycles a sample of the stretch.
func (r *rateSearch) cutoff(rail int) float64 {
	return r.top * r.stretch.ratio * [2]float64{1, 1 / math.Sqrt2}[rail]
}

// nextOctave goes down an octave, if the rates and the source's length allow.
func (s *Survey) nextOctave() {
	r := &s.rate
	r.top /= 2
	if r.top <= r.rates.Low/2 || float64(r.source.Len()) < minStretch*dsp.PlanFor(1.5*r.top).Ratio {
		return
	}
	s.work += r.stretch.begin(r.source, 0, 1.5*r.top)
	s.then((*Survey).extractOctave, (*Survey).nextOctave)
}

func (s *Survey) extractOctave() {
	work, done := s.rate.stretch.advance()
	s.work += work
	switch {
	case !done:
		s.then((*Survey).extractOctave)
	case len(s.rate.stretch.samples) >= minStretch/2:
		s.rate.levelled, s.rate.refused = false, [2]line{}
		s.then((*Survey).differentiate, (*Survey).seekEdgeLines, (*Survey).retryLevelled)
	}
}

// retryLevelled looks for a burst in louder noise.
func (s *Survey) retryLevelled() {
	r := &s.rate
	r.levelled, r.refused = true, r.lines
	s.then((*Survey).levelOctave, (*Survey).seekEdgeLines)
	if r.lines != [2]line{} { // whose test has taken the tones out of the shaped stretch
		s.then((*Survey).differentiate)
	}
}

func (s *Survey) levelOctave() { s.cyclic.level(levelSpan / (2 * s.rate.cutoff(0))) }

func (s *Survey) differentiate() {
	s.cyclic.load(s.rate.stretch.samples)
	s.cyclic.differentiate(s.rate.cutoff(0), s.rate.cutoff(1))
}

// seekEdgeLines finds each cutoff's line, and has it tested if it may be the best.
func (s *Survey) seekEdgeLines() {
	r := &s.rate
	s.cyclic.squareRails()
	for rail := range r.lines {
		cutoff, within := r.cutoff(rail), r.rates.Times(r.stretch.ratio)
		within.High = min(within.High, 1.5*cutoff)
		r.lines[rail] = line{}
		if max(within.Low, cutoff/8) <= within.High {
			lines := s.cyclic.railLines(rail, within)
			r.propose(r.inSourceUnits(fundamental(lines, cutoff/8)))
			r.lines[rail] = fundamental(significant(lines), cutoff/8)
		}
	}
	if r.improves(0) || r.improves(1) {
		s.then((*Survey).keepEdgeLines)
		if r.levelled {
			s.then((*Survey).levelOctave)
		}
		s.then((*Survey).differentiateWithoutTones)
	}
}

// inSourceUnits returns a line of the stretch as the source has it.
func (r *rateSearch) inSourceUnits(l line) line {
	slope := r.stretch.peak / r.stretch.ratio
	return line{l.frequency / r.stretch.ratio, l.amplitude * slope * slope, l.margin}
}

// improves reports whether a rail's line is likelier to be the symbol rate than the best so far.
func (r *rateSearch) improves(rail int) bool {
	l, wider := r.inSourceUnits(r.lines[rail]), r.best
	switch {
	case l.margin < 1:
		return false
	case r.levelled && r.best.margin > 0:
		return false
	case r.levelled: // Levelling would raise the little that is left of tones, so their line stays refused.
		return l.margin > r.bestLevelled.margin && !sameRate(r.refused[rail].frequency, r.lines[rail].frequency)
	}
	// A wider band has more noise, which may leave only one line of a comb showing.
	return l.amplitude > wider.amplitude ||
		wider.margin < combMargin && l.margin > ampleMargin*wider.margin && isHarmonic(wider.frequency, l.frequency)
}

// differentiateWithoutTones is differentiate without the spectrum's strongest few peaks.
func (s *Survey) differentiateWithoutTones() {
	c := &s.cyclic
	bins := c.spectrum[:int(s.rate.cutoff(0)*float64(len(c.spectrum)))]
	for range tonesRemoved {
		top, most := 0, float32(0)
		for k, v := range bins {
			if power := dsp.Power(v) * float32(k) * float32(k); power > most {
				top, most = k, power
			}
		}
		reach := toneReach * len(c.spectrum) / c.length
		clear(bins[max(top-reach, 0):min(top+reach+1, len(bins))])
		s.work += 2 * len(bins)
	}
	c.differentiate(s.rate.cutoff(0), s.rate.cutoff(1))
}

// keepEdgeLines keeps the lines that have outlasted the tones, and so are not their beats.
func (s *Survey) keepEdgeLines() {
	r := &s.rate
	s.cyclic.squareRails()
	for rail, l := range r.lines {
		if !r.improves(rail) {
			continue
		}
		left := fundamental(significant(s.cyclic.railLines(rail, dsp.Band{Low: l.frequency, High: l.frequency})), 0)
		switch own := r.inSourceUnits(l); {
		case left.amplitude <= minSurviving*l.amplitude:
		case r.levelled:
			r.bestLevelled = own
		default:
			if sameRate(own.frequency, r.best.frequency) {
				own.margin = max(own.margin, r.best.margin)
			}
			own.amplitude = max(own.amplitude, r.best.amplitude) // which a later line has to beat
			r.best = own
		}
	}
}

// propose lists a line for trial, if it is among the clearest.
func (r *rateSearch) propose(l line) {
	place := &r.proposals[0]
	for i := range r.proposals {
		p := &r.proposals[i]
		if sameRate(p.frequency, l.frequency) {
			place = p
			break
		}
		if p.margin < place.margin {
			place = p
		}
	}
	if l.margin > place.margin {
		*place = l
	}
}

// proposeLate lists a rate that has no line of its own, once the trials have begun.
func (r *rateSearch) proposeLate(rate float64) {
	for i, p := range r.proposals {
		if p.margin == 0 || i == len(r.proposals)-1 && i >= r.tried {
			r.proposals[i] = line{frequency: rate, margin: weakMargin}
		}
		if sameRate(r.proposals[i].frequency, rate) {
			return
		}
	}
}

// proposeBest makes sure that the best line is tried.
func (s *Survey) proposeBest() {
	best := s.rate.result()
	best.margin *= math.MaxFloat32
	s.rate.propose(best)
}

// nextProposal has the next of the proposed rates tried, if there is one.
func (s *Survey) nextProposal() {
	r := &s.rate
	if r.tried == len(r.proposals) || r.proposals[r.tried].margin == 0 {
		return
	}
	s.work += r.stretch.begin(r.source, 0, min(2*trialStop*r.proposals[r.tried].frequency, 1))
	s.then((*Survey).extractProposal, (*Survey).try, (*Survey).addProposal, (*Survey).nextProposal)
}

func (s *Survey) extractProposal() {
	r := &s.rate
	work, done := r.stretch.advance()
	s.work += work
	if !done {
		s.then((*Survey).extractProposal)
		return
	}
	s.work += s.trial.begin(r.kind, r.stretch.samples, 1/(r.proposals[r.tried].frequency*r.stretch.ratio))
}

// addProposal lists a rate that has passed its trial, or that has the best line.
func (s *Survey) addProposal() {
	r := &s.rate
	l, best := r.proposals[r.tried], r.result()
	r.tried++
	f := Finding{Signal: Signal{Kind: r.kind, SymbolRate: l.frequency}, margin: l.margin}
	f.setTrial(&s.trial, r.stretch)
	if half := l.frequency / 2; f.Passed && r.rates.Holds(half) { // in case this line is a harmonic
		r.proposeLate(half)
	}
	if double := 2 * l.frequency; !f.Passed && l.margin > weakMargin && r.rates.Holds(double) { // Manchester code has a line at its bit rate.
		r.proposeLate(double)
	}
	switch {
	case sameRate(l.frequency, best.frequency):
		f.margin = best.margin
	case !f.Passed:
		return
	}
	if r.kind != Baseband {
		f = s.describeKeyed(f)
	}
	width := f.SymbolRate
	if f.isKeyed() {
		width = max(s.band.width, width)
	}
	s.add(s.settleBiphase(f), width)
}

// examineBaseband looks for symbols in the input as it is.
func (s *Survey) examineBaseband() {
	s.searchRate(Baseband, s.x, s.request.rates(1, dsp.Band{High: 0.5}))
}

// differentiate sets I and Q of the shaped stretch to the derivative of the loaded one,
// which is real. Each has a filter that falls from half its cutoff to nothing there.
func (c *cyclometer) differentiate(upper, lower float64) {
	n := float32(len(c.spectrum))
	fallI, fallQ := 2/(float32(upper)*n), 2/(float32(lower)*n)
	clear(c.series)
	for k := 1; float32(k) < float32(upper)*n; k++ {
		f := float32(k)
		slope := f / (n * n)
		i, q := slope*vec.Clamp(2-fallI*f, 0, 1), slope*vec.Clamp(2-fallQ*f, 0, 1)
		v := c.spectrum[k]
		c.series[k] = vec.Times(v, complex(-q, i))
		c.series[len(c.series)-k] = vec.Times(dsp.Conj(v), complex(q, -i))
	}
	c.inverse(c.shaped, c.series)
}

// squareRails transforms the squares of I and of Q of the shaped stretch, as one series.
func (c *cyclometer) squareRails() {
	rails := vec.Floats(c.shaped)
	vec.Multiply(vec.Floats(c.series), rails, rails)
	c.forward(c.bins, c.series)
}

// railLines returns the lines of one of the squares: 0 for I, or 1 for Q.
func (c *cyclometer) railLines(rail int, within dsp.Band) []line {
	from, to := c.binRange(within)
	margin := max((to-from)/floorPieces, floorBins) // that the floor is taken from
	sign := float32(1 - 2*rail)
	for k := from - margin; k < to+margin; k++ {
		up, down := *bin(c.bins, k), *bin(c.bins, -k)
		*bin(c.series, k) = complex(real(up)+sign*real(down), imag(up)-sign*imag(down))
	}
	c.work += 2 * (to - from)
	return c.findLines(c.series, within)
}

// fundamental returns the strongest of some lines, which are in rising order, from a
// frequency up. If that is one of a comb of lines nearly as strong, as sharp edges give,
// it returns the comb's first.
func fundamental(lines []line, from float64) (best line) {
	for _, l := range lines {
		if l.frequency >= from && l.amplitude > best.amplitude {
			best = l
		}
	}
	strong := func(l line) bool { return l.amplitude > harmonicShare*best.amplitude }
	strongNear := func(at, within float64) bool {
		return slices.ContainsFunc(lines, func(l line) bool { return math.Abs(l.frequency-at) < within && strong(l) })
	}
	for _, l := range lines {
		k, within := math.Round(best.frequency/l.frequency), combTolerance*l.frequency
		if k >= 2 && strong(l) && sameRate(best.frequency, k*l.frequency) &&
			strongNear(2*l.frequency, within) && strongNear(best.frequency-l.frequency, within) {
			return l
		}
	}
	return best
}

func sameRate(a, b float64) bool { return math.Abs(a/b-1) < rateTolerance }

// isHarmonic reports whether a frequency is two or more whole times another.
func isHarmonic(high, low float64) bool {
	k := math.Round(high / low)
	return k >= 2 && k <= maxHarmonic && sameRate(high, k*low)
}
