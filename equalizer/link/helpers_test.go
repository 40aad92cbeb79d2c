package link_test

import (
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// Two links whose eyes are closed.
var (
	wire  = synth.Link{Source: synth.PAM(4), Echoes: synth.Stub, SamplesPerSymbol: 2.5, PPM: 500, SNR: 30}
	radio = synth.Link{Source: synth.QAM(16), Echoes: synth.Radio, SamplesPerSymbol: 2, PPM: -500, Carrier: 0.004, SNR: 30}
)

// configFor tells the equalizer what a user would know of a link.
func configFor(l synth.Link) link.Config {
	return link.Config{SamplesPerSymbol: l.SamplesPerSymbol, Carrier: l.Carrier != 0}
}

func mustNew[T link.Sample](tb testing.TB, c link.Config) *link.Equalizer[T] {
	tb.Helper()
	e, err := link.New[T](c)
	require.NoError(tb, err)
	return e
}

func process[T link.Sample](e *link.Equalizer[T], x []T) []T {
	y := make([]T, len(x))
	return y[:e.Process(y, x)]
}

// replay fits a filter, unless c has one, and plays the recording through it.
// The status is the player's, with the verdict of the fit.
func replay[T link.Sample](t *testing.T, x []T, c link.Config) ([]T, link.Status) {
	t.Helper()
	var err error
	var verdict link.Status
	fits := c.Filter == nil
	if fits {
		c.Filter, verdict, err = link.Fit[T](t.Context(), equalizer.InMemory(x), c)
		require.NoError(t, err)
	}
	p, err := link.NewPlayer[T](equalizer.InMemory(x), c)
	require.NoError(t, err)
	y := make([]T, len(x)+1)
	n, err := p.Read(y)
	require.ErrorIs(t, err, io.EOF)
	s := p.Status()
	if fits {
		s.State = verdict.State
	}
	return y[:n], s
}

// recovers asserts that y[from:to] is the source, to within a mark in dB.
func recovers[T link.Sample](t *testing.T, sent, y []T, from, to int, mark float64) synth.Match {
	t.Helper()
	m := synth.Score(sent, y, from, to, 60)
	assert.Less(t, m.Residual, mark, "symbols %d to %d", from, to)
	return m
}

// span returns the samples of a link for the symbols from one to another.
func span[T link.Sample](x []T, l synth.Link, from, to int) []T {
	sps := l.SamplesPerSymbol / (1 + l.PPM/1e6)
	return x[int(float64(from)*sps):min(int(float64(to)*sps), len(x))]
}

// drown replaces x with Gaussian noise.
func drown[T link.Sample](x []T, rms float64) {
	r := rand.New(rand.NewPCG(uint64(len(x)), 5))
	for i, values := 0, vec.Floats(x); i < len(values); i++ {
		values[i] = float32(r.NormFloat64() * rms / math.Sqrt(float64(vec.Width[T]())))
	}
}

// addNoise adds Gaussian noise that is so many dB under unit power.
func addNoise[T link.Sample](x []T, snr float64, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 7))
	for i, values := 0, vec.Floats(x); i < len(values); i++ {
		values[i] += float32(r.NormFloat64() * math.Pow(10, -snr/20) / math.Sqrt(float64(vec.Width[T]())))
	}
}

// arrival returns n symbols of one of several sources on a link's clock, and what
// comes of them through some echoes, without noise.
func arrival[T link.Sample](l synth.Link, source uint64, echoes []complex128, n int) (sent, received []T) {
	r, draw := rand.New(rand.NewPCG(l.Seed, 100+source)), l.Source
	l.Source, l.Echoes, l.SNR = func(*rand.Rand) complex128 { return draw(r) }, echoes, 200
	return synth.MakeLink[T](l, n)
}

// turn adds a phase, in turns at a time in symbols, to a link's carrier.
func turn(x []complex64, l synth.Link, phase func(symbols float64) float64) {
	for i := range x {
		x[i] *= complex64(cmplx.Rect(1, 2*math.Pi*phase(float64(i)/l.SamplesPerSymbol)))
	}
}

// eitherWay checks a capture's symbols as a stream, and then as a recording.
func eitherWay[T link.Sample](t *testing.T, x []T, c link.Config, check func(t *testing.T, y []T, s link.Status)) {
	t.Helper()
	t.Run("stream", func(t *testing.T) {
		e := mustNew[T](t, c)
		y := process(e, x)
		check(t, y, e.Status())
	})
	t.Run("offline", func(t *testing.T) {
		skipIfShort(t)
		y, s := replay(t, x, c)
		check(t, y, s)
	})
}

// sample returns all the cases, or only the first few under -short.
func sample[C any](cases []C, few int) []C {
	if testing.Short() {
		return cases[:few]
	}
	return cases
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}
