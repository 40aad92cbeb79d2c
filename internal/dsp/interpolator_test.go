package dsp_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

func TestTheWaveformPassesThroughTheSymbolsAndIsSmooth(t *testing.T) {
	const factor, n = 5, 200
	tones := func(at float64) []complex64 { // a frame, well within the band
		sin, cos := math.Sincos(at)
		return []complex64{complex(float32(cos), float32(sin)), complex(float32(math.Sin(at/3)), 0)}
	}
	var symbols []complex64
	for k := range n {
		symbols = append(symbols, tones(float64(k))...)
	}
	p := dsp.NewInterpolator(factor, 4)
	y, written := make([]complex64, factor*len(symbols)), 0
	assert.Zero(t, check.Allocations(func() {
		for at := 0; at < len(symbols); at += 10 {
			written += p.Process(vec.Floats(y[written:]), vec.Floats(symbols[at:at+10])) / 2
		}
		written += p.Flush(vec.Floats(y[written:])) / 2
	}))
	require.Len(t, y, written)
	for i, frame := range slices.Collect(slices.Chunk(y, 2)) {
		tolerance := 1e-6
		if i%factor != 0 {
			tolerance = 0.01
			if i < 4*factor || i > (n-5)*factor {
				continue
			}
		}
		for channel, want := range tones(float64(i) / factor) {
			require.InDelta(t, real(want), real(frame[channel]), tolerance, "frame %d", i)
			require.InDelta(t, imag(want), imag(frame[channel]), tolerance, "frame %d", i)
		}
	}
}

func TestTheWaveformLimitsNoise(t *testing.T) {
	p := dsp.NewInterpolator(1, 1)
	y := make([]float32, 3)
	p.Flush(y[p.Process(y, []float32{9, -1.5, -1e30}):])
	assert.InDeltaSlice(t, []float32{2, -1.5, -2}, y, 1e-6)
}
