package hw

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/stream"
)

const (
	// The kernel's buffer holds half a second of scans, within these bounds.
	minScans, maxScans = 1 << 12, 1 << 16

	timestamp = "timestamp" // the name of that channel
)

// OpenIIO starts a buffered capture from an Industrial I/O device. It needs Linux.
//
// Voltages are in volts, other quantities in IIO's units, and channels with no
// scale in the converter's counts. The kernel drops scans silently: they are
// counted from the stamps if the device has them, and otherwise estimated from
// the time that the kernel's buffer stood full. With stamps and no timer for a
// trigger, OpenIIO takes up to half a second to measure the rate.
func OpenIIO(cfg IIOConfig) (*stream.Capture, error) {
	if !(cfg.Rate >= 0) || math.IsInf(cfg.Rate, 0) {
		return nil, badSetting("a rate must be positive and finite, not %g", cfg.Rate)
	}
	cfg.Root = cmp.Or(cfg.Root, "/")
	sysfs, err := findFolder(cfg.Root, "iio:device", cfg.Device)
	if err != nil {
		return nil, err
	}
	// The node admits one reader, so opening it first leaves alone the settings
	// of a capture that is under way.
	node := filepath.Join(cfg.Root, "dev", filepath.Base(string(sysfs)))
	fd, err := unix.Open(node, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, explain(node, err, "check that the device's driver has buffered capture", "iio")
	}
	d := &iio{sysfs: sysfs, node: descriptor(fd), clock: cmp.Or[stream.Clock](cfg.Capture.Clock, stream.SystemClock{})}
	if err := d.setUp(cfg); err != nil {
		return nil, errors.Join(err, d.node.Close())
	}
	return stream.NewCapture(d, cfg.Capture)
}

// iio is a [stream.Device] that decodes the scans of an IIO buffer.
type iio struct {
	sysfs    folder
	node     descriptor
	clock    stream.Clock
	rate     float64 // 0 if unknown
	channels []*element
	stamp    *element // nil if the device has no timestamps
	scanLen  int

	buf    []byte        // as long as the kernel's buffer
	unread []byte        // the part of buf not yet decoded
	readAt time.Duration // when it was read
	quiet  time.Duration // spent waiting since then
	spilt  int64         // scans that the kernel dropped after those in buf
	grid   grid

	judge      stampJudge
	full       bool // the kernel's buffer was, at the last read
	overflowed bool // the next scan is the first after a full buffer
	pending    bool // it waits for later ones, which tell if it is late
	ended      bool // no more will come
}

func (d *iio) setUp(cfg IIOConfig) error {
	if d.sysfs.has("buffer/enable") {
		if err := d.sysfs.set("buffer/enable", "0"); err != nil {
			return err
		}
	}
	names, err := d.sysfs.selectChannels(cfg.Channels)
	if err != nil {
		return err
	}
	trigger, err := d.sysfs.attachTrigger(cfg.Root, cfg.Trigger)
	if err != nil {
		return err
	}
	if d.rate, err = d.sysfs.setRate(trigger, names, cfg.Rate); err != nil {
		return err
	}
	if err := d.describeScan(names); err != nil {
		return err
	}
	// A power of two, so that the kernel does not round it up.
	scans := 1 << bits.Len(uint(min(max(d.rate/2, minScans), maxScans))-1)
	d.buf = make([]byte, scans*d.scanLen)
	if err := d.sysfs.set("buffer/length", strconv.Itoa(scans)); err != nil {
		return err
	}
	// The watermark is how many scans the kernel gathers before it wakes the reader. A
	// DMA buffer's is read-only, and older kernels have none; the capture works either way.
	watermark := min(max(d.rate*cfg.Capture.Handover().Seconds(), 1), float64(scans/4))
	_ = d.sysfs.set("buffer/watermark", strconv.Itoa(int(watermark)))
	if d.sysfs.has("current_timestamp_clock") {
		if err := d.sysfs.set("current_timestamp_clock", "monotonic"); err != nil {
			return err
		}
	}
	if err := d.sysfs.set("buffer/enable", "1"); err != nil {
		return fmt.Errorf("%w; the device may need a trigger, or fewer channels", err)
	}
	d.readAt = d.clock.Now()
	if d.stamp != nil && (trigger == "" || !trigger.has(frequency)) {
		d.measureRate()
	}
	return nil
}

// The scan rate is measured over measuredScans, or over as many as come in
// measuringTime. It replaces a stated one that is off by more than any chip's clock.
const (
	measuredScans  = 64
	measuringTime  = 500 * time.Millisecond
	clockTolerance = 0.15
)

// measureRate checks the rate against the first scans' stamps. sysfs does not say
// whether a converter takes its channels at once or in turn, nor how fast an
// external trigger runs.
func (d *iio) measureRate() {
	for start := time.Now(); d.scans() < measuredScans && time.Since(start) < measuringTime; {
		if d.fill() != nil {
			break // Acquire meets it again.
		}
	}
	if n := d.scans(); n > 2*leastIntervals && d.stampOf(n-1) > d.stampOf(0) {
		if rate := float64(n-1) / (d.stampOf(n-1) - d.stampOf(0)).Seconds(); math.Abs(rate-d.rate) > clockTolerance*d.rate {
			d.rate = rate
		}
	}
}

func (d *iio) scans() int { return len(d.unread) / d.scanLen }

func (d *iio) stampOf(scan int) time.Duration {
	return time.Duration(d.stamp.value(d.unread[scan*d.scanLen:]))
}

func (d *iio) describeScan(names []string) error {
	stamped := slices.Contains(d.sysfs.channels(), timestamp)
	enabled := slices.Clone(names)
	if stamped {
		enabled = append(enabled, timestamp)
	}
	elements := make([]*element, len(enabled))
	for i, name := range enabled {
		var err error
		if elements[i], err = d.sysfs.element(name); err != nil {
			return err
		}
	}
	d.channels, d.scanLen = elements[:len(names)], layOut(elements)
	if stamped {
		d.stamp = elements[len(names)]
	}
	return nil
}

func (d *iio) Format() stream.Format { return stream.Format{Rate: d.rate, Channels: len(d.channels)} }

func (d *iio) Close() error { return errors.Join(d.sysfs.set("buffer/enable", "0"), d.node.Close()) }

// Acquire returns a run of consecutive scans.
func (d *iio) Acquire(dst []float32) (r stream.Reading, err error) {
	if held := d.scans(); held == 0 || d.pending {
		r.Lost, d.spilt = d.spilt, 0
		d.overflowed = d.overflowed || held == 0 && d.full
		err := d.fill()
		if err != nil && held == 0 {
			return r, err
		}
		d.ended = err != nil // The next call meets the error again.
	}
	for ; len(d.unread) >= d.scanLen && len(dst) >= len(d.channels); r.Frames++ {
		if d.stamp != nil {
			at, missed := d.stampOf(0), d.missed()
			if d.pending || missed > 0 && r.Frames > 0 {
				break
			}
			d.overflowed = false
			if d.grid.started {
				d.judge.add(at-d.grid.last, d.grid.period(d.rate))
			}
			r.Lost += missed
			r.At, r.Offset = at, d.grid.advance(missed+1, at)
		}
		for i, e := range d.channels {
			value := e.value(d.unread)
			dst[i] = float32((float64(value) + e.offset) * e.scale)
			if e.clipped(value) {
				r.Clipped++
			}
		}
		d.unread, dst = d.unread[d.scanLen:], dst[len(d.channels):]
	}
	if d.stamp == nil && len(d.unread) < d.scanLen && d.spilt == 0 {
		r.At = d.readAt // the newest scan was taken just before it was read
	}
	return r, nil
}

// missed returns the number of scans missing before the next, unless it sets pending.
func (d *iio) missed() (missed int64) {
	d.pending = false
	if period := d.grid.period(d.rate); d.grid.started && period > 0 && (d.judge.regular() || d.overflowed) {
		missed, d.pending = missedScans(d.grid.last, period, d.scans(), d.stampOf)
	}
	if d.pending && (d.ended || len(d.unread) == len(d.buf)) { // Nothing can tell.
		d.pending = false
		if !d.overflowed {
			return 0
		}
	}
	return missed
}

// fill reads all that the kernel holds.
func (d *iio) fill() error {
	kept := copy(d.buf, d.unread)
	d.unread = d.buf[:kept]
	if kept == len(d.buf) {
		return nil
	}
	n, err := d.node.readWithin(d.buf[kept:], longestWait)
	d.unread = d.buf[:kept+n]
	switch {
	case ended(err):
		return io.EOF
	case err != nil:
		return fault.New("hw", "reading %s: %w", d.sysfs.get("name"), err)
	case n == 0:
		d.quiet += longestWait
		if d.quiet > readyTimeout+2*d.grid.period(d.rate) {
			return fault.New("hw", "%s gave no scan for %v; check that its trigger is attached and running", d.sysfs.get("name"), d.quiet)
		}
		return nil
	}
	now := d.clock.Now()
	d.full = len(d.unread) == len(d.buf)
	scans := int64(len(d.unread) / d.scanLen)
	if period := d.grid.period(d.rate); d.stamp == nil && scans > 0 {
		if len(d.unread) == len(d.buf) && period > 0 {
			d.spilt = max(int64((now-d.readAt)/period)-scans, 0)
		}
		d.grid.advance(scans+d.spilt, now)
	}
	d.readAt, d.quiet = now, 0
	return nil
}
