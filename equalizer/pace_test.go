package equalizer_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
)

// mostTicks is the work that one call of 256 outputs may do, in ticks' worth. A call
// learns from a block that ends in it, and finishes the piece of work that it has begun.
const mostTicks = 3

// testPace gives a mode its signal, which it must lock on, and then noise.
func testPace[T equalizer.Sample](t *testing.T, m mode[T]) {
	width, e := max(m.Inputs, 1)*max(m.Decimation, 1), newEqualizer[T](t, m.Config)
	most := 0.0
	process := func(x []T) {
		for call := range slices.Chunk(x, 256*width) {
			before := e.Work()
			e.Process(call, call)
			most = max(most, e.Work()-before)
		}
	}
	process(m.x)
	assert.True(t, e.Status().Locked())
	process(noise[T](synth.Mixed, 1, len(m.x)/width/2*width))
	assert.Less(t, most, float64(mostTicks))
	assert.Greater(t, e.Work(), float64(mostTicks), "there should be more work than one call may do")
}

// largestModes has the most taps that each mode takes.
func largestModes[T equalizer.Sample](t *testing.T, source synth.Source) map[string]mode[T] {
	sent, period := symbolsOf[T](source, 0, 150_000), symbolsOf[T](source, 1, 100_000)
	var eight [][]T
	for i := range uint64(equalizer.MaxInputs) {
		eight = append(eight, hear(sent[:15_000], taps(1, complex(0.1*float64(i)-0.4, 0)), 20, i))
	}
	return map[string]mode[T]{
		"plain":        {equalizer.Config{Taps: equalizer.MaxTaps}, hear(sent, synth.Mixed, 30, 0)},
		"half symbols": {equalizer.Config{Taps: 256, Decimation: 2}, hear(interleave(sent[:25_000], make([]T, 25_000)), taps(0.4, 1, 0.8, 0.3), 30, 0)},
		"feedback":     {equalizer.Config{Taps: equalizer.MaxJointTaps, Feedback: true}, hear(sent[:60_000], synth.Mixed, 30, 0)},
		"reference":    {equalizer.Config{Taps: equalizer.MaxJointTaps, Reference: referenceTo(t, period)}, hear(cycled(period, 77_777, 60_000), synth.Mixed, 30, 0)},
		"eight inputs": {equalizer.Config{Taps: equalizer.MaxJointTaps / equalizer.MaxInputs, Inputs: equalizer.MaxInputs}, interleave(eight...)},
	}
}

func testPaces[T equalizer.Sample](t *testing.T, source synth.Source) {
	for name, m := range modesOf[T](t, source, 12_000) {
		t.Run(name, func(t *testing.T) { testPace(t, m) })
	}
	for name, m := range largestModes[T](t, source) {
		t.Run("most taps, "+name, func(t *testing.T) { testPace(t, m) })
	}
}

func TestEveryCallDoesBoundedWork(t *testing.T) {
	heavy(t)
	t.Run("real", func(t *testing.T) { testPaces[float32](t, synth.PAM(2)) })
	t.Run("iq", func(t *testing.T) { testPaces[complex64](t, synth.QAM(4)) })
}
