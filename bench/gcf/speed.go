//go:build unix

package main

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/gcf"
)

const rounds = 3 // Each contender's best counts.

//go:embed numpy_gcf.py
var numpyScript string

// speed times the command from file to JSON.
func speed() {
	dir, remove := measure.TempDir()
	measure.Deconv(dir)

	fmt.Printf("ns a sample, best CPU time of %d rounds\n", rounds)
	for _, c := range []struct {
		name      string
		noise     noise
		extension string
		lags      []int
		flags     []string
	}{
		{"Gaussian", gaussian, ".f32", []int{1024, 16384, 262144}, nil},
		{"Cauchy", cauchy, ".f32", []int{1024, 16384, 262144}, nil},
		{"Gaussian", gaussian, ".f32", []int{1024, 16384}, []string{"--bandwidth=0.02"}},
		{"Gaussian I/Q", gaussian, ".cf32", []int{1024, 16384}, nil},
		{"Cauchy I/Q", cauchy, ".cf32", []int{16384}, nil},
	} {
		width := map[string]int{".f32": 1, ".cf32": 2}[c.extension]
		for _, lags := range c.lags {
			samples := max(1<<22>>(3*len(c.flags)+3*(width-1)), 16*lags)
			in := filepath.Join(dir, "in"+c.extension)
			measure.Write(in, c.noise.record(samples*width, 1), 1)
			seconds := measure.Program{Command: func(in, _, _ string) *exec.Cmd {
				return exec.Command(filepath.Join(dir, "deconv"), append([]string{"gcf", in, "--json", fmt.Sprint("--lags=", lags)}, c.flags...)...)
			}}.Time(in, "", "", rounds)
			fmt.Printf("%-42s %8.0f\n", fmt.Sprint(c.name, ", ", lags, " lags ", strings.Join(c.flags, " ")), 1e9*seconds/float64(samples))
		}
	}
	remove()
	againstNumPy()
}

func againstNumPy() {
	const samples, cached = 1 << 20, 1 << 16
	x := gaussian.record(samples, 1)
	var ours []float64
	seconds := measure.CPU(func() { ours = estimate(gcf.Config{Bandwidth: 1, ValuesOnly: true}, x, 1) })

	python := exec.Command("/usr/bin/python3", "-c", numpyScript, fmt.Sprint(gcf.DefaultLags), "1", fmt.Sprint(cached))
	python.Stdin = bytes.NewReader(measure.Must(binary.Append(nil, binary.LittleEndian, x)))
	stdout, _ := measure.Execute(python)
	var theirs struct {
		Seconds float64
		Values  []float64
	}
	measure.Check(json.Unmarshal(stdout, &theirs))
	fmt.Printf("NumPy at %d lags takes %.0f times as long, and differs by %.1e\n",
		gcf.DefaultLags, theirs.Seconds/seconds, floats.Distance(ours, theirs.Values, math.Inf(1)))
}

// calls keeps each write's best time of several rounds, which leaves out interruptions.
func calls() {
	const each = 1024
	for _, lags := range []int{1024, 16384, 262144} {
		x, e := cauchy.record(8*lags+gcf.WarmUp, 1), measure.Must(gcf.NewEstimator(gcf.Config{Lags: lags, Bandwidth: 1.5}))
		times, reading := slices.Repeat([]float64{math.Inf(1)}, len(x)/each), math.Inf(1)
		for range rounds {
			e.Reset()
			for i := range times {
				times[i] = min(times[i], measure.CPU(func() { measure.Check(e.Write(x[i*each:][:each])) }))
			}
			reading = min(reading, measure.CPU(func() { measure.Must(e.Values()) }))
		}
		fmt.Printf("%6d lags: the longest write of %d Cauchy samples takes %.2f ms, and a reading %.2f ms\n", lags, each, 1e3*slices.Max(times), 1e3*reading)
	}
}

func estimate(config gcf.Config, x []float32, repeats int) []float64 {
	estimator := measure.Must(gcf.NewEstimator(config))
	for range repeats {
		measure.Check(estimator.Write(x))
	}
	return measure.Must(estimator.Values())
}
