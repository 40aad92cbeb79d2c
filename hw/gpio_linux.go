package hw

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"

	"github.com/deconv/deconv/internal/fault"
)

// The flags of a line request, from the kernel's uapi/linux/gpio.h.
const (
	lineActiveLow   = 1 << 1
	lineInput       = 1 << 2
	lineOutput      = 1 << 3
	lineEdgeFalling = 1 << 5
	linePullUp      = 1 << 8

	readyFlags = lineInput | lineEdgeFalling | linePullUp // ALERT/RDY is open-drain
	// An output starts inactive, so active-low leaves the chip unselected.
	selectFlags = lineOutput | lineActiveLow
)

// queuedEdges is the size of the kernel's queue of events. When that is full
// it drops the oldest, and the newest one's sequence number still counts them.
// It does not count edges that merged before the kernel's thread ran.
const queuedEdges = 16

// A line is a GPIO line of Linux's character device (version 2, from Linux
// 5.10), as a [DataReady] or a chip select.
type line struct {
	gpio.PinOut // gpio.INVALID, for the methods that no driver calls
	descriptor
	events [queuedEdges]unix.GPIOV2LineEvent
	seen   uint32 // the sequence number of the last edge; the first is 1
}

// Wait implements [DataReady].
func (l *line) Wait(timeout time.Duration) (edges int, at time.Duration, err error) {
	n, err := l.readWithin(unsafe.Slice((*byte)(unsafe.Pointer(&l.events)), unsafe.Sizeof(l.events)), timeout)
	n /= int(unsafe.Sizeof(l.events[0]))
	if n == 0 {
		return 0, 0, err
	}
	newest := &l.events[n-1]
	edges, l.seen = int(newest.Line_seqno-l.seen), newest.Line_seqno
	return edges, time.Duration(newest.Timestamp_ns), nil
}

// Out drives a line that was opened with selectFlags.
func (l *line) Out(level gpio.Level) error {
	values := unix.GPIOV2LineValues{Mask: 1}
	if level == gpio.Low {
		values.Bits = 1
	}
	return ioctl(l.descriptor, unix.GPIO_V2_LINE_SET_VALUES_IOCTL, &values)
}

// openLine requests a line from the GPIO chips in the folder dev.
func openLine(dev, name string, flags uint64) (*line, error) {
	pattern, offset := "gpiochip*", -1
	if chip, number, ok := strings.Cut(name, ":"); ok {
		n, err := strconv.ParseUint(number, 10, 16)
		if err != nil {
			return nil, badSetting("a GPIO line is named like GPIO17 or gpiochip0:17, not %q", name)
		}
		pattern, offset = filepath.Base(chip), int(n)
	} else if _, err := strconv.Atoi(name); err == nil {
		name = "GPIO" + name
	}
	chips, _ := filepath.Glob(filepath.Join(dev, pattern)) // a bad pattern matches nothing
	for _, path := range chips {
		l, err := requestLine(path, name, offset, flags)
		if err != nil {
			return nil, explain(path+", line "+name, err, "check the name with gpioinfo", "gpio")
		}
		if l != nil {
			return l, nil
		}
	}
	return nil, fault.New("hw", "%s has no GPIO line %s; list the lines with gpioinfo, and name one like GPIO17 or gpiochip0:17", dev, name)
}

// requestLine finds the line by name if offset is negative. It returns nil if
// the chip has no such line.
func requestLine(path, name string, offset int, flags uint64) (*line, error) {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	chip := descriptor(fd)
	defer chip.Close() //nolint:errcheck // nothing was written, and the line outlives it

	var info unix.GPIOChipInfo
	if err := ioctl(chip, unix.GPIO_GET_CHIPINFO_IOCTL, &info); err != nil {
		return nil, err
	}
	for i := uint32(0); offset < 0 && i < info.Lines; i++ {
		about := unix.GPIOV2LineInfo{Offset: i}
		if err := ioctl(chip, unix.GPIO_V2_GET_LINEINFO_IOCTL, &about); err != nil {
			return nil, err
		}
		if strings.EqualFold(unix.ByteSliceToString(about.Name[:]), name) {
			offset = int(i)
		}
	}
	if offset < 0 || offset >= int(info.Lines) {
		return nil, nil
	}
	request := unix.GPIOV2LineRequest{Num_lines: 1, Event_buffer_size: queuedEdges}
	request.Offsets[0], request.Config.Flags = uint32(offset), flags
	copy(request.Consumer[:], "deconv")
	if err := ioctl(chip, unix.GPIO_V2_GET_LINE_IOCTL, &request); err != nil {
		return nil, err
	}
	return &line{PinOut: gpio.INVALID, descriptor: descriptor(request.Fd)}, nil
}

func ioctl[T any](d descriptor, request uintptr, arg *T) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(d), request, uintptr(unsafe.Pointer(arg))); errno != 0 {
		return errno
	}
	return nil
}
