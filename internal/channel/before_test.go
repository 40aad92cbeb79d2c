package channel_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/channel"
	"github.com/deconv/deconv/stream"
)

func TestTooFewSymbolsHaveNoQualityBefore(t *testing.T) {
	p := channel.NewProbe(channel.Config{Input: stream.Format{Channels: 1}, Outputs: 1, Step: 4, Taps: 8, Clocked: true})
	p.Write(slices.Repeat([]float32{1, 1, 1, 1, -1, -1, -1, -1}, 500), make([]float32, 1000))
	_, ok := p.Before(slices.Repeat([]complex64{1, -1}, 10), 1000, constellation.PAM2, channel.Clock{Step: 4})
	assert.False(t, ok)
}
