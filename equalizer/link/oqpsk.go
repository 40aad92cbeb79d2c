package link

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// Offset QPSK is one real symbol every half symbol, each a quarter turn on from
// the last. With those turns and the carrier taken off, a real filter on both I
// and Q recovers the real symbols, and they are paired again:
//
//	resampler ─> quarter turns ─> carrier loop ─> real equalizer ─> pairs

// edgeFilter is a Hann window, which passes one edge of the band once that is at 0.
var edgeFilter = func() (h [edgeTaps]float32) {
	for i := range h {
		h[i] = float32(0.5 - 0.5*math.Cos(2*math.Pi*(float64(i)+0.5)/edgeTaps))
	}
	return h
}()

// conjugateLine sets l to the timing line of OQPSK, whose I and Q cancel each
// other's band-edge lines. The square of each edge is steady instead, and the
// two turn together with the carrier and apart with the clock. So the one times
// the conjugate of the other turns twice a symbol, whatever the carrier does.
//
// It overwrites x, which is a meter's.
func conjugateLine(l line, x []complex64) {
	x = x[(len(x)-halves-edgeTaps)/4*2:]
	var q quarterTurns
	q.undo(x)
	var sum complex128
	var upperEnergy, lowerEnergy float64
	for run := 0; run < halves; run += 2 * edgeRun {
		var upper, lower complex64
		for at := run; at < run+2*edgeRun; at += 2 {
			var even, odd complex64
			for i, y := 0, x[at:][:edgeTaps]; i < edgeTaps; i += 2 {
				even += complex(edgeFilter[i]*real(y[i]), edgeFilter[i]*imag(y[i]))
				odd += complex(edgeFilter[i+1]*real(y[i+1]), edgeFilter[i+1]*imag(y[i+1]))
			}
			upper, lower = upper+vec.Times(even+odd, even+odd), lower+vec.Times(even-odd, even-odd)
		}
		u, v := complex128(upper), complex128(lower)
		sum, upperEnergy, lowerEnergy = sum+u*cmplx.Conj(v), upperEnergy+vec.Power(u), lowerEnergy+vec.Power(v)
	}
	// Noise gives a coherence of one over the number of runs.
	clear(l)
	l[0] = dsp.Scaled(sum, math.Sqrt(lineNoise/2*clockBlock/edgeRun/(upperEnergy*lowerEnergy+tiny)))
}

// quarterTurns counts half symbols.
type quarterTurns uint8

// undo turns each half symbol a quarter further back than the last, in place.
func (q *quarterTurns) undo(x []complex64) {
	for i, v := range x {
		x[i] = vec.Times(v, [4]complex64{1, -1i, -1, 1i}[*q%4])
		*q++
	}
}

// A prefilter readies half symbols for the carrier loop. Only the band's edges hold
// the carrier's line, so it takes out the middle, by adding each sample to the one
// a symbol before. It also gives unit power, as they have not been through the equalizer,
// and a quarter turn, so that the loop leaves the symbols on Q, where the equalizer starts.
type prefilter struct {
	before [2]complex128
	gain   float64 // or 0 at first
	energy float64
	count  int
}

// apply filters x in place, and scales it by the level of the blocks before each sample.
func (l *prefilter) apply(x []complex64) {
	for i, v := range x {
		edges := -1i * (complex128(v) + l.before[0])
		l.before = [2]complex128{l.before[1], complex128(v)}
		x[i], l.energy = complex64(dsp.Scaled(edges, l.gain)), l.energy+vec.Power(edges)
		l.count++
		if l.count < carrierBlock {
			continue
		}
		gain := 1 / math.Sqrt(l.energy/carrierBlock+1/largest/largest)
		if l.gain > gain/2 && l.gain < 2*gain { // otherwise it has stepped
			gain = l.gain + (gain-l.gain)/levelMemory
		}
		l.gain, l.energy, l.count = gain, 0, 0
	}
}

// An offsetStream holds a stream's half symbols still.
type offsetStream struct {
	turns         quarterTurns
	prefilter     prefilter
	still, scaled [halves]complex64
}

// derotate returns at most a block, without its quarter turns and its carrier.
func (s *offsetStream) derotate(x []complex64, c *carrier) []complex64 {
	still := s.still[:copy(s.still[:], x)]
	s.turns.undo(still)
	scaled := s.scaled[:copy(s.scaled[:], still)]
	s.prefilter.apply(scaled)
	for i := range still {
		o := c.oscillator
		still[i] = o.Turn(still[i])
		c.derotate(scaled[i : i+1])
	}
	return still
}

// A pairing is the equalizer for OQPSK's half symbols, once they are still.
type pairing[T Sample] struct {
	*equalizer.Equalizer[float32]
	rails   []float32 // its outputs; the first may be left from the last call
	left    int
	negated bool // every second symbol is half a turn round
}

func newPairing[T Sample](c equalizer.Config) (*pairing[T], error) {
	e, err := equalizer.New[float32](c)
	if err != nil {
		return nil, err
	}
	return &pairing[T]{Equalizer: e, rails: make([]float32, 1+max(halves, 2*e.Filter().Len()))}, nil
}

// Process takes at most a block.
func (p *pairing[T]) Process(dst, src []T) int {
	return p.pair(dst, p.Equalizer.Process(p.rails[p.left:], vec.Floats(src)))
}

func (p *pairing[T]) Flush(dst []T) int { return p.pair(dst, p.Equalizer.Flush(p.rails[p.left:])) }

// pair turns fresh outputs into symbols of unit power.
func (p *pairing[T]) pair(dst []T, fresh int) int {
	total := p.left + fresh
	y := iq(dst)[:total/2]
	for k := range y {
		gain := float32(1 / math.Sqrt2)
		p.negated = !p.negated
		if p.negated {
			gain = -gain
		}
		y[k] = complex(gain*p.rails[2*k], gain*p.rails[2*k+1])
	}
	p.left = copy(p.rails, p.rails[2*len(y):total])
	return len(y)
}

func (p *pairing[T]) Status() equalizer.Status { return paired(p.Equalizer.Status()) }

func (p *pairing[T]) OutputStatus(int) equalizer.Status { return p.Status() }

// paired turns a real equalizer's status into one in half symbols and symbols.
func paired(s equalizer.Status) equalizer.Status {
	s.Delay, s.Outputs, s.LockedOutputs = s.Delay/2, s.Outputs/2, s.LockedOutputs/2
	return s
}
