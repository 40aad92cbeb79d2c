package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/stream"
)

// confirmEvery is the number of symbols after which the front end is told what
// the link sees. It is fixed, so that the output does not depend on how the
// source is cut into blocks.
const confirmEvery = 256

// A FrequencyError says that a [Config]'s Center or Band is not within what the
// source can hold. All three are in the config's unit.
type FrequencyError struct{ Frequency, Low, High float64 }

func (e *FrequencyError) Error() string {
	return fmt.Sprintf("the source holds frequencies from %g to %g, and not %g", e.Low, e.High, e.Frequency)
}

// checkFrontEnd refuses the front end's settings that contradict each other.
func (c Config) checkFrontEnd() error {
	filter := c.Equalizer.Filter
	clocked := c.SamplesPerSymbol != 0 || c.SymbolRate != 0 || c.FindSymbolRate || filter != nil && filter.SamplesPerSymbol != 0
	switch searched := clocked && (c.Carrier || c.FM); {
	case c.FindSymbolRate && (c.SamplesPerSymbol != 0 || c.SymbolRate != 0):
		return refuse(errors.New("give the symbol rate or have it found, not both"))
	case c.FM && c.Carrier:
		return refuse(errors.New("FM has no carrier phase to recover"))
	case c.FM && !clocked:
		return refuse(errors.New("FM needs the symbol rate, given or found"))
	case c.HasCenter && !searched:
		return refuse(errors.New("a centre is for a carrier or FM, with a symbol rate"))
	case c.Band != frontend.Band{} && !(c.Band.Low < c.Band.High):
		return refuse(errors.New("the band must rise from its low end to its high one"))
	case c.Band != frontend.Band{} && c.isLink() && !searched:
		return refuse(errors.New("a link's band is where to look for its carrier or FM, with a symbol rate"))
	}
	return nil
}

// kind returns how the config says that symbols are carried.
func (c Config) kind() frontend.Kind {
	switch {
	case c.FM:
		return frontend.FM
	case c.OQPSK:
		return frontend.OQPSK
	case c.Carrier:
		return frontend.Linear
	}
	return frontend.Baseband
}

// frontEnd returns the front end's settings for the signal as it now is.
func (p *Pipeline) frontEnd() (frontend.Config, error) {
	c, in := p.config, p.signal.Format()
	f := frontend.Config{
		Kind: c.kind(), Complex: in.Complex, Inputs: in.Channels, SamplesPerSymbol: c.SamplesPerSymbol, SampleRate: in.Rate,
		Center: c.Center / cmp.Or(in.Rate, 1), HasCenter: c.HasCenter, Band: perSample(c.Band, in.Rate),
	}
	f.Blank = (c.Carrier || c.FM) && c.Equalizer.Source != equalizer.Either && c.Equalizer.Source != equalizer.Impulsive
	// A mixer sets an image spinning, which no taps can follow. So it stays off while
	// the link can do without it, and otherwise the image is removed before it.
	if filter := c.Equalizer.Filter; c.Equalizer.WidelyLinear || filter != nil && filter.WidelyLinear() {
		f.Rest, f.Balance = linkReach, true
	}
	if err := p.checkFrequencies(); err != nil {
		return f, err
	}
	if err := f.Check(); err != nil {
		return f, &ConfigError{err}
	}
	return f, nil
}

// checkFrequencies refuses a centre or a band that the signal cannot hold.
func (p *Pipeline) checkFrequencies() error {
	c, in := p.config, p.signal.Format()
	low, high := 0.0, cmp.Or(in.Rate, 1)/2
	if in.Complex {
		low = -high
	}
	for _, frequency := range []float64{c.Center, c.Band.Low, c.Band.High} {
		if !(frequency >= low && frequency <= high) {
			return refuse(&FrequencyError{frequency, low, high})
		}
	}
	return nil
}

// planFrontEnd puts a link's signal, found and tuned, in the place of its capture.
func (p *Pipeline) planFrontEnd(ctx context.Context) error {
	c := &p.config
	if c.SamplesPerSymbol == 0 && !c.FindSymbolRate {
		return nil
	}
	settings, err := p.frontEnd()
	if err != nil {
		return err
	}
	if settings.Kind == frontend.Baseband && c.SamplesPerSymbol >= link.MinSamplesPerSymbol {
		return nil
	}
	// What is wrong with the rest is refused now, and not after a long search.
	format := stream.Format{Channels: settings.Inputs, Complex: settings.ComplexOutput()}
	trial := Pipeline{config: *c, signal: newSignal(&replay{format: format})}
	trial.config.SamplesPerSymbol = link.MinSamplesPerSymbol
	if err := trial.planEqualizer(ctx); err != nil {
		return err
	}

	t := &tuning{pipeline: p, source: p.signal.Format()}
	if c.Offline {
		err = t.tuneRecording(ctx, settings, format)
	} else {
		err = t.tuneStream(ctx, settings, format)
	}
	if err != nil {
		return err
	}
	// With no rate there is no signal, and the link is left with an empty input.
	c.SamplesPerSymbol = cmp.Or(t.status().SamplesPerSymbol, link.MinSamplesPerSymbol)
	p.tuning = t
	p.describers = append(p.describers, t.describe)
	if settings.Kind != frontend.Baseband {
		p.Observe(t)
	}
	return nil
}

// A tuning is the front end at work in a pipeline.
type tuning struct {
	pipeline *Pipeline
	source   stream.Format // before it
	track    Track

	// One of these is nil.
	receiver *frontend.Receiver
	tuned    *frontend.Tuned
}

func (t *tuning) status() frontend.Status {
	if t.receiver != nil {
		return t.receiver.Status()
	}
	return t.tuned.Status()
}

// SearchedSpectrum returns the source's spectrum where its signal was first found
// or, until then, last looked for. It has no values if there has been no search.
func (p *Pipeline) SearchedSpectrum() frontend.Spectrum {
	switch t := p.tuning; {
	case t == nil:
		return frontend.Spectrum{}
	case t.receiver != nil:
		return t.receiver.Spectrum()
	default:
		return t.tuned.Spectrum()
	}
}

func (t *tuning) tuneRecording(ctx context.Context, settings frontend.Config, format stream.Format) error {
	s := &t.pipeline.signal
	recording, err := s.record(ctx)
	if err != nil {
		return err
	}
	switch t.tuned, err = frontend.Tune(ctx, recording, settings); {
	case err != nil:
		return err
	case t.status().Ratio == 0: // no signal, and so nothing to fit
		recording, t.pipeline.config.Offline = t.tuned, false
	case settings.Kind != frontend.Baseband || t.status().Ratio != 1:
		recording = t.tuned
	}
	ratio := cmp.Or(t.status().Ratio, 1)
	format.Rate = t.source.Rate / ratio
	s.replace(&replay{format: format, recording: recording}, ratio)
	s.whole = recording
	return nil
}

func (t *tuning) tuneStream(ctx context.Context, settings frontend.Config, format stream.Format) (err error) {
	if t.receiver, err = frontend.New(settings); err != nil {
		return err
	}
	s := &t.pipeline.signal
	r := &received{tuning: t, from: s.Source, format: format, block: make([]float32, max(stream.BlockLen/t.source.FrameLen(), 1)*t.source.FrameLen())}
	// The output's rate is settled by the search if the symbol rate is, or FM's width.
	for (settings.SamplesPerSymbol == 0 || settings.Kind == frontend.FM) && !r.fetch() && r.err == nil {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.pull()
	}
	status := t.status()
	ratio := cmp.Or(status.Ratio, 1)
	r.format.Rate = t.source.Rate / ratio
	r.period = format.FrameLen() * int(confirmEvery*max(status.SamplesPerSymbol, 1))
	s.replace(r, ratio)
	s.origin.skipped = status.Skipped
	return nil
}

// Step has the carrier's frequency read as often as the front end is told of it.
func (t *tuning) Step(n int) int {
	return min(n, int(confirmEvery*t.pipeline.config.SamplesPerSymbol)*t.pipeline.signal.Format().FrameLen())
}

// Observe adds the carrier's present frequency to its track.
func (t *tuning) Observe(_, output []float32) error {
	p := t.pipeline
	s, front := p.core.status(), t.status()
	if followed := s.ClockLocked && (s.CarrierLocked || p.config.FM); len(output) == 0 || !followed {
		return nil
	}
	frame := front.Skipped + int64(float64(p.taken)*front.Ratio)
	if t.tuned != nil {
		front.Frequency = t.tuned.Frequency(frame)
	}
	t.track.add(frame, front.Frequency+s.CarrierNow/(front.SamplesPerSymbol*front.Ratio), float64(len(output)))
	return nil
}

func (t *tuning) describe(s *Status) {
	s.HasFrontEnd, s.FrontEnd, s.Track = true, t.status(), t.track
	s.NonFinite += s.FrontEnd.NonFinite
	switch {
	case s.Locked() || !t.pipeline.config.FindSymbolRate: // The link's clock is the better judge of a rate that was given.
	case !s.FrontEnd.Found:
		s.Cause = NoSignal
	case s.Cause == NoClock:
		s.Cause = LostClock
	}
}

// received is a source as a receiver gives it.
type received struct {
	*tuning
	from   stream.Source
	format stream.Format
	err    error // that followed the last input

	block, input  []float32 // the memory for inputs, and those that the receiver has yet to take
	output        []float32 // that have yet to be read
	period, since int       // values between confirmations, and since the last
}

func (r *received) Format() stream.Format { return r.format }

func (r *received) Read(dst []float32) (n int, err error) {
	frameLen := r.format.FrameLen()
	if len(dst) < frameLen {
		return 0, io.ErrShortBuffer
	}
	if r.since == r.period {
		r.since = 0
		r.confirm()
	}
	for dst = dst[:min(len(dst)/frameLen*frameLen, r.period-r.since)]; n < len(dst); {
		if !r.fetch() {
			if n > 0 || r.err != nil {
				break
			}
			r.pull()
			if !r.fetch() && r.err == nil && r.receiver.Status().State == frontend.Searching {
				return 0, nil // so that the caller can see whether it is to stop
			}
			continue
		}
		m := copy(dst[n:], r.output)
		n, r.output = n+m, r.output[m:]
	}
	if r.since += n; n == 0 {
		return 0, r.err
	}
	return n, nil
}

// confirm tells the receiver if the link is locked.
func (r *received) confirm() {
	s := r.pipeline.core.status()
	if s.Locked() && (s.CarrierLocked || !r.receiver.Status().Found) {
		r.receiver.Confirm(s.CarrierNow)
	}
}

// fetch reports whether there is output without reading the source.
func (r *received) fetch() bool {
	for len(r.output) == 0 {
		if r.output = r.receiver.Next(); r.output != nil {
			break
		}
		if len(r.input) == 0 {
			if r.err == nil {
				return false
			}
			r.receiver.Close()
			r.output = r.receiver.Next()
			return r.output != nil
		}
		r.input = r.input[r.receiver.Write(r.input):]
	}
	return true
}

// pull reads the source once.
func (r *received) pull() {
	n, err := r.from.Read(r.block)
	r.input, r.err = r.block[:n], err
}
