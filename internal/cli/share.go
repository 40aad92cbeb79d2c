package cli

import (
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/deconv/deconv/stream"
)

// A sharedSource lets other goroutines look at a command between two blocks. The
// command holds the turn, and gives it up only while it reads. So a look finds
// every stage at rest, works even if the input has stalled, and costs the
// command's own goroutine no copy and no allocation.
type sharedSource struct {
	stream.Source
	turn   chan struct{} // holds a token while nobody has the turn
	frames atomic.Int64
	latest *tail // nil unless a page shows the input

	// These may be used only by whoever has the turn.
	ended        bool
	waitingSince time.Time // when the latest read began
	waits        stream.Waits
}

// share makes the input a sharedSource, if it is not one yet. Call it on the
// goroutine that reads.
func (in *input) share() *sharedSource {
	s, ok := in.Source.(*sharedSource)
	if !ok {
		s = &sharedSource{Source: in.Source, turn: make(chan struct{}, 1), waits: stream.NewWaits(in.Format().Rate)}
		in.Source = s
	}
	return s
}

func (s *sharedSource) Read(dst []float32) (int, error) {
	s.waitingSince = time.Now()
	s.turn <- struct{}{}
	n, err := s.Source.Read(dst)
	<-s.turn
	s.waits.Add(time.Since(s.waitingSince))
	s.ended = errors.Is(err, io.EOF)
	s.frames.Add(int64(n / s.Format().FrameLen()))
	if s.latest != nil {
		s.latest.write(dst[:n])
	}
	return n, err
}

// Gap implements [stream.GapSource].
func (s *sharedSource) Gap() int64 { return stream.GapOf(s.Source) }

// silence returns how long the input has given nothing, if that is a stall, and otherwise 0.
// Call it within a look.
func (s *sharedSource) silence() time.Duration {
	waited := time.Since(s.waitingSince)
	if s.ended || !s.waits.IsStall(waited) {
		return 0
	}
	return waited
}

// release gives up the turn for good, once the command has done with its stages.
func (s *sharedSource) release() { s.turn <- struct{}{} }

// lookPatience is several times the work on one block.
const lookPatience = 100 * time.Millisecond

// look calls f between two blocks, and reports whether it could. It cannot while
// the command is stuck in a write, nor after its last read. The samples queue up
// meanwhile, so f takes copies and leaves the work on them for later.
func (s *sharedSource) look(f func()) bool {
	select {
	case <-s.turn:
		defer func() { s.turn <- struct{}{} }()
		f()
		return true
	case <-time.After(lookPatience):
		return false
	}
}
