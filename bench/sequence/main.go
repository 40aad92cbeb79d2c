//go:build unix

// Command sequence times deconv run where a sequence detector of 64 branches gives
// the labels, beside liquid-dsp's blind LMS on real samples, and gives the
// error of its output against the true source.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"path/filepath"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

const (
	period  = 400_000 // symbols
	repeats = 8       // periods that are timed
)

var rounds = flag.Int("rounds", 3, "runs of each program, of which the fastest counts")

func main() {
	log.SetFlags(0)
	flag.Parse()
	dir, remove := measure.TempDir()
	defer remove()

	path := filepath.Join(dir, "peer.f32")
	_, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Mixed, SNR: 30}, period)
	peer := nanoseconds(measure.BlindLMS(dir, false, 0), path, x, "0.01")

	fmt.Printf("Best CPU time of %d runs, less that of the first %d symbols; liquid-dsp takes %.0f ns a real sample\n", *rounds, period, peer)
	fmt.Printf("%-8s %6s %12s %17s %9s\n", "", "memory", "ns a symbol", "times liquid-dsp", "error, dB")
	through := func(source synth.Source, taps ...complex128) synth.Scene {
		return synth.Scene{Source: source, Channel: synth.Channel{B: taps}, SNR: 22}
	}
	compare[float32](dir, "2-PAM.f32", through(synth.PAM(2), 0.2, 0.4, 0.55, 0.55, 0.4, 0.2), peer)
	compare[float32](dir, "4-PAM.f32", through(synth.PAM(4), 0.407, 0.815, 0.407), peer)
	compare[complex64](dir, "QPSK.cf32", through(synth.QAM(4), 0.407, 0.815i, -0.407), peer)
}

// compare prints a row for one scene, whose file has a name.
func compare[T vec.Sample](dir, name string, scene synth.Scene, peer float64) {
	sent, x := synth.Make[T](scene, period)
	in := filepath.Join(dir, name)
	deconv := measure.Deconv(dir, "--decisions", filepath.Join(dir, "labels.u8"), "--json")
	ours := nanoseconds(deconv, in, x, "")

	var summary struct {
		Memory int `json:"sequence_memory"`
	}
	measure.Write(in, x, 1)
	said, _ := measure.Execute(deconv.Command(in, outputOf(in), ""))
	measure.Check(json.Unmarshal(said, &summary))
	match := synth.Score(sent, measure.Read[T](outputOf(in)), period/2, period/2+20_000, 64)
	fmt.Printf("%-8s %6d %12.0f %17.2f %9.1f\n", name[:len(name)-len(filepath.Ext(name))], summary.Memory, ours, ours/peer, match.Residual)
}

// nanoseconds returns what a program spends on each sample of x once it has started.
func nanoseconds[T vec.Sample](p measure.Program, in string, x []T, setting string) float64 {
	measure.Write(in, x, 1)
	once := p.Time(in, outputOf(in), setting, *rounds)
	measure.Write(in, x, repeats)
	return (p.Time(in, outputOf(in), setting, *rounds) - once) / (repeats - 1) * 1e9 / float64(len(x))
}

func outputOf(in string) string { return in + ".out" + filepath.Ext(in) }
