package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// writeMixture writes two mixtures of 2-PAM and 4-PAM, and then a dead channel.
func writeMixture(t *testing.T) string {
	t.Helper()
	_, a := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Mixed, SNR: 30}, 16000)
	_, b := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Telephone, SNR: 30, Seed: 1}, 16000)
	var frames []float32
	for n := range a {
		frames = append(frames, a[n]+0.5*b[n], b[n]-0.4*a[n], 1)
	}
	return writeRecording(t, "mixture.wav", stream.Format{Rate: 48000, Channels: 3}, frames)
}

func TestRunSeparatesSourcesAndSavesTheirFilter(t *testing.T) {
	in, dir := writeMixture(t), t.TempDir()
	out, filter, labels := filepath.Join(dir, "out.wav"), filepath.Join(dir, "filter.json"), filepath.Join(dir, "labels.csv")
	s := summaryOf[runSummary](deconv(t, "run", in, "--sources", "2", "-o", out, "--save-filter", filter, "--decisions", labels,
		"--spectrum", filepath.Join(dir, "spectrum.csv"), "--json"))
	require.Len(t, s.Sources, 2)
	assert.ElementsMatch(t, []string{"2-PAM", "4-PAM"}, []string{s.Sources[0].Modulation, s.Sources[1].Modulation})
	assert.True(t, s.Sources[0].Locked && s.Sources[1].Locked)
	assert.Equal(t, []inputSummary{{"0", "useful"}, {"1", "useful"}, {"2", "dead"}}, s.Inputs)
	format, y := readRecording(t, out)
	assert.Equal(t, 2, format.Channels)
	assert.Len(t, y, 2*16000)
	assert.Equal(t, 16000, strings.Count(string(contentOf(t, labels)), ","))

	said := deconv(t, "run", in, "--filter", filter, "--freeze", "-o", out).ok().stdout
	assert.Regexp(t, `Locked: output 0 is .-PAM, SNR 2.*; output 1 is .-PAM, SNR 2`, said)
	assert.Contains(t, said, "Channel 2 is dead")
	deconv(t, "run", in, "--filter", filter, "--channel", "0", "--json").fails(exitUsage, "the filter is for 3 channels, not 1")
	deconv(t, "run", in, "--filter", filter, "--decisions", filepath.Join(dir, "a.bits")).fails(exitUsage, "packed bits hold")
}

func TestRunRefusesRegressorsThatMakeNoSense(t *testing.T) {
	in := writeMixture(t)
	for flags, words := range map[string]string{
		"--sources 4":                            "needs at least as many inputs",
		"--sources 2 --channel 1":                "gives 1 channel",
		"--sources 9":                            "at most 8",
		"--widely-linear":                        "needs I/Q samples",
		"--widely-linear --sps 4":                "needs I/Q samples",
		"--channel 0 --channel 1 --taps 300":     "600 taps in all",
		"--sources 2 --feedback":                 "for one source",
		"--sources 2 --reference prbs7":          "for one source",
		"--feedback --source impulsive":          "needs symbols",
		"--feedback --algo sig":                  "leave out --algo",
		"--reference prbs8":                      "prbs31",
		"--band 1k:5k --channel 0 --channel 1":   "one channel",
		"--band 1k:5k --decisions " + in + ".u8": "no symbols",
		strings.Repeat("--channel 0 ", 9):        "up to 8 channels",
	} {
		deconv(t, slices.Concat([]string{"run", in, "--json"}, strings.Fields(flags))...).fails(exitUsage, words)
	}
}

func TestRunSuggestsTheFlagThatHelps(t *testing.T) {
	check.Long(t)
	null := writeScene(t, synth.Scene{Source: synth.PAM(4), Channel: synth.Channel{B: []complex128{1, 0, 0, 0, 0, 0, 0, 0, 0.9}}, SNR: 30}, 30000)
	assert.Equal(t, []string{"--feedback"}, summaryOf[runSummary](deconv(t, "run", null, "--json", "--delay=32")).Suggestions)
	for _, flags := range [][]string{{"--delay=32", "--feedback"}, nil} {
		s := summaryOf[runSummary](deconv(t, append([]string{"run", null, "--json"}, flags...)...))
		assert.True(t, *s.Feedback && s.Modulation == "4-PAM" && s.Suggestions == nil, flags)
	}

	r, held := rand.New(rand.NewPCG(1, 2)), []uint8{}
	for range 5000 {
		held = append(held, slices.Repeat([]uint8{uint8(r.IntN(2))}, 4)...)
	}
	oversampled := writeScene(t, synth.Scene{Source: repeating(constellation.PAM2, held), Channel: synth.Channel{B: []complex128{1}}, SNR: 30}, len(held))
	assert.Equal(t, []string{"--sps"}, summaryOf[runSummary](deconv(t, "run", oversampled, "--json")).Suggestions)

	_, x := synth.Make[complex64](synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 30}, 20000)
	for n, z := range x {
		x[n] = complex(1.1*real(z), 0.9*imag(z))
	}
	image := writeRecording(t, "image.cf32", stream.Format{Channels: 1, Complex: true}, vec.Floats(x))
	assert.Equal(t, []string{"--widely-linear"}, summaryOf[runSummary](deconv(t, "run", image, "--json")).Suggestions)
	s := summaryOf[runSummary](deconv(t, "run", image, "--json", "--widely-linear"))
	assert.InDelta(t, -20, *s.ImageDB, 1)
	assert.Greater(t, *s.SNR, 28.0)
}

// repeating returns a source that sends the points of some labels over and over.
func repeating(a constellation.Alphabet, labels []uint8) synth.Source {
	n := 0
	return func(*rand.Rand) complex128 {
		n++
		return complex128(a.Points()[labels[n%len(labels)]])
	}
}

func TestAReferenceIsReadHoweverItWasSaved(t *testing.T) {
	bits, dir := make([]uint8, 127), t.TempDir()
	constellation.PRBS7.Fill(bits)
	in := writeScene(t, synth.Scene{Source: repeating(constellation.PAM2, bits), Channel: synth.Mixed, SNR: 25}, 4000)
	each := func(format string, level func(uint8) int) (text string) {
		for _, bit := range bits {
			text += fmt.Sprintf(format, level(bit))
		}
		return text
	}
	plain, signed := func(b uint8) int { return int(b) }, func(b uint8) int { return 2*int(b) - 1 }
	digits := each("%d", plain)
	references := []string{"prbs7", "PRBS-7"}
	for name, text := range map[string]string{
		"column.txt": each("%d\n", plain), "titled.csv": "level\r\n" + each("%d.0\r\n", signed), "row.csv": each("%d,", signed),
		"spaced.txt": each("%d ", plain), "digits.txt": "\uFEFF" + digits + "\n", "lines": digits[:64] + "\r\n" + digits[64:], "bytes.u8": string(bits),
	} {
		references = append(references, filepath.Join(dir, name))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for _, reference := range references {
		s := summaryOf[runSummary](deconv(t, "run", in, "--reference", reference, "--json"))
		assert.True(t, s.Locked && s.Reference.Found && s.Reference.Errors == 0 && s.Reference.Symbols > 2500, reference)
		assert.False(t, s.PRBS.Inverted, reference)
	}

	s := summaryOf[runSummary](deconv(t, "run", in, "--reference", "prbs9", "--json"))
	assert.False(t, s.Locked || s.Reference.Found)
	assert.Contains(t, s.Verdict, "the reference is not found")
	column := filepath.Join(dir, "column.txt")
	deconv(t, "run", in, "--reference", column, "--decisions", column).fails(exitUsage, "is the reference")
	deconv(t, "run", in, "--json", "--reference", filepath.Join(dir, "none.csv")).fails(exitFailed, "none.csv")
	deconv(t, "run", in, "--json", "--reference", writeMixture(t)).fails(exitFailed, "has 3 channels")
	deconv(t, "run", in, "--json", "--reference", writeRecording(t, "flat.f32", stream.Format{Channels: 1}, make([]float32, 9))).fails(exitFailed, "is constant")
}

func TestAnIQReferenceIsPointsOrLabels(t *testing.T) {
	r, labels, table := rand.New(rand.NewPCG(1, 2)), make([]uint8, 500), "I,Q\n"
	for i := range labels {
		labels[i] = uint8(r.IntN(16))
		table += fmt.Sprintf("%g,%g\n", real(constellation.QAM16.Points()[labels[i]]), imag(constellation.QAM16.Points()[labels[i]]))
	}
	_, x := synth.Make[complex64](synth.Scene{Source: repeating(constellation.QAM16, labels), Channel: synth.Multipath, SNR: 30}, 5000)
	in := writeRecording(t, "in.cf32", stream.Format{Channels: 1, Complex: true}, vec.Floats(x))
	require.NoError(t, os.WriteFile(in+".csv", []byte(table), 0o600))
	require.NoError(t, os.WriteFile(in+".u8", labels, 0o600))
	for _, flags := range [][]string{{in + ".csv"}, {in + ".u8", "--modulation", "16qam"}} {
		s := summaryOf[runSummary](deconv(t, append([]string{"run", in, "--json", "--decisions", in + ".out.u8", "--reference"}, flags...)...))
		assert.True(t, s.Locked && s.Reference.Errors == 0)
		assert.Contains(t, string(contentOf(t, in+".out.u8")), string(labels), "with no rotation left open")
	}
	deconv(t, "run", in, "--json", "--reference", in+".u8", "--modulation", "qpsk").fails(exitFailed, "no label of QPSK")
}

func TestAReferenceOfBytesIsGrayCoded(t *testing.T) {
	r, labels := rand.New(rand.NewPCG(1, 2)), make([]uint8, 500)
	for i := range labels {
		labels[i] = uint8(r.IntN(4))
	}
	in := writeScene(t, synth.Scene{Source: repeating(constellation.PAM4, labels), Channel: synth.Mixed, SNR: 30}, 5000)
	require.NoError(t, os.WriteFile(in+".u8", labels, 0o600))
	s := summaryOf[runSummary](deconv(t, "run", in, "--json", "--reference", in+".u8", "--modulation", "4pam"))
	assert.True(t, s.Locked && s.Reference.Errors == 0)
}

func TestRunBoundsTheDelayAndSaysWhatThatCosts(t *testing.T) {
	allPass := synth.Channel{B: []complex128{-0.5, 1}, A: []complex128{-0.5}}
	_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: allPass, SNR: 30}, 8000)
	in, out := writeRecording(t, "in.wav", stream.Format{Rate: 48000, Channels: 1}, x), filepath.Join(t.TempDir(), "out.f32")

	s := summaryOf[runSummary](deconv(t, "run", in, "--delay", "10", "--json"))
	assert.Equal(t, 10, s.Delay)
	assert.Less(t, *s.DelayCostDB, 1.0)
	assert.Contains(t, deconv(t, "run", in, "--delay", "1", "-o", out).ok().stdout, "needs a longer --delay")
	deconv(t, "run", in, "--delay", "4", "--sps", "8", "--json").fails(exitUsage, "clock recovery alone")
	deconv(t, "run", in, "--delay", "40", "--sps", "8", "--carrier", "--json").fails(exitUsage, "give --delay at least that")
	deconv(t, "run", in, "--delay", "400", "--auto", "--json").fails(exitUsage, "--delay cannot be kept")
}
