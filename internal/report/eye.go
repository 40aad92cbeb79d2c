package report

import (
	"math"
	"math/cmplx"
	"sync"

	"github.com/deconv/deconv/internal/vec"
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

	// The clock is found afresh from each run of so many symbols, over which an
	// error of 500 ppm moves it by an eighth of a symbol.
	clockSymbols = 256
	clockPoints  = 4 // a symbol: enough to keep the squared signal from aliasing
)

var pulse = sync.OnceValue(func() *[pulsePhases][2 * pulseReach]float64 {
	sinc := func(t float64) float64 { return math.Sin(math.Pi*t) / (math.Pi * t) }
	var table [pulsePhases][2 * pulseReach]float64
	for phase := range table {
		for k := range table[phase] {
			t := float64(k-pulseReach+1) - (float64(phase)+0.5)/pulsePhases // never 0 or ±1
			table[phase][k] = sinc(t) * math.Cos(math.Pi*rollOff*t) / (1 - 4*rollOff*rollOff*t*t)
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

// instants returns the indices of the middles of up to most of the last symbols,
// at sps samples a symbol. Above one, the clock is where the power peaks: the
// phase of the squared signal's line at the symbol rate.
func (s *signal) instants(sps float64, most int) (middles []float64) {
	border := pulseReach + 2*sps
	n := min(int((float64(len(s.x))-2*border)/sps), most)
	first := float64(len(s.x)) - border - float64(n)*sps
	for done := 0; done < n; done += clockSymbols {
		start, symbols, offset := first+float64(done)*sps, min(clockSymbols, n-done), 0.0
		if sps > 1 {
			var line complex128
			points := max(clockPoints, int(min(sps, 32)))
			for k := range symbols * points {
				turns := float64(k) / float64(points)
				line += cmplx.Rect(min(vec.Power(s.at(start+turns*sps)), s.reach*s.reach), 2*math.Pi*turns)
			}
			offset = cmplx.Phase(line) / (2 * math.Pi)
		}
		for k := range symbols {
			middles = append(middles, start+(float64(k)+offset)*sps)
		}
	}
	return middles
}

// lagBehind returns what to add to the times of a link's output, s, for it to match
// the input best. Neither the resampler's latency nor the clock's drift is known.
func (s *signal) lagBehind(input *signal) (lag float64) {
	const (
		reach  = 32 // symbols either way
		pieces = 6  // whose correlations add in power,
		piece  = 32 // as a carrier offset turns little over so many symbols
	)
	first := max(len(s.x)-reach-pieces*piece, 0)
	best := 0.0
	for quarters := -4 * reach; quarters <= 4*reach; quarters++ {
		shift, match := float64(quarters)/4*s.step, 0.0
		for from := first; from+piece <= len(s.x)-reach; from += piece {
			var sum complex128
			for i := from; i < from+piece; i++ {
				sum += cmplx.Conj(s.x[i]-s.centre) * input.at(s.start+float64(i)*s.step+shift-input.start)
			}
			match += vec.Power(sum)
		}
		if match > best {
			best, lag = match, shift
		}
	}
	return lag
}

// eye lays the traces round each symbol over each other.
func (s *signal) eye(sps float64) Figure {
	f := s.figure("Eye")
	middles := s.instants(sps, eyeSymbols)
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
			t.add(point{x, real(s.centre + s.at(middle+x*sps))}, 0)
		}
	}
	f.raster = t.raster(s.colour, 0.45)
	return f
}

// plane plots I/Q samples, one a symbol.
func (s *signal) plane(title string, sps float64) Figure {
	f := s.figure(title)
	if f.absent != "" {
		return f
	}
	points := s.x[max(len(s.x)-planeSymbols, 0):]
	if sps > 1 {
		points = nil
		for _, middle := range s.instants(sps, planeSymbols) {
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
