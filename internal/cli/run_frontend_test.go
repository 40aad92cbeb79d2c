package cli

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/report"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// searchOutcome is the part of the JSON that these tests read.
type searchOutcome struct {
	linkOutcome
	SignalFound  bool `json:"signal_found"`
	Center       float64
	CarrierTrack [][2]float64 `json:"carrier_track"`
}

var soundCard = stream.Format{Rate: 12000, Channels: 1}

// writeAudio writes QPSK at 1,200 baud on a carrier of 1,800 Hz.
func writeAudio(t *testing.T) string {
	t.Helper()
	_, x := synth.MakeLink[float32](synth.Link{Source: synth.QAM(4), Echoes: synth.Radio, SamplesPerSymbol: 10, Carrier: 1.5, SNR: 20}, 5000)
	return writeRecording(t, "a pass.wav", soundCard, x)
}

func TestRunTakesAnRTLSDRPipeToSymbols(t *testing.T) {
	sent, capture := synth.RTLSDR(synth.QAM(4), 4000)
	out := filepath.Join(t.TempDir(), "out.cf32")
	s := summaryOf[searchOutcome](deconvWith(t.Context(), t, bytes.NewReader(capture),
		"run", "-", "--format", "cu8", "--rate", "2.4M", "--baud", "auto", "--carrier", "-o", out, "--json"))
	assert.True(t, s.Locked && s.SignalFound)
	assert.InDelta(t, synth.RTLSDRBaud, s.SymbolRate, 2)
	assert.InDelta(t, synth.RTLSDRCenter, s.Center, 2)
	assert.NotEmpty(t, s.CarrierTrack)
	_, y := readRecording(t, out)
	assert.Less(t, synth.Score(sent, vec.Samples[complex64](y), 2000, 3900, 50).Residual, -18.0)
}

func TestSurveysCommandLocksAndItsFilterRunsAlone(t *testing.T) {
	in := writeAudio(t)
	t.Chdir(t.TempDir())
	found := summaryOf[struct{ Signals []surveyedSignal }](deconv(t, "info", in, "--survey", "--json")).Signals
	require.Len(t, found, 1)
	assert.True(t, found[0].Locks)
	assert.InDelta(t, 1800, found[0].Center, 2)
	flags, ok := strings.CutPrefix(found[0].Command, "deconv run '"+in+"' ")
	require.True(t, ok, found[0].Command)
	assert.True(t, summaryOf[searchOutcome](deconv(t, append([]string{"run", in, "--json", "--save-filter", "f.json"}, strings.Fields(flags)...)...)).Locked)

	again := summaryOf[searchOutcome](deconv(t, "run", in, "--filter", "f.json", "--freeze", "--json"))
	assert.True(t, again.Locked && again.CarrierLocked)
	assert.InDelta(t, 1800, again.Center, 1)
}

func TestAutoNamesFlagsThatSkipTheSearchAndItsFilterRunsAlone(t *testing.T) {
	check.Long(t)
	in := writeAudio(t)
	t.Chdir(t.TempDir())
	said := deconv(t, "run", in, "--auto", "--decisions", "bits.u8", "--save-filter", "f.json").ok().stdout
	flags := regexp.MustCompile(`It found PSK or QAM; (.*) in place of --auto`).FindStringSubmatch(said)
	require.NotNil(t, flags, said)
	for _, flags := range [][]string{strings.Fields(flags[1]), {"--filter", "f.json"}, {"--auto", "--filter", "f.json"}} {
		s := summaryOf[runSummary](deconv(t, append([]string{"run", in, "--json"}, flags...)...))
		assert.True(t, s.Locked, flags)
		assert.Equal(t, "linear", s.Kind, flags)
		assert.InDelta(t, 1800, *s.Center, 2, flags)
	}
	deconv(t, "run", in, "--auto", "-o", "real.f32").fails(exitUsage, ".wav or .npy")
	assert.NoFileExists(t, "real.f32")
}

func TestAutoSaysThatThereIsNoSignal(t *testing.T) {
	_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Resonance, SNR: 20}, 20_000)
	in := writeRecording(t, "noise.wav", soundCard, noise)
	for _, mode := range [][]string{{"-o", filepath.Join(t.TempDir(), "y.cf32")}, {"--offline"}} {
		s := summaryOf[runSummary](deconv(t, append([]string{"run", in, "--auto", "--json"}, mode...)...))
		assert.False(t, s.Locked || *s.SignalFound, mode)
	}
}

func TestSurveyTriesPairsAsIAndQ(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many searches")
	}
	stereo := stream.Format{Rate: 48000, Channels: 2}
	_, x := synth.MakeLink[complex64](synth.Link{Source: synth.QAM(4), SamplesPerSymbol: 8, Carrier: -1.3, SNR: 20}, 2000)
	assert.Contains(t, deconv(t, "info", writeRecording(t, "iq.wav", stereo, vec.Floats(x)), "--survey").ok().stdout, "--iq --auto")

	for i, v := range x { // the same audio on both channels
		x[i] = complex(real(v), real(v))
	}
	assert.NotContains(t, deconv(t, "info", writeRecording(t, "audio.wav", stereo, vec.Floats(x)), "--survey").ok().stdout, "--iq")
}

func TestSurveyDoesNotVouchForAMachine(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many searches")
	}
	x := synth.Machine{Rate: soundCard.Rate, Shaft: 30, Tones: 1, Order: 3.58, Impact: 8}.Record(3)
	in := writeRecording(t, "pump.wav", soundCard, x)
	assert.NotContains(t, deconv(t, "info", in, "--survey").ok().stdout, "It holds")
	assert.NotContains(t, deconv(t, "run", in, "--json").ok().stdout, "seen_symbol_rate")
}

func TestARunWithTheWrongFlagsNamesTheRightOnes(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many searches")
	}
	in, out := writeAudio(t), filepath.Join(t.TempDir(), "out.f32")
	for _, flags := range []string{"", "--baud 1200", "--baud 2400 --carrier"} {
		said := deconv(t, append([]string{"run", in, "-o", out}, strings.Fields(flags)...)...).ok().stdout
		assert.Regexp(t, `Not locked.*other flags(?s:.*)try --baud (1200|1199\.9)[.\d]* --carrier\.`, said, flags)
	}
}

func TestReportShowsTheSearch(t *testing.T) {
	if !report.Available {
		t.Skip("this build cannot draw")
	}
	page := filepath.Join(t.TempDir(), "r.html")
	_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Resonance, SNR: 20}, 20_000)
	for in, words := range map[string]string{writeAudio(t): "Carrier, about 1.8 kHz", writeRecording(t, "noise.wav", soundCard, noise): "was found in this spectrum"} {
		deconv(t, "run", in, "--baud", "auto", "--carrier", "--offline", "--report", page).ok()
		html, err := os.ReadFile(page)
		require.NoError(t, err)
		assert.Contains(t, string(html), "Spectrum of the capture")
		assert.Contains(t, string(html), words)
	}
}

func TestImpossibleFrontEndFlagsTouchNoOutput(t *testing.T) {
	in, out := writeAudio(t), filepath.Join(t.TempDir(), "out.cf32")
	require.NoError(t, os.WriteFile(out, []byte("precious"), 0o600))
	for flags, words := range map[string]string{
		"--baud 9000":                                    "at least 1.5 samples a symbol",
		"--baud fast":                                    "or auto",
		"--baud auto --carrier --center 7k":              "up to half its rate",
		"--baud auto --center 1k":                        "--center chooses a signal",
		"--baud auto --carrier --center 1k --band 2k:3k": "outside --band",
		"--baud auto --band 1k:2k":                       "on a link, --band",
		"--band 3k:2k":                                   "the lower first",
		"--band 5k:9k":                                   "--band gives 9 kHz",
		"--band 1000:1001":                               "at least 0.001",
		"--fm":                                           "needs the symbol rate",
		"--ook":                                          "needs the symbol rate",
		"--auto --ook --fm":                              "only keyed on and off",
		"--look-ahead 4096":                              "give --auto",
		"--auto --algo sig":                              "leave out one of them",
		"--baud auto --fm --carrier":                     "no carrier phase",
	} {
		deconv(t, append([]string{"run", in, "-o", out}, strings.Fields(flags)...)...).fails(exitUsage, words)
		kept, err := os.ReadFile(out)
		require.NoError(t, err)
		assert.Equal(t, "precious", string(kept), flags)
	}
}

func TestDireWolfDecodesTheWaveform(t *testing.T) {
	check.Long(t)
	in, out := check.SharedData(t, "satellite/tigrisat.wav"), filepath.Join(t.TempDir(), "clean.wav")
	if _, err := exec.LookPath("atest"); err != nil {
		t.Skip("Dire Wolf's atest is not installed")
	}
	deconv(t, "run", in, "--baud", "9600", "--offline", "--out-sps", "5", "--bits", "16", "-o", out).ok()
	said, err := exec.CommandContext(t.Context(), "atest", "-B", "9600", out).Output()
	require.NoError(t, err)
	assert.Contains(t, string(said), "4 packets decoded")
}
