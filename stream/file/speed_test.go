package file

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
)

const benchmarkFrames = 1 << 19

func BenchmarkRead(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	table := func(format string) []byte {
		return []byte("time,v\n" + lines(benchmarkFrames, func(i int) string { return fmt.Sprintf(format, float64(i)*1e-6, random.NormFloat64()) }))
	}
	for name, content := range map[string][]byte{
		"scope CSV":  table("%.7e,%.6e"),
		"NumPy CSV":  table("%.18e,%.18e"),
		"16-bit WAV": load(b, save(b, "x.wav", mono, WriterConfig{Bits: 16}, counts(benchmarkFrames, 16))),
		"stereo WAV": load(b, save(b, "x.wav", stereo, WriterConfig{Bits: 16}, counts(2*benchmarkFrames, 16))),
		"float WAV":  load(b, save(b, "x.wav", mono, WriterConfig{}, counts(benchmarkFrames, 16))),
		"32-bit WAV": load(b, save(b, "x.wav", mono, WriterConfig{Bits: 32}, counts(benchmarkFrames, 16))),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r, err := NewReader(bytes.NewReader(content), ReaderConfig{})
				require.NoError(b, err)
				_, err = stream.Copy(b.Context(), stream.Tee(), r)
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/benchmarkFrames, "ns/frame")
		})
	}
}

func BenchmarkOpenTable(b *testing.B) {
	text := []byte("time,v\n" + lines(2*surveyLines, func(i int) string { return fmt.Sprintf("%.7e,%.6e", float64(i)*1e-6, float64(i%17)/7) }))
	for b.Loop() {
		_, err := NewReader(bytes.NewReader(text), ReaderConfig{})
		require.NoError(b, err)
	}
}

func BenchmarkWrite(b *testing.B) {
	values := counts(benchmarkFrames, 20)
	for name, cfg := range map[string]WriterConfig{"CSV": {Type: "csv"}, "16 bits": {Type: "s16"}, "float WAV": {Type: "wav", Headroom: 20}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w, err := NewWriter(io.Discard, mono, cfg)
				require.NoError(b, err)
				require.NoError(b, w.Write(values))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/benchmarkFrames, "ns/frame")
		})
	}
}
