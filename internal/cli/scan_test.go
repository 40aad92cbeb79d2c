package cli

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/report"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// sharedBandFile returns the path of the demo's capture of a shared band.
func sharedBandFile(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, newDemoBand().write(dir))
	return filepath.Join(dir, demoBurstFile)
}

func burstLines(t *testing.T, o outcome) (lines []burstLine) {
	t.Helper()
	for text := range strings.Lines(o.ok().stdout) {
		var line burstLine
		require.NoError(t, json.Unmarshal([]byte(text), &line))
		lines = append(lines, line)
	}
	return lines
}

var sharedBandHex = "aaaaaa" + hex.EncodeToString([]byte(synth.SharedBandText)) + "01"

func TestScanPrintsARowForEachBurst(t *testing.T) {
	o := deconv(t, "scan", sharedBandFile(t), "--rate", "1M").ok()
	rows := strings.Split(strings.TrimSpace(o.stdout), "\n")
	require.Len(t, rows, 1+8)
	assert.Equal(t, []string{"time/s", "length/ms", "centre/Hz", "rate/Bd", "modulation", "SNR/dB", "bits"}, strings.Fields(rows[0]))
	assert.Regexp(t, `^ +0\.0120\d\d +16\.6\d +1[45]\d{4} +4[78]\d\d\.\d  2-FSK +\d\d\.\d  `+sharedBandHex+`$`, rows[1])
	assert.Contains(t, o.stdout, "not locked")
	assert.Contains(t, o.stderr, "Read 7 of 8 bursts")
}

func TestScanGivesALineOfJSONForEachBurstOfAPipe(t *testing.T) {
	data, err := os.ReadFile(sharedBandFile(t))
	require.NoError(t, err)
	for _, live := range [][]string{nil, {"--live"}} {
		args := append([]string{"scan", "-", "--format", "cu8", "--rate", "1M", "--json", "--band", "-100k:200k"}, live...)
		lines := burstLines(t, deconvWith(t.Context(), t, bytes.NewReader(data), args...))
		require.Len(t, lines, 3)
		for i, want := range []burstLine{
			{Start: 12_000, Center: 150e3, SymbolRate: 4800, Kind: "fm", Modulation: "2-PAM"},
			{Start: 50_000, Center: -80e3, SymbolRate: 2000, Kind: "ook", Modulation: "2-PAM"},
			{Start: 112_000, Center: 80e3, SymbolRate: 19200, Kind: "linear", Modulation: "BPSK"},
		} {
			got := lines[i]
			assert.True(t, got.Locked)
			assert.Equal(t, want.Kind+want.Modulation, got.Kind+got.Modulation)
			assert.InDelta(t, want.Start, got.Start, 150)
			assert.InDelta(t, want.Center, got.Center, 100)
			assert.InEpsilon(t, want.SymbolRate, got.SymbolRate, 2e-3)
			assert.Len(t, got.Labels, 4*len(got.Hex))
		}
		assert.Equal(t, sharedBandHex, lines[1].Hex)
	}
}

func TestScanOfNothingGivesNoRows(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "empty.cu8")
	require.NoError(t, os.WriteFile(empty, nil, 0o666))
	silent := writeRecording(t, "silent.cf32", stream.Format{Channels: 1, Complex: true}, make([]float32, 20_000))
	assert.Empty(t, deconv(t, "scan", empty).ok().stdout)
	assert.Empty(t, deconv(t, "scan", silent, "--json").ok().stdout)
}

func TestScanMarksTheBurstsInSigMF(t *testing.T) {
	in, out := sharedBandFile(t), filepath.Join(t.TempDir(), "marked.sigmf-meta")
	lines := burstLines(t, deconv(t, "scan", in, "--rate", "1M", "--json", "-o", out))

	text, err := os.ReadFile(out)
	require.NoError(t, err)
	var meta struct {
		Annotations []struct {
			Start   int64   `json:"core:sample_start"`
			Count   int64   `json:"core:sample_count"`
			Low     float64 `json:"core:freq_lower_edge"`
			High    float64 `json:"core:freq_upper_edge"`
			Label   string  `json:"core:label"`
			Comment string  `json:"core:comment"`
		} `json:"annotations"`
	}
	require.NoError(t, json.Unmarshal(text, &meta))
	require.Len(t, meta.Annotations, len(lines))
	first := meta.Annotations[0]
	assert.Equal(t, []int64{lines[0].Start, lines[0].End}, []int64{first.Start, first.Start + first.Count})
	assert.InDelta(t, 150e3, (first.Low+first.High)/2, 100)
	assert.Equal(t, "2-FSK", first.Label)
	assert.Contains(t, first.Comment, sharedBandHex)

	_, before := readRecording(t, in)
	_, after := readRecording(t, out)
	assert.Equal(t, before, after)
	data, err := os.Stat(strings.TrimSuffix(out, "meta") + "data")
	require.NoError(t, err)
	assert.Equal(t, int64(len(before)), data.Size(), "a byte for each value, as in the capture")
}

func TestScanDrawsAReport(t *testing.T) {
	if !report.Available {
		t.Skip("this build has no plots")
	}
	page := filepath.Join(t.TempDir(), "scan.html")
	deconv(t, "scan", sharedBandFile(t), "--rate", "1M", "--report", page).ok()
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	assert.Equal(t, 1+7, strings.Count(string(text), "<svg "), "the spectrogram, and each burst that was read")
	assert.Contains(t, string(text), sharedBandHex)
}

func TestScanGivesTheCommandForASignalThatIsTooLong(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	x := synth.Noise(r, 200_000)
	long := synth.Packet{SamplesPerSymbol: 10, Center: 0.2, RollOff: 0.35, SNR: 20}
	for range len(x) / 10 {
		long.Symbols = append(long.Symbols, synth.PSK(4)(r))
	}
	long.AddTo(x)
	in := writeRecording(t, "link.cf32", stream.Format{Channels: 1, Complex: true}, vec.Floats(x))

	lines := burstLines(t, deconv(t, "scan", in, "--rate", "1M", "--json"))
	require.Len(t, lines, 1)
	assert.False(t, lines[0].Locked)
	command := strings.Fields(lines[0].Command)
	require.Equal(t, []string{"deconv", "run"}, command[:2])
	command[len(command)-1] = filepath.Join(t.TempDir(), "symbols.npy")
	assert.Contains(t, deconv(t, command[1:]...).ok().stdout, "QPSK")
}

func TestScanRefusesWhatMakesNoSense(t *testing.T) {
	in := sharedBandFile(t)
	deconv(t, "scan", in, "-o", filepath.Join(t.TempDir(), "bits.wav")).fails(exitUsage, ".sigmf-meta")
	deconv(t, "scan", in, "--center", "150k").fails(exitUsage, "give --rate")
	deconv(t, "scan", in, "--rate", "1M", "--center", "433.92M").fails(exitUsage, "from the middle of the capture")
}
