package stream_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
)

func TestPacePlaysAtTheSourcesRate(t *testing.T) {
	for _, rate := range []float64{0.5, 360, 44100} {
		synctest.Test(t, func(t *testing.T) {
			clock, values := newBubble(), ramp(2*(int(2*rate)+1))
			begin := clock.Now()
			c, err := stream.Pace(stream.FromSlice(stream.Format{Rate: rate, Channels: 2}, values), stream.CaptureConfig{Clock: clock})
			require.NoError(t, err)
			var got []float32
			_, err = stream.Copy(t.Context(), collect(&got), c)
			require.NoError(t, err)
			assert.Equal(t, values, got)
			assert.InDelta(t, 2, (clock.Now() - begin).Seconds(), 0.01)
			assert.InEpsilon(t, rate, c.Stats().MeasuredRate, 1e-6)
			assert.Zero(t, c.Stats().Late)
		})
	}
}

// slow is a source that sleeps before each read.
type slow struct {
	stream.Source
	most  int
	sleep func() time.Duration
}

func (s slow) Read(dst []float32) (int, error) {
	time.Sleep(s.sleep())
	return s.Source.Read(dst[:min(len(dst), s.most)])
}

func TestPaceCatchesUpAfterASlowRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reads := 0
		c, err := stream.Pace(slow{stream.FromSlice(mono, ramp(1000)), 5, func() time.Duration {
			reads++
			if reads == 50 {
				return 102 * time.Millisecond
			}
			return 0
		}}, stream.CaptureConfig{Clock: newBubble()})
		require.NoError(t, err)
		assert.EqualValues(t, 1000, audit(t, c, 64, func() {}))
		assert.EqualValues(t, 100, c.Stats().Late)
		assert.InEpsilon(t, 1000, c.Stats().MeasuredRate, 1e-3)
	})
}

func TestPaceRefusesARateItCannotKeep(t *testing.T) {
	_, err := stream.Pace(stream.FromSlice(stream.Format{Channels: 1}, nil), stream.CaptureConfig{})
	require.ErrorContains(t, err, "no rate")
	_, err = stream.Pace(stream.FromSlice(stream.Format{Rate: 40e9, Channels: 1}, nil), stream.CaptureConfig{})
	require.ErrorContains(t, err, "the limit is 5e+07")
}

func TestFollowMeasuresAPipeAndNeverStallsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pipe := slow{stream.FromSlice(mono, ramp(3000)), 10, func() time.Duration { return 8 * time.Millisecond }}
		c, err := stream.Follow(pipe, stream.CaptureConfig{Buffer: 512 * time.Millisecond, Clock: newBubble()})
		require.NoError(t, err)
		time.Sleep(801 * time.Millisecond)
		assert.EqualValues(t, 3000-478, audit(t, c, 1024, func() {}))
		assert.EqualValues(t, 478, c.Stats().Lost)
		assert.InEpsilon(t, 1250, c.Stats().MeasuredRate, 1e-6)
	})
}

func TestSystemClockNeverWakesEarly(t *testing.T) {
	var clock stream.SystemClock
	begin, wall := clock.Now(), time.Now()
	for i := range time.Duration(50) {
		deadline := begin + i*100*time.Microsecond
		clock.SleepUntil(deadline)
		require.GreaterOrEqual(t, clock.Now(), deadline)
	}
	elapsed := time.Since(wall)
	assert.LessOrEqual(t, elapsed, clock.Now()-begin)
}
