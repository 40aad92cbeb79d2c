package envelope

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
)

func TestTheWorkOfSegmentsAndReadingsIsSpreadOverTheSamples(t *testing.T) {
	check.Long(t)
	const block = 256
	m := synth.Machine{Rate: 12000, Shaft: 30, Tones: 3, Order: 3.585, Impact: 2, Speed: func(s float64) float64 { return 1 + s/100 }}
	lines, err := Bearing{Balls: 9, BallDiameter: 7.94, PitchDiameter: 39.04}.Lines(1800)
	require.NoError(t, err)
	for width, tachometer := range map[int]*Tachometer{1: nil, 2: {}} {
		a, err := New(Config{Rate: m.Rate, Tachometer: tachometer}, lines...)
		require.NoError(t, err)
		atOnce, err := New(a.config, lines...)
		require.NoError(t, err)
		var points float64 // that are transformed in one turn of the loop
		for i, s := range a.work.steps {
			a.work.steps[i].run = func() {
				s.run()
				points += s.cost
			}
		}
		x := m.Record(2.6 * float64(a.segment) / m.Rate)
		if tachometer != nil {
			x = m.RecordWithTachometer(2.6*float64(a.segment)/m.Rate, 1)
		}

		// One reading is asked for just before a segment ends, and one just after.
		asks := []int64{int64(a.segment) + a.hop() - block, int64(a.segment) + 2*a.hop()}
		var want Reading
		var most float64
		var askedAt, collected int64
		for part := range slices.Chunk(x, width*block) {
			points = 0
			require.NoError(t, a.Write(part))
			require.NoError(t, atOnce.Write(part))
			if a.Ready() {
				got, err := a.Collect()
				require.NoError(t, err)
				assert.Equal(t, want, got)
				assert.Less(t, a.count-askedAt, a.hop())
				collected++
			}
			if len(asks) > 0 && a.count >= asks[0] {
				a.Request()
				askedAt, asks = a.count, asks[1:]
				want, err = atOnce.Read()
				require.NoError(t, err)
			}
			most = max(most, points)
		}
		assert.Equal(t, int64(2), collected)
		assert.LessOrEqual(t, most, 3*float64(a.segment))
		assert.Less(t, most, a.work.cost/10)
	}
}
