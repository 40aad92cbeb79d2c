package pipeline_test

import (
	"bytes"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/pipeline"
)

var deepNull = synth.Channel{B: []complex128{0.407, 0.815, 0.407}}

// mixed returns a·x + b·y.
func mixed(a complex64, x []complex64, b complex64, y []complex64) []complex64 {
	sum := make([]complex64, min(len(x), len(y)))
	for n := range sum {
		sum[n] = a*x[n] + b*y[n]
	}
	return sum
}

func TestEachInputIsDiagnosedAndHasItsResponse(t *testing.T) {
	check.Long(t)
	const n = 30000
	sent, first := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: deepNull, SNR: 30}, n)
	_, second := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 28}, n)
	_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Mixed, SNR: 30, Seed: 9}, n)
	for _, offline := range []bool{false, true} {
		p, y := finished(t, pipeline.Config{Offline: offline, EstimateChannel: true}, make([]float32, n), first, second, noise, second)
		s := p.Status()
		require.Len(t, y, n)
		assert.Greater(t, trueSNR(sent, y), 27.0)
		assert.Equal(t, []equalizer.Use{equalizer.Dead, equalizer.Useful, equalizer.Useful, equalizer.NoiseOnly, equalizer.Duplicate}, s.Diagnosis.Uses[:5])
		assert.InDelta(t, 4.1, s.Each[0].Before.SNR, 0.6, "that of the best input")
		assert.False(t, s.Diagnosis.TryFeedback)

		responses := p.Channel()
		require.Len(t, responses, 5)
		assert.Zero(t, responses[0].At(0.1))
		assert.Less(t, mismatch(responses[1], paths(deepNull.B)), -35.0)
		assert.Less(t, mismatch(responses[2], paths(synth.Mixed.B)), -35.0)
	}
}

func TestTwoSourcesAreNamedMeasuredAndLabelledApart(t *testing.T) {
	check.Long(t)
	const n = 30000
	l := synth.Link{Source: synth.QAM(16), Echoes: synth.Radio, SamplesPerSymbol: 2.5, PPM: 200, SNR: 30}
	sentA, a := synth.MakeLink[complex64](l, n)
	l.Source, l.Echoes, l.Seed = synth.PSK(8), nil, 1
	sentB, b := synth.MakeLink[complex64](l, n)
	sent := map[constellation.Alphabet][]complex64{constellation.QAM16: sentA, constellation.PSK8: sentB}
	for _, offline := range []bool{false, true} {
		var labels bytes.Buffer
		encoder, err := constellation.NewEncoder(&labels, constellation.Bytes, 2)
		require.NoError(t, err)
		c := pipeline.Config{SamplesPerSymbol: 2.5, Offline: offline, Decisions: encoder, EstimateChannel: true, Equalizer: equalizer.Config{Sources: 2}}
		p, y := finished(t, c, mixed(0.8, a, 0.6i, b), mixed(0.6i, a, 0.8, b))
		s := p.Status()
		require.Equal(t, 2, p.Format().Channels)
		assert.Len(t, y, labels.Len())
		assert.NotEqual(t, s.Each[0].Symbols.Alphabet, s.Each[1].Symbols.Alphabet)
		for i, o := range s.Each[:2] {
			require.NotEmpty(t, sent[o.Symbols.Alphabet])
			var own []complex64
			for k := i; k < len(y); k += 2 {
				own = append(own, y[k])
			}
			assert.True(t, o.Locked())
			assert.InDelta(t, trueSNR(sent[o.Symbols.Alphabet], own), o.Symbols.SNR, 0.5)
			assert.Contains(t, s.Words(), o.Words())

			// Each source reaches one input with 0.8 and the other with 0.6.
			near, far := cmplx.Abs(p.Channel()[2*i].At(0.02)), cmplx.Abs(p.Channel()[2*i+1].At(0.02))
			assert.InDelta(t, 0.75, min(near, far)/max(near, far), 0.02)
		}
	}
}

func TestAnImageIsSeenAndThenMeasured(t *testing.T) {
	check.Long(t)
	_, x := synth.Make[complex64](synth.Scene{Source: synth.QAM(16), Channel: synth.Channel{B: []complex128{0.3, 1, -0.2}}, SNR: 30}, 30000)
	p, _ := finished(t, pipeline.Config{}, x)
	assert.False(t, p.Status().Diagnosis.TryWidelyLinear)

	for n, z := range x {
		x[n] += 0.1 * complex(real(z), -imag(z))
	}
	for _, offline := range []bool{false, true} {
		p, _ = finished(t, pipeline.Config{Offline: offline}, x)
		assert.True(t, p.Status().Diagnosis.TryWidelyLinear)
		p, _ = finished(t, pipeline.Config{Offline: offline, Equalizer: equalizer.Config{WidelyLinear: true}}, x)
		image, ok := p.Status().Diagnosis.ImageDB()
		assert.True(t, ok && !p.Status().Diagnosis.TryWidelyLinear)
		assert.InDelta(t, -20, image, 0.5)
	}
}

func TestFeedbackIsSuggestedOnlyForANullInAChannelOfSymbols(t *testing.T) {
	check.Long(t)
	longEcho := synth.Channel{B: []complex128{1, 0, 0, 0, 0, 0, 0, 0, 0.9}}
	for name, c := range map[string]struct {
		scene synth.Scene
		want  bool
	}{
		"a null":                        {synth.Scene{Source: synth.PAM(8), Channel: deepNull}, true},
		"a null that the trellis spans": {synth.Scene{Source: synth.PAM(2), Channel: deepNull}, false},
		"a long echo":                   {synth.Scene{Source: synth.PAM(4), Channel: longEcho}, true},
		"no null":                       {synth.Scene{Source: synth.PAM(4), Channel: synth.Telephone}, false},
		"impacts":                       {synth.Scene{Source: synth.Sparse(0.02), Channel: synth.Resonance}, false},
		"a line code":                   {synth.Scene{Source: manchester(), Channel: synth.Channel{B: []complex128{1, -0.2}}}, false},
	} {
		c.scene.SNR = 30
		_, x := synth.Make[float32](c.scene, 30000)
		p, _ := finished(t, pipeline.Config{Equalizer: equalizer.Config{Delay: new(32)}}, x) // which does not turn it on itself
		assert.Equal(t, c.want, p.Status().Diagnosis.TryFeedback, name)
	}
}

// manchester returns a source that follows each random bit with its opposite.
func manchester() synth.Source {
	var last complex128
	return func(r *rand.Rand) complex128 {
		if last != 0 {
			defer func() { last = 0 }()
			return -last
		}
		last = synth.PAM(2)(r)
		return last
	}
}

func TestWithFeedbackTheChannelIsTrueInItsNull(t *testing.T) {
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: deepNull, SNR: 25}, 30000)
	p, y := finished(t, pipeline.Config{EstimateChannel: true, Equalizer: equalizer.Config{Feedback: true}}, x)
	assert.True(t, p.Status().Feedback)
	assert.InDelta(t, trueSNR(sent, y), p.Status().Each[0].Symbols.SNR, 0.3)
	assert.Less(t, 20*math.Log10(cmplx.Abs(p.Channel()[0].At(0.5))), -35.0)
}

func TestAGaussianReferenceHasAnSNR(t *testing.T) {
	period, _ := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Mixed}, 2000)
	n := 0
	sent, x := synth.Make[float32](synth.Scene{Channel: synth.Mixed, SNR: 25, Source: func(*rand.Rand) complex128 {
		n++
		return complex(float64(period[n%len(period)]), 0)
	}}, 12000)
	reference, err := equalizer.NewReference(period)
	require.NoError(t, err)
	p, y := finished(t, pipeline.Config{Equalizer: equalizer.Config{Reference: reference}}, x)
	snr, ok := p.Status().ReferenceSNR()
	assert.True(t, ok)
	assert.InDelta(t, trueSNR(sent, y), snr, 1)
	assert.Contains(t, p.Status().Words(), "the output is the reference, SNR")

	_, x = synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Mixed, SNR: 25}, 12000)
	p, _ = finished(t, pipeline.Config{Equalizer: equalizer.Config{Reference: reference}}, x)
	assert.Equal(t, pipeline.NoReference, p.Status().Cause)
}
