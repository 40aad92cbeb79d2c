package check_test

import (
	"runtime"
	"sync/atomic"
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

var kept []byte

func TestAllocationsCountsOnlyTheCallsOwn(t *testing.T) {
	for _, size := range []int{1, 100, 1 << 20} {
		require.EqualValues(t, 1, check.Allocations(func() { kept = make([]byte, size) }), "%d bytes", size)
	}
	var asked, done atomic.Bool
	go func() {
		for !asked.Load() {
			runtime.Gosched()
		}
		kept = make([]byte, 100)
		done.Store(true)
	}()
	require.Zero(t, check.Allocations(func() {
		for asked.Store(true); !done.Load(); {
			runtime.Gosched()
		}
	}))
	require.Len(t, kept, 100)
}
