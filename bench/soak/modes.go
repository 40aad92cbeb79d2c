//go:build unix

package main

import (
	"errors"
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/bench/internal/modes"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// moreModes returns the modes that are soaked, beside those that every benchmark covers.
func moreModes() []modes.Mode {
	lateEcho := synth.Scene{Source: synth.QAM(16), Channel: synth.Channel{B: []complex128{1, 0, 0, 0.95i}}, SNR: 30}
	minimumPhase := synth.Scene{Source: synth.PAM(4), Channel: synth.Channel{B: []complex128{1, 0.5, -0.2}}, SNR: 30}
	links := modes.Links()
	return []modes.Mode{
		{Name: "chosen feedback", Make: modes.Heard[complex64](lateEcho)},
		{Name: "sequence detector", Make: modes.Heard[float32](modes.Null)},
		{Name: "soft bits", Config: pipeline.Config{SoftBits: stream.SinkFunc(checkFinite)}, Make: modes.Heard[complex64](modes.QAM)},
		{Name: "no delay", Config: pipeline.Config{Equalizer: equalizer.Config{Delay: new(0)}}, Make: modes.Heard[float32](minimumPhase)},
		{Name: "auto", Config: pipeline.Config{Auto: true}, Make: links[len(links)-1].Make},
		{Name: "on-off keying", Config: pipeline.Config{OOK: true, SamplesPerSymbol: keyedSamples}, Make: keyed},
	}
}

func checkFinite(odds []float32) error {
	if _, energy, _ := vec.Moments(odds); math.IsNaN(energy) || math.IsInf(energy, 0) {
		return errors.New("a soft bit is not a finite number")
	}
	return nil
}

// keyedSamples is the number of samples in each symbol of on-off keying.
const keyedSamples = 10

// keyed returns a carrier that is keyed on and off, with an echo in its envelope.
func keyed(symbols int) modes.Signal {
	s := modes.Heard[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Channel{B: []complex128{1, 0.3}}, SNR: 25})(symbols)
	x := make([]complex64, keyedSamples*symbols)
	for n := range x {
		x[n] = complex64(cmplx.Rect(1.3+float64(s.Received[n/keyedSamples]), 2*math.Pi*0.1*float64(n)))
	}
	s.Format.Complex, s.Received = true, modes.AddNoise(vec.Floats(x), 2)
	return s
}
