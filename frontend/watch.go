package frontend

import (
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A watch tells when a signal stops, starts or jumps, at the cost of one product a
// symbol. It follows the autocorrelation at half a symbol, whose size is that of
// the signal and whose angle is its frequency.
type watch struct {
	sum, usual complex128
	products   int
}

// changes takes a block at so many samples a symbol, and reports whether the latest
// shortestHop symbols are unlike those before.
func (w *watch) changes(x []complex64, sps float64) (changed bool) {
	step := int(sps + 0.5)
	for i := step / 2; i < len(x); i += step {
		w.sum += complex128(x[i]) * complex128(dsp.Conj(x[i-step/2]))
		w.products++
	}
	if w.products < shortestHop {
		return false
	}
	now := dsp.Scaled(w.sum, 1/float64(w.products))
	changed = vec.Power(now-w.usual) > minChange*minChange*vec.Power(w.usual)
	if changed {
		w.usual = now
	}
	w.sum, w.usual, w.products = 0, w.usual+dsp.Scaled(now-w.usual, 1.0/watchMemory), 0
	return changed
}
