package cli

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/stream"
)

func TestInfoSaysWhatItUnderstood(t *testing.T) {
	const table = "t,left,\x1b[2Jright\n0,3,1\n0.5,-3,NaN\n1,3,1\n1.5,-3,1\n"
	info := func(args ...string) outcome {
		return deconvWith(t.Context(), t, strings.NewReader(table), append([]string{"info", "-", "--format", "CSV"}, args...)...)
	}
	assert.Equal(t, infoSummary{
		Samples: 4, Channels: 2, Rate: 2, Duration: 2, Format: "csv", Encoding: "text from line 2, time in column 1, taken as seconds",
		Levels: []level{{Name: "left", Min: -3, Max: 3, RMS: 3}, {Name: "\x1b[2Jright", Min: 1, Max: 1, Mean: 1, RMS: 1, NotFinite: 1}},
	}, summaryOf[infoSummary](info("--json")))

	words := info().ok()
	assert.Contains(t, words.stdout, "holds 4 samples of 2 channels at 2 Hz (2 s)")
	assert.NotContains(t, words.stdout, "\x1b")
	assert.Contains(t, words.stderr, "warning: standard input: cells that are NaN")

	left := summaryOf[infoSummary](info("--json", "--channel", "LEFT", "--rate", "2.4M"))
	assert.Len(t, left.Levels, 1)
	assert.InDelta(t, 2.4e6, left.Rate, 0)
	info("--channel", "2").fails(exitUsage, `no channel "2"; it has 0 (left), 1 (`)
}

func TestInfoTakesStereoAsIQ(t *testing.T) {
	in := writeRecording(t, "in.wav", stream.Format{Rate: 8, Channels: 2}, []float32{3, 4, -4, -3})
	s := summaryOf[infoSummary](deconv(t, "info", in, "--iq", "--json"))
	assert.True(t, s.Complex)
	assert.Equal(t, []level{{Name: "0", Min: -4, Max: 4, RMS: 5}}, s.Levels)
}

func TestInfoFindsClipping(t *testing.T) {
	clipped := func(shape func(sine float64) float64, convert ...string) int64 {
		values := make([]float32, 3000)
		for i := range values {
			values[i] = float32(shape(math.Sin(0.1 * float64(i))))
		}
		out := filepath.Join(t.TempDir(), "out.wav")
		deconv(t, append([]string{"convert", "--headroom", "0", writeRecording(t, "in.f32", stream.Format{Channels: 1}, values), "--rate", "1k", "-o", out}, convert...)...).ok()
		return summaryOf[infoSummary](deconv(t, "info", out, "--json")).Levels[0].Clipped
	}
	// A sine spends two thirds of its time beyond half its amplitude.
	assert.InDelta(t, 2000, clipped(func(x float64) float64 { return 2 * x }, "--bits", "16"), 20)
	assert.InDelta(t, 2000, clipped(func(x float64) float64 { return max(-5, min(10*x, 5)) }), 20)
	assert.Zero(t, clipped(func(x float64) float64 { return 2 * x }))
	assert.Zero(t, clipped(func(x float64) float64 { return 0.9 * x }, "--bits", "8"))
	assert.Zero(t, clipped(func(x float64) float64 { return max(x, 0) }))
	assert.Zero(t, clipped(func(x float64) float64 { return math.Copysign(2, x-0.95) }))
}
