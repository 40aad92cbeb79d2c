package pipeline

import (
	"context"
	"slices"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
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

// try makes an offline run on some frames, taking them to hold a signal.
func try(ctx context.Context, frames []float32, format stream.Format, s frontend.Signal) (Status, error) {
	format.Rate = 0 // so that frequencies are in cycles a sample
	r, err := NewReceiver(nil, format, Config{
		SamplesPerSymbol: 1 / s.SymbolRate, Center: s.Center, HasCenter: s.Kind != frontend.Baseband, Offline: true,
		Carrier: s.Kind == frontend.Linear, OQPSK: s.Kind == frontend.OQPSK, FM: s.Kind == frontend.FM,
	})
	if err != nil {
		return Status{}, err
	}
	// The frames are at hand, so they need no temporary file.
	r.recording.Recording, r.inputs = equalizer.InMemory(frames), int64(len(frames)/format.FrameLen())
	err = r.Flush(ctx)
	return r.Status(), err
}
