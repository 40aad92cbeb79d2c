package frontend_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/vec"
)

func TestASubbandComesBackInPlaceAndAlone(t *testing.T) {
	const n = 20_000
	for name, c := range map[string]struct {
		band      frontend.Band
		isComplex bool
	}{
		"I/Q":          {frontend.Band{Low: -0.2, High: -0.13}, true},
		"real":         {frontend.Band{Low: 0.1, High: 0.27}, false},
		"real, lowest": {frontend.Band{High: 0.11}, false},
	} {
		width := c.band.High - c.band.Low
		inside := plus(tone(n, c.band.Low+0.1*width), 1, tone(n, c.band.Low+0.8*width))
		want, input, frameLen := vec.Floats(inside), vec.Floats(plus(inside, 1, tone(n, c.band.High+0.11*width))), 2
		if !c.isComplex {
			want, input, frameLen = realPart(want), realPart(input), 1
		}
		s, err := frontend.NewSubband(c.band, c.isComplex)
		require.NoError(t, err)
		got := make([]float32, 0, 2*len(input))
		pieces := slices.Collect(slices.Chunk(input, 998))
		assert.Zero(t, check.Allocations(func() {
			for _, piece := range pieces {
				got = append(got, s.Up.Process(s.Down.Process(piece))...)
			}
		}))
		got = append(got, s.Up.Flush(n)...)
		require.Len(t, got, len(input))
		require.InDeltaSlice(t, want[2000*frameLen:][:9000], got[2000*frameLen:][:9000], 0.01, name)
	}
}

func TestASubbandMustFitTheSignal(t *testing.T) {
	for _, band := range []frontend.Band{{}, {Low: 0.1, High: 0.1001}, {Low: -0.1, High: 0.1}, {Low: 0.4, High: 0.6}} {
		_, err := frontend.NewSubband(band, false)
		require.Error(t, err, band)
	}
}
