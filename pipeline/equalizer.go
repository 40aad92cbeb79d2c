package pipeline

import (
	"context"
	"io"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/internal/detect"
	"github.com/deconv/deconv/internal/vec"
)

// An equalizerStage turns tuned frames into blocks. A block ends wherever a lock
// comes or goes.
type equalizerStage struct {
	core
	fit      *fit // nil unless the filter was fitted offline
	frameLen int  // of the input
	sources  int
	output   []float32
	clocked  bool          // a symbol clock is recovered
	clock    clockFollower // nil unless that is on a stream
}

func newEqualizerStage(c core, l layout) *equalizerStage {
	e := &equalizerStage{core: c, frameLen: l.tuned.FrameLen(), sources: l.symbols.Channels, output: make([]float32, l.outputRoom())}
	e.clocked = l.samplesPerSymbol != 0
	if e.clocked {
		e.clock, _ = c.(clockFollower)
	}
	return e
}

// process equalizes the start of src, which is at least a frame.
func (e *equalizerStage) process(src []float32) Block {
	locks, adrift := e.locks(), e.adrift()
	taken, given := 0, 0
	for taken < len(src) && e.locks() == locks && e.adrift() == adrift {
		n := min(len(src)-taken, e.Room()*e.frameLen)
		given += e.Process(e.output[given:], src[taken:taken+n])
		taken += n
	}
	return Block{Input: src[:taken], Output: e.output[:given], Locked: locks, adrift: adrift}
}

// flush returns the last outputs. The error is io.EOF with the last of them.
func (e *equalizerStage) flush() (Block, error) {
	locks := e.locks()
	n, err := e.Flush(e.output)
	return Block{Output: e.output[:n], Locked: locks, adrift: e.adrift()}, err
}

// locks says of each source whether its next outputs are locked. A fit has seen
// the whole recording, so it is the better judge. But a player that reads packets
// knows where they are.
func (e *equalizerStage) locks() (locks [MaxSources]bool) {
	for i := range e.sources {
		if e.fit != nil && !e.fit.bursts {
			locks[i] = e.fit.status.Locked()
		} else {
			locks[i] = e.Locked(i)
		}
	}
	return locks
}

// adrift reports whether the next outputs lack the symbol clock that was asked for.
func (e *equalizerStage) adrift() bool {
	if e.fit != nil {
		return e.clocked && !e.fit.status.ClockLocked
	}
	return e.clock != nil && !e.clock.ClockLocked()
}

// A clockFollower is a core that says, as often as it looks at its locks, whether it has the symbol clock.
type clockFollower interface{ ClockLocked() bool }

// A core is an equalizer, with or without a link's loops, that takes and gives
// values in place of real or I/Q samples.
type core interface {
	// Process returns the number of values that it wrote to dst.
	Process(dst, src []float32) int
	// Flush gives the last outputs, until it returns io.EOF.
	Flush(dst []float32) (int, error)
	// Room returns the number of frames after which to look at the locks again.
	Room() int
	Locked(output int) bool

	Status() link.Status
	OutputStatus(output int) link.Status
	Diagnose() equalizer.Diagnosis
	Filter() *equalizer.Filter
}

// A sampleKind makes the stages for real or for I/Q samples. sps is the samples a
// symbol after the front end, or 0 with no clock to recover.
type sampleKind interface {
	stream(p plan, sps float64) (core, error)
	fit(ctx context.Context, rec equalizer.Recording, p plan, sps float64) (*fit, error)
	player(rec equalizer.Recording, c link.Config) (core, error)
	records(ctx context.Context, rec equalizer.Recording, p plan, l layout) (*equalizerStage, error)
	reader(detect.Config) (reader, error)
}

func (p plan) kind() sampleKind {
	if p.equalizesIQ() {
		return samples[complex64]{}
	}
	return samples[float32]{}
}

type samples[T equalizer.Sample] struct{}

func (samples[T]) stream(p plan, sps float64) (core, error) {
	if p.signal.isLink() {
		e, err := link.New[T](p.link(sps))
		if err == nil && p.config.Freeze {
			e.Freeze()
		}
		return &streamedLink[T]{Equalizer: e, sps: sps, inputs: p.input.Channels, sources: p.config.Equalizer.Sources}, err
	}
	e, err := equalizer.New[T](p.config.Equalizer)
	if err == nil && p.config.Freeze {
		e.Freeze()
	}
	return plain[T]{e, p.config.Equalizer.TrimDelay}, err
}

// plain is the core of a signal that is no link. It has an output for each
// input, so there is something to flush only if the first were trimmed.
type plain[T equalizer.Sample] struct {
	*equalizer.Equalizer[T]
	trimmed bool
}

func (e plain[T]) Process(dst, src []float32) int {
	return vec.Width[T]() * e.Equalizer.Process(vec.Samples[T](dst), vec.Samples[T](src))
}

func (e plain[T]) Flush(dst []float32) (int, error) {
	if !e.trimmed {
		return 0, io.EOF
	}
	return vec.Width[T]() * e.Equalizer.Flush(vec.Samples[T](dst)), io.EOF
}

func (e plain[T]) Status() link.Status { return link.Status{Status: e.Equalizer.Status()} }

func (e plain[T]) OutputStatus(i int) link.Status {
	return link.Status{Status: e.Equalizer.OutputStatus(i)}
}

// lockInterval is the number of symbols between two looks at a link's locks.
const lockInterval = 64

// streamedLink is the core of a link as it comes. With no clock to recover it
// has an output for each input, and nothing to flush.
type streamedLink[T link.Sample] struct {
	*link.Equalizer[T]
	sps             float64
	inputs, sources int
	since           int              // frames since the last look at the locks
	locks           [MaxSources]bool // as they were then
	clockLocked     bool             // and the clock's
}

func (e *streamedLink[T]) Process(dst, src []float32) int {
	n := e.Equalizer.Process(vec.Samples[T](dst), vec.Samples[T](src))
	e.since += len(src) / vec.Width[T]() / e.inputs
	if e.Room() == 0 {
		e.since = 0
		for i := range e.sources {
			e.locks[i] = e.Equalizer.Locked(i)
		}
		e.clockLocked = e.locks[0] || e.Status().ClockLocked
	}
	return vec.Width[T]() * n
}

func (e *streamedLink[T]) Flush(dst []float32) (int, error) {
	if e.sps == 0 {
		return 0, io.EOF
	}
	return vec.Width[T]() * e.Equalizer.Flush(vec.Samples[T](dst)), io.EOF
}

func (e *streamedLink[T]) Room() int         { return int(lockInterval*max(e.sps, 1)) - e.since }
func (e *streamedLink[T]) ClockLocked() bool { return e.clockLocked }
func (e *streamedLink[T]) Locked(i int) bool { return e.locks[i] }
