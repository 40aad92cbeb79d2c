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

func countOf(bits []uint8, gain float64) constellation.BitCount {
	var checker constellation.BitChecker
	for word := range slices.Chunk(slices.Clone(bits), 512) {
		for n := range word {
			if gain < 0 {
				word[n] ^= 1
			}
		}
		checker.Write(word)
	}
	return checker.BitCount
}

func TestEachWrongBitOfAPRBSIsCountedOnce(t *testing.T) {
	for i, p := range sequences {
		for _, gain := range []float64{1, -1} {
			bits := sequence(p, 100_000, 20480)
			if i%2 == 1 && gain < 0 {
				slices.Reverse(bits)
			}
			for n := 1000; n < len(bits); n += 1000 {
				bits[n] ^= 1
			}
			count := countOf(bits, gain)
			assert.Equal(t, constellation.BitCount{PRBS: p, Inverted: gain < 0, Bits: 20480 - 64, Errors: 20}, count)
			assert.InEpsilon(t, 1e-3, count.Rate(), 0.03)
		}
	}
}

func TestASlipIsNotCountedAsErrors(t *testing.T) {
	count := countOf(slices.Delete(sequence(constellation.PRBS15, 0, 20481), 6400, 6401), 1)
	assert.Equal(t, constellation.BitCount{PRBS: constellation.PRBS15, Bits: 20480 - 128, Slips: 1}, count)
}

func TestOtherBitsAreNoPRBS(t *testing.T) {
	assert.Zero(t, countOf(randomLabels(constellation.PAM2, 50000, seeded(1)), 1))
	assert.Zero(t, countOf(slices.Repeat([]uint8{0, 1}, 5000), 1))
	assert.Zero(t, countOf(slices.Repeat(append(make([]uint8, 200), slices.Repeat([]uint8{1}, 200)...), 50), 1))
}

func TestTheLongestRunIsThatOfO150(t *testing.T) {
	for p, bit := range map[constellation.PRBS]uint8{9: 1, 11: 1, 15: 0, 23: 0, 31: 0} {
		assert.Equal(t, append(slices.Repeat([]uint8{bit}, int(p)), 1-bit), sequence(p, 0, int(p)+1), p)
	}
}
