package cli

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/report"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/stream"
)

// pump records 4 s of a machine for each amplitude of impacts at 107.55 Hz.
func pump(t *testing.T, impacts ...float64) string {
	t.Helper()
	var x []float32
	for _, impact := range impacts {
		x = append(x, synth.Machine{Rate: 12000, Shaft: 30, Tones: 3, Order: 3.585, Impact: impact}.Record(4)...)
	}
	return writeRecording(t, "pump.wav", stream.Format{Rate: 12000, Channels: 1}, x)
}

func TestEnvelopeNamesAFault(t *testing.T) {
	path := pump(t, 2)
	for _, lines := range [][]string{{"--line", "outer=107 Hz", "--line", "inner = 162.1"}, {"--rpm", "1.8k", "--bearing", "9, 7.94, 39.04, 0"}} {
		s := summaryOf[envelopeSummary](deconv(t, append([]string{"envelope", path, "--json"}, lines...)...))
		assert.Equal(t, "outer", s.Found)
		assert.InDelta(t, 107.55, s.Lines[0].Frequency, 0.2)
		assert.Equal(t, s.Lines[0].Band, s.Band)
	}

	out := deconv(t, "envelope", path, "--band", "3k:4k")
	header, rows := out.table()
	assert.Equal(t, []string{"frequency", "power"}, header)
	assert.InDelta(t, 107.55, slices.MaxFunc(rows, func(a, b []float64) int { return int(a[1] - b[1]) })[0], 0.5)
	assert.Contains(t, out.stderr, "The strongest periodicity is at 107.")
	assert.Contains(t, out.stderr, "from 3 kHz to 4 kHz")
}

const bearing = "--bearing=9,7.94,39.04"

func TestEnvelopeSaysWhatSpeedItFound(t *testing.T) {
	path := pump(t, 2)
	s := summaryOf[envelopeSummary](deconv(t, "envelope", path, "--rpm=1740", bearing, "--json"))
	assert.Equal(t, "outer", s.Found)
	assert.InDelta(t, 1800, s.RPM, 3)
	assert.InDelta(t, 3.585, s.Impacts.Order, 0.01)
	assert.Contains(t, deconv(t, "envelope", path, "--rpm=1740", bearing).ok().stderr, "3.4 % above the stated speed")
	assert.Contains(t, deconv(t, "envelope", path, "--rpm=1370", bearing).ok().stderr, "outside the search, so no part is named")
	assert.Contains(t, deconv(t, "envelope", path, "--line=outer=104").ok().stderr, "Found a fault: outer")
	assert.Contains(t, deconv(t, "envelope", path, "--line=outer=104", "--speed-range=0").ok().stderr, "which no line explains")
	assert.Contains(t, deconv(t, "envelope", pump(t, 0), "--line=outer=104").ok().stderr, "Found no fault.")
}

func TestEnvelopeReportsImpactsOfTheShaft(t *testing.T) {
	x := synth.Machine{Rate: 12000, Shaft: 29, Tones: 3, Order: 3, Impact: 4, Locked: true}.Record(4)
	path := writeRecording(t, "vanes.wav", stream.Format{Rate: 12000, Channels: 1}, x)
	assert.Contains(t, deconv(t, "envelope", path, "--rpm=1750", bearing).ok().stderr, "impacts 3 times a turn of the shaft")
}

func TestEnvelopeFollowsATachometer(t *testing.T) {
	m := synth.Machine{Rate: 12000, Shaft: 10, Tones: 3, Order: 3.585, Impact: 3, Speed: func(s float64) float64 { return 1 + s/2 }}
	x, stereo := m.RecordWithTachometer(8, 4), stream.Format{Rate: 12000, Channels: 2}
	path := writeRecording(t, "run-up.wav", stereo, x)
	s := summaryOf[envelopeSummary](deconv(t, "envelope", path, "--tacho=1", "--tacho-pulses=4", bearing, "--json"))
	assert.Equal(t, "outer", s.Found)
	assert.EqualValues(t, len(x)/2, s.Samples)
	assert.Greater(t, s.RPMRange[1], 3*s.RPMRange[0])

	for i := 1; i < len(x); i += 2 {
		x[i] = 0
	}
	deconv(t, "envelope", writeRecording(t, "dead.wav", stereo, x), "--tacho=1", bearing).fails(exitFailed, "has no regular pulses")
	deconv(t, "envelope", path, "--tacho=0", bearing).fails(exitUsage, "the vibration's channel too")
	deconv(t, "envelope", path, "--tacho=1", "--line=a=100").fails(exitUsage, "give --rpm")
	deconv(t, "envelope", path, "--tacho-pulses=4").fails(exitUsage, "with --tacho")
}

func TestEnvelopeGivesARowForEachFile(t *testing.T) {
	args := []string{"envelope", "--rpm=1800", bearing, pump(t, 0), pump(t, 3), pump(t, 30)}
	rows, err := csv.NewReader(strings.NewReader(deconv(t, args...).ok().stdout)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 4)
	assert.Equal(t, []string{"file", "verdict", "found", "rpm", "rms", "crest_factor", "kurtosis", "outer_height_db", "outer_amplitude"}, rows[0][:9])
	assert.Equal(t, []string{args[3], "clear", ""}, rows[1][:3])
	assert.Equal(t, []string{args[5], "fault", "outer"}, rows[3][:3])

	withMissing := deconv(t, slices.Concat(args[:4], []string{"missing.wav", args[5], "--json"})...)
	assert.Equal(t, exitFailed, withMissing.status)
	assert.Equal(t, 2, strings.Count(withMissing.stdout, `{"file":`))
	assert.Contains(t, withMissing.stderr, "missing.wav has no row")
	deconv(t, append(args, "--every=1s")...).fails(exitUsage, "takes one input")

	if report.Available {
		page := filepath.Join(t.TempDir(), "route.html")
		deconv(t, append(args, "--report", page)...).ok()
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		assert.Contains(t, string(text), "Amplitudes")
		deconv(t, append(args, "--report", args[4])...).fails(exitUsage, "is the input")
	}
}

func TestEnvelopeRefusesAnIntervalWithoutItsUnit(t *testing.T) {
	deconv(t, "envelope", pump(t, 0), "--every", "2").fails(exitUsage, "give the unit")
}

func TestEnvelopeGivesATrend(t *testing.T) {
	args := []string{"envelope", pump(t, 0, 2, 0), "--line", "outer=107.4", "--every", "4s", "--window", "4s"}
	var found []string
	for line := range strings.Lines(deconv(t, append(args, "--json")...).ok().stdout) {
		var s envelopeSummary
		require.NoError(t, json.Unmarshal([]byte(line), &s))
		found = append(found, s.Found)
	}
	assert.Equal(t, []string{"", "outer", ""}, found)
	assert.Regexp(t, `^At 8 s: Found a fault: outer.*\nAt 12 s: Found no fault`, deconv(t, args...).ok().stderr)
}

func TestEnvelopesReportKeepsNamesAsText(t *testing.T) {
	if !report.Available {
		t.Skip("this build has no plots")
	}
	page, plot := filepath.Join(t.TempDir(), "pump.html"), filepath.Join(t.TempDir(), "pump.svg")
	deconv(t, "envelope", pump(t, 2), "--line", "<b>outer=107.4", "--every", "1s", "--report", page, "--plot", plot).ok()
	for _, path := range []string{page, plot} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Contains(t, string(text), "&lt;b&gt;outer 107.")
		assert.Contains(t, string(text), "Trend")
		assert.NotContains(t, string(text), "<b>")
	}
	deconv(t, "envelope", pump(t, 2), "--report", plot, "--plot", plot).fails(exitUsage, "another file")
}

func TestEnvelopeSaysWhatItNeeds(t *testing.T) {
	path := pump(t, 0)
	raw := writeRecording(t, "x.f32", stream.Format{Channels: 1}, make([]float32, 20000))
	iq := writeRecording(t, "x.cf32", stream.Format{Channels: 1, Complex: true}, make([]float32, 2))
	deconv(t, "envelope", raw).fails(exitUsage, "give --rate")
	deconv(t, "envelope", raw, "--rate", "8k").fails(exitFailed, "is constant")
	deconv(t, "envelope", iq, "--rate", "8k").fails(exitUsage, "is I/Q")
	deconv(t, "envelope", path, "--line", "gear=2k").fails(exitUsage, "a sample rate of at least 16000 Hz")
	deconv(t, "envelope", path, "--line", "slow=2").fails(exitFailed, "at least 120,000 samples (10 s)")
	deconv(t, "envelope", path, "--line", "inner").fails(exitUsage, "such as inner=162.1")
	deconv(t, "envelope", path, "--bearing", "9,8,39").fails(exitUsage, "give --rpm")
	deconv(t, "envelope", path, "--rpm", "1800", "--bearing", "9,39,8").fails(exitUsage, "below the pitch diameter")
}

func TestEnvelopeOnRealBearings(t *testing.T) {
	lines := []string{"--line=outer=107.4", "--line=inner=162.2", "--line=ball=141.2"}
	for _, c := range []struct {
		name           string
		flags          []string
		verdict, found string
	}{
		// In these two, a family of sidebands is higher than the fault's own, and is near another line.
		{"bearing/cwru_inner_169_BA.wav", lines, "fault", "inner"},
		{"machine/outer_144_1797rpm.wav", lines, "fault", "outer"},
		{"machine/inner_105_1797rpm.wav", []string{bearing, "--rpm=1720"}, "fault", "inner"},
		{"machine/outer_197_1796rpm.wav", []string{bearing, "--rpm=1850"}, "shaft", ""},
		{"machine/healthy_97_1796rpm.wav", []string{bearing, "--rpm=1750"}, "clear", ""},
	} {
		s := summaryOf[envelopeSummary](deconv(t, append([]string{"envelope", check.SharedData(t, c.name), "--channel=0", "--json"}, c.flags...)...))
		assert.EqualValues(t, c.verdict, s.Verdict, c.name)
		assert.Equal(t, c.found, s.Found, c.name)
	}
}

// The fan end of this record has glitches, 40 dB down, that are sharper than its fault.
func TestAnImpulsiveFitKeepsARealFault(t *testing.T) {
	check.Long(t)
	in, out := check.SharedData(t, "machine/inner_109_1796rpm.wav"), filepath.Join(t.TempDir(), "out.wav")
	s := summaryOf[runSummary](deconv(t, "run", in, "--channel=1", "-o", out, "--offline", "--source=impulsive", "--json"))
	assert.Greater(t, *s.KurtosisAfter, *s.KurtosisBefore)
	assert.Less(t, *s.KurtosisAfter, 5.0, "the glitches have 45")
	assert.Equal(t, "inner", summaryOf[envelopeSummary](deconv(t, "envelope", out, "--line=inner=162.1", "--json")).Found)
}
