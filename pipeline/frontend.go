package pipeline

import (
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/frontend"
)

const (
	// confirmInterval is the number of symbols after which the front end is told what
	// the link sees. It is fixed, so that the output does not depend on how the
	// input is cut into blocks.
	confirmInterval = 256
	// linkReach is the carrier offset, in cycles a symbol, that a link finds in any
	// constellation up to 8-PSK with no mixer before it.
	linkReach = 0.05
)

// A converter turns the input's frames into the equalizer's, as a [frontend.Receiver] does.
type converter interface {
	// Write takes at least a frame if Next has nothing left, and returns the number of values.
	Write(src []float32) int
	// Next returns the next output, or none if it needs more input.
	Next() []float32
	// Close says that the input has ended.
	Close()
}

// unchanged is the converter of an input that the equalizer takes as it is.
type unchanged struct{ frames []float32 }

func (u *unchanged) Write(src []float32) int {
	u.frames = src
	return len(src)
}

func (u *unchanged) Next() []float32 {
	frames := u.frames
	u.frames = nil
	return frames
}

func (*unchanged) Close() {}

// A frontEnd is the first stage. It finds and tunes a link, or takes out a band,
// or passes the input on.
type frontEnd struct {
	converter converter
	pending   []float32 // inputs that the converter has yet to take
	ready     []float32 // outputs that the equalizer has yet to take
	ended     bool      // no input follows the pending ones

	// At most one of these is not nil.
	subband *frontend.Subband
	tuner   *frontend.Receiver // of a stream
	tuned   *frontend.Tuned    // of a recording, once that is whole

	settings    frontend.Config // of the tuner
	unconfirmed int             // output frames since the tuner was told what the link sees
	interval    int             // output frames from one such report to the next, or 0 if there are none
	track       Track
}

func (p plan) newFrontEnd() (f frontEnd, err error) {
	f.converter = &unchanged{}
	switch {
	case p.signal.isSubband():
		f.subband, err = frontend.NewSubband(p.signal.Band, p.input.Complex)
		f.converter = &bandFilter{subband: f.subband, frameLen: p.input.FrameLen()}
	case p.signal.isTuned() && p.config.Offline:
		f.settings = p.tunerSettings()
		err = f.settings.Check()
	case p.signal.isTuned():
		f.settings = p.tunerSettings()
		f.tuner, err = frontend.New(f.settings)
		f.converter = &scouted{f.tuner, p.newScout()}
	}
	return f, asConfigError(err)
}

func (p plan) tunerSettings() frontend.Config {
	s, e := p.signal, p.config.Equalizer
	c := frontend.Config{
		Complex: p.input.Complex, Inputs: p.input.Channels, SampleRate: p.input.Rate,
		Kind: s.Kind, FindKind: s.findsKind, LookAhead: p.config.LookAhead,
		SamplesPerSymbol: s.SamplesPerSymbol, Center: s.Center, HasCenter: s.HasCenter, Band: s.Band,
	}
	c.Prompt = e.Delay != nil && !p.config.Offline
	c.Blank = s.isSearched() && e.Source != equalizer.Either && e.Source != equalizer.Impulsive
	// A mixer sets an image spinning, which no taps can follow. So it stays off while
	// the link can do without it, and otherwise the image is removed before it.
	if e.WidelyLinear {
		c.Rest, c.Balance = linkReach, true
	}
	return c
}

// shareDelay takes the front end's part out of a bound on the delay, and leaves the rest
// to the equalizer, in that stage's own samples.
func (r *Receiver) shareDelay() error {
	bound, held := r.config.Equalizer.Delay, 0
	switch f := &r.front; {
	case bound == nil || f.subband == nil && f.tuner == nil:
		return nil
	case f.subband != nil:
		held = f.subband.Delay()
	default:
		held = f.tuner.Delay()
	}
	stride := r.layout.stride
	least := held + int(math.Ceil(stride*float64(r.link(r.layout.samplesPerSymbol).MinDelay())))
	if *bound < least {
		return refuse("the stages before the equalizer are %d samples late; give ${Delay} at least that", least)
	}
	r.config.Equalizer.Delay = new(int(float64(*bound-held) / stride))
	return nil
}

// push gives it frames. It keeps the slice until peek has returned nothing.
func (f *frontEnd) push(frames []float32) { f.pending = frames }

// end says that no more frames will be pushed.
func (f *frontEnd) end() { f.ended = true }

// peek returns the frames that the equalizer has yet to take, or none if more input is needed.
func (f *frontEnd) peek() []float32 {
	for len(f.ready) == 0 {
		f.ready = f.converter.Next()
		if len(f.ready) > 0 || len(f.pending) == 0 {
			break
		}
		f.pending = f.pending[f.converter.Write(f.pending):]
	}
	if len(f.ready) == 0 && f.ended {
		f.converter.Close()
		f.ready = f.converter.Next()
	}
	if f.interval == 0 && f.tuner != nil && len(f.ready) > 0 {
		f.interval = int(confirmInterval * f.tuner.Status().SamplesPerSymbol)
	}
	return f.ready
}

// room returns the most frames that the equalizer may take before a call to consume.
func (f *frontEnd) room() int {
	switch {
	case f.subband != nil: // What is put back at once must fit the converter's memory.
		return int(frontend.SubbandBlock / f.subband.Ratio)
	case f.interval != 0:
		return f.interval - f.unconfirmed
	case f.tuned != nil: // The carrier's track takes a point from each block.
		return int(confirmInterval * max(f.tuned.Status().SamplesPerSymbol, 1))
	}
	return math.MaxInt
}

// consume drops values that the equalizer has taken. Every so often it tells the
// tuner of a link that is locked, which is the only thing that flows backwards.
func (f *frontEnd) consume(values int, e *equalizerStage) {
	f.ready = f.ready[values:]
	if f.interval == 0 {
		return
	}
	f.unconfirmed += values / e.frameLen
	if f.room() > 0 {
		return
	}
	f.unconfirmed = 0
	if s := e.Status(); s.Locked() && (s.CarrierLocked || !f.tuner.Status().Found) {
		f.tuner.Confirm(s.CarrierNow)
	}
}

// status returns the tuner's, or the zero status if there is none.
func (f *frontEnd) status() frontend.Status {
	switch {
	case f.tuner != nil:
		return f.tuner.Status()
	case f.tuned != nil:
		return f.tuned.Status()
	}
	return frontend.Status{}
}

// hasSettled reports whether the rate of a tuner's output is final. A search settles
// it if the symbol rate or the kind is to be found, or the width of a keyed signal.
func (f *frontEnd) hasSettled() bool {
	if f.tuner == nil {
		return f.tuned != nil
	}
	stated := f.settings.SamplesPerSymbol != 0 && !f.settings.FindKind && !isKeyed(f.settings.Kind)
	return stated || len(f.ready) > 0 || f.ended
}

// trackCarrier adds the carrier's frequency to its track, if the link is following
// it. equalized counts the tuned frames so far, and weight is that of the point.
func (f *frontEnd) trackCarrier(s link.Status, equalized int64, weight int) {
	front := f.status()
	if kind := front.Signal.Kind; kind == frontend.Baseband || !s.ClockLocked || !s.CarrierLocked && !isKeyed(kind) {
		return
	}
	frame := front.Skipped + int64(float64(equalized)*front.Ratio)
	if f.tuned != nil {
		front.Frequency = f.tuned.Frequency(frame)
	}
	f.track.add(frame, front.Frequency-front.Signal.MixerOffset()+s.CarrierNow/(front.SamplesPerSymbol*front.Ratio), float64(weight))
}

// SearchedSpectrum returns the input's spectrum where its signal was first found
// or, until then, last looked for. It has no values if there has been no search.
func (r *Receiver) SearchedSpectrum() frontend.Spectrum {
	switch f := &r.front; {
	case f.tuner != nil:
		return f.tuner.Spectrum()
	case f.tuned != nil:
		return f.tuned.Spectrum()
	}
	return frontend.Spectrum{}
}
