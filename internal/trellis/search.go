package trellis

import (
	"math"
	"slices"

	"github.com/deconv/deconv/constellation"
)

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
	e := NewExaminer()
	s := &Search{lattice: l, viewer: newViewer(l, e), done: true, plan: make([]family, 0, maxFamilies), examiner: e}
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

// Examiner returns the search's own, which others may use between its calls.
func (s *Search) Examiner() *Examiner { return s.examiner }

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
	f.rounds--
	if !(score-f.score > converged) {
		f.rounds = 0
	}
	f.score = score
	return f.blocks * f.passWork()
}

// passWork returns the work of one pass over a block.
func (m *model) passWork() int { return (m.branches + passCost) * BlockLen }

// nextTrial moves on to the next trial that has a point, or ends the search.
func (s *Search) nextTrial() {
	for {
		s.trial++
		if s.trial == trials {
			s.nextLength()
		}
		if s.done {
			return
		}
		if s.isUseful() {
			s.beginTrial()
			return
		}
	}
}

// nextLength moves on to a longer channel, or else to the next family, view or the end.
// A channel with deep nulls shows nothing until it is tried at about its full length.
func (s *Search) nextLength() {
	isClear := s.familyBest > plainEvidence && s.standings.best[s.family].SymbolErrors < clearErrors
	isContinuous := s.standings.even > max(s.familyBest, plainEvidence)
	exhausted := !s.gained && (isClear || isContinuous)
	if s.length < s.plan[s.family].longest(s.lattice.maxStates) && !exhausted {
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
