package parzen

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// The search walks down a ladder of bandwidths, in multiples of the rule of
	// thumb, which is itself close to the widest that any density calls for.
	cvWidest    = 2.0
	cvNarrowest = 1.0 / 256
	cvRung      = 1.189207115002721 // four rungs an octave

	// Larger sets are sampled, to cvSample points in one or two dimensions and to
	// cvSampleDirect in more, where each score costs far more.
	cvSample       = 1 << 15
	cvSampleDirect = 1 << 11
)

// crossValidate returns the factor on the rule of thumb's bandwidths that gives an
// estimate of n points the least cross-validation score. It scores the Gaussian
// window: at equal standard deviation, the best bandwidths of the five shapes
// differ by a few percent.
//
// Repeated values send the score to -Inf as the bandwidth shrinks. So the search
// takes the widest local minimum, and stops at the step of quantised data.
func crossValidate(sets []Points, thumb []float64, n float64) float64 {
	dim, limit := sets[0].Dim, cvSample
	if dim > 2 {
		limit = cvSampleDirect
	}
	samples := make([]Points, len(sets))
	size, floor := 0.0, cvNarrowest
	for i, p := range sets {
		samples[i] = p.Sample(limit)
		size += float64(samples[i].Len()) / float64(len(sets))
		for k, h := range thumb {
			floor = max(floor, min(newLevels(samples[i], k).step()/h, 1))
		}
	}
	// The best bandwidth goes as N^(-1/(d+4)), which carries it from the sample to n.
	shrink, width := math.Pow(size/n, 1/float64(dim+4)), make([]float64, dim)
	score := func(factor float64) (sum float64) {
		floats.ScaleTo(width, factor/shrink, thumb)
		for _, p := range samples {
			sum += cvScore(p, width) / math.Pow(factor, float64(dim))
		}
		return sum
	}

	factor := cvWidest
	above, here := score(factor*cvRung), score(factor)
	for ; factor/cvRung >= floor; factor /= cvRung {
		below := score(factor / cvRung)
		if below > here {
			if above > here { // the vertex of the parabola through three rungs
				factor *= math.Pow(cvRung, (below-above)/(2*(above-2*here+below)))
			}
			return factor
		}
		above, here = here, below
	}
	return floor
}

// cvScore returns ∫f² - 2 mean f₋ᵢ(xᵢ), where f₋ᵢ leaves point i out, in units
// of the window's peak. Up to a constant it estimates the squared error of f.
func cvScore(p Points, width []float64) float64 {
	n, all := float64(p.Len()), whole(p)
	square := newSummer(Gaussian, width, math.Sqrt2).total(all, all) / (n * n) / math.Pow(math.Sqrt2, float64(p.Dim))
	leftOut := (newSummer(Gaussian, width, 1).total(all, all) - n) / (n * (n - 1))
	return square - 2*leftOut
}
