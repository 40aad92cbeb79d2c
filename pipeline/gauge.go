package pipeline

import (
	"cmp"
	"math"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/channel"
)

const (
	// beforeGrowth is the factor by which a run grows from one measurement of the input
	// to the next, as each costs several looks at the output.
	beforeGrowth = 64
	// longestBefore is the most symbols between two of them, by default.
	longestBefore = 1 << 21
	// lookSpread is how far the SNRs of two looks at a steady signal may be apart, in dB.
	lookSpread = 0.7
	// patternPerTap is the length of a pattern that a filter can rewrite, for each symbol that it spans.
	patternPerTap = 1.25
	// unfinishedSymbols are left out at the end of a stretch that is held, as their
	// later inputs may be missing.
	unfinishedSymbols = 64
)

// A Response is the estimated path from the source of one output to one input.
type Response = channel.Response

// An Excerpt is a stretch of one input and of the first output, with the timing that joins them.
type Excerpt = channel.Excerpt

// A gauge follows up the detector's readings with measurements of the input, and
// holds the stretch from which the channel is estimated.
type gauge struct {
	probe       *channel.Probe
	outputs     []gauged
	step        float64 // tuned frames for each symbol, nominally
	frameLen    int     // of the symbols
	longest     int64   // the most symbols between two measurements of the input
	shortPeriod int     // the longest pattern that the filter could turn into any other
	offline     bool
	holds       bool  // the channel is to be estimated
	symbols     int64 // frames so far
	waiting     int64 // frames after those that the detector holds back
	lockStart   int64 // the first output's first symbol of its present lock
}

// gauged is what is kept of one output.
type gauged struct {
	reading    constellation.Reading // the latest
	looks      []look                // at a recording, since it has had its present alphabet
	before     constellation.Quality
	hasBefore  bool
	everLocked bool
	madeUp     bool  // its symbols are a short pattern that the input does not show
	due        int64 // symbols at the next measurement of the input
}

func (p plan) newGauge(l layout, taps int) *gauge {
	return &gauge{
		probe: channel.NewProbe(channel.Config{
			Input: l.tuned, Outputs: l.symbols.Channels, Step: l.step, Taps: taps,
			Clocked: p.signal.Clocked, Staggered: p.signal.Kind == frontend.OQPSK,
			Late: l.outputRoom() / l.symbols.FrameLen(), KeepOutputs: p.config.EstimateChannel,
		}),
		outputs: make([]gauged, l.symbols.Channels), step: l.step, frameLen: l.symbols.FrameLen(),
		shortPeriod: int(patternPerTap * float64(taps) / min(l.step, 2)),
		longest:     int64(cmp.Or(p.config.MeasureEvery, longestBefore)), offline: p.config.Offline, holds: p.config.EstimateChannel,
	}
}

func (g *gauge) write(b Block) {
	g.probe.Write(b.Input, b.Output)
	g.symbols += int64(len(b.Output) / g.frameLen)
	for i := range g.outputs {
		g.outputs[i].everLocked = g.outputs[i].everLocked || b.Locked[i]
	}
	if !b.Locked[0] && len(b.Output) > 0 {
		g.lockStart = g.symbols
	}
}

// follow takes the detector's readings, once the equalizer has given so many frames. final says that the input has ended.
func (g *gauge) follow(d *detector, stages link.Status, equalized int64, final bool) {
	g.waiting = equalized - g.symbols
	clock := g.clock(stages)
	for i, m := range d.readers {
		o, reading := &g.outputs[i], m.Reading()
		if reading.End > g.symbols { // Its symbols have yet to come.
			continue
		}
		if reading.Assumed && !o.everLocked { // A hint is no evidence.
			reading = constellation.Reading{}
		}
		fresh := reading.End != o.reading.End
		renamed := reading.Alphabet != o.reading.Alphabet || reading.Period != o.reading.Period
		o.reading = reading

		if fresh && (final || renamed || reading.End >= o.due || reading.Memory > 0 && !o.hasBefore) {
			o.due = reading.End + min(beforeGrowth*reading.End, g.longest)
			g.measureInput(o, m.Points(), clock, renamed)
		}
		if i == 0 && g.holds {
			g.hold(len(m.Points()), clock, fresh, final)
		}
		if g.offline && fresh {
			o.remember(renamed)
		}
		if g.offline && final {
			o.takeTypical()
		}
	}
}

// A look is the quality that one reading of a recording found, and where.
type look struct {
	constellation.Quality
	end int64
}

// remember adds the latest reading to the looks at a recording.
func (o *gauged) remember(renamed bool) {
	if renamed && o.reading.Period == 0 {
		o.looks = o.looks[:0]
	}
	o.looks = append(o.looks, look{o.reading.Quality, o.reading.End})
}

// takeTypical gives a recording the quality of its median look, unless the last, which is the longest, is about the same.
func (o *gauged) takeTypical() {
	if len(o.looks) == 0 {
		return
	}
	slices.SortFunc(o.looks, func(a, b look) int { return cmp.Compare(a.SNR, b.SNR) })
	if median := o.looks[len(o.looks)/2]; math.Abs(median.SNR-o.reading.SNR) > lookSpread {
		o.reading.Quality, o.reading.End = median.Quality, median.end
	}
}

// measureInput measures the input where it holds the points of an output's reading.
func (g *gauge) measureInput(o *gauged, points []complex64, clock channel.Clock, renamed bool) {
	r := o.reading
	before, found := g.probe.Before(points, r.End, r.Alphabet, clock)
	if found || renamed {
		o.before, o.hasBefore = before, found
	}
	isShort := r.Period > 0 && r.Period <= g.shortPeriod
	o.madeUp = isShort && (!found || !g.probe.Shows(points, r.Alphabet, r.Period))
}

// hold keeps the symbols of a fresh reading of the first output or, if that has
// no alphabet, the later half of its lock whenever that is new.
func (g *gauge) hold(measured int, clock channel.Clock, fresh, final bool) {
	o := &g.outputs[0]
	to := g.symbols - unfinishedSymbols
	n := min((to-g.lockStart)/2, channel.MaxStretch)
	switch {
	case fresh && o.everLocked && measured >= channel.MinStretch:
		g.probe.Hold(o.reading.End-int64(measured), o.reading.End, clock)
	case o.reading.Alphabet == constellation.None && n >= channel.MinStretch && (final || to-n >= g.probe.Held()):
		g.probe.Hold(to-n, to, clock)
	}
}

// clock returns what the stages know of the present timing.
func (g *gauge) clock(stages link.Status) channel.Clock {
	return channel.Clock{
		Step: cmp.Or(stages.SamplesPerSymbol, g.step), Delay: float64(stages.Delay) + 2*(float64(g.waiting)+float64(stages.Held))*g.step,
		Carrier: stages.CarrierNow + g.outputs[0].reading.Frequency,
	}
}

// Channel returns the response of each input to each source, the first source's
// first. It is the least-squares fit of the input to up to 4,096 symbols, the
// latest that were recovered. It returns nil if there were none, or without
// [Config.EstimateChannel].
func (r *Receiver) Channel() []Response {
	if r.gauge == nil {
		return nil
	}
	var alphabets []constellation.Alphabet
	for _, o := range r.gauge.outputs {
		alphabets = append(alphabets, o.reading.Alphabet)
	}
	return r.gauge.probe.Responses(alphabets, r.layout.stride)
}

// LatestExcerpt returns the latest few thousand symbols and their place in one
// input. It is the zero Excerpt if there are too few, or without [Config.EstimateChannel].
func (r *Receiver) LatestExcerpt(input int) Excerpt {
	if r.gauge == nil || !r.gauge.holds {
		return Excerpt{}
	}
	return r.gauge.probe.LatestExcerpt(input, r.gauge.clock(r.equalizer.Status()))
}

// RecoveredExcerpt is [Receiver.LatestExcerpt] for the latest symbols that were
// recovered, if any were.
func (r *Receiver) RecoveredExcerpt(input int) Excerpt {
	if r.gauge == nil || r.gauge.probe.Held() == 0 {
		return r.LatestExcerpt(input)
	}
	return r.gauge.probe.HeldExcerpt(input)
}
