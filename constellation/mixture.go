package constellation

import "math"

// A mixture is a Gaussian of one variance on each point of an alphabet, and a
// few outliers. Unlike a fit to decisions, it is not biased by the wrong ones.
type mixture struct {
	*geometry
	dims   float64 // 1 for a real stretch, 2 for I/Q
	scale  float64 // of the aligned samples, in a stretch of unit power
	priors [maxPoints]float32

	gain          float64 // of the points in the aligned samples
	noise         float64 // the error's power in them
	power         float64 // of the points that were sent
	logLikelihood float64 // of the stretch at unit power, in nats
}

func newMixture(c *candidate, dims int) mixture {
	m := mixture{geometry: &geometries[c.Alphabet], dims: float64(dims), scale: c.Gain, gain: 1, noise: c.noise}
	for label, p := range m.points {
		i := m.index(real(p))
		switch {
		case !c.shaped:
			m.priors[label] = 1 / float32(len(m.points))
		case m.family == qamFamily:
			m.priors[label] = float32(c.frequency(i) * c.frequency(m.index(imag(p))))
		default:
			m.priors[label] = float32(c.frequency(i))
		}
	}
	return m
}

// fit finds the gain and the noise by expectation-maximization.
func (m *mixture) fit(aligned []complex64) {
	for range maxPasses {
		before := m.noise
		m.step(aligned)
		if math.Abs(m.noise-before) < settled*before {
			return
		}
	}
}

// search returns the likeliest SNR of a stretch of unit power whose eye is closed,
// by golden sections. Expectation-maximization would take hundreds of rounds there.
func (m *mixture) search(aligned []complex64) (snr float64) {
	likelihood := func(snr float64) float64 {
		m.noise = noiseShare(snr)
		m.gain = math.Sqrt(1 - m.noise)
		m.step(aligned)
		return m.logLikelihood
	}
	snrAt := func(noise float64) float64 { return -10 * math.Log10(m.dims*noise*noise*m.distance*m.distance) }
	from, to := snrAt(mostNoise), snrAt(clearNoise)
	snr = from + (to-from)/math.Phi
	for best := likelihood(snr); math.Abs(to-from) > snrResolution; {
		trial := to + (from-to)/math.Phi
		if l := likelihood(trial); l > best {
			to, snr, best = snr, trial, l
		} else {
			from, to = to, trial
		}
	}
	return snr
}

// noiseShare returns the noise's part of the whole power, at an SNR in dB.
func noiseShare(snr float64) float64 { return 1 / (1 + math.Pow(10, snr/10)) }

// step is one round of expectation-maximization. The likelihood is that of the values it started from.
func (m *mixture) step(aligned []complex64) {
	variance := m.sigma() * m.sigma()
	unit := m.scale * m.gain // of the points' scale, in the stretch
	peak := math.Pow(2*math.Pi*variance*unit*unit, -m.dims/2)
	sharpness, outlier, shrink := float32(0.5/variance), float32(outlierDensity(m.dims)/peak), float32(1/m.gain)
	// No neighbour counts for a sample that is this near its point.
	safe := max(0, float32(m.distance)/2-negligible/(2*sharpness*float32(m.distance)))

	var inliers, sumAA, sumEA, sumEE, logs float64
	product := 1.0
	for _, z := range aligned {
		z = complex(real(z)*shrink, imag(z)*shrink)
		a, label := m.nearest(z)
		e := z - a
		least := squared(e)
		w := m.priors[label] * decay(least*sharpness)
		total, aa, ea, ee := w, w*squared(a), w*(real(e)*real(a)+imag(e)*imag(a)), w*least
		if least > safe*safe {
			for _, label := range m.neighbours[label] {
				a := m.points[label]
				if e := z - a; (squared(e)-least)*sharpness < negligible {
					w := m.priors[label] * decay(squared(e)*sharpness)
					total, aa, ea, ee = total+w, aa+w*squared(a), ea+w*(real(e)*real(a)+imag(e)*imag(a)), ee+w*squared(e)
				}
			}
		}
		share := 1 / (total + outlier)
		inliers, sumAA, sumEA, sumEE = inliers+float64(total*share), sumAA+float64(aa*share), sumEA+float64(ea*share), sumEE+float64(ee*share)
		product *= float64(total + outlier)
		if product < 1e-200 { // a logarithm for many samples at once
			logs, product = logs+math.Log(product), 1
		}
	}
	// The null model is a histogram, so nothing narrower than its bins may count against it.
	peak = min(peak, math.Pow(binWidth, -m.dims))
	m.logLikelihood = logs + math.Log(product) + float64(len(aligned))*math.Log(peak)

	growth := sumEA / sumAA
	m.noise = max(leastNoise, m.gain*m.gain*(sumEE-growth*sumEA)/inliers)
	m.gain *= 1 + growth
	m.power = sumAA / inliers
}

// sigma returns the noise on each axis, at the points' scale.
func (m *mixture) sigma() float64 { return math.Sqrt(m.noise/m.dims) / m.gain }

// snr returns the signal to noise ratio in dB.
func (m *mixture) snr() float64 { return 10 * math.Log10(m.gain*m.gain*m.power/m.noise) }

// decay returns exp(-x) for x ≥ 0, to 2 parts in 10⁴, and no less than 2⁻⁸⁰.
func decay(x float32) float32 {
	x *= math.Log2E
	if !(x < 80) {
		x = 80
	}
	whole := int32(x)
	f := x - float32(whole)
	return (1 + f*(-0.6915+f*(0.2311-f*0.0396))) * math.Float32frombits(uint32(127-whole)<<23)
}
