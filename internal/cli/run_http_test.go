package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheCounterOfLockedOutputsNeverFalls(t *testing.T) {
	var page runPage
	var shown []float64
	for _, locked := range []int64{5000, 4600, 5200} {
		var s runSummary
		s.status.LockedOutputs = locked
		for _, g := range page.reading(s).Gauges {
			if g.Name == "locked_outputs_total" {
				shown = append(shown, g.Value)
			}
		}
	}
	assert.Equal(t, []float64{5000, 5000, 5200}, shown)
}
