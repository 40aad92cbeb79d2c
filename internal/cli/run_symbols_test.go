package cli

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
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
	"github.com/deconv/deconv/stream"
)

// writeScene writes a real scene at 48 kHz.
func writeScene(t *testing.T, scene synth.Scene, n int) string {
	t.Helper()
	_, x := synth.Make[float32](scene, n)
	return writeRecording(t, "in.wav", stream.Format{Rate: 48000, Channels: 1}, x)
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func TestDecisionsOnRealCapturesAreTheKnownBits(t *testing.T) {
	check.Long(t)
	for _, c := range []struct{ name, sps string }{{"pcie", "16"}, {"10gbaser_1", "3.87879"}} {
		known := bytes.TrimSpace(contentOf(t, check.SharedData(t, "serial/"+c.name+"_bits.txt")))
		raw, sampled := check.SharedData(t, "serial/"+c.name+"_raw_40GSps.f32"), check.SharedData(t, "serial/"+c.name+"_1sps.f32")
		for _, args := range [][]string{{sampled}, {sampled, "--offline"}, {raw, "--sps", c.sps}, {raw, "--sps", c.sps, "--offline"}} {
			path := filepath.Join(t.TempDir(), "bits.txt")
			s := summaryOf[runSummary](deconv(t, slices.Concat([]string{"run", "--decisions", path, "--json"}, args)...))
			assert.Equal(t, "2-PAM", s.Modulation)
			got := strings.ReplaceAll(string(contentOf(t, path)), "\n", "")
			require.Len(t, got, int(s.Outputs))

			const edge = 32 // symbols at each end, which the known bits lack
			locked := got[max(int((1-s.LockedShare)*float64(len(got))), edge) : len(got)-edge]
			inverted := strings.NewReplacer("0", "1", "1", "0").Replace(locked)
			assert.Greater(t, len(locked), 45_000)
			assert.True(t, bytes.Contains(known, []byte(locked)) || bytes.Contains(known, []byte(inverted)), args)
		}
	}
}

func TestDecisionsComeInThreeFormats(t *testing.T) {
	in, dir := writeScene(t, synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}, 8000), t.TempDir()
	written := func(name string, flags ...string) []byte {
		deconv(t, append([]string{"run", in, "--decisions", filepath.Join(dir, name)}, flags...)...).ok()
		return contentOf(t, filepath.Join(dir, name))
	}
	labels := written("a.U8")
	require.Len(t, labels, 8000)
	var text, packed []byte
	for four := range slices.Chunk(labels, 4) {
		packed = append(packed, four[0]<<6|four[1]<<4|four[2]<<2|four[3])
		text = append(text, '0'+four[0], '\n', '0'+four[1], '\n', '0'+four[2], '\n', '0'+four[3], '\n')
	}
	assert.Equal(t, text, written("a.csv"))
	assert.Equal(t, packed, written("a.bits"))
	assert.Equal(t, packed, written("a.u8", "--decisions-format", "bits"))
	o := deconv(t, "run", in, "--decisions", "-").ok()
	assert.Equal(t, string(text), o.stdout)
	assert.Contains(t, o.stderr, "Locked: the output is 4-PAM")

	deconv(t, "run", in, "--decisions", in).fails(exitUsage, "is the input")
	deconv(t, "run", in, "--decisions", "-", "-o", "-").fails(exitUsage, "named twice")
	deconv(t, "run", in, "--json", "--decisions-format", "u8").fails(exitUsage, "needs --decisions")
}

func TestSoftBitsComeAsFloatsOrAsEighthsOfANat(t *testing.T) {
	in, dir := writeScene(t, synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 19}, 12_000), t.TempDir()
	written := func(flag, name string) []byte {
		deconv(t, "run", in, flag, filepath.Join(dir, name)).ok()
		return contentOf(t, filepath.Join(dir, name))
	}
	labels, steps, odds := written("--decisions", "a.u8"), written("--soft", "a.S8"), make([]float32, 2*12_000)
	_, err := binary.Decode(written("--soft", "a.f32"), binary.LittleEndian, odds)
	require.NoError(t, err)
	require.Len(t, steps, len(odds))
	var unsure int
	for n, v := range odds {
		require.InDelta(t, max(-127, min(8*v, 127)), int8(steps[n]), 0.5)
		if math.Abs(float64(v)) > 1 {
			require.Equal(t, v < 0, labels[n/2]>>(1-n%2)&1 == 1)
		} else {
			unsure++
		}
	}
	assert.Less(t, unsure, len(odds)/5)
	deconv(t, "run", in, "--soft", filepath.Join(dir, "a.wav")).fails(exitUsage, ".f32 or .s8")
}

func TestRunCountsTheErrorsInAPRBS(t *testing.T) {
	bits, n := make([]uint8, 30000), 0
	constellation.PRBS11.Fill(bits)
	bits[20000] ^= 1
	bits[25000] ^= 1
	in := writeScene(t, synth.Scene{Channel: synth.Mixed, SNR: 30, Source: func(*rand.Rand) complex128 {
		n++
		return complex(2*float64(bits[n%len(bits)])-1, 0)
	}}, len(bits)-1000)
	s := summaryOf[runSummary](deconv(t, "run", in, "--json")).PRBS
	require.NotNil(t, s)
	assert.Equal(t, prbsSummary{Order: 11, Inverted: s.Inverted, Bits: s.Bits, Errors: 2, BitErrorRate: 2 / float64(s.Bits)}, *s)
	assert.Greater(t, s.Bits, int64(24000))
	assert.Regexp(t, `The bits are PRBS11(, inverted)?, with 2 errors in [\d,]+ bits: a bit error rate of`, deconv(t, "run", in, "-o", in+".f32").ok().stdout)
}

func TestModulationIsOnlyAHint(t *testing.T) {
	check.Long(t)
	closed := writeScene(t, synth.Scene{Source: synth.PAM(8), Channel: synth.Mixed, SNR: 15}, 60000)
	s := summaryOf[runSummary](deconv(t, "run", closed, "--json"))
	assert.Zero(t, s.symbolsSummary)
	s = summaryOf[runSummary](deconv(t, "run", closed, "--json", "--modulation", "pam8"))
	assert.True(t, s.ModulationAssumed)
	assert.InDelta(t, 14.8, *s.SNR, 1)
	assert.Contains(t, s.Verdict, "taken to be 8-PAM")

	open, labels := writeScene(t, synth.Scene{Source: synth.PAM(2), Channel: synth.Mixed, SNR: 20}, 9000), filepath.Join(t.TempDir(), "a.u8")
	assert.Contains(t, deconv(t, "run", open, "--decisions", labels, "--modulation", "4-PAM").ok().stdout, "fit 2-PAM better than the 4-PAM")
	assert.Contains(t, deconv(t, "run", closed, "--decisions", labels).ok().stderr, "decisions are only a guess")
	deconv(t, "run", open, "--json", "--modulation", "qam32").fails(exitUsage, "16-QAM")
	deconv(t, "run", open, "--json", "--modulation", "qpsk").fails(exitUsage, "needs an I/Q output")
}

func TestSaveChannelWritesBothResponses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "channel.csv")
	echo := synth.Channel{B: []complex128{0.8, 0, 0.6}}
	deconv(t, "run", writeScene(t, synth.Scene{Source: synth.PAM(2), Channel: echo, SNR: 30}, 20000), "--save-channel", path).ok()
	header, rows := outcome{t: t, stdout: string(contentOf(t, path))}.table()
	assert.Equal(t, []string{"time", "impulse", "impulse_imag", "frequency", "gain_db", "phase_deg", "input", "output"}, header)
	require.Len(t, rows, 65)
	assert.InDeltaSlice(t, []float64{0, 0.8, 0, 12000, -14}, rows[32][:5], 0.3)
	assert.InDeltaSlice(t, []float64{2, 0.6}, []float64{rows[34][0] * 48000, rows[34][1]}, 0.01)
	assert.InDeltaSlice(t, []float64{24000, 2.92}, rows[64][3:5], 0.1)

	noise := writeScene(t, synth.Scene{Source: synth.Gaussian, Channel: echo, SNR: 30}, 20000)
	before := contentOf(t, path)
	assert.Contains(t, deconv(t, "run", noise, "--save-channel", path).ok().stderr, "is not written")
	assert.Equal(t, before, contentOf(t, path))
}

func TestLiveStatusNamesTheSymbols(t *testing.T) {
	in := writeScene(t, synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}, 20000)
	lines := strings.Split(strings.TrimSpace(deconv(t, "run", in, "--realtime", "--rate", "100k", "--status-json", "--json").ok().stderr), "\n")
	var s symbolsSummary
	require.NoError(t, json.Unmarshal([]byte(lines[len(lines)-1]), &s))
	assert.Equal(t, "4-PAM", s.Modulation)
	assert.InDelta(t, 29, *s.SNR, 2)
	assert.InDelta(t, 4, *s.SNRBefore, 1)
	assert.Len(t, s.Eyes, 3)
}
