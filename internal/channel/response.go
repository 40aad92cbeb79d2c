package channel

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

const (
	// mostPhases is the most values a symbol in a link's response.
	mostPhases = 4
	// symbolsPerUnknown limits a response's length, so that its error is at least 6 dB under the noise.
	symbolsPerUnknown = 4
)

// A Response is the estimated path from the source of one output to one input.
// For a link it includes the symbols' pulse. No blind method can know its delay
// or its phase, so each source's strongest path is at time 0 and positive.
type Response struct {
	Input, Output int
	// Impulse is in the input's units, for a source of unit RMS. Its value k is at
	// (k - Origin) · Spacing frames of the pipeline's source.
	Impulse []complex128
	Origin  int
	Spacing float64
	// PerSymbol is the number of its values in a symbol.
	PerSymbol int
	Complex   bool
	// Decided says that it was fitted to decisions. Otherwise it was fitted to the
	// output, which makes it the inverse of the filter: too shallow in a null.
	Decided bool
}

// At returns the gain at a frequency, in cycles a frame of the pipeline's source.
func (r Response) At(frequency float64) (gain complex128) {
	for k, h := range r.Impulse {
		gain += h * cmplx.Rect(1/float64(r.PerSymbol), -2*math.Pi*frequency*float64(k-r.Origin)*r.Spacing)
	}
	return gain
}

// Responses returns the response of each input to each source, the first source's
// first. It is the least-squares fit of the input to the stretch that is held, and
// nil if there is none. alphabets has that of each output, which may be None.
// stride is the number of the source's frames for each that the equalizer takes.
func (p *Probe) Responses(alphabets []constellation.Alphabet, stride float64) []Response {
	if p.held.to == 0 {
		return nil
	}
	e := p.newEstimate(alphabets)
	if !e.locate() {
		return nil
	}
	format := p.config.Input
	spacing := e.timing.step * float64(e.inputs.skip) * stride / float64(e.phases)
	responses := make([]Response, len(alphabets)*format.Channels)
	for input := range format.Channels {
		for output, impulse := range e.fit(input)[:len(alphabets)] {
			responses[output*format.Channels+input] = Response{
				Input: input, Output: output, Impulse: impulse, Spacing: spacing,
				PerSymbol: e.phases, Complex: format.Complex, Decided: e.decided[output],
			}
		}
	}
	for paths := range slices.Chunk(responses, format.Channels) {
		centre(paths)
	}
	return responses
}

// An estimate is the work of [Probe.Responses].
type estimate struct {
	*aligner
	inputs  *tape
	sources [][]complex64 // each output's symbols, still and at unit power
	decided []bool
	guess   timing  // on the tape
	timing  timing  // of the sources in the loaded stretch
	carrier float64 // cycles a symbol
	half    int     // symbols of the response on each side of its main path
	phases  int
}

func (p *Probe) newEstimate(alphabets []constellation.Alphabet) *estimate {
	held, c := &p.held, p.config
	n := int(held.to - held.from)
	e := &estimate{
		aligner: newAligner(n, p.aligner.reach, held.guess.step, c.Clocked),
		inputs:  held.inputs, guess: held.guess, carrier: held.carrier, phases: min(int(held.guess.step+0.5), mostPhases),
	}
	for i, alphabet := range alphabets {
		y := make([]complex64, n)
		held.outputs.read(y, i, held.from)
		fit := decide(y, c.Input.Complex, alphabet)
		e.sources = append(e.sources, y)
		e.decided = append(e.decided, fit.Alphabet != constellation.None)
		if i == 0 {
			e.carrier += fit.Frequency
		}
	}
	if y := e.sources[0]; c.Staggered { // I and Q are two sources, half a symbol apart, and I's response is given.
		e.sources = [][]complex64{project(make([]complex64, n), y, math.Sqrt2), project(y, y, math.Sqrt2*1i)}
	}
	e.half = min(c.Taps, n/symbolsPerUnknown/len(e.sources)/2)
	return e
}

// decide replaces symbols by their points, if they bear an alphabet out, and returns its fit.
func decide(y []complex64, iq bool, a constellation.Alphabet) (fit constellation.Fit) {
	if iq {
		id, _ := constellation.NewIdentifier[complex64](MaxStretch) // which is in range
		fit = id.Refit(y, a)
	} else {
		levels := make([]float32, len(y))
		for n, z := range y {
			levels[n] = real(z)
		}
		id, _ := constellation.NewIdentifier[float32](MaxStretch)
		fit = id.Refit(levels, a)
	}
	if fit.Alphabet == constellation.None {
		return fit
	}
	slicer, labels := constellation.NewSlicer(fit, 0), make([]uint8, len(y))
	constellation.Slice(&slicer, y, make([]complex64, len(y)), make([]complex64, len(y)), labels)
	for n, label := range labels {
		y[n] = fit.Alphabet.Points()[label]
	}
	mean, energy, _ := vec.Moments(y)
	vec.Normalize(y, y, complex64(mean/complex(float64(len(y)), 0)), float32(math.Sqrt(float64(len(y))/energy)))
	return fit
}

// locate finds the first source in the input that holds it best, and moves the
// other sources onto its timing.
func (e *estimate) locate() bool {
	n := len(e.sources[0])
	timings, matches := make([]timing, len(e.sources)), make([]float64, len(e.sources))
	for input := range e.inputs.format.Channels {
		guess, _ := e.load(e.inputs, input, e.guess, n, e.carrier)
		for i, source := range e.sources {
			if t, match := e.find(source, guess); match > matches[i] {
				timings[i], matches[i] = t, match
			}
		}
	}
	e.timing = timings[0]
	for i, source := range e.sources {
		if late := int(math.Round((timings[i].first - e.timing.first) / e.timing.step)); matches[i] > leastMatch && max(late, -late) < n/4 {
			e.sources[i] = slices.Concat(make([]complex64, max(late, 0)), source[max(-late, 0):], make([]complex64, max(-late, 0)))[:n]
		}
	}
	return matches[0] > leastMatch
}

// fit returns one input's response to each source.
func (e *estimate) fit(input int) [][]complex128 {
	n, taps := len(e.sources[0]), 2*e.half+1
	_, rms := e.load(e.inputs, input, e.guess, n, e.carrier)
	r := newRegression(e.sources, taps)
	sample := func(phase int) []complex64 {
		return e.sample(make([]complex64, n-taps+1), e.timing.from(float64(e.half)+float64(phase)/float64(e.phases)))
	}
	// What the carrier has left shows against a first fit, and is taken out of the input.
	for pass := 0; pass < 2 && e.inputs.format.Complex; pass++ {
		x := sample(0)
		_, model := r.solve(x)
		e.steady(x, model)
	}
	responses := make([][]complex128, len(e.sources))
	for i := range responses {
		responses[i] = make([]complex128, taps*e.phases)
	}
	for phase := range e.phases {
		weights, _ := r.solve(sample(phase))
		for k, w := range weights {
			responses[k/taps][(taps-1-k%taps)*e.phases+phase] = complex128(w) * complex(rms, 0)
		}
	}
	return responses
}

// steady turns the loaded input so that its samples x follow the phase of a model of them.
func (e *estimate) steady(x, model []complex64) {
	followPhase(x, model, func(from int, phase, frequency float64) {
		at := func(symbol int) int {
			return min(max(int(e.timing.from(float64(e.half+symbol)).first), 0), len(e.x))
		}
		piece := e.x[at(from):at(from+pieceLen)]
		dsp.Shift(piece, piece, phase, frequency/e.timing.step)
	})
}

// centre puts the strongest of one source's paths at time 0, and makes it positive.
func centre(paths []Response) {
	origin, main := 0, complex128(0)
	for _, r := range paths {
		for k, h := range r.Impulse {
			if vec.Power(h) > vec.Power(main) {
				origin, main = k, h
			}
		}
	}
	for i := range paths {
		paths[i].Origin = origin
		for k := 0; k < len(paths[i].Impulse) && main != 0; k++ {
			paths[i].Impulse[k] *= cmplx.Conj(main) / complex(cmplx.Abs(main), 0)
		}
	}
}
