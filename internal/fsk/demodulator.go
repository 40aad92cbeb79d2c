package fsk

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A Demodulator turns a stream of I/Q samples into their frequency, in cycles a symbol.
// Each output stands for the input of the same index, and comes [LookAhead] symbols
// later. It allocates nothing after [New], and how the stream is cut into calls changes nothing.
type Demodulator struct {
	// Spike is the frequency at which the samples may hold a receiver's DC offset, in
	// cycles a sample. From ½ up, it is outside their band. It may change between calls.
	Spike float64

	sps          float64
	hop, context int // in samples

	window []complex64 // a hop, with its context on each side
	filled int
	out    []float32 // the hop before
	primed bool      // there has been one

	scaled, scratch []complex64 // the window at a peak of 1 and without the spike, and room for a copy

	envelope [chunks]struct{ power, square float64 } // the means of |x|² and |x|⁴ in each chunk
	detector *detector
	lastGood tones // or zero
}

// New returns a demodulator for at least 2 samples a symbol.
func New(sps float64) *Demodulator {
	d := &Demodulator{sps: sps, hop: int(math.Ceil(hopLen * sps)), context: int(math.Ceil(contextLen * sps))}
	n := d.hop + 2*d.context
	d.window, d.scaled, d.out = make([]complex64, n), make([]complex64, n), make([]float32, d.hop)
	d.scratch = make([]complex64, n)
	d.detector = newDetector(sps, n)
	d.Reset()
	return d
}

// Reset starts a new stream, with silence before it.
func (d *Demodulator) Reset() {
	clear(d.window)
	d.filled, d.primed, d.lastGood = d.context, false, tones{}
}

// Process takes finite samples, and sets every stride-th value of dst to an output. It
// returns how many: one for each sample, once the look-ahead is full.
func (d *Demodulator) Process(dst []float32, stride int, x []complex64) (n int) {
	for len(x) > 0 {
		taken := copy(d.window[d.filled:], x)
		if d.primed {
			for _, v := range d.out[d.filled-2*d.context:][:taken] {
				dst[n*stride] = v
				n++
			}
		}
		d.filled, x = d.filled+taken, x[taken:]
		if d.filled == len(d.window) {
			d.demodulate()
			d.filled, d.primed = copy(d.window, d.window[d.hop:]), true
		}
	}
	return n
}

// demodulate sets the outputs for the middle of the window.
func (d *Demodulator) demodulate() {
	copy(d.scaled, d.window)
	dsp.Normalize(d.scaled)
	if math.Abs(d.Spike) < 0.5 {
		removeSpike(d.scaled, d.scratch, d.Spike)
	}
	if level, ok := d.detect(); ok {
		d.detector.draw(d.out, d.context, level)
		return
	}
	dsp.Discriminate(d.out, 1, d.scaled[d.context:][:d.hop], d.scaled[d.context-1], d.sps)
}

// detect runs the detector if the window may hold noisy FSK. It reports whether that
// found two tones, and returns the level of their soft decisions.
func (d *Demodulator) detect() (level float64, ok bool) {
	d.measureEnvelope()
	least := d.leastDispersion()
	if least < cleanDispersion || least > noiseDispersion {
		return 0, false
	}
	if d.lastGood.deviation() > 0 {
		if level, ok = d.try(d.lastGood, 1); ok {
			return level, true
		}
	}
	return d.try(d.firstGuess(min(2*least, noiseDispersion)), coldRounds)
}

// firstGuess returns the widest tones that any stretch shows, of those whose dispersion
// is within a limit. The others are noise, and a preamble's tones seem too close.
func (d *Demodulator) firstGuess(limit float64) (widest tones) {
	for first := range chunks - stretchChunks + 1 {
		if _, dispersion := d.stretch(first); dispersion > limit {
			continue
		}
		x := d.scaled[first*len(d.scaled)/chunks : (first+stretchChunks)*len(d.scaled)/chunks]
		if t := guessTones(x, d.sps); t.deviation() > widest.deviation() {
			widest = t
		}
	}
	return widest
}

// try runs the detector some times, starting from some tones, and judges the result.
func (d *Demodulator) try(t tones, rounds int) (level float64, ok bool) {
	for range rounds {
		if !(t.deviation() > minDeviation) {
			return 0, false
		}
		t = d.detector.read(d.scaled, t)
	}
	var best reading
	var misfit float64
	for first := range chunks - stretchChunks + 1 {
		r := d.detector.reading(float64(first*chunkLen), float64((first+stretchChunks)*chunkLen))
		power, dispersion := d.stretch(first)
		if r.varied && dispersion < noiseDispersion && r.opening > best.opening {
			// The fourth moment tells a steady envelope's power from the noise's.
			best, misfit = r, math.Sqrt(1-dispersion)-r.power/power-misfitSpread*dispersion
		}
	}
	ok = best.opening > minOpening && misfit < maxMisfit
	if ok {
		d.lastGood = t
	}
	return best.level, ok
}

func (d *Demodulator) measureEnvelope() {
	for chunk := range d.envelope {
		x := chunkOf(d.scaled, chunk)
		var square float32
		for _, v := range x {
			power := dsp.Power(v)
			square += power * power
		}
		d.envelope[chunk].power, d.envelope[chunk].square = vec.Dot(x, x)/float64(len(x)), float64(square)/float64(len(x))
	}
}

// stretch returns the power and the dispersion of the stretch that starts at a chunk.
func (d *Demodulator) stretch(first int) (power, dispersion float64) {
	var square float64
	for _, e := range d.envelope[first:][:stretchChunks] {
		power, square = power+e.power/stretchChunks, square+e.square/stretchChunks
	}
	if power < tiny {
		return tiny, math.Inf(1)
	}
	return power, square/(power*power) - 1
}

// leastDispersion returns that of the stretch with the steadiest envelope.
func (d *Demodulator) leastDispersion() float64 {
	least := math.Inf(1)
	for first := range chunks - stretchChunks + 1 {
		_, dispersion := d.stretch(first)
		least = min(least, dispersion)
	}
	return least
}
