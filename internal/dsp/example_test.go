package dsp_test

import (
	"fmt"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

func ExamplePeriodogram() {
	tone := slices.Repeat([]complex64{1}, 200)
	dsp.Shift(tone, tone, 0, 0.1234)
	frequency, _ := dsp.NewPeriodogram(len(tone)).Peak(0.5, tone)
	fmt.Printf("%.4f\n", dsp.Refine(frequency, tone))
	// Output: 0.1234
}
