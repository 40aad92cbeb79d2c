package cli

import (
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"

	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// demoSampleFiles are the simulated inputs that the manual's pages use, and that
// demo --keep writes beside the demo's own signals.
var demoSampleFiles = []struct {
	name   string
	format stream.Format
	make   func() []float32
}{
	{"laplace.f32", stream.Format{Channels: 1}, laplaceThroughAllPass},
	{"line.wav", stream.Format{Rate: demoRate, Channels: 1}, lossyLine},
	{"motor.wav", stream.Format{Rate: demoMotorRate, Channels: 1}, damagedMotor},
	{"pass.wav", stream.Format{Rate: demoPassRate, Channels: 1}, satellitePass},
	{"pulses.f32", stream.Format{Channels: 1}, photodetectorPulses},
	{"scope.csv", stream.Format{Rate: 10e9, Channels: 2}, differentialPair},
	{"shots.npy", stream.Format{Channels: demoShots}, ultrasoundShots},
	{"tone.f32", stream.Format{Channels: 1}, toneInCauchyNoise},
}

// writeDemoSamples puts them in a folder, and returns their names.
func writeDemoSamples(dir string) (names []string, err error) {
	for _, sample := range demoSampleFiles {
		if err := writeFrames(filepath.Join(dir, sample.name), sample.format, sample.make()); err != nil {
			return nil, err
		}
		names = append(names, sample.name)
	}
	return names, nil
}

func writeFrames(path string, format stream.Format, frames []float32) error {
	w, err := file.Create(path, format, file.WriterConfig{})
	if err != nil {
		return err
	}
	return errors.Join(w.Write(frames), w.Close())
}

// laplaceThroughAllPass is the standard experiment for the stochastic information gradient.
func laplaceThroughAllPass() []float32 {
	allPass := synth.Channel{B: []complex128{-0.5, 1}, A: []complex128{-0.5}}
	_, received := synth.Make[float32](synth.Scene{Source: synth.Laplace, Channel: allPass, SNR: 60, Seed: 1}, 200_000)
	return received
}

// lossyLine is 4-PAM, a little faster than 9,600 baud, through a line that closes its eye.
func lossyLine() []float32 {
	tail := []complex128{1, 0.9, 0.7, 0.5, 0.35, 0.25, 0.15, 0.1}
	_, x := synth.MakeLink[float32](synth.Link{Source: synth.PAM(4), Echoes: tail, SamplesPerSymbol: 5, PPM: 200, SNR: 35, Seed: 1}, 20_000)
	vec.Scale(x, demoLevel)
	return x
}

const demoPassRate = 12_000

// satellitePass is BPSK at 1,200 baud, on an audio carrier that falls from 1,500 Hz by 12 Hz a second.
func satellitePass() []float32 {
	_, baseband := synth.MakeLink[float32](synth.Link{Source: synth.PAM(2), SamplesPerSymbol: 10, SNR: 200, Seed: 1}, 9600)
	random := rand.New(rand.NewPCG(1, 1))
	for n, v := range baseband {
		t := float64(n) / demoPassRate
		baseband[n] = float32(demoLevel * (float64(v)*math.Cos(2*math.Pi*(1500-6*t)*t) + 0.2*random.NormFloat64()))
	}
	return baseband
}

// differentialPair is two probes on a pair at 1.25 GBd through a lossy trace, with hum on both legs.
func differentialPair() (frames []float32) {
	_, x := synth.MakeLink[float32](synth.Link{Source: synth.PAM(2), Echoes: []complex128{1, 0.6, 0.35, 0.2}, SamplesPerSymbol: 8, SNR: 30, Seed: 1}, 5000)
	for n, v := range x {
		hum := float32(math.Sin(float64(n) / 900))
		frames = append(frames, hum+v/2, hum-v/2)
	}
	return frames
}

// photodetectorPulses are rare and positive, and have a slow tail.
func photodetectorPulses() []float32 {
	photons := func(r *rand.Rand) complex128 {
		if r.IntN(500) > 0 {
			return 0
		}
		return complex(0.5+r.Float64(), 0)
	}
	detector := synth.Channel{B: []complex128{1}, A: []complex128{-1.57, 0.582}} // poles at 0.97 and 0.6
	_, received := synth.Make[float32](synth.Scene{Source: photons, Channel: detector, SNR: 40, Seed: 1}, 100_000)
	return received
}

const demoShots, demoShotLength = 200, 512

// ultrasoundShots are frames with a channel for each shot. Each has an offset, and the
// ringing echoes of a front wall, a back wall and a slanting crack.
func ultrasoundShots() []float32 {
	random, frames := rand.New(rand.NewPCG(1, 1)), make([]float32, demoShots*demoShotLength)
	for shot := range demoShots {
		echoes, offset := make([]complex128, demoShotLength), random.NormFloat64()
		echoes[80], echoes[200+shot], echoes[440-shot/8] = 1, 0.5, -0.7
		for n, z := range synth.Resonance.Apply(echoes) {
			frames[n*demoShots+shot] = float32(real(z) + offset + 0.005*random.NormFloat64())
		}
	}
	return frames
}

const demoMotorRate = 12_000

// damagedMotor is 10 s of vibration, in g. The shaft turns at 1,772 rpm, and the inner race of
// a bearing with 9 balls of 7.94 mm on a circle of 39.04 mm strikes 5.415 times a turn.
func damagedMotor() []float32 {
	x := synth.Machine{Rate: demoMotorRate, Shaft: 1772.0 / 60, Seed: 1, Tones: 3, Order: 5.415, Impact: 3, Load: 0.5}.Record(10)
	vec.Scale(x, 0.02)
	return x
}

// toneInCauchyNoise has 440 Hz, at a rate of 8 kHz.
func toneInCauchyNoise() []float32 {
	random, x := rand.New(rand.NewPCG(1, 1)), make([]float32, 20_000)
	for n := range x {
		x[n] = float32(0.5*math.Sin(2*math.Pi*440*float64(n)/8000) + math.Tan(math.Pi*random.Float64()))
	}
	return x
}
