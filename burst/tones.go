package burst

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

// withOtherTones returns a hill of the view, widened to hold the hills that switch on whenever it
// switches off. The tones of wide FSK are hills of their own.
func (s *Scanner) withOtherTones(when span, own hill) hill {
	const (
		otherHills = 5  // that are tried
		toneRatio  = 30 // by which one tone may be weaker than another
	)
	v := &s.view
	var hills [otherHills]hill
	var scores [otherHills]float64
	var ownTone dsp.Band // through which the hill's own envelope was last taken
	others := *v
	for i, last := 0, own; i < otherHills; i++ {
		for bin := last.low; bin <= last.high; bin++ {
			others.density[bin&(bins-1)] = 0
		}
		peak, ok := others.highest(-bins/2, bins/2-1)
		if !ok || others.excess(peak)*toneRatio < v.excess(own.peak) {
			break
		}
		last = others.hillAt(peak)
		apart := math.Abs(dsp.Wrap(float64(last.peak-own.peak) * v.step))
		tone := dsp.Band{Low: -0.5, High: 0.5}.Times(max(min(apart/2, width(v.band(own))), v.step))
		if tone != ownTone {
			ownTone, s.tones[0] = tone, s.toneEnvelope(s.tones[0], when, tone, own)
		}
		s.tones[1] = s.toneEnvelope(s.tones[1], when, tone, last)
		hills[i], scores[i] = last, alternation(s.tones[0], s.tones[1])
	}
	if slices.Max(scores[:]) < partnerScore {
		return own
	}
	// Once it is known to be FSK, a third and a fourth tone need less evidence.
	whole := own
	for i, h := range hills {
		if scores[i] > partnerScore/2 {
			whole.low, whole.high = min(whole.low, h.low), max(whole.high, h.high)
		}
	}
	whole.high = min(whole.high, whole.low+bins-1)
	return whole
}

// toneEnvelope sets dst to the power round the peak of a hill of the view, through a band that is given round 0.
func (s *Scanner) toneEnvelope(dst []float32, when span, band dsp.Band, h hill) []float32 {
	frequency := s.view.frequency(h.peak)
	dst, _ = s.history.envelope(dst, when, dsp.Band{Low: frequency + band.Low, High: frequency + band.High})
	return dst
}

// alternation returns how clearly, in standard deviations, one envelope switches off whenever another switches on.
func alternation(a, b []float32) (score float64) {
	// The further apart the tones are, the more cells the sender may take from one to the other.
	for _, cells := range [...]int{2, 8, 32} {
		score = max(score, opposition(a, b, cells))
	}
	return score
}

// opposition returns how clearly, in standard deviations, a falls as b rises, over steps of a length.
func opposition(a, b []float32, step int) float64 {
	var sum, squares, energyA, energyB float64
	for i := step; i < len(a); i += step {
		stepA, stepB := float64(a[i]-a[i-step]), float64(b[i]-b[i-step])
		sum += stepA * stepB
		squares += stepA * stepB * stepA * stepB
		energyA += stepA * stepA
		energyB += stepB * stepB
	}
	if !(sum < -partnerCorrelation*math.Sqrt(energyA*energyB)) {
		return 0
	}
	return -sum / math.Sqrt(squares)
}
