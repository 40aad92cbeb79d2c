package constellation_test

import (
	"testing"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/synth"
)

func benchmarkIdentifier[T constellation.Sample](b *testing.B, name string, source synth.Source, sigma float64) {
	r := seeded(1)
	y, _ := synth.Draw[T](synth.Anyhow[T](source, sigma, r), 512, r)
	id := identifier[T](b, len(y))
	b.Run("Identify/"+name, func(b *testing.B) {
		for b.Loop() {
			id.Identify(y)
		}
	})
	if a := id.Identify(y).Alphabet; a != constellation.None {
		b.Run("Refit/"+name, func(b *testing.B) {
			for b.Loop() {
				id.Refit(y, a)
			}
		})
	}
}

func BenchmarkIdentifier(b *testing.B) {
	benchmarkIdentifier[float32](b, "real-noise", synth.PAM(2), 100)
	benchmarkIdentifier[float32](b, "4-PAM", synth.PAM(4), 0.2)
	benchmarkIdentifier[complex64](b, "IQ-noise", synth.PAM(2), 100)
	benchmarkIdentifier[complex64](b, "BPSK", synth.PAM(2), 0.1)
	benchmarkIdentifier[complex64](b, "QPSK", synth.QAM(4), 0.1)
	benchmarkIdentifier[complex64](b, "64-QAM", synth.QAM(64), 0.2)
}

func BenchmarkSlice(b *testing.B) {
	for _, a := range []constellation.Alphabet{constellation.BPSK, constellation.QPSK, constellation.QAM16, constellation.PSK8, constellation.APSK32} {
		y, _ := synth.Draw[complex64](synth.Stretch{Source: synth.Shaped(a.Points(), 0), Sigma: 0.03, Gain: 1}, 4096, seeded(1))
		symbols, errors, labels := make([]complex64, len(y)), make([]complex64, len(y)), make([]uint8, len(y))
		b.Run(a.String(), func(b *testing.B) {
			s := constellation.NewSlicer(constellation.Fit{Alphabet: a, Gain: 1}, 0)
			for b.Loop() {
				constellation.Slice(&s, y, symbols, errors, labels)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(y)), "ns/symbol")
		})
	}
}
