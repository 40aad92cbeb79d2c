package frontend

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
)

// A search is what a [Receiver] needs to look for its signal.
type search struct {
	survey   *survey.Survey
	schedule schedule
	look     look // that the survey is on, if it is not done
	credit   int  // work that has been earned and not yet done

	best          candidate // so far, if hasBest
	passOtherwise bool
	hasBest       bool
	reach         float64   // how far from the mixer the signal may be found again
	spectrum      []float64 // of the look that first found the signal or, until then, the latest
}

// A candidate is a finding that may end a search.
type candidate struct {
	survey.Finding
	look  look    // in which it was found
	since int64   // frame of the input from which its kind and rate have been the best
	reach float64 // how far its neighbours let it move
}

// advanceSearch does the work that has been earned. It reports whether that has
// ended the search, or released any frames.
func (r *Receiver) advanceSearch() bool {
	s := &r.search
	for r.status.State == Searching && r.release == 0 {
		if r.closed || r.offline {
			s.credit = math.MaxInt32
		}
		if s.survey.Done() && !r.beginLook() {
			s.credit = min(s.credit, 0) // work is not saved up
			return false
		}
		s.credit = s.survey.Advance(s.credit)
		if r.isFull() { // The input has outrun the search, so this look must be the last.
			s.survey.Stop()
			s.look.last = true
		}
		if s.survey.Done() {
			r.endLook()
		} else if !r.closed && !r.offline {
			return false
		}
	}
	return true
}

// beginLook starts the survey on the next look, and reports whether one is due.
func (r *Receiver) beginLook() (due bool) {
	s := &r.search
	if r.closed && r.holding() == 0 && r.chain == nil {
		return false
	}
	s.look, due = s.schedule.next(r.position, r.position+int64(r.holding()), r.closed)
	if !due {
		return false
	}
	r.compact() // the frames must not move during the survey
	frameLen, request := r.config.frameLen(), r.request()
	request.Series = s.look.series
	s.survey.Start(r.held[int(s.look.from-r.position)*frameLen:int(s.look.to-r.position)*frameLen], request)
	return true
}

// request returns what to look for: what the config asks or, once found, that signal again.
func (r *Receiver) request() survey.Request {
	request := r.config.request()
	if s := &r.status; s.Found && r.follower != nil {
		request.Rate, request.Center, request.HasCenter = s.Signal.SymbolRate, s.Frequency, true
		request.Symmetry = r.follower.symmetry
	}
	return request
}

// endLook acts on what the survey has found.
func (r *Receiver) endLook() {
	s, found := &r.search, r.search.survey.Found()
	if !r.status.Found {
		s.spectrum = append(s.spectrum[:0], s.survey.Spectrum()...)
	}
	if len(found) > 0 && (found[0].Sure || !r.config.FindKind) && r.isWanted(found[0]) {
		r.consider(found[0], found[1:])
	}
	switch {
	case s.look.last && s.passOtherwise && r.PassThrough():
	case s.hasBest && (s.look.last || r.isConvinced()):
		r.take(s.best)
	case s.look.last:
		r.overflow()
	}
}

// isWanted reports whether a finding is near enough to where the signal should be.
// Unless this is the last look, a longer one may show a signal that is nearer.
func (r *Receiver) isWanted(f survey.Finding) bool {
	request := r.request()
	away := math.Abs(dsp.Wrap(f.Center - request.Center))
	if r.status.Found {
		return away <= r.search.reach
	}
	placed := request.HasCenter || request.Kind == Baseband && !request.AnyKind
	return !placed || r.search.look.last || away <= f.Width/2
}

// consider keeps a finding if it is the best so far.
func (r *Receiver) consider(f survey.Finding, neighbours []survey.Finding) {
	s := &r.search
	if s.hasBest && !r.prefers(f, s.best.Finding) {
		return
	}
	since := s.look.to
	if s.hasBest && f.Kind == s.best.Kind && f.SameRate(s.best.Finding) {
		since = s.best.since
	}
	s.best, s.hasBest = candidate{Finding: f, look: s.look, since: since, reach: 1}, true
	if r.config.HasCenter {
		s.best.reach = centerReach * f.Width
	}
	for _, neighbour := range neighbours {
		s.best.reach = min(s.best.reach, math.Abs(dsp.Wrap(neighbour.Center-f.Center))/2)
	}
}

// prefers reports whether a finding should replace an earlier one. Of two different signals,
// the one nearer a stated centre is wanted, however much clearer the other is.
func (r *Receiver) prefers(f, earlier survey.Finding) bool {
	if c := r.config; c.HasCenter && !f.Rivals(earlier) {
		return math.Abs(dsp.Wrap(f.Center-c.Center)) < math.Abs(dsp.Wrap(earlier.Center-c.Center))
	}
	return f.Supersedes(earlier)
}

// isConvinced reports whether the best finding should end the search. The more there was
// to find, the more it must show, as a preamble or a spur has lines at many rates. What
// is held meanwhile is not lost.
func (r *Receiver) isConvinced() bool {
	best, request := r.search.best, r.request()
	switch {
	case request.Rate != 0 && !request.AnyKind:
		// Only the carrier's line tells π/4-QPSK from QPSK, and a longer look may show it.
		symbols := float64(r.search.look.to-r.search.look.from) * request.Rate
		return best.Sure && (best.Kind != Linear || best.Measured || r.status.Found || symbols >= shortSymbols)
	case best.Decisive():
		return true
	case !request.AnyKind && (best.Kind == Linear || best.Kind == OQPSK) && best.Plain():
		return true
	}
	return (best.Passed || best.Plain()) && r.search.look.to-best.since >= rivalWait
}

// take tunes to a candidate.
func (r *Receiver) take(c candidate) {
	if !r.status.Found {
		r.search.reach = c.reach
	}
	r.retune(c.Finding)
	if r.fixes != nil && r.follower != nil {
		middle := float64(c.look.from+c.look.to) / 2
		r.fixes(fix{middle, r.status.Frequency, max(tolerance(c.Finding), coarseTolerance*c.SymbolRate), middle}, false)
	}
}

// overflow makes room after a search of the whole look-ahead has failed. It keeps the
// later half, in which a signal may have begun.
func (r *Receiver) overflow() {
	frames, ended := r.search.schedule.most/2, r.closed && r.search.look.to == r.position+int64(r.holding())
	if ended {
		frames = r.holding()
	}
	if r.chain == nil {
		r.played += frames * r.config.frameLen()
		r.position += int64(frames)
		r.status.Skipped = r.position
		return
	}
	// A band of the right width is likelier than the expected place, lines or not.
	s := &r.status
	centre, guessed := r.search.survey.Guess()
	if guessed && r.follower != nil && !s.Found && !r.config.HasCenter && math.Abs(dsp.Wrap(centre-s.Frequency)) > guessTolerance*s.Signal.SymbolRate {
		s.Frequency, s.Signal.Center = centre, centre
		r.follower.jump(centre)
	}
	r.release, r.playCredit = frames, 0 // This tick has had its work.
	if ended {
		s.State = Following
	}
	if ended && r.follower != nil {
		r.follower.resume(0)
	}
}

// tolerance returns how far the mixer may be from a finding's centre.
func tolerance(f survey.Finding) float64 {
	switch {
	case f.Kind == FM: // Its data moves its mean frequency, as far as to either tone.
		return max(fmTolerance*f.SymbolRate, f.Width/8)
	case f.Kind == OOK:
		return fmTolerance * f.SymbolRate
	case f.Measured:
		return fineTolerance * f.SymbolRate
	}
	return coarseTolerance * f.SymbolRate
}

// retune moves the mixer to a signal that was found, unless it is there already.
func (r *Receiver) retune(f survey.Finding) {
	s := &r.status
	if f.Kind == Baseband {
		f.Center = 0
	}
	target := f.Center + Signal(f.Signal).MixerOffset()
	rest := r.config.Rest * f.SymbolRate
	if !s.Found && r.outputs == 0 {
		// A centre that was only asked for is no place to stay; 0 is, as it needs no mixer.
		s.Frequency = target
		if f.Kind == Linear && !f.Measured { // A fade can move the skirts by an alias of 8-PSK.
			rest = max(rest, skirtTolerance*f.SymbolRate)
		}
		if math.Abs(target) <= max(tolerance(f), rest) {
			s.Frequency = 0
		}
		r.rebuild(Signal(f.Signal))
	}
	resting := s.Frequency == 0 && math.Abs(target) <= rest
	moved := !resting && r.hasMoved(f, dsp.Wrap(target-s.Frequency))
	if moved && r.follower != nil {
		s.Frequency += dsp.Wrap(target - s.Frequency)
		r.follower.jump(s.Frequency)
	}
	switch p := r.follower; {
	case p == nil || f.Measured:
	case s.Found && !moved:
		p.patience = min(2*p.patience, maxPatience)
	default:
		p.patience = 2 * survey.MaxMeterWindow
	}
	r.accept(f)
}

// hasMoved reports whether a finding that is some way from the mixer shows that the carrier is there.
func (r *Receiver) hasMoved(f survey.Finding, away float64) bool {
	rates := math.Abs(away) / f.SymbolRate
	if r.status.Found && f.Kind == FM && !r.config.Complex && !f.Passed { // Only a trial finds the centre of audio tones.
		return false
	}
	if r.status.Found && f.Kind == Linear && rates < maxAlias {
		// A short burst often shows only its skirts, or an alias of its carrier: a constellation
		// that turns by an eighth each symbol may look the same.
		alias := math.Abs(math.Remainder(rates, 1.0/8)) < 2*fineTolerance
		if alias || !f.Measured && rates < maxAlias/2 {
			return false
		}
	}
	return math.Abs(away) > max(tolerance(f), coarseTolerance*f.SymbolRate)
}

// rebuild suits the chain to a signal, before anything has been tuned.
func (r *Receiver) rebuild(s Signal) {
	c := &r.config
	if c.FindKind {
		c.Kind, c.FindKind = s.Kind, false
		c.Blank = c.Blank && s.Kind != Baseband
	}
	if c.SamplesPerSymbol != 0 {
		s.SymbolRate = 1 / c.SamplesPerSymbol
	} else {
		sps := 1 / s.SymbolRate
		r.search.schedule = newSchedule(sps, c.SampleRate, min(r.search.schedule.most, framesFor(aheadSymbols, sps)))
	}
	if r.chain == nil || c.planFor(s) != r.chain.Plan || s.Pi4 {
		r.build(s)
	}
	if r.follower != nil {
		r.follower.jump(r.status.Frequency)
	}
}

// accept ends a search.
func (r *Receiver) accept(f survey.Finding) {
	s := &r.status
	if !s.Found {
		s.Found, s.Signal, s.Drift = true, Signal(f.Signal), Band{s.Frequency, s.Frequency}
		if r.follower != nil {
			r.follower.symmetry = f.Symmetry
		}
	}
	r.search.hasBest = false
	r.tuneTo(s.Frequency)
	s.State, r.release, r.chain.lead = Following, 0, f.Input
	r.playCredit = 0 // This tick has had its work, and later stages are made at the first output.
	if r.follower != nil {
		r.follower.resume(f.Window)
	}
}
