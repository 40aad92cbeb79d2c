package survey

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A CarrierMeter measures what is left of a carrier. A constellation that looks the same
// at m phases has a line in its m-th power, at m times that frequency. The square of
// offset QPSK has two lines instead, a symbol rate to either side.
type CarrierMeter struct {
	workCounter
	fft       dsp.FFT
	filter    dsp.LowPass
	sps       float64
	signal    Signal
	symmetry  int  // of the constellation, or 0 if it is not known
	power     int  // in which the last line was seen
	following bool // the signal is known, and the mixer is where it should be

	filtered, raised []complex64 // at meterRate samples a symbol
	series, bins     []complex64 // at one, and padded
	powers           []float32
}

// reserve makes room. It uses two pieces of scratch memory if they are large enough, and only
// during Measure. The second may hold the samples that are measured.
func (m *CarrierMeter) reserve(fft dsp.FFT, first, second []complex64) {
	const n = MaxMeterWindow
	m.fft, m.filtered, m.raised = fft, dsp.Resize(first, meterRate*n), dsp.Resize(second, meterRate*n)
	m.series, m.bins, m.powers = make([]complex64, 2*n), make([]complex64, 2*n), make([]float32, 2*n)
	m.set(Signal{}, maxOversampling)
	m.set(Signal{}, 2) // which needs more phases
}

func (m *CarrierMeter) set(s Signal, sps float64) {
	m.signal, m.sps, m.power = s, sps, 0
	phases := int(math.Ceil(meterPhases / sps))
	m.filter.Design(meterPass/sps, meterStop/sps, phases)
	m.work += tapWork * phases * m.filter.Taps()
}

// Span returns the number of samples that hold a number of symbols.
func (m *CarrierMeter) Span(symbols int) int {
	return int(float64(symbols)*m.sps) + m.filter.Taps() + 1
}

// A Sighting is what a [CarrierMeter] makes of some samples.
type Sighting int

// The sightings.
const (
	Unseen    Sighting = iota // there is no line, or only a tone's
	Seen                      // the carrier is at the offset
	Elsewhere                 // the line is a sideband: the carrier is further off than the meter reaches
	seenPi4                   // the carrier is at the offset, and each symbol is an eighth of a turn from the last
)

// Measure returns the offset of the carrier in x, in cycles a symbol. The number of
// symbols is one of [MeterWindows], and x is their span.
func (m *CarrierMeter) Measure(x []complex64, symbols int) (offset float64, _ Sighting) {
	m.filtered = m.filtered[:meterRate*symbols]
	m.filter.Sample(m.filtered, x, 0, m.sps/meterRate)
	m.work += len(m.filtered) * m.filter.Taps() / 4
	if dsp.Normalize(m.filtered) == 0 {
		return 0, Unseen
	}
	switch m.signal.Kind {
	case OQPSK:
		return m.measurePair(symbols)
	case OOK:
		return m.measureTone()
	}
	for _, power := range [...]int{2, 4, 8} {
		if power < m.symmetry { // where a pattern in the symbols may make a line
			continue
		}
		frequency, ok := m.seekLine(power, symbols)
		if !ok {
			continue
		}
		m.power = power
		lines := m.sidebands(frequency)
		switch {
		case m.isPattern():
			return 0, Unseen
		case power == 4 && !m.following && lines.straddle(frequency):
			return (frequency - math.Copysign(0.5, frequency)) / 4, seenPi4
		case lines.isSideband(m.signal.Pi4): // To take it would turn each symbol onto another.
			return 0, Elsewhere
		}
		return frequency / float64(power), Seen
	}
	return 0, Unseen
}

// seekLine returns the frequency of the line in a power of the samples, if it has one.
func (m *CarrierMeter) seekLine(power, symbols int) (frequency float64, ok bool) {
	m.raise(power)
	m.add(1)
	frequency, height := m.peak(0.5)
	if power == 2 && height <= minFlatness*float64(symbols) {
		return 0, false
	}
	if height > dsp.NoiseThreshold(symbols, carrierAlarms) {
		return frequency, true
	}
	if power != 4 || m.following {
		return 0, false
	}
	// In a sum over each symbol, the twin lines of π/4-QPSK may cancel.
	return m.seekTwins(complex(math.Sqrt2/2, math.Sqrt2/2), 0.5, symbols)
}

// seekTwins looks for two lines in the raised samples, which turn by a step to either side
// in each sample. It returns the frequency that both have when there is one sample a symbol.
func (m *CarrierMeter) seekTwins(step complex64, reach float64, symbols int) (frequency float64, ok bool) {
	// Two periodograms add up to a gamma variable, whose tail is shorter.
	needed := dsp.NoiseThreshold(symbols, carrierAlarms)
	needed = (needed + math.Log(1+needed)) / 2
	clear(m.powers)
	m.add(step)
	m.add(dsp.Conj(step))
	frequency, height := m.peak(reach)
	return frequency, height > needed
}

// measurePair is Measure for offset QPSK.
func (m *CarrierMeter) measurePair(symbols int) (offset float64, _ Sighting) {
	m.raise(2)
	frequency, ok := m.seekTwins(1i, oqpskReach, symbols)
	if !ok || !m.standsAlone(frequency) || m.isPattern() {
		return 0, Unseen
	}
	return frequency / 2, Seen
}

// standsAlone reports whether the periodogram has a line at a frequency, and not just the
// highest point of a slope. The rest of the square of offset QPSK is far from white.
func (m *CarrierMeter) standsAlone(frequency float64) bool {
	n := len(m.powers)
	top, reach := int(math.Round(frequency*float64(n))), n/16
	var around float32
	for k := 1; k <= reach; k++ {
		around += m.powers[(top-k)&(n-1)] + m.powers[(top+k)&(n-1)]
	}
	return m.powers[top&(n-1)] > minLoneRatio*around/float32(2*reach)
}

// measureTone is Measure for OOK, whose carrier is a line of the signal itself.
func (m *CarrierMeter) measureTone() (offset float64, _ Sighting) {
	m.raise(1)
	m.add(1)
	frequency, height := m.peak(0.5)
	if height <= minKeyedTone*float64(len(m.filtered)/meterRate) {
		return 0, Unseen
	}
	return frequency, Seen
}

// isPattern reports whether the samples have lines of their own, as a tone or a preamble
// has. All their powers then have lines too, most of which are not the carrier's.
func (m *CarrierMeter) isPattern() bool {
	m.raise(1)
	m.add(1)
	var sum, squares float64
	for _, power := range m.powers {
		sum += float64(power)
		squares += float64(power) * float64(power)
	}
	// This is the sum of the squares of the lines' shares of the power, to which noise adds a little.
	return 3*squares/(sum*sum+tiny)-6/float64(len(m.powers)) > maxTone*maxTone/2
}

// A comb holds the powers of a line, and of the lines a whole number of symbol rates from it.
type comb struct{ own, above, below, far float32 }

// sidebands returns the comb of the raised samples at a frequency.
func (m *CarrierMeter) sidebands(frequency float64) comb {
	dsp.Shift(m.raised, m.raised, 0, -frequency/meterRate)
	var phases [meterRate]complex64
	for i, v := range m.raised {
		phases[i%meterRate] += v
	}
	line := func(turn complex64) float32 { return dsp.Power(combine(&phases, turn)) }
	return comb{own: line(1), above: line(-1i), below: line(1i), far: line(-1)}
}

// isSideband reports whether another line is stronger. The mixer keeps to the upper of
// the twin lines of π/4-QPSK, so there the one below does not count.
func (c comb) isSideband(pi4 bool) bool {
	return max(c.above, c.far) > c.own || c.below > c.own && !pi4
}

// straddle reports whether the line and a twin lie half a symbol rate to either side of
// 0, as they do in the fourth power of π/4-QPSK.
func (c comb) straddle(frequency float64) bool {
	twin := c.below
	if frequency < 0 {
		twin = c.above
	}
	return math.Abs(frequency) > minPi4Offset && min(twin, c.own) > minTwinShare*max(twin, c.own)
}

// combine sums the samples of one symbol, each turned by a step more than the last.
func combine(v *[meterRate]complex64, turn complex64) complex64 {
	if turn == 1 {
		return v[0] + v[1] + v[2] + v[3]
	}
	return v[0] + vec.Times(turn, v[1]+vec.Times(turn, v[2]+vec.Times(turn, v[3])))
}

// raise takes a power of the filtered samples, and empties the periodogram.
func (m *CarrierMeter) raise(power int) {
	m.raised = append(m.raised[:0], m.filtered...)
	for p := 1; p < min(power, 4); p *= 2 {
		vec.Product(m.raised, m.raised, m.raised)
	}
	if power == 8 { // weighed as the fourth, or a few peaks would be all of it
		for i, v := range m.raised {
			m.raised[i] = dsp.Scaled32(vec.Times(v, v), 1/sqrt32(dsp.Power(v)+tiny32))
		}
	}
	m.powers = m.powers[:2*len(m.raised)/meterRate]
	clear(m.powers)
	m.work += 3 * len(m.raised)
}

// add adds to the periodogram that of the raised samples, combined over each symbol.
func (m *CarrierMeter) add(turn complex64) {
	symbols := len(m.raised) / meterRate
	series, bins := m.series[:2*symbols], m.bins[:2*symbols]
	for n := range symbols {
		series[n] = combine((*[meterRate]complex64)(m.raised[n*meterRate:]), turn)
	}
	clear(series[symbols:])
	m.fft.Forward(bins, series)
	for k, v := range bins {
		m.powers[k] += dsp.Power(v)
	}
	m.work += fftWork(len(series)) + 5*len(series)
}

// peak returns the frequency of the periodogram's highest point, no further from 0 than
// reach. It also returns its height over the mean in that range.
func (m *CarrierMeter) peak(reach float64) (frequency, height float64) {
	n := len(m.powers)
	at := func(k int) float64 { return float64(m.powers[k&(n-1)]) }
	top, last, sum := 0, int(reach*float64(n)), tiny
	for k := -last; k < last; k++ {
		sum += at(k)
		if at(k) > height {
			top, height = k, at(k)
		}
	}
	// The vertex of a parabola through the magnitudes.
	a, b, c := math.Sqrt(at(top-1)), math.Sqrt(height), math.Sqrt(at(top+1))
	return (float64(top) + vec.Clamp((c-a)/(2*(2*b-a-c)+tiny), -0.5, 0.5)) / float64(n), height * float64(2*last) / sum
}
