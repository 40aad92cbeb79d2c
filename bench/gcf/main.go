//go:build unix

// Command gcf times the GCF estimator against vectorised float32 NumPy and a
// loop over math.Exp, on one core, and prints the ratios of their CPU times.
//
// With -soak, it instead writes 10^10 samples and prints the error of the result.
package main

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/gcf"
)

const (
	samples   = 1 << 20
	lags      = 256
	bandwidth = 1.0
	rounds    = 5 // each contender's best counts
)

//go:embed numpy_gcf.py
var numpyScript string

type result struct {
	Seconds float64
	Values  []float64
}

func main() {
	log.SetFlags(0)
	soaking := flag.Bool("soak", false, "check the sums after 10^10 samples")
	flag.Parse()
	runtime.GOMAXPROCS(1)

	rng := rand.New(rand.NewPCG(1, 1))
	x := make([]float32, samples)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	if *soaking {
		soak(x)
	} else {
		compare(x)
	}
}

func compare(x []float32) {
	contenders := []struct {
		name string
		run  func() result
		best result
	}{
		{name: "deconv", run: timed(func() []float64 { return estimate(gcf.Config{Lags: lags}, x, 1) })},
		{name: "math.Exp loop", run: timed(func() []float64 { return expLoop(x, lags) })},
		{name: "NumPy, whole array", run: func() result { return numpy(x, samples) }},
		{name: "NumPy, in cache", run: func() result { return numpy(x, 1<<16) }},
	}
	for round := range rounds {
		for i := range contenders {
			c := &contenders[i]
			if r := c.run(); round == 0 || r.Seconds < c.best.Seconds {
				c.best = r
			}
		}
	}

	fmt.Printf("GCF of %d samples at %d lags, best CPU time of %d rounds\n", samples, lags, rounds)
	fmt.Printf("%-20s %10s %14s %14s\n", "", "ns a pair", "times deconv", "largest error")
	ours, exact := contenders[0].best, contenders[1].best
	for _, c := range contenders {
		fmt.Printf("%-20s %10.3f %14.1f %14.1e\n", c.name, c.best.Seconds*1e9/(samples*lags),
			c.best.Seconds/ours.Seconds, floats.Distance(c.best.Values, exact.Values, math.Inf(1)))
	}
}

// soak writes x over and over, so that one period gives the right answer.
func soak(x []float32) {
	const repeats, lags, window = 10_000_000_000/samples + 1, 2, 100_000
	periodic := make([]float64, lags+1)
	for lag := range periodic {
		periodic[lag] = expLoop(slices.Concat(x, x[:lag]), lag)[lag]
	}
	for _, c := range []struct {
		name   string
		config gcf.Config
		want   []float64
	}{
		{"everything", gcf.Config{Lags: lags}, periodic},
		{"a window", gcf.Config{Lags: lags, Window: window}, expLoop(x[samples-window:], lags)},
	} {
		got := estimate(c.config, x, repeats)
		fmt.Printf("10^10 samples, averaging over %s: largest error %.1e\n", c.name, floats.Distance(got, c.want, math.Inf(1)))
	}
}

func estimate(config gcf.Config, x []float32, repeats int) []float64 {
	config.Bandwidth = bandwidth
	estimator, err := gcf.NewEstimator(config)
	measure.Check(err)
	for range repeats {
		measure.Check(estimator.Write(x))
	}
	v, err := estimator.Values()
	measure.Check(err)
	return v
}

func expLoop(x []float32, lags int) []float64 {
	v := make([]float64, lags+1)
	v[0] = 1
	for lag := 1; lag <= lags; lag++ {
		var sum float64
		for n, later := range x[lag:] {
			d := float64(later) - float64(x[n])
			sum += math.Exp(d * d * (-0.5 / (bandwidth * bandwidth)))
		}
		v[lag] = sum / float64(len(x)-lag)
	}
	return v
}

func numpy(x []float32, block int) (r result) {
	input, err := binary.Append(nil, binary.LittleEndian, x)
	measure.Check(err)
	python := exec.Command("/usr/bin/python3", "-c", numpyScript, fmt.Sprint(lags), fmt.Sprint(bandwidth), fmt.Sprint(block))
	python.Stdin, python.Stderr = bytes.NewReader(input), os.Stderr
	output, err := python.Output()
	if err != nil {
		log.Fatalf("this benchmark needs /usr/bin/python3 with NumPy: %v", err)
	}
	measure.Check(json.Unmarshal(output, &r))
	return r
}

func timed(work func() []float64) func() result {
	return func() result {
		var v []float64
		seconds := measure.CPU(func() { v = work() })
		return result{seconds, v}
	}
}
