//go:build linux

package project_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/synth"
)

// writePAM writes n samples of 4-PAM with a closed eye, and returns what was sent.
func writePAM(t *testing.T, path string, seed uint64, n int) (sent []float32) {
	t.Helper()
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30, Seed: seed}, n)
	raw, err := binary.Append(nil, binary.LittleEndian, x)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, raw, 0o600))
	return sent
}

// A summary has the keys of run that these tests read.
type summary struct {
	Samples, Lost    int
	Locked, Resumed  bool
	CheckpointErrors int `json:"checkpoint_errors"`
}

func summaryIn(t *testing.T, text string) (s summary) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &s), text)
	return s
}

func TestEveryRestartAfterAKillResumes(t *testing.T) {
	deconv, dir := build(t, checkout(t), "./cmd/deconv"), t.TempDir()
	writePAM(t, filepath.Join(dir, "live.f32"), 1, 1_000_000)
	start := func() *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), deconv, "run", "live.f32", "--realtime", "--rate", "200k", "--state", "state.json")
		cmd.Dir = dir
		require.NoError(t, cmd.Start())
		return cmd
	}
	kill := func(cmd *exec.Cmd) {
		require.NoError(t, cmd.Process.Kill())
		require.EqualError(t, cmd.Wait(), "signal: killed")
	}
	began, first := time.Now(), start()
	require.Eventually(t, func() bool { return len(glob(t, dir, "state.json")) > 0 }, time.Minute, time.Millisecond)
	// A run saves as soon as it is locked, so kills within this span fall before, during and after a write.
	span := min(2*time.Since(began), 200*time.Millisecond)
	kill(first)

	moments := rand.New(rand.NewPCG(1, 2))
	for i := range uint64(50) {
		cmd := start()
		time.Sleep(time.Duration(moments.Int64N(int64(span))))
		kill(cmd)

		sent := writePAM(t, filepath.Join(dir, "next.f32"), 2+i, 1000)
		s := summaryIn(t, output(t, dir, deconv, "run", "next.f32", "--rate", "200k", "--state", "state.json", "-o", "out.f32", "--json"))
		require.True(t, s.Resumed && s.Locked, "restart %d: %+v", i, s)
		y := make([]float32, len(sent))
		require.NoError(t, binary.Read(strings.NewReader(readBytes(t, dir, "out.f32")), binary.LittleEndian, y))
		require.Less(t, synth.Score(sent, y, 250, 500, 100).Residual, -22.0, "restart %d; the input has -5 dB", i)
	}
	assert.ElementsMatch(t, []string{"live.f32", "next.f32", "out.f32", "state.json"}, leftIn(t, dir))
}

func readBytes(t *testing.T, path ...string) string {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(raw)
}

func TestAFullDiskStopsNothingAndKeepsTheOldState(t *testing.T) {
	deconv, dir := build(t, checkout(t), "./cmd/deconv"), t.TempDir()
	writePAM(t, filepath.Join(dir, "in.f32"), 1, 50_000)
	output(t, dir, deconv, "run", "in.f32", "--state", "state.json")
	old := read(t, dir, "state.json")
	// With no file allowed a byte, writes fail as they do on a full disk.
	s := summaryIn(t, output(t, dir, "sh", "-c", `ulimit -f 0; exec "$0" run in.f32 --state state.json --json`, deconv))
	assert.Equal(t, 50_000, s.Samples)
	assert.Positive(t, s.CheckpointErrors)
	assert.Equal(t, old, read(t, dir, "state.json"))
	assert.ElementsMatch(t, []string{"in.f32", "state.json"}, leftIn(t, dir))
}

func TestNoClientCostsASample(t *testing.T) {
	const seconds, rate, pollers, stuck = 6, 10_000, 50, 5
	deconv, dir := build(t, checkout(t), "./cmd/deconv"), t.TempDir()
	writePAM(t, filepath.Join(dir, "in.f32"), 1, seconds*rate)
	var stdout bytes.Buffer
	// The buffer is shorter than the time for which the server waits on a client.
	cmd := exec.CommandContext(t.Context(), deconv, "run", "--adc", "mcp3208", "--simulate", "in.f32", "--rate", "10k", "--http", "0", "--json")
	cmd.Dir, cmd.Stdout = dir, &stdout
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	said, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)
	address := matches(`http://(127\.0\.0\.1:\d+)/`, said)[0]

	for range stuck { // They ask for more than the kernel's buffers hold.
		conn, err := net.Dial("tcp", address)
		require.NoError(t, err)
		defer conn.Close() //nolint:errcheck // The server has gone by then.
		require.NoError(t, conn.(*net.TCPConn).SetReadBuffer(1))
		_, err = io.WriteString(conn, strings.Repeat("GET /view HTTP/1.1\r\nHost: localhost\r\n\r\n", 500))
		require.NoError(t, err)
	}
	var clients sync.WaitGroup
	var answered [pollers]atomic.Int64
	for i := range pollers {
		clients.Go(func() {
			client, url := http.Client{Transport: &http.Transport{}}, fmt.Sprintf("http://%s/%s", address, []string{"view", "status", "metrics", "filter.json"}[i%4])
			for {
				response, err := client.Get(url)
				if err != nil { // The run has ended.
					return
				}
				if _, err := io.Copy(io.Discard, response.Body); err == nil && response.StatusCode == http.StatusOK {
					answered[i].Add(1)
				}
				_ = response.Body.Close()
			}
		})
	}
	require.NoError(t, cmd.Wait())
	clients.Wait()
	assert.Equal(t, summary{Samples: seconds * rate, Locked: true}, summaryIn(t, stdout.String()))
	for i := range answered {
		assert.Greater(t, answered[i].Load(), int64(1), "client %d", i)
	}
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	root := checkout(t)
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("needs systemd-analyze")
	}
	unit := filepath.Join(t.TempDir(), "deconv.service")
	text := strings.Replace(read(t, root, "docs/deconv.service"), "/usr/local/bin/deconv", build(t, root, "./cmd/deconv"), 1)
	require.NoError(t, os.WriteFile(unit, []byte(text), 0o644))
	said, err := exec.CommandContext(t.Context(), "systemd-analyze", "verify", "--man=no", unit).CombinedOutput()
	require.NoError(t, err, "%s", said)
	assert.NotContains(t, string(said), "deconv.service", "an unknown key is only warned of")
}

// notices gives a command a socket in the place of systemd's, and returns a
// function that waits so long for its next notice, or returns "".
func notices(t *testing.T, cmd *exec.Cmd) (next func(time.Duration) string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "n")
	socket, err := net.ListenPacket("unixgram", path)
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	cmd.Env = append(os.Environ(), "NOTIFY_SOCKET="+path, "WATCHDOG_USEC=200000", "WATCHDOG_PID=")
	return func(patience time.Duration) string {
		require.NoError(t, socket.SetReadDeadline(time.Now().Add(patience)))
		notice := make([]byte, 100)
		n, _, _ := socket.ReadFrom(notice)
		return string(notice[:n])
	}
}

func TestTheUnitsCommandIsReadyAndFeedsTheWatchdog(t *testing.T) {
	root, dir := checkout(t), t.TempDir()
	writePAM(t, filepath.Join(dir, "in.f32"), 1, 1_000_000)
	line := matches(`(?m)^ExecStart=/usr/local/bin/deconv (.*)`, read(t, root, "docs/deconv.service"))[0]
	line = strings.NewReplacer("--priority 40", "", "8080", "0").Replace(line)
	cmd := exec.CommandContext(t.Context(), build(t, root, "./cmd/deconv"), append(strings.Fields(line), "--simulate", "in.f32")...)
	cmd.Dir = dir
	next := notices(t, cmd)
	require.NoError(t, cmd.Start())
	require.Equal(t, "READY=1", next(time.Minute))
	for len(glob(t, dir, "state.json")) == 0 {
		require.Equal(t, "WATCHDOG=1", next(time.Minute))
	}
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, cmd.Wait())
}

func TestTheWatchdogStarvesWhileTheInputIsDead(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), build(t, checkout(t), "./cmd/deconv"), "run", "-", "--format", "f32", "--json")
	next := notices(t, cmd)
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	_, err = stdin.Write(make([]byte, 4000))
	require.NoError(t, err)
	require.Equal(t, "READY=1", next(time.Minute))
	require.Equal(t, "WATCHDOG=1", next(time.Minute))
	for fed := 0; next(500*time.Millisecond) != ""; fed++ {
		require.Less(t, fed, 5)
	}
	_, err = stdin.Write(make([]byte, 4000))
	require.NoError(t, err)
	require.Equal(t, "WATCHDOG=1", next(time.Minute))
	require.NoError(t, stdin.Close())
	require.NoError(t, cmd.Wait())
}
