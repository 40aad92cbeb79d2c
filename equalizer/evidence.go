package equalizer

import (
	"math"
	"math/cmplx"
)

// A record is the evidence that a search's output is a source. Entropy, merit
// and redundancy are in nats a sample; see [Source.weigh].
type record struct {
	entropy    float64 // running mean of the criterion
	redundancy float64 // of the output's colour

	merit, meritSpread float64 // running mean, and mean deviation
	surprised          bool    // the last block had unusually little, or an unusual colour

	evidence   float64 // summed over blocks
	structured bool    // there has been enough, and it has not run out

	standing float64 // of the last block: what rivals are compared by
	lead     float64 // evidence that this search beats the incumbent
}

// weigh adds a block, whose outputs have this power and excess kurtosis.
func (s *search[T]) weigh(b *block[T], power, kurtosis float64) {
	entropy := b.criterion(&s.past, &b.present, power, cmplx.Abs(s.flat))
	s.redundancy = s.colour.redundancy()
	merit, evidence := b.source.weigh(entropy, s.redundancy, s.kurtosis)
	s.standing = merit + sharpness(kurtosis)
	s.evidence = accumulate(s.evidence, evidence, len(b.y))
	s.structured = s.evidence >= lockEvidence || s.structured && s.evidence > 0

	rate, drop := averaging(s.age, meritMemory), s.merit-merit
	s.surprised = drop > surprisingDrop*s.meritSpread || s.colour.change() > surprisingColour
	s.entropy += rate * (entropy - s.entropy)
	s.merit -= rate * drop
	if s.age > 1 { // limited, so that a lasting drop stays surprising
		s.meritSpread += rate * (min(math.Abs(drop), surprisingDrop*s.meritSpread+leastMerit) - s.meritSpread)
	}
}

// accumulate adds a block of n samples to a sequential likelihood-ratio test.
func accumulate(evidence, perSample float64, n int) float64 {
	return clamp(evidence+clamp(perSample*float64(n), -blockEvidence, blockEvidence), 0, mostEvidence)
}

// recognizes reports whether a block is the same source through the same
// channel, at whatever level, and takes that level.
func (s *search[T]) recognizes(b *block[T]) bool {
	p := b.filter(b.y, s.fir)
	if !usable(p) || s.age == 0 {
		return false
	}
	p = s.rescale(b, p)
	s.scale.tracker = tracker{error: s.scale.noise}
	b.bin()
	merit := -b.criterion(&s.past, &b.present, p, cmplx.Abs(s.flat))
	return merit > familiarShare*s.merit && merit*float64(len(b.y)) > blockEvidence/2
}
