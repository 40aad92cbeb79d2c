package frontend

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATrackGlidesAcrossAGapInASweep(t *testing.T) {
	const slope, tolerance = -1e-7, 1e-4
	var k track
	for at := 0.0; at < 60_000; at += 1000 {
		frequency := 0.1 + slope*at
		if at >= 40_000 { // which starts another segment
			frequency -= 2 * tolerance
		}
		if at < 30_000 || at >= 40_000 {
			k.add(fix{at, frequency, tolerance, at + 500}, true)
		}
	}
	k.finish(0.1, 0, false)
	_, frequency := k.at(31_000)
	assert.InDelta(t, 0.1+slope*31_000, frequency, tolerance)
}
