//go:build unix

// Command speed times the library's Process in each state and mode, in calls of
// 256 samples, beside liquid-dsp's blind LMS. Both have 32 taps an input.
//
// A signal is played several times from a new equalizer, and each call's least
// time counts, which leaves out the operating system's interruptions.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/bench/internal/modes"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/vec"
)

const (
	call    = 256
	samples = 5 * modes.Period
	settled = modes.Period / call // the call from which the mean is taken
	started = 64                  // calls that count as the start
)

var (
	rounds  = flag.Int("rounds", 9, "runs of each signal")
	match   = flag.String("match", "", "a regular expression for the modes to time")
	profile = flag.String("cpuprofile", "", "write a profile to this file")
)

// times holds the least nanoseconds that each call has taken.
type times []float32

func newTimes(calls int) times { return slices.Repeat(times{math.MaxFloat32}, calls) }

func (t times) mean() (sum float32) {
	for _, v := range t {
		sum += v
	}
	return sum / float32(len(t))
}

// A trial is one program on one signal.
type trial struct {
	times
	run func()
}

// A row is a trial of deconv.
type row struct {
	trial
	mode   modes.Mode
	signal modes.Signal
	output []float32
	status equalizer.Status
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	dir, remove := measure.TempDir()
	defer remove()

	var rows []*row
	for _, m := range slices.Concat(modes.States(), modes.Options()) {
		if measure.Must(regexp.MatchString(*match, m.Name)) {
			rows = append(rows, newRow(m))
		}
	}
	liquid := map[bool]trial{false: newLiquid(dir, modes.States()[0]), true: newLiquid(dir, modes.States()[1])}
	if *profile != "" {
		measure.Check(pprof.StartCPUProfile(measure.Must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	for range *rounds { // in turns, so that all meet the same machine
		liquid[false].run()
		liquid[true].run()
		for _, r := range rows {
			r.run()
		}
	}

	fmt.Printf("liquid-dsp takes %.0f ns a real sample and %.0f ns an I/Q one. The start is the first %d calls.\n",
		liquid[false].mean()/call, liquid[true].mean()/call, started)
	fmt.Printf("%-16s %10s %9s %8s | %-23s | %-15s | %s\n", "", "", "times", "times", "slowest call, in µs and", "calls slower", "")
	fmt.Printf("%-16s %10s %9s %8s | %-23s | %-15s | %s\n", "", "ns a frame", "as fast", "resting", "over liquid-dsp's", "than its", "at the end")
	resting := map[bool]float32{}
	for _, r := range rows {
		iq, mean := r.signal.Format.Complex, r.times[settled:].mean()
		if resting[iq] == 0 {
			resting[iq] = mean
		}
		r.print(liquid[iq].mean(), mean/resting[iq])
	}
}

func (r *row) print(theirs, overResting float32) {
	mean, start, later := r.times[settled:].mean(), r.times[:started], r.times[started:]
	slower := func(t times) int {
		return len(slices.DeleteFunc(slices.Clone(t), func(v float32) bool { return v <= theirs }))
	}
	end := r.status.State.String()
	if r.signal.Sent != nil {
		end += fmt.Sprintf(", %.1f dB", r.signal.Error(r.output, samples-9000, samples-1000, 100))
	}
	fmt.Printf("%-16s %10.1f %9.1f %8.1f | %4.0f %4.1f, then %3.0f %3.1f | %3d, then %-5d | %s\n", r.mode.Name, mean/call, theirs/mean, overResting,
		slices.Max(start)/1e3, slices.Max(start)/theirs, slices.Max(later)/1e3, slices.Max(later)/theirs, slower(start), slower(later), end)
}

func newRow(m modes.Mode) *row {
	r := &row{trial: trial{times: newTimes(samples / call)}, mode: m, signal: m.Make(samples)}
	r.output = make([]float32, len(r.signal.Received))
	r.run = func() { play[float32](r) }
	if r.signal.Format.Complex {
		r.run = func() { play[complex64](r) }
	}
	return r
}

func play[T vec.Sample](r *row) {
	e := measure.Must(equalizer.New[T](r.mode.Config.Equalizer))
	x, y, size := vec.Samples[T](r.signal.Received), vec.Samples[T](r.output), call*r.signal.Format.Channels
	in, out := make([]T, size), make([]T, size) // in the cache, as the peer's are
	for i := range r.times {
		copy(in, x[i*size:])
		var n int
		if i < started { // a long call is always interrupted on a busy machine
			r.times[i] = min(r.times[i], float32(1e9*measure.CPU(func() { n = e.Process(out, in) })))
		} else {
			began := time.Now()
			n = e.Process(out, in)
			r.times[i] = min(r.times[i], float32(time.Since(began)))
		}
		y = y[copy(y, out[:n]):]
	}
	r.status = e.Status()
}

// newLiquid times it on a few calls, as it does the same work in each.
func newLiquid(dir string, m modes.Mode) trial {
	const calls = 200
	s := m.Make(calls * call)
	in, out := filepath.Join(dir, "in"+s.Extension()), filepath.Join(dir, "times")
	measure.Write(in, s.Received, 1)
	p, t := measure.BlindLMS(dir, s.Format.Complex, call), newTimes(calls)
	return trial{t, func() {
		measure.Execute(p.Command(in, out, "0.01"))
		for i, took := range measure.Read[float32](out) {
			t[i] = min(t[i], took)
		}
	}}
}
