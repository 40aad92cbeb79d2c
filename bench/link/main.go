//go:build unix

// Command link sends the same QPSK, at two samples a symbol, through deconv run
// and liquid-dsp's symtrack_cccf, from file to file. It prints their errors
// against the true source and the ratio of their CPU times.
//
// deconv is told the samples a symbol. liquid-dsp is also told the modulation and
// the roll-off, and is given the best of several loop bandwidths.
package main

import (
	_ "embed"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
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
	early  = 20_000  // the error is taken over the 8,000 symbols before this, and near the end
	tuned  = 200_000 // symbols after which the peer's settings are compared
	scored = 8000
	reach  = 500 // symbols of delay, or of slips, that the score allows
)

var (
	//go:embed liquid.c
	liquidSource string

	millions = flag.Int("millions", 4, "symbols, in millions")
	rounds   = flag.Int("rounds", 3, "runs of each program, of which the fastest counts")
)

// A program turns the capture in into the symbols out.
type program struct {
	name     string
	settings []string
	command  func(in, out, setting string) *exec.Cmd
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	dir, err := os.MkdirTemp("", "deconv-bench")
	measure.Check(err)
	defer os.RemoveAll(dir) //nolint:errcheck // It is a temporary folder.

	fmt.Printf("%d million QPSK symbols at 25 dB SNR, 200 ppm and 0.001 cycles a symbol; best CPU time of %d runs; error in dB\n", *millions, *rounds)
	fmt.Printf("%-10s %-11s %9s %12s %13s %15s %11s\n", "", "", "bandwidth", "ns a symbol", "times deconv", "error at 20,000", "at the end")
	contenders := programs(dir)
	l := synth.Link{Source: synth.QAM(4), SamplesPerSymbol: 2, PPM: 200, Carrier: 0.001, SNR: 25}
	compare(dir, "no echoes", l, contenders)
	l.Echoes = synth.Radio
	compare(dir, "echoes", l, contenders)
}

func programs(dir string) []program {
	execute(exec.Command("go", "build", "-o", dir, "github.com/deconv/deconv/cmd/deconv"))
	liquid := filepath.Join(dir, "liquid")
	build := exec.Command("cc", "-O2", "-o", liquid, "-x", "c", "-", "-lliquid", "-lm")
	build.Stdin = strings.NewReader(liquidSource)
	execute(build)
	return []program{
		{"deconv", []string{"none"}, func(in, out, _ string) *exec.Cmd {
			return exec.Command(filepath.Join(dir, "deconv"), "run", in, "-o", out, "--sps", "2", "--carrier")
		}},
		{"liquid-dsp", []string{"0.03", "0.1", "0.3", "0.9", "2", "5"}, func(in, out, bandwidth string) *exec.Cmd {
			return exec.Command(liquid, in, out, bandwidth)
		}},
	}
}

func compare(dir, name string, l synth.Link, contenders []program) {
	sent, received := synth.MakeLink[complex64](l, *millions*1e6)
	short, long, out := filepath.Join(dir, "short.cf32"), filepath.Join(dir, "long.cf32"), filepath.Join(dir, "out.cf32")
	write(short, received[:2*(tuned+reach)])
	write(long, received)
	errorBefore := func(y []complex64, at int) float64 {
		at = min(at, len(y))
		return synth.Score(sent, y, at-scored, at, reach).Residual
	}

	var ours float64
	for _, p := range contenders {
		var errors, times []float64
		for _, setting := range p.settings {
			execute(p.command(short, out, setting))
			errors = append(errors, errorBefore(read(out), tuned))
		}
		setting := p.settings[slices.Index(errors, slices.Min(errors))]
		for range *rounds {
			measure.Check(os.Remove(out))
			times = append(times, execute(p.command(long, out, setting)))
		}
		seconds, y := slices.Min(times), read(out)
		if ours == 0 {
			ours = seconds
		}
		fmt.Printf("%-10s %-11s %9s %12.1f %13.1f %15.1f %11.1f\n", name, p.name, setting,
			seconds*1e9/float64(len(sent)), seconds/ours, errorBefore(y, early), errorBefore(y, len(sent)-reach))
	}
}

// execute runs a command on one core's worth of threads, and returns its CPU time in seconds.
func execute(cmd *exec.Cmd) float64 {
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1")
	if said, err := cmd.CombinedOutput(); err != nil {
		log.Fatalf("%s: %v\n%s\nThis benchmark needs Debian's gcc and libliquid-dev.", cmd.Path, err, said)
	}
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

func write(path string, x []complex64) {
	f, err := os.Create(path)
	measure.Check(err)
	measure.Check(binary.Write(f, binary.LittleEndian, vec.Floats(x)))
	measure.Check(f.Close())
}

func read(path string) []complex64 {
	bytes, err := os.ReadFile(path)
	measure.Check(err)
	x := make([]complex64, len(bytes)/8)
	_, err = binary.Decode(bytes, binary.LittleEndian, vec.Floats(x))
	measure.Check(err)
	return x
}
