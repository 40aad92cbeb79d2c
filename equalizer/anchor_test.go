package equalizer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// lockedOn returns an equalizer that has locked on the start of a signal, and the rest of that.
func lockedOn(t *testing.T) (*Equalizer[float32], []float32) {
	t.Helper()
	_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}, 30_000)
	e, err := New[float32](Config{})
	require.NoError(t, err)
	e.Process(x, x[:10_000])
	require.True(t, e.Status().Locked())
	return e, x[10_000:]
}

// A lock among wild spikes leaves such an anchor, which any level would pass for.
func TestALevelThatIsFarFromAnUnsteadyAnchorsIsMeasuredAnew(t *testing.T) {
	e, x := lockedOn(t)
	l := &e.in.each[0].level
	l.gain, l.power, l.spread = 1e-6, 1.001/levelDrift, 20
	e.outputs[0].setAnchor()
	e.Process(x, x)
	assert.InDelta(t, 1, l.gain, 0.2)
	assert.True(t, e.Status().Locked())
}

// A search gives either sign, and its result is turned to that of the last lock.
func TestAResultOfEitherSignIsGivenTimeToBeBorneOut(t *testing.T) {
	for _, sign := range []float64{1, -1} {
		e, x := lockedOn(t)
		o := e.outputs[0]
		result := &o.acquisition.search.best
		vec.Scale(result.W, sign)
		o.on(noiseSeen)
		o.adopt(result)
		assert.Equal(t, structureSeen, o.finding(true), "sign %v", sign)
		e.Process(x, x)
		assert.True(t, e.Status().Locked())
	}
}
