package report

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
)

// A phase of a scripted run is so many inputs in one state.
type phase struct {
	state  equalizer.State
	inputs int
}

// scripted records a run in which each input is its own number, and each output
// that of the input delay before it.
func scripted(t *testing.T, delay int, phases ...phase) (*Recorder, Run) {
	t.Helper()
	r, err := NewRecorder(Config{})
	require.NoError(t, err)
	status, n := equalizer.Status{Delay: delay}, 0
	for _, p := range phases {
		status.State, status.Entropy = p.state, 0
		if status.Locked() {
			status.Entropy = -1
		}
		for end := n + p.inputs; n < end; {
			in := make([]float32, r.Step(end-n))
			out := make([]float32, len(in))
			for i := range in {
				in[i], out[i] = float32(n+i), float32(n+i-delay)
			}
			r.Record(in, out, status)
			n += len(in)
		}
	}
	return r, Run{Status: status}
}

func TestPanelsShowTheSettledPartOfTheLock(t *testing.T) {
	searching, locked := phase{equalizer.Searching, 3000}, phase{equalizer.Locked, 30000}
	noise, silence := phase{equalizer.Gaussian, 200000}, phase{equalizer.Silent, 200000}
	for name, c := range map[string]struct {
		phases   []phase
		from, to float64
		locked   bool
	}{
		"locked to the end":    {[]phase{searching, locked}, 13000, 33000, true},
		"ends in noise":        {[]phase{searching, locked, noise}, 11635, 28904, true},
		"a last brief lock":    {[]phase{searching, locked, noise, {equalizer.Locked, 2000}}, 11635, 28904, true},
		"a second long lock":   {[]phase{searching, locked, noise, locked}, 243000, 263000, true},
		"noise, then silence":  {[]phase{{equalizer.Gaussian, 34096}, silence}, 10000, 30000, false},
		"silence alone":        {[]phase{{equalizer.Silent, 3000}}, 1000, 3000, false},
		"longer than the hold": {[]phase{{equalizer.Locked, 500000}}, 500000 - excerptLen, 500000, true},
	} {
		r, run := scripted(t, 32, c.phases...)
		got := r.compare(run)
		assert.Equal(t, c.locked, got.locked, name)
		assert.InDelta(t, c.from, got.before.start, 2, name)
		assert.InDelta(t, c.to, got.before.start+float64(len(got.before.x)), 0, name)

		// Both signals know their time, so the waveforms show the same events.
		assert.InDelta(t, got.before.start, real(got.before.x[0]), 0, name)
		assert.InDelta(t, got.after.start, real(got.after.x[0]), 0, name)
		waveforms := got.waveforms(false).figures
		assert.Len(t, waveforms[0].series[0].points, waveformSymbols+1, name)
		assert.Equal(t, waveforms[0].series[0].points, waveforms[1].series[0].points, name)
	}
}

func TestTimelineKeepsTheLockEventsOfALongRun(t *testing.T) {
	r, _ := scripted(t, 0, phase{equalizer.Searching, 100_000}, phase{equalizer.Locked, 400_000},
		phase{equalizer.Gaussian, 200_000}, phase{equalizer.Locked, 300_000})
	f := r.timeline.figure(r.now[inputs], 1000)
	require.Len(t, f.bands, 2)
	const slot = 2.1 // seconds
	assert.InDeltaSlice(t, []float64{100, 500, 700, 1000}, []float64{f.bands[0].from, f.bands[0].to, f.bands[1].from, f.bands[1].to}, slot)
	points := f.series[0].points
	assert.Equal(t, point{1000, -1}, points[len(points)-1])
	assert.Greater(t, len(points), timelineSlots/2)
	assert.Regexp(t, `^The equalizer locked after 100\.\d s, lost the lock after 500\.\d s, locked after 700\.\d s\.$`, r.timeline.words(1000))
}

func TestALinksPanelsShowItsBurst(t *testing.T) {
	const sps, latency, symbols, burstFrom, burstTo = 5, 3, 40000, 2000, 2900
	r, err := NewRecorder(Config{SamplesPerSymbol: sps})
	require.NoError(t, err)
	random, sent := rand.New(rand.NewPCG(1, 1)), make([]float32, symbols+latency)
	for i := range sent {
		sent[i] = float32(3 * random.NormFloat64())
		if i >= burstFrom && i < burstTo {
			sent[i] = float32(2*random.IntN(2) - 1)
		}
	}
	status := equalizer.Status{State: equalizer.Locked}
	for i := range symbols {
		r.Record(slices.Repeat(sent[i+latency:][:1], sps), sent[i:][:1], status)
	}

	c := r.compare(Run{Status: status, Fixed: true, Fitted: true})
	assert.Contains(t, c.extent(sps*symbols), "the clearest")
	require.Len(t, c.after.x, burstLen)
	for _, v := range c.after.x {
		require.InDelta(t, 1, math.Abs(real(v)), 0)
	}
}

func TestRecordingAllocatesNothing(t *testing.T) {
	r, err := NewRecorder(Config{Complex: true, SamplesPerSymbol: 2})
	require.NoError(t, err)
	block := make([]float32, 8192)
	for i := range block {
		block[i] = float32(i % 7)
	}
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		for i := range 120 { // through locks, losses, silences and merges of the timeline
			r.Record(block, block[:4096], equalizer.Status{State: equalizer.State(i / 10 % 4), Realignments: i / 50})
		}
	}))
	assert.Contains(t, r.timeline.words(0), "more times")
}
