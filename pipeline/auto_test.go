package pipeline_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

var (
	realInput = stream.Format{Channels: 1}
	iqInput   = stream.Format{Channels: 1, Complex: true}
)

func TestAutoDoesAsWellAsTheRunThatIsTold(t *testing.T) {
	check.Long(t)
	const symbols = 6000
	_, pam := synth.MakeLink[float32](synth.Link{Source: synth.PAM(4), Echoes: synth.Stub, SamplesPerSymbol: 5, SNR: 28}, symbols)
	_, qam := synth.MakeLink[complex64](radio, symbols)
	_, passband := synth.MakeLink[float32](radio, symbols)
	for name, c := range map[string]struct {
		format stream.Format
		values []float32
		told   pipeline.Config
	}{
		"baseband": {realInput, pam, pipeline.Config{SamplesPerSymbol: 5}},
		"I/Q":      {iqInput, vec.Floats(qam), pipeline.Config{SamplesPerSymbol: 8, Carrier: true}},
		"passband": {realInput, passband, pipeline.Config{SamplesPerSymbol: 8, Carrier: true, Offline: true}},
	} {
		t.Run(name, func(t *testing.T) {
			told, _ := passed(t, c.told, c.format, c.values)
			want := told.Status()
			for _, sps := range []float64{0, c.told.SamplesPerSymbol} {
				auto, _ := passed(t, pipeline.Config{Auto: true, SamplesPerSymbol: sps, Offline: c.told.Offline}, c.format, c.values)
				got := auto.Status()
				require.True(t, got.Locked())
				assert.Equal(t, want.Signal.Kind, got.Signal.Kind)
				assert.Equal(t, told.Format(), auto.Format())
				assert.Equal(t, want.Each[0].Symbols.Alphabet, got.Each[0].Symbols.Alphabet)
				assert.Greater(t, got.Each[0].Symbols.SNR, want.Each[0].Symbols.SNR-1)
			}
		})
	}
}

// onceASymbol returns n symbols of an alphabet through one echo, turning at a frequency.
func onceASymbol(n int, frequency float64, points ...complex128) []complex64 {
	random, x := rand.New(rand.NewPCG(3, 4)), make([]complex64, n)
	var symbol, last complex128
	for i := range x {
		symbol, last = points[random.IntN(len(points))], symbol
		noise := complex(random.NormFloat64(), random.NormFloat64()) / 30
		x[i] = complex64((symbol+0.4*last)*cmplx.Rect(1, 2*math.Pi*frequency*float64(i)) + noise)
	}
	return x
}

func TestAutoLeavesOneSampleASymbolAsItIsWithoutTheFlag(t *testing.T) {
	var pam []float32
	for _, v := range onceASymbol(20_000, 0, -3, -1, 1, 3) {
		pam = append(pam, real(v))
	}
	for name, c := range map[string]struct {
		format stream.Format
		values []float32
		plain  pipeline.Config
	}{
		"real":    {realInput, pam, pipeline.Config{}},
		"short":   {realInput, pam[:4000], pipeline.Config{}},
		"offline": {realInput, pam[:1500], pipeline.Config{Offline: true}},
		"I/Q":     {iqInput, vec.Floats(onceASymbol(20_000, 0.001, 1, 1i, -1, -1i)), pipeline.Config{Carrier: true}},
	} {
		_, want := passed(t, c.plain, c.format, c.values)
		auto, got := passed(t, pipeline.Config{Auto: true, Offline: c.plain.Offline}, c.format, c.values)
		assert.True(t, auto.Status().Locked(), name)
		assert.False(t, auto.Status().Signal.Clocked, name)
		assert.True(t, slices.Equal(want, got), name)
	}
}

func TestAutoDoesNotDependOnTheCut(t *testing.T) {
	values := vec.Floats(onceASymbol(20_000, 0.001, 1, 1i, -1, -1i))
	_, want := passed(t, pipeline.Config{Auto: true}, iqInput, values)
	var got []float32
	r, err := pipeline.NewReceiver(stream.SinkFunc(func(block []float32) error {
		got = append(got, block...)
		return nil
	}), iqInput, pipeline.Config{Auto: true})
	require.NoError(t, err)
	for piece := range slices.Chunk(values, 14) {
		require.NoError(t, r.Write(piece))
	}
	require.NoError(t, r.Flush(t.Context()))
	assert.True(t, slices.Equal(want, got))
}

func TestAutoFindsNoSignalInNoise(t *testing.T) {
	values := vec.Floats(onceASymbol(30_000, 0, 0))
	for _, format := range []stream.Format{realInput, iqInput} {
		p, y := passed(t, pipeline.Config{Auto: true}, format, values)
		assert.Equal(t, pipeline.NoSignal, p.Status().Cause)
		assert.Empty(t, y)
	}
}

func TestTheFilterOfOOKSaysSo(t *testing.T) {
	check.Long(t)
	var x []complex64
	for _, symbol := range onceASymbol(4000, 0, 0, 1) {
		for range 10 {
			x = append(x, symbol*complex64(cmplx.Rect(1, 0.9*float64(len(x)))))
		}
	}
	p, _ := passed(t, pipeline.Config{Auto: true}, iqInput, vec.Floats(x))
	require.Equal(t, frontend.OOK, p.Status().Signal.Kind)
	filter := reloaded(t, p)
	again, _ := passed(t, pipeline.Config{Equalizer: equalizer.Config{Filter: filter}, Freeze: true}, iqInput, vec.Floats(x))
	assert.Equal(t, frontend.OOK, again.Status().Signal.Kind)
	assert.True(t, again.Status().Locked())
}

func TestAutoWaitsThroughTheClippedNoiseOfAnFMReceiver(t *testing.T) {
	values := vec.Floats(onceASymbol(30_000, 0, 0))
	for i, v := range values {
		values[i] = vec.Clamp(100*v, -1.5, 1.5)
	}
	_, burst := synth.MakeLink[float32](synth.Link{Source: synth.PAM(2), SamplesPerSymbol: 5, SNR: 20}, 2000)
	p, _ := passed(t, pipeline.Config{Auto: true}, realInput, append(values, burst...))
	assert.InEpsilon(t, 0.2, p.Status().FrontEnd.Signal.SymbolRate, 1e-3)
}

func TestAutoDoesNotTakeSquarePulsesForOneSampleASymbol(t *testing.T) {
	values := vec.Floats(onceASymbol(10_000, 0, 0))
	for _, symbol := range onceASymbol(1000, 0, -1, 1) {
		for range 12 {
			values = append(values, float32(math.Copysign(1, float64(real(symbol))))+values[len(values)%20_000])
		}
	}
	p, _ := passed(t, pipeline.Config{Auto: true}, realInput, values)
	assert.InEpsilon(t, 1.0/12, p.Status().FrontEnd.Signal.SymbolRate, 1e-3)
}
