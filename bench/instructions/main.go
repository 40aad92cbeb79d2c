//go:build unix

// Command instructions counts, under qemu, the ARM instructions that deconv run
// spends on a sample once it is locked, and fails if a count is over its budget.
//
// It runs the boards' binaries at their defaults, from file to file, on a signal
// and on its first quarter. The difference leaves out starting and locking.
package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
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

const short, long = 500_000, 2_000_000 // samples

//go:embed count.c
var pluginSource string

type board struct {
	name   string
	env    []string
	qemu   []string
	budget float64 // instructions a real sample, or 0 for none
}

var boards = []board{
	{"arm64", []string{"GOARCH=arm64"}, []string{"qemu-aarch64", "-cpu", "cortex-a53"}, 120},
	{"ARMv7", []string{"GOARCH=arm", "GOARM=7"}, []string{"qemu-arm", "-cpu", "cortex-a7"}, 600},
	{"ARMv6", []string{"GOARCH=arm", "GOARM=6"}, []string{"qemu-arm", "-cpu", "arm1176"}, 0},
}

func main() {
	log.SetFlags(0)
	dir := measure.Must(os.MkdirTemp("", "deconv-bench"))
	over := table(dir)
	measure.Check(os.RemoveAll(dir))
	if over != nil {
		log.Fatalf("over the budget: %s", strings.Join(over, ", "))
	}
}

// table prints the counts, and returns the boards that are over their budget.
func table(dir string) (over []string) {
	plugin := exec.Command("cc", "-shared", "-fPIC", "-O2", "-o", filepath.Join(dir, "count.so"), "-x", "c", "-")
	plugin.Stdin = strings.NewReader(pluginSource)
	execute(plugin)
	write[float32](dir, ".f32", synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30})
	write[complex64](dir, ".cf32", synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 30})

	fmt.Printf("Instructions a sample of deconv run, locked at its defaults, from sample %d to %d\n", short, long)
	fmt.Printf("%-6s %13s %13s\n", "", "real (4-PAM)", "I/Q (16-QAM)")
	for _, b := range boards {
		execute(exec.Command("go", "build", "-trimpath", "-tags=noplot", "-o", dir, "github.com/deconv/deconv/cmd/deconv"),
			append(b.env, "GOOS=linux", "CGO_ENABLED=0")...)
		perSample := func(extension string) float64 {
			return (b.count(dir, "long"+extension) - b.count(dir, "short"+extension)) / (long - short)
		}
		cost := perSample(".f32")
		fmt.Printf("%-6s %13.1f %13.1f\n", b.name, cost, perSample(".cf32"))
		if b.budget > 0 && cost > b.budget {
			over = append(over, fmt.Sprintf("%s, at %g", b.name, b.budget))
		}
	}
	return over
}

// count returns the instructions of a whole run.
func (b board) count(dir, input string) (instructions float64) {
	run := exec.Command(b.qemu[0], slices.Concat(b.qemu[1:],
		[]string{"-plugin", "./count.so", "./deconv", "run", input, "-o", "out-" + input, "--json"})...)
	run.Dir = dir
	stdout, stderr := execute(run, "GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1")
	var summary struct{ Locked bool }
	measure.Check(json.Unmarshal(stdout, &summary))
	if !summary.Locked {
		log.Fatalf("%s did not lock on %s", b.name, input)
	}
	_, number, _ := strings.Cut(string(stderr), "instructions:")
	measure.Must(fmt.Sscan(number, &instructions))
	return instructions
}

func write[T vec.Sample](dir, extension string, scene synth.Scene) {
	_, received := synth.Make[T](scene, long)
	measure.Write(filepath.Join(dir, "short"+extension), received[:short], 1)
	measure.Write(filepath.Join(dir, "long"+extension), received, 1)
}

func execute(cmd *exec.Cmd, env ...string) (stdout, stderr []byte) {
	var said bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &said
	stdout, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s\nThis benchmark needs Debian's gcc and qemu-user.", cmd.Path, err, &said)
	}
	return stdout, said.Bytes()
}
