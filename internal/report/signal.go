package report

import (
	"cmp"
	"image/color"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/parzen"
)

// A side is the input or the output, as the panels show it.
type side struct {
	name, unit string
	colour     color.RGBA
}

var (
	beforeSide = side{"before", "input units", beforeColour}
	afterSide  = side{"after", "output RMS", afterColour}
)

// A signal is an excerpt, made ready to plot.
type signal struct {
	side
	x           []complex128 // with the centre where a sample was not finite
	missing     []bool       // at those samples
	iq          bool
	start, step float64 // the time of x[0] and between samples, in inputs
	middle, sps float64 // the index of the middle of one symbol, and the samples from each to the next

	centre complex128 // the mean of all but the rarest samples
	reach  float64    // from the centre, of all but the rarest samples
	absent string     // why it has no shape to show
}

// rareShare of the samples may lie beyond a plot, so that a spike cannot squash it.
const rareShare = 1e-3

func newSignal(from side, values []float32, iq bool) *signal {
	n := len(values)
	if iq {
		n /= 2
	}
	s := &signal{side: from, iq: iq, step: 1, sps: 1, x: make([]complex128, 0, n), missing: make([]bool, 0, n)}
	re, im := make([]float64, 0, n), make([]float64, 0, n)
	for len(values) > 0 {
		v := complex(float64(values[0]), 0)
		values = values[1:]
		if iq {
			v, values = complex(real(v), float64(values[0])), values[1:]
		}
		missing := cmplx.IsNaN(v) || cmplx.IsInf(v)
		s.x, s.missing = append(s.x, v), append(s.missing, missing)
		if !missing {
			re, im = append(re, real(v)), append(im, imag(v))
		}
	}
	if len(re) == 0 {
		s.x, s.missing, s.absent = nil, nil, "There are no finite samples."
		return s
	}

	s.centre = complex(trimmedMean(re), trimmedMean(im))
	distances := re[:0]
	for i, v := range s.x {
		if s.missing[i] {
			s.x[i] = s.centre
		} else {
			distances = append(distances, cmplx.Abs(v-s.centre))
		}
	}
	s.reach = cmp.Or(quantile(distances, 1-rareShare), quantile(distances, 1))
	if s.reach == 0 {
		s.absent = "The signal is constant."
	}
	return s
}

// trimmedMean sorts x.
func trimmedMean(x []float64) float64 {
	slices.Sort(x)
	rare := int(rareShare * float64(len(x)))
	return stat.Mean(x[rare:len(x)-rare], nil)
}

// quantile sorts x.
func quantile(x []float64, share float64) float64 {
	slices.Sort(x)
	return stat.Quantile(share, stat.Empirical, x, nil)
}

// level returns an axis that spans the signal about one coordinate of its centre.
func (s *signal) level(name string, centre, margin float64) axis {
	return axis{name: name, unit: s.unit}.over(centre-s.reach, centre+s.reach, margin)
}

// standard returns sample i about the centre, in reaches.
func (s *signal) standard(i int) complex128 {
	v := s.x[i] - s.centre
	return complex(real(v)/s.reach, imag(v)/s.reach)
}

// kurtosis returns the excess over a Gaussian's, with the rarest samples held at
// the reach: negative for symbols, positive for impacts.
func (s *signal) kurtosis() float64 {
	if s.absent != "" {
		return 0
	}
	var second, fourth float64
	for i := range s.x {
		p := min(vec.Power(s.standard(i)), 1)
		second, fourth = second+p, fourth+p*p
	}
	gaussian := 3.0
	if s.iq {
		gaussian = 2
	}
	return fourth*float64(len(s.x))/(second*second) - gaussian
}

func (s *signal) figure(what string) Figure {
	return Figure{Title: what + ", " + s.name, absent: s.absent}
}

// waveform plots the samples from one time to another, in inputs.
func (s *signal) waveform(from, to, rate float64) Figure {
	f := s.figure("Waveform")
	if len(s.x) > 0 {
		f.absent = "" // Even a constant has one.
	}
	x, sample := timeAxis("time", rate)
	f.x, f.y = x.over(0, (to-from)*sample, 0), axis{name: "amplitude", unit: s.unit}
	index := func(t float64) int { return int(min(max(math.Round((t-s.start)/s.step), 0), float64(len(s.x)))) }
	first, end := index(from), index(to+s.step)
	f.series = s.split(s.iq, end-first, line, func(i int) (float64, complex128) {
		return (s.start + float64(first+i)*s.step - from) * sample, s.x[first+i]
	})
	return f
}

// split returns a series for the n real values that at gives, or two for I/Q.
func (s side) split(iq bool, n int, m mark, at func(i int) (float64, complex128)) []series {
	part := func(of func(complex128) float64) []point {
		return sampled(n, func(i int) (float64, float64) {
			x, v := at(i)
			return x, of(v)
		})
	}
	re := series{colour: s.colour, mark: m, points: part(func(v complex128) float64 { return real(v) })}
	if !iq {
		return []series{re}
	}
	re.name = "I"
	return []series{re, {"Q", greyColour, m, part(func(v complex128) float64 { return imag(v) })}}
}

// density plots the Parzen density of the samples, or of their modulus for I/Q.
// A logarithmic scale shows the tails, where impacts are.
func (s *signal) density(logarithmic bool) Figure {
	f := s.figure("Density")
	if f.absent != "" {
		return f
	}
	f.x = s.level("amplitude", real(s.centre), 0.1)
	if s.iq {
		f.x = axis{name: "modulus", unit: s.unit}.over(0, 1.2*s.reach, 0)
	}
	values := make([]float64, 0, len(s.x))
	for i, v := range s.x {
		switch {
		case s.missing[i]:
		case s.iq:
			values = append(values, cmplx.Abs(v-s.centre))
		default:
			values = append(values, real(v))
		}
	}
	// The usual rules are for one hump, and would blur a source's levels.
	const points, narrowness = 300, 0.12
	bandwidth := narrowness * s.reach * math.Pow(float64(len(values)), -0.2)
	at, density := make([]float64, points), make([]float64, points)
	for i := range at {
		at[i] = f.x.min + (f.x.max-f.x.min)*float64(i)/(points-1)
	}
	d, err := parzen.NewDensity(parzen.Scalars(values), parzen.Config{Bandwidth: []float64{bandwidth}})
	if err != nil || d.At(density, parzen.Scalars(at)) != nil {
		f.absent = "There are too few samples."
		return f
	}
	top := max(slices.Max(density), math.SmallestNonzeroFloat64)
	f.y = axis{name: "density", unit: "per " + strings.TrimSuffix(s.unit, "s")}.over(0, 1.05*top, 0)
	if logarithmic {
		const depth = 35 // dB
		f.y = axis{name: "density", unit: "dB from peak"}.over(-depth, 2, 0)
		for i, v := range density {
			density[i] = 10 * math.Log10(max(v/top, 1e-9))
		}
	}
	f.series = []series{{colour: s.colour, points: sampled(points, func(i int) (float64, float64) { return at[i], density[i] })}}
	return f
}
