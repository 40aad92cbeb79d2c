package pipeline_test

import (
	"bytes"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// inputsOf returns a source with a channel for each input.
func inputsOf[T vec.Sample](inputs ...[]T) stream.Source {
	var frames []T
	for n := range inputs[0] {
		for _, x := range inputs {
			frames = append(frames, x[n])
		}
	}
	return stream.FromSlice(stream.Format{Channels: len(inputs), Complex: vec.Width[T]() == 2}, vec.Floats(frames))
}

// finished returns a pipeline that has run, and its output.
func finished[T vec.Sample](t *testing.T, c pipeline.Config, inputs ...[]T) (*pipeline.Pipeline, []T) {
	t.Helper()
	p, err := pipeline.New(t.Context(), inputsOf(inputs...), c)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	var y []float32
	require.NoError(t, p.Run(t.Context(), stream.SinkFunc(func(block []float32) error {
		y = append(y, block...)
		return nil
	})))
	return p, vec.Samples[T](y)
}

// trueSNR returns that of the last 4,000 symbols of y, against what was sent.
func trueSNR[T vec.Sample](sent, y []T) float64 {
	end := min(len(sent), len(y)) - 100
	return 10 * math.Log10(math.Pow(10, -synth.Score(sent, y, end-4000, end, 100).Residual/10)-1)
}

func TestSNRBeforeAndAfterAreThoseAgainstTheSource(t *testing.T) {
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 26}, 20000)
	for i := range x {
		x[i] = 1e20 * (x[i] + 3)
	}
	for _, offline := range []bool{false, true} {
		p, y := finished(t, pipeline.Config{Offline: offline}, x)
		o := p.Status().Each[0]
		assert.Equal(t, constellation.PAM4, o.Symbols.Alphabet)
		assert.InDelta(t, trueSNR(sent, y), o.Symbols.SNR, 0.3)
		assert.InDelta(t, 10*math.Log10(1/(0.35*0.35+0.45*0.45+0.25*0.25)), o.Before.SNR, 0.6)
		assert.Regexp(t, `^Locked: the output is 4-PAM, SNR 2\d\.\d dB, EVM [\d.]+ %, eyes \d\d/\d\d/\d\d % open$`, p.Status().Words())
		assert.Contains(t, o.BeforeWords(), "eyes closed")
	}
}

// With no echoes and raised-cosine pulses, the best instant has only the noise.
func TestBeforeIsTakenAtTheBestInstantOfALink(t *testing.T) {
	for _, sps := range []float64{2.3, 7.7, 40} {
		for _, offline := range []bool{false, true} {
			if testing.Short() && sps > 3 {
				continue
			}
			_, x := synth.MakeLink[complex64](synth.Link{Source: synth.QAM(4), SamplesPerSymbol: sps, PPM: 3000, Carrier: 0.01, SNR: 20}, 12000)
			p, _ := finished(t, pipeline.Config{SamplesPerSymbol: sps, Offline: offline}, turned(x, -0.009/sps))
			o := p.Status().Each[0]
			assert.Equal(t, constellation.QPSK, o.Symbols.Alphabet, sps)
			assert.InDelta(t, 20.7, o.Before.SNR, 1, "%v samples a symbol, offline %v", sps, offline)
		}
	}
}

func TestBeforeIsRightForARepeatingPattern(t *testing.T) {
	check.Long(t)
	for _, period := range []int{13, 20, 31} {
		for _, offline := range []bool{false, true} {
			at := 0
			pattern := func(*rand.Rand) complex128 { at++; return complex(float64(int(0x2b1d63a7)>>(at%period)&1)*2-1, 0) }
			_, x := synth.MakeLink[float32](synth.Link{Source: pattern, SamplesPerSymbol: 16, SNR: 25}, 16000)
			p, _ := finished(t, pipeline.Config{SamplesPerSymbol: 16, Offline: offline}, x)
			assert.Greater(t, p.Status().Each[0].Before.SNR, 24.0, "a period of %d, offline %v", period, offline)
		}
	}
}

// mismatch returns the error of a response against the true one, in dB, after the best gain.
func mismatch(r pipeline.Response, truth func(symbols float64) complex128) float64 {
	var product complex128
	var estimated, wanted float64
	for k, h := range r.Impulse {
		v := truth(float64(k-r.Origin) / float64(r.PerSymbol))
		product, estimated, wanted = product+h*cmplx.Conj(v), estimated+vec.Power(h), wanted+vec.Power(v)
	}
	return 10 * math.Log10(1-vec.Power(product)/(estimated*wanted))
}

// paths returns a channel's taps by their time, with the second at 0.
func paths(taps []complex128) func(float64) complex128 {
	return func(t float64) complex128 {
		if k := int(t) + 1; k >= 0 && k < len(taps) {
			return taps[k]
		}
		return 0
	}
}

func TestChannelIsTheTrueOne(t *testing.T) {
	check.Long(t)
	c := pipeline.Config{EstimateChannel: true}
	for name, source := range map[string]synth.Source{"4-PAM": synth.PAM(4), "uniform": synth.Uniform, "sparse": synth.Sparse(0.05)} {
		_, x := synth.Make[float32](synth.Scene{Source: source, Channel: synth.Mixed, SNR: 30}, 40000)
		p, _ := finished(t, c, x)
		require.Len(t, p.Channel(), 1, name)
		r := p.Channel()[0]
		assert.Equal(t, name == "4-PAM", r.Decided)
		assert.Less(t, mismatch(r, paths(synth.Mixed.B)), -25.0, name)
		assert.InDelta(t, 1.15/math.Sqrt(1.3875), cmplx.Abs(r.At(0)), 0.05, name)
	}

	_, x := synth.Make[complex64](synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 30}, 30000)
	noise, _ := synth.Make[complex64](synth.Scene{Source: synth.Gaussian, Channel: synth.Mixed}, 30000)
	for _, c.Carrier = range []bool{false, true} {
		p, _ := finished(t, c, turned(x, 0.002))
		assert.Less(t, mismatch(p.Channel()[0], paths(synth.Multipath.B)), -35.0)
	}
	p, _ := finished(t, c, slices.Concat(x, noise))
	assert.Less(t, mismatch(p.Channel()[0], paths(synth.Multipath.B)), -30.0, "a run that ends in noise")
	p, _ = finished(t, c, noise)
	assert.Nil(t, p.Channel())
}

func TestALinksChannelHasThePulse(t *testing.T) {
	_, x := synth.MakeLink[float32](synth.Link{Source: synth.PAM(2), SamplesPerSymbol: 5.3, PPM: -2000, SNR: 30}, 20000)
	p, _ := finished(t, pipeline.Config{SamplesPerSymbol: 5.3, EstimateChannel: true}, x)
	r := p.Channel()[0]
	assert.InDelta(t, 5.3/4*1.002, r.Spacing, 1e-3)
	assert.Less(t, mismatch(r, func(t float64) complex128 {
		t += 1e-9
		return complex(math.Sin(math.Pi*t)/(math.Pi*t)*math.Cos(0.35*math.Pi*t)/(1-0.49*t*t), 0)
	}), -30.0)
	assert.InDelta(t, 0.5, cmplx.Abs(r.At(0.5/5.3))/cmplx.Abs(r.At(0)), 0.02)
}

// choppy is a source that gives a few frames at a time.
type choppy struct {
	stream.Source
	r *rand.Rand
}

func (c choppy) Read(dst []float32) (int, error) {
	return c.Source.Read(dst[:min(len(dst), (1+c.r.IntN(700))*c.Format().FrameLen())])
}

func TestDecisionsDoNotDependOnHowTheSourceIsCut(t *testing.T) {
	_, x := synth.Make[complex64](synth.Scene{Source: synth.PSK(8), Channel: synth.Multipath, SNR: 18}, 20001)
	var labels [2]bytes.Buffer
	var readings [2]constellation.Reading
	for i, src := range []stream.Source{inputsOf(x), choppy{inputsOf(x), rand.New(rand.NewPCG(1, 2))}} {
		encoder, err := constellation.NewEncoder(&labels[i], constellation.Bytes, 1)
		require.NoError(t, err)
		s, err := pipeline.Run(t.Context(), nil, src, pipeline.Config{Decisions: encoder})
		require.NoError(t, err)
		readings[i] = s.Each[0].Symbols
	}
	assert.Equal(t, len(x), labels[0].Len())
	assert.Equal(t, labels[0].Bytes(), labels[1].Bytes())
	assert.Equal(t, readings[0], readings[1])
}

func TestAHintNamesNothingInNoise(t *testing.T) {
	_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Mixed, SNR: 30}, 20000)
	p, _ := finished(t, pipeline.Config{Modulation: constellation.PAM8}, noise)
	assert.False(t, p.Status().Each[0].Named())

	_, err := pipeline.New(t.Context(), inputsOf(noise), pipeline.Config{Modulation: constellation.QPSK})
	assert.ErrorContains(t, err, "QPSK needs an I/Q output")
}

func TestMeasuringAllocatesNothing(t *testing.T) {
	check.Long(t)
	allocations := func(n int) int64 {
		_, x := synth.MakeLink[complex64](synth.Link{Source: synth.QAM(16), Echoes: synth.Radio, SamplesPerSymbol: 3, SNR: 30}, n)
		encoder, err := constellation.NewEncoder(io.Discard, constellation.Text, 1)
		require.NoError(t, err)
		p, err := pipeline.New(t.Context(), inputsOf(x), pipeline.Config{SamplesPerSymbol: 3, Decisions: encoder, MeasureEvery: 1000, EstimateChannel: true})
		require.NoError(t, err)
		count := check.Allocations(func() { err = p.Run(t.Context(), nil) })
		require.NoError(t, err)
		require.True(t, p.Status().Each[0].HasBefore)
		return count
	}
	allocations(10000) // which makes the tables that are shared
	assert.Equal(t, allocations(30000), allocations(60000), "the start and the diagnosis allocate, and the rest does not")
}

// turned returns x with a carrier offset, in cycles a sample.
func turned(x []complex64, frequency float64) []complex64 {
	y := make([]complex64, len(x))
	for n, z := range x {
		y[n] = z * complex64(cmplx.Rect(1, 2*math.Pi*frequency*float64(n)))
	}
	return y
}

func TestARecordingThatFadesIntoNoiseIsMeasuredWhereItIsClear(t *testing.T) {
	check.Long(t)
	_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Mixed, SNR: 25}, 30000)
	_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Mixed, SNR: 25, Seed: 1}, len(x))
	for n := 20000; n < len(x); n++ {
		x[n] += min(float32(n-20000)/4000, 1) * (noise[n] - x[n])
	}
	p, _ := finished(t, pipeline.Config{Offline: true}, x)
	assert.InDelta(t, 24.5, p.Status().Each[0].Symbols.SNR, 1.5)
}
