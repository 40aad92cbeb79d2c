package trellis

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A frame brings a signal to zero mean and unit power, and stills its carrier.
type frame struct {
	mean      complex64
	gain      float64
	phase     float64 // of the carrier at the first sample, in cycles
	frequency float64 // in cycles a sample
}

// apply sets dst to x in the frame. A spike, or a sample that is not finite, becomes 0. It reports whether any did.
func (f *frame) apply(dst, x []complex64) (hasSpikes bool) {
	dst = dst[:len(x)]
	peak := vec.Normalize(dst, x, f.mean, float32(f.gain))
	hasSpikes = !(peak < spike)
	if hasSpikes {
		for n, v := range dst {
			if !(dsp.Power(v) < spike*spike) {
				dst[n] = 0
			}
		}
	}
	if f.phase != 0 || f.frequency != 0 {
		dsp.Shift(dst, dst, -f.phase, -f.frequency)
	}
	return hasSpikes
}

// applyPatched is apply for a search. If x has spikes, it covers them, any smaller ones and the ringing around each
// with a copy of the samples beside them. A model's noise is Gaussian, so a few large errors, even those of
// a sample set to 0, would cost the true alphabet more than a coarse one that leaves much noise anyway.
func (f *frame) applyPatched(dst, x []complex64) {
	const patchLen = 2*ringing + 1
	if !f.apply(dst, x) {
		return
	}
	for n, v := range x {
		if dsp.Power(dsp.Scaled32(v-f.mean, float32(f.gain))) < smallSpike*smallSpike {
			continue
		}
		from, to := max(n-ringing, 0), min(n+ringing+1, len(x))
		beside := from - patchLen
		if beside < 0 {
			beside = to
		}
		copy(dst[from:to], dst[beside:])
	}
}

// frameOf returns the frame of x, with a still carrier. It overwrites scratch, which is at least as long.
func frameOf(x, scratch []complex64) frame {
	scratch = scratch[:len(x)]
	dsp.Mend(vec.Floats(scratch), vec.Floats(x))
	f := frame{gain: 1}
	if peak := dsp.Normalize(scratch); peak > 0 { // so that no square overflows
		f.gain = 1 / peak
	}
	for round := range levelRounds { // The first rounds may be of the spikes.
		sum, energy, _ := vec.Moments(scratch)
		mean := dsp.Scaled(sum, 1/float64(len(x)))
		f.mean += complex64(dsp.Scaled(mean, 1/f.gain))
		variance := energy/float64(len(x)) - vec.Power(mean)
		if variance > 0 {
			f.gain /= math.Sqrt(variance)
		}
		if round > 0 && variance > settledPower {
			break
		}
		f.apply(scratch, x)
	}
	return f
}
