package synth

import (
	"cmp"
	"math"
	"math/rand/v2"
)

// A Machine describes the vibration of a rotating machine. Levels are in
// multiples of the RMS of its noise, most of which lies in one resonance.
type Machine struct {
	Rate  float64 // Hz
	Shaft float64 // turns a second
	Seed  uint64

	Tones float64 // the amplitude of the shaft's first harmonic; 7 more and a gear's follow
	Drift float64 // the speed moves to a new one within this fraction of Shaft, every 20 s or so
	Clip  float64 // the sensor's range, or 0 for none
	Hum   float64 // the amplitude of 50 Hz mains, whose second and third harmonics follow

	// Speed, if not nil, multiplies the shaft's speed at each time in seconds.
	Speed func(seconds float64) float64

	Knocks float64 // stray ones a second, of amplitudes from 10 to 300

	// A fault strikes Order times a turn, with 1 % of jitter, and rings at a
	// resonance of its own with the amplitude Impact.
	Order, Impact float64

	// Resonance is the frequency at which the fault rings, in cycles a sample; 0 means 0.29.
	Resonance float64

	// Load is the depth, from 0 to 1, to which the impacts swell and fade as the fault
	// passes through the load. It does so LoadOrder times a turn; 0 means once.
	Load, LoadOrder float64

	// Locked takes the jitter away, as from a part that is fixed to the shaft.
	Locked bool
}

// A resonator is a two-pole filter whose impulse response starts at an amplitude of 1.
type resonator struct{ gain, a1, a2, y1, y2 float64 }

func newResonator(cycles, q float64) resonator {
	angle := 2 * math.Pi * cycles
	radius := math.Exp(-angle / (2 * q))
	return resonator{gain: math.Sin(angle), a1: 2 * radius * math.Cos(angle), a2: -radius * radius}
}

func (r *resonator) next(x float64) float64 {
	r.y1, r.y2 = r.gain*x+r.a1*r.y1+r.a2*r.y2, r.y1
	return r.y1
}

// Start returns a function that fills a slice with the machine's next samples.
func (m Machine) Start() func(dst []float32) {
	next := m.start()
	return func(dst []float32) {
		for i := range dst {
			dst[i], _ = next()
		}
	}
}

// start returns a function that gives the next sample, and the turns of the shaft until then.
func (m Machine) start() func() (sample float32, turns float64) {
	const (
		teeth    = 23
		holdTime = 20 // s
		rampTime = 2  // s
	)
	rng := rand.New(rand.NewPCG(m.Seed, 7))
	housing, frame, race := newResonator(0.08, 4), newResonator(0.17, 15), newResonator(cmp.Or(m.Resonance, 0.29), 12)
	var harmonics [8]complex128
	for i := range harmonics {
		sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
		harmonics[i] = complex(cos/float64(i+1), sin/float64(i+1))
	}
	jitter := 0.01
	if m.Locked {
		jitter = 0
	}
	speed, target, strike := m.Shaft, m.Shaft, 1.0
	var seconds, turns float64
	return func() (float32, float64) {
		if rng.Float64() < 1/(holdTime*m.Rate) {
			target = m.Shaft * (1 + m.Drift*(2*rng.Float64()-1))
		}
		speed += (target - speed) / (rampTime * m.Rate)
		seconds += 1 / m.Rate
		if m.Speed != nil {
			turns += speed * m.Speed(seconds) / m.Rate
		} else {
			turns += speed / m.Rate
		}

		var impact, knock float64
		if turns*m.Order >= strike {
			impact = m.Impact * (1 + 0.2*rng.NormFloat64())
			impact *= 1 + m.Load*math.Cos(2*math.Pi*cmp.Or(m.LoadOrder, 1)*turns)
			strike += 1 + jitter*rng.NormFloat64()
		}
		if rng.Float64() < m.Knocks/m.Rate {
			knock = 10 * math.Pow(30, rng.Float64())
		}
		x := 0.3*rng.NormFloat64() + housing.next(0.48*rng.NormFloat64()) + frame.next(knock) + race.next(impact)
		if m.Tones != 0 {
			sin, cos := math.Sincos(2 * math.Pi * turns)
			var sum complex128
			for k := len(harmonics) - 1; k >= 0; k-- {
				sum = (sum + harmonics[k]) * complex(cos, sin)
			}
			x += m.Tones * (real(sum) + (0.5+0.2*cos)*math.Sin(2*math.Pi*teeth*turns))
		}
		for k := 1.0; m.Hum != 0 && k <= 3; k++ {
			x += m.Hum / k * math.Sin(2*math.Pi*50*k*seconds)
		}
		if m.Clip != 0 {
			x = min(max(x, -m.Clip), m.Clip)
		}
		return float32(x), turns
	}
}

// Record returns the machine's first seconds.
func (m Machine) Record(seconds float64) []float32 {
	x := make([]float32, int(seconds*m.Rate))
	m.Start()(x)
	return x
}

// RecordWithTachometer is like Record, but each sample is followed by a
// tachometer's. That gives a number of 5 V pulses a turn or, for 0, the speed in
// revolutions a minute.
func (m Machine) RecordWithTachometer(seconds float64, pulses int) []float32 {
	next, x := m.start(), make([]float32, 0, 2*int(seconds*m.Rate))
	for before := 0.0; len(x) < cap(x); {
		sample, turns := next()
		tacho := 60 * m.Rate * (turns - before)
		if pulses != 0 {
			const duty = 0.2
			tacho = 0
			if _, phase := math.Modf(float64(pulses) * turns); phase < duty {
				tacho = 5
			}
		}
		x, before = append(x, sample, float32(tacho)), turns
	}
	return x
}
