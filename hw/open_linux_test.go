package hw

import (
	"encoding/binary"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestALineCountsEveryEdgeAndTimesTheNewest(t *testing.T) {
	var pipe [2]int
	require.NoError(t, unix.Pipe(pipe[:]))
	l := &line{descriptor: descriptor(pipe[0]), seen: 1<<32 - 3}
	defer func() { require.NoError(t, closers{l, descriptor(pipe[1])}.Close()) }()
	event := make([]byte, 48) // as the kernel's header lays it out
	send := func(at uint64, sequence uint32) {
		binary.NativeEndian.PutUint64(event, at)
		binary.NativeEndian.PutUint32(event[20:], sequence)
		_, err := unix.Write(pipe[1], event)
		require.NoError(t, err)
	}

	for _, timeout := range []time.Duration{0, time.Millisecond} {
		edges, _, err := l.Wait(timeout)
		require.NoError(t, err)
		assert.Zero(t, edges)
	}
	send(1000, 1<<32-1) // the one before it was dropped
	send(2000, 0)
	send(3000, 1)
	edges, at, err := l.Wait(time.Minute)
	require.NoError(t, err)
	assert.Equal(t, 4, edges)
	assert.Equal(t, 3*time.Microsecond, at)

	assert.Zero(t, testing.AllocsPerRun(10, func() {
		_, _ = unix.Write(pipe[1], event)
		_, _, _ = l.Wait(time.Minute)
	}))
}

func TestAMissingDeviceSaysWhatToCheck(t *testing.T) {
	_, err := Open(Config{Chip: "mcp3208"}, Wiring{Bus: "/dev/spidev999.9"})
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, "dtparam=spi=on")

	_, err = Open(Config{Chip: "ads1115"}, Wiring{Bus: "i2c-9999"})
	require.ErrorContains(t, err, "i2c-dev")

	_, err = Open(Config{Chip: "ads1115"}, Wiring{Bus: "/dev/spidev999.9"})
	require.ErrorIs(t, err, ErrConfig)

	_, err = openLine(t.TempDir(), "17", readyFlags)
	require.ErrorContains(t, err, "no GPIO line GPIO17; list the lines with gpioinfo")

	_, err = openLine(t.TempDir(), "gpiochip0:x", readyFlags)
	require.ErrorIs(t, err, ErrConfig)
}

func TestARefusedDeviceSaysWhatToDo(t *testing.T) {
	require.ErrorContains(t, explain("/dev/spidev0.0", unix.EACCES, "", "spi"), "join the group that owns it (often spi)")
	require.ErrorContains(t, explain("/dev/iio:device0", &fs.PathError{Err: unix.EBUSY}, "", "iio"), "stop the program")
}
