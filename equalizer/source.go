package equalizer

import "math"

// A Source is a kind of signal to look for, when the input holds both kinds.
type Source int

const (
	// AnySource takes whichever kind has the lower entropy.
	AnySource Source = iota
	// Impulsive admits only heavy tails: impacts, echoes, reflections.
	Impulsive
	// Bounded admits only light tails: symbols.
	Bounded
)

// admits reports whether an output with this excess kurtosis is of the kind.
func (s Source) admits(kurtosis float64) bool {
	return s == AnySource || s == Impulsive && kurtosis > 0 || s == Bounded && kurtosis < boundedSlack
}

// fallback returns the rung that leads towards the kind when none informs.
func (s Source) fallback() int {
	if s == Impulsive {
		return heavyRung
	}
	return lightRung
}

// allows reports whether a rung may be used. A Parzen score sharpens whatever
// shape the output has, that of a machine's tones too, so a search for impacts
// does without. On a sparse source, a narrow kernel sees only the noise between
// the impulses, and would blur them to lower it.
func (s Source) allows(rung int, kurtosis float64) bool {
	if rung >= rungs || s == Impulsive {
		return s == AnySource || rung == s.fallback()
	}
	return s.admits(kurtosis) && (rung >= blindRung || kurtosis < sparseKurtosis)
}

// dependent reports whether an output, however structured, is too coloured to be
// the source. Behind a spectral null, the best to be had is a sum of symbols.
func dependent(redundancy, kurtosis float64) bool {
	return redundancy > mostRedundancy && kurtosis <= plainImpacts
}

// sharpness returns what a sparse output adds to its merit when filters are
// compared. Without it, blurred impulses in less noise would win.
func sharpness(kurtosis float64) float64 { return math.Log(max(kurtosis/sparseKurtosis, 1)) }

// weigh returns an output's merit: the evidence that each sample gives for an
// independent source of this kind, against Gaussian noise of any colour.
// Counting the redundancy keeps a tone from passing for a source.
//
// It also returns what each sample counts towards a lock. Impacts on a machine
// are a source even though the noise between them is far from white; the colour
// then only leaves fewer samples that are independent.
func (s Source) weigh(entropy, redundancy, kurtosis float64) (merit, evidence float64) {
	if !s.admits(kurtosis) {
		entropy = math.Abs(entropy)
	}
	merit = -entropy - redundancy
	if kurtosis > plainImpacts {
		return merit, (-entropy - leastMerit) * math.Exp(-redundancy)
	}
	return merit, merit - leastMerit
}
