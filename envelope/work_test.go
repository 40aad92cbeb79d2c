package envelope

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/synth"
)

func TestASegmentsWorkIsSpreadOverTheSamplesAfterIt(t *testing.T) {
	const block = 256
	m := synth.Machine{Rate: 12000, Shaft: 30, Tones: 3, Order: 3.585, Impact: 2, Speed: func(s float64) float64 { return 1 + s/100 }}
	lines, err := Bearing{Balls: 9, BallDiameter: 7.94, PitchDiameter: 39.04}.Lines(1800)
	require.NoError(t, err)
	for width, tachometer := range map[int]*Tachometer{1: nil, 2: {}} {
		a, err := New(Config{Rate: m.Rate, Tachometer: tachometer}, lines...)
		require.NoError(t, err)
		var points, steps float64 // in one write
		for i, s := range a.work.steps {
			a.work.steps[i].run = func() {
				s.run()
				points += s.cost
				steps++
			}
		}
		x := m.Record(2 * float64(a.segment) / m.Rate)
		if tachometer != nil {
			x = m.RecordWithTachometer(2*float64(a.segment)/m.Rate, 1)
		}

		var most, allSteps float64
		for part := range slices.Chunk(x, width*block) {
			points, steps = 0, 0
			require.NoError(t, a.Write(part))
			most, allSteps = max(most, points), allSteps+steps
		}
		assert.InDelta(t, 2*len(a.work.steps), allSteps, 0, "two segments are done, and the third has just begun")
		assert.LessOrEqual(t, most, 2*float64(a.segment), "points transformed in one write")
		assert.Less(t, most, a.work.cost/10)
	}
}
