package synth

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// An Interference is a kind of burst that carries no symbols.
type Interference int

// The kinds of interference.
const (
	Carrier Interference = iota
	Sweep
	RepeatedSweep
	Click // which rings
	NarrowNoise
	VoiceFM
	ToneFM
	VoiceAM
	Beat // of two carriers
	PulseTrain
	Chatter // a carrier that is switched on and off at random times
	// Interferences is the number of kinds.
	Interferences
)

// AddTo adds a burst of the kind throughout x, which holds noise of unit power. Its level, from
// -6 to 40 dB, its frequency, its depth and its time constant are drawn at random.
func (kind Interference) AddTo(r *rand.Rand, x []complex64) {
	between := func(low, high float64) float64 { return low + (high-low)*r.Float64() }
	amplitude, centre := math.Pow(10, between(-0.3, 2)), between(-0.4, 0.4)
	period, depth := math.Pow(10, between(0.8, 2.3)), between(0.2, 4)
	var rough, smooth complex128
	// wander returns the next sample of low-pass noise, with a time constant of the period.
	wander := func() complex128 {
		white := complex(r.NormFloat64()*math.Sqrt(period), r.NormFloat64()*math.Sqrt(period))
		rough += (white - rough) * complex(1/period, 0)
		smooth += (rough - smooth) * complex(2/period, 0)
		return smooth
	}
	onIf := func(v float64) complex128 { return complex(max(math.Copysign(1, v), 0), 0) }

	phase := 0.0
	for n := range x {
		t := float64(n) / period
		value, frequency := complex128(1), 0.0
		switch kind {
		case Sweep:
			frequency = depth / 20 * float64(n) / float64(len(x))
		case RepeatedSweep:
			frequency = depth / period * (t/8 - math.Floor(t/8))
		case Click:
			if t > 20 {
				return
			}
			value = complex(10*math.Exp(-t), 0)
		case NarrowNoise:
			value = wander()
		case VoiceFM:
			frequency = depth / period * real(wander()) / 4
		case ToneFM:
			frequency = depth / period * math.Sin(2*math.Pi*t) / 2
		case VoiceAM:
			value = complex(1+real(wander()), 0)
		case Beat:
			value = 1 + cmplx.Rect(depth/4, 2*math.Pi*t)
		case PulseTrain:
			value = onIf(math.Sin(t) - depth/5)
		case Chatter:
			value = onIf(real(wander()))
		}
		phase += 2 * math.Pi * (centre + frequency)
		x[n] += complex64(value * cmplx.Rect(amplitude, phase))
	}
}
