package link

import (
	"cmp"
	"context"
	"io"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/vec"
)

// A Player applies a fixed filter to a recording. It follows the clock and the
// carrier from both sides, and removes the filter's delay, so that events keep
// their time. It allocates nothing after [NewPlayer], and its memory does not
// depend on the recording's length.
type Player[T Sample] struct {
	config    Config
	source    *source[T]
	core      core[T]
	derotator *derotator  // nil unless there is a carrier after the core,
	carriers  []*smoother // and likewise its smoothers

	memory  []T
	flushed bool
	symbols queue[T]
	packets *playedPackets[T] // nil without Config.Packets
}

// NewPlayer returns a player for [Config.Filter], which [Fit] or an [Equalizer]
// has found.
func NewPlayer[T Sample](rec equalizer.Recording, c Config) (*Player[T], error) {
	c, err := c.complete(vec.Width[T]())
	if err != nil {
		return nil, err
	}
	if c.Filter == nil {
		return nil, fault.New("link", "a player needs a filter; Fit finds one")
	}
	return newPlayer[T](context.Background(), rec, c)
}

func newPlayer[T Sample](ctx context.Context, rec equalizer.Recording, c Config) (p *Player[T], err error) {
	p = &Player[T]{config: c, memory: make([]T, (halves+2*c.taps())*c.Inputs)}
	if p.core, err = newCore[T](c, true); err != nil {
		return nil, err
	}
	p.core.Freeze()
	var usual reading
	if c.SamplesPerSymbol != 0 {
		// Read meets any error again, and reports it there.
		usual, _ = typical[T](ctx, rec, c, 1)
		if usual != nil {
			c.prefer(usual)
			c.offsets(usual.means())
		}
	}
	p.source, p.symbols.next = newSource[T](ctx, rec, c, usual), p.equalize
	if c.carriers() > 0 && !c.OQPSK {
		equalized := &queue[T]{next: p.equalize}
		p.derotator = newDerotator(c, func(y []complex64) int { return equalized.read(fromIQ[T](y)) })
		p.carriers = p.derotator.smoothers
		p.symbols.next = func() []T { return fromIQ[T](p.derotator.next()) }
	}
	if c.Packets {
		p.packets = newPlayedPackets(c, p.symbols.next)
		p.symbols.next = p.packets.next
	}
	return p, nil
}

// Read fills dst with the next symbols and returns how many. If that is less
// than len(dst), the error says why, and is io.EOF at the end. With several
// sources, their symbols are interleaved.
func (p *Player[T]) Read(dst []T) (n int, err error) {
	n = p.symbols.read(dst)
	if n < len(dst) {
		return n, cmp.Or(p.source.failure(), io.EOF)
	}
	return n, nil
}

// equalize returns the core's next outputs, and none at the end.
func (p *Player[T]) equalize() []T {
	n := 0
	for n == 0 && !p.flushed {
		block, signal := p.source.next()
		if p.packets != nil {
			p.packets.keep(block, p.source.retimer, signal && p.config.Filter.Locked)
		}
		p.flushed = len(block) == 0
		if !p.flushed {
			n = p.core.Process(p.memory, block)
		} else if p.source.failure() == nil {
			n = p.core.Flush(p.memory)
		}
	}
	return p.memory[:n]
}

// Diagnose is [Equalizer.Diagnose], for what has been read.
func (p *Player[T]) Diagnose() equalizer.Diagnosis { return p.core.Diagnose() }

// Status returns the status so far. The loops look ahead, and so do its counts.
func (p *Player[T]) Status() Status { return p.status(p.core.Status(), p.carriers) }

// Locked reports whether the next symbols of one of the [Config.Sources] outputs,
// counted from 0, are locked. With [Config.Packets], that is only within bursts.
func (p *Player[T]) Locked(output int) bool {
	if p.packets != nil {
		return p.packets.upcoming() != unlocked
	}
	return p.OutputStatus(output).Locked()
}

// OutputStatus returns the status of one of the [Config.Sources] outputs, counted from 0.
func (p *Player[T]) OutputStatus(output int) Status {
	return p.status(p.core.OutputStatus(output), only(p.carriers, output))
}

func (p *Player[T]) status(inner equalizer.Status, carriers []*smoother) Status {
	s := Status{Status: inner}
	p.source.describe(&s, p.config)
	describeCarriers(&s, p.config, carriers)
	s.Delay = 0
	if p.config.SamplesPerSymbol != 0 && !s.ClockLocked || p.config.carriers() > 0 && !s.CarrierLocked {
		s.LockedOutputs = 0
	}
	s.setStages(p.config)
	if p.packets != nil {
		p.packets.describe(&s, p.config, p.packets.out.read > 0)
	}
	return s
}
