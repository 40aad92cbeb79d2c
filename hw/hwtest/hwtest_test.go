package hwtest_test

import (
	"io"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/deconv/deconv/hw/hwtest"
	"github.com/deconv/deconv/stream"
)

// These tests speak to the chips in the data sheets' own bytes, with no driver.

func mono(values ...float32) stream.Source {
	return stream.FromSlice(stream.Format{Channels: 1}, values)
}

func newChip(t *testing.T, cfg hwtest.Config) *hwtest.Chip {
	t.Helper()
	cfg.Clock = new(hwtest.Clock)
	chip, err := hwtest.New(cfg)
	require.NoError(t, err)
	return chip
}

// talker returns a function that exchanges one packet, leaving CS low if asked.
func talker(t *testing.T, chip *hwtest.Chip, mode spi.Mode, keepCS bool) func(...byte) ([]byte, error) {
	t.Helper()
	conn, err := chip.SPI.Connect(physic.MegaHertz, mode, 8)
	require.NoError(t, err)
	return func(w ...byte) ([]byte, error) {
		r := make([]byte, len(w))
		return r, conn.TxPackets([]spi.Packet{{W: w, R: r, KeepCS: keepCS}})
	}
}

func TestMCPBitPositions(t *testing.T) {
	for _, c := range []struct {
		chip       string
		input      int
		volts      float32 // a millivolt is one 12-bit step
		send       []byte
		mask, want []byte
	}{
		{"mcp3008", 5, 4 * 0x2B5 / 1000.0, []byte{0x01, 0xD0, 0}, []byte{0, 0x07, 0xFF}, []byte{0, 0x02, 0xB5}},
		{"mcp3004", 1, 4 * 0x2B5 / 1000.0, []byte{0xE8, 0, 0}, []byte{0x03, 0xFF, 0x80}, []byte{0x01, 0x5A, 0x80}}, // no leading zeros; D2 ignored
		{"mcp3208", 6, 0xA53 / 1000.0, []byte{0x07, 0x80, 0}, []byte{0, 0x1F, 0xFF}, []byte{0, 0x0A, 0x53}},
		// Clocks beyond the result repeat it from B1 upwards, then give zeros.
		{"mcp3204", 0, 0xA53 / 1000.0, []byte{0x06, 0, 0, 0x06, 0, 0}, []byte{0, 0x1F, 0xFF, 0xFF, 0xFF, 0xFF}, []byte{0, 0x0A, 0x53, 0x94, 0xA0, 0}},
		{"mcp3201", 0, 0xA53 / 1000.0, []byte{0xFF, 0xFF}, []byte{0x3F, 0xFF}, []byte{0x14, 0xA7}},
	} {
		chip := newChip(t, hwtest.Config{Chip: c.chip, Signal: mono(c.volts), Volts: true, Vref: 4.096, Inputs: []int{c.input}})
		talk := talker(t, chip, spi.Mode3, false)
		got, err := talk(c.send...)
		require.NoError(t, err)
		for i := range got {
			got[i] &= c.mask[i]
		}
		assert.Equal(t, c.want, got, c.chip)
		_, err = talk(c.send...)
		require.ErrorIs(t, err, io.EOF)
	}
}

func TestMCPFloatsBeforeTheNullBit(t *testing.T) {
	chip := newChip(t, hwtest.Config{Chip: "mcp3208", Signal: mono(0)})
	talk, seen := talker(t, chip, spi.Mode0, false), map[byte]bool{}
	for range 100 {
		got, err := talk(0x06, 0)
		require.NoError(t, err)
		seen[got[1]>>4] = true
	}
	assert.Len(t, seen, 8, "three floating bits above a null bit")
}

func TestWrongModesAndClocksAreRefused(t *testing.T) {
	for _, c := range []struct {
		chip  string
		clock physic.Frequency
		mode  spi.Mode
		bits  int
	}{
		{"mcp3008", physic.MegaHertz, spi.Mode1, 8},
		{"mcp3008", physic.MegaHertz, spi.Mode0 | spi.LSBFirst, 8},
		{"mcp3008", physic.KiloHertz, spi.Mode0, 8},
		{"mcp3208", 3 * physic.MegaHertz, spi.Mode0, 8},
		{"mcp3201", 2 * physic.MegaHertz, spi.Mode0, 8},
		{"mcp3201", physic.MegaHertz, spi.Mode0, 16},
		{"ads1256", physic.MegaHertz, spi.Mode0, 8},
		{"ads1256", 2 * physic.MegaHertz, spi.Mode1, 8},
	} {
		chip := newChip(t, hwtest.Config{Chip: c.chip, Signal: mono(0)})
		_, err := chip.SPI.Connect(c.clock, c.mode, c.bits)
		require.Error(t, err, c)
		assert.Equal(t, err, chip.Err())
	}
}

func TestADS1115Registers(t *testing.T) {
	chip := newChip(t, hwtest.Config{Chip: "ads1115", Signal: mono(-1), Volts: true, Address: 0x4A})
	tx := func(w ...byte) []byte {
		r := make([]byte, 2)
		require.NoError(t, chip.I2C.Tx(0x4A, w, r))
		return r
	}
	edges := func() int {
		n, _, err := chip.Ready.Wait(10 * time.Millisecond)
		require.NoError(t, err)
		return n
	}
	require.Error(t, chip.I2C.Tx(0x48, []byte{1}, nil))
	assert.Equal(t, []byte{0x85, 0x83}, tx(1))
	assert.False(t, chip.Running())

	tx(1, 0x42, 0xE0)
	assert.True(t, chip.Running())
	assert.Zero(t, edges(), "the thresholds have not made the pin a data-ready line")
	tx(2, 0, 0)
	tx(3, 0x80, 0)
	assert.Equal(t, 1, edges())
	assert.Equal(t, []byte{0, 0}, tx(0), "the first result is stale")
	assert.Equal(t, 1, edges())
	assert.Equal(t, []byte{0xE0, 0xC0}, tx(), "-8000 steps, through the pointer as it was left")

	require.NoError(t, chip.Err())
	for _, w := range [][]byte{{4}, {1, 0}, {0, 0, 0}} {
		require.Error(t, chip.I2C.Tx(0x4A, w, nil))
	}
	require.Error(t, chip.I2C.SetSpeed(physic.MegaHertz))
}

// Each step is a packet, or nil to wait for DRDY. The last must be refused.
func TestADS1256RefusesAWrongOrder(t *testing.T) {
	for words, steps := range map[string][][]byte{
		"sooner than":          {{0x10, 0x00, 0x00}},
		"a reply clocked":      {nil, {0x03}, {0, 0, 0}},
		"0x03 while DRDY is":   {{0x03}},
		"SDATAC while DRDY is": {nil, {0x03}, nil, {0, 0, 0}, {0x0F}},
		"before DRDY fell":     {{0xFE}, {0x50, 0, 0}},
		"undefined data rate":  {{0x53, 0, 0x55}},
		"past the last":        {{0x1A, 1}},
		"unknown command":      {{0x77}},
	} {
		chip := newChip(t, hwtest.Config{Chip: "ads1256", Signal: mono(0, 1)})
		talk := talker(t, chip, spi.Mode1, true)
		var err error
		for _, step := range steps {
			require.NoError(t, err, words)
			if step == nil {
				_, _, err = chip.Ready.Wait(time.Second)
			} else {
				_, err = talk(step...)
			}
		}
		require.ErrorContains(t, err, words)
	}

	chip := newChip(t, hwtest.Config{Chip: "ads1256", Signal: mono(0)})
	_, err := talker(t, chip, spi.Mode1, false)(0x10, 0x00)
	require.ErrorContains(t, err, "CS rose")
}

func TestADS1256Replies(t *testing.T) {
	chip := newChip(t, hwtest.Config{Chip: "ads1256", Signal: mono(-5.1), Volts: true})
	talk := talker(t, chip, spi.Mode1, true)
	ask := func(n int, command ...byte) []byte {
		_, _, err := chip.Ready.Wait(time.Second)
		require.NoError(t, err)
		_, err = talk(command...)
		require.NoError(t, err)
		_, _, err = chip.Ready.Wait(time.Second)
		require.NoError(t, err)
		reply, err := talk(make([]byte, n)...)
		require.NoError(t, err)
		return reply
	}
	assert.Equal(t, []byte{0x01, 0x20, 0xF0, 0xE0}, ask(4, 0x11, 3))
	assert.Equal(t, []byte{0x80, 0x00, 0x00}, ask(3, 0x01))
}

func TestASignalIsCentredAndScaled(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []struct {
		signal []float32
		codes  []int32
	}{
		{[]float32{7e-9, 9e-9, 8e-9, nan, inf, -inf}, []int32{205, 3891, 2048, 2048, 4095, 0}},
		{[]float32{-math.MaxFloat32, math.MaxFloat32}, []int32{205, 3891}},
		{[]float32{3, 3}, []int32{2048, 2048}},
	} {
		chip := newChip(t, hwtest.Config{Chip: "pin", Signal: mono(c.signal...)})
		for _, want := range c.codes {
			sample, err := chip.Pin.Read()
			require.NoError(t, err)
			assert.Equal(t, want, sample.Raw)
		}
	}
}

func TestASignalGoesOnBeyondWhatSetItsScale(t *testing.T) {
	signal := make([]float32, 1<<20+2500)
	for i := range signal {
		signal[i] = float32(i % 4000)
	}
	chip := newChip(t, hwtest.Config{Chip: "pin", Signal: mono(signal...), Volts: true, Vref: 4096})
	for i, want := range signal {
		if sample, err := chip.Pin.Read(); err != nil || sample.Raw != int32(want) {
			require.Failf(t, "wrong sample", "sample %d is %d, %v", i, sample.Raw, err)
		}
	}
	_, err := chip.Pin.Read()
	require.ErrorIs(t, err, io.EOF)
}

func TestBadConfigsAreRefused(t *testing.T) {
	for words, cfg := range map[string]hwtest.Config{
		"no signal":    {Chip: "mcp3208"},
		"no simulator": {Chip: "mcp9999", Signal: mono(0)},
		"empty":        {Chip: "mcp3208", Signal: mono()},
		"too few":      {Chip: "mcp3208", Signal: mono(0), Inputs: []int{0, 1}},
		"clock error":  {Chip: "ads1115", Signal: mono(0), ClockError: -1},
	} {
		_, err := hwtest.New(cfg)
		require.ErrorContains(t, err, words)
	}
}
