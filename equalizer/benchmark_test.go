package equalizer_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
)

const callLen = 256

// lockedCalls returns a function that makes one call to an equalizer that has
// long been locked.
func lockedCalls[T equalizer.Sample](b *testing.B, scene synth.Scene) func() {
	_, x := synth.Make[T](scene, 1<<18)
	e, y, at := newEqualizer[T](b, equalizer.Config{}), make([]T, callLen), 0
	call := func() {
		e.Process(y, x[at:at+callLen])
		at = (at + callLen) % len(x)
	}
	for range 1 << 14 {
		call()
	}
	require.True(b, e.Status().Locked())
	return call
}

func benchmarkLocked[T equalizer.Sample](b *testing.B, scene synth.Scene) {
	call := lockedCalls[T](b, scene)
	for b.Loop() {
		call()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*callLen), "ns/sample")
}

func BenchmarkLocked(b *testing.B) {
	b.Run("real", func(b *testing.B) { benchmarkLocked[float32](b, pam4) })
	b.Run("iq", func(b *testing.B) { benchmarkLocked[complex64](b, qam16) })
}

// benchmarkSlowest reports the slowest call during acquisition, over the mean
// call when locked. The same acquisition is repeated and each call's best time
// counts, which leaves out the operating system's interruptions.
func benchmarkSlowest[T equalizer.Sample](b *testing.B, scene synth.Scene) {
	const calls = 64
	_, x := synth.Make[T](scene, calls*callLen)
	y, locked := make([]T, callLen), lockedCalls[T](b, scene)
	times, mean := slices.Repeat([]time.Duration{time.Hour}, calls), time.Hour
	for b.Loop() {
		e := newEqualizer[T](b, equalizer.Config{})
		for i := range times {
			began := time.Now()
			e.Process(y, x[i*callLen:][:callLen])
			times[i] = min(times[i], time.Since(began))
		}
		const many = 2048
		began := time.Now()
		for range many {
			locked()
		}
		mean = min(mean, time.Since(began)/many)
	}
	b.ReportMetric(float64(slices.Max(times)), "ns/slowest")
	b.ReportMetric(float64(slices.Max(times))/float64(mean), "slowest/locked")
}

func BenchmarkSlowestCall(b *testing.B) {
	b.Run("real", func(b *testing.B) { benchmarkSlowest[float32](b, pam4) })
	b.Run("iq", func(b *testing.B) { benchmarkSlowest[complex64](b, qam16) })
}
