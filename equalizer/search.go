package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// A search is one filter descending the entropy of its output.
type search[T Sample] struct {
	fir[T]
	stepper[T]
	outlook

	past        ladder     // density of the recent outputs
	colour      *colour[T] // and their autocorrelation
	floor       int        // the narrowest rung allowed
	lockedNoise float64    // scaleNoise when last locked, or 0
	patience    int        // least blocks before a narrower one is
}

// An outlook is what a search has seen of its output.
type outlook struct {
	age int // blocks

	scaled     bool    // the output's power is about 1
	scale      tracker // of that power
	scaleNoise float64 // variance of one block's

	grades   [lightRung + 1]grade // running means
	graded   [lightRung + 1]int   // blocks in each
	rung     int                  // in use
	dwell    int                  // blocks since the floor moved
	kurtosis float64              // running mean of the excess kurtosis
	flat     complex128           // running mean of flatness

	entropy     float64 // running mean of the criterion
	redundancy  float64 // of the output's colour
	blockMerit  float64 // the last block's evidence for an independent source, a sample
	merit       float64 // its running mean
	meritSpread float64 // and mean deviation
	surprised   bool    // the last block's was unusually low, or its colour unusual
	evidence    float64
	structured  bool    // the evidence is enough
	standing    float64 // what rivals are compared by, for the last block
	lead        float64 // evidence that this search beats the incumbent
}

func newSearch[T Sample](c Config) *search[T] {
	return &search[T]{
		fir: newFIR[T](c.Taps), stepper: newStepper[T](c.Taps),
		past: newLadder(), colour: newOutputColour[T](c, c.blockLen()),
	}
}

// restart begins again from the present taps, with wide kernels and long steps.
func (s *search[T]) restart(patience int) {
	s.error, s.floor, s.patience, s.lockedNoise = firstError, rungs, patience, 0
	s.forget()
}

// forget drops what is known about the output, but not the trust in the taps.
func (s *search[T]) forget() {
	s.outlook, s.colour.blocks = outlook{}, 0
	s.past.forget(0)
	s.forgetSteps()
}

// settled reports whether the search has found a solution and come to rest.
func (s *search[T]) settled() bool { return s.sound() && s.error < lockError }

// sound reports whether the output looks like a source.
func (s *search[T]) sound() bool { return s.structured && !dependent(s.redundancy, s.kurtosis) }

// learn observes a block and, if told to move, takes one step.
func (s *search[T]) learn(b *block[T], w *whitener[T], move bool) {
	p := b.filter(b.y, s.fir)
	if !usable(p) {
		return
	}
	// A signal that comes back at its old level keeps its old gain, which one
	// block of a sparse source could not tell nearly as well.
	if !s.scaled && math.Abs(math.Log(p)) < sameGainSigmas*math.Sqrt(s.lockedNoise) {
		s.scaled, s.scale.error = true, s.lockedNoise/sameGainBlocks
	}
	if !s.scaled {
		p = s.rescale(b, p)
	}
	b.bin()

	// The present block's weight in running means is its share of the window.
	rate := b.present.count() / (b.present.count() + s.past.count())
	m2, m4 := b.moments()
	s.kurtosis += rate * (kurtosis(m2, m4, b.dims) - s.kurtosis)
	s.colour.add(b.y, rate)
	if b.dims == 2 {
		s.flat += complex(rate, 0) * (flatness(iq(b.y)) - s.flat)
	}
	gain := 0.0
	if s.age > 0 {
		s.weigh(b, p)
		s.standing = s.blockMerit + sharpness(kurtosis(m2, m4, b.dims))
		if move {
			gain = s.descend(b, w, s.chooseRung(b, rate))
		}
	}
	s.holdPower(p, (m4-m2*m2)/float64(len(b.y)))

	// The faster the taps move, the sooner the past outputs are out of date.
	keep := clamp(1-gain, leastKept, mostKept)
	if !move && !s.structured {
		keep = heldKept
	}
	s.past.forget(keep)
	s.past.merge(&b.present)
	if s.age++; s.age == math.MaxInt32 {
		s.age /= 2
	}
}

// rescale brings outputs of power p, and the taps, to unit power.
func (s *search[T]) rescale(b *block[T], p float64) float64 {
	vec.Scale(s.taps, 1/math.Sqrt(p))
	vec.Scale(b.y, 1/math.Sqrt(p))
	return 1
}

// recognizes reports whether a block is the same source through the same
// channel, at whatever level, and takes that level.
func (s *search[T]) recognizes(b *block[T]) bool {
	p := b.filter(b.y, s.fir)
	if !usable(p) || s.age == 0 {
		return false
	}
	s.rescale(b, p)
	b.bin()
	s.scale = tracker{error: s.scaleNoise}
	merit := -b.criterion(&s.past, &b.present, 1, cmplx.Abs(s.flat))
	return merit > s.merit/3 && merit*float64(len(b.y)) > blockEvidence/2
}

// weigh adds a block to the evidence that the output is a source.
func (s *search[T]) weigh(b *block[T], power float64) {
	entropy := b.criterion(&s.past, &b.present, power, cmplx.Abs(s.flat))
	var evidence float64
	s.redundancy = s.colour.redundancy()
	s.blockMerit, evidence = b.source.weigh(entropy, s.redundancy, s.kurtosis)
	rate := averaging(s.age, meritMemory)
	s.entropy += rate * (entropy - s.entropy)
	drop := s.merit - s.blockMerit
	s.surprised = drop > surprise*s.meritSpread || s.colour.change() > newColourChange
	s.merit -= rate * drop
	if s.age > 1 { // limited, so that a lasting drop stays surprising
		s.meritSpread += rate * (min(math.Abs(drop), surprise*s.meritSpread+leastMerit) - s.meritSpread)
	}
	s.evidence = accumulate(s.evidence, evidence, len(b.y))
	s.structured = s.evidence >= lockEvidence || s.structured && s.evidence > 0
}

// accumulate adds a block of n samples to a sequential likelihood-ratio test.
func accumulate(evidence, merit float64, n int) float64 {
	return clamp(evidence+clamp(merit*float64(n), -blockEvidence, blockEvidence), 0, mostEvidence)
}

// chooseRung builds the score tables and returns the most informative one.
// Narrow kernels have false minima wherever the source is discrete, so the next
// one down is allowed only once the wider ones have stopped pulling.
func (s *search[T]) chooseRung(b *block[T], rate float64) int {
	if s.dwell++; s.dwell > s.patience && !s.pulled && s.floor > 0 && (s.structured || s.floor > blindRung) {
		s.floor--
		s.dwell = 1
	}
	best, most := b.source.fallback(), 0.0
	var fresh [lightRung + 1]bool // once settled, the rungs not in use take turns
	for rung := lightRung; rung >= max(s.floor-1, 0); rung-- {
		if !b.source.allows(rung, s.kurtosis) {
			continue
		}
		if fresh[rung] = !s.settled() || rung == s.rung || s.graded[rung] < glanceEvery || (s.age+rung)%glanceEvery == 0; fresh[rung] {
			s.graded[rung] = min(s.graded[rung]+1, math.MaxInt32-1)
			s.grades[rung].blend(b.build(rung, &s.past, &b.present), max(rate, 1/float64(s.graded[rung])))
		}
		if information := s.grades[rung].information(); rung >= s.floor && information > most {
			best, most = rung, information
		}
	}
	if s.rung = best; !fresh[best] {
		b.build(best, &s.past, &b.present)
	}
	// Structure has been lost, so narrow kernels must earn their turn again.
	if wanted := min(best, rungs) - 1; s.pulled && wanted > s.floor {
		s.floor, s.dwell = wanted, 0
		clear(s.graded[:s.floor-1])
	}
	return best
}

// holdPower rescales the taps to keep the output's power at 1. It was last
// measured as p, with the given variance.
func (s *search[T]) holdPower(p, noise float64) {
	noise = max(noise, 4e-5) // a constant modulus has none
	s.scaleNoise += averaging(s.age+1, levelMemory) * (noise - s.scaleNoise)
	if !s.scaled {
		s.scaled, s.scale.error = true, noise
		return
	}
	// One great impulse is not a change of gain.
	doubt := (p - 1) * min(s.scaleNoise/noise, 1)
	gain := s.scale.gain(complex(doubt, 0), s.scaleNoise, gainWander)
	vec.Scale(s.taps, 1/math.Sqrt(1+gain*(p-1)+1e-12))
}
