package gcf

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
)

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func series(n int, value func(i int) float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(value(i))
	}
	return x
}

func gaussian(n int, seed uint64) []float32 {
	rng := random(seed)
	return series(n, func(int) float64 { return rng.NormFloat64() })
}

func tone(frequency float64, i int) float64 { return math.Sin(2 * math.Pi * frequency * float64(i)) }

func estimate(t require.TestingT, config Config, x []float32) *Estimator {
	e, err := NewEstimator(config)
	require.NoError(t, err)
	require.NoError(t, e.Write(x))
	return e
}

func periodogram(t require.TestingT, config Config, x []float32) *Periodogram {
	p, err := NewPeriodogram(config)
	require.NoError(t, err)
	require.NoError(t, p.Write(x))
	return p
}

func values(t require.TestingT, e *Estimator) []float64 {
	v, err := e.Values()
	require.NoError(t, err)
	return v
}

type analyser interface {
	Write(src []float32) error
	Spectrum(rate float64) (Spectrum, error)
	Gap(n int64)
	Reset()
}

func spectrum(t require.TestingT, a analyser, rate float64) Spectrum {
	s, err := a.Spectrum(rate)
	require.NoError(t, err)
	return s
}

func highest(t require.TestingT, s Spectrum) Peak {
	peaks := s.Peaks(make([]Peak, 1))
	require.Len(t, peaks, 1)
	return peaks[0]
}

// doubleLoop is V(lag) straight from its definition, or NaN if it has no pairs.
func doubleLoop(config Config, x []float32, h float64, lag int) float64 {
	width := config.frameLen()
	if config.Window != 0 {
		x = x[max(0, len(x)-config.Window*width):]
	}
	var kernel, pairs float64
	for n, samples := lag, len(x)/width; n < samples; n++ {
		var square float64
		for d := range width {
			difference := float64(x[n*width+d]) - float64(x[(n-lag)*width+d])
			square += difference * difference
		}
		if math.IsNaN(square) || math.IsInf(square, 0) {
			continue
		}
		weight := 1.0
		if config.Memory != 0 {
			weight = math.Exp(-float64(samples-1-n) / config.Memory)
		}
		kernel += weight * math.Exp(-square/(2*h*h))
		pairs += weight
	}
	return kernel / pairs
}

// lynx returns the yearly trappings, each put through a function.
func lynx(t *testing.T, through func(float64) float64) []float32 {
	text, err := os.Open(check.SharedData(t, "series/lynx.csv"))
	require.NoError(t, err)
	rows, err := csv.NewReader(text).ReadAll()
	require.NoError(t, err)
	require.NoError(t, text.Close())
	return series(len(rows)-1, func(i int) float64 {
		v, err := strconv.ParseFloat(rows[i+1][2], 64)
		require.NoError(t, err)
		return through(v)
	})
}
