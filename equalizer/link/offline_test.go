package link_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func TestOfflineIsRightFromTheFirstSymbolAndOnTime(t *testing.T) {
	skipIfShort(t)
	l := radio
	l.Echoes = []complex128{1, 0.3i, -0.4, 0.2 + 0.2i}
	sent, x := synth.MakeLink[complex64](l, 3000)
	y, s := replay(t, x, configFor(l))
	assert.InDelta(t, len(sent), len(y), 1)
	recovers(t, sent, y, 10, 200, -26)
	assert.InDelta(t, 0, recovers(t, sent, y, 10, 2990, -28).Delay, 1)
	assert.InDelta(t, l.PPM, 1e6*(l.SamplesPerSymbol/s.SamplesPerSymbol-1), 10)
	assert.InDelta(t, l.Carrier, s.CarrierOffset, 1e-5)
}

// A burst is what was sent in one, and the symbol of the recording where it starts.
type burst[T link.Sample] struct {
	sent []T
	at   int
}

// bursts returns a recording of them in louder noise, each with its own clock
// and offset.
func bursts[T link.Sample](l synth.Link, offset float64, lengths ...int) (x []T, all []burst[T]) {
	gap := make([]T, int(2500*l.SamplesPerSymbol))
	drown(gap, 3)
	for i, n := range lengths {
		l.Seed, l.PPM, l.Carrier, offset = uint64(i), -l.PPM, l.Carrier*0.8, -offset
		sent, received := synth.MakeLink[T](l, n)
		vec.Normalize(received, received, vec.From[T](complex(offset, 0)), 1)
		x = append(x, gap[i*37:]...)
		all = append(all, burst[T]{sent, int(float64(len(x)) / l.SamplesPerSymbol)})
		x = append(x, received...)
	}
	return append(x, gap...), all
}

func testBursts[T link.Sample](t *testing.T, l synth.Link, offset, mark float64) {
	x, all := bursts[T](l, offset, 2000, 600, 3000, 1000)
	y, _ := replay(t, x, configFor(l))
	for _, b := range all {
		// The filter reaches 12 symbols into the noise at each end.
		m := synth.Score(b.sent, y[b.at:], 20, len(b.sent)-20, 20)
		assert.Less(t, m.Residual, mark, "the burst at %d", b.at)
		assert.InDelta(t, 0, m.Delay, 8, "the burst at %d", b.at)
		assert.InDelta(t, 0, real(mean(y[b.at+20:][:len(b.sent)-40])), 0.1)
	}
}

func mean[T link.Sample](x []T) complex128 {
	sum, _, _ := vec.Moments(x)
	return sum / complex(float64(len(x)), 0)
}

func TestBurstsInLouderNoise(t *testing.T) {
	t.Run("with offsets", func(t *testing.T) {
		testBursts[float32](t, synth.Link{Source: synth.PAM(2), Echoes: synth.Stub, SamplesPerSymbol: 5, PPM: 50, SNR: 20}, 0.6, -20)
	})
	if !testing.Short() {
		t.Run("real", func(t *testing.T) { testBursts[float32](t, wire, 0, -26) })
		t.Run("iq with carrier", func(t *testing.T) { testBursts[complex64](t, radio, 0, -25) })
	}
}

func TestALongPreambleIsNotFitted(t *testing.T) {
	l, k := wire, 0
	l.Source = func(r *rand.Rand) complex128 {
		k++
		if k <= 12_000 {
			return complex(float64(k%2*2-1), 0)
		}
		return synth.PAM(2)(r)
	}
	sent, x := synth.MakeLink[float32](l, 13_500)
	y, _ := replay(t, x, configFor(l))
	recovers(t, sent, y, 12_100, 13_400, -27)
}

// It is longer than the segments that are smoothed and the excerpt that is fitted.
func TestALongRecordingDoesNotSlip(t *testing.T) {
	skipIfShort(t)
	sent, x := synth.MakeLink[complex64](radio, 600_000)
	drown(span(x, radio, 100_000, 110_000), 2)
	y, _ := replay(t, x, configFor(radio))
	before, after := recovers(t, sent, y, 100, 99_900, -30), recovers(t, sent, y, 110_100, 599_900, -30)
	assert.Equal(t, before.Delay, after.Delay)
}

func TestFitSaysWhenThereIsNoSignal(t *testing.T) {
	noise := make([]float32, 4000)
	drown(noise, 1)
	for state, x := range map[equalizer.State][]float32{equalizer.Gaussian: noise, equalizer.Silent: slices.Repeat([]float32{7}, 4000)} {
		_, s, err := link.Fit[float32](t.Context(), equalizer.InMemory(x), configFor(wire))
		require.NoError(t, err)
		assert.Equal(t, state, s.State)
		assert.False(t, s.ClockLocked)
	}
}

// A failing recording cannot be read beyond its first half.
type failing struct{ equalizer.Recording }

var errUnreadable = errors.New("unreadable")

func (f failing) ReadAt(dst []float32, offset int64) (int, error) {
	if offset > f.Len()/2 {
		return 0, errUnreadable
	}
	return f.Recording.ReadAt(dst, offset)
}

func TestOfflineErrors(t *testing.T) {
	_, x := synth.MakeLink[float32](wire, 20_000)
	rec, c := equalizer.InMemory(x), configFor(wire)
	_, _, err := link.Fit[float32](t.Context(), equalizer.InMemory(x[:100]), c)
	require.ErrorContains(t, err, "at least 66 symbols, and there are 40")
	_, _, err = link.Fit[float32](t.Context(), equalizer.InMemory(x[:165]), c)
	require.NoError(t, err)
	_, _, err = link.Fit[float32](t.Context(), failing{rec}, c)
	require.ErrorIs(t, err, errUnreadable)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err = link.Fit[float32](ctx, rec, c)
	require.ErrorIs(t, err, context.Canceled)

	_, err = link.NewPlayer[float32](rec, c)
	require.ErrorContains(t, err, "needs a filter")
	c.Filter = mustNew[float32](t, c).Filter()
	p, err := link.NewPlayer[float32](failing{rec}, c)
	require.NoError(t, err)
	_, err = p.Read(x)
	require.ErrorIs(t, err, errUnreadable)
}
