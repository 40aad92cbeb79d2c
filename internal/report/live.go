package report

import (
	"math"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/pipeline"
)

// What a live plot holds: enough to fill it, and little enough to send several
// times a second.
const (
	liveTraces      = 160
	liveTracePoints = 25 // over two symbols
	liveSymbols     = 1500
	liveWaveform    = 1024 // samples
)

// A Moment is the latest samples of a running equalizer.
type Moment struct {
	Input, Output     []float32 // of one channel each
	InputIQ, OutputIQ bool
	Rate              float64 // of the input, or 0 if unknown
	SamplesPerSymbol  float64
	// Excerpt is a link's latest symbols and their place in its input.
	Excerpt pipeline.Excerpt
	// Impulsive asks for waveforms, as impacts have no eye.
	Impulsive bool
	// Filter is nil unless it has recovered a source.
	Filter *equalizer.Filter
}

// Figures plots the signal before and after, its spectra, and the channel.
func (m Moment) Figures() []Figure {
	sps := max(m.SamplesPerSymbol, 1)
	before, after := newSignal(beforeSide, m.Input, m.InputIQ), newSignal(afterSide, m.Output, m.OutputIQ)
	before.sps, after.step = sps, sps
	figures := m.shapes(before, after)
	a := before.spectrum(ordinarySpectrum, m.Rate, sps)
	b := after.spectrum(ordinarySpectrum, m.Rate, sps)
	channel := Figure{Title: "Channel: gain", absent: "It is known only while locked."}
	if f := m.Filter; f != nil {
		channel = channelFigures(f, sps/float64(f.Decimation), m.Rate)[0]
	}
	return append(figures, spectrumFigure("Spectrum", m.Rate, a, b), channel)
}

// shapes returns the eyes or the constellations or, for impacts, the waveforms.
func (m Moment) shapes(before, after *signal) []Figure {
	if m.Impulsive || before.sps == 1 && after.kurtosis() > impulsiveKurtosis {
		return []Figure{before.liveWaveform(m.Rate), after.liveWaveform(m.Rate)}
	}
	if len(m.Excerpt.Output) > 0 {
		before, after = signalsOf(m.Excerpt, m.OutputIQ)
	}
	// Symbols come out at unit RMS. Louder noise between bursts must not shrink them to a dot.
	if after.reach > symbolReach {
		after.centre, after.reach = 0, symbolReach
	}
	return []Figure{before.liveShape(), after.liveShape()}
}

// symbolReach is beyond the farthest point of any alphabet at unit RMS, with its noise.
const symbolReach = 2.5

// impulsiveKurtosis is an excess that noise does not reach in a thousand samples,
// where its standard error is 0.15.
const impulsiveKurtosis = 1

// Capture plots the latest samples of one channel of an input.
func Capture(values []float32, iq bool, rate float64) []Figure {
	s := newSignal(beforeSide, values, iq)
	spectrum := s.spectrum(ordinarySpectrum, rate, 1)
	spectrum.name = ""
	waveform := s.liveWaveform(rate)
	waveform.Title = "Waveform"
	return []Figure{waveform, spectrumFigure("Spectrum", rate, spectrum)}
}

func (s *signal) liveWaveform(rate float64) Figure {
	return s.waveform(float64(max(len(s.x)-liveWaveform, 0))*s.step, float64(len(s.x))*s.step, rate)
}

// liveShape returns the constellation of I/Q samples, and the eye of real ones.
func (s *signal) liveShape() Figure {
	f, most := s.figure("Eye"), liveTraces
	if s.iq {
		f, most = s.figure("Constellation"), liveSymbols
	}
	middles := s.instants(most)
	if len(middles) == 0 && f.absent == "" {
		f.absent = "There are too few symbols."
	}
	if f.absent != "" {
		return f
	}
	if s.iq {
		f.x, f.y, f.round = s.level("I", real(s.centre), 0.03), s.level("Q", imag(s.centre), 0.03), true
		f.series = []series{{colour: s.colour, mark: dots, points: sampled(len(middles), func(i int) (float64, float64) {
			v := s.x[int(middles[i])]
			if s.sps > 1 {
				v = s.centre + s.at(middles[i])
			}
			return real(v), imag(v)
		})}}
		return f
	}
	f.x, f.y = axis{name: "time", unit: "symbols", min: -1, max: 1}, s.level("amplitude", real(s.centre), 0.15) // The pulses overshoot.
	f.series = []series{{colour: s.colour, mark: traces, points: sampled(len(middles)*(liveTracePoints+1), func(i int) (float64, float64) {
		middle, k := middles[i/(liveTracePoints+1)], i%(liveTracePoints+1)
		if k == liveTracePoints {
			return math.NaN(), 0
		}
		x := 2*float64(k)/(liveTracePoints-1) - 1
		return x, real(s.centre + s.at(middle+x*s.sps))
	})}}
	return f
}

// Trend plots values that lie step seconds apart and end now, over the last span
// seconds. A NaN is a moment with no value. The axis covers at least low to high.
func Trend(title, unit string, values []float64, step, span, low, high float64) Figure {
	f := Figure{Title: title, x: axis{name: "time", unit: "s", min: -span}, absent: "There is no reading yet."}
	for _, v := range values {
		if !math.IsNaN(v) {
			low, high, f.absent = min(low, v), max(high, v), ""
		}
	}
	f.y = axis{name: unit, whole: true}.over(low, high, 0)
	f.series = []series{{colour: afterColour, points: sampled(len(values), func(i int) (float64, float64) {
		return float64(i+1-len(values)) * step, values[i]
	})}}
	return f
}
