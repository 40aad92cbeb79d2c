package hwtest

import (
	"slices"

	"periph.io/x/conn/v3"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

// A target is the chip's side of an SPI bus.
type target interface {
	// exchange takes one byte of a packet and gives one.
	exchange(in byte, firstOfPacket bool) (out byte, err error)
	// endPacket follows the last; release is whether the port's CS rises.
	endPacket(release bool) error
}

// A port is an SPI port, and its connection, with one chip on it.
type port struct {
	chip             *Chip
	target           target
	modes            []spi.Mode
	slowest, fastest physic.Frequency
	packet           [1]spi.Packet
}

func (p *port) String() string      { return "simulated " + p.chip.cfg.Chip }
func (p *port) Duplex() conn.Duplex { return conn.Full }

// Connect may be called again, as if by the next program to use the chip.
func (p *port) Connect(clock physic.Frequency, mode spi.Mode, bits int) (spi.Conn, error) {
	switch {
	case !slices.Contains(p.modes, mode):
		return nil, p.chip.violate("SPI %v, where it needs one of %v", mode, p.modes)
	case clock < p.slowest || clock > p.fastest:
		return nil, p.chip.violate("an SPI clock of %v, outside %v to %v", clock, p.slowest, p.fastest)
	case bits != 8:
		return nil, p.chip.violate("words of %d bits, where the port has 8", bits)
	}
	return p, nil
}

func (p *port) Tx(w, r []byte) error {
	p.packet[0] = spi.Packet{W: w, R: r}
	return p.TxPackets(p.packet[:])
}

func (p *port) TxPackets(packets []spi.Packet) error {
	for _, packet := range packets {
		err := p.shift(packet.W, packet.R)
		if endErr := p.target.endPacket(!packet.KeepCS); err == nil {
			err = endErr
		}
		if err == nil {
			err = p.chip.spoil(packet.R)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *port) shift(w, r []byte) error {
	if len(w) > 0 && len(r) > 0 && len(w) != len(r) {
		return p.chip.violate("%d bytes out and %d in, on a full-duplex bus", len(w), len(r))
	}
	for i := range max(len(w), len(r)) {
		var in byte
		if len(w) > 0 {
			in = w[i]
		}
		out, err := p.target.exchange(in, i == 0)
		if err != nil {
			return err
		}
		if len(r) > 0 {
			r[i] = out
		}
		if i == 0 {
			p.chip.delay() // within the packet, so that a conversion can end during it
		}
	}
	return nil
}
