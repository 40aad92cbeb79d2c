package hw

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/stream"
)

const (
	// readyTimeout is how long a data-ready line may stay quiet. The slowest
	// step of any chip, the ADS1256's calibration at 2.5 a second, is shorter.
	readyTimeout = 2 * time.Second
	// readShare is the part of a period that reading a result may take. The
	// rest is for waking up, and for a chip whose clock runs 10 % fast.
	readShare = 0.8
)

var errOverrun = errors.New("each result was replaced while it was being read; lower the rate")

// selfTimed is a [stream.Device] for a chip that converts by its own clock and
// holds only the newest result. One result is read after each wait, and every
// other edge of the data-ready line is a lost frame.
type selfTimed struct {
	rate   float64
	clock  stream.Clock
	ready  DataReady
	read   func() (volts float32, clipped bool, err error)
	stop   func() error
	streak streak

	grid  grid
	quiet time.Duration // spent waiting since the last edge
	edges int           // not yet accounted for
	at    time.Duration // of the newest edge
	late  time.Duration // how long after its conversion the edge before was stamped
}

func (s *selfTimed) Format() stream.Format { return stream.Format{Rate: s.rate, Channels: 1} }

func (s *selfTimed) Close() error { return s.stop() }

func (s *selfTimed) Acquire(dst []float32) (stream.Reading, error) {
	if s.edges == 0 {
		if err := s.wait(longestWait); err != nil || s.edges == 0 {
			return stream.Reading{}, err
		}
	}
	edges, at := s.countEdges(), s.at
	offset := s.grid.advance(edges, at)

	volts, clipped, readErr := s.read()
	if ended(readErr) {
		return stream.Reading{}, io.EOF
	}
	now := s.clock.Now()
	if err := s.wait(0); err != nil {
		return stream.Reading{Lost: edges}, err
	}
	if readErr != nil {
		return stream.Reading{Lost: edges, Fault: true}, s.streak.fail(now, readErr)
	}
	if s.edges > 0 {
		// The value may be the old result, the new one, or a mix of the two.
		return stream.Reading{Lost: edges}, s.streak.fail(now, errOverrun)
	}
	s.streak.tries = 0
	dst[0] = volts
	r := stream.Reading{Frames: 1, Lost: edges - 1, At: at, Offset: offset, Late: now-at > s.grid.period(s.rate)}
	if clipped {
		r.Clipped = 1
	}
	return r, nil
}

// stampSlack is how far, in periods, the stamps of punctual edges differ in delay.
const stampSlack = 0.15

// countEdges returns the conversions since the last edge that was accounted for.
// Linux masks the line until its interrupt thread has run, and counts as one all the
// edges that came meanwhile. A stamp is never early, so the whole periods up to it
// are conversions too.
func (s *selfTimed) countEdges() int64 {
	edges := int64(s.edges)
	if s.grid.ticks < settledTicks {
		return edges
	}
	period, interval := float64(s.grid.period(0)), float64(s.at-s.grid.last)
	longest := period*(1+stampSlack/float64(s.grid.ticks)) + 1 // that the period may truly be
	edges = max(edges, int64((interval+float64(s.late))/longest+stampSlack))
	if excess := interval - float64(edges)*period; math.Abs(excess) > stampSlack*period && edges < s.grid.ticks {
		s.late = time.Duration(min(max(float64(s.late)+excess, 0), period))
	} else {
		s.late = 0
	}
	return edges
}

func (s *selfTimed) wait(timeout time.Duration) (err error) {
	if s.edges, s.at, err = s.ready.Wait(timeout); err != nil {
		return fault.New("hw", "reading the data-ready line: %w", err)
	}
	s.quiet += timeout
	if s.edges > 0 {
		s.quiet = 0
	}
	if s.quiet >= readyTimeout {
		return fault.New("hw", "the %s stopped converting (%w); %s", s.streak.chip, errNotReady, s.streak.advice)
	}
	return nil
}

var errNotReady = fmt.Errorf("no edge on its data-ready line for %v", readyTimeout)

// awaitConversion waits for a conversion that ends after the call.
func awaitConversion(ready DataReady) error {
	if _, _, err := ready.Wait(0); err != nil {
		return err
	}
	edges, _, err := ready.Wait(readyTimeout)
	if err == nil && edges == 0 {
		return errNotReady
	}
	return err
}

// A grid follows the ticks of a clock that is not the host's.
type grid struct {
	started     bool
	first, last time.Duration
	ticks       int64 // from first to last
}

// settledTicks is how many ticks measure a period better than a data sheet.
const settledTicks = 16

// period returns the time between ticks, or 0 if neither the ticks so far nor
// the nominal rate tell it.
func (g *grid) period(nominalRate float64) time.Duration {
	switch {
	case g.ticks >= settledTicks:
		return (g.last - g.first) / time.Duration(g.ticks)
	case nominalRate > 0:
		return period(nominalRate)
	}
	return 0
}

// advance records that the clock ticked n times, last at the given time, and
// returns that tick's error. The error comes from one interval, so slow drift
// is not taken for jitter; an interval holds the errors of both its ends, hence
// the root of 2.
func (g *grid) advance(n int64, at time.Duration) (offset time.Duration) {
	if !g.started {
		*g = grid{started: true, first: at, last: at}
		return 0
	}
	if g.ticks >= settledTicks {
		offset = time.Duration(float64(at-g.last-time.Duration(n)*g.period(0)) / math.Sqrt2)
	}
	g.last, g.ticks = at, g.ticks+n
	return offset
}
