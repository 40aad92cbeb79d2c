//go:build unix

package measure

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deconv/deconv/internal/vec"
)

// A Program works from one file to another, with one of several settings.
type Program struct {
	Name     string
	Settings []string
	Command  func(in, out, setting string) *exec.Cmd
}

// Deconv builds the command in dir, and returns deconv run with some flags.
func Deconv(dir string, flags ...string) Program {
	Execute(exec.Command("go", "build", "-o", dir, "github.com/deconv/deconv/cmd/deconv"))
	return Program{"deconv", []string{"none"}, func(in, out, _ string) *exec.Cmd {
		return exec.Command(filepath.Join(dir, "deconv"), append([]string{"run", in, "-o", out}, flags...)...)
	}}
}

// Liquid builds a C program against liquid-dsp in dir. Its arguments are IN OUT SETTING.
func Liquid(dir, source string, settings ...string) Program {
	return Program{"liquid-dsp", settings, Compile(dir, source, "-O2", "-lliquid")}
}

// Compile builds a C program in dir, and returns its command line, IN OUT SETTING.
func Compile(dir, source string, flags ...string) func(in, out, setting string) *exec.Cmd {
	path := filepath.Join(Must(os.MkdirTemp(dir, "c")), "peer")
	build := exec.Command("cc", slices.Concat([]string{"-w", "-o", path, "-x", "c", "-"}, flags, []string{"-lm"})...)
	build.Stdin = strings.NewReader(source)
	Execute(build)
	return func(in, out, setting string) *exec.Cmd { return exec.Command(path, in, out, setting) }
}

// TempDir makes a folder, and returns it and the function that removes it.
func TempDir() (dir string, remove func()) {
	dir = Must(os.MkdirTemp("", "deconv-bench"))
	return dir, func() { Check(os.RemoveAll(dir)) }
}

// Tune tries each setting on a short input, and returns the one after which cost
// is least. It also returns the least CPU time, in seconds: that of starting.
func (p Program) Tune(in, out string, cost func() float64) (setting string, seconds float64) {
	var costs, times []float64
	for _, setting := range p.Settings {
		times = append(times, timed(p.Command(in, out, setting)))
		costs = append(costs, cost())
	}
	return p.Settings[slices.Index(costs, slices.Min(costs))], slices.Min(times)
}

// Time returns the least CPU time of several runs, in seconds.
func (p Program) Time(in, out, setting string, rounds int) float64 {
	var times []float64
	for range rounds {
		if info, err := os.Lstat(out); err == nil && info.Mode().IsRegular() { // and so no device
			Check(os.Remove(out)) // so that freeing its pages is not counted
		}
		times = append(times, timed(p.Command(in, out, setting)))
	}
	return slices.Min(times)
}

// Memory returns the peak resident size of a run, in MB. It goes through GNU time,
// since a child of this process would inherit this one's peak.
func (p Program) Memory(in, out, setting string) (megabytes float64) {
	report := out + ".memory"
	Execute(exec.Command("time", append([]string{"-f", "%M", "-o", report}, p.Command(in, out, setting).Args...)...))
	Must(fmt.Sscan(string(Must(os.ReadFile(report))), &megabytes))
	return megabytes * 1024 / 1e6
}

// Execute runs a command on one core's worth of threads, with env added to its
// environment, and returns what it printed. A failure ends the program.
func Execute(cmd *exec.Cmd, env ...string) (stdout, stderr []byte) {
	var said bytes.Buffer
	cmd.Env, cmd.Stderr = slices.Concat(os.Environ(), []string{"GOMAXPROCS=1"}, env), &said
	stdout, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s%s\n\"make help\" lists the Debian packages that the benchmarks need.", cmd.Path, err, stdout, &said)
	}
	return stdout, said.Bytes()
}

// timed executes a command, and returns its CPU time in seconds.
func timed(cmd *exec.Cmd) float64 {
	Execute(cmd)
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

// Write saves samples as a raw file, repeated the given number of times.
func Write[T vec.Sample](path string, x []T, repeats int) {
	data := Must(binary.Append(nil, binary.LittleEndian, vec.Floats(x)))
	Check(os.WriteFile(path, slices.Repeat(data, repeats), 0o600))
}

// Read returns the samples of a raw file.
func Read[T vec.Sample](path string) []T {
	data := Must(os.ReadFile(path))
	x := make([]T, len(data)/4/vec.Width[T]())
	Must(binary.Decode(data, binary.LittleEndian, vec.Floats(x)))
	return x
}
