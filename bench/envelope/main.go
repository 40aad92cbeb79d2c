//go:build unix

// Command envelope counts the right and wrong diagnoses of simulated machines whose
// speed is misstated or moves. It then counts and times the analyzer beside
// three batch methods in NumPy.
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

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/envelope"
	"github.com/deconv/deconv/internal/synth"
)

const (
	judge    = "../shared/judge"
	shaft    = 25 // Hz
	seconds  = 10
	machines = 20 // in each row
)

//go:embed peers.py
var peersScript string

var lines = measure.Must(envelope.Bearing{Balls: 8, BallDiameter: 6.75, PitchDiameter: 28.5}.Lines(60 * shaft))[:3]

func main() {
	log.SetFlags(0)
	speeds()
	fmt.Println()
	if _, err := os.Stat(judge); err != nil {
		fmt.Println("The peers are skipped: there is no", judge)
		return
	}
	runtime.GOMAXPROCS(1)
	speed(48000)
	fmt.Printf("\nRight/wrong of %d machines\n%-8s %-7s %8s %8s %12s %8s\n", machines, "", "impact", "deconv", "raw", "prewhitened", "MED")
	for _, rough := range []bool{false, true} {
		for _, impact := range []float64{0, 0.6, 0.9, 1.5, 3} {
			count(12000, rough, impact)
		}
	}
}

func speed(rate float64) {
	const rounds = 5
	x := synth.Machine{Rate: rate, Shaft: shaft, Tones: 3, Order: lines[0].Frequency / shaft, Impact: 2}.Record(3 * seconds)
	ours := math.Inf(1)
	for range rounds {
		ours = min(ours, measure.CPU(func() { diagnose(x, rate, lines) }))
	}
	_, theirs := peers(slices.Repeat([][]float32{x}, rounds), rate)
	fmt.Printf("%d samples at %g Hz, best CPU time of %d rounds\n", len(x), rate, rounds)
	fmt.Printf("deconv, the whole diagnosis: %.0f ns a sample\nNumPy MED, the filter alone: %.0f ns a sample, %.1f times as long\n",
		1e9*ours/float64(len(x)), 1e9*theirs/float64(len(x)), theirs/ours)
}

// count prints a row. A rough machine has knocks, a changing speed and a sensor that clips.
func count(rate float64, rough bool, impact float64) {
	rng, name := rand.New(rand.NewPCG(1, 1)), "steady"
	records, truths := make([][]float32, machines), make([]string, machines)
	for i := range records {
		line := lines[i%len(lines)]
		m := synth.Machine{Rate: rate, Shaft: shaft, Seed: uint64(i), Tones: 1 + 4*rng.Float64(), Impact: impact}
		m.Order = line.Frequency / shaft * (0.99 + 0.02*rng.Float64())
		if rough {
			m.Knocks, m.Drift, m.Clip, name = 0.3, 0.01, 3+1.5*m.Tones, "rough"
		}
		records[i] = m.Record(seconds)
		if impact > 0 {
			truths[i] = line.Name
		}
	}
	found, _ := peers(records, rate)
	var right, wrong [4]int
	for i, x := range records {
		for method, answer := range append([]string{diagnose(x, rate, lines)}, found[i]...) {
			if answer == truths[i] {
				right[method]++
			} else if answer != "" {
				wrong[method]++
			}
		}
	}
	fmt.Printf("%-8s %-7g", name, impact)
	for method, width := range []int{8, 8, 12, 8} {
		fmt.Printf(" %*s", width, fmt.Sprintf("%d/%d", right[method], wrong[method]))
	}
	fmt.Println()
}

func diagnose(x []float32, rate float64, lines []envelope.Line) string {
	analyzer := measure.Must(envelope.New(envelope.Config{Rate: rate}, lines...))
	measure.Check(analyzer.Write(x))
	return measure.Must(analyzer.Read()).Found
}

// peers returns what the three methods find in each record, and MED's least time.
func peers(records [][]float32, rate float64) (found [][]string, seconds float64) {
	python := exec.Command("/usr/bin/python3", "-B", "-c", peersScript, judge, fmt.Sprint(rate), fmt.Sprint(len(records[0])))
	for _, line := range lines {
		python.Args = append(python.Args, fmt.Sprint(line.Name, "=", line.Frequency))
	}
	python.Stdin = bytes.NewReader(measure.Must(binary.Append(nil, binary.LittleEndian, slices.Concat(records...))))
	stdout, _ := measure.Execute(python, "OPENBLAS_NUM_THREADS=1")
	var result struct {
		Found   [][]string
		Seconds float64
	}
	measure.Check(json.Unmarshal(stdout, &result))
	return result.Found, result.Seconds
}
