//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/envelope"
	"github.com/deconv/deconv/internal/synth"
)

// rigs is the number of machines in the table of speeds: each bearing in each state, twice.
const rigs = 70

// bearings have lines that are far apart, close together, or near multiples of the shaft's speed.
var bearings = []envelope.Bearing{
	{Balls: 7, BallDiameter: 3.5, PitchDiameter: 15},
	{Balls: 8, BallDiameter: 6.75, PitchDiameter: 28.5},
	{Balls: 8, BallDiameter: 5.97, PitchDiameter: 31.6},
	{Balls: 9, BallDiameter: 7.94, PitchDiameter: 39.04},
	{Balls: 12, BallDiameter: 7.12, PitchDiameter: 38.5},
	{Balls: 16, BallDiameter: 8.4, PitchDiameter: 71.5, ContactAngle: 15},
	{Balls: 20, BallDiameter: 12, PitchDiameter: 100, ContactAngle: 10},
}

// A condition is a stated speed over the true mean, and the speed over that mean
// as the record goes from 0 to 1.
var conditions = []struct {
	name   string
	stated float64
	speed  func(float64) float64
}{
	{"steady", 1, func(float64) float64 { return 1 }},
	{"stated 3 % low", 0.97, func(float64) float64 { return 1 }},
	{"stated 4 % high", 1.04, func(float64) float64 { return 1 }},
	{"drifts 5 %", 1, func(t float64) float64 { return 1 + 0.05*(t-0.5) }},
	{"wanders 3 %", 1, func(t float64) float64 { return 1 + 0.03*math.Sin(4*math.Pi*t) }},
	{"runs up 20 %", 1, func(t float64) float64 { return 1 + 0.2*(t-0.5) }},
}

func pick(rng *rand.Rand, values ...float64) float64 { return values[rng.IntN(len(values))] }

// rig returns a random machine and its damaged part. Of every five, one is healthy
// and one has vanes, which strike at the whole order nearest to a line.
func rig(number int) (m synth.Machine, bearing envelope.Bearing, part string) {
	rng := rand.New(rand.NewPCG(uint64(number), 9))
	bearing = bearings[number%len(bearings)]
	orders := measure.Must(bearing.Lines(60))
	m = synth.Machine{
		Rate:      pick(rng, 12000, 20000, 25600),
		Shaft:     pick(rng, 900, 1180, 1470, 1750, 2950, 3550) * (1 - 0.01*rng.Float64()) / 60,
		Seed:      uint64(number),
		Tones:     pick(rng, 0, 0.3, 1, 4),
		Hum:       pick(rng, 0, 0, 0.5),
		Knocks:    pick(rng, 0, 0.2),
		Resonance: 0.2 + 0.2*rng.Float64(),
		Impact:    pick(rng, 0.6, 1.2, 3, 10),
	}
	switch state := number % 5; state {
	case 3:
		m.Impact = 0
	case 4:
		m.Order, m.Locked, m.Tones = math.Round(orders[rng.IntN(3)].Frequency), true, max(m.Tones, 0.3)
	default:
		part = orders[state].Name
		m.Order = orders[state].Frequency * (0.99 + 0.015*rng.Float64())
	}
	if part == envelope.Inner || part == envelope.Ball {
		m.Load = 0.4 + 0.5*rng.Float64()
	}
	if part == envelope.Ball {
		m.LoadOrder = orders[3].Frequency
	}
	return m, bearing, part
}

// speeds prints how many of the rigs' faults are named in each condition, and how often another part is.
func speeds() {
	fmt.Printf("Of %d machines, %d with a fault\n", rigs, rigs*3/5)
	for _, c := range conditions {
		var right, wrong int
		for number := range rigs {
			m, bearing, part := rig(number)
			m.Speed = func(s float64) float64 { return c.speed(s / seconds) }
			lines := measure.Must(bearing.Lines(60 * m.Shaft * c.stated))
			switch found := diagnose(m.Record(seconds), m.Rate, lines); found {
			case "":
			case part:
				right++
			default:
				wrong++
			}
		}
		fmt.Printf("%-16s %d right, %d wrong\n", c.name, right, wrong)
	}
}
