//go:build unix

// Command equalizer sends the same signals through deconv run, liquid-dsp's
// blind LMS and GNU Radio's CMA, from file to file at 32 taps, and prints their
// errors against the true source and the ratios of their CPU times.
//
// deconv runs at its defaults. Each peer is given the best of several steps.
package main

import (
	_ "embed"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

const (
	period = 1_000_000 // samples, which are repeated
	early  = 20_000    // the error is taken over the 8,000 samples before this, and before the end
	scored = 8000
)

var (
	//go:embed liquid.c
	liquidSource string
	//go:embed gnuradio_cma.py
	gnuRadioScript string

	millions = flag.Int("millions", 20, "samples, in millions")
	rounds   = flag.Int("rounds", 3, "runs of each program, of which the fastest counts")
)

// A program equalizes the file in into the file out.
type program struct {
	name    string
	steps   []string
	command func(in, out, step string) *exec.Cmd
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	dir, err := os.MkdirTemp("", "deconv-bench")
	measure.Check(err)
	defer os.RemoveAll(dir) //nolint:errcheck // It is a temporary folder.
	execute(exec.Command("go", "build", "-o", dir, "github.com/deconv/deconv/cmd/deconv"))

	fmt.Printf("%d million samples at 30 dB SNR; best CPU time of %d runs; error in dB against the source\n", *millions, *rounds)
	fmt.Printf("%-7s %-11s %7s %12s %13s %15s %11s\n", "", "", "step", "ns a sample", "times deconv", "error at 20,000", "at the end")
	compare[float32](dir, "2-PAM", synth.Scene{Source: synth.PAM(2), Channel: synth.Mixed, SNR: 30})
	compare[float32](dir, "4-PAM", synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30})
	compare[complex64](dir, "QPSK", synth.Scene{Source: synth.QAM(4), Channel: synth.Multipath, SNR: 30})
	compare[complex64](dir, "16-QAM", synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 30})
}

func programs(dir string, iq bool) []program {
	liquid := filepath.Join(dir, "liquid")
	build := exec.Command("cc", "-O2", "-w", "-o", liquid, "-x", "c", "-", "-lliquid", "-lm")
	if build.Stdin = strings.NewReader(liquidSource); iq {
		build.Args = append(build.Args, "-DIQ")
	}
	execute(build)
	return []program{
		{"deconv", []string{"none"}, func(in, out, _ string) *exec.Cmd {
			return exec.Command(filepath.Join(dir, "deconv"), "run", in, "-o", out)
		}},
		{"liquid-dsp", []string{"0.003", "0.01", "0.03", "0.1"}, func(in, out, step string) *exec.Cmd {
			return exec.Command(liquid, in, out, step)
		}},
		{"GNU Radio", []string{"3e-5", "1e-4", "3e-4", "1e-3"}, func(in, out, step string) *exec.Cmd {
			return exec.Command("/usr/bin/python3", "-c", gnuRadioScript, in, out, step)
		}},
	}
}

func compare[T vec.Sample](dir, name string, scene synth.Scene) {
	sent, received := synth.Make[T](scene, period)
	path := func(name string) string { return filepath.Join(dir, name+[]string{".f32", ".cf32"}[vec.Width[T]()-1]) }
	short, long, out := path("short"), path("long"), path("out")
	write(short, received[:early+scored], 1)
	write(long, received, *millions)
	// errorBefore scores the output just before the sample at.
	errorBefore := func(at int) float64 {
		first := (at - 1) / period * period
		residual := synth.Score(sent, read[T](out, first, at-first), at-first-scored, at-first, 100).Residual
		if math.IsNaN(residual) { // the peer diverged
			return 0
		}
		return residual
	}

	var ours float64
	for _, p := range programs(dir, vec.Width[T]() == 2) {
		var errors, starts, times []float64
		for _, step := range p.steps {
			starts = append(starts, execute(p.command(short, out, step)))
			errors = append(errors, errorBefore(early))
		}
		step := p.steps[slices.Index(errors, slices.Min(errors))]
		for range *rounds {
			measure.Check(os.Remove(out))
			times = append(times, execute(p.command(long, out, step)))
		}
		seconds := slices.Min(times)
		if ours == 0 {
			ours = seconds
		} else {
			seconds -= slices.Min(starts) // a peer is not charged for starting
		}
		total := *millions * period
		fmt.Printf("%-7s %-11s %7s %12.2f %13.1f %15.1f %11.1f\n", name, p.name, step,
			seconds*1e9/float64(total), seconds/ours, errorBefore(early), errorBefore(total-scored))
	}
}

// execute runs a command on one core's worth of threads, and returns its CPU time in seconds.
func execute(cmd *exec.Cmd) float64 {
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1")
	if said, err := cmd.CombinedOutput(); err != nil {
		log.Fatalf("%s: %v\n%s\nThis benchmark needs Debian's gcc, libliquid-dev and gnuradio.", cmd.Path, err, said)
	}
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

func write[T vec.Sample](path string, x []T, repeats int) {
	bytes, err := binary.Append(nil, binary.LittleEndian, vec.Floats(x))
	measure.Check(err)
	measure.Check(os.WriteFile(path, slices.Repeat(bytes, repeats), 0o600))
}

func read[T vec.Sample](path string, first, n int) []T {
	all, err := os.ReadFile(path)
	measure.Check(err)
	x := make([]T, n)
	_, err = binary.Decode(all[4*vec.Width[T]()*first:], binary.LittleEndian, vec.Floats(x))
	measure.Check(err)
	return x
}
