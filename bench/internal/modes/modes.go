// Package modes lists the states and modes of the equalizer, each with a signal
// that puts it there, so that every benchmark covers the same ones.
package modes

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// Period is the number of symbols after which every moving channel repeats.
const Period = 240_000

// A Mode is a way to run, as the library and the command are told it, and its input.
type Mode struct {
	Name   string
	Config pipeline.Config
	Flags  []string
	Make   func(symbols int) Signal
}

// A Signal is what was sent and received.
type Signal struct {
	Sent     [][]complex64 // by each source; noise has none
	Format   stream.Format
	Received []float32
}

// Frames returns the number that were received.
func (s Signal) Frames() int { return len(s.Received) / s.Format.FrameLen() }

// Extension returns that of a raw file of the signal.
func (s Signal) Extension() string {
	if s.Format.Complex {
		return ".cf32"
	}
	return ".f32"
}

// The scenes.
var (
	PAM      = synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}
	QAM      = synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 30}
	Swinging = synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, Motion: synth.Swinging(60_000), SNR: 30}
	Fading   = synth.Scene{Source: synth.QAM(16), Channel: synth.Channel{B: []complex128{0.2, 1, 0.3, 0.15}}, Motion: synth.Fading(1e-4, Period), SNR: 30}
	// Null is channel B of Proakis's Digital Communications.
	Null = synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: []complex128{0.407, 0.815, 0.407}}, SNR: 25}
)

// States returns the default mode in each of its states, real and then I/Q. The
// first two are locked on a steady channel.
func States() []Mode {
	iqNoise := func(r *rand.Rand) complex128 { return synth.Gaussian(r) + 1i*synth.Gaussian(r) }
	return []Mode{
		{Name: "resting, real", Make: Heard[float32](PAM)},
		{Name: "resting, I/Q", Make: Heard[complex64](QAM)},
		{Name: "tracking, real", Make: Heard[float32](Swinging)},
		{Name: "tracking, I/Q", Make: Heard[complex64](Fading)},
		{Name: "searching, real", Make: noise(Heard[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Mixed, SNR: 30}))},
		{Name: "searching, I/Q", Make: noise(Heard[complex64](synth.Scene{Source: iqNoise, Channel: synth.Multipath, SNR: 30}))},
	}
}

// Options returns the other modes at one sample a symbol.
func Options() []Mode {
	with := func(c equalizer.Config) pipeline.Config { return pipeline.Config{Equalizer: c} }
	reference, err := equalizer.PRBS(constellation.PRBS15)
	if err != nil {
		panic(err) // it is a constant
	}
	prbs := func(symbols int) Signal {
		bits, k := make([]uint8, symbols), -1
		constellation.PRBS15.Fill(bits)
		scene := PAM
		scene.Source = func(*rand.Rand) complex128 { k++; return complex(2*float64(bits[k])-1, 0) }
		return Heard[float32](scene)(symbols)
	}
	return []Mode{
		{"feedback, real", with(equalizer.Config{Feedback: true}), []string{"--feedback"}, Heard[float32](Null)},
		{"feedback, I/Q", with(equalizer.Config{Feedback: true}), []string{"--feedback"}, Heard[complex64](QAM)},
		{"reference, real", with(equalizer.Config{Reference: reference}), []string{"--reference=prbs15"}, prbs},
		{"2 inputs, real", with(equalizer.Config{Inputs: 2}), []string{"--raw-channels=2", "--channel=0", "--channel=1"}, sensors[float32](PAM, 2)},
		{
			"4 inputs, I/Q", with(equalizer.Config{Inputs: 4}),
			[]string{"--raw-channels=4", "--channel=0", "--channel=1", "--channel=2", "--channel=3"}, sensors[complex64](QAM, 4),
		},
		{"widely linear", with(equalizer.Config{WidelyLinear: true}), []string{"--widely-linear"}, image},
		TwoByTwo(),
	}
}

// TwoByTwo returns the mode of a coherent receiver: two I/Q inputs that each hold both of two sources of 16-QAM.
func TwoByTwo() Mode {
	paths := [2][2][]complex128{{{0.1, 0.8, 0.2i}, {0, 0.5i, -0.1}}, {{0.1i, 0.5i, 0.1}, {0, 0.8, -0.2}}}
	return Mode{
		"2 by 2, I/Q", pipeline.Config{Equalizer: equalizer.Config{Inputs: 2, Sources: 2}}, []string{"--raw-channels=2", "--sources=2"},
		func(symbols int) Signal {
			s := Signal{Sent: make([][]complex64, 2), Format: stream.Format{Channels: 2, Complex: true}}
			x := make([]complex64, 2*symbols)
			for i := range 4 {
				input, from := i/2, i%2
				scene := synth.Scene{Source: QAM.Source, Channel: synth.Channel{B: paths[input][from]}, SNR: math.Inf(1), Seed: uint64(from)}
				sent, arrived := synth.Make[complex64](scene, symbols)
				size := complex(float32(math.Sqrt(power(scene.Channel.B))), 0)
				for n, v := range arrived {
					x[2*n+input] += size * v
				}
				s.Sent[from] = sent
			}
			s.Received = AddNoise(vec.Floats(x), 2)
			return s
		},
	}
}

// Links returns the modes that recover a clock.
func Links() []Mode {
	radio := synth.Link{Source: synth.QAM(4), Echoes: synth.Radio, SamplesPerSymbol: 2, PPM: 200, Carrier: 0.001, SNR: 25}
	wire := synth.Link{Source: synth.PAM(4), Echoes: synth.Stub, SamplesPerSymbol: 2.5, PPM: 200, SNR: 30}
	narrow := synth.Link{Source: synth.QAM(4), Echoes: synth.Radio, SamplesPerSymbol: 12, PPM: 200, Carrier: 2.3, SNR: 15}
	return []Mode{
		{"link, real", pipeline.Config{SamplesPerSymbol: 2.5}, []string{"--sps=2.5"}, sampled[float32](wire)},
		{"link, carrier", pipeline.Config{SamplesPerSymbol: 2, Carrier: true}, []string{"--sps=2", "--carrier"}, sampled[complex64](radio)},
		{"link, off centre", pipeline.Config{FindSymbolRate: true, Carrier: true}, []string{"--sps=auto", "--carrier"}, sampled[complex64](narrow)},
	}
}

// All returns every mode.
func All() []Mode { return slices.Concat(States(), Options(), Links()) }

// widened returns real or I/Q samples as I/Q.
func widened[T vec.Sample](x []T) []complex64 {
	z := make([]complex64, len(x))
	for i, v := range x {
		z[i] = complex64(vec.Complex(v))
	}
	return z
}

func newSignal[T vec.Sample](sent, received []T) Signal {
	return Signal{[][]complex64{widened(sent)}, stream.Format{Channels: 1, Complex: vec.Width[T]() == 2}, vec.Floats(received)}
}

// Heard returns the function that makes a scene's signal.
func Heard[T vec.Sample](scene synth.Scene) func(int) Signal {
	return func(symbols int) Signal { return newSignal(synth.Make[T](scene, symbols)) }
}

func sampled[T vec.Sample](l synth.Link) func(int) Signal {
	return func(symbols int) Signal { return newSignal(synth.MakeLink[T](l, symbols)) }
}

func noise(signal func(int) Signal) func(int) Signal {
	return func(symbols int) Signal {
		s := signal(symbols)
		s.Sent = nil
		return s
	}
}

// sensors hears a scene's source through its channel's taps, in another order for each input.
func sensors[T vec.Sample](scene synth.Scene, inputs int) func(int) Signal {
	return func(symbols int) Signal {
		var sent, arrived []T
		x, b, each := make([]T, inputs*symbols), scene.Channel.B, scene
		for i := range inputs {
			each.Channel.B, each.SNR = slices.Concat(b[i:], b[:i]), math.Inf(1)
			sent, arrived = synth.Make[T](each, symbols)
			for n, v := range arrived {
				x[n*inputs+i] = v
			}
		}
		s := newSignal(sent, x)
		s.Format.Channels, s.Received = inputs, AddNoise(s.Received, vec.Width[T]())
		return s
	}
}

// image is QAM from a receiver whose I and Q differ by 2 dB.
func image(symbols int) Signal {
	s := Heard[complex64](QAM)(symbols)
	for i := 1; i < len(s.Received); i += 2 {
		s.Received[i] *= 0.8
	}
	return s
}

// AddNoise adds noise 30 dB under unit power to samples that each have width values, in place.
func AddNoise(x []float32, width int) []float32 {
	r, sigma := rand.New(rand.NewPCG(1, 4)), math.Sqrt(1e-3/float64(width))
	for i := range x {
		x[i] += float32(sigma * r.NormFloat64())
	}
	return x
}

func power(taps []complex128) (sum float64) {
	for _, v := range taps {
		sum += vec.Power(v)
	}
	return sum
}
