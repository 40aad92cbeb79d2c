//go:build unix

package project_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stuckDeconv starts a live run, and returns when it is writing to a pipe that
// nobody reads. It cannot finish until someone does.
func stuckDeconv(t *testing.T) (cmd *exec.Cmd, stdout io.Reader, stderr *bytes.Buffer) {
	t.Helper()
	input := filepath.Join(t.TempDir(), "zeros.f32")
	require.NoError(t, os.WriteFile(input, make([]byte, 8<<20), 0o600))
	cmd = exec.CommandContext(t.Context(), build(t, checkout(t), "./cmd/deconv"),
		"record", input, "--realtime", "--rate", "50M", "--buffer", "0.1s", "--out-format", "f64", "-o", "-")
	stderr = new(bytes.Buffer)
	cmd.Stderr = stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	_, err = stdout.Read(make([]byte, 1))
	require.NoError(t, err)
	return cmd, stdout, stderr
}

func TestASignalThatArrivesTwiceStillGetsASummary(t *testing.T) {
	cmd, stdout, stderr := stuckDeconv(t)
	began := time.Now()
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	time.Sleep(20 * time.Millisecond) // so that the kernel does not merge the two
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	apart := time.Since(began)
	_, err := io.Copy(io.Discard, stdout)
	require.NoError(t, err)
	err = cmd.Wait()
	if apart > 400*time.Millisecond {
		t.Skip("the machine is too busy to send two signals close together")
	}
	require.NoError(t, err)
	assert.Contains(t, stderr.String(), "Recorded")
}

func TestALaterSignalEndsAStuckProcess(t *testing.T) {
	cmd, _, _ := stuckDeconv(t)
	go func() {
		for cmd.Process.Signal(syscall.SIGTERM) == nil {
			time.Sleep(100 * time.Millisecond)
		}
	}()
	require.EqualError(t, cmd.Wait(), "signal: terminated")
}
