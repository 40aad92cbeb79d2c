package pipeline

import (
	"cmp"
	"context"
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/stream"
)

// An [Advisor] keeps advisedSymbols at the stated rate, and at least leastAdvised frames.
const (
	advisedSymbols = 2048
	leastAdvised   = 1 << 18
)

// An Advisor keeps the start of an input. If a run on that input does not lock, it
// can look there for a signal that other settings would lock on. Write to it
// what the receiver is given.
type Advisor struct {
	format stream.Format
	frames []float32
}

// NewAdvisor returns an advisor for a run of a config on an input. It keeps nothing
// if the config says that the input is no link.
func NewAdvisor(in stream.Format, c Config) *Advisor {
	a, s := &Advisor{format: in}, c.signal(in.Rate)
	if s.isLink() || !s.isSubband() && c.RecordLength == 0 && c.Equalizer.Source != equalizer.Impulsive {
		frames := min(max(advisedSymbols*s.SamplesPerSymbol, leastAdvised), frontend.SurveyLen)
		a.frames = make([]float32, 0, int(frames)*in.FrameLen())
	}
	return a
}

// Write keeps the frames, if it still has room. It never fails.
func (a *Advisor) Write(frames []float32) error {
	room := cap(a.frames) - len(a.frames)
	a.frames = append(a.frames, frames[:min(len(frames), room)]...)
	return nil
}

// Advise returns a signal of another kind or symbol rate than a run took, and whether
// there is one that locks. It looks only if the run, whose last status is given, hardly locked.
func (a *Advisor) Advise(ctx context.Context, run Status) (frontend.Signal, bool) {
	if len(a.frames) == 0 || run.Locked() || run.LockedShare() >= notableShare {
		return frontend.Signal{}, false
	}
	found, _ := Survey(ctx, a.frames, a.format) // It is only advice, so a run that is being stopped goes without.
	if len(found) == 0 || !found[0].Locked {
		return frontend.Signal{}, false
	}
	seen := found[0].Signal
	taken := run.InputsPerOutput * cmp.Or(run.FrontEnd.Ratio, 1) // samples a symbol
	return seen, seen.Kind != run.Signal.Kind || math.Abs(seen.SymbolRate*taken-1) > rateTolerance
}
