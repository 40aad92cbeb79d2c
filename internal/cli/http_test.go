//go:build !nohttp

package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/stream"
)

// pageOf waits for a command to say where its page is.
func pageOf(t *testing.T, stderr *syncBuffer) (url string) {
	t.Helper()
	require.Eventually(t, func() bool {
		url = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(stderr.String())
		return url != ""
	}, time.Minute, time.Millisecond)
	return url
}

func get(t require.TestingT, url string) string {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close() //nolint:errcheck // It is only read.
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, string(body))
	return string(body)
}

// await returns what is at a URL, once that holds some text.
func await(t *testing.T, url, text string) (body string) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		body = get(t, url)
		assert.Contains(t, body, text)
	}, time.Minute, 20*time.Millisecond)
	return body
}

// lint checks that Prometheus can read metrics, and that they follow its conventions.
func lint(t *testing.T, metrics string) {
	t.Helper()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(metrics))
	require.NoError(t, err)
	for name, family := range families {
		assert.Regexp(t, `^deconv_[a-z_]+$`, name)
		assert.NotEmpty(t, family.GetHelp(), name)
		assert.Equal(t, strings.HasSuffix(name, "_total"), family.GetType().String() == "COUNTER", name)
	}
}

func keysOf(t *testing.T, object string) (keys []string) {
	t.Helper()
	var all map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(object), &all))
	for key := range all {
		keys = append(keys, key)
	}
	return keys
}

func TestARunServesItsSummaryMetricsAndFilter(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state.json")
	h := holdRun(t, "run", "--live", "--http", "0", "--state", state, "--json")
	_, x := closedEye(1, 60_000)
	h.feed(x[:30_000])
	url := pageOf(t, &h.stderr)
	fed := 30_000
	stopFeeding := every(10*time.Millisecond, func(time.Time) { // which keeps it from stalling
		h.feed(x[fed:][:1])
		fed++
	})
	status := await(t, url+"status", `"locked":true`)
	await(t, url+"metrics", "deconv_samples_total 300")
	var now runSummary
	require.NoError(t, json.Unmarshal([]byte(status), &now))
	assert.True(t, now.Locked)
	assert.InDelta(t, 29, *now.SNR, 2)

	metrics := await(t, url+"metrics", "deconv_measured_rate_hertz ")
	lint(t, metrics)
	for _, line := range []string{"locked 1\n", "snr_decibels ", "samples_total 3", "lost_samples_total 0\n", "realignments_total 0\n", "queue_ratio ", "load_ratio ", "checkpoints_total "} {
		assert.Contains(t, metrics, "\ndeconv_"+line)
	}
	filter, err := equalizer.LoadFilter(strings.NewReader(get(t, url+"filter.json")))
	require.NoError(t, err)
	assert.True(t, filter.Locked)

	stopFeeding()
	assert.Contains(t, await(t, url+"view", `"headline":"Stalled"`), "Eye, after")
	assert.NotContains(t, await(t, url+"metrics", "deconv_locked 0\n"), "snr_decibels", "an old SNR is not given as the present one")
	assert.Contains(t, get(t, url+"status"), `"locked":false`)
	assert.ElementsMatch(t, keysOf(t, h.end().ok().stdout), keysOf(t, status))
}

func TestADeadPipeIsShownWithoutLive(t *testing.T) {
	h := holdRun(t, "run", "--http", "0")
	_, x := closedEye(1, 20_000)
	h.feed(x)
	url := pageOf(t, &h.stderr)
	view := await(t, url+"view", `"headline":"Stalled"`)
	assert.NotContains(t, view, "4-PAM")
	assert.Contains(t, get(t, url+"metrics"), "deconv_locked 0\n")
}

func TestALossInAStreamIsNotWordedAsTheEndOfAFile(t *testing.T) {
	check.Long(t)
	h := holdRun(t, "run", "--http", "0")
	_, x := closedEye(1, 20_000)
	noise, _ := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Mixed}, 20_000)
	h.feed(slices.Concat(x, noise))
	url := pageOf(t, &h.stderr)
	status := await(t, url+"status", `"outputs":40000`)
	assert.Contains(t, status, "The lock is lost")
	assert.NotContains(t, status, "--offline")
	assert.Contains(t, get(t, url+"view"), `{"label":"Modulation","text":"–"`)
}

func TestARecordingsResultIsServedUntilASignal(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	var stdout, stderr syncBuffer
	ended := make(chan int)
	args := []string{"run", pamRecording(t, 20_000), "--http", "0", "--json"}
	go func() { ended <- execute(ctx, args, nil, &stdout, &stderr) }()
	assert.Contains(t, await(t, pageOf(t, &stderr)+"view", `"ended":true`), `"headline":"Locked"`)
	assert.Contains(t, stdout.String(), `"locked"`)
	interrupt()
	assert.Equal(t, exitDone, <-ended)
}

func TestOtherCommandsServeTheirOwnSummaries(t *testing.T) {
	for command, c := range map[string]struct {
		flags  []string
		figure string
	}{
		"record":   {[]string{"-o", filepath.Join(t.TempDir(), "out.wav")}, "Waveform"},
		"spectrum": {[]string{"--ordinary", "--lags", "64"}, `"label":"Peak"`},
	} {
		h := holdRun(t, command, append(c.flags, "--live", "--http", "0", "--json")...)
		_, x := closedEye(1, 20_000)
		h.feed(x)
		url := pageOf(t, &h.stderr)
		await(t, url+"view", c.figure) // Until a busy command has given a reading, the status has only the input's keys.
		status := await(t, url+"status", `"samples":20000`)
		lint(t, await(t, url+"metrics", "deconv_samples_total 20000"))
		assert.ElementsMatch(t, keysOf(t, h.end().ok().stdout), keysOf(t, status), command)
	}
}

func TestAViewerDoesNotChangeTheSpectrum(t *testing.T) {
	_, x := closedEye(1, 20_000)
	var tables []string
	for _, viewed := range []bool{false, true} {
		h := holdRun(t, "spectrum", "--live", "--http", "0", "--lags", "64")
		h.feed(x[:500])
		if viewed { // before the bandwidth has been chosen
			await(t, pageOf(t, &h.stderr)+"status", `"samples":500`)
		}
		h.feed(x[500:])
		tables = append(tables, h.end().ok().stdout)
	}
	assert.Equal(t, tables[0], tables[1])
}

func TestTheStatusComesWhileASignalIsStillLookedFor(t *testing.T) {
	h := holdRun(t, "run", "--baud", "auto", "--http", "0")
	h.feed(make([]float32, 1000))
	url := pageOf(t, &h.stderr)
	assert.Contains(t, await(t, url+"status", `"samples":1000`), `"locked":false`)
	assert.Contains(t, get(t, url+"view"), "Searching")
	assert.Contains(t, get(t, url+"metrics"), "deconv_locked 0")
}

func TestABlockedOutputIsShownAndItsLossesCounted(t *testing.T) {
	unread, stdout := io.Pipe()
	var stderr syncBuffer
	ended := make(chan int)
	args := []string{"run", pamRecording(t, 200_000), "--realtime", "--buffer", "0.1s", "--http", "0", "-o", "-"}
	go func() { ended <- execute(t.Context(), args, nil, stdout, &stderr) }()
	url := pageOf(t, &stderr)
	await(t, url+"view", `"headline":"Blocked"`)
	assert.Contains(t, get(t, url+"status"), `"lost":`)
	assert.Regexp(t, `deconv_lost_samples_total [1-9]`, get(t, url+"metrics"))
	require.NoError(t, unread.Close())
	<-ended
}

func TestAPortInUseIsRefusedBeforeAnyOutputIsTouched(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close() //nolint:errcheck // It has no clients.
	in, out := pamRecording(t, 1000), filepath.Join(t.TempDir(), "out.wav")
	require.NoError(t, os.WriteFile(out, []byte("old"), 0o600))
	for _, args := range [][]string{{"run", in, "--realtime", "-o", out}, {"record", in, "--realtime", "--force", "-o", out}, {"spectrum", in}, {"demo"}} {
		deconv(t, append(args, "--http", taken.Addr().String())...).fails(exitFailed, "give --http another port")
		assert.Equal(t, "old", textOf(t, out))
	}
	deconv(t, "run", in, "--http", "board").fails(exitUsage, "must be a port")
}

func TestTheLiveDemoLocks(t *testing.T) {
	s := summaryOf[runSummary](deconv(t, "demo", "--http", "0", "--duration", "1.5s", "--json"))
	assert.True(t, s.Locked)
	assert.Equal(t, "16-QAM", s.Modulation)
	deconv(t, "demo", "--duration", "1s").fails(exitUsage, "--http")
	deconv(t, "demo", "--http", "0", "--keep", "x").fails(exitUsage, "without --http")
}

func TestServingAndSavingAllocateNothingOnTheSamplePath(t *testing.T) {
	allocations := func(n int) int64 {
		_, x := closedEye(1, n)
		in := bytes.NewReader([]byte(textOf(t, writeRecording(t, "in.f32", mono48k, x))))
		args := []string{"run", "-", "--format", "f32", "--http", "0", "--state", filepath.Join(t.TempDir(), "state.json"), "--json"}
		return check.Allocations(func() { execute(t.Context(), args, in, io.Discard, io.Discard) })
	}
	if testing.Short() {
		t.Skip("equalizes millions of samples")
	}
	const blocks = 500
	short := allocations(50_000)
	assert.Less(t, allocations(50_000+blocks*stream.BlockLen)-short, int64(blocks/10))
}

func TestEnvelopeExportsEachLine(t *testing.T) {
	check.Long(t)
	for _, every := range [][]string{nil, {"--every", "2s"}} {
		h := holdRun(t, "envelope", append(every, "--rate=12k", "--line", `"outer"=107.4`, "--line=inner=162.1", "--window=2s", "--http=0", "--json")...)
		h.feed(synth.Machine{Rate: 12000, Shaft: 30, Tones: 3, Order: 3.585, Impact: 3}.Record(4))
		url := pageOf(t, &h.stderr)
		metrics := await(t, url+"metrics", `deconv_line_found{line="\"outer\""} 1`)
		lint(t, metrics)
		assert.Contains(t, metrics, `deconv_line_found{line="inner"} 0`)
		assert.Contains(t, metrics, `deconv_line_height_decibels{line="inner"} `)
		for _, gauge := range []string{`line_amplitude{line="inner"} `, "machine_alarm 1", "vibration_rms ", "vibration_kurtosis "} {
			assert.Contains(t, metrics, "\ndeconv_"+gauge)
		}
		assert.Contains(t, get(t, url+"status"), `"found":"\"outer\""`)
		await(t, url+"view", "Height of inner")

		h.feed(make([]float32, 48_000))
		await(t, url+"metrics", "deconv_samples_total 96000")
		assert.EventuallyWithT(t, func(t *assert.CollectT) {
			assert.NotContains(t, get(t, url+"metrics"), "deconv_line_", "a dead sensor is not a healthy machine")
		}, time.Minute, 20*time.Millisecond)
		h.end()
	}
}
