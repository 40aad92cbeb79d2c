package hw_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"periph.io/x/conn/v3/physic"

	"github.com/deconv/deconv/hw"
	"github.com/deconv/deconv/hw/hwtest"
	"github.com/deconv/deconv/stream"
)

// A rig is a driver wired to a strict simulator, on a virtual clock.
type rig struct {
	cfg      hw.Config
	sim      hwtest.Config
	signal   []float32 // volts
	channels int
	gpioCS   bool
	ready    func(hw.DataReady) hw.DataReady // if not nil, it stands between the chip and the driver
}

// A result is all that a rig's capture gave. Lost frames stand as NaN.
type result struct {
	rate   float64
	values []float32
	stats  stream.Stats
	err    error
	chip   *hwtest.Chip
}

func (r rig) start(t *testing.T) (*stream.Capture, *hwtest.Chip, error) {
	t.Helper()
	if r.sim.Clock == nil {
		r.sim.Clock = new(hwtest.Clock)
	}
	r.sim.Chip, r.sim.Volts, r.sim.Strict = r.cfg.Chip, true, true
	r.sim.Signal = stream.FromSlice(stream.Format{Channels: max(r.channels, 1)}, r.signal)
	chip, err := hwtest.New(r.sim)
	require.NoError(t, err)
	r.cfg.SPI, r.cfg.I2C, r.cfg.Ready, r.cfg.Pin = chip.SPI, chip.I2C, chip.Ready, chip.Pin
	if r.ready != nil {
		r.cfg.Ready = r.ready(chip.Ready)
	}
	if r.gpioCS {
		r.cfg.CS = chip.CS
	}
	if chip.Pin != nil {
		r.cfg.Chip = ""
	}
	r.cfg.Capture.Clock = r.sim.Clock
	r.cfg.Capture.Buffer = 10 * time.Second
	if r.cfg.Rate > 0 {
		r.cfg.Capture.Buffer = time.Duration(float64(len(r.signal)+1) / r.cfg.Rate * 1e9)
	}
	capture, err := hw.New(r.cfg)
	return capture, chip, err
}

func (r rig) run(t *testing.T) result {
	t.Helper()
	capture, chip, err := r.start(t)
	require.NoError(t, err)
	res := drain(capture)
	res.chip = chip
	if res.err == nil {
		require.NoError(t, capture.Close())
		require.NoError(t, chip.Err())
		require.False(t, chip.Running(), "the chip must be stopped")
	}
	return res
}

func drain(capture *stream.Capture) (res result) {
	block := make([]float32, 600)
	for res.err == nil {
		var n int
		n, res.err = capture.Read(block)
		for range capture.Gap() * int64(capture.Format().Channels) {
			res.values = append(res.values, float32(math.NaN()))
		}
		res.values = append(res.values, block[:n]...)
	}
	if errors.Is(res.err, io.EOF) {
		res.err = nil
	}
	res.rate, res.stats = capture.Format().Rate, capture.Stats()
	return res
}

// sweep returns n volts that visit both ends of a range, and much in between.
func sweep(n int, low, high float64) []float32 {
	volts := make([]float32, n)
	for i := range volts {
		volts[i] = float32(low + (high-low)*(0.5+0.49*math.Sin(0.7*float64(i))))
	}
	volts[n/3], volts[n/2] = float32(low), float32(high)
	return volts
}

// requireInPlace requires every frame that was not lost to be within a step of
// the signal, and returns the number that were.
func requireInPlace(t *testing.T, want, got []float32, step float64) (lost int64) {
	t.Helper()
	require.Len(t, got, len(want))
	for i, v := range got {
		if math.IsNaN(float64(v)) {
			lost++
		} else if math.Abs(float64(v)-float64(want[i])) > step {
			require.Failf(t, "wrong sample", "sample %d is %v V, not %v V", i, v, want[i])
		}
	}
	return lost
}

// chips gives each chip's inputs, and its lowest code, highest code and step in
// volts at the defaults.
var chips = map[string]struct {
	inputs          int
	low, high, step float64
}{
	"mcp3004": {4, 0, 3.3 * 1023 / 1024, 3.3 / 1024},
	"mcp3008": {8, 0, 3.3 * 1023 / 1024, 3.3 / 1024},
	"mcp3201": {1, 0, 3.3 * 4095 / 4096, 3.3 / 4096},
	"mcp3204": {4, 0, 3.3 * 4095 / 4096, 3.3 / 4096},
	"mcp3208": {8, 0, 3.3 * 4095 / 4096, 3.3 / 4096},
	"ads1015": {4, -4.096, 4.094, 0.002},
	"ads1115": {4, -4.096, 4.095875, 0.000125},
	"ads1256": {8, -5, 5, 5.0 / (1<<23 - 1)},
}

func TestAWaveformComesBackWithinOneStep(t *testing.T) {
	require.Len(t, chips, len(hw.Chips()))
	for name, c := range chips {
		for input := range c.inputs {
			t.Run(fmt.Sprint(name, "/", input), func(t *testing.T) {
				signal := sweep(300, c.low, c.high)
				res := rig{cfg: hw.Config{Chip: name, Inputs: []int{input}}, sim: hwtest.Config{Inputs: []int{input}}, signal: signal, gpioCS: input%2 == 1}.run(t)
				require.NoError(t, res.err)
				assert.Zero(t, requireInPlace(t, signal, res.values, c.step))
				assert.EqualValues(t, 2, res.stats.Clipped)
				assert.Zero(t, res.stats.Late)
			})
		}
	}
}

func TestAPinComesBackWithinOneStep(t *testing.T) {
	signal := sweep(300, 0, 1.8*4095/4096)
	res := rig{cfg: hw.Config{Chip: "pin"}, sim: hwtest.Config{Vref: 1.8}, signal: signal}.run(t)
	require.NoError(t, res.err)
	assert.Zero(t, requireInPlace(t, signal[3:], res.values, 1.8/4096), "three readings time the pin")
	assert.EqualValues(t, 2, res.stats.Clipped)
	assert.InEpsilon(t, 1000, res.stats.MeasuredRate, 1e-6)
}

func TestEveryRangeAndReference(t *testing.T) {
	try := func(cfg hw.Config, low, high, step float64) {
		signal := sweep(40, low, high-step)
		res := rig{cfg: cfg, sim: hwtest.Config{Vref: cfg.Vref}, signal: signal}.run(t)
		assert.Zero(t, requireInPlace(t, signal, res.values, step))
	}
	for _, volts := range []float64{6.144, 4.096, 2.048, 1.024, 0.512, 0.256} {
		try(hw.Config{Chip: "ads1015", Range: volts}, -volts, volts, volts/2048)
		try(hw.Config{Chip: "ADS1115", Range: volts}, -volts, volts, volts/32768)
	}
	for volts := 4.0; volts > 0.06; volts /= 2 {
		try(hw.Config{Chip: "ads1256", Vref: 2, Range: volts}, -volts, volts, volts/(1<<23-1))
	}
	try(hw.Config{Chip: "mcp3208", Vref: 5, SPIClock: 2 * physic.MegaHertz, Rate: 80_000}, 0, 5, 5.0/4096)
}

func TestEveryRateIsSetAndMeasured(t *testing.T) {
	for name, rates := range map[string][]float64{
		"ads1015": {128, 250, 490, 920, 1600, 2400, 3300},
		"ads1115": {8, 16, 32, 64, 128, 250, 475, 860},
		"ads1256": {2.5, 5, 10, 15, 25, 30, 50, 60, 100, 500, 1000, 2000, 3750, 7500, 15000, 30000},
		"mcp3008": {0.1, 44100},
	} {
		for _, rate := range rates {
			signal := sweep(50, 0, 3)
			res := rig{cfg: hw.Config{Chip: name, Rate: rate}, sim: hwtest.Config{ClockError: 0.07}, signal: signal}.run(t)
			assert.Zero(t, requireInPlace(t, signal, res.values, chips[name].step))
			if name != "mcp3008" {
				rate *= 1.07
			}
			assert.InEpsilon(t, rate, res.stats.MeasuredRate, 1e-5, "%s at %g", name, rate)
			assert.Less(t, res.stats.Jitter, 10*time.Nanosecond)
		}
	}
}

func TestDifferentialInputs(t *testing.T) {
	for name, inputs := range map[string][]int{"mcp3004": {0, 3}, "mcp3208": {1, 4, 7}, "ads1115": {0, 2}, "ads1256": {0, 5}} {
		for _, input := range inputs {
			res := rig{
				cfg:    hw.Config{Chip: name, Inputs: []int{input}, Differential: true},
				sim:    hwtest.Config{Inputs: []int{input, input ^ 1}},
				signal: []float32{3, 1, 1, 1.5}, channels: 2,
			}.run(t)
			want := []float32{2, float32(max(-0.5, chips[name].low))}
			assert.Zero(t, requireInPlace(t, want, res.values, chips[name].step))
		}
	}
}

func TestAnMCPScansSeveralInputs(t *testing.T) {
	inputs, signal := []int{6, 0, 3}, sweep(300, 0, 3)
	res := rig{
		cfg:    hw.Config{Chip: "mcp3208", Inputs: inputs},
		sim:    hwtest.Config{Inputs: inputs, Faults: []hwtest.Fault{{Kind: hwtest.BusError, From: 7, Frames: 1}}},
		signal: signal, channels: 3,
	}.run(t)
	assert.EqualValues(t, 3, requireInPlace(t, signal, res.values, 3.3/4096))
}

func TestBadSettingsAreRefusedWithTheLimit(t *testing.T) {
	for words, cfg := range map[string]hw.Config{
		"no driver for the chip":          {Chip: "mcp9999"},
		"41666 frames a second":           {Chip: "mcp3208", Rate: 48000},
		"20833 frames a second":           {Chip: "mcp3208", Rate: 30000, Inputs: []int{0, 1}},
		"to 3.600MHz":                     {Chip: "mcp3008", SPIClock: 4 * physic.MegaHertz},
		"the lowest rate":                 {Chip: "mcp3008", Rate: 1e-9},
		"no input 4; its last is 3":       {Chip: "mcp3004", Inputs: []int{4}},
		"listed twice":                    {Chip: "mcp3004", Inputs: []int{1, 1}},
		"no amplifier":                    {Chip: "mcp3201", Range: 2},
		"3300 V":                          {Chip: "mcp3201", Vref: 3300},
		"finite":                          {Chip: "mcp3201", Rate: math.NaN()},
		"250, 475, 860":                   {Chip: "ads1115", Rate: 1000},
		"no range of 3.3":                 {Chip: "ads1115", Range: 3.3},
		"its own reference":               {Chip: "ads1115", Vref: 3.3},
		"0x48 to 0x4b":                    {Chip: "ads1015", Address: 48},
		"0 (against 1) and 2 (against 3)": {Chip: "ads1015", Inputs: []int{1}, Differential: true},
		"one input at a time":             {Chip: "ads1256", Inputs: []int{0, 1}},
		"up to 1.920MHz":                  {Chip: "ads1256", SPIClock: 2 * physic.MegaHertz},
		"16666 a second":                  {Chip: "ads1256", Rate: 30000, SPIClock: 500 * physic.KiloHertz},
		"needs an I2C bus":                {Chip: "ads1115"},
	} {
		if words != "needs an I2C bus" {
			chip, err := hwtest.New(hwtest.Config{Chip: "mcp3008", Signal: stream.FromSlice(stream.Format{Channels: 1}, []float32{0})})
			require.NoError(t, err)
			cfg.SPI = chip.SPI
		}
		_, err := hw.New(cfg)
		require.ErrorIs(t, err, hw.ErrConfig, words)
		require.ErrorContains(t, err, words)
	}
}

func TestARateBeyondTheBusIsRefusedWithTheLimit(t *testing.T) {
	for name, c := range map[string]struct {
		rate    float64
		latency time.Duration
		words   string
	}{
		"mcp3208": {20000, 92 * time.Microsecond, "the limit is 10000 a second"},
		"ads1015": {3300, 290 * time.Microsecond, "400 kHz"},
		"ads1256": {30000, 40 * time.Microsecond, "the limit is 20000 a second"},
		"pin":     {1000, 2 * time.Millisecond, "the limit is 500 a second"},
	} {
		_, chip, err := rig{cfg: hw.Config{Chip: name, Rate: c.rate}, sim: hwtest.Config{Latency: c.latency}, signal: sweep(9, 0, 1)}.start(t)
		require.ErrorIs(t, err, hw.ErrConfig)
		require.ErrorContains(t, err, c.words)
		assert.False(t, chip.Running())
	}
}

// A virtual clock lets the driver outrun the reader, so the losses are real too.
func TestTheSteadyLoopNeitherAllocatesNorCollects(t *testing.T) {
	for _, name := range []string{"mcp3208", "ads1115", "ads1256", "pin"} {
		clock := new(hwtest.Clock)
		chip, err := hwtest.New(hwtest.Config{Chip: name, Signal: endless{}, Clock: clock})
		require.NoError(t, err)
		cfg := hw.Config{SPI: chip.SPI, I2C: chip.I2C, Ready: chip.Ready, Pin: chip.Pin, Capture: stream.CaptureConfig{Clock: clock}}
		if chip.Pin == nil {
			cfg.Chip = name
		}
		runtime.GC()
		capture, err := hw.New(cfg)
		require.NoError(t, err)
		block := make([]float32, 500)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, err = capture.Read(block) }), name)
		runtime.ReadMemStats(&after)
		require.NoError(t, errors.Join(err, capture.Close()))
		assert.Equal(t, before.NumGC, after.NumGC, name)
	}
}

type endless struct{}

func (endless) Format() stream.Format { return stream.Format{Channels: 1} }

func (endless) Read(dst []float32) (int, error) {
	for i := range dst {
		dst[i] = float32(i & 7)
	}
	return len(dst), nil
}
