package report

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/deconv/deconv/pipeline"
)

const (
	gainPoints = 400
	gainDepth  = 60   // dB from the peak, below which a gain is drawn level
	leastEcho  = 0.02 // of the main path, that an impulse response's plot reaches to
)

// estimatedChannel returns the section on each input's response to each source.
func estimatedChannel(run Run) section {
	s := section{heading: "Estimated channel", words: "The least-squares fit of the input to the decided symbols."}
	if !run.Channel[0].Decided {
		s.words = "The least-squares fit of the input to the output, which is too shallow in a null."
	}
	if run.Channel[0].PerSymbol > 1 {
		s.words += " It includes the symbols' pulse."
	}
	inputs := run.Channel[len(run.Channel)-1].Input + 1
	if inputs > 1 {
		s.words += " Each input is shown at its own scale."
	}
	for input := range inputs {
		paths := slices.DeleteFunc(slices.Clone(run.Channel), func(r pipeline.Response) bool { return r.Input != input })
		name := "Channel"
		if inputs > 1 {
			name = "Input " + run.Inputs[input]
		}
		figures := []Figure{gainFigure(paths, run.SourceRate), impulseFigure(paths, run.SourceRate)}
		for i, what := range []string{"gain", "impulse response"} {
			figures[i].Title = name + ": " + what
			if largest(paths) == 0 {
				figures[i].absent = "The input is constant."
			}
		}
		s.figures = append(s.figures, figures...)
	}
	return s
}

// largest returns the size of the strongest path.
func largest(paths []pipeline.Response) (size float64) {
	for _, r := range paths {
		for _, h := range r.Impulse {
			size = max(size, cmplx.Abs(h))
		}
	}
	return size
}

// seriesOf returns an empty series for one of so many responses.
func seriesOf(r pipeline.Response, of int) series {
	if of == 1 {
		return series{colour: beforeColour}
	}
	return series{name: fmt.Sprintf("source %d", r.Output), colour: clusterColours[r.Output%len(clusterColours)]}
}

// gainFigure plots one input's gain from each source: for a link, up to the symbol rate.
func gainFigure(paths []pipeline.Response, rate float64) Figure {
	f, top, lowest := Figure{x: frequencyAxis(rate)}, math.SmallestNonzeroFloat64, -6.0
	for _, r := range paths {
		high, low := 0.5/r.Spacing/max(float64(r.PerSymbol)/2, 1), 0.0
		if r.Complex {
			low = -high
		}
		s := seriesOf(r, len(paths))
		s.points = sampled(gainPoints, func(i int) (float64, float64) {
			frequency := low + (high-low)*float64(i)/(gainPoints-1)
			gain := cmplx.Abs(r.At(frequency))
			top = max(top, gain)
			return frequency * cmp.Or(rate, 1), gain
		})
		f.series = append(f.series, s)
	}
	for _, s := range f.series {
		for i := range s.points {
			s.points[i].y = max(20*math.Log10(s.points[i].y/top), -gainDepth)
			lowest = min(lowest, s.points[i].y)
		}
	}
	f.y = axis{name: "gain", unit: "dB from peak"}.over(lowest, 0, 0.05)
	return f
}

// impulseFigure plots one input's impulse response: from several sources, only its size.
func impulseFigure(paths []pipeline.Response, rate float64) Figure {
	x, sample := timeAxis("time from the main path", rate)
	f, main := Figure{x: x, y: axis{name: "weight", unit: "largest = 1"}}, cmp.Or(largest(paths), 1)
	for _, r := range paths {
		from, to, m := r.Origin-4*r.PerSymbol, r.Origin+8*r.PerSymbol, stems
		for k, h := range r.Impulse {
			if cmplx.Abs(h) > leastEcho*main {
				from, to = min(from, k-2), max(to, k+2)
			}
		}
		from, to = max(from, 0), min(to, len(r.Impulse)-1)
		if r.PerSymbol > 1 {
			m = line
		}
		at := func(i int) (float64, complex128) {
			return float64(from+i-r.Origin) * r.Spacing * sample, r.Impulse[from+i] / complex(main, 0)
		}
		if len(paths) == 1 {
			f.series = beforeSide.split(r.Complex, to-from+1, m, at)
			continue
		}
		s := seriesOf(r, len(paths))
		s.mark, s.points = m, sampled(to-from+1, func(i int) (float64, float64) {
			t, h := at(i)
			return t, cmplx.Abs(h)
		})
		f.series, f.y.name = append(f.series, s), "size"
	}
	return f
}
