package report

import (
	"math"
	"sync"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
)

const (
	eyeSymbols   = 3000 // traces in an eye
	eyeColumns   = 240  // over two symbols
	eyeRows      = 160
	planeSymbols = 20000 // points in a constellation
	planeCells   = 200   // across and up

	// The interpolator is a raised cosine.
	rollOff     = 0.5
	pulseReach  = 5 // samples either way
	pulsePhases = 240
)

var pulse = sync.OnceValue(func() *[pulsePhases][2 * pulseReach]float64 {
	var table [pulsePhases][2 * pulseReach]float64
	for phase := range table {
		for k := range table[phase] {
			t := float64(k-pulseReach+1) - (float64(phase)+0.5)/pulsePhases
			table[phase][k] = dsp.RaisedCosine(t, rollOff)
		}
	}
	return &table
})

// at returns the signal about its centre at a fractional index, and 0 near its ends.
func (s *signal) at(t float64) complex128 {
	if !(t >= pulseReach-1 && t < float64(len(s.x)-pulseReach)) {
		return 0
	}
	whole, fraction := math.Modf(t)
	first := int(whole) - pulseReach + 1
	var re, im float64
	for k, weight := range &pulse()[int(fraction*pulsePhases)] {
		v := s.x[first+k] - s.centre
		re, im = re+weight*real(v), im+weight*imag(v)
	}
	return complex(re, im)
}

// instants returns the indices of the middles of up to most of the last symbols.
func (s *signal) instants(most int) (middles []float64) {
	border := pulseReach + 2*s.sps
	last := math.Floor((float64(len(s.x)) - border - s.middle) / s.sps)
	first := max(math.Ceil((border-s.middle)/s.sps), last-float64(most))
	for k := first; k < last; k++ {
		middles = append(middles, s.middle+k*s.sps)
	}
	return middles
}

// signalsOf returns the two sides of an excerpt of a link, on the timing that the pipeline found.
func signalsOf(e pipeline.Excerpt, iq bool) (before, after *signal) {
	values := func(samples []complex64) []float32 {
		if iq {
			return vec.Floats(samples)
		}
		return vec.Channel(make([]float32, len(samples)), vec.Floats(samples), 0, 2, 1)
	}
	before, after = newSignal(beforeSide, values(e.Input), iq), newSignal(afterSide, values(e.Output), iq)
	before.start, before.step = float64(e.Start), float64(e.Spacing)
	before.middle, before.sps = e.First, e.Step
	after.start, after.step = before.start+e.First*before.step, e.Step*before.step
	return before, after
}

// eye lays the traces round each symbol over each other.
func (s *signal) eye() Figure {
	f := s.figure("Eye")
	middles := s.instants(eyeSymbols)
	if len(middles) == 0 && f.absent == "" {
		f.absent = "There are too few symbols."
	}
	if f.absent != "" {
		return f
	}
	f.x, f.y = axis{name: "time", unit: "symbols", min: -1, max: 1}, s.level("amplitude", real(s.centre), 0.27) // The pulses overshoot.
	t := newTally(eyeColumns, eyeRows, f.x, f.y)
	for _, middle := range middles {
		for column := range eyeColumns {
			x := 2*(float64(column)+0.5)/eyeColumns - 1
			t.add(point{x, real(s.centre + s.at(middle+x*s.sps))}, 0)
		}
	}
	f.raster = t.raster(s.colour, 0.45)
	return f
}

// plane plots I/Q samples, one a symbol.
func (s *signal) plane(title string) Figure {
	f := s.figure(title)
	if f.absent != "" {
		return f
	}
	points := s.x[max(len(s.x)-planeSymbols, 0):]
	if s.sps > 1 {
		points = nil
		for _, middle := range s.instants(planeSymbols) {
			points = append(points, s.centre+s.at(middle))
		}
	}
	f.x, f.y, f.round = s.level("I", real(s.centre), 0.05), s.level("Q", imag(s.centre), 0.05), true
	t, radius := newTally(planeCells, planeCells, f.x, f.y), 1
	if len(points) < planeSymbols/10 {
		radius = 2
	}
	for _, v := range points {
		t.add(point{real(v), imag(v)}, radius)
	}
	f.raster = t.raster(s.colour, 0.45)
	return f
}
