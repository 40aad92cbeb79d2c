package detect

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A course is a slicer, with what carries its phase across a loss of the signal.
type course struct {
	constellation.Slicer
	// The loop's own frequency is too noisy for that. drift is its mean, in radians a
	// symbol, over the last averaged symbols.
	drift, averaged float64
}

// adopt takes a new fit of the next symbols. Of the rotations that the alphabet
// leaves open it keeps the nearest, so that a label keeps its meaning.
func (c *course) adopt(f constellation.Fit) {
	phase := 0.0
	if f.Alphabet == c.Alphabet {
		phase = dsp.Turns(complex128(c.Carrier))
	}
	f.Phase = phase + math.Remainder(f.Phase-phase, 1/float64(f.Alphabet.Symmetry()))
	c.Slicer = constellation.NewSlicer(f, 0)
	c.drift, c.averaged = c.Frequency, blockLen
}

// reverse makes the course run the other way in time, from the symbol before its next.
func (c *course) reverse() {
	c.Frequency, c.drift = -c.Frequency, -c.drift
	c.Carrier *= complex64(cmplx.Rect(1, c.Frequency))
}

// A labeller decides each symbol of a block alone.
type labeller[T vec.Sample] struct {
	course
	still  bool // the carrier has been taken off
	labels [blockLen]uint8
	soft   []float32 // the bits of those labels; nil unless they are wanted
	lost   int       // how many of them were locked, though far from the points

	y, symbols, errors [blockLen]T
	aligned            [blockLen]complex64
}

// label decides a block, and returns the noise of its locked symbols in least
// distances on each axis, or 0 if there are none. sigma is the noise that is expected.
func (l *labeller[T]) label(y []T, locks lockFlags, sigma float64) (noise float64) {
	copy(l.y[:], y)
	l.lost = 0
	for from, to := 0, 0; from < len(y); from = to {
		// Symbols that are not locked may be noise, or a preamble, and are taken a few at a time.
		to = min(from+flagLen, len(y))
		limit := strayNoise
		if locks.at(from) {
			to, limit = locks.run(from, len(y)), lostNoise
		}
		found := l.slice(from, to, limit)
		distance := l.Alphabet.MinDistance()
		if found < limit || locks.at(from) && found < sigma/distance { // An eye that was assumed may be closed.
			l.soften(from, to, max(sigma, found*distance))
		} else {
			l.silence(from, to)
		}
		if locks.at(from) {
			noise = max(noise, found)
			l.findLosses(from, to, sigma/distance)
		}
	}
	return noise
}

// findLosses counts the symbols of a locked part of the block that are lost: those that a spike has hit, and
// those in pieces with far more than the usual noise, as while a carrier slips. Their soft bits become 0.
func (l *labeller[T]) findLosses(from, to int, usual float64) {
	distance := 2 * l.Margin
	most := distance * max(strayNoise, lossRise*usual)
	spike := distance * max(spikeError, spikeSigmas*usual)
	for at := from; at < to; at += flagLen {
		errors := l.errors[at:min(at+flagLen, to)]
		_, energy, peak := vec.Moments(errors)
		var spikes int
		for n := 0; n < len(errors) && 2*peak > spike*spike; n++ {
			if power := vec.Power(vec.Complex(errors[n])); power > spike*spike {
				spikes++
				energy -= power
				l.silence(at+n, at+n+1)
			}
		}
		if spikes < len(errors)/4 && energy <= most*most*float64(vec.Width[T]()*len(errors)) {
			l.lost += 2 * spikes // The filter spreads each over a neighbour or so.
			continue
		}
		l.lost += len(errors)
		l.silence(at, at+len(errors))
	}
}

// silence sets the soft bits of part of the block to 0.
func (l *labeller[T]) silence(from, to int) {
	if l.soft != nil {
		clear(l.soft[from*l.Alphabet.Bits() : to*l.Alphabet.Bits()])
	}
}

// score returns the mean log density of a block that has been labelled with some noise, if its symbols are independent.
func (l *labeller[T]) score(noise float64) float64 {
	sigma := 2 * l.Margin * noise
	return -float64(vec.Width[T]())/2*math.Log(2*math.Pi*math.E*sigma*sigma) - math.Log(float64(len(l.Alphabet.Points())))
}

// slice decides part of the block, and returns its noise. If that is beyond a limit, it learns nothing.
func (l *labeller[T]) slice(from, to int, limit float64) (noise float64) {
	before, squares := l.Slicer, 0.0
	for at := from; at < to; at += trackLen {
		end := min(at+trackLen, to)
		symbols, errors := l.symbols[at:end], l.errors[at:end]
		constellation.Slice(&l.Slicer, l.y[at:end], symbols, errors, l.labels[at:])
		offset := l.Offset
		squares += constellation.FollowOffset(&l.Slicer, errors)
		l.Offset = offset + dsp.Scaled(l.Offset-offset, offsetStep)
		constellation.FollowGain(&l.Slicer, symbols, errors)
	}
	n := float64(to - from)
	noise = math.Sqrt(squares/(n*float64(vec.Width[T]()))) / (2 * l.Margin)
	coasted := complex128(before.Carrier) * cmplx.Rect(1, l.drift*n)
	if noise < limit {
		l.averaged = min(l.averaged+n, driftMemory)
		l.drift += cmplx.Phase(complex128(l.Carrier)*cmplx.Conj(coasted)) / l.averaged
		return noise
	}
	l.Slicer = before
	l.Carrier = complex64(coasted)
	if l.still { // The loop that has stilled the carrier is then the better guide.
		symmetry := float64(l.Alphabet.Symmetry())
		l.Carrier = complex64(dsp.Phasor(math.Round(dsp.Turns(complex128(before.Carrier))*symmetry) / symmetry))
		l.Frequency, l.drift = 0, 0
	}
	return noise
}

// soften sets the soft bits of part of the block, which has been sliced.
func (l *labeller[T]) soften(from, to int, sigma float64) {
	if l.soft == nil {
		return
	}
	points, aligned := l.Alphabet.Points(), l.aligned[from:to]
	widen(aligned, l.errors[from:to])
	// unturn takes an error from the gain and carrier of its symbol to those of the points.
	unturn := dsp.Scaled32(dsp.Conj(l.Carrier), float32(1/l.Gain))
	for n, e := range aligned {
		point := points[l.labels[from+n]]
		if symbol := complex64(vec.Complex(l.symbols[from+n])); vec.Width[T]() == 2 && point != 0 {
			unturn = dsp.Scaled32(vec.Times(point, dsp.Conj(symbol)), 1/dsp.Power(symbol))
		}
		aligned[n] = point + vec.Times(e, unturn)
	}
	l.Alphabet.Soften(l.soft[from*l.Alphabet.Bits():], aligned, sigma)
}

// rewind takes the course back over the whole blocks of a history, from one place to an earlier one.
func (l *labeller[T]) rewind(h *history[T], from, to int64) {
	if from == to {
		return
	}
	l.reverse()
	for at := from - blockLen; at >= to; at -= blockLen {
		slices.Reverse(l.y[:copy(l.y[:], h.block(at))])
		l.slice(0, blockLen, lostNoise)
	}
	l.reverse()
}
