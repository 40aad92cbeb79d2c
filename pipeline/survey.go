package pipeline

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// A Sighting is a signal that a survey found, and what came of trying it. Anything
// that repeats, such as a machine's impacts, can look like symbols until it is tried.
type Sighting struct {
	frontend.Signal
	// Locked and Verdict are those of an offline run on the surveyed frames.
	Locked  bool
	Verdict string
}

// Survey returns the signals in some frames, as [frontend.Survey] finds them, and
// tries each. Those that lock come first.
func Survey(ctx context.Context, frames []float32, format stream.Format) ([]Sighting, error) {
	signals, err := frontend.Survey(frames, frontend.Config{FindKind: true, Complex: format.Complex, Inputs: format.Channels})
	if err != nil {
		return nil, err
	}
	var locked, others []Sighting
	for _, s := range signals {
		status, err := try(ctx, frames, format, s)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil: // as the signal is beyond some limit
			others = append(others, Sighting{s, false, err.Error()})
		case status.Locked():
			locked = append(locked, Sighting{s, true, status.Words()})
		default:
			others = append(others, Sighting{s, false, status.Words()})
		}
	}
	return slices.Concat(locked, others), nil
}

// maxPairCorrelation is the correlation between two channels above which they carry one
// real signal. I and Q have none unless the signal is BPSK at exactly 0 Hz.
const maxPairCorrelation = 0.5

// SurveyPairs is like [Survey] for real values that may be I and Q in turn. It returns the
// signals that lock if they are taken so, and that do not also show in mirror image, as
// those of two unrelated channels would.
func SurveyPairs(ctx context.Context, values []float32) ([]Sighting, error) {
	pairs := vec.Samples[complex64](values)
	var sum, square complex128
	var energy float64
	for _, v := range pairs {
		z := complex128(v)
		sum, square, energy = sum+z, square+z*z, energy+vec.Power(z)
	}
	n := float64(len(pairs))
	if !(cmplx.Abs(square-dsp.Scaled(sum*sum, 1/n)) < maxPairCorrelation*(energy-vec.Power(sum)/n)) {
		return nil, nil
	}
	all, err := Survey(ctx, vec.Floats(pairs), stream.Format{Channels: 1, Complex: true})
	return slices.DeleteFunc(slices.Clone(all), func(s Sighting) bool {
		return !s.Locked || slices.ContainsFunc(all, func(o Sighting) bool {
			return o != s && math.Abs(o.Center+s.Center) < s.SymbolRate/2
		})
	}), err
}

// try makes an offline run on some frames, taking them to hold a signal.
func try(ctx context.Context, frames []float32, format stream.Format, s frontend.Signal) (Status, error) {
	format.Rate = 0 // so that frequencies are in cycles a sample
	r, err := NewReceiver(nil, format, Config{
		SamplesPerSymbol: 1 / s.SymbolRate, Center: s.Center, HasCenter: s.Kind != frontend.Baseband, Offline: true,
		Carrier: s.Kind == frontend.Linear, OQPSK: s.Kind == frontend.OQPSK, FM: s.Kind == frontend.FM, OOK: s.Kind == frontend.OOK,
	})
	if err != nil {
		return Status{}, err
	}
	// The frames are at hand, so they need no temporary file.
	r.recording.Recording, r.inputs = equalizer.InMemory(frames), int64(len(frames)/format.FrameLen())
	err = r.Flush(ctx)
	return r.Status(), errors.Join(err, r.Close())
}
