package channel

import (
	"math/cmplx"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/vec"
)

// beforeLen is the number of symbols on which the input is measured. It gives the SNR to 0.3 dB.
const beforeLen = 1024

// Before returns the quality that a receiver with no equalizer would have had: at the
// best instant, gain and phase of the best input. points are the decisions on the
// output frames up to end. It reports false if they are not found in any input.
func (p *Probe) Before(points []complex64, end int64, a constellation.Alphabet, c Clock) (best constellation.Quality, ok bool) {
	if len(points) < pieceLen { // too few to align
		return best, false
	}
	points = points[max(len(points)-beforeLen, 0):]
	x := p.sampled[0][:len(points)]
	for input := range p.config.Input.Channels {
		guess, _ := p.aligner.load(p.latest.inputs, input, p.guess(end-int64(len(points)), c), len(points), c.Carrier)
		var found bool
		if p.config.Staggered {
			found = p.sampleStaggered(x, points, guess)
		} else {
			found = p.sampleAt(x, points, guess)
		}
		if q := constellation.Compare(x, points, a); found && (!ok || q.SNR > best.SNR) {
			best, ok = q, true
			copy(p.best[:], x)
		}
	}
	return best, ok
}

// Shows follows a [Probe.Before] that found its points, which repeat with a period. It reports whether the best
// input has the same pattern with no equalizer, once its noise has been averaged over the periods.
func (p *Probe) Shows(points []complex64, a constellation.Alphabet, period int) bool {
	points = points[max(len(points)-beforeLen, 0):]
	if period > len(points) {
		return true
	}
	folded, pattern := p.part[:period], points[:period]
	clear(folded)
	for n, v := range p.best[:len(points)/period*period] {
		folded[n%period] += v
	}
	// The input's centre must not depend on the pattern, which may be the wrong one.
	vec.Normalize(folded, folded, midrange(folded), 1)
	var product complex128
	for n, v := range folded {
		product += complex128(v) * cmplx.Conj(complex128(pattern[n]))
	}
	gain := complex(vec.Dot(pattern, pattern), 0) / product
	for n, v := range folded {
		_, seen := a.Nearest(complex64(complex128(v) * gain))
		if _, decided := a.Nearest(pattern[n]); seen != decided {
			return false
		}
	}
	return true
}

// midrange returns the point that is halfway between the extremes of x on each axis.
func midrange(x []complex64) complex64 {
	low, high := x[0], x[0]
	for _, v := range x {
		low = complex(min(real(low), real(v)), min(imag(low), imag(v)))
		high = complex(max(real(high), real(v)), max(imag(high), imag(v)))
	}
	return (low + high) / 2
}

// sampleAt sets dst to the loaded input where it holds the points, and reports whether it does.
func (p *Probe) sampleAt(dst, points []complex64, guess timing) bool {
	t, match := p.aligner.find(points, guess)
	p.aligner.sample(dst, t)
	if p.config.Input.Complex {
		followPhase(dst, points, nil)
	}
	return match > leastMatch
}

// sampleStaggered is sampleAt for OQPSK, whose I and Q each have an instant of their own.
func (p *Probe) sampleStaggered(dst, points []complex64, guess timing) bool {
	part, q := p.part[:len(points)], p.sampled[1][:len(points)]
	found := p.sampleAt(dst, project(part, points, 1), guess) && p.sampleAt(q, project(part, points, 1i), guess)
	for n := range dst {
		dst[n] = complex(real(dst[n]), real(q[n]))
	}
	return found
}

// project sets dst to the real component of each point along an axis, and returns it.
func project(dst, points []complex64, axis complex64) []complex64 {
	for n, z := range points {
		dst[n] = complex(real(z)*real(axis)+imag(z)*imag(axis), 0)
	}
	return dst
}
