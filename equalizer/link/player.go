package link

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/vec"
)

// A Player applies a fixed filter to a recording. It follows the clock and the
// carrier from both sides, and removes the filter's delay, so that events keep
// their time. It allocates nothing after [NewPlayer], and its memory does not
// depend on the recording's length.
type Player[T Sample] struct {
	core    *equalizer.Equalizer[T]
	retimer *retimer[T]        // nil without clock recovery
	carrier *smoother[symbols] // nil without carrier recovery

	rec  equalizer.Recording
	next int64 // value of it, without clock recovery
	err  error // io.EOF once the core has been flushed

	block              [halves]T
	still              [carrierBlock]complex64
	memory             []T
	equalized, rotated []T // not yet passed on
}

// symbols are a carrier's block. The last of a recording may be short.
type symbols struct {
	y [carrierBlock]complex64
	n int
}

func (c *carrier) step(s *symbols, backwards bool) {
	y, r := s.y, c.rotor()
	if backwards {
		slices.Reverse(y[:])
	}
	var turned [carrierBlock]complex64
	r.turn(turned[:], y[:])
	c.take(y[:], turned[:])
}

// NewPlayer returns a player for [Config.Filter], which [Fit] or an [Equalizer]
// has found.
func NewPlayer[T Sample](rec equalizer.Recording, c Config) (*Player[T], error) {
	c, err := c.complete(vec.Width[T]())
	if err != nil {
		return nil, err
	}
	if c.Filter == nil {
		return nil, errors.New("link: a player needs a filter; Fit finds one")
	}
	p := &Player[T]{rec: rec, memory: make([]T, halves+2*c.taps())}
	core := c.core()
	core.TrimDelay = true
	if p.core, err = equalizer.New[T](core); err != nil {
		return nil, err
	}
	p.core.Freeze()
	if c.SamplesPerSymbol != 0 {
		p.retimer = newRetimer[T](context.Background(), rec, c.SamplesPerSymbol, reading{c.shape(), c.Filter.Offset})
	}
	if c.Carrier {
		p.carrier = newSmoother(newCarrier(), func(s *symbols) bool {
			*s = symbols{}
			s.n = p.equalize(vec.Samples[T](vec.Floats(s.y[:])))
			return s.n > 0
		})
	}
	return p, nil
}

// Read fills dst with the next symbols and returns how many. If that is less
// than len(dst), the error says why, and is io.EOF at the end.
func (p *Player[T]) Read(dst []T) (n int, err error) {
	if p.carrier == nil {
		n = p.equalize(dst)
	} else {
		n = p.derotate(dst)
	}
	if n < len(dst) {
		return n, p.err
	}
	return n, nil
}

// derotate fills dst with symbols that have no carrier, unless they run out.
func (p *Player[T]) derotate(dst []T) (n int) {
	for n < len(dst) {
		if len(p.rotated) == 0 {
			s, f := p.carrier.next()
			if s == nil {
				break
			}
			p.still, p.rotated = s.y, vec.Samples[T](vec.Floats(p.still[:s.n]))
			r := newRotor(f.phase, f.frequency)
			r.turn(p.still[:], p.still[:])
		}
		m := copy(dst[n:], p.rotated)
		n, p.rotated = n+m, p.rotated[m:]
	}
	return n
}

// equalize fills dst with the core's outputs, unless they run out.
func (p *Player[T]) equalize(dst []T) (n int) {
	for n < len(dst) && (len(p.equalized) > 0 || p.err == nil) {
		if len(p.equalized) == 0 {
			outputs := p.core.Process(p.memory, p.block[:p.load()])
			if errors.Is(p.err, io.EOF) {
				outputs += p.core.Flush(p.memory[outputs:])
			}
			p.equalized = p.memory[:outputs]
		}
		m := copy(dst[n:], p.equalized)
		n, p.equalized = n+m, p.equalized[m:]
	}
	return n
}

// load fills the block with the core's next inputs, and returns how many there are.
func (p *Player[T]) load() (n int) {
	if p.retimer != nil {
		n, _ = p.retimer.next(&p.block)
		if p.err = p.retimer.failure(); p.err == nil && n < halves {
			p.err = io.EOF
		}
		return n
	}
	n, p.err = p.rec.ReadAt(vec.Floats(p.block[:]), p.next)
	p.next += int64(n)
	return n / vec.Width[T]()
}

// Status returns the status so far. The loops look ahead, and so do its counts.
func (p *Player[T]) Status() Status {
	s := Status{Status: p.core.Status()}
	if p.retimer != nil {
		p.retimer.describe(&s)
	}
	if c := p.carrier; c != nil && c.sure > 0 {
		s.CarrierLocked = true
		s.setCarrier(c.advance/c.sure, c.period)
	}
	s.Delay = 0
	return s
}
