package constellation_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
)

var sequences = []constellation.PRBS{7, 9, 11, 15, 23, 31}

func sequence(p constellation.PRBS, from, n int) []uint8 {
	bits := make([]uint8, from+n)
	p.Fill(bits)
	return bits[from:]
}

func TestSequencesHaveMaximalLength(t *testing.T) {
	for _, p := range sequences[:4] {
		bits, states := sequence(p, 0, 2*int(p.Period())), map[string]bool{}
		for n := range p.Period() {
			states[string(bits[n:][:p])] = true
		}
		assert.Len(t, states, int(p.Period()))
		assert.Equal(t, bits[:p.Period()], bits[p.Period():])
	}
	for _, p := range sequences {
		parsed, err := constellation.ParsePRBS(strings.Replace(p.String(), "PRBS", "prbs-", 1))
		require.NoError(t, err)
		assert.Equal(t, p, parsed)
	}
	_, err := constellation.ParsePRBS("prbs8")
	assert.Error(t, err)
}

func countOf(t *testing.T, bits []uint8, gain float64) constellation.BitCount {
	t.Helper()
	y, _ := draw[float32](stretch{source: sending(constellation.PAM2, bits), sigma: 0.1, gain: gain}, len(bits), seeded(1))
	return metered(t, constellation.MeterConfig{}, y, 0, 3000).Count
}

func TestMeterCountsEachWrongBitOfAPRBSOnce(t *testing.T) {
	for i, p := range sequences {
		for _, gain := range []float64{1, -1} {
			bits := sequence(p, 100_000, 20480)
			if i%2 == 1 && gain < 0 {
				slices.Reverse(bits)
			}
			for n := 1000; n < len(bits); n += 1000 {
				bits[n] ^= 1
			}
			count := countOf(t, bits, gain)
			assert.Equal(t, constellation.BitCount{PRBS: p, Inverted: gain < 0, Bits: 20480 - 64, Errors: 20}, count)
			assert.InEpsilon(t, 1e-3, count.Rate(), 0.03)
		}
	}
}

func TestASlipIsNotCountedAsErrors(t *testing.T) {
	count := countOf(t, slices.Delete(sequence(constellation.PRBS15, 0, 20481), 6400, 6401), 1)
	assert.Equal(t, constellation.BitCount{PRBS: constellation.PRBS15, Bits: 20480 - 128, Slips: 1}, count)
}

func TestOtherBitsAreNoPRBS(t *testing.T) {
	assert.Zero(t, countOf(t, randomLabels(constellation.PAM2, 50000, seeded(1)), 1))
	assert.Zero(t, countOf(t, slices.Repeat([]uint8{0, 1}, 5000), 1))
	assert.Zero(t, countOf(t, slices.Repeat(append(make([]uint8, 200), slices.Repeat([]uint8{1}, 200)...), 50), 1))
}

func TestAPRBSIsFoundAtAHighErrorRate(t *testing.T) {
	bits := sequence(constellation.PRBS23, 5000, 100_000)
	r := seeded(1)
	y, _ := draw[complex64](anyhow[complex64](sending(constellation.BPSK, bits), 1/2.054, r), len(bits), r) // 2 %
	count := metered(t, constellation.MeterConfig{}, y, 0, 3000).Count
	assert.Equal(t, constellation.PRBS23, count.PRBS)
	assert.InDelta(t, 0.02, count.Rate(), 0.002)
	assert.Zero(t, count.Slips)
}

func TestTheLongestRunIsThatOfO150(t *testing.T) {
	for p, bit := range map[constellation.PRBS]uint8{9: 1, 11: 1, 15: 0, 23: 0, 31: 0} {
		assert.Equal(t, append(slices.Repeat([]uint8{bit}, int(p)), 1-bit), sequence(p, 0, int(p)+1), p)
	}
}
