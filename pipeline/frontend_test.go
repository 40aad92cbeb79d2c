package pipeline_test

import (
	"bytes"
	"errors"
	"math"
	"math/cmplx"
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

// radio is 16-QAM through echoes, at 0.2 cycles a sample.
var radio = synth.Link{Source: synth.QAM(16), Echoes: synth.Radio, SamplesPerSymbol: 8, Carrier: 1.6, SNR: 25}

// passed returns a pipeline that has run on some values, and its output.
func passed(t *testing.T, c pipeline.Config, format stream.Format, values []float32) (p *pipeline.Pipeline, y []float32) {
	t.Helper()
	p, err := pipeline.New(t.Context(), stream.FromSlice(format, values), c)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	require.NoError(t, p.Run(t.Context(), stream.SinkFunc(func(block []float32) error {
		y = append(y, block...)
		return nil
	})))
	return p, y
}

// reloaded returns a pipeline's filter by way of its file.
func reloaded(t *testing.T, p *pipeline.Pipeline) *equalizer.Filter {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, p.Filter().Save(&file))
	f, err := equalizer.LoadFilter(&file)
	require.NoError(t, err)
	return f
}

func TestASavedFilterRunsItsJobAgainAlone(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many searches")
	}
	const symbols = 8000
	mono, iq := stream.Format{Rate: 48000, Channels: 1}, stream.Format{Rate: 48000, Channels: 1, Complex: true}
	qam, x := synth.MakeLink[complex64](radio, symbols)
	_, passband := synth.MakeLink[float32](radio, symbols)
	_, crowded := synth.MakeLink[complex64](synth.Link{Source: synth.QAM(4), SamplesPerSymbol: 8, Carrier: -1, SNR: 60, Seed: 1}, symbols)
	for i := range crowded {
		crowded[i] = 3*crowded[i] + x[i]
	}
	pam, audio := synth.MakeLink[float32](synth.Link{Source: synth.PAM(4), SamplesPerSymbol: 8, SNR: 40}, symbols)
	fsk, phase := make([]complex64, len(audio)), 0.0
	for i, v := range audio {
		phase += 0.04*float64(v) - 0.15
		fsk[i] = complex64(cmplx.Rect(1, 2*math.Pi*phase))
	}

	for name, job := range map[string]struct {
		config pipeline.Config
		format stream.Format
		input  []float32
	}{
		"off centre":         {pipeline.Config{FindSymbolRate: true, Carrier: true}, iq, vec.Floats(x)},
		"passband":           {pipeline.Config{SymbolRate: 6000, Carrier: true, Offline: true}, mono, passband},
		"beside a neighbour": {pipeline.Config{SymbolRate: 6000, Carrier: true, Center: 9000, HasCenter: true}, iq, vec.Floats(crowded)},
		"FM":                 {pipeline.Config{FindSymbolRate: true, FM: true}, iq, vec.Floats(fsk)},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := passed(t, job.config, job.format, job.input)
			require.True(t, p.Status().Locked(), p.Status().Words())
			filter := reloaded(t, p)
			again, y := passed(t, pipeline.Config{Equalizer: equalizer.Config{Filter: filter}, Freeze: true}, job.format, job.input)
			require.Equal(t, p.Format().Complex, again.Format().Complex)
			if job.config.FM {
				assert.Greater(t, trueSNR(pam, y), 22.0)
			} else {
				assert.Greater(t, trueSNR(qam, vec.Samples[complex64](y)), 22.0)
			}
			assert.InDelta(t, 1, vec.Dot(y, y)/symbols, 0.1)

			_, err := job.config.Resuming(filter, job.format)
			if !job.config.Offline {
				require.NoError(t, err)
			}
			_, err = pipeline.Config{SymbolRate: 6000}.Resuming(filter, job.format)
			require.Error(t, err)
		})
	}
}

func TestABandsFilterKeepsItsBand(t *testing.T) {
	check.Long(t)
	format := stream.Format{Rate: 12000, Channels: 1}
	_, x := synth.Make[float32](synth.Scene{Source: synth.Sparse(0.01), Channel: synth.Resonance, SNR: 30}, 20_000)
	p, y := passed(t, pipeline.Config{Band: frontend.Band{Low: 1000, High: 3000}, Offline: true, Equalizer: equalizer.Config{Source: equalizer.Impulsive}}, format, x)
	require.Len(t, y, len(x))
	assert.Equal(t, format, p.Format())
	level := func(hz float64) (power float64) {
		for piece := range slices.Chunk(y, 500) {
			var sum complex128
			for n, v := range piece {
				sum += cmplx.Rect(float64(v)*math.Pow(math.Sin(math.Pi*float64(n)/500), 2), 2*math.Pi*hz/format.Rate*float64(n))
			}
			power += vec.Power(sum)
		}
		return 10 * math.Log10(power)
	}
	assert.True(t, p.Status().Locked(), p.Status().Words())
	assert.Less(t, max(level(700), level(3300)), level(2000)-55)

	filter := reloaded(t, p)
	c := pipeline.Config{Equalizer: equalizer.Config{Filter: filter}, Freeze: true, Offline: true}
	_, again := passed(t, c, format, x)
	assert.InDeltaSlice(t, y, again, 1e-3)
	c.Band = frontend.Band{Low: 1000, High: 4000}
	_, err := pipeline.New(t.Context(), stream.FromSlice(format, x), c)
	require.ErrorContains(t, err, "made for another band")
}

func TestDopplerIsFollowedAndReported(t *testing.T) {
	const symbols, sps = 12_000, 8
	sent, x := synth.MakeLink[complex64](synth.Link{Source: synth.PAM(2), SamplesPerSymbol: sps, SNR: 10}, symbols)
	const start, slope = 0.1, -2e-5 / sps / sps
	for i := range x {
		x[i] *= complex64(cmplx.Rect(1, 2*math.Pi*float64(i)*(start+slope*float64(i)/2)))
	}
	for _, offline := range []bool{false, true} {
		p, y := finished(t, pipeline.Config{FindSymbolRate: true, Carrier: true, Offline: offline}, x)
		assert.Greater(t, trueSNR(sent, y), 17.0)
		status, points := p.Status(), 0
		for frame, frequency := range status.Track.Points() {
			assert.InDelta(t, start+slope*frame, frequency, 0.01/sps, frame)
			points++
		}
		assert.Greater(t, points, 15)
		assert.NotEmpty(t, p.SearchedSpectrum().Power)
	}
}

// A step of 0.15 leaves the fourth power's line where one of -0.1 would.
func TestARetunedCarrierIsNotTakenForItsSideband(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many searches")
	}
	const sps, at = 8, 6000
	for _, step := range []float64{0.04, 0.15, -1} {
		sent, x := synth.MakeLink[complex64](synth.Link{Source: synth.QAM(4), SamplesPerSymbol: sps, Carrier: 1, SNR: 8}, 12_000)
		for i := range x[sps*at:] {
			x[sps*at+i] *= complex64(cmplx.Rect(1, 2*math.Pi*step*float64(i)/sps))
		}
		for offline, lost := range map[bool]int{false: 1800, true: 400} {
			_, y := finished(t, pipeline.Config{SamplesPerSymbol: sps, Carrier: true, Offline: offline}, x)
			assert.Less(t, synth.Score(sent, y, at+lost, 11_900, 50).Residual, -14.0, "a step of %g, offline: %v", step, offline)
		}
	}
}

func TestSeveralInputsShareTheFrontEnd(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many searches")
	}
	other := radio
	other.Echoes = []complex128{1, 0, 0.9i}
	sent, a := synth.MakeLink[complex64](radio, 12_000)
	_, b := synth.MakeLink[complex64](other, 12_000)
	for _, offline := range []bool{false, true} {
		p, y := finished(t, pipeline.Config{FindSymbolRate: true, Carrier: true, Offline: offline}, a, b)
		assert.True(t, p.Status().Locked())
		assert.Greater(t, trueSNR(sent, y), 28.0)
	}
}

func TestAnImageIsRemovedAtAnyCarrier(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many searches")
	}
	const image = 0.1 + 0.1i
	for _, carrier := range []float64{0.02, 0.3} {
		l := radio
		l.Carrier = carrier
		sent, x := synth.MakeLink[complex64](l, 20_000)
		for i, v := range x {
			x[i] += image * complex(real(v), -imag(v))
		}
		p, y := finished(t, pipeline.Config{SamplesPerSymbol: 8, Carrier: true, Equalizer: equalizer.Config{WidelyLinear: true}}, x)
		assert.Greater(t, trueSNR(sent, y), 28.0, carrier)
		dB, _ := p.Status().Diagnosis.ImageDB()
		assert.InDelta(t, 20*math.Log10(cmplx.Abs(image)), dB, 2, carrier)
	}
}

func TestNoSignalIsNamed(t *testing.T) {
	_, x := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Resonance, SNR: 20}, 20_000)
	for _, offline := range []bool{false, true} {
		p, y := finished(t, pipeline.Config{FindSymbolRate: true, Carrier: true, Offline: offline}, x)
		assert.Empty(t, y)
		assert.Equal(t, pipeline.NoSignal, p.Status().Cause)
	}
}

func TestARawCaptureStreamsWithoutAllocating(t *testing.T) {
	_, x := synth.MakeLink[complex64](radio, 25_000)
	enough := errors.New("enough") // which ends a run before its diagnosis
	allocations := func(symbols int) int64 {
		p, err := pipeline.New(t.Context(), inputsOf(x), pipeline.Config{FindSymbolRate: true, Carrier: true})
		require.NoError(t, err)
		sink := stream.SinkFunc(func(block []float32) error {
			symbols -= len(block) / 2
			if symbols < 0 {
				return enough
			}
			return nil
		})
		n := check.Allocations(func() { err = p.Run(t.Context(), sink) })
		require.ErrorIs(t, err, enough)
		return n
	}
	assert.EqualValues(t, 1, allocations(24_000), "only the block that the source is read into")
}
