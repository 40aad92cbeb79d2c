package fsk_test

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/fsk"
)

func Example() {
	// A steady tone, a quarter of a cycle a symbol above the centre.
	const sps = 8
	x := make([]complex64, 1000*sps)
	for i := range x {
		x[i] = complex64(cmplx.Rect(1, 2*math.Pi*0.25*float64(i)/sps))
	}
	frequency := make([]float32, len(x))
	n := fsk.New(sps).Process(frequency, 1, x)
	fmt.Printf("%.2f, with %d symbols held back\n", frequency[n-1], (len(x)-n)/sps)
	// Output: 0.25, with 240 symbols held back
}
