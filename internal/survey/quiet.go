package survey

import (
	"math"
	"slices"
)

// A quietSpectrum is the spectrum of the last look that held no signal. A burst cannot
// come or go without changing it, whatever the colour of the noise.
type quietSpectrum struct {
	power   []float32 // of each group of bins, as a share of total; empty if there is none
	total   float64
	skipped int // looks since
}

// rememberQuiet keeps the input's spectrum, if it held nothing.
func (s *Survey) rememberQuiet() {
	q, raw := &s.quiet, s.spectrum.raw
	q.power, q.total, q.skipped = q.power[:0], sumOf(raw)+tiny, 0
	if len(s.found) > 0 {
		return
	}
	for group := range slices.Chunk(raw, quietGroup) {
		q.power = append(q.power, float32(sumOf(group)/q.total))
	}
}

// matches reports whether a spectrum differs from the quiet one by no more than chance, in
// bands of every width. It reports false now and then regardless, as packets that follow
// each other closely keep the spectrum steady.
func (q *quietSpectrum) matches(s *spectrum) bool {
	if len(q.power)*quietGroup != len(s.raw) || q.skipped == maxSkipped {
		return false
	}
	for groups := 1; groups <= len(q.power); groups *= 4 {
		bins := groups * quietGroup
		// Each of the two has this variance, as neighbouring bins and segments are about half independent.
		variance := 2 / float64(bins*s.segments)
		limit := math.Exp(quietSigmas * math.Sqrt(2*variance))
		for at := 0; at+groups <= len(q.power); at += groups {
			var before float32
			for _, power := range q.power[at:][:groups] {
				before += power
			}
			ratio := sumOf(s.raw[at*quietGroup:][:bins]) / (float64(before) * q.total)
			if !(ratio < limit && ratio > 1/limit) {
				return false
			}
		}
	}
	q.skipped++
	return true
}

func sumOf(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum
}
