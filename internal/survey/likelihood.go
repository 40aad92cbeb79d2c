package survey

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A levelFit describes real samples as two, three or four even levels in Gaussian noise.
type levelFit struct {
	// gain is the nats a symbol by which that is likelier than one Gaussian: the ratio of
	// the two spreads, less the cost of saying which level each sample is on.
	gain   float64
	levels int
	middle float32 // halfway between the outer levels
}

// fitLevels returns the best fit to y, of those from the fewest levels to the most.
func fitLevels(y []complex64, fewest, most int) levelFit {
	best, n := levelFit{gain: math.Inf(-1), levels: fewest}, float32(len(y))
	sum, energy, _ := vec.Moments(y)
	sumY := float32(real(sum))
	yy := float32(energy) - sumY*sumY/n
	for levels := fewest; levels <= most; levels++ {
		top := float32(levels - 1)
		spacing := sqrt32(12 * yy / n / float32(levels*levels-1))
		lowest, unexplained := sumY/n-spacing*top/2, float32(0)
		for range levelRounds { // decide, and then fit a line from the decisions to the samples
			if !(spacing > tiny32) {
				return best
			}
			var sumD, sumDD, sumDY float32
			perSpacing := 1 / spacing
			for _, v := range y {
				d := float32(int(vec.Clamp((real(v)-lowest)*perSpacing+0.5, 0, top)))
				sumD, sumDD, sumDY = sumD+d, sumDD+d*d, sumDY+d*real(v)
			}
			dy := sumDY - sumD*sumY/n
			spacing = dy / (sumDD - sumD*sumD/n + tiny32)
			lowest, unexplained = (sumY-spacing*sumD)/n, 1-spacing*dy/yy
		}
		if gain := -math.Log(max(float64(unexplained), trialFloor))/2 - math.Log(float64(levels)); gain > best.gain {
			best = levelFit{gain, levels, lowest + spacing*top/2}
		}
	}
	return best
}

// envelopeGain returns the nats a sample by which I/Q samples of some kurtosis are
// likelier with a steady magnitude than with that of noise.
func envelopeGain(kurtosis float64) float64 { return -math.Log(max(kurtosis-1, trialFloor)) / 2 }

// phaseGain returns the nats a symbol by which the phases of y are likelier to keep to two,
// four or eight values on a steady carrier than to be uniform, and the logarithm to base 2
// of that number. That is 0 if y shows what PSK never does. It overwrites scratch.
func phaseGain(y, scratch []complex64, p *dsp.Periodogram) (best float64, octaves int) {
	z, n := scratch[:len(y)], float64(len(y))
	if _, power := p.Peak(0.5, y); power > maxTone*n*vec.Dot(y, y) {
		return 0, 0 // a tone, and every power of that has a line
	}
	for i, v := range y {
		z[i] = dsp.Scaled32(v, 1/sqrt32(dsp.Power(v)+tiny32))
	}
	for squarings := 1; squarings <= 3; squarings++ {
		vec.Product(z, z, z)
		frequency, power := p.Peak(0.5, z)
		coherence := min(power/(n*n), 1-trialFloor)
		// The gain of a von Mises density, less what the search for the frequency gives noise.
		gain := coherence/2 - math.Log(1-coherence)/2 - searchNats/n
		if squarings == 1 && gain > 0 && math.Abs(frequency) > maxTrialTurn {
			return 0, 0 // each symbol is a quarter turn from the last, which is FSK
		}
		if squarings == 1 || gain > best {
			best, octaves = gain, squarings
		}
	}
	return best, octaves
}

// isOversampled reports whether a block changes only at every second, third, fifth or
// seventh symbol, as it does at a multiple of the true rate.
func isOversampled(y []complex64) bool {
	// A centre that is wrong turns each sample a little from the last, which is no change.
	var lag complex64
	for k, v := range y[1:] {
		lag += vec.Times(v, dsp.Conj(y[k]))
	}
	turn := complex64(1)
	if turns := dsp.Turns(complex128(lag)); math.Abs(turns) < maxTrialTurn {
		turn = complex64(dsp.Phasor(turns))
	}
	for _, factor := range [...]int{2, 3, 5, 7} {
		var changes [7]float32
		var total, most float32
		for k := 1; k < len(y); k++ {
			change := dsp.Power(y[k] - vec.Times(turn, y[k-1]))
			changes[k%factor] += change
			total += change
			most = max(most, changes[k%factor])
		}
		if most > oversampledShare*total {
			return true
		}
	}
	return false
}

// unpredictedShare returns the share of a block's power that its past does not predict,
// by the Levinson-Durbin recursion.
func unpredictedShare(y []complex64) float64 {
	var r, a [predictorOrder + 1]complex128
	for lag := range r {
		var sum complex64
		for k, v := range y[lag:] {
			sum += vec.Times(v, dsp.Conj(y[k]))
		}
		r[lag] = complex128(sum)
	}
	a[0] = 1
	left := real(r[0])
	for m := 1; m <= predictorOrder; m++ {
		var miss complex128
		for i := range m {
			miss += a[i] * r[m-i]
		}
		reflection, old := dsp.Scaled(miss, -1/left), a
		for i := 1; i <= m; i++ {
			a[i] += reflection * complex(real(old[m-i]), -imag(old[m-i]))
		}
		left *= max(1-vec.Power(reflection), tiny32)
	}
	return left / real(r[0])
}

// A signModel learns to predict the sign of each symbol from the signs before it.
type signModel struct {
	counts [1 << signContext][2]float32
	recent int
}

// novelty returns the share of a bit that each sign in y tells, given all that came before.
// Data tells a whole bit. Tones that are keyed, or any code read in too much detail, tell less.
func (m *signModel) novelty(y []complex64) float64 {
	probability := 1.0
	for _, v := range y {
		sign, counts := 0, &m.counts[m.recent]
		if real(v) > 0 {
			sign = 1
		}
		probability *= float64((counts[sign] + 0.5) / (counts[0] + counts[1] + 1)) // Krichevsky and Trofimov's estimate
		counts[sign]++
		m.recent = (2*m.recent + sign) % len(m.counts)
	}
	return min(-math.Log2(probability+tiny)/float64(len(y)), 1)
}
