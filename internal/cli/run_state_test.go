package cli

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// closedEye returns n samples of 4-PAM with a closed eye, and what was sent.
func closedEye(seed uint64, n int) (sent, received []float32) {
	return synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30, Seed: seed}, n)
}

func pamRecording(t *testing.T, n int) string {
	t.Helper()
	_, x := closedEye(1, n)
	return writeRecording(t, "pam.wav", mono48k, x)
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestAResumedRunIsEqualizedAtOnce(t *testing.T) {
	check.Long(t)
	iq := stream.Format{Rate: 48000, Channels: 1, Complex: true}
	cable := func(seed uint64, n int) (sent, x []float32) {
		return synth.MakeLink[float32](synth.Link{Source: synth.PAM(4), Echoes: synth.Stub, SamplesPerSymbol: 5, PPM: 100, SNR: 30, Seed: seed}, n)
	}
	radio := func(seed uint64, n int) (sent, x []float32) {
		s, r := synth.MakeLink[complex64](synth.Link{Source: synth.QAM(16), Echoes: synth.Radio, SamplesPerSymbol: 4, Carrier: 0.3, SNR: 30, Seed: seed}, n)
		return vec.Floats(s), vec.Floats(r)
	}
	for name, c := range map[string]struct {
		format stream.Format
		make   func(seed uint64, n int) (sent, x []float32)
		flags  string
		from   int     // symbols
		mark   float64 // dB
	}{
		"plain": {mono48k, closedEye, "", 500, -27}, "clock": {mono48k, cable, "--baud 9600", 500, -20},
		"carrier": {iq, radio, "--sps 4 --carrier", 1000, -19},
		"auto":    {mono48k, cable, "--baud auto", 500, -20},
	} {
		t.Run(name, func(t *testing.T) {
			state, out := filepath.Join(t.TempDir(), "state.json"), filepath.Join(t.TempDir(), "out.npy")
			for seed, n := range []int{30_000, 6000, 6000, 6000} {
				sent, x := c.make(uint64(seed), n)
				in := writeRecording(t, "in.sigmf-meta", c.format, x)
				s := summaryOf[runSummary](deconv(t, append([]string{"run", in, "--state", state, "-o", out, "--json"}, strings.Fields(c.flags)...)...))
				require.Equal(t, seed > 0, *s.Resumed)
				require.Positive(t, *s.Checkpoints)
				_, y := readRecording(t, out)
				match := synth.Score(sent, y, c.from, c.from+500, 128)
				if c.format.Complex {
					match = synth.Score(vec.Samples[complex64](sent), vec.Samples[complex64](y), c.from, c.from+500, 128)
				}
				if seed > 0 {
					assert.Less(t, match.Residual, c.mark)
				}
			}
		})
	}
}

func TestAStateThatCannotBeUsedIsSetAside(t *testing.T) {
	in, state := pamRecording(t, 20_000), filepath.Join(t.TempDir(), "state.json")
	deconv(t, "run", in, "--state", state, "--taps", "24").ok()
	good := textOf(t, state)
	for i, c := range []struct{ text, why string }{
		{good, "24 taps, not 32"}, {good[:len(good)/2], "damaged"}, {"", "damaged"}, {`{"format":"deconv-filter","version":99}`, "version 99"},
	} {
		require.NoError(t, os.WriteFile(state, []byte(c.text), 0o600))
		deconv(t, "run", in, "--state", state, "--baud", "1G").fails(exitUsage, "samples a symbol")
		require.Equal(t, c.text, textOf(t, state), "a run that is refused moves nothing")

		o := deconv(t, "run", in, "--state", state, "--json")
		assert.False(t, *summaryOf[runSummary](o).Resumed)
		assert.Contains(t, o.stderr, c.why)
		assert.Equal(t, c.text, textOf(t, state+".unused-"+grouped(i+1)))
		assert.True(t, *summaryOf[runSummary](deconv(t, "run", in, "--state", state, "--json")).Resumed)
	}
}

func TestNoiseAndSilenceDoNotReplaceTheState(t *testing.T) {
	check.Long(t)
	state := filepath.Join(t.TempDir(), "state.json")
	_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Mixed, SNR: 30}, 20_000)
	deconv(t, "run", writeRecording(t, "noise.wav", mono48k, noise), "--state", state).ok()
	require.NoFileExists(t, state)

	deconv(t, "run", pamRecording(t, 20_000), "--state", state).ok()
	good := textOf(t, state)
	for _, x := range [][]float32{noise, make([]float32, 20_000), noise[:100]} {
		deconv(t, "run", writeRecording(t, "none.wav", mono48k, x), "--state", state).ok()
		assert.Equal(t, good, textOf(t, state))
	}
}

func TestStateComesBeforeTheFirstFilter(t *testing.T) {
	in, dir := pamRecording(t, 20_000), t.TempDir()
	first, state := filepath.Join(dir, "first.json"), filepath.Join(dir, "state.json")
	deconv(t, "run", in, "--filter", first, "--save-filter", first).fails(exitFailed, "--state")
	deconv(t, "run", in, "--taps", "24", "--save-filter", first).ok()
	for _, resumed := range []bool{false, true} {
		s := summaryOf[runSummary](deconv(t, "run", in, "--filter", first, "--state", state, "--json"))
		assert.Equal(t, 24, s.Taps)
		assert.Equal(t, resumed, *s.Resumed)
	}
	deconv(t, "run", in, "--state", in).fails(exitUsage, "is the input")
	deconv(t, "run", in, "--state", state, "--save-filter", state).fails(exitUsage, "named twice")
	deconv(t, "run", in, "--state", "").fails(exitUsage, "empty")
	deconv(t, "run", in, "--state", "-").fails(exitUsage, "ordinary file")
	deconv(t, "run", in, "--state", dir).fails(exitFailed, "folder")
}

// A heldRun reads raw samples from a pipe that the test feeds.
type heldRun struct {
	t              *testing.T
	stdin          *io.PipeWriter
	stdout, stderr syncBuffer
	status         chan int
}

func holdRun(t *testing.T, command string, flags ...string) *heldRun {
	t.Helper()
	r, w := io.Pipe()
	h := &heldRun{t: t, stdin: w, status: make(chan int, 1)}
	go func() {
		h.status <- execute(t.Context(), slices.Concat([]string{command, "-", "--format", "f32", "--rate", "48k"}, flags), r, &h.stdout, &h.stderr)
		close(h.status)
		_ = r.Close()
	}()
	t.Cleanup(func() { h.end() })
	return h
}

func (h *heldRun) feed(x []float32) {
	h.t.Helper()
	require.NoError(h.t, binary.Write(h.stdin, binary.LittleEndian, x), h.stderr.String())
}

func (h *heldRun) end() outcome {
	_ = h.stdin.Close()
	status := <-h.status
	return outcome{h.t, status, h.stdout.String(), h.stderr.String()}
}

func TestTheFirstLockIsSavedAtOnceAndAFailedSaveStopsNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "card")
	require.NoError(t, os.Mkdir(dir, 0o700))
	state := filepath.Join(dir, "state.json")
	_, x := closedEye(1, 40_000)
	h := holdRun(t, "run", "--state", state, "--json")
	h.feed(x[:20_000])
	require.EventuallyWithT(t, func(t *assert.CollectT) { assert.FileExists(t, state) }, time.Minute, time.Millisecond)

	require.NoError(t, os.Rename(dir, dir+"-gone"))
	h.feed(x[20_000:])
	o := h.end()
	s := summaryOf[runSummary](o)
	assert.EqualValues(t, 40_000, s.Outputs)
	assert.Positive(t, *s.CheckpointErrors)
	assert.Equal(t, 1, strings.Count(o.stderr, "will try again"), o.stderr)
}

func TestCheckpointsAreSeldom(t *testing.T) {
	day := func(locked func(second int) bool) (made []int) {
		var s schedule
		for second := range 24 * 3600 {
			if s.due(time.Unix(int64(second), 0), locked(second)) {
				made = append(made, second)
			}
		}
		return made
	}
	steady := day(func(second int) bool { return second >= 10 })
	assert.Equal(t, []int{10, 12, 28, 156, 1056, 1956}, steady[:6])
	assert.Less(t, len(steady), 100)
	assert.Contains(t, day(func(second int) bool { return second != 5000 }), 5001, "a new lock is saved")
	assert.Less(t, len(day(func(second int) bool { return second%2 == 0 })), 24*60+5)
	assert.Empty(t, day(func(int) bool { return false }))
}
