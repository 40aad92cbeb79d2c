package frontend

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A notch removes a strong carrier that lies beside the signal, too close for the channel
// filter. Each block is treated alone, so a carrier is gone from the block in which it
// starts, and nothing rings when it stops.
type notch struct {
	periodogram *dsp.Periodogram
	tone        []complex64
}

func newNotch(block int) notch { return notch{dsp.NewPeriodogram(block), make([]complex64, block)} }

// remove subtracts such a carrier from a tuned block, which has sps samples a symbol.
func (n *notch) remove(x []complex64, sps float64) {
	// Half a symbol apart, the signal's samples are alike and those of a tone beside it are
	// opposed. That rules out most blocks at the cost of two products a sample.
	lag := int(sps/2 + 0.5)
	if len(x) < 8*lag {
		return
	}
	energy := vec.Dot(x, x)
	if !(vec.Dot(x[lag:], x) < -notchAlarm*energy) {
		return
	}
	frequency, power := n.periodogram.Peak(0.5, x)
	if math.Abs(frequency)*sps < notchEdge || !(power > notchShare*energy*float64(len(x))) {
		return
	}
	frequency = dsp.Refine(frequency, x[:len(x)&^1])
	tone, amplitude := n.tone[:len(x)], complex64(dsp.Amplitude(x, frequency))
	for i := range tone {
		tone[i] = amplitude
	}
	dsp.Shift(tone, tone, -frequency*float64(len(x)-1), frequency)
	vec.Mix(x, 1, tone, -1)
}
