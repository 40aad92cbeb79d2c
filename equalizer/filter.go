package equalizer

import (
	"math"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A Filter is a fixed linear filter, with what it takes to carry on adapting.
// Each output is the sum of the paths that lead to it, and a path gives
//
//	y[n] = Gain * sum over k of Taps[k] * (x[n-Lag-k] - Offset)
//
// where Gain and Offset are the level of its input. With a decimation of 2, the
// outputs are those for odd n.
type Filter struct {
	// Paths starts with the path from the first input to the first output, which is
	// the only one unless there are several inputs or the filter is widely linear.
	Paths []Path
	// Levels holds the gain and the offset of each input.
	Levels []Level
	// Complex says that the samples are I/Q. Otherwise the taps and offsets are real.
	Complex bool
	// Decimation is the number of inputs for each output: 1 or 2.
	Decimation int
	// Feedback, if not nil, is a decision-feedback filter for the same symbols.
	Feedback *Feedback

	// Delay is the number of inputs by which events come out late.
	Delay int
	// Locked says that the taps recovered a source. An equalizer that starts from
	// them keeps them until the input has shown more, and locks if its first block bears them out.
	Locked bool

	// Rate is the sample rate of the signal that was fitted, or 0 if unknown.
	// This package only stores it, and the fields below.
	Rate float64
	// SamplesPerSymbol is that of a link's capture, before it was resampled for
	// the taps, and otherwise 0.
	SamplesPerSymbol float64
	// Timing is what a link's clock line looked like at the phase that the taps
	// were fitted for, and otherwise nil.
	Timing []float64
	// Tuning is what was done to the capture before the taps.
	Tuning Tuning
}

// A Level is the gain and the offset in front of one input's taps.
type Level struct {
	Gain   float64
	Offset complex128
}

// A Path is the taps from one input, or from its conjugate, to one output. Both
// are counted from 0. The paths to an output have one lag, and all have one length.
type Path struct {
	Input, Output int
	Conjugate     bool
	// Lag is the number of inputs before the first tap, at most len(Taps).
	Lag int
	// Taps holds the impulse response.
	Taps []complex64
}

// A Feedback is a decision-feedback filter. Its output is the sum of its forward
// paths, plus the sum over k of Taps[k] * decision[n-1-k].
type Feedback struct {
	Forward []Path
	Taps    []complex64
	// Alphabet is that of the decisions, at unit power. If it is none, the filter runs only with a reference.
	Alphabet constellation.Alphabet
	// Frequency is that at which they turn, in cycles a symbol.
	Frequency float64
}

// A Tuning records how a front end made the taps' input from a capture.
// Frequencies are in cycles a sample of the capture.
type Tuning struct {
	// Center is the frequency that was mixed down to 0.
	Center float64 `json:"center,omitempty"`
	// BandLow and BandHigh are the edges of the band that was kept, or both 0.
	BandLow  float64 `json:"band_low,omitempty"`
	BandHigh float64 `json:"band_high,omitempty"`
	// Passband says that a real capture was made I/Q.
	Passband bool `json:"passband,omitempty"`
	// FM says that I/Q was made real by a discriminator.
	FM bool `json:"fm,omitempty"`
	// OOK says that I/Q was made real by taking its envelope.
	OOK bool `json:"ook,omitempty"`
	// OQPSK says that Q was half a symbol behind I.
	OQPSK bool `json:"oqpsk,omitempty"`
}

// Len returns the number of taps on each path.
func (f *Filter) Len() int {
	if len(f.Paths) == 0 {
		return 0
	}
	return len(f.Paths[0].Taps)
}

// Inputs returns the number of signals that f takes.
func (f *Filter) Inputs() int { return len(f.Levels) }

// Sources returns the number of signals that f gives.
func (f *Filter) Sources() (n int) {
	for _, p := range f.Paths {
		n = max(n, p.Output+1)
	}
	return n
}

// WidelyLinear reports whether f has a path from a conjugate.
func (f *Filter) WidelyLinear() bool {
	return slices.ContainsFunc(f.Paths, func(p Path) bool { return p.Conjugate })
}

// Clone returns a copy of f that shares no memory with it.
func (f *Filter) Clone() *Filter {
	clone := *f
	clone.Paths, clone.Levels, clone.Timing = clonePaths(f.Paths), slices.Clone(f.Levels), slices.Clone(f.Timing)
	if b := f.Feedback; b != nil {
		clone.Feedback = &Feedback{Forward: clonePaths(b.Forward), Taps: slices.Clone(b.Taps), Alphabet: b.Alphabet, Frequency: b.Frequency}
	}
	return &clone
}

func clonePaths(paths []Path) []Path {
	paths = slices.Clone(paths)
	for i := range paths {
		paths[i].Taps = slices.Clone(paths[i].Taps)
	}
	return paths
}

// Filter returns a copy of the filter in use.
func (e *Equalizer[T]) Filter() *Filter {
	var taps []adapt.Filter[T]
	anchored := true
	for _, o := range e.outputs {
		taps, anchored = append(taps, o.applied), anchored && o.lock.anchored()
	}
	var feedback *Feedback
	switch o, d := e.outputs[0], e.outputs[0].decisions; {
	case d.feedback == nil || !d.feedback.fitted:
	case d.on && d.fed:
		feedback = exportFeedback(e.layout, d.feedback.filter, d.feedback.alphabet, d.Frequency)
	case o.lock != locked || e.frozen: // it is waiting for those symbols to come back
		taps[0], feedback = d.feedback.heldLinear, exportFeedback(e.layout, d.feedback.held, d.feedback.alphabet, d.Frequency)
	}
	f := e.in.export(taps)
	f.Locked, f.Feedback, f.Delay = anchored, feedback, e.config.bounded(f.Delay)
	return f
}

// export returns the filter that has some taps for each output, behind the applied scalings.
func (in inputs[T]) export(outputs []adapt.Filter[T]) *Filter {
	var levels []Level
	for _, one := range in.each { // rounded as they are applied
		levels = append(levels, Level{float64(float32(one.applied.gain)), vec.Complex(vec.From[T](one.applied.offset))})
	}
	var paths []Path
	for i, taps := range outputs {
		paths = append(paths, exportPaths(in.r.Layout, taps, i)...)
	}
	return &Filter{Paths: paths, Levels: levels, Complex: vec.Width[T]() == 2, Decimation: in.r.Stride, Delay: in.r.Delay(outputs[0])}
}

func exportPaths[T Sample](l adapt.Layout, f adapt.Filter[T], output int) (paths []Path) {
	inputs := l.Rows - l.Conjugates
	for row := range l.Rows {
		paths = append(paths, Path{
			Input: row % inputs, Output: output, Conjugate: row >= inputs,
			Lag: l.Taps - f.At, Taps: impulseResponse(f.W[row*l.Taps:][:l.Taps]),
		})
	}
	return paths
}

func exportFeedback[T Sample](l adapt.Layout, f adapt.Filter[T], a constellation.Alphabet, frequency float64) *Feedback {
	return &Feedback{Forward: exportPaths(l, f, 0), Taps: impulseResponse(f.W[l.Rows*l.Taps:]), Alphabet: a, Frequency: frequency / (2 * math.Pi)}
}

// impulseResponse returns taps newest first.
func impulseResponse[T Sample](taps []T) (response []complex64) {
	for _, tap := range slices.Backward(taps) {
		response = append(response, complex64(vec.Complex(tap)))
	}
	return response
}

// loadTaps is the inverse of impulseResponse.
func loadTaps[T Sample](dst []T, response []complex64) {
	for k, tap := range response {
		dst[len(dst)-1-k] = vec.From[T](complex128(tap))
	}
}

// loadPaths sets f to the paths that lead to one output.
func loadPaths[T Sample](l adapt.Layout, f *adapt.Filter[T], paths []Path, output int) {
	clear(f.W)
	for _, p := range paths {
		row := p.Input
		if p.Conjugate {
			row += l.Conjugates
		}
		if p.Output == output {
			f.At = l.Taps - p.Lag
			loadTaps(f.W[row*l.Taps:][:l.Taps], p.Taps)
		}
	}
}

// load starts an output from a saved filter.
func (o *output[T]) load(f *Filter) {
	loadPaths(o.Layout, &o.filter, f.Paths, len(o.earlier))
	if saved, d := f.Feedback, o.decisions; saved != nil {
		loadPaths(o.Layout, &d.feedback.filter, saved.Forward, 0)
		loadTaps(d.feedback.filter.W, saved.Taps)
		d.feedback.alphabet = saved.Alphabet
		d.feedback.hold(d.feedback.filter, o.filter)
		if saved.Alphabet != constellation.None && o.config.Reference == nil {
			d.start(slicerFor(o.Layout, constellation.Fit{Alphabet: saved.Alphabet, Gain: 1, Frequency: saved.Frequency}, 0), nil)
		}
	}
	if f.Locked {
		o.lock, o.anchorNoise = resuming, resumedNoise
		o.anchor.Set(o.filter)
		o.blind.rule.Reset(restError / longestRest)
	}
}
