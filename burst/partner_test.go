package burst_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/burst"
	"github.com/deconv/deconv/internal/vec"
)

// The race detector's run of the short tests must have this one, so it is kept small.
func TestARecordingGivesTheSameBurstsAsOnOneCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	r := newRand(24)
	var packets []sent
	for _, name := range slices.Repeat(modulations, 3) {
		packets = append(packets, send(r, name, randomLabels(r, name, 80), between(r, 6, 10), between(r, -0.3, 0.3), cleanSNR[name]+12))
	}
	values := vec.Floats(inTurn(r, packets, 4000))
	const gapAt = 2 * 120_001
	scanWith := func(config burst.Config) (found []burst.Burst, beforeFlush int) {
		config.MaxLen = burst.MinMaxLen
		s, all := collecting(t, config)
		require.NoError(t, s.Write(values[:gapAt]))
		s.Gap(500)
		require.NoError(t, s.Write(values[gapAt:]))
		beforeFlush = len(*all)
		require.NoError(t, s.Flush())
		return *all, beforeFlush
	}
	alone, prompt := scanWith(burst.Config{})
	shared, held := scanWith(burst.Config{Offline: true})
	require.GreaterOrEqual(t, len(alone), len(packets)-1)
	assert.Equal(t, alone, shared)
	assert.Less(t, held, prompt, "samples were held back for the second core")
}
