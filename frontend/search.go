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

	doubtful   survey.Finding // the best so far that was not beyond doubt
	hasDoubted bool
	reach      float64   // how far from the mixer the signal may be found again
	spectrum   []float64 // of the look that first found the signal or, until then, the latest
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
	if s.look, due = s.schedule.next(r.position, r.position+int64(r.holding()), r.closed); !due {
		return false
	}
	r.compact() // the frames must not move during the survey
	frameLen := r.config.frameLen()
	s.survey.Start(r.held[int(s.look.from-r.position)*frameLen:int(s.look.to-r.position)*frameLen], r.request())
	return true
}

// request returns what to look for: what the config asks or, once found, that signal again.
func (r *Receiver) request() survey.Request {
	request := r.config.request()
	if s := &r.status; s.Found {
		request.Rate, request.Center, request.HasCenter = s.Signal.SymbolRate, s.Frequency, true
	}
	return request
}

// endLook acts on what the survey has found.
func (r *Receiver) endLook() {
	s, found := &r.search, r.search.survey.Found()
	if !r.status.Found {
		s.spectrum = append(s.spectrum[:0], s.survey.Spectrum()...)
	}
	switch {
	case len(found) > 0 && r.isWanted(found[0]) && r.isConvincing(found[0]):
		r.take(found[0], found[1:])
	case s.look.last && s.hasDoubted:
		r.retune(s.doubtful)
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

// isConvincing reports whether a finding should end the search. If it is not, it may be
// kept in case nothing better comes.
func (r *Receiver) isConvincing(f survey.Finding) bool {
	s := &r.search
	confirmed := s.hasDoubted && f.SameRate(s.doubtful) || r.request().Rate != 0
	if s.look.last || f.Sure && (confirmed || !f.MayBeHarmonic()) {
		return true
	}
	if !s.hasDoubted || f.Beats(s.doubtful) {
		s.doubtful, s.hasDoubted = f, true
	}
	return false
}

// take tunes to a finding, and notes how far its neighbours let it move.
func (r *Receiver) take(f survey.Finding, neighbours []survey.Finding) {
	s := &r.search
	if !r.status.Found {
		if r.config.HasCenter {
			s.reach = centerReach * f.Width
		}
		for _, neighbour := range neighbours {
			s.reach = min(s.reach, math.Abs(dsp.Wrap(neighbour.Center-f.Center))/2)
		}
	}
	r.retune(f)
	if r.fixes != nil && r.follower != nil {
		middle := float64(s.look.from+s.look.to) / 2
		r.fixes(fix{middle, r.status.Frequency, max(tolerance(f), coarseTolerance*f.SymbolRate), middle}, false)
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
	if guessed && !s.Found && !r.config.HasCenter && math.Abs(dsp.Wrap(centre-s.Frequency)) > guessTolerance*s.Signal.SymbolRate {
		s.Frequency, s.Signal.Center = centre, centre
		r.follower.jump(centre)
	}
	r.release = frames
	if ended {
		s.State = Following
	}
}

// tolerance returns how far the mixer may be from a finding's centre.
func tolerance(f survey.Finding) float64 {
	switch {
	case f.Kind == FM:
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
	rest := r.config.Rest * f.SymbolRate
	if !s.Found && r.outputs == 0 {
		// A centre that was only asked for is no place to stay; 0 is, as it needs no mixer.
		s.Frequency = f.Center
		if math.Abs(f.Center) <= max(tolerance(f), rest) {
			s.Frequency = 0
		}
		r.rebuild(Signal(f.Signal))
	}
	resting := s.Frequency == 0 && math.Abs(f.Center) <= rest
	moved := !resting && math.Abs(dsp.Wrap(f.Center-s.Frequency)) > max(tolerance(f), coarseTolerance*f.SymbolRate)
	if moved {
		s.Frequency += dsp.Wrap(f.Center - s.Frequency)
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
	if r.chain == nil || c.planFor(s) != r.chain.Plan {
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
	}
	r.search.hasDoubted = false
	r.tuneTo(s.Frequency)
	s.State, r.release, r.chain.lead = Following, 0, f.Input
	if r.follower != nil {
		r.follower.resume(f.Window)
	}
}
