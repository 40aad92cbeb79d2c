package check_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deconv/deconv/internal/check"
)

func TestPropertyTriesTheSameCasesEveryTime(t *testing.T) {
	draws := func() (seen []int) {
		check.Property(t, func(t *rapid.T) { seen = append(seen, rapid.Int().Draw(t, "n")) })
		return seen
	}
	first := draws()
	require.NotEmpty(t, first)
	require.Equal(t, first, draws())
}
