package hwtest

import (
	"cmp"
	"math/rand/v2"
	"strings"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

// The clocks of an MCP conversion, counted from its start bit. The MCP3201 has
// no data input, and begins at clockD0 when CS falls.
const (
	clockStart = iota + 1
	clockSingle
	clockD2
	clockD1
	clockD0
	clockSample
	clockNull // the result follows, from its highest bit
)

// mcp is a Microchip successive-approximation converter, one clock at a time.
type mcp struct {
	chip         *Chip
	bits, inputs int
	vref         float64
	noise        *rand.Rand // what a floating line reads

	clock   int // of this conversion; 0 before the start bit
	control int // SGL, D2, D1, D0
	code    int
	taken   uint // the inputs converted from the present frame, a bit each
}

func newMCP(c *Chip) *port {
	name := c.cfg.Chip
	m := &mcp{
		chip: c, bits: 12, inputs: int(name[len(name)-1] - '0'),
		vref: cmp.Or(c.cfg.Vref, 3.3), noise: rand.New(rand.NewPCG(1, 2)),
	}
	fastest := 2 * physic.MegaHertz
	if strings.HasPrefix(name, "mcp300") {
		m.bits, fastest = 10, 3600*physic.KiloHertz
	} else if m.inputs == 1 {
		fastest = 1600 * physic.KiloHertz
	}
	return &port{chip: c, target: m, modes: []spi.Mode{spi.Mode0, spi.Mode3}, slowest: 10 * physic.KiloHertz, fastest: fastest}
}

func (m *mcp) endPacket(release bool) error {
	if release {
		m.clock, m.control = 0, 0
	}
	return nil
}

func (m *mcp) exchange(in byte, _ bool) (out byte, err error) {
	floating := int(m.noise.Uint32() & 0xFF)
	for i := 7; i >= 0; i-- {
		if err := m.tick(int(in) >> i & 1); err != nil {
			return 0, err
		}
		out |= byte(m.output(floating>>i&1)) << i
	}
	return out, nil
}

// tick is a rising edge of the clock, with a bit on DIN.
func (m *mcp) tick(din int) error {
	switch {
	case m.clock > 0:
		m.clock++
	case m.inputs == 1:
		m.clock = clockD0
	case din == 1:
		m.clock = clockStart
	}
	switch m.clock {
	case clockSingle, clockD2, clockD1, clockD0:
		m.control = m.control<<1 | din
	case clockSample:
		return m.sample()
	case clockNull + m.bits:
		// A conversion that is cut short uses none of the signal up.
		m.taken |= 1 << m.input()
	}
	return nil
}

// input returns the positive input. The chips with four ignore D2.
func (m *mcp) input() int { return m.control & (m.inputs - 1) }

func (m *mcp) sample() error {
	if m.taken>>m.input()&1 != 0 {
		m.taken = 0
		if err := m.chip.signal.advance(1); err != nil {
			return err
		}
	}
	minus := ground
	if m.inputs > 1 && m.control&0b1000 == 0 {
		minus = m.input() ^ 1
	}
	codes := 1 << m.bits
	m.code = quantize(m.chip.signal.between(m.input(), minus, 0, m.vref)/m.vref*float64(codes), 0, codes-1)
	return nil
}

// output returns the bit on DOUT.
func (m *mcp) output(floating int) int {
	if m.clock < clockNull {
		return floating
	}
	// The null bit is the one above the code. After the lowest bit, the rest
	// come again in reverse, and then zeros.
	bit := m.bits - (m.clock - clockNull)
	return m.code >> max(bit, -bit) & 1
}
