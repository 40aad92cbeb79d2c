package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCollectorIsHeldUntilMemoryGrows(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	collecting := func() bool {
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(percent)
		return percent[0].Value.Uint64() == 100
	}
	resume := holdCollector()
	assert.False(t, collecting())
	resume()
	assert.True(t, collecting())

	defer holdCollector()()
	// The garbage is bounded, as a slow machine could run out of addresses before one collection has ended.
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	for range (memory.Sys-memory.HeapReleased)/collectorSlack + 4 {
		runtime.KeepAlive(make([]byte, collectorSlack))
	}
	require.Eventually(t, collecting, time.Minute, time.Millisecond)
}
