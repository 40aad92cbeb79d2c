//go:build unix

// Command instructions counts, under qemu, the ARM instructions that deconv
// spends in each state and mode, and fails if a job is over its budget.
//
// It runs the boards' binaries from file to file, on a signal and on its first
// quarter. The difference leaves out starting and locking.
package main

import (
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
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/bench/internal/modes"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// The lengths of the signals.
const (
	symbols    = 4 * modes.Period
	radioLen   = 48_000    // symbols
	pumpLen    = 1 << 19   // so that a quarter is one segment
	gcfSamples = 40 * 3072 // so that a quarter is whole blocks
)

var (
	//go:embed count.c
	pluginSource string

	match  = flag.String("match", "", "a regular expression for the boards and jobs, such as 'arm64 resting'")
	module = flag.String("module", ".", "the checkout to build, for comparing with another version")
)

type board struct {
	name string
	env  []string
	qemu []string
}

var boards = []board{
	{"arm64", []string{"GOARCH=arm64"}, []string{"qemu-aarch64", "-cpu", "cortex-a53"}},
	{"ARMv7", []string{"GOARCH=arm", "GOARM=7"}, []string{"qemu-arm", "-cpu", "cortex-a7"}},
	{"ARMv6", []string{"GOARCH=arm", "GOARM=6"}, []string{"qemu-arm", "-cpu", "arm1176"}},
}

// budgets are in instructions, by board and job.
var budgets = map[[2]string]float64{
	{"arm64", "resting, real"}:          120,
	{"arm64", "9,600 baud in 2.4 MS/s"}: 50,
	{"ARMv7", "resting, real"}:          130,
	{"ARMv7", "resting, I/Q"}:           300,
	{"arm64", "gcf, Gaussian"}:          1500,
	{"ARMv7", "gcf, Gaussian"}:          2000,
	{"arm64", "envelope at 48 kHz"}:     1850,
	{"arm64", "envelope, running up"}:   1850,
}

// A job is a command line, whose input comes last.
type job struct {
	name, unit string
	arguments  []string
	locks      bool
	// input returns the contents of a raw file, its extension, and how many units it has.
	input func() (data []byte, extension string, units float64)
}

func raw[T vec.Sample](x []T, units int) (data []byte, extension string, _ float64) {
	return measure.Must(binary.Append(nil, binary.LittleEndian, vec.Floats(x))), []string{".f32", ".cf32"}[vec.Width[T]()-1], float64(units)
}

func modeJob(m modes.Mode) job {
	arguments, n := append([]string{"run", "-o", "out.npy"}, m.Flags...), symbols
	if m.Config.FindSymbolRate { // it has many samples a symbol
		n /= 4
	}
	return job{m.Name, "a symbol", arguments, m.Make(16).Sent != nil, func() ([]byte, string, float64) {
		s := m.Make(n)
		data, _, units := raw(s.Received, n)
		return data, s.Extension(), units
	}}
}

func jobs() (all []job) {
	for _, m := range modes.All() {
		all = append(all, modeJob(m))
	}
	return append(all,
		job{"9,600 baud in 2.4 MS/s", "a sample", []string{"run", "-o", "out.cf32", "--rate=2.4M", "--baud=9600", "--carrier"}, true, func() ([]byte, string, float64) {
			_, capture := synth.RTLSDR(synth.QAM(4), radioLen)
			return capture, ".cu8", float64(len(capture) / 2)
		}},
		envelopeJob("envelope at 48 kHz", 0),
		envelopeJob("envelope, running up", 0.02),
		gcfJob("gcf, Gaussian", ".f32", (*rand.Rand).NormFloat64),
		gcfJob("gcf, Cauchy", ".f32", func(rng *rand.Rand) float64 { return math.Tan(math.Pi * rng.Float64()) }),
		gcfJob("gcf, I/Q", ".cf32", (*rand.Rand).NormFloat64),
	)
}

// envelopeJob diagnoses a pump whose speed rises by a share of itself each second.
func envelopeJob(name string, acceleration float64) job {
	arguments := []string{"envelope", "--rate=48k", "--line=inner=162.1", "--line=outer=107.4"}
	return job{name, "a sample", arguments, false, func() ([]byte, string, float64) {
		speed := func(seconds float64) float64 { return 1 + acceleration*seconds }
		pump := make([]float32, pumpLen)
		synth.Machine{Rate: 48000, Shaft: 30, Tones: 3, Order: 3.58, Impact: 2, Speed: speed}.Start()(pump)
		return raw(pump, pumpLen)
	}}
}

// gcfJob takes the default 1,024 lags.
func gcfJob(name, extension string, draw func(*rand.Rand) float64) job {
	return job{name, "a sample", []string{"gcf"}, false, func() ([]byte, string, float64) {
		rng, x := rand.New(rand.NewPCG(1, 1)), make([]float32, gcfSamples)
		for i := range x {
			x[i] = float32(draw(rng))
		}
		data, _, units := raw(x, len(x))
		if extension == ".cf32" {
			units /= 2
		}
		return data, extension, units
	}}
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	dir, remove := measure.TempDir()
	over := table(dir)
	remove()
	if over != nil {
		log.Fatalf("over the budget: %s", strings.Join(over, ", "))
	}
}

// table prints the counts, and returns the jobs that are over their budget.
func table(dir string) (over []string) {
	plugin := exec.Command("cc", "-shared", "-fPIC", "-O2", "-o", filepath.Join(dir, "count.so"), "-x", "c", "-")
	plugin.Stdin = strings.NewReader(pluginSource)
	measure.Execute(plugin)

	for _, b := range boards {
		wanted := slices.DeleteFunc(jobs(), func(j job) bool { return !measure.Must(regexp.MatchString(*match, b.name+" "+j.name)) })
		if len(wanted) > 0 {
			measure.Execute(exec.Command("go", "build", "-C", *module, "-trimpath", "-tags=noplot", "-o", dir, "github.com/deconv/deconv/cmd/deconv"),
				append(b.env, "GOOS=linux", "CGO_ENABLED=0")...)
		}
		for _, j := range wanted {
			data, extension, units := j.input()
			cost := (b.count(dir, j, data, extension) - b.count(dir, j, data[:len(data)/4&^63], extension)) / (0.75 * units)
			fmt.Printf("%-6s %-23s %8.1f instructions %s\n", b.name, j.name, cost, j.unit)
			if budget, ok := budgets[[2]string{b.name, j.name}]; ok && cost > budget {
				over = append(over, fmt.Sprintf("%s %s, at %g", b.name, j.name, budget))
			}
		}
	}
	return over
}

// count returns the instructions of a whole run.
func (b board) count(dir string, j job, data []byte, extension string) (instructions float64) {
	measure.Check(os.WriteFile(filepath.Join(dir, "in"+extension), data, 0o600))
	run := exec.Command(b.qemu[0], slices.Concat(b.qemu[1:], []string{"-plugin", "./count.so", "./deconv"}, j.arguments, []string{"--json", "in" + extension})...)
	run.Dir = dir
	stdout, stderr := measure.Execute(run, "GODEBUG=asyncpreemptoff=1")
	var summary struct{ Locked bool }
	measure.Check(json.Unmarshal(stdout, &summary))
	if j.locks && !summary.Locked {
		log.Fatalf("%s did not lock: %s", b.name, j.name)
	}
	_, number, _ := strings.Cut(string(stderr), "instructions:")
	measure.Must(fmt.Sscan(number, &instructions))
	return instructions
}
