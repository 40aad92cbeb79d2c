package adapt_test

import (
	"fmt"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/synth"
)

// Blind descent finds the inverse of an echo: 1, -0.5, 0.25 and so on.
func Example() {
	l := adapt.Layout{Rows: 1, Taps: 16, Stride: 1, Outputs: 256}
	_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Channel{B: []complex128{1, 0.5}}, SNR: 40}, 4200)

	r, batch := adapt.NewRegressor[float32](l), adapt.NewBuffer[float32](l, 16, 0, false)
	pre := adapt.NewPreconditioner(r)
	for i := range batch.Cap() {
		block := adapt.Block[float32]{X: x[i*l.Outputs:][:l.RowLen()]}
		batch.Push(block)
		pre.Add(block, 0, 0)
	}
	pre.Factorize()

	d := adapt.NewDescent(r, adapt.AnyTails)
	d.Filter.W[10] = 1
	d.Start(batch, batch, pre, adapt.Plan{From: adapt.Coarse, To: adapt.Narrowest, Steps: 50})
	d.Finish()
	w := d.Filter.W[:adapt.Largest(d.Filter.W)+1] // oldest first
	fmt.Printf("%.2f %.2f\n", w[len(w)-2]/w[len(w)-1], w[len(w)-3]/w[len(w)-1])
	// Output: -0.50 0.25
}
