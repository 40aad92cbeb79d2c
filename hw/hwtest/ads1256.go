package hwtest

import (
	"cmp"
	"time"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

const (
	// replyDelay is the data sheet's t6: 50 cycles of a 7.68 MHz crystal from
	// a command to the first clock of its reply.
	replyDelay = 50 * time.Second / 7_680_000
	// calibration stands for the time of a calibration, less one conversion.
	calibration = 600 * time.Microsecond
	// uncalibrated is the error, in codes, after a change of gain or rate.
	uncalibrated = 1000
)

// The registers, of which the rest hold the calibration.
const (
	status = iota
	mux
	adcon
	drate
	registerCount = 11
)

var ads1256Rates = map[byte]float64{
	0xF0: 30000, 0xE0: 15000, 0xD0: 7500, 0xC0: 3750, 0xB0: 2000, 0xA1: 1000, 0x92: 500, 0x82: 100,
	0x72: 60, 0x63: 50, 0x53: 30, 0x43: 25, 0x33: 15, 0x23: 10, 0x13: 5, 0x03: 2.5,
}

// What the next byte on the ADS1256's bus is.
type phase int

const (
	opcode phase = iota
	readCount
	writeCount
	registerOut
	registerIn
	resultOut
)

// ads1256 is the ADS1256, one byte at a time.
type ads1256 struct {
	chip      *Chip
	registers [registerCount]byte

	continuous bool
	busy       bool  // resetting or calibrating, until the next conversion
	offset     int   // the error that a calibration would remove
	fetched    int64 // the last conversion read out; DRDY is high until the next

	phase    phase
	register int           // the next to pass
	left     int           // bytes still to pass
	replying bool          // whether the next byte is the first of a reply
	lastByte time.Duration // when the last packet ended

	ownCS, selected bool // whether CS is a GPIO line, and if so whether it is low
}

func newADS1256(c *Chip) (*port, gpio.PinOut) {
	a := &ads1256{chip: c}
	a.reset()
	a.busy = false
	return &port{chip: c, target: a, modes: []spi.Mode{spi.Mode1}, slowest: physic.Hertz, fastest: 1920 * physic.KiloHertz},
		chipSelect{gpio.INVALID, a}
}

type chipSelect struct {
	gpio.PinOut // gpio.INVALID, for the methods that a chip select does not need
	*ads1256
}

func (c chipSelect) Out(level gpio.Level) error {
	c.ownCS, c.selected = true, level == gpio.Low
	if c.selected {
		return nil
	}
	return c.deselect()
}

func (a *ads1256) endPacket(release bool) error {
	a.lastByte = a.chip.cfg.Clock.Now()
	if release && !a.ownCS {
		return a.deselect()
	}
	return nil
}

func (a *ads1256) deselect() error {
	cutShort := a.phase != opcode && a.phase != resultOut || a.replying
	a.phase, a.replying = opcode, false
	if cutShort {
		return a.chip.violate("CS rose in the middle of a command")
	}
	return nil
}

func (a *ads1256) exchange(in byte, firstOfPacket bool) (byte, error) {
	if a.ownCS && !a.selected {
		return 0xFF, nil
	}
	if a.replying {
		a.replying = false
		if !firstOfPacket || a.chip.cfg.Clock.Now()-a.lastByte < replyDelay {
			a.phase = opcode
			return 0, a.chip.violate("a reply clocked sooner than %v after its command", replyDelay)
		}
	}
	if a.continuous {
		// These two are obeyed in any byte, and nothing else is.
		if in == 0x0F || in == 0xFE {
			a.phase = opcode
			return 0, a.obey(in)
		}
		if a.phase == opcode {
			a.phase, a.left = resultOut, 3
		}
	}
	switch a.phase {
	case opcode:
		return 0, a.obey(in)
	case readCount, writeCount:
		return 0, a.count(in)
	}
	was := a.phase
	a.left--
	if a.left == 0 {
		a.phase = opcode
	}
	if was == resultOut {
		return a.result(a.left)
	}
	a.register++
	if was == registerIn {
		return 0, a.write(a.register-1, in)
	}
	return a.registers[a.register-1], nil
}

func (a *ads1256) obey(command byte) error {
	ready := a.chip.Ready
	a.busy = a.busy && ready.sinceRestart() == 0
	if a.busy && command != 0xFD {
		return a.chip.violate("command %#02x before DRDY fell after a reset or calibration", command)
	}
	switch command {
	case 0x00, 0xFF: // WAKEUP
		if !a.chip.Running() {
			ready.restart(a.rate(), 0)
		}
	case 0x01, 0x03: // RDATA, RDATAC
		if ready.latest() == a.fetched {
			return a.chip.violate("command %#02x while DRDY is high", command)
		}
		a.continuous, a.phase, a.left, a.replying = command == 0x03, resultOut, 3, true
	case 0x0F: // SDATAC
		if a.continuous && ready.latest() == a.fetched {
			return a.chip.violate("SDATAC while DRDY is high")
		}
		a.continuous = false
	case 0xF0: // SELFCAL
		a.offset, a.busy = 0, true
		ready.restart(a.rate(), calibration)
	case 0xFC, 0xFD: // SYNC, STANDBY
		a.busy = false
		ready.restart(0, 0)
	case 0xFE: // RESET
		a.reset()
	default:
		a.register = int(command & 0x0F)
		switch command & 0xF0 {
		case 0x10:
			a.phase = readCount
		case 0x50:
			a.phase = writeCount
		default:
			return a.chip.violate("unknown command %#02x", command)
		}
	}
	return nil
}

func (a *ads1256) reset() {
	a.registers = [registerCount]byte{0x30, 0x01, 0x20, 0xF0, 0xE0}
	a.continuous, a.busy, a.offset = false, true, 0
	a.chip.Ready.restart(a.rate(), calibration)
}

func (a *ads1256) rate() float64 { return ads1256Rates[a.registers[drate]] }

// count takes the second byte of RREG or WREG.
func (a *ads1256) count(lessOne byte) error {
	reading := a.phase == readCount
	a.phase, a.left = opcode, int(lessOne)+1
	if a.register+a.left > registerCount {
		return a.chip.violate("%d registers from %d run past the last", a.left, a.register)
	}
	a.phase = registerIn
	if reading {
		a.phase, a.replying = registerOut, true
	}
	return nil
}

func (a *ads1256) write(register int, value byte) error {
	if register == status {
		value = 0x30 | value&0x0E // the ID and DRDY are read-only
	}
	if register == drate && ads1256Rates[value] == 0 {
		return a.chip.violate("undefined data rate %#02x", value)
	}
	a.registers[register] = value
	if register == adcon || register == drate {
		a.offset = uncalibrated
		a.chip.Ready.restart(a.rate(), 0)
	}
	return nil
}

// result returns a byte of the latest result, counting from the lowest. There
// is no latch, so a read that spans two conversions gets parts of both.
func (a *ads1256) result(index int) (byte, error) {
	a.fetched = a.chip.Ready.latest()
	if err := a.chip.Ready.play(); err != nil {
		a.phase = opcode
		return 0, err
	}
	input := func(field byte) int {
		if field >= 8 {
			return ground // AINCOM
		}
		return int(field)
	}
	const top = 1<<23 - 1
	span := 2 * cmp.Or(a.chip.cfg.Vref, 2.5) / float64(int(1)<<min(a.registers[adcon]&7, 6))
	volts := a.chip.signal.between(input(a.registers[mux]>>4), input(a.registers[mux]&0x0F), -span, span)
	return byte(quantize(volts/span*top+float64(a.offset), -top-1, top) >> (8 * index)), nil
}
