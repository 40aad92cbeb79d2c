package burst

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/internal/dsp"
)

// If it did, a packet's first pulse would pass for a click that has ended, and be left out of the packet.
func TestAPulseThatHasOnlyBegunDoesNotShortenThePause(t *testing.T) {
	const pulseLen, written = 120, 1200
	e, c := newEnvelope(), channel{Band: dsp.Band{Low: 0.1, High: 0.2}, spread: 0.02}
	e.power, e.cellLen = e.power[:written], 1
	pulses := []span{{100, 100 + pulseLen}, {written - 20, written}}
	assert.EqualValues(t, pausePulses*pulseLen, e.longestPause(pulses, c))
}
