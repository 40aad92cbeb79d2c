package pipeline_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
)

func excessKurtosis[T vec.Sample](x []T) float64 {
	sum, _, _ := vec.Moments(x)
	n := float64(len(x))
	var second, fourth float64
	for _, v := range x {
		p := vec.Power(vec.Complex(v) - sum/complex(n, 0))
		second, fourth = second+p/n, fourth+p*p/n
	}
	return fourth/(second*second) - float64(4-vec.Width[T]())
}

func testKurtosis[T vec.Sample](t *testing.T, channel synth.Channel) {
	_, x := synth.Make[T](synth.Scene{Source: synth.Sparse(0.05), Channel: channel, SNR: 30}, 8000)
	vec.Normalize(x, x, 7, 1)
	p, y := finished(t, pipeline.Config{Offline: true, Equalizer: equalizer.Config{Source: equalizer.Impulsive}}, x)
	k := p.Status().Kurtosis
	assert.InEpsilon(t, excessKurtosis(x), k.Before, 1e-4)
	assert.InEpsilon(t, excessKurtosis(y), k.After, 0.02)
	assert.Greater(t, k.After, 1.5*k.Before)
}

func TestAnImpulsiveRunReportsItsKurtosis(t *testing.T) {
	check.Long(t)
	t.Run("real", func(t *testing.T) { testKurtosis[float32](t, synth.Mixed) })
	t.Run("I/Q", func(t *testing.T) { testKurtosis[complex64](t, synth.Multipath) })
}

func TestStrayKnocksAreNeitherASourceNorGaussian(t *testing.T) {
	check.Long(t)
	x := synth.Machine{Rate: 12000, Shaft: 30, Tones: 1}.Record(4)
	x[9000], x[30_000] = 60, -60
	for _, offline := range []bool{false, true} {
		p, _ := finished(t, pipeline.Config{Offline: offline, Equalizer: equalizer.Config{Source: equalizer.Impulsive}}, x)
		assert.Equal(t, pipeline.FewImpacts, p.Status().Cause)
		assert.Zero(t, p.Status().LockedOutputs)
	}
}
