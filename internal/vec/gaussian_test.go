package vec

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGaussianIsTheExponential(t *testing.T) {
	worst := 0.0
	for squared := 1e-9; squared < 1450; squared *= 1.001 {
		worst = max(worst, math.Abs(Gaussian(squared)/math.Exp(-squared/2)-1))
	}
	assert.Less(t, worst, 2e-13)
	assert.InDelta(t, 1, Gaussian(0), 0)
	assert.Zero(t, Gaussian(math.Inf(1)))
	assert.True(t, math.IsNaN(Gaussian(math.NaN())))
}
