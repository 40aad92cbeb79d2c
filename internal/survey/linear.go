package survey

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

// A linearSearch is the state of the search for PSK, QAM or offset QPSK in one band.
type linearSearch struct {
	kept     dsp.Band    // the frequencies of the stretch that may hold the signal
	samples  []complex64 // the part of the stretch that is examined
	levelled bool        // its level has been evened out
	single   bool        // the line of PSK or QAM has been found
	paired   bool        // the two lines of offset QPSK have been found

	lines     [linesABand]line
	waiting   int // of those lines, the clearest last
	candidate Finding
}

// extractLinear takes out the band with its skirts.
func (s *Survey) extractLinear() {
	r, b := s.request, s.band
	span := min(skirts*b.width, 1)
	kept := dsp.Band{Low: -span / 2, High: span / 2}
	if all := r.Searched(); !r.Complex || r.Band != (dsp.Band{}) {
		kept = dsp.Band{Low: max(kept.Low, all.Low-b.centre), High: min(kept.High, all.High-b.centre)}
	}
	s.work += s.stretch.begin(s.x, b.centre, span)
	s.linear = linearSearch{kept: kept.Times(s.stretch.ratio)}
	s.then((*Survey).extract)
}

// examineLinear looks for the lines of PSK, QAM and offset QPSK in the band's stretch.
func (s *Survey) examineLinear() {
	s.linear.samples = s.stretch.samples
	if len(s.linear.samples) >= minStretch {
		s.then((*Survey).whiten, (*Survey).seekLines, (*Survey).seekCarrierAlone)
	}
}

func (s *Survey) whiten() {
	s.cyclic.load(s.linear.samples)
	s.cyclic.whiten(s.linear.kept, s.band.width*s.stretch.ratio)
	s.linear.levelled = false
}

func (s *Survey) level() {
	s.cyclic.level(levelSpan / (s.band.width * s.stretch.ratio))
	s.linear.levelled = true
}

func (s *Survey) seekLines() {
	s.then((*Survey).retryLines)
	if s.request.wants(OQPSK) {
		s.then((*Survey).seekPair)
	}
	if s.wantsSingleLine() && len(s.linear.samples) == len(s.stretch.samples) {
		s.then((*Survey).seekRateLines)
	}
}

// wantsSingleLine reports whether PSK or QAM is wanted, which I/Q at baseband also is.
func (s *Survey) wantsSingleLine() bool { return s.request.wants(Linear) || s.request.wants(Baseband) }

// retryLines tries again if there was no line: first with the level evened out, and then
// on a shorter stretch, in which Doppler smears the lines of offset QPSK less.
func (s *Survey) retryLines() {
	l := &s.linear
	half := len(l.samples) / 2
	switch {
	case l.single || l.paired:
	case !l.levelled:
		s.then((*Survey).level, (*Survey).seekLines)
	case s.request.wants(OQPSK) && s.band.sigmas > 0 && float64(half)*s.band.width*s.stretch.ratio > minCycles:
		l.samples = loudest(s.stretch.samples, half)
		s.then((*Survey).whiten, (*Survey).seekLines)
	}
}

// linearRates returns the symbol rates that the band could hold, in cycles a sample of its stretch.
func (s *Survey) linearRates() dsp.Band {
	plausible := dsp.Band{Low: slowestRate * s.band.width, High: min(fastestRate*s.band.width, 1/MinSamplesPerSymbol)}
	return s.request.rates(s.stretch.ratio, plausible.Times(s.stretch.ratio))
}

// seekRateLines looks for lines in the squared magnitude, and has the clearest followed up.
func (s *Survey) seekRateLines() {
	lines := s.cyclic.envelopeLines(s.linearRates())
	slices.SortFunc(lines, clearestFirst)
	s.linear.waiting = copy(s.linear.lines[:], lines)
	slices.Reverse(s.linear.lines[:s.linear.waiting])
	for range s.linear.waiting {
		s.then((*Survey).followRateLine)
	}
}

// followRateLine makes a line a candidate, if the spectrum has skirts that far apart.
func (s *Survey) followRateLine() {
	s.linear.waiting--
	l, ratio := s.linear.lines[s.linear.waiting], s.stretch.ratio
	unmirrored := dsp.Band{Low: -1, High: 1}
	if reach := mirrorReach * l.frequency; !s.request.Complex {
		unmirrored = dsp.Band{Low: reach - s.band.centre*ratio, High: (0.5-s.band.centre)*ratio - reach}
	}
	centre, coherence := s.cyclic.locate(l.frequency, unmirrored)
	if coherence < minCoherence {
		return
	}
	s.linear.single = s.linear.single || l.margin >= 1
	s.linear.candidate = Finding{
		Signal: Signal{Kind: s.linearKind(), Center: s.band.centre + centre/ratio, SymbolRate: l.frequency / ratio},
		margin: l.margin, coherence: coherence,
	}
	s.tryLinear()
}

// tryLinear has the candidate tried, its carrier measured, and the result listed.
func (s *Survey) tryLinear() {
	s.then((*Survey).beginLinearTrial, (*Survey).try, (*Survey).endLinearTrial, (*Survey).measureCarrier, (*Survey).addLinear)
}

func (s *Survey) beginLinearTrial() {
	f, ratio := s.linear.candidate, s.stretch.ratio
	centred := s.cyclic.series[:len(s.linear.samples)]
	dsp.Shift(centred, s.linear.samples, 0, (s.band.centre-f.Center)*ratio)
	s.work += len(centred) + s.trial.begin(max(f.Kind, Linear), centred, 1/(f.SymbolRate*ratio))
}

func (s *Survey) endLinearTrial() {
	s.linear.candidate.setTrial(&s.trial, &s.stretch)
}

// linearKind returns the kind of a signal that has one line.
func (s *Survey) linearKind() Kind {
	if s.request.AnyKind {
		return Linear
	}
	return s.request.Kind
}

// seekPair looks for the two lines in the square of offset QPSK.
func (s *Survey) seekPair() {
	lines, rates, ratio := significant(s.cyclic.squareLines(dsp.Band{Low: -1, High: 1})), s.linearRates(), s.stretch.ratio
	slices.SortFunc(lines, clearestFirst)
	for i, weaker := range lines[:min(len(lines), 2*linesABand)] {
		for _, l := range lines[:i] {
			rate := math.Abs(l.frequency-weaker.frequency) / 2
			if !rates.Holds(rate) || max(l.amplitude/weaker.amplitude, weaker.amplitude/l.amplitude) > pairBalance {
				continue
			}
			s.linear.paired = true
			s.linear.candidate = Finding{
				Signal:   Signal{Kind: OQPSK, Center: s.band.centre + (l.frequency+weaker.frequency)/4/ratio, SymbolRate: rate / ratio},
				Measured: true, Window: MaxMeterWindow, margin: weaker.margin + l.margin,
			}
			s.tryLinear()
			return
		}
	}
}

// seekCarrierAlone takes a band for a signal at the stated rate if it shows a carrier.
// A pulse with no roll-off has no line at its rate.
func (s *Survey) seekCarrierAlone() {
	rate := s.request.Rate
	if s.linear.single || s.linear.paired || s.band.sigmas == 0 || s.band.width >= skirts*rate {
		return
	}
	s.linear.candidate = Finding{Signal: Signal{Kind: s.linearKind(), Center: s.band.centre, SymbolRate: rate}}
	s.then((*Survey).measureCarrier, (*Survey).addLinear)
}

// measureCarrier makes the candidate's centre exact, if its carrier has a line.
func (s *Survey) measureCarrier() {
	f, ratio := &s.linear.candidate, s.stretch.ratio
	s.meter.set(f.Signal, 1/(f.SymbolRate*ratio))
	s.meter.symmetry, s.meter.following = s.request.Symmetry, false
	if f.Passed { // A preamble has lines in lower powers too, which are not the carrier's.
		s.meter.symmetry = max(s.meter.symmetry, s.trial.total.symmetry())
	}
	samples := s.linear.samples
	if f.Passed && s.trial.best.symbols > MeterWindows[0]+trialBlock { // away from any preamble, whose lines mislead
		samples = s.trial.bestRun(samples, 1)
	}
	for _, window := range MeterWindows {
		x := loudest(samples, s.meter.Span(window))
		if len(x) < s.meter.Span(window) {
			return
		}
		centred := s.cyclic.series[:len(x)]
		dsp.Shift(centred, x, 0, (s.band.centre-f.Center)*ratio)
		if offset, sight := s.meter.Measure(centred, window); sight == Seen || sight == seenPi4 {
			f.Center += offset * f.SymbolRate
			if f.Passed {
				f.Symmetry = s.meter.power
			}
			f.Measured, f.Window, f.Pi4 = true, window, sight == seenPi4
			return
		}
	}
}

func (s *Survey) addLinear() {
	if f := s.linear.candidate; f.margin > 0 || f.Measured {
		s.add(f, f.SymbolRate)
	}
}
