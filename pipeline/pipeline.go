package pipeline

import (
	"context"
	"errors"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/stream"
)

// steps build a pipeline, in the order that a sample meets them. Each does
// nothing unless the config asks for it.
//
// One before planEqualizer is a front end. It may put a source of its own in the
// signal's place, with [signal.replace], and fill in p.config with what it has
// found. One after it adds a [backEnd]. Either kind may add to p.describers.
var steps = []func(*Pipeline, context.Context) error{
	(*Pipeline).resolveSymbolRate,
	(*Pipeline).planStart,
	(*Pipeline).planFrontEnd,
	(*Pipeline).planBand,
	(*Pipeline).planEqualizer,
	(*Pipeline).planSymbols,
	(*Pipeline).planKurtosis,
	(*Pipeline).planBandOutput,
	(*Pipeline).planWaveform,
}

// A backEnd is a stage after the equalizer. Both methods return whole frames,
// which may be src or the stage's own memory, and are good until the next call.
type backEnd interface {
	process(src []float32) ([]float32, error)
	// flush ends the stream.
	flush() ([]float32, error)
}

// A Pipeline is a source on its way through the stages. Once it runs it
// allocates nothing, except for an offline fit or to search for a signal.
// It is not safe for concurrent
// use: while it runs, call its methods from the sink or an [Observer].
type Pipeline struct {
	config Config        // as the steps have completed it
	signal signal        // what the equalizer takes
	format stream.Format // what the last stage so far gives

	tuning     *tuning // nil without a front end
	band       *band   // nil unless one is equalized alone
	start      *start  // nil if the source is known to be no link
	core       core
	fitted     *fitted // nil unless an offline fit has been made
	symbols    *symbols
	backEnds   []backEnd
	describers []func(*Status) // each adds what its stage knows, and does not allocate
	observers  []Observer
	steppers   []Stepper // among them

	status Status // kept here, so that the describers do not move it to the heap
	taken  int64  // frames of the signal
	ran    bool
}

// Run passes all of src through a new pipeline to dst.
func Run(ctx context.Context, dst stream.Sink, src stream.Source, c Config) (Status, error) {
	p, err := New(ctx, src, c)
	if err != nil {
		return Status{}, err
	}
	defer p.Close() //nolint:errcheck // It holds only temporary copies.
	err = p.Run(ctx, dst)
	return p.Status(), err
}

// New readies a pipeline for src. If a stage has to find its settings in the
// signal, New reads ahead, and none of what it reads is lost. Call
// [Pipeline.Close] when done.
func New(ctx context.Context, src stream.Source, c Config) (*Pipeline, error) {
	c = c.completed().tunedLikeFilter(src.Format())
	if err := c.check(); err != nil {
		return nil, err
	}
	if src.Format().Channels < 1 {
		return nil, fault.New("pipeline", "the source has %d channels", src.Format().Channels)
	}
	p := &Pipeline{config: c, signal: newSignal(src)}
	if r, ok := src.(*replay); ok && c.trial { // which needs no temporary file
		p.signal.whole = r.recording
	}
	for _, step := range steps {
		if err := step(p, ctx); err != nil {
			return nil, errors.Join(err, p.Close())
		}
	}
	return p, nil
}

// Format describes the frames that the sink is given.
func (p *Pipeline) Format() stream.Format { return p.format }

// EqualizerFormat describes the frames that the equalizer takes, and that an
// [Observer] sees. It is the source's unless a front end has changed it.
func (p *Pipeline) EqualizerFormat() stream.Format { return p.signal.Format() }

// SymbolFormat describes the frames that the equalizer gives, and that an
// [Observer] sees. It is the sink's unless a back end has changed it.
func (p *Pipeline) SymbolFormat() stream.Format { return p.symbols.format }

// Stride returns the number of the source's frames for each that the equalizer
// takes. It is 1 unless a front end has changed the rate, and never changes.
func (p *Pipeline) Stride() float64 { return p.signal.stride }

// Filter returns a copy of the filter in use, to save or to start from.
func (p *Pipeline) Filter() *equalizer.Filter {
	filter := p.core.filter()
	if p.fitted != nil {
		filter = p.fitted.filter.Clone()
	}
	filter.Rate = p.signal.origin.Format().Rate
	filter.SamplesPerSymbol *= p.signal.stride
	p.describeTuning(&filter.Tuning)
	return filter
}

// Close releases any temporary files. It closes neither the source nor the sink.
func (p *Pipeline) Close() error { return p.signal.close() }
