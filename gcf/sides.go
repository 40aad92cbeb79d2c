package gcf

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
)

// skirtDecay is the factor by which a line's skirt falls in one resolution. The skirt
// covers the side lobes of the generalized spectrum.
const skirtDecay = 0.4

// Unfold returns a new, two-sided copy of the generalized spectrum of I/Q that was fitted.
// The powers at f and -f have the mean that s holds, and the proportion that they have in
// the ordinary spectrum with its spikes clipped. Any other spectrum is returned as it is.
func (n *Noise) Unfold(s Spectrum) Spectrum {
	if !s.isFolded() {
		return s
	}
	last := len(s.Power) - 1
	both := Spectrum{Power: make([]float64, 2*last+1), Start: -s.Frequency(last), Step: s.Step}
	for i, power := range s.Power {
		both.Power[last-i] = n.powerOnSide(Peak{-s.Frequency(i), power})
		both.Power[last+i] = n.powerOnSide(Peak{s.Frequency(i), power})
	}
	return both
}

// findSkirts sets n.skirts to the linear spectrum's excess over its floor, with a skirt round each line.
func (n *Noise) findSkirts(linear Spectrum) {
	skirts := dsp.Resize(n.skirts.Power, len(linear.Power))
	decay, level := math.Pow(skirtDecay, linear.Step*float64(n.lags)/n.rate), 0.0
	for i, power := range linear.Power {
		level = max(decay*level, power-n.linear.floor.Power[i])
		skirts[i] = level
	}
	for i := len(skirts) - 2; i >= 0; i-- {
		skirts[i] = max(skirts[i], decay*skirts[i+1])
	}
	n.skirts = Spectrum{Power: skirts, Start: linear.Start, Step: linear.Step}
}

// powerOnSide returns what belongs at the signed frequency of a point of a folded
// spectrum. The floor and the excess are each shared out as in the linear spectrum.
func (n *Noise) powerOnSide(p Peak) float64 {
	share := func(s Spectrum) float64 {
		here, mirrored := s.highestNear(p.Frequency), s.highestNear(-p.Frequency)
		if here+mirrored == 0 {
			return 1
		}
		return 2 * here / (here + mirrored)
	}
	excess := n.excess(p)
	return (p.Power-excess)*share(n.linear.floor) + excess*share(n.skirts)
}

// sidesOf returns a line as [Noise.Unfold] shows it, with its mirror image if that is
// a line too. A product has no side of its own.
func (n *Noise) sidesOf(s Spectrum, line Line) []Line {
	if !s.isFolded() {
		return []Line{line}
	}
	mirror := line
	mirror.Frequency = -line.Frequency
	if line.ProductOf == nil {
		mirror.FalseAlarm = max(line.FalseAlarm, n.linearFalseAlarm(s, mirror.Frequency))
	}
	line.Power, mirror.Power = n.powerOnSide(line.Peak), n.powerOnSide(mirror.Peak)
	if mirror.FalseAlarm > LikelyNoise {
		return []Line{line}
	}
	return []Line{line, mirror}
}
