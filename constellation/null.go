package constellation

import "math"

// A histogram counts values from -spike to spike.
type histogram [bins]int32

func (h *histogram) add(v float32) { h[max(0, min(int(v*(1/binWidth)+bins/2), bins-1))]++ }

// extremes returns the values below and above which so many of those counted lie.
func (h *histogram) extremes(count int) (low, high float64) {
	first, last := 0, bins-1
	for seen := h[first]; int(seen) <= count; seen += h[first] {
		first++
	}
	for seen := h[last]; int(seen) <= count; seen += h[last] {
		last--
	}
	return float64(first)*binWidth - spike, float64(last+1)*binWidth - spike
}

// A nullModel is the hypothesis that a stretch has no alphabet.
type nullModel struct {
	rising, falling [bins + 1]float64
	steps           [bins]step
}

// A step is a run of bins that share one density.
type step struct {
	count, width  int32
	logLikelihood float64 // of this step and all before it
}

// logLikelihood returns that of the likeliest density without an alphabet, for
// the stretch of unit power that is scale times the aligned samples.
func (m *nullModel) logLikelihood(aligned []complex64, scale float64, iq bool) float64 {
	var i, q, radii histogram
	s := float32(scale)
	for _, z := range aligned {
		i.add(s * real(z))
	}
	if !iq {
		return m.unimodal(&i, len(aligned))
	}
	for _, z := range aligned {
		q.add(s * imag(z))
		radii.add(s * float32(math.Sqrt(float64(squared(z)))))
	}
	return max(m.unimodal(&i, len(aligned))+m.unimodal(&q, len(aligned)), circular(&radii, len(aligned)))
}

// clipped returns the log likelihood of real samples under the best density with one mode beyond
// each of two limits, and one between them: that of noise which a limiter has piled up at its rails.
func (m *nullModel) clipped(aligned []complex64, scale float64, limit float32) (sum float64) {
	var parts [3]histogram
	var counts [3]int
	for _, z := range aligned {
		part := 1
		if real(z) < -limit {
			part = 0
		} else if real(z) > limit {
			part = 2
		}
		parts[part].add(float32(scale) * real(z))
		counts[part]++
	}
	for part, n := range counts {
		if n > 0 {
			sum += m.unimodal(&parts[part], n) + float64(n)*math.Log(float64(n)/float64(len(aligned)))
		}
	}
	return sum
}

// unimodal returns the log likelihood of n values under the best density that
// rises to one mode and then falls: Grenander's estimator, at the best mode.
func (m *nullModel) unimodal(h *histogram, n int) float64 {
	m.monotone(&m.rising, h, 0, 1)
	m.monotone(&m.falling, h, bins-1, -1)
	best := math.Inf(-1)
	for mode, left := range m.rising {
		best = max(best, left+m.falling[bins-mode])
	}
	return best - float64(n)*math.Log(float64(n)*binWidth)
}

// monotone sets dst[k] to Σ count·log(count a bin) for the best rising density on
// the first k bins from one end, by pooling adjacent violators.
func (m *nullModel) monotone(dst *[bins + 1]float64, h *histogram, from, direction int) {
	steps := m.steps[:0]
	for k := range bins {
		s := step{count: h[from+k*direction], width: 1}
		for len(steps) > 0 {
			last := steps[len(steps)-1]
			if last.count*s.width < s.count*last.width {
				s.logLikelihood = last.logLikelihood
				break
			}
			s.count, s.width, steps = s.count+last.count, s.width+last.width, steps[:len(steps)-1]
		}
		if s.count > 0 {
			s.logLikelihood += float64(s.count)*math.Log(float64(s.count)/float64(s.width)) - stepGain
		}
		steps, dst[k+1] = append(steps, s), s.logLikelihood
	}
}

// circular returns the log likelihood of n samples under the best density that
// depends only on the radius, less what each bin gains by chance.
func circular(radii *histogram, n int) (sum float64) {
	for k, count := range radii[bins/2:] {
		if count > 0 {
			area := math.Pi * float64(2*k+1) * binWidth * binWidth
			sum += float64(count)*math.Log(float64(count)/(float64(n)*area)) - binGain
		}
	}
	return sum
}
