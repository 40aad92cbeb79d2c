package parzen

import (
	"math"
	"slices"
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

// crossValidate returns the bandwidth of least cross-validation score for an
// estimate of n points, given the rule of thumb for it. It scores the Gaussian
// window: at equal standard deviation, the best bandwidths of the five shapes
// differ by a few percent.
//
// Repeated values send the score to -Inf as the bandwidth shrinks. So the search
// takes the widest local minimum, and stops at the step of quantised data.
func crossValidate(sets []Points, thumb, n float64) float64 {
	dim, limit := sets[0].Dim, cvSample
	if dim > 2 {
		limit = cvSampleDirect
	}
	samples := make([]Points, len(sets))
	var size, step float64
	for i, p := range sets {
		samples[i] = p.Sample(limit)
		size += float64(samples[i].Len()) / float64(len(sets))
		step = max(step, quantum(samples[i]))
	}
	// The best bandwidth goes as N^(-1/(d+4)), which carries it from the sample to n.
	shrink := math.Pow(size/n, 1/float64(dim+4))
	score := func(h float64) (sum float64) {
		for _, p := range samples {
			sum += cvScore(p, h/shrink) * math.Pow(thumb/h, float64(dim))
		}
		return sum
	}

	floor := max(min(step, thumb), cvNarrowest*thumb)
	h := cvWidest * thumb
	above, here := score(h*cvRung), score(h)
	for ; h/cvRung >= floor; h /= cvRung {
		below := score(h / cvRung)
		if below > here {
			if above > here { // the vertex of the parabola through three rungs
				h *= math.Pow(cvRung, (below-above)/(2*(above-2*here+below)))
			}
			return h
		}
		above, here = here, below
	}
	return floor
}

// cvScore returns ∫f² - 2 mean f₋ᵢ(xᵢ), where f₋ᵢ leaves point i out, in units
// of the window's peak. Up to a constant it estimates the squared error of f.
func cvScore(p Points, h float64) float64 {
	n, all := float64(p.Len()), whole(p)
	width := slices.Repeat([]float64{h}, p.Dim)
	square := newSummer(Gaussian, width, math.Sqrt2).total(all, all) / (n * n) / math.Pow(math.Sqrt2, float64(p.Dim))
	leftOut := (newSummer(Gaussian, width, 1).total(all, all) - n) / (n * (n - 1))
	return square - 2*leftOut
}

// quantum returns the median step between distinct values in the coarsest
// coordinate that repeats most of its values, and 0 if none does.
func quantum(p Points) (step float64) {
	for k := range p.Dim {
		x := p.column(k)
		slices.Sort(x)
		x = slices.Compact(x)
		if len(x) < 2 || len(x) > p.Len()/2 {
			continue
		}
		for i := range len(x) - 1 {
			x[i] = x[i+1] - x[i]
		}
		gaps := x[:len(x)-1]
		slices.Sort(gaps)
		step = max(step, gaps[len(gaps)/2])
	}
	return step
}
