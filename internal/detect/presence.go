package detect

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A presence tells blocks of a signal from Gaussian noise by the sizes of their symbols,
// which need no carrier and no decisions. It is Wald's sequential test, so a clear signal
// is recognized from a dozen symbols.
type presence[T vec.Sample] struct {
	odds [presenceBins]float32 // the log-likelihood of the signal over noise, by a symbol's size
}

// learn takes symbols of the signal.
func (p *presence[T]) learn(y []T) {
	var counts [presenceBins]float64
	scale := binScale(y)
	for _, v := range y {
		counts[binOf(v, scale)]++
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
	// Some of each count is given to its neighbours, and some of the whole to noise, as the signal may fade.
	const spread, faded = 0.25, 0.1
	for bin := range counts {
		around := counts[max(bin-1, 0)] + counts[min(bin+1, presenceBins-1)]
		share := ((1-2*spread)*counts[bin] + spread*around) / float64(len(y))
		p.odds[bin] = float32(math.Log(faded + (1-faded)*share/(within(bin+1)-within(bin))))
	}
}

// test reports whether y holds the signal. If it cannot tell, it returns the answer from before.
func (p *presence[T]) test(y []T, before bool) bool {
	scale := binScale(y)
	var sum float32
	for _, v := range y {
		if sum += p.odds[binOf(v, scale)]; sum > presenceOdds {
			return true
		}
	}
	// Noise is not declared early, as a block may end in the signal.
	return before && sum > -presenceOdds
}

// binScale returns the factor from the size of a symbol of y to its bin.
func binScale[T vec.Sample](y []T) float64 {
	return presenceBins / presenceReach / math.Sqrt(vec.Dot(y, y)/float64(len(y))+1e-30)
}

func binOf[T vec.Sample](v T, scale float64) int {
	return max(0, min(int(math.Sqrt(vec.Power(vec.Complex(v)))*scale), presenceBins-1))
}
