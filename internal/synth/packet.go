package synth

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// A Keying says how a [Packet] carries its symbols.
type Keying int

// The keyings.
const (
	Pulses         Keying = iota // PSK or QAM
	FrequencyShift               // the real part of each symbol, from -1 to 1, sets the frequency
	OnOff                        // the real part of each symbol, 0 or 1, is the amplitude
)

// An Echo is a later copy of a packet.
type Echo struct {
	Delay float64 // in symbols
	Gain  complex128
}

// A Packet is one short transmission, to be added to noise of unit power.
type Packet struct {
	Keying           Keying
	Symbols          []complex128
	Start            float64 // the sample at which the first symbol begins
	SamplesPerSymbol float64
	Center           float64 // cycles a sample
	Phase            float64 // turns
	Drift            float64 // of the carrier from the start to the end, in symbol rates
	SNR              float64 // dB: the energy of a symbol over the density of the noise
	Echoes           []Echo

	// RollOff is that of root-raised-cosine pulses. With 0 the symbols are rectangles,
	// as those of the other keyings always are.
	RollOff float64
	// Rise is the time, in symbols, that a rectangle takes to go from one value to the next.
	Rise float64
	// Deviation is how far the outer tones of FSK are from the centre, in symbol rates.
	Deviation float64
}

// End returns the sample at which the last symbol ends.
func (p Packet) End() float64 { return p.Start + float64(len(p.Symbols))*p.SamplesPerSymbol }

// packetReach is how far a pulse is followed on each side, in symbols.
const packetReach = 6

// AddTo adds the packet to a capture, or as much of it as lies inside.
func (p Packet) AddTo(capture []complex64) {
	first := int(p.Start - packetReach*p.SamplesPerSymbol)
	sent := make([]complex128, int(p.End()+2*packetReach*p.SamplesPerSymbol)-first)
	count := float64(len(p.Symbols))
	phase := 0.0
	for n := range sent {
		t := (float64(first+n) - p.Start) / p.SamplesPerSymbol
		switch {
		case p.Keying == FrequencyShift:
			phase += p.Deviation * real(p.rectangles(t)) / p.SamplesPerSymbol
			sent[n] = cmplx.Rect(p.step(t)-p.step(t-count), 2*math.Pi*phase)
		case p.Keying == Pulses && p.RollOff > 0:
			for k := max(int(t)-packetReach, 0); k < min(int(t)+packetReach, len(p.Symbols)); k++ {
				sent[n] += p.Symbols[k] * complex(rootRaisedCosine(t-float64(k)-0.5, p.RollOff), 0)
			}
		default:
			sent[n] = p.rectangles(t)
		}
	}

	received := append([]complex128(nil), sent...)
	for _, echo := range p.Echoes {
		delay := int(echo.Delay * p.SamplesPerSymbol)
		for n := delay; n < len(sent); n++ {
			received[n] += echo.Gain * sent[n-delay]
		}
	}
	energy := 0.0
	for _, v := range received {
		energy += real(v)*real(v) + imag(v)*imag(v)
	}
	amplitude := math.Sqrt(math.Pow(10, p.SNR/10) * count / energy)
	for n := max(-first, 0); n < min(len(received), len(capture)-first); n++ {
		t := float64(n)/p.SamplesPerSymbol - packetReach - count/2
		turns := p.Phase + p.Center*float64(n) + p.Drift*t*t/(2*count)
		capture[first+n] += complex64(received[n] * cmplx.Rect(amplitude, 2*math.Pi*turns))
	}
}

// step rises from 0 to 1 round the time 0.
func (p Packet) step(t float64) float64 {
	return (1 + math.Sin(math.Pi*min(max(t/(p.Rise+1e-9), -0.5), 0.5))) / 2
}

// rectangles returns the value at a time, in symbols, of a waveform that holds each symbol.
func (p Packet) rectangles(t float64) (sum complex128) {
	for k := max(int(t)-2, 0); k < min(int(t)+3, len(p.Symbols)); k++ {
		sum += p.Symbols[k] * complex(p.step(t-float64(k))-p.step(t-float64(k+1)), 0)
	}
	return sum
}

func rootRaisedCosine(t, rollOff float64) float64 {
	sinc := func(x float64) float64 { return math.Sin(math.Pi*x+1e-12) / (math.Pi*x + 1e-12) }
	return (1-rollOff)*sinc((1-rollOff)*t) +
		rollOff*(sinc(rollOff*t+0.25)*math.Cos(math.Pi*(t+0.25))+sinc(rollOff*t-0.25)*math.Cos(math.Pi*(t-0.25)))
}

// Noise returns n samples of white I/Q noise of unit power.
func Noise(r *rand.Rand, n int) []complex64 {
	x := make([]complex64, n)
	for i := range x {
		x[i] = complex(float32(r.NormFloat64()/math.Sqrt2), float32(r.NormFloat64()/math.Sqrt2))
	}
	return x
}
