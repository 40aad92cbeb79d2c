//go:build unix

// Command parzen measures the statistics packages on one core: the memory that
// clustering takes, the error of long sums, the speed against SciPy's
// gaussian_kde, and how CPU time grows with the data.
package main

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"encoding/json"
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
	"github.com/deconv/deconv/kernel"
	"github.com/deconv/deconv/parzen"
)

// Each timing is the best of several rounds, or of as many as fit in a budget.
const (
	rounds = 7
	budget = 3.0 // seconds
)

//go:embed scipy_kde.py
var scipyScript string

func main() {
	log.SetFlags(0)
	runtime.GOMAXPROCS(1)
	clusterMemory() // first, while the process's peak is its own
	longSums()
	againstSciPy()
	growth()
	manyDimensions()
}

func clusterMemory() {
	p := rings(100_000)
	found := measure.Must(kernel.Cluster(p, kernel.ClusterConfig{}))
	agree := 0
	for i, label := range found.Labels {
		if label == i%2 {
			agree++
		}
	}
	peak := float64(measure.Usage().Maxrss)
	if runtime.GOOS != "darwin" { // which alone counts in bytes
		peak *= 1024
	}
	fmt.Printf("Clustering %d points on two rings: %.3f %% right, peak memory %.0f MB\n",
		p.Len(), 100*float64(max(agree, p.Len()-agree))/float64(p.Len()), peak/1e6)
}

func againstSciPy() {
	p := draw(1, 100_000, 1, symbols)
	d := measure.Must(parzen.NewDensity(p, parzen.Config{}))
	grid, _, err := d.Grid(1000)
	measure.Check(err)
	density := make([]float64, grid.Len())
	ours := best(func() { measure.Check(measure.Must(parzen.NewDensity(p, parzen.Config{})).At(density, grid)) })

	input, theirs := measure.Must(binary.Append(nil, binary.LittleEndian, slices.Concat(grid.Values, p.Values))), math.Inf(1)
	var peer struct {
		Seconds float64
		Density []float64
	}
	for range 3 {
		python := exec.Command("/usr/bin/python3", "-c", scipyScript, fmt.Sprint(grid.Len()), fmt.Sprint(d.Bandwidth()[0]))
		python.Stdin, python.Stderr = bytes.NewReader(input), os.Stderr
		output, err := python.Output()
		if err != nil {
			log.Fatalf("this benchmark needs /usr/bin/python3 with SciPy: %v", err)
		}
		measure.Check(json.Unmarshal(output, &peer))
		theirs = min(theirs, peer.Seconds)
	}
	fmt.Printf("\nDensity of %d samples at %d points: %.1f ms, SciPy %.0f ms, %.0f times as fast; they differ by %.0e of the peak\n",
		p.Len(), grid.Len(), 1e3*ours, 1e3*theirs, theirs/ours, floats.Distance(density, peer.Density, math.Inf(1))/floats.Max(density))
}

func growth() {
	entropyOf := func(dim int, value func(*rand.Rand) float64) func(int) func() {
		return func(n int) func() {
			p := draw(1, n, dim, value)
			return func() { entropy(p, parzen.Config{}) }
		}
	}
	divergenceOf := func(dim int) func(int) func() {
		return func(n int) func() {
			a, b := draw(1, n, dim, symbols), draw(2, n, dim, gaussian)
			return func() { measure.Must(parzen.Divergence(parzen.Config{}, a, b)) }
		}
	}
	clustering := func(n int) func() {
		p := rings(n)
		return func() { measure.Must(kernel.Cluster(p, kernel.ClusterConfig{})) }
	}
	fmt.Printf("\n%-28s %9s %9s %12s %6s\n", "Ten times the data", "points", "ms", "then ms", "ratio")
	for _, job := range []struct {
		name    string
		n       int
		prepare func(n int) func()
	}{
		{"entropy, 1-D", 100_000, entropyOf(1, symbols)},
		{"entropy, 1-D Cauchy", 100_000, entropyOf(1, cauchy)},
		{"entropy, 2-D", 100_000, entropyOf(2, symbols)},
		{"entropy, 3-D", 100_000, entropyOf(3, gaussian)},
		{"entropy, 6-D", 20_000, entropyOf(6, gaussian)},
		{"divergence, 1-D", 100_000, divergenceOf(1)},
		{"divergence, 2-D", 100_000, divergenceOf(2)},
		{"divergence, 6-D", 10_000, divergenceOf(6)},
		{"cluster, 2-D", 10_000, clustering},
		{"cluster, 2-D", 100_000, clustering},
	} {
		small, large := best(job.prepare(job.n)), best(job.prepare(10*job.n))
		fmt.Printf("%-28s %9d %9.1f %12.1f %6.1f\n", job.name, job.n, 1e3*small, 1e3*large, large/small)
	}
}

func entropy(p parzen.Points, c parzen.Config) float64 {
	return measure.Must(measure.Must(parzen.NewDensity(p, c)).Entropy(1))
}

func gaussian(r *rand.Rand) float64 { return r.NormFloat64() }
func cauchy(r *rand.Rand) float64   { return math.Tan(math.Pi * (r.Float64() - 0.5)) }
func symbols(r *rand.Rand) float64 {
	return (float64(2*r.IntN(4)-3) + 0.2*r.NormFloat64()) / math.Sqrt(5)
}

func draw(seed uint64, n, dim int, value func(*rand.Rand) float64) parzen.Points {
	r, p := rand.New(rand.NewPCG(seed, 1)), parzen.Points{Dim: dim, Values: make([]float64, n*dim)}
	for i := range p.Values {
		p.Values[i] = value(r)
	}
	return p
}

// rings returns points that alternate between radii 1 and 3, with noise of 0.1.
func rings(n int) parzen.Points {
	p, noise := draw(1, n, 2, gaussian), draw(2, n, 2, gaussian)
	for i := range n {
		floats.Scale(float64(1+i%2*2)/floats.Norm(p.At(i), 2), p.At(i))
	}
	floats.AddScaled(p.Values, 0.1, noise.Values)
	return p
}

// best returns the least CPU time that work takes, in seconds.
func best(work func()) float64 {
	least, spent := math.Inf(1), 0.0
	for round := 0; round < rounds && spent < budget; round++ {
		runtime.GC()
		took := measure.CPU(work)
		least, spent = min(least, took), spent+took
	}
	return least
}
