package packet

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A Grade says how well some symbols keep to an alphabet.
type Grade struct {
	Alphabet constellation.Alphabet
	// Score is the log-likelihood of the nearest points, in nats a symbol, less that of
	// Gaussian noise. It stops growing where the eye is too wide for any error.
	Score float64
	// Opening is half the distance between two points, in standard deviations of the error.
	Opening float64
}

// Open reports whether the symbols gather at the points, and are not just spread among them.
func (g Grade) Open() bool { return g.Opening > openEye }

// A Grader grades symbols from any receiver, so that they can be compared. The zero value works.
type Grader struct{ scaled, decisions [maxWindowLen]complex64 }

// Grade returns the grade of up to [WindowLen] symbols as an alphabet, at their best scale.
func (g *Grader) Grade(symbols []complex64, a constellation.Alphabet, iq bool) Grade {
	scaled, decisions := g.scaled[:len(symbols)], g.decisions[:len(symbols)]
	vec.Normalize(scaled, symbols, 0, float32(math.Sqrt(float64(len(symbols))/(vec.Dot(symbols, symbols)+tiny))))
	constellation.Decide(decisions, nil, scaled, a)
	vec.Scale(scaled, vec.Dot(decisions, decisions)/(vec.Dot(scaled, decisions)+1))
	constellation.Decide(decisions, nil, scaled, a)
	return gradeOf(scaled, decisions, a, iq)
}

// Best returns the best grade of the symbols, as any alphabet that a [Reader] knows.
func (g *Grader) Best(symbols []complex64, iq bool) Grade {
	best := Grade{Score: math.Inf(-1)}
	for _, a := range alphabets(iq) {
		if grade := g.Grade(symbols, a, iq); grade.Score > best.Score {
			best = grade
		}
	}
	return best
}

func gradeOf(symbols, decisions []complex64, a constellation.Alphabet, iq bool) Grade {
	along, across := dsp.SplitError(symbols, decisions)
	n, half, dimensions := float64(len(symbols)), a.MinDistance()/2, float64(dsp.Width(iq))
	worst := max(along, across)
	if a.Real() {
		worst = max(along, across/2) // Only what is far more than noise tells against a line.
	}
	noise := max((along+across)/n, dimensions*half*half/(clearEye*clearEye))
	power := vec.Dot(symbols, symbols) / n
	return Grade{
		Alphabet: a,
		Score:    dimensions/2*math.Log(power/noise) - math.Log(float64(len(a.Points()))),
		Opening:  half / math.Sqrt(worst/n+tiny),
	}
}

// squaredError returns the sum of the squared distances to the nearest points.
func squaredError(symbols []complex64, a constellation.Alphabet) (sum float32) {
	for _, v := range symbols {
		point, _ := a.Nearest(v)
		sum += dsp.Power(v - point)
	}
	return sum
}

// isData reports whether decisions can be data at their own rate.
func isData(decisions []complex64, a constellation.Alphabet) bool {
	if !changesEverywhere(decisions) || repeats(decisions) {
		return false
	}
	// An echo makes a small alphabet look like a larger one, whose neighbours then depend on each other.
	return len(a.Points()) == 2 || max(dependence(decisions, 1), dependence(decisions, 2)) < maxDependence
}

// changesEverywhere reports whether the decisions change often, and at all places. Those
// of a signal at a half or a third of the rate change only at every second or third.
func changesEverywhere(decisions []complex64) bool {
	var changes [6]int // by place, modulo 6
	for i := 1; i < len(decisions); i++ {
		if decisions[i] != decisions[i-1] {
			changes[i%len(changes)]++
		}
	}
	for period := 2; period <= 3; period++ {
		for place := range period {
			count := 0
			for i := place; i < len(changes); i += period {
				count += changes[i]
			}
			if float64(count*period) < minChangeShare*float64(len(decisions)) {
				return false
			}
		}
	}
	return true
}

// repeats reports whether the decisions are a short pattern, as those of a tone or a preamble are.
func repeats(decisions []complex64) bool {
	for lag := 1; lag <= min(maxPeriod, len(decisions)/3); lag++ {
		late := decisions[lag:]
		if math.Abs(vec.Dot(late, decisions)) > patternMatch*vec.Dot(late, late) {
			return true
		}
	}
	return false
}

// dependence returns the magnitude of the decisions' correlation at a lag.
func dependence(decisions []complex64, lag int) float64 {
	return cmplx.Abs(complex128(dsp.Lagged(decisions, lag))) / vec.Dot(decisions, decisions)
}
