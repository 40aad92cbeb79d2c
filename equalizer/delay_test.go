package equalizer_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
)

func TestTheOutputIsNoLaterThanTheDelayAllows(t *testing.T) {
	for name, c := range map[string]struct {
		channel  synth.Channel
		mainPath int // samples by which the channel itself is late
		config   equalizer.Config
		mark     float64
	}{
		"one pole":    {synth.Channel{B: []complex128{1}, A: []complex128{-0.9}}, 0, equalizer.Config{Delay: new(0)}, -29},
		"a resonance": {synth.Resonance, 1, equalizer.Config{Delay: new(0)}, -28},
		"an all-pass": {allPass, 1, equalizer.Config{Delay: new(8)}, -38},
		"feedback":    {taps(1, 0.98), 0, equalizer.Config{Delay: new(2), Feedback: true}, -33},
	} {
		t.Run(name, func(t *testing.T) {
			sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: c.channel, SNR: 40}, 14_000)
			bothWays(t, func(t *testing.T, run runner[float32]) {
				y, status := run(t, c.config, x)
				assert.LessOrEqual(t, requireRecovered(t, sent, y, c.mark).Delay, *c.config.Delay+c.mainPath)
				assert.LessOrEqual(t, status.Delay, *c.config.Delay)
				assert.True(t, status.Locked())
			})
		})
	}
}

func TestDiagnoseSaysWhatADelayCosts(t *testing.T) {
	heavy(t)
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: allPass, SNR: 35}, 14_000)
	free, _ := equalize(t, equalizer.Config{}, x)
	for _, delay := range []int{1, 3, 10} {
		y, e := equalize(t, equalizer.Config{Delay: &delay}, x)
		assert.LessOrEqual(t, scoreEnd(sent, y).Delay, delay+1)
		assert.InDelta(t, scoreEnd(sent, y).Residual-scoreEnd(sent, free).Residual, 10*math.Log10(e.Diagnose().DelayCost), 1.5, "delay %d", delay)
	}
}
