package gcf

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/internal/vec"
)

const (
	// minHop keeps a segment long enough to taper when there are very few lags.
	minHop = 8

	// windowParts is the number of sums in which a window's segments are kept. A
	// reading transforms only what is left of the oldest. Taking old segments off
	// one sum would be cheaper, but the rounding error of a spike would stay in it.
	windowParts = 32
)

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
	hop     int64 // half a segment: segment j starts at sample j*hop

	parts   []average // a ring of sums of segments; just one without a window
	perPart int64     // segments in each
	reading average

	taper []float64
	grid  []complex128
	power []float64
}

// An average is a sum of squared transforms, with the sum of the squared tapers
// that it is to be divided by.
type average struct {
	power  []float64
	energy float64
}

func (a *average) add(b *average) {
	floats.Add(a.power, b.power)
	a.energy += b.energy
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
	hop, n := max(config.maxLag(), minHop), gridLen(config.maxLag())
	history, err := newHistory(config.frameLen(), max(2*hop, config.Window))
	if err != nil {
		return nil, err
	}
	parts, perPart := 1, int64(math.MaxInt64/2)
	if segments := config.Window / hop; config.Window != 0 {
		each := segments/windowParts + 1
		parts, perPart = segments/each+1, int64(each)
	}
	p := &Periodogram{
		config:  config,
		history: history,
		hop:     int64(hop),
		parts:   make([]average, parts),
		perPart: perPart,
		reading: average{power: make([]float64, n)},
		taper:   make([]float64, 0, 2*hop),
		grid:    make([]complex128, n),
		power:   make([]float64, n+1),
	}
	for i := range p.parts {
		p.parts[i].power = make([]float64, n)
	}
	return p, nil
}

// Reset forgets every sample.
func (p *Periodogram) Reset() { p.history.reset() }

// part returns the sum that a segment belongs to.
func (p *Periodogram) part(segment int64) *average {
	return &p.parts[segment/p.perPart%int64(len(p.parts))]
}

// Write takes interleaved frames. It fails only if the last one is incomplete,
// and then takes none.
func (p *Periodogram) Write(src []float32) error {
	if len(src)%p.config.frameLen() != 0 {
		return errPartialFrame
	}
	p.write(src)
	return nil
}

// Gap tells of n samples lost before the next write. A gap longer than a segment
// counts as one segment.
func (p *Periodogram) Gap(n int64) { p.history.fillGap(min(n, 2*p.hop), p.write) }

func (p *Periodogram) write(src []float32) {
	h := &p.history
	for len(src) > 0 {
		src = h.take(src, int(p.hop-h.count%p.hop))
		segment := h.count/p.hop - 2
		if h.count%p.hop != 0 || segment < 0 {
			continue
		}
		part := p.part(segment)
		if segment%p.perPart == 0 {
			part.scale(0)
		} else if p.config.Memory != 0 {
			part.scale(p.config.decay(int(p.hop)))
		}
		p.addSegment(part, segment*p.hop, h.count)
	}
}

// WriteIQ is [Periodogram.Write] for I/Q samples.
func (p *Periodogram) WriteIQ(src []complex64) error {
	if !p.config.Complex {
		return errNotComplex
	}
	return p.Write(vec.Floats(src))
}

// Spectrum returns the ordinary power spectrum, two-sided for I/Q. The rate is in
// Hz, or 0 if unknown. The errors are those of [Estimator.Values].
func (p *Periodogram) Spectrum(rate float64) (Spectrum, error) {
	if _, err := p.config.lagsFor(p.history.finite()); err != nil {
		return Spectrum{}, err
	}
	if !p.history.varied() {
		return Spectrum{}, ErrConstant
	}
	sum := p.sum()
	if sum.energy < minPairs {
		return Spectrum{}, ErrNoPairs
	}
	sum.scale(1 / (sum.energy * historyGain * historyGain))

	n := len(sum.power)
	s := Spectrum{Power: p.power, Step: gridStep(rate, n)}
	if p.config.Complex {
		s.Start = -s.Step * float64(n/2)
		copy(s.Power, sum.power[n/2:])
		copy(s.Power[n/2:], sum.power[:n/2+1])
		return s, nil
	}
	// Real channels went in as I and Q. Folding cancels their cross terms.
	s.Power = s.Power[:n/2+1]
	for k := range s.Power {
		s.Power[k] = (sum.power[k] + sum.power[(n-k)%n]) / 2
	}
	return s, nil
}

// sum adds up the segments that count now.
func (p *Periodogram) sum() *average {
	sum, now, oldest := &p.reading, p.history.count, int64(0)
	if p.config.Window != 0 {
		oldest = max(0, now-int64(p.config.Window))
	}
	sum.scale(0)
	for segment := (oldest + p.hop - 1) / p.hop; (segment+2)*p.hop <= now; segment++ {
		if segment%p.perPart != 0 {
			p.addSegment(sum, segment*p.hop, (segment+2)*p.hop)
			continue
		}
		sum.add(p.part(segment))
		segment += min(p.perPart, now/p.hop) - 1
	}
	if late := now % p.hop; late > 0 || now-oldest < 2*p.hop {
		sum.scale(p.config.decay(int(late)))
		p.addSegment(sum, max(oldest, now-2*p.hop), now)
	}
	return sum
}

// addSegment adds the samples in [from, to) to sum, two coordinates to a transform.
func (p *Periodogram) addSegment(sum *average, from, to int64) {
	h := &p.history
	p.setTaper(int(to - from))
	var energy float64 // the same for every coordinate
	for d := 0; d < len(h.x); d += 2 {
		clear(p.grid)
		energy = p.load(h.x[d][h.index(from):h.index(to)], 1)
		if d+1 < len(h.x) {
			p.load(h.x[d+1][h.index(from):h.index(to)], 1i)
		}
		fft(p.grid)
		for k, c := range p.grid {
			sum.power[k] += squared(c)
		}
	}
	sum.energy += energy
}

func squared(c complex128) float64 { return real(c)*real(c) + imag(c)*imag(c) }

// load adds x, centred and tapered, to the grid along an axis, 1 or 1i. It
// returns the energy of the taper over the finite samples.
func (p *Periodogram) load(x []float32, axis complex128) (energy float64) {
	var sum float64
	var count int
	for _, v := range x {
		if isFinite(v) {
			sum += float64(v)
			count++
		}
	}
	mean := sum / float64(max(count, 1))
	grid, taper := p.grid[:len(x)], p.taper[:len(x)]
	for i, v := range x {
		if isFinite(v) {
			tapered := (float64(v) - mean) * taper[i]
			grid[i] += complex(tapered*real(axis), tapered*imag(axis))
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
