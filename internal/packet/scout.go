package packet

import (
	"math"
	"slices"
)

// An extent is where a burst is, and its clock. Times are in nominal symbols.
type extent struct {
	start, end      float64
	instant, period float64 // the time of any one symbol, and from each to the next
	drift           int     // the period, in driftSteps from the nominal one
}

// A scout finds bursts by their shape, as their level says nothing: an FM receiver's
// noise is louder than its signal. Sampled at the right instants, symbols have a far
// steadier magnitude than noise has.
type scout struct {
	chunks    int
	evidence  [maxChunks][clockSteps]float32 // of symbols in each chunk, at each phase of the clock
	lastDrift int                            // of the last good burst
}

// weigh sets the evidence from the filtered window, whose samples have width values.
func (s *scout) weigh(x []float32, width int) {
	size := chunkLen * oversampling * width
	s.chunks = len(x) / size
	neutral := realDispersion
	if width == 2 {
		neutral = iqDispersion
	}
	for c := range s.chunks {
		row, chunk := &s.evidence[c], x[c*size:][:size]
		var dispersions, powers [oversampling]float64
		for phase := range oversampling {
			if width == 2 {
				dispersions[phase], powers[phase] = modulusDispersion(chunk[2*phase:])
			} else {
				dispersions[phase], powers[phase] = levelDispersion(chunk[phase:])
			}
		}
		most := slices.Max(powers[:])
		for phase, dispersion := range dispersions {
			row[2*phase] = evidence(dispersion/neutral, powers[phase]/most)
		}
		if least := slices.Min(dispersions[:]); width == 1 && least > minFourDispersion && least < maxFourDispersion {
			for phase := range oversampling {
				row[2*phase] = max(row[2*phase], fourLevelEvidence(chunk[phase:], powers[phase]))
			}
		}
		for step := 1; step < clockSteps; step += 2 {
			row[step] = (row[step-1] + row[(step+1)%clockSteps]) / 2
		}
	}
}

// evidence weighs a dispersion, given over the neutral one. That is NaN for a constant.
// A preamble may keep to two levels at any phase, so the share of the best phase's
// power counts too.
func evidence(dispersion, share float64) float32 {
	if !(dispersion < math.Inf(1) && share > 0) {
		return noEvidence
	}
	const floor = 1.0 / maxEvidence
	return float32(math.Log(share * share * (1 + floor) / (min(max(dispersion, 0), math.E) + floor)))
}

// modulusDispersion returns the variance of |x|² over its mean squared, and that mean,
// for one I/Q sample a symbol.
func modulusDispersion(x []float32) (dispersion, meanPower float64) {
	var m2, m4 float64
	for i := 0; i+1 < len(x); i += 2 * oversampling {
		power := float64(x[i]*x[i] + x[i+1]*x[i+1])
		m2, m4 = m2+power, m4+power*power
	}
	return m4*chunkLen/(m2*m2) - 1, m2 / chunkLen
}

// levelDispersion returns kurtosis - skewness² - 1, and the variance, for one real sample a
// symbol. By Pearson's inequality the first is 0 for any two levels, however offset and unbalanced.
func levelDispersion(x []float32) (dispersion, variance float64) {
	var m moments
	for i := 0; i < len(x); i += oversampling {
		m.add(float64(x[i] - x[0]))
	}
	_, m2, m3, m4 := m.central(chunkLen)
	return m4/(m2*m2) - m3*m3/(m2*m2*m2) - 1, m2
}

// fourLevelEvidence weighs one real sample a symbol as four even levels, whose dispersion is
// too near that of noise to tell much. Taken as phases, a turn for each level, they all agree.
func fourLevelEvidence(x []float32, variance float64) float32 {
	turns := float32(math.Sqrt(1.25 / variance)) // as four levels one apart have a variance of 1.25
	var along, across float32
	for i := 0; i < len(x); i += oversampling {
		phase := (x[i] - x[0]) * turns
		along, across = along+triangle(phase), across+triangle(phase+0.25)
	}
	agreement := float32(math.Sqrt(float64(along*along+across*across))) / chunkLen
	return fourLevelWeight * (agreement - neutralAgreement)
}

// triangle is a cheap stand-in for the cosine of a phase in turns, from -64 up.
func triangle(phase float32) float32 {
	phase += 64
	fraction := phase - float32(int32(phase))
	return 4*max(fraction-0.5, 0.5-fraction) - 1
}

// moments are the sums of the first four powers of some values.
type moments struct{ s1, s2, s3, s4 float64 }

func (m *moments) add(v float64) {
	square := v * v
	m.s1, m.s2, m.s3, m.s4 = m.s1+v, m.s2+square, m.s3+square*v, m.s4+square*square
}

// central returns the mean of the n values, and their moments about it.
func (m *moments) central(n float64) (mean, m2, m3, m4 float64) {
	mean, r2, r3, r4 := m.s1/n, m.s2/n, m.s3/n, m.s4/n
	square := mean * mean
	return mean, r2 - square, r3 - 3*mean*r2 + 2*mean*square, r4 - 4*mean*r3 + 6*square*r2 - 3*square*square
}

// A run is some chunks that share a straight clock.
type run struct {
	first, end   int // chunks
	phase, drift int // of the clock at chunk 0 in clockSteps, and its change in driftSteps
}

// step returns the phase of the run's clock in a chunk, in clockSteps.
func (r run) step(chunk int) int {
	return (r.phase + (r.drift*chunk+driftsAStep/2)>>driftShift) & (clockSteps - 1)
}

func (r run) extent() extent {
	slope := float64(r.drift) / driftsAStep / clockSteps // symbols a chunk
	return extent{
		start: float64(r.first * chunkLen), end: float64(r.end * chunkLen),
		instant: float64(r.phase)/clockSteps - slope/2, period: 1 + slope/chunkLen, drift: r.drift,
	}
}

// find appends the bursts to dst, as many as fit, in order of time.
func (s *scout) find(dst []extent) []extent {
	if !s.mayHoldBurst() {
		return dst
	}
	var runs [maxChunks]run
	for _, r := range s.segment(runs[:0]) {
		dst = s.split(dst, r)
	}
	return dst
}

// mayHoldBurst reports whether there would be a burst if each chunk could choose its own phase.
func (s *scout) mayHoldBurst() bool {
	var sum float32
	for c := range s.chunks {
		sum = max(sum, 0) + slices.Max(s.evidence[c][:])
		if sum >= burstEvidence {
			return true
		}
	}
	return false
}

// segment appends the runs that explain the window best, each at a fixed cost. It is
// the Viterbi algorithm, with a state for each clock and one for noise.
func (s *scout) segment(dst []run) []run {
	var totals [maxChunks + 1]float32 // of the best account of so many chunks,
	var lasts [maxChunks + 1]run      // and the run that ends there, if any does
	var scores [2*driftSteps + 1][clockSteps]float32
	var firsts [2*driftSteps + 1][clockSteps]uint8
	for c := range s.chunks {
		totals[c+1] = totals[c]
		for d := range scores {
			drift := d - driftSteps
			fresh := totals[c] - burstEvidence - driftCost*float32(max(drift-s.lastDrift, s.lastDrift-drift))
			shift := run{drift: drift}.step(c)
			for phase, score := range &scores[d] {
				if c == 0 || fresh > score {
					score, firsts[d][phase] = fresh, uint8(c)
				}
				score += s.evidence[c][(phase+shift)&(clockSteps-1)]
				scores[d][phase] = score
				if score > totals[c+1] {
					totals[c+1], lasts[c+1] = score, run{int(firsts[d][phase]), c + 1, phase, drift}
				}
			}
		}
	}
	for end := s.chunks; end > 0; end-- {
		if r := lasts[end]; r.end != 0 {
			dst, end = append(dst, r), r.first+1
		}
	}
	slices.Reverse(dst)
	return dst
}

// split appends a run's bursts. Noise within a clean run is no chance event: it parts
// two bursts whose clocks happen to agree, and whose levels and carriers need not.
func (s *scout) split(dst []extent, r run) []extent {
	var sum float32
	for c := r.first; c < r.end; c++ {
		sum += s.evidence[c][r.step(c)]
	}
	clean := sum > cleanEvidence*float32(r.end-r.first)
	part := r
	for c := r.first; c <= r.end; c++ {
		if c < r.end && (!clean || s.evidence[c][r.step(c)] > 0) {
			continue
		}
		part.end = c
		if part.end-part.first >= minChunks && len(dst) < cap(dst) {
			dst = append(dst, part.extent())
		}
		part.first = c + 1
	}
	return dst
}
