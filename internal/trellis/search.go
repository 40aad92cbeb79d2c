package trellis

import (
	"math"
	"slices"

	"github.com/deconv/deconv/constellation"
)

// A trial is one fit in the search for a channel of some length.
type trial int

// The trials, in their order. The first ones are screened on part of the excerpt.
// Each of the rest starts from the champion, which is the likeliest fit so far.
const (
	fromSpike trial = iota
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

// A Search finds the likeliest reading of a signal, a little work at a time. For
// each view of the signal and each alphabet it fits longer and longer channels,
// from several starts.
type Search struct {
	lattice *Lattice
	viewer  viewer
	views   [MaxViews]view
	count   int // of views in use
	hint    constellation.Alphabet
	plan    []family // the continua, and then the alphabets

	done                 bool
	view, family, length int // where the search is
	trial                trial
	fit, champion, bent  fit
	shorter              model   // the champion of the last length
	familyBest           float64 // the most evidence of this family, in this view
	gained               bool    // this length has added to that
	sums                 sums

	standings standings
	labels    [excerptBlocks * BlockLen]uint8
	examiner  *Examiner
	result    Result
}

// NewSearch returns a search that has nothing to do.
func NewSearch(l *Lattice) *Search {
	s := &Search{lattice: l, viewer: newViewer(l), done: true, plan: make([]family, 0, maxFamilies), examiner: NewExaminer()}
	for v := range s.views {
		for b := range s.views[v].blocks {
			s.views[v].blocks[b] = newBlock(l.dims, searchMargin)
		}
	}
	return s
}

// maxFamilies is the most in a search: the continua, the alphabets and a hint.
const maxFamilies = 3 + 5 + 1

// Searches reports whether a search tries an alphabet unasked.
func Searches(a constellation.Alphabet) bool {
	return slices.Contains(alphabets[0], a) || slices.Contains(alphabets[1], a)
}

// Start begins a search of one signal, as up to [MaxViews] filters show it. It is [Search.Reset],
// and then [Search.Add] for each view.
func (s *Search) Start(hint constellation.Alphabet, views ...[]complex64) {
	s.Reset(hint)
	for _, excerpt := range views {
		s.Add(copy(s.Excerpt(), excerpt))
	}
}

// Reset forgets the last search. The hint may be None. Otherwise the next search tries
// it too, if it has at most [MaxBranches] points, and it wins a tie.
func (s *Search) Reset(hint constellation.Alphabet) {
	s.count, s.hint = 0, hint
	s.done, s.result = true, Result{}
	s.plan = append(s.plan[:0], continua[s.lattice.dims-1]...)
	hinted := hint == constellation.None || len(hint.Points()) > MaxBranches
	for _, a := range alphabets[s.lattice.dims-1] {
		s.plan = append(s.plan, familyOf(a))
		hinted = hinted || a == hint
	}
	if !hinted {
		s.plan = append(s.plan, familyOf(hint))
	}
	s.standings.reset()
}

// Excerpt returns room for [ExcerptLen] samples of a view, which is good until the lattice is next used.
func (s *Search) Excerpt() []complex64 { return s.lattice.scratch(0) }

// Add takes the first n samples of [Search.Excerpt], at least [MinExcerptLen], as a view of the signal.
// Those of a real signal have no imaginary part. Of two views that do equally well, the first wins.
//
// Symbols have lighter tails than Gaussian noise through any channel. Add reports false, and
// leaves the view out, if it does not. So noise costs a search next to nothing.
func (s *Search) Add(n int) bool {
	if !s.viewer.prepare(&s.views[s.count], s.Excerpt()[:n]) {
		return false
	}
	s.count++
	s.done, s.view = false, 0
	s.beginFamily(0)
	s.beginTrial()
	return true
}

// Views returns the number that have been added.
func (s *Search) Views() int { return s.count }

// Done reports whether there is nothing left to do, so that [Search.Result] holds.
func (s *Search) Done() bool { return s.done }

// Advance does about so much work, and returns what is left of it, which is negative if
// it did more. The unit is one branch for one symbol, or a nanosecond or two with
// SIMD. It overshoots by at most 600,000, and a whole search takes 10 to 150 million.
func (s *Search) Advance(work int) (left int) {
	for work > 0 && !s.done {
		work -= s.round()
		if s.fit.rounds > 0 {
			continue
		}
		work -= s.endTrial()
		s.nextTrial()
	}
	return work
}

// Finish does all the work that is left.
func (s *Search) Finish() { s.Advance(math.MaxInt32) }

// round is one of expectation-maximization. It returns the work that it took.
func (s *Search) round() (work int) {
	f, v := &s.fit, &s.views[s.view]
	s.sums = sums{covariance: v.covariances[f.blocks-1]}
	var score float64
	for i := range f.blocks {
		b := &v.blocks[2*i]
		score += s.lattice.score(&f.model, b)
		s.lattice.smooth(&f.model, b)
		s.sums.addBranches(s.lattice, &f.model, b)
	}
	f.maximize(&s.sums)
	score /= s.sums.samples
	if f.rounds--; !(score-f.score > converged) {
		f.rounds = 0
	}
	f.score = score
	return f.blocks * f.passWork()
}

// passWork returns the work of one pass over a block.
func (m *model) passWork() int { return (m.branches + passCost) * BlockLen }

// beginTrial sets up the present trial's fit, and reports whether that trial has a point.
func (s *Search) beginTrial() bool {
	v, family, champion := &s.views[s.view], &s.plan[s.family], &s.champion.model
	f := fit{model: *champion, score: math.Inf(-1), blocks: excerptBlocks / 2, rounds: polishRounds}
	if s.trial < polish {
		f.blocks, f.rounds = screenBlocks, screenRounds
	}
	isContinuum := family.alphabet == constellation.None
	promising := s.champion.score-v.gaussian > sourceMargin
	useful := s.length > 1
	switch s.trial {
	case fromSpike, fromMinimumPhase, fromMaximumPhase, fromZeroPhase:
		f.model = v.start(family, shape(s.trial), s.length, s.lattice.dims)
		useful = useful || s.trial == fromSpike
	case fromShorter, fromShorterLate:
		f.model = s.shorter.shifted(s.length, int(s.trial-fromShorter))
	case tapEarlier:
		f.model, f.rounds = champion.shifted(s.length, -1), screenRounds
	case tapLater:
		f.model, f.rounds = champion.shifted(s.length, 1), screenRounds
	case polish:
	case polishAgain:
		if family.alphabet.Real() && f.size > 2 {
			f.free |= learnsLevels
		}
		useful = true
	case withTransitions:
		f.free |= learnsTransitions
		useful = isContinuum || promising && (f.size == 3 || f.size == 2 && useful)
	case withMinimumPhaseBend, withMaximumPhaseBend:
		f.model, f.rounds = s.bendStart(), 2*screenRounds
		useful = useful && promising && f.size == 4
	case withBend, withUnfoldedBend, withTable:
		f.model = s.bendStart()
		useful = useful && promising && f.blocks*v.blocks[0].samples() >= cellSamples*f.branches
	}
	s.fit = f
	return useful
}

// bendStart returns the start of a trial whose channel is not linear.
func (s *Search) bendStart() model {
	m := s.champion.model
	switch s.trial {
	case withUnfoldedBend:
		copy(m.points[:], s.plan[s.family].points)
		m = m.unfolded()
	case withMinimumPhaseBend, withMaximumPhaseBend:
		m = s.views[s.view].start(&s.plan[s.family], minimumPhase+shape(s.trial-withMinimumPhaseBend), s.length, s.lattice.dims)
	case withTable:
		m = s.bent.model
		m.free &^= learnsBend
		return m
	}
	m.free |= learnsTable | learnsBend
	return m
}

// endTrial takes a fit that has ended, and returns the work that this took.
func (s *Search) endTrial() (work int) {
	if s.trial == fromSpike || s.trial == polish || s.trial == polishAgain || s.trial < polishAgain && s.fit.score > s.champion.score {
		s.champion = s.fit
	}
	if s.trial == withBend || s.trial > withBend && s.fit.score > s.bent.score {
		s.bent = s.fit
	}
	if s.trial < polishAgain || s.trial >= withBend && s.trial < withTable {
		return 0
	}
	r := s.read(&s.fit.model)
	if r.Evidence > s.familyBest+growthMargin {
		s.familyBest, s.gained = r.Evidence, true
	}
	s.standings.enter(s.family, &r)
	return excerptBlocks / 2 * s.fit.passWork()
}

// nextTrial moves on to the next trial that has a point, or ends the search.
func (s *Search) nextTrial() {
	for {
		if s.trial++; s.trial == trials {
			s.nextLength()
		}
		if s.done || s.beginTrial() {
			return
		}
	}
}

// nextLength moves on to a longer channel, or else to the next family, view or the end.
// A channel with deep nulls shows nothing until it is tried at about its full length.
func (s *Search) nextLength() {
	exhausted := !s.gained && s.familyBest > plainEvidence && s.standings.best[s.family].SymbolErrors < clearErrors
	if s.length < s.plan[s.family].longest() && !exhausted {
		s.length, s.trial, s.gained, s.shorter = s.length+1, fromSpike, false, s.champion.model
		return
	}
	next := s.family + 1
	for next < len(s.plan) && s.needless(&s.plan[next]) {
		next++
	}
	switch {
	case next < len(s.plan):
		s.beginFamily(next)
	case s.view+1 < s.count:
		s.view++
		s.beginFamily(0)
	default:
		s.conclude()
	}
}

// needless reports whether a smaller alphabet reads the signal so well that a family could at best
// tie. In a later view, that is any which has plainly won the first.
func (s *Search) needless(f *family) bool {
	leader := s.standings.leader(constellation.None)
	if f.alphabet == constellation.None || f.alphabet == s.hint || leader == nil {
		return false
	}
	isClear := leader.SymbolErrors < clearErrors && 2*leader.model.size <= len(f.points)
	hasWon := leader.View < s.view && leader.model.size < len(f.points)
	return (isClear || hasWon) && leader.Evidence > max(plainEvidence, s.standings.uneven-sourceMargin)
}

func (s *Search) beginFamily(index int) {
	s.family, s.length, s.trial, s.familyBest, s.gained = index, 1, fromSpike, math.Inf(-1), false
}
