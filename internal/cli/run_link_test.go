package cli

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// linkOutcome is the part of the JSON that these tests read.
type linkOutcome struct {
	Locked           bool
	Outputs          int
	ClockLocked      bool    `json:"clock_locked"`
	SamplesPerSymbol float64 `json:"samples_per_symbol"`
	SymbolRate       float64 `json:"symbol_rate"`
	CarrierLocked    bool    `json:"carrier_locked"`
	CarrierOffset    float64 `json:"carrier_offset"`
	Symmetry         int
}

// writeWire writes 4-PAM at 9,600 baud plus 300 ppm.
func writeWire(t *testing.T, rate float64, symbols int) (sent []float32, path string) {
	t.Helper()
	l := synth.Link{Source: synth.PAM(4), Echoes: synth.Stub, SamplesPerSymbol: rate / 9600, PPM: 300, SNR: 30, Seed: uint64(rate)}
	sent, x := synth.MakeLink[float32](l, symbols)
	return sent, writeRecording(t, "wire.wav", stream.Format{Rate: rate, Channels: 1}, x)
}

func TestRunWithBaudWritesSymbolsAtTheirRate(t *testing.T) {
	check.Long(t)
	sent, in := writeWire(t, 44100, 15_000)
	out := filepath.Join(t.TempDir(), "out.wav")
	s := summaryOf[linkOutcome](deconv(t, "run", in, "-o", out, "--baud", "9.6k", "--json"))
	format, y := readRecording(t, out)
	assert.InDelta(t, 9600, format.Rate, 0)
	assert.Len(t, y, s.Outputs)
	assert.Less(t, synth.Score(sent, y, 10_000, 14_900, 50).Residual, -29.0)
	assert.True(t, s.Locked && s.ClockLocked)
	assert.InDelta(t, 9602.88, s.SymbolRate, 0.05)

	assert.Regexp(t, `symbol rate was 9\.602\d+ kBd`, deconv(t, "run", in, "-o", out, "--sps", "4.59375").ok().stdout)
	assert.Regexp(t, `no symbol clock is found near the stated rate.*\n.*try --baud 960`, deconv(t, "run", in, "-o", out, "--baud", "7000").ok().stdout)
	assert.NotContains(t, deconv(t, "run", in, "--json").ok().stdout, `"symbol_rate"`)
}

func TestRunOfflineOnALinkFromAPipe(t *testing.T) {
	l := synth.Link{Source: synth.QAM(16), Echoes: synth.Radio, SamplesPerSymbol: 3, PPM: 4000, Carrier: -0.003, SNR: 30}
	sent, x := synth.MakeLink[complex64](l, 6000)
	pipe, err := binary.Append(nil, binary.LittleEndian, x)
	require.NoError(t, err)
	out := filepath.Join(t.TempDir(), "out.cf32")
	s := summaryOf[linkOutcome](deconvWith(t.Context(), t, bytes.NewReader(pipe),
		"run", "-", "--format", "cf32", "-o", out, "--sps", "3", "--carrier", "--offline", "--json"))
	_, y := readRecording(t, out)
	assert.InDelta(t, len(sent), len(y)/2, 1)
	assert.Less(t, synth.Score(sent, vec.Samples[complex64](y), 20, 5980, 10).Residual, -29.0)
	assert.True(t, s.Locked && s.ClockLocked && s.CarrierLocked)
	assert.InDelta(t, 3/1.004, s.SamplesPerSymbol, 3e-5)
	assert.InDelta(t, l.Carrier, s.CarrierOffset, 1e-5)
	assert.Equal(t, 4, s.Symmetry)
}

func TestRunWithCarrierAlone(t *testing.T) {
	sent, x := synth.Make[complex64](synth.Scene{Source: synth.QAM(4), Channel: synth.Multipath, SNR: 30}, 6000)
	turn := complex64(1)
	for n := range x {
		x[n], turn = x[n]*turn, turn*complex(0.99995, 0.01)
	}
	in := writeRecording(t, "in.cf32", stream.Format{Channels: 1, Complex: true}, vec.Floats(x))
	out := filepath.Join(t.TempDir(), "out.cf32")
	for _, mode := range []string{"--offline=false", "--offline"} {
		assert.Contains(t, deconv(t, "run", in, "-o", out, "--carrier", mode).ok().stdout, "0.00159 cycles a symbol")
		_, y := readRecording(t, out)
		require.Len(t, y, 2*len(x))
		assert.Less(t, synth.Score(sent, vec.Samples[complex64](y), 4000, 5900, 50).Residual, -25.0, mode)
	}
}

// The filter alone says that the input is a link, and what its symbol rate is.
func TestRunWithALinksSavedFilter(t *testing.T) {
	_, desk := writeWire(t, 48000, 4000)
	filter, out := filepath.Join(t.TempDir(), "link.json"), filepath.Join(t.TempDir(), "out.wav")
	deconv(t, "run", desk, "--baud", "9600", "--offline", "--save-filter", filter).ok()

	sent, field := writeWire(t, 32000, 3000)
	for _, mode := range []string{"--offline=false", "--offline"} {
		assert.Empty(t, deconv(t, "run", field, "-o", out, "--filter", filter, "--freeze", mode).ok().stderr)
		format, y := readRecording(t, out)
		assert.InDelta(t, 9600, format.Rate, 0)
		assert.Less(t, synth.Score(sent, y, 800, 2900, 50).Residual, -27.0, mode)
	}
	deconv(t, "run", field, "-o", out, "--filter", filter, "--algo", "sig").fails(exitUsage, "leave out --algo")
}

func TestRunRefusesWhatIsNoLink(t *testing.T) {
	_, wav := writeWire(t, 48000, 1000)
	raw := writeRecording(t, "in.f32", stream.Format{Channels: 1}, make([]float32, 100))
	plain, out := filepath.Join(t.TempDir(), "plain.json"), filepath.Join(t.TempDir(), "out.f32")
	deconv(t, "run", wav, "--save-filter", plain).ok()
	for words, args := range map[string][]string{
		"states none; give --rate":       {raw, "--baud", "9600"},
		"at least 1.5 samples a symbol":  {raw, "--sps", "1.4"},
		"40 kBd at 48 kHz gives 1.2":     {wav, "--baud", "40k"},
		"100,000 samples a symbol":       {wav, "--baud", "0.1"},
		"must be above 0":                {wav, "--sps", "0"},
		"not both":                       {wav, "--sps", "5", "--baud", "9600"},
		"--carrier needs I/Q":            {wav, "--carrier"},
		"do not work with --algo sig":    {wav, "--sps", "5", "--algo", "sig"},
		"made without --sps or --baud, ": {wav, "--sps", "5", "--filter", plain},
	} {
		deconv(t, append([]string{"run", "-o", out}, args...)...).fails(exitUsage, words)
	}
	deconv(t, "run", raw, "-o", out, "--sps", "5", "--offline").fails(exitFailed, "at least 66 symbols")
	assert.NoFileExists(t, out)
}

func TestRunRecoversRealSerialLinks(t *testing.T) {
	for name, sps := range map[string]string{"pcie": "16", "10gbaser_1": "3.87879"} {
		bits, err := os.ReadFile(check.SharedData(t, "serial/"+name+"_bits.txt"))
		require.NoError(t, err)
		var sent []float32
		for _, bit := range bytes.TrimSpace(bits) {
			sent = append(sent, float32(bit-'0'))
		}
		out := filepath.Join(t.TempDir(), "out.f32")
		deconv(t, "run", check.SharedData(t, "serial/"+name+"_raw_40GSps.f32"), "-o", out, "--sps", sps).ok()
		_, y := readRecording(t, out)
		assert.Less(t, synth.Score(sent, y, 10_000, 49_000, 200).Residual, -27.0, name)
	}
}

func TestRunRecoversSatelliteFrames(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	for name, frames := range map[string]int{"aalto1": 1, "az02": 1, "irazu": 1, "ops_sat": 1, "tigrisat": 4, "ubakusat": 1} {
		out := filepath.Join(t.TempDir(), "out.f32")
		deconv(t, "run", check.SharedData(t, "satellite/"+name+".wav"), "-o", out, "--baud", "9600", "--offline").ok()
		_, y := readRecording(t, out)
		assert.Equal(t, frames, countPackets(y), name)
	}
}

// countPackets counts the AX.25 frames with a good checksum in G3RUH symbols.
func countPackets(symbols []float32) (packets int) {
	var line, recent uint32 // the latest symbols, and the latest bits
	var frame []uint32
	for _, v := range symbols {
		line <<= 1
		if v > 0 {
			line |= 1
		}
		plain := line ^ line>>12 ^ line>>17
		bit := ^(plain ^ plain>>1) & 1 // a change of level is a 0
		recent = recent<<1 | bit
		switch {
		case recent&0xff == 0x7e: // a flag, of which 7 bits are in the frame
			sum := uint32(0xffff)
			for _, b := range frame[:max(len(frame)-7, 0)] {
				sum = sum>>1 ^ (sum^b)&1*0x8408
			}
			if len(frame) > 17*8 && sum == 0xf0b8 {
				packets++
			}
			frame = frame[:0]
		case recent&0x3f != 0x3e: // not a stuffed 0
			frame = append(frame, bit)
		}
	}
	return packets
}
