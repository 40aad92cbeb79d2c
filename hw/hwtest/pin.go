package hwtest

import (
	"cmp"

	"periph.io/x/conn/v3/analog"
	"periph.io/x/conn/v3/physic"
)

// pin is an ideal 12-bit converter.
type pin struct {
	analog.PinADC // analog.INVALID, for the methods that a converter does not need
	chip          *Chip
	used          bool
}

const pinCodes = 1 << 12

func (p *pin) Name() string   { return "SIM" }
func (p *pin) String() string { return p.Name() }
func (p *pin) Halt() error    { return nil }

func (p *pin) Range() (lowest, highest analog.Sample) { return p.sample(0), p.sample(pinCodes - 1) }

func (p *pin) sample(code int) analog.Sample {
	volts := float64(code) * p.vref() / pinCodes
	return analog.Sample{Raw: int32(code), V: physic.ElectricPotential(volts * float64(physic.Volt))}
}

func (p *pin) vref() float64 { return cmp.Or(p.chip.cfg.Vref, 3.3) }

func (p *pin) Read() (analog.Sample, error) {
	if p.used {
		if err := p.chip.signal.advance(1); err != nil {
			return analog.Sample{}, err
		}
	}
	p.used = true
	p.chip.delay()
	volts := p.chip.signal.between(0, ground, 0, p.vref())
	return p.sample(quantize(volts/p.vref()*pinCodes, 0, pinCodes-1)), p.chip.spoil(nil)
}
