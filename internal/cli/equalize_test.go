package cli

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

var mono48k = stream.Format{Rate: 48000, Channels: 1}

// distortedPAM writes n samples of 4-PAM with a closed eye, and returns what was sent.
func distortedPAM(t *testing.T, name string, n int) (path string, sent []float32) {
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}, n)
	return writeRecording(t, name, mono48k, x), sent
}

// residualOf scores the last 4,000 samples of a file against the source.
func residualOf[T vec.Sample](t *testing.T, path string, sent []T) synth.Match {
	_, values := readRecording(t, path)
	y := vec.Samples[T](values)
	require.Len(t, y, len(sent))
	return synth.Score(sent, y, len(y)-4050, len(y)-50, 50)
}

func TestRunEqualizesWithNoSettings(t *testing.T) {
	in, sent := distortedPAM(t, "in.wav", 20000)
	for _, flags := range [][]string{nil, {"--bits", "16"}, {"--taps", "48", "--source", "Bounded"}} {
		out := filepath.Join(t.TempDir(), "out.wav")
		s := summaryOf[runSummary](deconv(t, append([]string{"run", in, "-o", out, "--json"}, flags...)...))
		assert.Less(t, residualOf(t, out, sent).Residual, -28.0)
		assert.True(t, s.Locked)
		assert.EqualValues(t, 20000, s.Samples)
		assert.Zero(t, s.Clipped)
	}

	symbols, x := synth.Make[complex64](synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 30}, 20000)
	in, out := writeRecording(t, "in.cf32", stream.Format{Channels: 1, Complex: true}, vec.Floats(x)), filepath.Join(t.TempDir(), "out.cf32")
	assert.Contains(t, deconv(t, "run", in, "-o", out).ok().stdout, "Locked:")
	assert.Less(t, residualOf(t, out, symbols).Residual, -28.0)
}

func TestRunTakesTheTextbookSettings(t *testing.T) {
	in, sent := distortedPAM(t, "in.f32", 30000)
	out := filepath.Join(t.TempDir(), "out.f32")
	deconv(t, "run", in, "-o", out, "--algo", "sig", "--taps", "12", "--window", "16", "--bandwidth", "0.3", "--step", "3e-4").ok()
	assert.Less(t, residualOf(t, out, sent).Residual, -18.0)
}

func TestRunOfflineWorksOnAPipeAndKeepsTime(t *testing.T) {
	in, sent := distortedPAM(t, "in.f32", 4200)
	raw, err := os.ReadFile(in)
	require.NoError(t, err)
	o := deconvWith(t.Context(), t, bytes.NewReader(raw), "run", "-", "--format", "f32", "--offline", "-o", "-").ok()
	assert.Contains(t, o.stderr, "Locked:")

	out := filepath.Join(t.TempDir(), "out.f32")
	require.NoError(t, os.WriteFile(out, []byte(o.stdout), 0o600))
	m := residualOf(t, out, sent)
	assert.Less(t, m.Residual, -29.0)
	assert.Equal(t, 1, m.Delay, "the channel's largest tap is its second")
}

func TestRunSavesAndAppliesAFilter(t *testing.T) {
	in, sent := distortedPAM(t, "in.wav", 4200)
	dir := t.TempDir()
	filter, fitted, again := filepath.Join(dir, "f.json"), filepath.Join(dir, "a.f32"), filepath.Join(dir, "b.f32")
	deconv(t, "run", in, "--offline", "--save-filter", filter, "-o", fitted).ok()

	deconv(t, "run", in, "--offline", "--filter", filter, "--freeze", "-o", again).ok()
	_, want := readRecording(t, fitted)
	_, got := readRecording(t, again)
	assert.True(t, slices.Equal(want, got))

	s := summaryOf[runSummary](deconv(t, "run", in, "--filter", filter, "--save-filter", filter, "-o", again, "--json"))
	assert.InDelta(t, 1, s.LockedShare, 0)
	assert.Less(t, residualOf(t, again, sent).Residual, -28.0)

	assert.Contains(t, deconv(t, "run", in, "--rate", "8k", "--filter", filter, "--json").ok().stderr, "was fitted at 48 kHz")
	deconv(t, "run", in, "--filter", filter, "--taps", "8", "--json").fails(exitUsage, "has 32 taps")
	deconv(t, "run", fitted, "--format", "cf32", "--filter", filter, "--json").fails(exitFailed, "f.json is for real samples")
	deconv(t, "run", in, "--filter", filter, "-o", filter, "--out-format", "f32").fails(exitUsage, "is the filter")
	require.NoError(t, os.Truncate(filter, 200))
	deconv(t, "run", in, "--filter", filter, "--json").fails(exitFailed, "f.json: the saved filter is damaged")
}

func TestRunSaysWhyNothingWasRecovered(t *testing.T) {
	_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Mixed, SNR: 30}, 20000)
	noise[5] = float32(math.NaN())
	_, pam := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}, 10000)
	for words, x := range map[string][]float32{
		"Gaussian noise":             noise,
		"taken as silence: 1 sample": noise,
		"the input is constant":      make([]float32, 2000),
		"needs --offline":            pam[:300],
		"where the output was 4-PAM": append(pam, make([]float32, 3000)...),
	} {
		said := deconv(t, "run", writeRecording(t, "in.f32", mono48k, x), "-o", os.DevNull).ok().stdout
		assert.Contains(t, said, words)
		assert.NotContains(t, said, "Locked:")
	}
}

func TestAFailedRunLeavesTheOutputAlone(t *testing.T) {
	in, _ := distortedPAM(t, "in.f32", 100)
	dir := t.TempDir()
	out := filepath.Join(dir, "out.f32")
	require.NoError(t, os.WriteFile(out, []byte("precious"), 0o600))
	for flags, words := range map[string]string{
		"--taps 0":              "--taps",
		"--taps 1e9":            "--taps",
		"--algo lms":            "choose one of auto, sig",
		"--step 0.1":            "--step is for --algo sig",
		"--algo sig --step NaN": "--step",
		"--algo sig --offline":  "leave out --algo",
		"--freeze":              "give --filter",
	} {
		deconv(t, append([]string{"run", in, "-o", out}, strings.Fields(flags)...)...).fails(exitUsage, words)
	}
	deconv(t, "run", in).fails(exitUsage, "name an output")
	deconv(t, "run", in, "-o", in).fails(exitUsage, "is the input")
	deconv(t, "run", in, "-o", out, "--save-filter", out).fails(exitUsage, "a file of its own")
	deconv(t, "run", in, "-o", out, "--offline").fails(exitFailed, "needs at least 128 samples")

	kept, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.Equal(t, "precious", string(kept))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestRunOpensTheEyeOfARealCapture(t *testing.T) {
	bits, err := os.ReadFile(check.SharedData(t, "serial/pcie_bits.txt"))
	require.NoError(t, err)
	var sent []float32
	for _, bit := range bytes.TrimSpace(bits) {
		sent = append(sent, 2*float32(bit-'0')-1)
	}
	out := filepath.Join(t.TempDir(), "out.f32")
	assert.True(t, summaryOf[runSummary](deconv(t, "run", check.SharedData(t, "serial/pcie_1sps.f32"), "-o", out, "--json")).Locked)
	assert.Less(t, residualOf(t, out, sent).Residual, -27.0)
}

func TestRunTellsAFaultyBearingFromAHealthyOne(t *testing.T) {
	if testing.Short() {
		t.Skip("too long for -short")
	}
	for name, faulty := range map[string]bool{"healthy_097_DE": false, "inner_169_BA": true} {
		in := check.SharedData(t, "bearing/cwru_"+name+".wav")
		s := summaryOf[runSummary](deconv(t, "run", in, "--offline", "--source", "impulsive", "--json"))
		assert.Equal(t, faulty, s.Locked, name)
	}
}
