package frontend

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// blank is a noise blanker: it sets the spikes in a block to 0. It must come before
// the filters, which would spread each over many symbols. scratch is as long as x.
func blank(x []complex64, scratch []float64) {
	if _, energy, peak := vec.Moments(x); peak*float64(len(x)) < spikeAlarm*energy || peak == 0 {
		return
	}
	for i, v := range x {
		scratch[i] = vec.Power(complex128(v))
	}
	// A block that is mostly silence holds a burst's edge, or a quantizer's last bit.
	limit := spikeLimit * dsp.Median(scratch[:len(x)]) / math.Ln2
	for i, v := range x {
		if limit > 0 && vec.Power(complex128(v)) > limit {
			x[i] = 0
		}
	}
}
