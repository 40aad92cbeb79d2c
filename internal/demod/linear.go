package demod

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
)

// linearAlphabets are those that a burst on a carrier may have.
var linearAlphabets = [...]constellation.Alphabet{constellation.BPSK, constellation.QPSK, constellation.PSK8, constellation.QAM16}

// A linearReader reads PSK and QAM.
type linearReader struct {
	*toolkit
	interpolator dsp.LowPass
	band         baseband       // after the receive filter
	clock        clock          // at which the halves were sampled
	halves       [2][]complex64 // the samples at the symbols, and half a symbol later
	symbols      int            // in the grid, which overhangs the burst at both ends

	output, blind []complex64 // of the equalizer and of a blind start, before the carrier is taken off
	target        []complex64 // the decisions on the carrier, after maxFeedback zeros
	weights       [maxColumns]complex64

	now, kept, best linearTrial
	starts          [len(linearAlphabets)]linearTrial // the best for each alphabet
}

// A clock says where the symbols are in a baseband.
type clock struct{ first, period float64 }

// A linearTrial is a trial with the carrier that it was taken with.
type linearTrial struct {
	trial
	carrier []complex64 // its phasor at each symbol
	sweep   dsp.Sweep   // its frequency, in turns a symbol, without any wander
	shape   shape

	locked, dependent bool // once it has been refined
	madeUp            int  // symbols that it found in the silence beyond the burst, and dropped
	simplified        bool // the smaller alphabets have been tried on it
}

const gridPad = maxReach/2 + 2 // symbols that an equalizer reaches beyond the grid

func newLinearReader(tools *toolkit) *linearReader {
	newLinearTrial := func() linearTrial { return linearTrial{trial: newTrial(), carrier: make([]complex64, 0, maxGrid)} }
	l := &linearReader{
		toolkit: tools,
		halves:  [2][]complex64{make([]complex64, maxGrid+2*gridPad), make([]complex64, maxGrid+2*gridPad)},
		output:  make([]complex64, maxGrid),
		blind:   make([]complex64, maxGrid),
		target:  make([]complex64, maxFeedback+maxGrid),
		now:     newLinearTrial(),
		kept:    newLinearTrial(),
		best:    newLinearTrial(),
	}
	for i := range l.starts {
		l.starts[i] = newLinearTrial()
	}
	l.interpolator.Design(0.3, 0.7, 256)
	return l
}

func (t *linearTrial) set(other *linearTrial) {
	t.trial.set(&other.trial)
	t.carrier = append(t.carrier[:0], other.carrier...)
	t.sweep, t.shape = other.sweep, other.shape
	t.locked, t.dependent, t.simplified = other.locked, other.dependent, false
	t.madeUp = other.madeUp
}

// readLinear reads the burst at the likeliest symbol rates, until one gives independent symbols.
func (r *Reader) readLinear() {
	s, l := r.spectrum, r.linear
	centre, width := s.outline(s.window, s.typicalDensity())
	var found [rateTries + 1]symbolLine
	lines := l.symbolLines(found[:0], s, centre, width)
	if len(lines) > 0 { // Rectangular pulses may show only the line at twice their rate.
		lines = append(lines, symbolLine{rate: lines[0].rate / 2, peak: lines[0].peak})
	}
	for _, line := range lines {
		r.consider(l.read(s, centre, line))
		if l.best.locked && !l.best.dependent {
			return
		}
	}
}

// read returns the reading at the rate of a line, or at the true rate if the line's is a multiple of that.
// It is valid until the next call.
func (l *linearReader) read(s *spectrum, centre float64, line symbolLine) (reading Reading) {
	for more := true; more; line, more = l.slowerLine() {
		reading = l.readAt(s, s.centreFor(line.rate, centre), line)
	}
	switch {
	case !reading.Locked:
	case l.best.alphabet != constellation.BPSK:
		// Feedback can round any slow waveform to the nearest points of a large alphabet.
		reading.Locked = l.best.dependence() < maxDependence
	default:
		if off, ok := l.silentLabel(&l.best); ok {
			return l.rereadAsOnOff(s, off)
		}
	}
	return reading
}

// slowerLine returns the true clock, if the best trial has locked at a multiple of its rate.
// Rectangular pulses have lines at those multiples too.
func (l *linearReader) slowerLine() (line symbolLine, ok bool) {
	if !l.best.locked {
		return line, false
	}
	repeats, first := l.best.repeats()
	middle := float64(first) + float64(repeats-1)/2
	line.rate = l.band.scale / (l.clock.period * float64(repeats))
	line.peak = (l.clock.first + middle*l.clock.period) / l.band.scale
	return line, repeats > 1
}

// readAt returns the reading at a centre and a symbol rate.
func (l *linearReader) readAt(s *spectrum, centre float64, line symbolLine) Reading {
	l.tune(s, centre, line)
	l.acquire(s.possibleSNR(line.rate))
	if l.best.margin == 0 {
		return Reading{}
	}
	return l.reading(&l.best)
}

// tune filters the burst for a centre and a symbol rate, samples it, and forgets the best trial.
func (l *linearReader) tune(s *spectrum, centre float64, line symbolLine) {
	l.band = s.lowPass(centre, line.rate, matchedRoll, 2.5)
	period := l.band.scale / line.rate
	first := line.peak * l.band.scale
	first -= period * math.Floor((first-l.band.from)/period+overhang)
	l.symbols = min(int((l.band.to-first)/period)+overhang+1, maxGrid)
	l.sample(clock{first, period})
	l.best.margin, l.best.locked = 0, false
}

func (l *linearReader) reading(t *linearTrial) Reading {
	r := t.reading(survey.Linear, t.from, t.to)
	r.Start = l.clock.first + (float64(t.from)-0.5)*l.clock.period
	r.End = r.Start + float64(t.count())*l.clock.period
	r.SymbolRate = 1 / l.clock.period
	r.Locked, r.dependent, r.madeUp = t.locked, t.dependent, t.madeUp
	r = l.band.rescale(r)
	r.Center = l.band.centre + t.sweep.Frequency*r.SymbolRate
	return r
}

// sample fills the halves by a clock, with silence where the baseband has no samples.
func (l *linearReader) sample(c clock) {
	l.clock = c
	taps := float64(l.interpolator.Taps())
	for phase, half := range l.halves {
		half = half[:l.symbols+2*gridPad]
		clear(half)
		start := c.first + (float64(phase)/2-gridPad)*c.period - taps/2
		from := max(int(math.Ceil(-start/c.period+1e-6)), 0)
		to := min(int((float64(len(l.band.x))-taps-1-start)/c.period), len(half))
		if to > from {
			l.interpolator.Sample(half[from:to], l.band.x, start+float64(from)*c.period, c.period)
		}
	}
}

// taps returns the columns of an equalizer with some taps on each side of its middle.
func (l *linearReader) taps(reach int) [][]complex64 {
	columns := l.columns[:0]
	for tap := -reach; tap <= reach; tap++ {
		columns = append(columns, l.column(tap))
	}
	return columns
}

// column returns the samples that are a number of half symbols after each symbol.
func (l *linearReader) column(late int) []complex64 { return l.halves[late&1][gridPad+late>>1:] }
