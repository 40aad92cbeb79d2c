package detect

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/vec"
)

// A presence tells blocks of a signal from Gaussian noise by the sizes of their symbols,
// which need no carrier and no decisions. It is Wald's sequential test, so a clear signal
// is recognized from a dozen symbols.
type presence[T vec.Sample] struct {
	odds           [presenceBins]float32 // the log-likelihood of the signal over noise, by a symbol's size
	scale          float64               // from that size to its bin, at the level of the signal that was learned
	mean, variance float64               // of the odds of its symbols
}

// learn takes symbols of the signal.
func (p *presence[T]) learn(y []T) {
	var counts [presenceBins]float64
	var memory [longLen / pieceLen]float64
	scales := memory[:0]
	for at := 0; at < len(y); at += pieceLen {
		piece := y[at:min(at+pieceLen, len(y))]
		scales = append(scales, binScale(piece))
	}
	slices.Sort(scales)
	p.scale = scales[len(scales)/2] // which no spike sets
	for _, v := range y {
		counts[binOf(v, p.scale)]++
	}
	// within returns the share of noise of unit power that is smaller than a bin's lower edge.
	within := func(bin int) float64 {
		size := float64(bin) * presenceReach / presenceBins
		switch {
		case bin == presenceBins:
			return 1
		case vec.Width[T]() == 1:
			return math.Erf(size / math.Sqrt2)
		}
		return 1 - math.Exp(-size*size)
	}
	var squares float64
	p.mean = 0
	for bin := range counts {
		around := counts[max(bin-1, 0)] + counts[min(bin+1, presenceBins-1)]
		share := ((1-2*binSpread)*counts[bin] + binSpread*around) / float64(len(y))
		odds := math.Log(fadedShare + (1-fadedShare)*share/(within(bin+1)-within(bin)))
		p.odds[bin] = float32(odds)
		p.mean += odds * counts[bin] / float64(len(y))
		squares += odds * odds * counts[bin] / float64(len(y))
	}
	p.variance = squares - p.mean*p.mean
}

// test reports whether y holds the signal. If it cannot tell, it returns the answer from before.
// Each piece has its own level, and a bounded say against the signal, so that a spike spoils only that piece.
func (p *presence[T]) test(y []T, before bool) bool {
	var sum float32
	for at := 0; at < len(y); at += pieceLen {
		piece := y[at:min(at+pieceLen, len(y))]
		scale := binScale(piece)
		sum = max(sum, -presenceOdds)
		for _, v := range piece {
			sum += p.odds[binOf(v, scale)]
			if sum > presenceOdds {
				return true
			}
		}
	}
	// Noise is not declared early, as a block may end in the signal.
	return before && sum > -presenceOdds
}

// edge walks through a history from one place towards another, forwards or backwards, and returns the likeliest place
// at which it meets the signal. That is where it started, unless it is plain that there was no signal there.
func (p *presence[T]) edge(h *history[T], from, towards int64) int64 {
	step, behind := int64(1), int64(0)
	if towards < from {
		step, behind = -1, 1
	}
	edge, sum, least := from, float32(0), float32(-presenceOdds)
	for at := from; at != towards && sum < least+2*presenceOdds; at += step {
		sum += p.odds[binOf(h.ring[h.index(at-behind)], p.scale)]
		if sum < least {
			edge, least = at+step, sum
		}
	}
	return edge
}

// hasDrifted reports whether a block is plainly less like the signal than the symbols that were learned, as it is when the noise has risen.
func (p *presence[T]) hasDrifted(y []T) bool {
	var sum float32
	scale := binScale(y)
	for _, v := range y {
		sum += p.odds[binOf(v, scale)]
	}
	n := float64(len(y))
	return float64(sum) < n*p.mean-driftSigmas*math.Sqrt(n*p.variance)
}

// binScale returns the factor from the size of a symbol of y to its bin.
func binScale[T vec.Sample](y []T) float64 {
	return presenceBins / presenceReach / math.Sqrt(vec.Dot(y, y)/float64(len(y))+1e-30)
}

func binOf[T vec.Sample](v T, scale float64) int {
	return max(0, min(int(math.Sqrt(vec.Power(vec.Complex(v)))*scale), presenceBins-1))
}
