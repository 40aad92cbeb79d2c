package trellis

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A Reading is one account of a signal: an alphabet, and the channel and noise that it came through.
type Reading struct {
	// Alphabet is None if the reading is of nothing.
	Alphabet constellation.Alphabet
	// View is the index of the view that it was fitted to.
	View int
	// Evidence is the log-likelihood of held-out samples, less that under Gaussian noise of
	// the same spectrum, in nats a symbol. A linear filter changes both alike, so the
	// evidence of different views can be compared.
	Evidence float64
	// SymbolErrors is the share of the symbols that is expected to be wrong.
	SymbolErrors float64

	model model
	frame frame // at the excerpt's first sample
	// The held-out log density, and that if the whitened samples were white noise.
	score, white float64
	whole        bool // every symbol of the alphabet is in use throughout, and its levels are in order
}

// Taps returns the length of the reading's channel.
func (r *Reading) Taps() int { return r.model.length }

// A Result is what a search found.
type Result struct {
	// Reading is the simplest of those that tie for the likeliest. It is the best guess even if there is no source.
	Reading
	// Source says that the reading beats every account of the signal that has no symbols.
	Source bool
	// Continuous says that the signal is plainly a source with no alphabet, or with one that noise has run together.
	Continuous bool
	// Dependent says that the signal follows from its own past, as a chirp or a square wave does.
	Dependent bool
	// Period is that of the symbols if they repeat, and otherwise 0.
	Period int
	// Alternative is another alphabet that gives an equally good account of the signal, or None.
	// Bits through 1 + D are the same data as the three levels of duobinary, and no statistic tells them apart.
	Alternative constellation.Alphabet
}

// Result returns what the last search found. It is good until the next start.
func (s *Search) Result() *Result { return &s.result }

// read scores a model on the blocks that are held out.
func (s *Search) read(m *model) Reading {
	v := &s.views[s.view]
	r := Reading{Alphabet: m.alphabet, View: s.view, model: *m, frame: v.frame, whole: m.ordered()}
	var uses [MaxBranches]float64
	var sizes sizeCorrelation
	samples := float64(excerptBlocks / 2 * v.blocks[0].samples())
	for i := 1; i < excerptBlocks; i += 2 {
		b := &v.blocks[i]
		r.score += s.lattice.score(m, b) / samples
		r.white += s.lattice.whiteScore(b) / (excerptBlocks / 2)
		if m.alphabet == constellation.None {
			continue
		}
		s.lattice.smooth(m, b)
		s.lattice.mergeBranches(m, b)
		r.SymbolErrors += s.lattice.decide(s.labels[:], m, b) / samples
		sizes.add(s.labels[:b.samples()], m.alphabet.Points())
		for label := range m.size {
			sum, _, _ := vec.Moments(s.lattice.symbol(m, label, b))
			uses[label] += real(sum) / samples
		}
	}
	r.Evidence = r.score - v.gaussian
	r.whole = r.whole && !sizes.fades()
	for _, use := range uses[:m.size] {
		r.whole = r.whole && use > leastUse/float64(m.size)
	}
	return r
}

// A sizeCorrelation measures how far the power of each symbol follows from that of the last.
type sizeCorrelation struct{ count, sum, squares, products float64 }

func (c *sizeCorrelation) add(labels []uint8, points []complex64) {
	for n, label := range labels[1:] {
		power, last := float64(dsp.Power(points[label])), float64(dsp.Power(points[labels[n]]))
		c.count++
		c.sum += power
		c.squares += power * power
		c.products += power * last
	}
}

// fades reports whether the outer levels come in runs, so that they stand for a smaller alphabet whose gain moves.
func (c *sizeCorrelation) fades() bool {
	steady := c.sum * c.sum / c.count
	return c.products-steady > fadeCorrelation*(c.squares-steady)+leastNoise*c.count
}

// standings holds the best reading so far of each family.
type standings struct {
	best [maxFamilies]Reading
	// The most evidence that each alphabet has with no channel.
	alone [constellation.APSK32 + 1]float64
	// The most evidence for a source with no alphabet: with an even density, and with any.
	even, uneven float64
}

func (t *standings) reset() { *t = standings{} }

// enter takes a reading, which is no simpler than those of its family and view before it.
func (t *standings) enter(family int, r *Reading) {
	if r.whole && r.Taps() == 1 && r.Evidence > t.alone[r.Alphabet] {
		t.alone[r.Alphabet] = r.Evidence
	}
	switch held := &t.best[family]; {
	case math.IsNaN(r.Evidence):
	case r.Alphabet == constellation.None && r.model.free&learnsTransitions == 0:
		t.even = max(t.even, r.Evidence)
	case r.Alphabet == constellation.None:
		t.uneven = max(t.uneven, r.Evidence)
	case r.whole && (held.Alphabet == constellation.None || r.Evidence > held.Evidence+growthMargin):
		*held = *r
	}
}

// most returns the most evidence that any alphabet has.
func (t *standings) most() float64 {
	most := math.Inf(-1)
	for i := range t.best {
		if r := &t.best[i]; r.Alphabet != constellation.None {
			most = max(most, r.Evidence)
		}
	}
	return most
}

// leader returns the reading that wins: of those that tie for the most evidence, the
// hint's, or else the one with the smallest alphabet. It is nil if there is none.
func (t *standings) leader(hint constellation.Alphabet) (leader *Reading) {
	least := t.most() - tieMargin
	for i := range t.best {
		r := &t.best[i]
		if r.Alphabet != constellation.None && r.Evidence >= least && (leader == nil || r.Alphabet == hint) {
			leader = r
		}
	}
	return leader
}

// of returns an alphabet's reading, or nil.
func (t *standings) of(a constellation.Alphabet) *Reading {
	for i := range t.best {
		if r := &t.best[i]; r.Alphabet == a && a != constellation.None {
			return r
		}
	}
	return nil
}

// conclude ends a search with its result.
func (s *Search) conclude() {
	s.done = true
	t, r := &s.standings, &s.result
	leader, hinted := t.leader(s.hint), t.of(s.hint)
	if leader == nil {
		return
	}
	r.Reading = *leader
	// The scores of a short excerpt are less sure.
	margin := sourceMargin * math.Sqrt(BlockLen/float64(s.views[0].blocks[0].samples()))
	// A density of any shape can copy a source that has been equalized, so it only has a veto.
	r.Source = r.Evidence > max(margin, t.even, t.uneven-margin) && r.SymbolErrors < maxSymbolErrors
	if r.SymbolErrors > doubtfulErrors && t.alone[r.Alphabet] <= max(margin, t.even) {
		r.Source = false
	}
	r.Continuous = !r.Source && t.even > max(r.Evidence-margin, plainEvidence)
	r.Dependent = s.views[r.View].local > max(r.Evidence, 0)+margin
	if r.Source {
		pattern := s.examiner.Examine(s.decodeExcerpt(leader), leader.Alphabet, leader.SymbolErrors)
		r.Period = pattern.Period
		// A channel can make up the labels that are not free, as it does of an oversampled signal.
		r.Dependent = r.Dependent || pattern.Dependent || pattern.Coded && leader.Taps() > 1
	}
	r.Source = r.Source && !r.Dependent

	switch {
	case !r.Source && hinted != nil:
		r.Reading = *hinted
	case !r.Source || !leader.model.partialResponse():
	case s.hint == constellation.PAM3 && hinted != nil && hinted.SymbolErrors < maxSymbolErrors:
		r.Reading, r.Alternative = *hinted, leader.Alphabet
	default:
		r.Alternative = constellation.PAM3
	}
}

// decodeExcerpt returns the labels of a reading's excerpt.
func (s *Search) decodeExcerpt(r *Reading) []uint8 {
	var n int
	for i := range excerptBlocks {
		b := &s.views[r.View].blocks[i]
		s.lattice.score(&r.model, b)
		s.lattice.smooth(&r.model, b)
		s.lattice.mergeBranches(&r.model, b)
		s.lattice.decide(s.labels[n:], &r.model, b)
		n += b.samples()
	}
	return s.labels[:n]
}
