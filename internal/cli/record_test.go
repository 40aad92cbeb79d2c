package cli

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/stream"
)

// sawtooth returns n values that climb from -1 to 1 again and again.
func sawtooth(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(i%21-10) / 10
	}
	return values
}

func sawtoothFile(t *testing.T, n int) string {
	t.Helper()
	return writeRecording(t, "saw.f32", stream.Format{Channels: 1}, sawtooth(n))
}

func TestRecordPlaysARecordingThroughEveryKindOfChip(t *testing.T) {
	for chip, c := range map[string]struct{ centre, swing, step float64 }{
		"MCP3008": {1.65, 1.65, 3.3 / 1024},
		"mcp3201": {1.65, 1.65, 3.3 / 4096},
		"ads1015": {0, 4.096, 0.002},
		"ads1256": {0, 5, 1e-6},
	} {
		out := filepath.Join(t.TempDir(), "out.wav")
		s := summaryOf[recordSummary](deconv(t, "record", "--adc", chip, "--simulate", sawtoothFile(t, 100), "-o", out, "--json"))
		format, got := readRecording(t, out)
		want := sawtooth(100)
		for i, v := range want {
			want[i] = float32(c.centre + 0.9*c.swing*float64(v))
		}
		assert.InDeltaSlice(t, want, got, c.step, chip)
		assert.EqualValues(t, 100, s.Samples)
		assert.InDelta(t, s.Rate, format.Rate, 0)
		assert.Positive(t, s.MeasuredRate)
	}
}

func TestRecordWiresChannelsToInputsAndFitsVoltsInPCM(t *testing.T) {
	in := writeRecording(t, "in.wav", stream.Format{Rate: 8000, Channels: 2}, []float32{-1, 1, 0, -1})
	out := filepath.Join(t.TempDir(), "out.wav")
	deconv(t, "record", "--adc", "mcp3208", "--simulate", in, "--channel", "CH5", "--channel", "2", "--vref", "2", "--bits", "16", "-o", out).ok()
	format, got := readRecording(t, out)
	assert.Equal(t, stream.Format{Rate: 8000, Channels: 2}, format)
	assert.InDeltaSlice(t, []float32{0.01, 0.19, 0.1, 0.01}, got, 1e-4)
}

func TestRecordEndsAtTheDurationOrTheRecording(t *testing.T) {
	record := func(duration string) outcome {
		return deconv(t, "record", "--adc", "mcp3208", "--simulate", sawtoothFile(t, 500), "--duration", duration, "-o", os.DevNull, "--json")
	}
	whole := record("20ms")
	s := summaryOf[recordSummary](whole)
	assert.EqualValues(t, 200, s.Samples+s.Lost)
	assert.NotContains(t, whole.stderr, "ended the capture")

	short := record("1h")
	assert.EqualValues(t, 500, summaryOf[recordSummary](short).Samples)
	assert.Contains(t, short.stderr, "saw.f32 ended the capture after")
}

func TestRecordOverwritesOnlyWithForce(t *testing.T) {
	out := writeRecording(t, "out.f32", stream.Format{Channels: 1}, []float32{7})
	args := []string{"record", sawtoothFile(t, 30), "--realtime", "--rate", "10k", "-o", out}
	deconv(t, args...).fails(exitFailed, "--force")
	_, got := readRecording(t, out)
	assert.Equal(t, []float32{7}, got)

	deconv(t, append(args, "--force")...).ok()
	_, got = readRecording(t, out)
	assert.Equal(t, sawtooth(30), got)

	deconv(t, "record", "--adc", "mcp3208", "--simulate", out, "-o", out, "--force").fails(exitUsage, "is the input")
}

func TestRecordKeepsAFileThatOpensAndEndsCleanlyOnASignal(t *testing.T) {
	for _, source := range [][]string{
		{"--adc", "ads1256", "--simulate", sawtoothFile(t, 600_000)},
		{sawtoothFile(t, 600_000), "--realtime", "--rate", "1000"},
	} {
		out, crashed := filepath.Join(t.TempDir(), "out.wav"), filepath.Join(t.TempDir(), "crashed.wav")
		ctx, interrupt := context.WithCancel(t.Context())
		go func() {
			defer interrupt()
			for ctx.Err() == nil {
				// What a kill would leave is what is there now.
				if data, _ := os.ReadFile(out); len(data) > 500 {
					assert.NoError(t, os.WriteFile(crashed, data, 0o600))
					return
				}
				time.Sleep(5 * time.Millisecond)
			}
		}()
		s := summaryOf[recordSummary](deconvWith(ctx, t, nil, append([]string{"record", "-o", out, "--json"}, source...)...))
		_, all := readRecording(t, out)
		_, early := readRecording(t, crashed)
		assert.Len(t, all, int(s.Samples))
		assert.NotEmpty(t, early)
		assert.Equal(t, all[:len(early)], early)
	}
}

func TestRecordEndsOnASignalWhileAPipeIsSilent(t *testing.T) {
	r, w := io.Pipe()
	ctx, interrupt := context.WithCancel(t.Context())
	out := filepath.Join(t.TempDir(), "out.f32")
	go func() {
		defer interrupt()
		assert.NoError(t, binary.Write(w, binary.LittleEndian, sawtooth(5000)))
		for ctx.Err() == nil {
			if info, err := os.Stat(out); err == nil && info.Size() == 4*5000 {
				return
			}
			time.Sleep(5 * time.Millisecond)
		}
	}()
	deconvWith(ctx, t, r, "record", "-", "--live", "--format", "f32", "-o", out).ok()
	require.NoError(t, w.Close())
	_, got := readRecording(t, out)
	assert.Equal(t, sawtooth(5000), got)
}

// gappy is a device that gives 10 frames, loses 7, and gives 10 more.
type gappy struct{ calls int64 }

func (*gappy) Format() stream.Format { return stream.Format{Rate: 1000, Channels: 1} }
func (*gappy) Close() error          { return nil }

func (g *gappy) Acquire([]float32) (stream.Reading, error) {
	g.calls++
	if g.calls > 2 {
		return stream.Reading{}, io.EOF
	}
	return stream.Reading{Frames: 10, Lost: 7 * (g.calls - 1), At: time.Duration(g.calls) * 20 * time.Millisecond, Clipped: 1}, nil
}

func gappyInput(t *testing.T, stderr io.Writer) *input {
	t.Helper()
	in := &input{cmd: &cobra.Command{}, sampled: true}
	in.cmd.SetContext(t.Context())
	in.cmd.SetErr(stderr)
	in.results = newResults(in.cmd)
	capture, err := stream.NewCapture(new(gappy), stream.CaptureConfig{})
	require.NoError(t, err)
	new(inputFlags).attach(in, capture)
	return in
}

func TestGapsAreMarkedOrWarnedOf(t *testing.T) {
	record := func(name string) (path, warnings string) {
		var stderr bytes.Buffer
		in, flags := gappyInput(t, &stderr), outputFlags{path: filepath.Join(t.TempDir(), name)}
		out, err := flags.create(in.cmd, in, in.Format())
		require.NoError(t, err)
		frames, err := in.copyTo(out)
		require.NoError(t, err)
		require.NoError(t, in.results.commit())
		in.close()
		assert.InEpsilon(t, 850, in.rate(), 1e-9, "17 frames in 20 ms")
		assert.Contains(t, in.timing(frames).timingWords(), "850 Hz.\nThe capture lost 7 samples")
		return flags.path, stderr.String()
	}
	_, warnings := record("out.wav")
	assert.Contains(t, warnings, "joined across 1 gap")

	path, warnings := record("out.sigmf-meta")
	assert.Empty(t, warnings)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var meta struct {
		Captures []struct {
			Start  int64 `json:"core:sample_start"`
			Global int64 `json:"core:global_index"`
		}
	}
	require.NoError(t, json.Unmarshal(text, &meta))
	require.Len(t, meta.Captures, 2)
	assert.EqualValues(t, 10, meta.Captures[1].Start)
	assert.EqualValues(t, 17, meta.Captures[1].Global)
}

func TestStatusShowsTheCaptureAndDoesNotAllocate(t *testing.T) {
	in := gappyInput(t, io.Discard)
	defer in.close()
	_, err := in.copyTo(stream.SinkFunc(func([]float32) error { return nil }))
	require.NoError(t, err)
	in.locked = func() bool { return true }

	var shown bytes.Buffer
	s := newStatus(in)
	s.w, s.load = &shown, loadMeter{}
	s.noteLock()
	s.load.work(s.start)
	s.load.wait(s.start.Add(500 * time.Millisecond))
	s.print(s.start.Add(2 * time.Second))
	assert.Equal(t, eraseLine+"2 s  850.0 Hz  locked  lost 7  late 0  clipped 2  load 25 %", shown.String())

	block := make([]float32, 8)
	s.w = io.Discard
	for _, in.statusJSON = range []bool{false, true} {
		assert.Zero(t, testing.AllocsPerRun(20, func() {
			s.print(time.Now())
			_, _ = s.Read(block)
		}))
	}
}

func TestStatusAsJSONLines(t *testing.T) {
	o := deconv(t, "info", sawtoothFile(t, 300), "--realtime", "--rate", "10k", "--status-json").ok()
	lines := strings.Split(strings.TrimSpace(o.stderr), "\n")
	var last map[string]float64
	require.NoError(t, json.Unmarshal([]byte(lines[len(lines)-1]), &last))
	assert.InDelta(t, 300, last["samples"], 0)
	for _, key := range []string{"time", "load", "lost", "late", "input_clipped", "bus_errors", "measured_rate", "jitter"} {
		assert.Contains(t, last, key)
	}
}

func TestLiveInputRefusesWhatItCannotDo(t *testing.T) {
	raw := sawtoothFile(t, 30)
	wav := writeRecording(t, "in.wav", stream.Format{Rate: 48000, Channels: 1}, sawtooth(30))
	iq := writeRecording(t, "in.cf32", stream.Format{Channels: 1, Complex: true}, sawtooth(30))
	for words, args := range map[string][]string{
		"needs a live input: --adc CHIP": {raw},
		"no driver for the chip":         {"--adc", "mcp9999"},
		"not both":                       {raw, "--adc", "mcp3208"},
		"--vref needs --adc":             {raw, "--realtime", "--vref", "3"},
		"--cs does not apply":            {"--adc", "mcp3208", "--simulate", raw, "--cs", "22"},
		"--simulate does not apply":      {"--adc", "iio", "--simulate", raw},
		"--iq does not apply":            {"--adc", "mcp3208", "--simulate", raw, "--iq"},
		"give --rate":                    {raw, "--realtime"},
		"--live takes a pipe":            {raw, "--live"},
		"is 41666 frames a second":       {"--adc", "mcp3208", "--simulate", raw, "--rate", "50k"},
		"the rate is the recording's":    {"--adc", "ads1115", "--simulate", wav},
		"no input 8":                     {"--adc", "mcp3208", "--simulate", raw, "--channel", "8"},
		`not "left"`:                     {"--adc", "mcp3208", "--simulate", raw, "--channel", "left"},
		"too few for 2 inputs":           {"--adc", "mcp3208", "--simulate", raw, "--channel", "0", "--channel", "1"},
		"is I/Q":                         {"--adc", "mcp3208", "--simulate", iq},
	} {
		out := filepath.Join(t.TempDir(), "out.f32")
		deconv(t, append([]string{"record", "-o", out}, args...)...).fails(exitUsage, words)
		assert.NoFileExists(t, out)
	}
	deconv(t, "info", raw, "--status-json").fails(exitUsage, "needs a live input")
	deconv(t, "info", "--simulate", raw).fails(exitUsage, "--simulate needs --adc")
}

func TestARecordingStatesTheRateThatWasMeasured(t *testing.T) {
	const measured = 1093.25
	for name, want := range map[string]float64{"a.wav": 1093, "a.sigmf-meta": measured, "a.csv": 1000} {
		in, flags := gappyInput(t, io.Discard), outputFlags{path: filepath.Join(t.TempDir(), name)}
		in.sampled = true
		out, err := flags.create(in.cmd, in, in.Format())
		require.NoError(t, err)
		frames, err := in.copyTo(out)
		require.NoError(t, err)
		assert.Empty(t, out.correctRate(1000, 1001, 1e6))
		assert.Contains(t, out.correctRate(1000, measured, frames), "--rate 1093.25", "too short to be sure")
		warning := out.correctRate(1000, measured, 1e6)
		require.NoError(t, in.results.commit())

		format, values := readRecording(t, flags.path)
		assert.InDelta(t, want, format.Rate, 1e-6, name)
		assert.Len(t, values, int(frames))
		assert.Equal(t, want == 1000, strings.Contains(warning, "--rate"), warning)
	}
}
