package hw_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/deconv/deconv/hw"
	"github.com/deconv/deconv/hw/hwtest"
	"github.com/deconv/deconv/stream"
)

// oversleeper is a virtual clock that oversleeps the first deadline after a time.
type oversleeper struct {
	hwtest.Clock
	after, by time.Duration
}

func (c *oversleeper) SleepUntil(t time.Duration) {
	if t >= c.after {
		t, c.by = t+c.by, 0
	}
	c.Clock.SleepUntil(t)
}

func TestAPolledChipCatchesUpAfterAShortStall(t *testing.T) {
	signal := sweep(2000, 0, 3)
	res := rig{cfg: hw.Config{Chip: "mcp3208"}, sim: hwtest.Config{Clock: &oversleeper{after: 50 * time.Millisecond, by: 5050 * time.Microsecond}}, signal: signal}.run(t)
	assert.Zero(t, requireInPlace(t, signal, res.values, 3.3/4096))
	assert.EqualValues(t, 50, res.stats.Late)
	assert.InEpsilon(t, 10000, res.stats.MeasuredRate, 1e-3)
	assert.InEpsilon(t, 463*time.Microsecond, res.stats.Jitter, 0.02) // of 0.05 to 5.05 ms, among 2000
}

func TestAPolledChipSkipsALongStall(t *testing.T) {
	res := rig{
		cfg:    hw.Config{Chip: "mcp3208", Capture: stream.CaptureConfig{Duration: 200 * time.Millisecond}},
		sim:    hwtest.Config{Clock: &oversleeper{after: 50 * time.Millisecond, by: 30050 * time.Microsecond}},
		signal: sweep(2000, 0, 3),
	}.run(t)
	assert.EqualValues(t, 300, res.stats.Lost)
	assert.EqualValues(t, 1700, res.stats.Frames)
	assert.Zero(t, res.stats.Late)
	assert.InEpsilon(t, 10000, res.stats.MeasuredRate, 1e-5)
}

func TestALateReaderOfASelfTimedChipLosesFramesAndRepeatsNone(t *testing.T) {
	for name, rate := range map[string]float64{"ads1115": 250, "ads1256": 500} {
		signal := sweep(300, -4, 4)
		res := rig{cfg: hw.Config{Chip: name, Rate: rate}, sim: hwtest.Config{Clock: &oversleeper{after: 100 * time.Millisecond, by: 41 * time.Millisecond}}, signal: signal}.run(t)
		assert.Equal(t, int64(rate)/25, requireInPlace(t, signal, res.values, chips[name].step))
		assert.Equal(t, int64(rate)/25, res.stats.Lost)
		assert.InEpsilon(t, rate, res.stats.MeasuredRate, 1e-6)
	}
}

func TestAReadThatOverlapsAnUpdateIsDropped(t *testing.T) {
	for name, rate := range map[string]float64{"ads1115": 250, "ads1256": 500} {
		signal, period := sweep(300, -4, 4), time.Duration(1e9/rate)
		clock := &oversleeper{after: 100 * period, by: period * 9 / 10}
		res := rig{cfg: hw.Config{Chip: name, Rate: rate}, sim: hwtest.Config{Clock: clock, Latency: period / 4}, signal: signal}.run(t)
		assert.EqualValues(t, 1, requireInPlace(t, signal, res.values, chips[name].step))
		assert.EqualValues(t, 1, res.stats.Lost)
	}
}

func TestAPatientSimulatorKeepsTheWaveformWholeAndTheCountHonest(t *testing.T) {
	clock, signal := &oversleeper{after: 100 * time.Millisecond, by: 40500 * time.Microsecond}, sweep(300, -4, 4)
	chip, err := hwtest.New(hwtest.Config{Chip: "ads1256", Signal: stream.FromSlice(stream.Format{Channels: 1}, signal), Volts: true, Clock: clock})
	require.NoError(t, err)
	capture, err := hw.New(hw.Config{Chip: "ads1256", SPI: chip.SPI, Ready: chip.Ready, Capture: stream.CaptureConfig{Clock: clock}})
	require.NoError(t, err)
	res := drain(capture)
	assert.Zero(t, requireInPlace(t, signal, res.values, chips["ads1256"].step))
	assert.EqualValues(t, 40, res.stats.Late)
}

func TestAPassingBusErrorIsCountedAndSurvived(t *testing.T) {
	for name, c := range chips {
		signal := sweep(300, c.low, c.high)
		faults := []hwtest.Fault{{Kind: hwtest.BusError, From: 20, Frames: 1}, {Kind: hwtest.BusError, From: 200, Frames: 30}}
		res := rig{cfg: hw.Config{Chip: name}, sim: hwtest.Config{Faults: faults}, signal: signal}.run(t)
		require.NoError(t, res.err)
		assert.EqualValues(t, 31, requireInPlace(t, signal, res.values, c.step), name)
		assert.EqualValues(t, 31, res.stats.Lost)
		assert.EqualValues(t, 31, res.stats.Faults)
	}
}

func TestALastingFaultEndsTheCapture(t *testing.T) {
	for _, c := range []struct {
		chip  string
		kind  hwtest.FaultKind
		words string
	}{
		{"mcp3008", hwtest.BusError, "input/output error"},
		{"mcp3208", hwtest.StuckHigh, "null bit"},
		{"ads1115", hwtest.BusError, "SDA"},
		{"ads1015", hwtest.NoReady, "ALERT/RDY"},
		{"ads1256", hwtest.BusError, "in a row"},
		{"ads1256", hwtest.NoReady, "stopped converting"},
		{"pin", hwtest.BusError, "wiring"},
	} {
		res := rig{cfg: hw.Config{Chip: c.chip}, sim: hwtest.Config{Faults: []hwtest.Fault{{Kind: c.kind, From: 100}}}, signal: sweep(6000, 0, 3)}.run(t)
		require.ErrorContains(t, res.err, c.words)
		assert.InDelta(t, 100, res.stats.Frames, 3, "the frames before the fault are kept")
		assert.False(t, res.chip.Running(), c.chip)
	}
}

func TestAMiswiredBusSaysWhatToCheck(t *testing.T) {
	fault := func(kind hwtest.FaultKind) hwtest.Config { return hwtest.Config{Faults: []hwtest.Fault{{Kind: kind}}} }
	for _, c := range []struct {
		chip  string
		sim   hwtest.Config
		words string
	}{
		{"mcp3004", fault(hwtest.StuckHigh), "DOUT goes to MISO"},
		{"mcp3201", fault(hwtest.StuckHigh), "null bit"},
		{"mcp3208", fault(hwtest.BusError), "does not answer"},
		{"ads1115", hwtest.Config{Address: 0x49}, "ADDR pin"},
		{"ads1115", fault(hwtest.StuckLow), "config reads 0x0000"},
		{"ads1015", fault(hwtest.NoReady), "no edge on its data-ready line"},
		{"ads1256", fault(hwtest.StuckHigh), "registers read ff"},
		{"ads1256", fault(hwtest.StuckLow), "chip select"},
		{"ads1256", fault(hwtest.NoReady), "DRDY"},
	} {
		_, chip, err := rig{cfg: hw.Config{Chip: c.chip}, sim: c.sim, signal: sweep(9, 0, 3)}.start(t)
		require.ErrorContains(t, err, c.words)
		require.NotErrorIs(t, err, hw.ErrConfig)
		assert.False(t, chip.Running())
	}
}

func TestTheADS1256StartsFromAnyState(t *testing.T) {
	for name, command := range map[string]byte{"standby": 0xFD, "left reading continuously": 0x03} {
		clock, signal := new(hwtest.Clock), make([]float32, 100)
		for i := range signal {
			signal[i] = 1.25
		}
		chip, err := hwtest.New(hwtest.Config{Chip: "ads1256", Signal: stream.FromSlice(stream.Format{Channels: 1}, signal), Volts: true, Clock: clock})
		require.NoError(t, err)
		conn, err := chip.SPI.Connect(physic.MegaHertz, spi.Mode1, 8)
		require.NoError(t, err)
		_, _, err = chip.Ready.Wait(time.Second)
		require.NoError(t, err)
		require.NoError(t, conn.TxPackets([]spi.Packet{{W: []byte{command}, KeepCS: true}}))
		clock.SleepUntil(clock.Now() + time.Millisecond)

		capture, err := hw.New(hw.Config{Chip: "ads1256", SPI: chip.SPI, Ready: chip.Ready, Capture: stream.CaptureConfig{Clock: clock, Duration: 50 * time.Millisecond}})
		require.NoError(t, err, name)
		assert.Zero(t, requireInPlace(t, signal[:50], drain(capture).values, chips["ads1256"].step))
		require.NoError(t, chip.Err())
	}
}

// A maskedLine is a data-ready line whose interrupt thread is late now and then.
// The edges that come meanwhile count as one, stamped when the line is unmasked.
type maskedLine struct {
	hw.DataReady
	clock stream.Clock
	delay time.Duration
	waits int
}

func (m *maskedLine) Wait(timeout time.Duration) (edges int, at time.Duration, err error) {
	if timeout == 0 {
		return m.DataReady.Wait(0)
	}
	m.waits++
	if m.waits%50 != 0 {
		return m.DataReady.Wait(timeout)
	}
	m.clock.SleepUntil(m.clock.Now() + m.delay)
	edges, _, err = m.DataReady.Wait(timeout)
	return min(edges, 1), m.clock.Now(), err
}

func TestMergedEdgesAreCountedFromTheirTimes(t *testing.T) {
	for _, delay := range []time.Duration{1500 * time.Microsecond, 2100 * time.Microsecond, 3600 * time.Microsecond} {
		clock := new(hwtest.Clock)
		r := rig{cfg: hw.Config{Chip: "ads1256"}, sim: hwtest.Config{Clock: clock}, signal: sweep(480, 0, 5)}
		r.ready = func(line hw.DataReady) hw.DataReady { return &maskedLine{DataReady: line, clock: clock, delay: delay} }
		res := r.run(t)
		assert.EqualValues(t, 9*(delay/time.Millisecond-1), requireInPlace(t, r.signal, res.values, 1e-5), delay)
	}
}

func TestTheADS1256RefusesAReferenceOutOfRange(t *testing.T) {
	for _, vref := range []float64{0.4, 3.3} {
		_, err := hw.New(hw.Config{Chip: "ads1256", Vref: vref})
		require.ErrorIs(t, err, hw.ErrConfig)
		require.ErrorContains(t, err, "from 0.5 to 2.6 V")
	}
}
