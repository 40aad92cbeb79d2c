package pipeline

import (
	"cmp"
	"slices"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/stream"
)

const (
	// scoutInterval is the number of frames from one look at the scout's lock to the next.
	scoutInterval = 1024
	// scoutLooks is the number of looks in a row at which it must be locked.
	scoutLooks = 2
	// scoutedFrames is how much of a recording the scout is given.
	scoutedFrames = 1 << 16
)

// A scout tries the hypothesis that the input has one sample a symbol already, which no
// survey can see. It is the equalizer that such an input would get, and its output is dropped.
type scout struct {
	core     core
	output   []float32
	frameLen int
	frames   int // since the last look
	locked   int // looks in a row
}

// newScout returns a scout, or nil if the plan rules out its hypothesis.
func (p plan) newScout() *scout {
	if !p.signal.mayBeUnclocked(p.input) {
		return nil
	}
	p.signal = p.signal.unclocked(p.input)
	if p.checkSamples() != nil {
		return nil
	}
	p.config.Freeze, p.config.Equalizer.Feedback = false, false
	core, err := p.kind().stream(p, 0)
	if err != nil { // The settings suit only some other kind of signal.
		return nil
	}
	return &scout{core: core, frameLen: p.input.FrameLen(), output: make([]float32, scoutInterval*p.input.FrameLen())}
}

// room returns the most values that write may be given.
func (s *scout) room() int { return (scoutInterval - s.frames) * s.frameLen }

// write takes frames, and reports whether they end an interval with the hypothesis borne out.
func (s *scout) write(frames []float32) bool {
	s.frames += len(frames) / s.frameLen
	for len(frames) > 0 {
		n := min(len(frames), s.core.Room()*s.frameLen)
		s.core.Process(s.output, frames[:n])
		frames = frames[n:]
	}
	if s.frames < scoutInterval {
		return false
	}
	s.frames = 0
	s.locked++
	if !s.core.Locked(0) {
		s.locked = 0
	}
	return s.locked >= scoutLooks
}

// scouted is the converter of a stream that a tuner and a scout both look at, until one
// of them has found a signal. The tuner holds the input meanwhile.
type scouted struct {
	*frontend.Receiver
	scout *scout // nil once there is a winner
}

func (c *scouted) Write(src []float32) int {
	if c.scout == nil {
		return c.Receiver.Write(src)
	}
	n := c.Receiver.Write(src[:min(len(src), c.scout.room())])
	if c.Status().Found || c.scout.write(src[:n]) && c.PassThrough() {
		c.scout = nil
	}
	return n
}

func (c *scouted) Close() {
	c.Receiver.Close()
	if c.scout != nil && c.scout.core.Locked(0) {
		c.PassThrough()
	}
	c.scout = nil
}

// startsUnclocked reports whether the start of the recording has one sample a symbol.
func (r *Receiver) startsUnclocked() (bool, error) {
	s := r.newScout()
	if s == nil {
		return false, nil
	}
	frames := make([]float32, min(scoutedFrames*int64(s.frameLen), r.recording.Len()))
	if n, err := r.recording.ReadAt(frames, 0); n < len(frames) {
		return false, err
	}
	borneOut := false
	for interval := range slices.Chunk(frames, s.room()) {
		borneOut = borneOut || s.write(interval)
	}
	if !borneOut {
		return false, nil
	}
	tuner, err := frontend.New(r.front.settings)
	if err != nil {
		return false, err
	}
	for ; len(frames) > 0 && !tuner.Status().Found; tuner.Next() {
		frames = frames[tuner.Write(frames):]
	}
	tuner.Close()
	return tuner.PassThrough(), nil
}

// adoptSignal takes the input to be what the front end has found, where that was left
// open. It returns an error if the rest of the config does not suit such a signal.
func (r *Receiver) adoptSignal() error {
	s, front := &r.signal, r.front.status()
	switch {
	case !s.Auto || !s.Clocked:
		return nil
	case front.Ratio != 0 && front.SamplesPerSymbol == 0:
		*s = s.unclocked(r.input)
	case front.Found:
		s.Kind = front.Signal.Kind
	case s.findsKind: // There is no output, so any kind will do that the config suits.
		s.Kind, s.SamplesPerSymbol, s.findsKind = frontend.Baseband, 0, false
		if r.checkSamples() != nil {
			s.Kind = frontend.Linear
		}
	}
	s.findsKind = false
	return cmp.Or(r.checkSamples(), r.checkEqualizer())
}

// mayBeUnclocked reports whether all that is stated leaves an input free to have one
// sample a symbol.
func (s Signal) mayBeUnclocked(in stream.Format) bool {
	kindSuits := s.findsKind || s.Kind == frontend.Linear && in.Complex
	return s.Auto && s.FindsRate() && kindSuits && !s.HasCenter && s.Band == frontend.Band{}
}

// unclocked returns what s is if the input has one sample a symbol. I/Q may still have a carrier.
func (s Signal) unclocked(in stream.Format) Signal {
	s.Kind, s.Clocked, s.findsKind = frontend.Baseband, false, false
	if in.Complex {
		s.Kind = frontend.Linear
	}
	return s
}
