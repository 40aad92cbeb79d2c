package frontend

import (
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

// A Signal is a train of symbols that was found. Frequencies are in cycles a sample.
type Signal struct {
	Kind Kind
	// Center is the carrier's frequency, or 0 at baseband.
	Center float64
	// Width is that of the band in which the signal stands above the noise. For a real
	// baseband signal it includes the negative frequencies.
	Width float64
	// SymbolRate is in symbols a sample.
	SymbolRate float64
	// SNR is the signal's power over that of the floor beside it, in a band as wide as
	// the symbol rate, in dB. It is a rough figure, and low for a burst.
	SNR float64
	// Pi4 says that it is π/4-QPSK. The output is then QPSK.
	Pi4 bool
}

// MixerOffset returns how far above the carrier the mixer runs. For π/4-QPSK that is an
// eighth of the symbol rate, which takes 45° off each symbol. Otherwise it is 0.
func (s Signal) MixerOffset() float64 {
	if s.Pi4 {
		return s.SymbolRate / 8
	}
	return 0
}

// A Spectrum is the power spectrum of the stretch of an input that was searched.
type Spectrum struct {
	// Power is the density at even steps from Low, up to but not including High. Its
	// mean is the input's power, less that of any DC offset.
	Power []float64
	Band
}

// spectrum returns a copy of a survey's bins, in order of frequency.
func (c Config) spectrum(bins []float64) Spectrum {
	positive, negative := bins[:len(bins)/2], bins[len(bins)/2:]
	if !c.Complex {
		negative = nil
	}
	return Spectrum{slices.Concat(negative, positive), Band(c.request().Whole())}
}

// SurveyLen is the number of frames in which [Survey] finds a signal that is 1/250 of
// the band wide with room to spare. More only take longer.
const SurveyLen = 1 << 20

// Survey returns the signals in some frames that suit a config. The first is the one that
// a [Receiver] would take, and the rest are by strength, or by distance from the config's
// centre. Tones and noise are not signals.
func Survey(frames []float32, c Config) ([]Signal, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	frames = slices.Clone(frames)
	dsp.Mend(frames, frames)
	c.SampleRate, c.LookAhead = 0, min(max(len(frames)/c.frameLen(), MinLookAhead), SurveyLen)
	r := newReceiver(c, true)
	r.beOffline()
	for rest := frames; len(rest) >= c.frameLen() && !r.status.Found; r.Next() {
		rest = rest[r.Write(rest):]
	}
	for r.Close(); !r.status.Found && r.Next() != nil; {
		continue
	}
	if !r.status.Found {
		return nil, nil
	}

	// The receiver has stopped at its signal, and the others may take all the frames to show.
	first, s := r.search.best.Finding, r.search.survey
	signals := []Signal{Signal(first.Signal)}
	if !c.Complex && first.Kind == Baseband {
		return signals, nil
	}
	for _, f := range s.Run(frames, c.request()) {
		switch {
		case f.Kind == first.Kind && f.SameRate(first) && f.Rivals(first):
			signals[0] = Signal(f.Signal) // which is more exact
		case f.Sure && !f.Rivals(first) && !first.HasSideLobe(f):
			signals = append(signals, Signal(f.Signal))
		}
	}
	return signals, nil
}
