package pipeline

import (
	"cmp"
	"math"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

const (
	// scoutInterval is the number of frames from one look at the scout's output to the next.
	scoutInterval = 2048
	// scoutedFrames is how much of a recording the scout is given.
	scoutedFrames = 1 << 16
	// minScouted is the length of a recording, in frames, below which the scout may not have settled.
	minScouted = 1 << 13
	// clearSNR is the SNR in dB from which the scout's symbols are beyond doubt.
	clearSNR = 14
	// An opening is half the distance between two points, in standard deviations of the error.
	// Values that are merely spread out give up to 2.1 with any alphabet, and minOpening is beyond that.
	// Noise that has been clipped gives 2.7 as many levels, and clearOpening is beyond that.
	minOpening   = 2.2
	clearOpening = 3.5
	// maxNeighbours is the correlation of one sample with the next, above which each symbol may
	// last for several samples. Square pulses of two samples give a half.
	maxNeighbours = 0.4
	// An input is clipped if clippedShare of its values are at its peak. The noise of an FM
	// receiver often is, and then passes for levels at any SNR below clippedSNR.
	clippedShare = 0.1
	clippedSNR   = 30
)

// A scout tries the hypothesis that the input has one sample a symbol already, which no
// survey can see. It is the equalizer that such an input would get, and its output must
// have an alphabet.
type scout struct {
	core     core
	identify func(values []float32) constellation.Fit
	output   []float32 // of the present interval
	frameLen int
	width    int               // values in one sample
	peak     float32           // magnitude of the present interval's values
	atPeak   int               // values that have it
	frames   int               // in the present interval
	fit      constellation.Fit // of the last interval, if it was locked
	clear    bool              // those symbols are beyond doubt
}

func identifier[T equalizer.Sample]() func([]float32) constellation.Fit {
	id, _ := constellation.NewIdentifier[T](scoutInterval / 2) // The length is valid.
	return func(values []float32) constellation.Fit { return id.Identify(vec.Samples[T](values)) }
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
	s := &scout{core: core, frameLen: p.input.FrameLen(), width: dsp.Width(p.input.Complex), output: make([]float32, 0, 2*scoutInterval*p.input.FrameLen())}
	if p.input.Complex {
		s.identify = identifier[complex64]()
	} else {
		s.identify = identifier[float32]()
	}
	return s
}

// room returns the most values that write may be given.
func (s *scout) room() int { return (scoutInterval - s.frames) * s.frameLen }

// write takes frames, and reports whether they end an interval.
func (s *scout) write(frames []float32) bool {
	s.frames += len(frames) / s.frameLen
	for _, v := range frames {
		switch size := max(v, -v); {
		case size > s.peak:
			s.peak, s.atPeak = size, 1
		case size == s.peak:
			s.atPeak++
		}
	}
	for len(frames) > 0 {
		n := min(len(frames), s.core.Room()*s.frameLen)
		s.output = s.output[:len(s.output)+s.core.Process(s.output[len(s.output):cap(s.output)], frames[:n])]
		frames = frames[n:]
	}
	if s.frames < scoutInterval {
		return false
	}
	s.judge()
	s.frames, s.output, s.peak, s.atPeak = 0, s.output[:0], 0, 0
	return true
}

// judge sets the fit from the output of an interval.
func (s *scout) judge() {
	s.fit, s.clear = constellation.Fit{}, false
	if !s.core.Locked(0) {
		return
	}
	y := s.output[len(s.output)/4*2:]
	fit := s.identify(y)
	if fit.Alphabet == constellation.None {
		return
	}
	opening := fit.Alphabet.MinDistance() / 2 * math.Sqrt(float64(s.width)*math.Pow(10, fit.SNR/10))
	clipped := float64(s.atPeak) > clippedShare*scoutInterval*float64(s.frameLen)
	manyLevels := s.width == 1 && len(fit.Alphabet.Points()) > 4
	if opening < minOpening || manyLevels && opening < clearOpening || clipped && fit.SNR < clippedSNR {
		return
	}
	s.fit = fit
	s.clear = fit.SNR >= clearSNR && opening >= clearOpening && vec.Dot(y[s.width:], y) < maxNeighbours*vec.Dot(y, y)
}

// tell gives a tuner the scout's finding, and reports whether that has ended its search.
func (s *scout) tell(tuner *frontend.Receiver) bool {
	tuner.PassThroughOtherwise(s.fit.Alphabet != constellation.None)
	return s.clear && tuner.PassThrough()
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
	if c.Status().Ratio != 0 || c.scout.write(src[:n]) && c.scout.tell(c.Receiver) {
		c.scout = nil
	}
	return n
}

// scoutRecording returns what the scout finds at the start of the recording: whether it may
// have one sample a symbol, and whether that ends the search.
func (r *Receiver) scoutRecording() (possible, decided bool, err error) {
	s := r.newScout()
	if s == nil {
		return false, false, nil
	}
	frames := make([]float32, min(scoutedFrames*int64(s.frameLen), r.recording.Len()))
	if n, err := r.recording.ReadAt(frames, 0); n < len(frames) {
		return false, false, err
	}
	for interval := range slices.Chunk(frames, s.room()) {
		if !s.clear {
			s.write(interval)
		}
	}
	if !s.clear {
		return s.fit.Alphabet != constellation.None || len(frames) < minScouted*s.frameLen, false, nil
	}
	tuner, err := frontend.New(r.front.settings)
	if err != nil {
		return false, false, err
	}
	for ; len(frames) > 0 && !tuner.Status().Found; tuner.Next() {
		frames = frames[tuner.Write(frames):]
	}
	return true, s.tell(tuner), nil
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
