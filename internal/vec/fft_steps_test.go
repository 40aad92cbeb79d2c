package vec

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATransformInStepsIsTheSame(t *testing.T) {
	const longest = 16 * StepLen
	f, rng := NewFFT(longest), rand.New(rand.NewPCG(1, 1))
	for n := StepLen / 2; n <= longest; n *= 2 {
		x := make([]complex64, n)
		for i := range x {
			x[i] = complex(rng.Float32(), rng.Float32())
		}
		want := slices.Clone(x)
		f.Transform(want)
		for step := range Steps(n) {
			f.Step(x, step)
		}
		assert.True(t, slices.Equal(want, x), n)

		ordered := make([]complex64, n)
		Reorder(want, x)
		for step := range Pieces(n) {
			ReorderStep(ordered, x, step)
		}
		assert.True(t, slices.Equal(want, ordered), n)
	}
}
