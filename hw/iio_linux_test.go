package hw_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/deconv/deconv/hw"
	"github.com/deconv/deconv/stream"
)

// A fakeIIO is a sysfs tree with one device, whose node is a FIFO.
type fakeIIO struct {
	t    *testing.T
	root string
	node *os.File
}

const fakeDevice = "iio:device3/"

// newFakeIIO takes each channel as "name index type".
func newFakeIIO(t *testing.T, channels ...string) *fakeIIO {
	f := &fakeIIO{t: t, root: t.TempDir()}
	f.put(fakeDevice+"name", "fake-adc", fakeDevice+"buffer/enable", "0", fakeDevice+"buffer/length", "2", fakeDevice+"buffer/watermark", "1")
	for _, channel := range channels {
		words := strings.Fields(channel)
		stem := fakeDevice + "scan_elements/in_" + words[0]
		f.put(stem+"_en", "1", stem+"_index", words[1], stem+"_type", words[2]) // as another program left it
	}
	node := filepath.Join(f.root, "dev/iio:device3")
	require.NoError(t, os.MkdirAll(filepath.Dir(node), 0o755))
	require.NoError(t, unix.Mkfifo(node, 0o600))
	var err error
	f.node, err = os.OpenFile(node, os.O_RDWR, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = f.node.Close() })
	return f
}

func (f *fakeIIO) path(name string) string { return filepath.Join(f.root, "sys/bus/iio/devices", name) }

func (f *fakeIIO) put(namesAndValues ...string) {
	for i := 0; i < len(namesAndValues); i += 2 {
		path := f.path(namesAndValues[i])
		require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(f.t, os.WriteFile(path, []byte(namesAndValues[i+1]+"\n"), 0o644))
	}
}

func (f *fakeIIO) get(name string) string {
	text, err := os.ReadFile(f.path(name))
	require.NoError(f.t, err)
	return strings.TrimSpace(string(text))
}

// play captures the scans. They wait in the FIFO before the capture opens it.
func (f *fakeIIO) play(cfg hw.IIOConfig, scans []byte) result {
	_, err := f.node.Write(scans)
	require.NoError(f.t, err)
	cfg.Root = f.root
	capture, err := hw.OpenIIO(cfg)
	require.NoError(f.t, err)
	assert.Equal(f.t, "1", f.get(fakeDevice+"buffer/enable"))
	require.NoError(f.t, f.node.Close())
	res := drain(capture)
	require.NoError(f.t, res.err)
	require.NoError(f.t, capture.Close())
	assert.Equal(f.t, "0", f.get(fakeDevice+"buffer/enable"))
	return res
}

func TestIIODecodesPaddedScansInBothByteOrders(t *testing.T) {
	for prefix, order := range map[string]binary.AppendByteOrder{"le": binary.LittleEndian, "be": binary.BigEndian} {
		f := newFakeIIO(t, "voltage0 0 "+prefix+":s12/16>>4", "voltage1 1 "+prefix+":s16/16>>0",
			"voltage10 10 "+prefix+":u18/32>>3", "voltage2 2 "+prefix+":u8/8>>0", "timestamp 12 "+prefix+":s64/64>>0")
		f.put(fakeDevice+"in_voltage_scale", "2", fakeDevice+"in_voltage10_scale", "0.015625", fakeDevice+"in_voltage10_offset", "-131072",
			fakeDevice+"sampling_frequency", "128", fakeDevice+"current_timestamp_clock", "realtime")

		// 300 scans from one end of each range to the other, with 3 dropped.
		var scans []byte
		var want []float32
		for i := range 300 {
			narrow, wide := -2048+4095*i/299, (1<<18-1)*i/299
			if i >= 100 && i < 103 {
				want = append(want, 0, 0)
				continue
			}
			want = append(want, float32(wide-131072)*0.015625e-3, float32(narrow)*2e-3)
			scans = append(order.AppendUint16(scans, uint16(narrow<<4|0xB)), 0xEE, 0xEE)
			scans = order.AppendUint32(scans, uint32(wide)<<3|0xFFE00005)
			scans = order.AppendUint64(scans, uint64(5e9+int64(i)*950_000+int64(i%2)*20_000))
		}
		res := f.play(hw.IIOConfig{Device: "fake-adc", Channels: []string{"10", "voltage0"}, Rate: 1000, Capture: stream.CaptureConfig{Batch: 10 * time.Millisecond}}, scans)

		assert.EqualValues(t, 6, requireInPlace(t, want, res.values, 1e-6))
		assert.EqualValues(t, 3, res.stats.Lost)
		assert.EqualValues(t, 4, res.stats.Clipped)
		assert.InEpsilon(t, 1e9/950_000, res.stats.MeasuredRate, 1e-3)
		for name, value := range map[string]string{
			"scan_elements/in_voltage0_en": "1", "scan_elements/in_voltage1_en": "0", "scan_elements/in_timestamp_en": "1",
			"sampling_frequency": "1000", "current_timestamp_clock": "monotonic", "buffer/length": "4096", "buffer/watermark": "10",
		} {
			assert.Equal(t, value, f.get(fakeDevice+name), name)
		}
	}
}

func TestIIOReadsADeviceWhoseWatermarkCannotBeSet(t *testing.T) {
	f := newFakeIIO(t, "voltage0 0 le:u8/8>>0")
	watermark := f.path(fakeDevice + "buffer/watermark")
	require.NoError(t, os.Remove(watermark))
	require.NoError(t, os.Mkdir(watermark, 0o555)) // Not even root can write a folder.
	assert.Equal(t, []float32{1, 2, 3}, f.play(hw.IIOConfig{Rate: 1000}, []byte{1, 2, 3}).values)
}

func TestIIOTakesAWrongRateForNoLoss(t *testing.T) {
	f := newFakeIIO(t, "voltage0 0 le:s64/64>>0", "timestamp 1 le:s64/64>>0")
	var scans []byte
	for i := range uint64(100) {
		scans = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(scans, i), 1e9+i*2_500_000)
	}
	res := f.play(hw.IIOConfig{Rate: 1000}, scans)
	assert.EqualValues(t, 100, res.stats.Frames)
	assert.Zero(t, res.stats.Lost)
}

func TestIIOReadsABeagleBoneWithNoRateScaleOrTimestamps(t *testing.T) {
	f := newFakeIIO(t, "voltage0 0 le:u12/16>>0", "voltage1 1 le:u12/16>>0")
	f.put(fakeDevice+"name", "TI-am335x-adc.0.auto")
	res := f.play(hw.IIOConfig{}, []byte{0x00, 0xF0, 0x00, 0x08, 0xFF, 0x0F})
	assert.Zero(t, requireInPlace(t, []float32{0, 0.9, 1.8 * 4095 / 4096}, res.values, 1e-6))
}

func TestIIOJoinsAScanThatIsSplitBetweenReads(t *testing.T) {
	f := newFakeIIO(t, "voltage0 0 be:s24/32>>0")
	capture, err := hw.OpenIIO(hw.IIOConfig{Root: f.root, Rate: 1})
	require.NoError(t, err)
	value := make([]float32, 1)
	for _, c := range []struct {
		bytes []byte
		want  float32
	}{{[]byte{9, 0, 0, 1, 9, 0xFF}, 1}, {[]byte{0xFF, 0xFE}, -2}} {
		_, err = f.node.Write(c.bytes)
		require.NoError(t, err)
		_, err = capture.Read(value)
		require.NoError(t, err)
		assert.InDelta(t, c.want, value[0], 0)
	}
	require.NoError(t, capture.Close())
}

// striding is a clock that shows 0 at the first look, and 10 s at every other.
type striding struct{ started atomic.Bool }

func (s *striding) SleepUntil(time.Duration) {}
func (s *striding) Now() time.Duration {
	if s.started.Swap(true) {
		return 10 * time.Second
	}
	return 0
}

func TestIIOEstimatesWhatAFullBufferDropped(t *testing.T) {
	f := newFakeIIO(t, "voltage0 0 le:u8/8>>0")
	// The first read comes 10 s after the start, and finds all 4096 places full.
	res := f.play(hw.IIOConfig{Rate: 1000, Capture: stream.CaptureConfig{Clock: new(striding), Buffer: time.Minute}}, make([]byte, 4100))
	assert.EqualValues(t, 10000-4096, res.stats.Lost)
	assert.EqualValues(t, 4100, res.stats.Frames)
	assert.True(t, math.IsNaN(float64(res.values[4096])), "the gap follows what the buffer held")
}

func TestIIOAttachesATriggerAndSetsItsRate(t *testing.T) {
	f := newFakeIIO(t, "voltage0-voltage1 0 le:s16/16>>0", "voltage0 4 le:s16/16>>0")
	f.put(fakeDevice+"trigger/current_trigger", "", fakeDevice+"in_voltage0_sampling_frequency", "860",
		"trigger0/name", "tick", "trigger0/sampling_frequency", "100")
	_, err := hw.OpenIIO(hw.IIOConfig{Root: f.root, Trigger: "tick", Rate: 2000})
	require.ErrorContains(t, err, "converts 860 times a second")

	assert.Equal(t, []float32{7}, f.play(hw.IIOConfig{Device: "device3", Trigger: "tick", Rate: 500}, []byte{7, 0}).values)
	assert.Equal(t, "tick", f.get(fakeDevice+"trigger/current_trigger"))
	assert.Equal(t, "500", f.get("trigger0/sampling_frequency"))
	assert.Equal(t, "1", f.get(fakeDevice+"scan_elements/in_voltage0_en"))
}

func TestIIOSaysWhatToCheck(t *testing.T) {
	refused := func(cfg hw.IIOConfig, words string) {
		t.Helper()
		_, err := hw.OpenIIO(cfg)
		require.ErrorContains(t, err, words)
	}
	refused(hw.IIOConfig{Root: t.TempDir()}, "load its driver")
	refused(hw.IIOConfig{Root: newFakeIIO(t).root}, "no buffered capture")
	refused(hw.IIOConfig{Root: newFakeIIO(t, "voltage0 0 le:s20/16>>0").root}, "does not fit")

	f := newFakeIIO(t, "voltage0 0 le:s16/16>>0", "voltage1 1 le:s16/16>>0", "timestamp 2 le:s64/64>>0")
	refused(hw.IIOConfig{Root: f.root, Device: "other"}, "there are fake-adc (iio:device3)")
	refused(hw.IIOConfig{Root: f.root, Channels: []string{"5"}}, "voltage0, voltage1 at most once")
	refused(hw.IIOConfig{Root: f.root, Trigger: "tick"}, "no IIO trigger")
	f.put(fakeDevice+"in_voltage_scale", "junk")
	refused(hw.IIOConfig{Root: f.root}, "not a number")
	require.NoError(t, os.Remove(f.node.Name()))
	refused(hw.IIOConfig{Root: f.root}, "no such file")
}

func TestIIOEndsWhenNoScanComes(t *testing.T) {
	t.Parallel()
	capture, err := hw.OpenIIO(hw.IIOConfig{Root: newFakeIIO(t, "voltage0 0 le:s16/16>>0").root})
	require.NoError(t, err)
	require.ErrorContains(t, drain(capture).err, "check that its trigger")
}

func TestIIODoesNotAllocate(t *testing.T) {
	f := newFakeIIO(t, "voltage0 0 le:s16/16>>0")
	capture, err := hw.OpenIIO(hw.IIOConfig{Root: f.root, Rate: 1})
	require.NoError(t, err)
	scans, block := make([]byte, 200), make([]float32, 100)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		_, _ = f.node.Write(scans)
		_, err = capture.Read(block)
	}))
	require.NoError(t, err)
	require.NoError(t, capture.Close())
}

// stamped returns scans of two 32-bit channels, stamped at the given milliseconds.
func stamped(n int, at func(i int) float64) (scans []byte) {
	for i := range n {
		scans = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(scans, uint64(i)), uint64(1e9+1e6*at(i)))
	}
	return scans
}

func newStampedIIO(t *testing.T) *fakeIIO {
	return newFakeIIO(t, "voltage0 0 le:s32/32>>0", "voltage1 1 le:s32/32>>0", "timestamp 2 le:s64/64>>0")
}

func TestIIOTellsLateScansFromLostOnes(t *testing.T) {
	random, sum := rand.New(rand.NewPCG(1, 2)), 0.0
	for name, c := range map[string]struct {
		at   func(i int) float64
		lost int64
	}{
		"jitter":     {func(i int) float64 { return float64(i) + 0.9*random.Float64() }, 0},
		"late stamp": {func(i int) float64 { return float64(i) + 0.8*float64(i%50/49) }, 0},
		"backlog": {func(i int) float64 {
			return max(float64(i), float64(i/100*100)+30*float64(min(i/100, 1))+0.1*float64(i%100))
		}, 0},
		"batches": {func(i int) float64 { return float64(i / 32 * 32) }, 0},
		"events":  {func(int) float64 { sum += random.ExpFloat64(); return sum }, 0},
		"losses":  {func(i int) float64 { return float64(i + 7*(i/200)) }, 14},
	} {
		f := newStampedIIO(t)
		f.put(fakeDevice+"in_sampling_frequency", "1000")
		res := f.play(hw.IIOConfig{Channels: []string{"0", "1"}}, stamped(500, c.at))
		assert.EqualValues(t, 500, res.stats.Frames, name)
		assert.Equal(t, c.lost, res.stats.Lost, name)
	}
}

func TestIIOFindsTheRateOfScans(t *testing.T) {
	for name, c := range map[string]struct {
		attributes  []string
		asked, want float64
		scans       int
	}{
		"shared by inputs":    {[]string{"in_sampling_frequency", "500"}, 0, 500, 0},
		"sequenced":           {[]string{"in_voltage0_sampling_frequency", "600", "in_voltage1_sampling_frequency", "300"}, 0, 200, 0},
		"sequenced, as asked": {[]string{"in_voltage0_sampling_frequency", "600", "in_voltage1_sampling_frequency", "300"}, 50, 50, 0},
		"sequenced, unsaid":   {[]string{"sampling_frequency", "500"}, 0, 250, 100},
		"own trigger":         {[]string{"sampling_frequency", "500", "trigger/current_trigger", "fake-adc-dev3", "../trigger0/name", "fake-adc-dev3"}, 0, 500, 0},
		"external":            {[]string{"sampling_frequency", "500", "trigger/current_trigger", "irqtrig9", "../trigger0/name", "irqtrig9"}, 0, 0, 0},
		"external, stamped":   {[]string{"sampling_frequency", "500", "trigger/current_trigger", "irqtrig9", "../trigger0/name", "irqtrig9"}, 0, 250, 100},
	} {
		f := newFakeIIO(t, "voltage0 0 le:s32/32>>0", "voltage1 1 le:s32/32>>0")
		if c.scans > 0 {
			f = newStampedIIO(t)
		}
		for pair := range slices.Chunk(c.attributes, 2) {
			f.put(fakeDevice+pair[0], pair[1])
		}
		res := f.play(hw.IIOConfig{Channels: []string{"0", "1"}, Rate: c.asked}, stamped(c.scans, func(i int) float64 { return 4 * float64(i) }))
		assert.InDelta(t, c.want, res.rate, 1e-6, name)
		assert.Zero(t, res.stats.Lost, name)
	}
}

func TestIIOLeavesAnAttachedTriggerAlone(t *testing.T) {
	f := newFakeIIO(t, "voltage0 0 le:s16/16>>0")
	f.put(fakeDevice+"trigger/current_trigger", "fake-adc-dev3", "trigger0/name", "fake-adc-dev3")
	long := time.Unix(1e9, 0)
	require.NoError(t, os.Chtimes(f.path(fakeDevice+"trigger/current_trigger"), long, long))
	f.play(hw.IIOConfig{Trigger: "fake-adc-dev3"}, []byte{7, 0})
	info, err := os.Stat(f.path(fakeDevice + "trigger/current_trigger"))
	require.NoError(t, err)
	assert.True(t, info.ModTime().Equal(long), "a fixed trigger would refuse the write")
}
