package trellis

import (
	"math"

	"github.com/deconv/deconv/constellation"
)

// A trial is one fit in the search for a channel of some length.
type trial int

// The trials, in their order. The first ones are screened on part of the excerpt.
// Each of the rest starts from the champion, which is the likeliest fit so far.
const (
	fromSpike trial = iota
	fromQuantiles
	fromMinimumPhase
	fromMaximumPhase
	fromZeroPhase
	fromShorter     // the last length's champion, with a zero after it
	fromShorterLate // and with a zero before it
	polish
	tapEarlier
	tapLater
	polishAgain // which also learns the levels, and gives a reading
	withTransitions
	withBend
	withUnfoldedBend
	withMinimumPhaseBend // A bend can leave the best linear fit far from the channel.
	withMaximumPhaseBend
	withTable // which starts from the likeliest bend
	trials
)

// A fit is a model on its way up the likelihood.
type fit struct {
	model
	score  float64 // on the blocks that it is fitted to, in nats a symbol
	blocks int     // how many those are
	rounds int     // left to go
}

// isUseful reports whether the present trial has a point.
func (s *Search) isUseful() bool {
	v, champion := &s.views[s.view], &s.champion
	hasMemory := s.length > 1
	isPromising := champion.score-v.gaussian > sourceMargin
	// A table of three levels can copy bits, and would hide the reading that has three.
	mayBend := hasMemory && isPromising && champion.size != 3 && excerptBlocks/2*v.blocks[0].samples() >= cellSamples*champion.branches
	switch s.trial {
	case fromSpike, polishAgain:
		return true
	case fromQuantiles:
		return !hasMemory && s.lattice.dims == 1 && champion.learnsItsLevels()
	case withTransitions:
		return champion.alphabet == constellation.None || isPromising && (champion.size == 3 || champion.size == 2 && hasMemory)
	case withMinimumPhaseBend, withMaximumPhaseBend:
		return mayBend && champion.size == 4
	case withBend, withUnfoldedBend, withTable:
		return mayBend
	}
	return hasMemory
}

// beginTrial sets up the present trial's fit.
func (s *Search) beginTrial() {
	v, family, champion := &s.views[s.view], &s.plan[s.family], &s.champion.model
	f := fit{model: *champion, score: math.Inf(-1), blocks: excerptBlocks / 2, rounds: polishRounds}
	if s.trial < polish {
		f.blocks, f.rounds = screenBlocks, screenRounds
	}
	switch s.trial {
	case fromSpike:
		f.model = v.start(family, centreSpike, s.length, s.lattice.dims)
	case fromQuantiles:
		f.model = v.unevenStart(family)
	case fromMinimumPhase, fromMaximumPhase, fromZeroPhase:
		f.model = v.start(family, minimumPhase+shape(s.trial-fromMinimumPhase), s.length, s.lattice.dims)
	case fromShorter, fromShorterLate:
		f.model = s.shorter.shifted(s.length, int(s.trial-fromShorter))
	case tapEarlier:
		f.model, f.rounds = champion.shifted(s.length, -1), screenRounds
	case tapLater:
		f.model, f.rounds = champion.shifted(s.length, 1), screenRounds
	case polishAgain:
		if f.learnsItsLevels() {
			f.free |= learnsLevels
		}
	case withTransitions:
		f.free |= learnsTransitions
	case withUnfoldedBend:
		copy(f.points[:], family.points)
		f.model = f.unfolded()
	case withMinimumPhaseBend, withMaximumPhaseBend:
		f.model = v.start(family, minimumPhase+shape(s.trial-withMinimumPhaseBend), s.length, s.lattice.dims)
		f.rounds = 2 * screenRounds
	case withTable:
		f.model = s.bent.model
		f.free &^= learnsBend
	}
	if s.trial.isBend() {
		f.free |= learnsTable | learnsBend
	}
	s.fit = f
}

func (t trial) isBend() bool { return withBend <= t && t < withTable }

// endTrial takes a fit that has ended, and returns the work that this took.
func (s *Search) endTrial() (work int) {
	switch t := s.trial; {
	case t == fromSpike || t == polish || t == polishAgain: // Scores on other blocks cannot be compared.
		s.champion = s.fit
	case t < polishAgain && s.fit.score > s.champion.score:
		s.champion = s.fit
	case t == withBend || t.isBend() && s.fit.score > s.bent.score:
		s.bent = s.fit
	}
	if s.trial < polishAgain || s.trial.isBend() {
		return 0
	}
	r := s.read(&s.fit.model)
	if r.Evidence > s.familyBest+growthMargin {
		s.familyBest, s.gained = r.Evidence, true
	}
	s.standings.enter(s.family, &r)
	return excerptBlocks / 2 * s.fit.passWork()
}
