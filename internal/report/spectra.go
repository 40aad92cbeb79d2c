package report

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/deconv/deconv/gcf"
)

type spectrumKind int

const (
	ordinarySpectrum spectrumKind = iota
	generalizedSpectrum
)

// spectrum returns one in dB about its mean, which has no points if the signal has
// none. rate is the input's. A link's, at sps samples a symbol, is cut off a little
// above the symbol rate.
func (s *signal) spectrum(kind spectrumKind, rate, sps float64) series {
	line := series{name: s.name, colour: s.colour}
	if s.absent != "" {
		return line
	}
	const most = 1e12 // reaches, whose square a float32 holds
	values := make([]float32, 0, 2*len(s.x))
	for i := range s.x {
		v := s.standard(i)
		if s.missing[i] {
			v = cmplx.NaN()
		}
		values = append(values, float32(min(max(real(v), -most), most)))
		if s.iq {
			values = append(values, float32(min(max(imag(v), -most), most)))
		}
	}
	// Many samples to a lag make a smooth estimate.
	config := gcf.Config{Complex: s.iq, Lags: int(min(max(float64(len(s.x))/64, 16), max(256, 64*sps/s.step)))}
	symbolRate := cmp.Or(rate, 1) / sps
	rate = cmp.Or(rate, 1) / s.step
	shown := func(spectrum gcf.Spectrum, lowest float64) []point {
		return slices.DeleteFunc(decibels(spectrum, symbolRate/2), func(p point) bool {
			return math.Abs(p.x) < lowest || math.Abs(p.x) > 1.25*symbolRate
		})
	}
	if kind == generalizedSpectrum {
		if e, err := gcf.NewEstimator(config); err == nil && e.Write(values) == nil {
			if spectrum, err := e.Spectrum(rate); err == nil {
				line.points = shown(spectrum, 0)
			}
		}
	} else if p, err := gcf.NewPeriodogram(config); err == nil && p.Write(values) == nil {
		if spectrum, err := p.Spectrum(rate); err == nil {
			// Each segment loses its mean, which makes a notch that the signal does not have.
			line.points = shown(spectrum, 0.6*rate/float64(config.Lags))
		}
	}
	return line
}

// decibels returns a spectrum in dB over its mean up to a frequency, or nothing if
// it has no power there.
func decibels(s gcf.Spectrum, upTo float64) []point {
	const floor = 1e-8
	var sum, n float64
	for i, p := range s.Power {
		if math.Abs(s.Frequency(i)) <= upTo {
			sum, n = sum+p, n+1
		}
	}
	mean := sum / n
	if !(mean > 0) || math.IsInf(mean, 0) {
		return nil
	}
	return sampled(len(s.Power), func(i int) (float64, float64) {
		return s.Frequency(i), 10 * math.Log10(max(s.Power[i]/mean, floor))
	})
}

// spectrumFigure plots spectra from decibels. Its range shows a flat one as flat,
// and is not stretched by the few points at which an estimate falls to nothing.
func spectrumFigure(title string, rate float64, spectra ...series) Figure {
	f := Figure{Title: title, x: frequencyAxis(rate), absent: "There is no spectrum to show."}
	low, high := -5.0, 5.0
	for _, s := range spectra {
		if len(s.points) == 0 {
			continue
		}
		levels := make([]float64, len(s.points))
		for i, p := range s.points {
			levels[i] = p.y
		}
		low, high = min(low, quantile(levels, 0.03)), max(high, quantile(levels, 1))
		f.series, f.absent = append(f.series, s), ""
		f.x.min, f.x.max = min(f.x.min, s.points[0].x), max(f.x.max, s.points[len(s.points)-1].x)
	}
	f.y = axis{name: "power", unit: "dB over mean"}.over(low, high, 0.08)
	return f
}
