//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/parzen"
)

// longSums prints the error on a million samples. A double loop over those would
// take hours, so the exact values come from a Taylor series, which is first
// checked against that loop on fewer.
func longSums() {
	few := draw(1, 3000, 1, cauchy)
	slices.Sort(few.Values)
	series, loop := seriesSums(few.Values, few.Values, 0.3), loopSums(few, few, 0.3)
	floats.Div(series, loop)
	fmt.Printf("\nError on a million samples, against a series that is within %.0e of a double loop\n", max(floats.Max(series)-1, 1-floats.Min(series)))
	fmt.Printf("%-28s %9s %9s %12s %9s\n", "", "entropy", "error", "divergence", "error")

	other := draw(2, 1_000_000, 1, gaussian)
	slices.Sort(other.Values)
	for _, c := range []struct {
		name  string
		value func(*rand.Rand) float64
	}{
		{"4-PAM", symbols},
		{"Cauchy", cauchy},
		{"quantised to 6 bits", func(r *rand.Rand) float64 { return math.Round(8*r.NormFloat64()) / 10 }},
	} {
		p := draw(1, other.Len(), 1, c.value)
		h := measure.Must(parzen.Bandwidth(parzen.Config{}, p))
		config := parzen.Config{Bandwidth: h}
		gotH, gotD := entropy(p, config), measure.Must(parzen.Divergence(config, p, other))
		slices.Sort(p.Values)
		wantH, wantD := exactly(func(a, b parzen.Points, width float64) []float64 { return seriesSums(a.Values, b.Values, width) }, p, other, h[0])
		fmt.Printf("%-28s %9.6f %9.0e %12.6f %9.0e\n", c.name, gotH, math.Abs(gotH-wantH), gotD, math.Abs(gotD-wantD))
	}
}

// manyDimensions prints the error of the low-rank sums, against a double loop.
func manyDimensions() {
	const n = 16_000
	fmt.Printf("\nError on %d Gaussian points, against a double loop\n", n)
	for _, dim := range []int{4, 8} {
		a, b := draw(1, n, dim, gaussian), draw(2, n, dim, gaussian)
		floats.AddConst(0.5, b.Values)
		config := parzen.Config{Bandwidth: measure.Must(parzen.Bandwidth(parzen.Config{}, a))}
		gotH, gotD := entropy(a, config), measure.Must(parzen.Divergence(config, a, b))
		wantH, wantD := exactly(loopSums, a, b, config.Bandwidth[0])
		fmt.Printf("%-28s %9.6f %9.0e %12.6f %9.0e\n", fmt.Sprint(dim, " dimensions"), gotH, math.Abs(gotH-wantH), gotD, math.Abs(gotD-wantD))
	}
}

// exactly returns the entropy of a and its divergence from b, by their formulas.
func exactly(sums func(sources, targets parzen.Points, width float64) []float64, a, b parzen.Points, h float64) (entropy, divergence float64) {
	n := float64(a.Len())
	for _, sum := range sums(a, a, h) {
		entropy -= math.Log(sum/n/math.Pow(2*math.Pi*h*h, float64(a.Dim)/2)) / n
	}
	cut := func(p, q parzen.Points) float64 { return floats.Sum(sums(p, q, h*math.Sqrt2)) }
	return entropy, -math.Log(cut(a, b) / math.Sqrt(cut(a, a)*cut(b, b)))
}

// loopSums returns Σ exp(-|x-z|²/2w²) over the sources z, for each target x.
func loopSums(sources, targets parzen.Points, width float64) []float64 {
	sums := make([]float64, targets.Len())
	for j := range sums {
		x := targets.At(j)
		for i := range sources.Len() {
			squared := 0.0
			for k, z := range sources.At(i) {
				squared += (x[k] - z) * (x[k] - z)
			}
			sums[j] += math.Exp(-squared / (2 * width * width))
		}
	}
	return sums
}

// seriesSums is loopSums for sorted scalars. In widths from the centre of a run
// of sources, exp(-(u-v)²/2) = exp(-u²/2) Σ uᵖ · vᵖ exp(-v²/2)/p!, and the factors
// in v are summed once for all targets.
func seriesSums(sources, targets []float64, width float64) []float64 {
	const terms, reach = 24, 10
	sums := make([]float64, len(targets))
	for len(sources) > 0 {
		center := sources[0] + width/2
		var moments [terms]float64
		for ; len(sources) > 0 && sources[0] <= center+width/2; sources = sources[1:] {
			v := (sources[0] - center) / width
			term := math.Exp(-v * v / 2)
			for p := range moments {
				moments[p] += term
				term *= v / float64(p+1)
			}
		}
		j, _ := slices.BinarySearch(targets, center-reach*width)
		for ; j < len(targets) && targets[j] < center+reach*width; j++ {
			u, sum := (targets[j]-center)/width, 0.0
			for p := terms - 1; p >= 0; p-- {
				sum = sum*u + moments[p]
			}
			sums[j] += math.Exp(-u*u/2) * sum
		}
	}
	return sums
}
