package parzen

import (
	"math"
	"slices"
)

const (
	// leastInSteps is the narrowest bandwidth for a converter's codes, in steps. The
	// density then ripples by 1.4 % from one code to the next.
	leastInSteps = 0.5

	// stepTolerance is the share by which the gaps between codes may differ, as they
	// do when volts are printed with few digits.
	stepTolerance = 0.25

	// Up to mostSymbols values, none with under symbolShare of the commonest one's
	// count, are an alphabet. A converter's outermost codes are far rarer.
	mostSymbols = 16
	symbolShare = 0.25
)

// LeastBandwidths returns, for each coordinate, the narrowest bandwidth that does
// not resolve a converter's codes: half their step, or 0 if the values are not
// quantised. The exact levels of symbols are structure, and do not count as codes.
// If iq is set, each pair of coordinates gets the same. The sets must be valid.
func LeastBandwidths(iq bool, sets ...Points) []float64 {
	least := make([]float64, sets[0].Dim)
	for _, p := range sets {
		sample := p.Sample(quantileSample)
		for k := range least {
			if l := newLevels(sample, k); l.areCodes() {
				least[k] = max(least[k], leastInSteps*l.step())
			}
		}
	}
	for k := 1; iq && k < len(least); k += 2 {
		least[k] = max(least[k], least[k-1])
		least[k-1] = least[k]
	}
	return least
}

// levels describes the distinct values of a coordinate that repeats most of its
// values. It is empty for any other.
type levels struct {
	counts []int     // of each value
	gaps   []float64 // between neighbouring values, in ascending order of size
}

func newLevels(p Points, k int) (l levels) {
	x := p.Column(k)
	slices.Sort(x)
	l.counts = []int{0}
	for i, v := range x {
		if i > 0 && v != x[i-1] {
			l.counts, l.gaps = append(l.counts, 0), append(l.gaps, v-x[i-1])
		}
		l.counts[len(l.counts)-1]++
	}
	if len(l.counts) < 2 || len(l.counts) > len(x)/2 {
		return levels{}
	}
	slices.Sort(l.gaps)
	return l
}

// step returns the median gap, or 0 if there are no levels.
func (l levels) step() float64 {
	if len(l.gaps) == 0 {
		return 0
	}
	return l.gaps[(len(l.gaps)-1)/2]
}

// areCodes reports whether the levels are evenly spaced, and are not an alphabet.
func (l levels) areCodes() bool {
	even := 0
	for _, gap := range l.gaps {
		if math.Abs(gap/l.step()-1) <= stepTolerance {
			even++
		}
	}
	if even < 2 {
		return false
	}
	return len(l.counts) > mostSymbols || float64(slices.Min(l.counts)) < symbolShare*float64(slices.Max(l.counts))
}
