package file

import "math/cmplx"

// Two channels look like I and Q if, over their first quadratureFrames, they have
// one power and spectrum and are uncorrelated, as those of a circular signal are.
// All that shows in the ratio |E z[n] z[n-m]| / E |z|² of z = I + jQ at the first lags,
// which a gain mismatch of 1 dB or a phase error of 7° raises to mostImproper.
const (
	quadratureFrames      = 1 << 18
	leastQuadratureFrames = 1000 // at which chance alone gives a ratio of 0.05
	quadratureLags        = 5
	mostImproper          = 0.12
)

// A quadrature sums the moments of a pair of channels.
type quadrature struct {
	frames         int
	sum            complex128
	past, products [quadratureLags]complex128 // by lag
	power          float64
}

func (q *quadrature) add(pairs []float32) {
	for i := 0; i < len(pairs) && q.frames < quadratureFrames; i += 2 {
		z := complex(float64(pairs[i]), float64(pairs[i+1]))
		copy(q.past[1:], q.past[:])
		q.frames, q.sum, q.past[0] = q.frames+1, q.sum+z, z
		for m, past := range q.past {
			q.products[m] += z * past
		}
		q.power += real(z)*real(z) + imag(z)*imag(z)
	}
}

// LooksLikeIQ reports whether the recording is two real channels that are probably
// I and Q, by the frames read so far. Only stereo WAV and FLAC are judged.
func (r *Reader) LooksLikeIQ() bool {
	if r.format.Channels != 2 || r.format.Complex {
		return false
	}
	q := r.quadrature
	if q.frames < leastQuadratureFrames || r.typ != "wav" && r.typ != "flac" {
		return false
	}
	n := float64(q.frames)
	ofMean := q.sum * q.sum / complex(n, 0)
	power := q.power - (real(q.sum)*real(q.sum)+imag(q.sum)*imag(q.sum))/n
	for _, product := range q.products {
		if !(cmplx.Abs(product-ofMean) < mostImproper*power) {
			return false
		}
	}
	return true
}
