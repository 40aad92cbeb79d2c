package fsk_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/fsk"
)

// A signal is FSK with square pulses, in a channel that is sps times as wide as its rate.
type signal struct {
	sps, levels       int
	centre, deviation float64 // in cycles a symbol
	esN0              float64 // dB
	twist             float64 // the share by which the highest tone is stronger, and the lowest weaker
	spike             complex128
}

const symbols = 6000

// make returns the frequency of each symbol, and the samples.
func (s signal) make() (sent []float64, x []complex64) {
	r := rand.New(rand.NewPCG(1, 2))
	sigma, phase := math.Sqrt(float64(s.sps)/2)*math.Pow(10, -s.esN0/20), 0.0
	for range symbols {
		level := 2*float64(r.IntN(s.levels))/float64(s.levels-1) - 1
		sent = append(sent, s.centre+s.deviation*level)
		for range s.sps {
			phase += sent[len(sent)-1] / float64(s.sps)
			noise := complex(sigma*r.NormFloat64(), sigma*r.NormFloat64())
			x = append(x, complex64(cmplx.Rect(1+s.twist*level, 2*math.Pi*phase)+noise+s.spike))
		}
	}
	return sent, x
}

// errorShare returns the share of the symbols whose mean frequency is nearer another level.
func (s signal) errorShare(sent []float64, frequency []float32) float64 {
	wrong, n := 0, len(frequency)/s.sps
	for k := range n {
		mean := 0.0
		for _, f := range frequency[k*s.sps:][:s.sps] {
			mean += float64(f) / float64(s.sps)
		}
		if math.Abs(min(max(mean, s.centre-s.deviation), s.centre+s.deviation)-sent[k]) > s.deviation/float64(s.levels-1) {
			wrong++
		}
	}
	return float64(wrong) / float64(n)
}

// errors returns the error shares of a demodulator and of a bare discriminator.
func (s signal) errors() (demodulated, discriminated float64) {
	sent, x := s.make()
	y := make([]float32, len(x))
	demodulated = s.errorShare(sent, y[:fsk.New(float64(s.sps)).Process(y, 1, x)])
	dsp.Discriminate(y, 1, x, 0, float64(s.sps))
	return demodulated, s.errorShare(sent, y)
}

func TestTwoTonesAreReadBelowTheDiscriminatorsThreshold(t *testing.T) {
	for name, s := range map[string]signal{
		"Bell 202":          {sps: 4, deviation: 5.0 / 12, esN0: 9.5},
		"MSK":               {sps: 3, deviation: 0.25, centre: 0.15, esN0: 10},
		"wide":              {sps: 8, deviation: 1.3, centre: -0.3, esN0: 11},
		"one tone stronger": {sps: 4, deviation: 5.0 / 12, twist: 0.25, esN0: 12},
	} {
		s.levels = 2
		demodulated, discriminated := s.errors()
		assert.Less(t, demodulated, 0.003, name)
		assert.Greater(t, discriminated, max(0.005, 5*demodulated), name)
	}
}

func TestFourLevelsAreLeftToTheDiscriminator(t *testing.T) {
	for _, deviation := range []float64{0.375, 0.75, 1.5} {
		for _, esN0 := range []float64{17, 20, 23} {
			demodulated, discriminated := signal{sps: 5, levels: 4, deviation: deviation, esN0: esN0}.errors()
			assert.InDelta(t, discriminated, demodulated, 0.005, "a deviation of %g at %g dB", deviation, esN0)
		}
	}
}

func TestADCSpikeIsTakenOff(t *testing.T) {
	for _, s := range []signal{
		{sps: 5, levels: 4, deviation: 0.375, centre: 0.04, esN0: 30, spike: 0.6i},
		{sps: 8, levels: 2, deviation: 1, centre: 1, esN0: 25, spike: 2}, // One tone is on the spike, with a line of its own.
	} {
		demodulated, discriminated := s.errors()
		assert.Less(t, demodulated, 0.001)
		assert.Greater(t, discriminated, 0.1)
	}
}

func TestTheCutOfTheStreamChangesNothingAndNothingIsAllocated(t *testing.T) {
	_, x := signal{sps: 4, levels: 2, deviation: 0.4, esN0: 10}.make()
	clear(x[4000:8000])
	x[12000] = dsp.Largest
	whole, cut := make([]float32, len(x)), make([]float32, len(x))
	d, n := fsk.New(4), 0
	assert.Zero(t, check.Allocations(func() { d.Process(whole, 1, x) }))
	d.Reset()
	for part := range slices.Chunk(x, 7) {
		n += d.Process(cut[n:], 1, part)
	}
	assert.Equal(t, whole, cut)
	assert.False(t, slices.ContainsFunc(whole, func(f float32) bool { return !(math.Abs(float64(f)) < 100) }))
}

func BenchmarkDemodulator(b *testing.B) {
	for name, esN0 := range map[string]float64{"clean": 40, "noisy": 10, "noise": -30} {
		b.Run(name, func(b *testing.B) {
			_, x := signal{sps: 4, levels: 2, deviation: 0.4, esN0: esN0}.make()
			d, y := fsk.New(4), make([]float32, len(x))
			for b.Loop() {
				d.Process(y, 1, x)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/symbols, "ns/symbol")
		})
	}
}
