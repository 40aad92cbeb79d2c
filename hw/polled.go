package hw

import (
	"cmp"
	"io"
	"time"

	"github.com/deconv/deconv/stream"
)

const (
	// defaultCatchUp rides out a time slice lost to another program. After a
	// longer stall, a marked gap misleads less than a burst of samples.
	defaultCatchUp = 20 * time.Millisecond
	// minPolledRate, in frames a second, is one in about 17 minutes.
	minPolledRate = 1e-3
)

// polled is a [stream.Device] for a converter that has no clock, and samples
// when it is asked to. Frame k is due at start + k/rate, so errors of timing
// do not add up.
type polled struct {
	format  stream.Format
	clock   stream.Clock
	catchUp time.Duration
	convert func(frame []float32) (clipped int, err error)
	streak  streak

	start time.Duration
	next  int64 // the number of the next frame
}

func newPolled(cfg Config, rate float64, faults streak, convert func([]float32) (int, error)) (stream.Device, error) {
	if rate < minPolledRate {
		return nil, badRate("the lowest rate is %g a second, not %g", minPolledRate, rate)
	}
	return &polled{
		format:  stream.Format{Rate: rate, Channels: len(cfg.Inputs)},
		clock:   cfg.Capture.Clock,
		catchUp: cmp.Or(cfg.CatchUp, defaultCatchUp),
		convert: convert,
		streak:  faults,
	}, nil
}

func (p *polled) Format() stream.Format { return p.format }

func (p *polled) due() time.Duration {
	return p.start + time.Duration(float64(p.next)/p.format.Rate*1e9)
}

func (p *polled) Acquire(dst []float32) (stream.Reading, error) {
	now := p.clock.Now()
	if p.next == 0 {
		p.start = now
	}
	due := p.due()
	if now < due {
		p.clock.SleepUntil(min(due, now+longestWait))
		now = p.clock.Now()
		if now < due {
			return stream.Reading{}, nil
		}
	}
	var skipped int64
	if now-due > p.catchUp {
		skipped = int64((now - due).Seconds() * p.format.Rate)
		p.next += skipped
		due = p.due()
	}
	p.next++

	clipped, err := p.convert(dst[:p.format.Channels])
	if ended(err) {
		return stream.Reading{}, io.EOF
	}
	if err != nil {
		return stream.Reading{Lost: skipped + 1, Fault: true}, p.streak.fail(now, err)
	}
	p.streak.tries = 0
	return stream.Reading{
		Frames: 1, Lost: skipped, Clipped: clipped,
		At: now, Offset: now - due, Late: now >= p.due(),
	}, nil
}

// Close has nothing to do, since the converter rests between conversions.
func (p *polled) Close() error { return nil }
