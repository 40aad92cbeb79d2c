package gcf

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/internal/vec"
)

// minSegment is the shortest segment, in samples, that a long stream is cut into.
const minSegment = 16

// A Periodogram keeps the ordinary power spectrum of a stream, to set beside the
// generalized one of an [Estimator] with the same [Config].
//
// It follows Welch: segments of twice the lags overlap by half, and each loses
// its mean and is tapered by a Hann window. One more segment takes in the latest
// samples. Samples that are not finite count for nothing. White noise of variance
// v has the power v at every frequency, and the powers of channels add.
type Periodogram struct {
	config  Config
	history history
	hop     int // half a segment

	total   average // of the whole segments so far; unused with a window
	reading average

	taper     []float64
	transform transform
	inPhase   []complex128 // the transform of I, while Q has its turn
}

// An average is a sum of squared transforms, with the sum of the squared tapers
// that it is to be divided by.
type average struct {
	power  []float64
	energy float64
}

func (a *average) scale(by float64) {
	floats.Scale(by, a.power)
	a.energy *= by
}

// NewPeriodogram returns a periodogram that has seen no samples. It makes no use
// of the config's bandwidth.
func NewPeriodogram(config Config) (*Periodogram, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	p := &Periodogram{config: config, hop: max(config.maxLag(), minSegment/2), transform: newTransform(config.maxLag())}
	var err error
	if p.history, err = newHistory(config.frameLen(), max(2*p.hop, config.Window)); err != nil {
		return nil, err
	}
	points := len(p.transform.coefficients)
	if config.Complex {
		p.inPhase = make([]complex128, points)
		points = 2*points - 1
	}
	p.total.power, p.reading.power = make([]float64, points), make([]float64, points)
	p.taper = make([]float64, 0, 2*p.hop)
	return p, nil
}

// Reset forgets every sample.
func (p *Periodogram) Reset() {
	p.history.reset()
	p.total.scale(0)
}

// Write takes interleaved frames. It fails only if the last one is incomplete,
// and then takes none.
func (p *Periodogram) Write(src []float32) error {
	if len(src)%p.config.frameLen() != 0 {
		return errPartialFrame
	}
	h, hop := &p.history, int64(p.hop)
	for len(src) > 0 {
		src = h.take(src, int(hop-h.count%hop))
		if p.config.Window == 0 && h.count%hop == 0 && h.count > hop {
			if p.config.Memory != 0 {
				p.total.scale(p.config.decay(p.hop))
			}
			p.addSegment(&p.total, h.count, 2*p.hop)
		}
	}
	return nil
}

// WriteIQ is [Periodogram.Write] for I/Q samples.
func (p *Periodogram) WriteIQ(src []complex64) error {
	if !p.config.Complex {
		return errNotComplex
	}
	return p.Write(vec.Floats(src))
}

// Spectrum returns the ordinary power spectrum, two-sided for I/Q. The rate is in
// Hz, or 0 if unknown. With a window, a reading transforms all of it. The errors
// are those of [Estimator.Values].
func (p *Periodogram) Spectrum(rate float64) (Spectrum, error) {
	h, sum := &p.history, &p.reading
	if _, err := p.config.lagsFor(h.finite()); err != nil {
		return Spectrum{}, err
	}
	if !h.varied() {
		return Spectrum{}, ErrConstant
	}

	// Add the segments that the total lacks.
	copy(sum.power, p.total.power)
	sum.energy = p.total.energy
	held, hop := int(min(h.count, int64(len(h.x[0])))), p.hop
	if p.config.Window != 0 {
		held = min(held, p.config.Window)
		for rest := held - 2*hop; rest > 0; rest -= hop {
			p.addSegment(sum, h.count-int64(rest), 2*hop)
		}
	}
	if late := int(h.count % int64(hop)); late > 0 || held < 2*hop || p.config.Window != 0 {
		sum.scale(p.config.decay(late))
		p.addSegment(sum, h.count, min(held, 2*hop))
	}
	if sum.energy < minPairs {
		return Spectrum{}, ErrNoPairs
	}
	sum.scale(1 / (sum.energy * historyGain * historyGain))

	s := Spectrum{Power: sum.power, Step: gridStep(rate, len(p.transform.sequence))}
	if p.config.Complex {
		s.Start = -s.Step * float64(len(s.Power)/2)
	}
	return s, nil
}

// addSegment adds to sum the n samples before sample number end.
func (p *Periodogram) addSegment(sum *average, end int64, n int) {
	p.setTaper(n)
	from := p.history.index(end) - n
	for d, x := range p.history.x {
		energy := p.load(x[from : from+n])
		coefficients := p.transform.padded(n)
		switch {
		case !p.config.Complex:
			for k, c := range coefficients {
				sum.power[k] += squared(c)
			}
		case d%2 == 0:
			copy(p.inPhase, coefficients)
		default:
			addTwoSided(sum.power, p.inPhase, coefficients)
		}
		if d == 0 {
			sum.energy += energy
		}
	}
}

// addTwoSided adds the power of I + jQ, given the transforms of I and of Q.
func addTwoSided(power []float64, inPhase, quadrature []complex128) {
	zero := len(power) / 2
	for k, q := range quadrature {
		jq := complex(-imag(q), real(q))
		power[zero+k] += squared(inPhase[k] + jq)
		if k > 0 {
			power[zero-k] += squared(inPhase[k] - jq)
		}
	}
}

func squared(c complex128) float64 { return real(c)*real(c) + imag(c)*imag(c) }

// load puts x, centred and tapered, into the transform. It returns the energy of
// the taper over the finite samples.
func (p *Periodogram) load(x []float32) (energy float64) {
	var sum float64
	var count int
	for _, v := range x {
		if isFinite(v) {
			sum += float64(v)
			count++
		}
	}
	mean := sum / float64(max(count, 1))
	sequence, taper := p.transform.sequence[:len(x)], p.taper[:len(x)]
	for i, v := range x {
		sequence[i] = 0
		if isFinite(v) {
			sequence[i] = (float64(v) - mean) * taper[i]
			energy += taper[i] * taper[i]
		}
	}
	return energy
}

// setTaper makes the taper a periodic Hann window of n points.
func (p *Periodogram) setTaper(n int) {
	if len(p.taper) == n {
		return
	}
	p.taper = p.taper[:n]
	for i := range p.taper {
		p.taper[i] = (1 - math.Cos(2*math.Pi*float64(i)/float64(n))) / 2
	}
}
