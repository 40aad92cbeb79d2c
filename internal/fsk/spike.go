package fsk

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
)

// removeSpike takes a receiver's DC offset off x, in which it is a tone of a known
// frequency in cycles a sample. scratch is as long as x.
//
// The mean would not do, as FSK may have a line of its own there. But seen from that
// frequency FSK lies on a circle, and the offset is the circle's centre c. Since
// |x|² = 2 Re(x conj c) + a constant, c is a linear regression (Kåsa, 1976). Each chunk
// has its own constant, so that a burst may begin within the window.
func removeSpike(x, scratch []complex64, frequency float64) {
	dsp.Shift(scratch, x, 0, -frequency)
	var ii, iq, qq, ip, qp, pp float64 // the covariances of I, Q and the power
	for chunk := range chunks {
		var sum struct{ i, q, p, ii, iq, qq, ip, qp, pp float32 }
		part := chunkOf(scratch, chunk)
		for _, v := range part {
			i, q, p := real(v), imag(v), dsp.Power(v)
			sum.i, sum.q, sum.p = sum.i+i, sum.q+q, sum.p+p
			sum.ii, sum.iq, sum.qq = sum.ii+i*i, sum.iq+i*q, sum.qq+q*q
			sum.ip, sum.qp, sum.pp = sum.ip+i*p, sum.qp+q*p, sum.pp+p*p
		}
		covariance := func(product, a, b float32) float64 {
			return float64(product) - float64(a)*float64(b)/float64(len(part))
		}
		ii, iq, qq = ii+covariance(sum.ii, sum.i, sum.i), iq+covariance(sum.iq, sum.i, sum.q), qq+covariance(sum.qq, sum.q, sum.q)
		ip, qp, pp = ip+covariance(sum.ip, sum.i, sum.p), qp+covariance(sum.qp, sum.q, sum.p), pp+covariance(sum.pp, sum.p, sum.p)
	}
	determinant := ii*qq - iq*iq
	i, q := (qq*ip-iq*qp)/determinant, (ii*qp-iq*ip)/determinant
	if explained := i*ip + q*qp; !(explained > minSpikeShare*pp && explained < math.Inf(1)) {
		return
	}
	centre := complex64(complex(i/2, q/2))
	for k := range scratch {
		scratch[k] -= centre
	}
	dsp.Shift(x, scratch, 0, frequency)
}

// chunkOf returns one of the chunks of a window.
func chunkOf(x []complex64, chunk int) []complex64 {
	return x[chunk*len(x)/chunks : (chunk+1)*len(x)/chunks]
}
