package survey

import (
	"math"
	"slices"
)

// A Series names looks of one length that follow each other along an input.
type Series int

// A look that is in a series is skipped if its spectrum is that of the last one in which
// nothing was found. That makes it cheap to wait in steady noise, whatever its colour.
const (
	Alone Series = iota
	ShortLooks
	LongLooks
)

// A quietSpectrum is the spectrum of a look that held no signal. No signal can come or go
// without changing it.
type quietSpectrum struct {
	power   []float32 // of each group of bins, as a share of total; empty if there is none
	total   float64
	skipped int // looks since
}

// isQuiet reports whether the input's spectrum rules out a signal: it is white, or as it
// was when there was none.
func (s *Survey) isQuiet() bool {
	r, p := s.request, &s.spectrum
	s.work += 8 * len(p.raw)
	level := sumOf(p.raw) / float64(len(p.raw))
	if p.lowest < maxDip*level { // In an FM receiver's audio, a burst silences the noise.
		return false
	}
	if p.matches(func(_, groups int) float64 { return level * float64(groups*quietGroup) }, 1) {
		return true
	}
	if r.Series == Alone || r.Inputs > 1 {
		return false
	}
	// Packets that follow each other closely keep the spectrum steady, so some looks are made regardless.
	q := &s.quiet[r.Series-1]
	if len(q.power)*quietGroup == len(p.raw) && q.skipped < maxSkipped && p.matches(q.sum, 2) {
		q.skipped++
		return true
	}
	s.then((*Survey).rememberQuiet)
	return false
}

// rememberQuiet keeps the input's spectrum, if it held nothing.
func (s *Survey) rememberQuiet() {
	q, raw := &s.quiet[s.request.Series-1], s.spectrum.raw
	q.power, q.total, q.skipped = q.power[:0], sumOf(raw)+tiny, 0
	if len(s.readings) > 0 {
		return
	}
	for group := range slices.Chunk(raw, quietGroup) {
		q.power = append(q.power, float32(sumOf(group)/q.total))
	}
}

// sum returns the power in a number of groups, from the first on.
func (q *quietSpectrum) sum(first, groups int) float64 {
	return sumOf(q.power[first:][:groups]) * q.total
}

// matches reports whether the spectrum differs from another by no more than chance, in
// bands of every width. estimates is 1 if the other is exact, and 2 if it is as uncertain.
func (s *spectrum) matches(other func(first, groups int) float64, estimates float64) bool {
	end := len(s.raw)/quietGroup - 1 // The groups around 0 Hz have lost the input's mean.
	for groups := 1; groups < end; groups *= 4 {
		bins := groups * quietGroup
		// Neighbouring bins, and segments that overlap, are about half independent.
		limit := math.Exp(quietSigmas * math.Sqrt(estimates*2/float64(bins*s.segments)))
		for at := 1; at+groups <= end; at += groups {
			ratio := sumOf(s.raw[at*quietGroup:][:bins]) / other(at, groups)
			if !(ratio < limit && ratio > 1/limit) {
				return false
			}
		}
	}
	return true
}

func sumOf[F float32 | float64](x []F) (sum float64) {
	for _, v := range x {
		sum += float64(v)
	}
	return sum
}
