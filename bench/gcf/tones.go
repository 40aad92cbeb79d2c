//go:build unix

package main

import (
	"fmt"
	"math"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/gcf"
)

const (
	record = 20_000 // samples
	level  = 0.01   // the false-alarm probability under which a peak counts
)

// A finder gives the peaks that deconv spectrum --ordinary --median would list.
type finder struct {
	estimator   *gcf.Estimator
	periodogram *gcf.Periodogram
	config      gcf.Config
	noise       gcf.Noise
}

func newFinder(lags int) *finder {
	config := gcf.Config{Lags: lags, Median: true}
	return &finder{estimator: measure.Must(gcf.NewEstimator(config)), periodogram: measure.Must(gcf.NewPeriodogram(config)), config: config}
}

func (f *finder) write(x []float32) error {
	measure.Check(f.estimator.Write(x))
	return f.periodogram.Write(x)
}

// count adds 1 for each spectrum that has a peak that counts, and is wanted, among its highest.
func (f *finder) count(counts []int, x []float32, whiten bool, wanted func(frequency float64) bool) {
	f.estimator.Reset()
	f.periodogram.Reset()
	if whiten {
		w := measure.Must(gcf.NewWhitener(f.config, f.write))
		measure.Check(w.Write(x))
	} else {
		measure.Check(f.write(x))
	}
	for i, spectrum := range []func(float64) (gcf.Spectrum, error){f.estimator.Spectrum, f.periodogram.Spectrum, f.periodogram.MedianSpectrum} {
		s := measure.Must(spectrum(0))
		f.noise.Fit(s)
		if whiten {
			f.noise.Flatten(s)
		}
		peaks, _ := f.noise.Lines(s, 5)
		for _, peak := range peaks {
			if peak.FalseAlarm < level && wanted(peak.Frequency) {
				counts[i]++
				break
			}
		}
	}
}

const header = "%-38s generalized, ordinary, median; the same, whitened\n"

func tones() {
	const runs = 40
	fmt.Printf("\n"+header, fmt.Sprint("Tones found in ", runs, " runs"))
	f := newFinder(256)
	for _, c := range []struct {
		name      string
		noise     noise
		amplitude float64
	}{
		{"Gaussian", gaussian, 0.13},
		{"Cauchy", cauchy, 0.5},
		{"Gaussian, 1 % clicks", gaussian.withClicks(0.01, 1), 0.2},
		{"Gaussian, rare bursts", gaussian.withClicks(2e-4, 300), 0.2},
		{"red", red, 0.15},
		{"red, rare bursts", red.withClicks(2e-4, 300), 0.25},
		{"red, 1 % clicks", red.withClicks(0.01, 1), 0.25},
	} {
		var counts [6]int
		for seed := range uint64(runs) {
			x, frequency := c.noise.record(record, seed), 0.2+0.2*float64(seed)/runs
			for i := range x {
				x[i] += float32(c.amplitude * math.Sin(2*math.Pi*frequency*float64(i)))
			}
			near := func(found float64) bool { return math.Abs(found-frequency) < 1/float64(f.config.Lags) }
			f.count(counts[:3], x, false, near)
			f.count(counts[3:], x, true, near)
		}
		fmt.Printf("%-38s %4d\n", fmt.Sprintf("%s; amplitude %g", c.name, c.amplitude), counts)
	}
}

func alarms() {
	const runs = 1000
	fmt.Printf("\n"+header, fmt.Sprint("False alarms in ", runs, " runs"))
	f := newFinder(gcf.DefaultLags)
	for i, n := range []noise{gaussian, cauchy, red} {
		var counts [6]int
		for seed := range uint64(runs) {
			x, anywhere := n.record(record, seed), func(float64) bool { return true }
			f.count(counts[:3], x, false, anywhere)
			f.count(counts[3:], x, true, anywhere)
		}
		fmt.Printf("%-38s %4d\n", []string{"Gaussian", "Cauchy", "red"}[i], counts)
	}
}
