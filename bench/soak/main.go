//go:build unix

// Command soak sends a long input with faults mixed in through each mode of the
// pipeline. It fails unless every run ends locked, at the error and with the
// memory that it began with.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"regexp"
	"runtime"
	"slices"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/bench/internal/modes"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// Each round is the same signal, with a fault in its first half. It is scored near its end.
const (
	round     = modes.Period // symbols
	scored    = 4000
	reach     = 1500 // by which the output may be late
	tolerance = 1.5  // dB
	mostHeap  = 1 << 16
)

var (
	millions = flag.Int("millions", 100, "frames for each mode, in millions")
	match    = flag.String("match", "", "a regular expression for the modes to run")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	fmt.Printf("%-17s %6s %10s %7s %24s %11s %11s\n", "", "faults", "at the end", "locked", "dB: first, last, worst", "poor rounds", "heap growth")
	var failed []string
	for _, m := range append(modes.All(), moreModes()...) {
		if measure.Must(regexp.MatchString(*match, m.Name)) && !soak(m) {
			failed = append(failed, m.Name)
		}
	}
	if failed != nil {
		log.Fatalf("these did not end as they began: %q", failed)
	}
}

// A run is the source and the sink of one soak.
type run struct {
	signal modes.Signal
	faults *faults
	output stream.Format // of one source

	rounds    int
	x, unread []float32 // the present round
	latest    []float32 // outputs, up to the end of a round
	kept      int       // of them, when they are trimmed
	errors    []float64 // of each round
	poor      int       // rounds that ended worse than the first
	heap      []uint64  // after the first round, and after the last
}

func soak(m modes.Mode) (ok bool) {
	s := m.Make(round)
	if s.Sent == nil {
		return true
	}
	rounds := max((*millions*1e6+s.Frames()-1)/s.Frames(), 2)
	r := &run{signal: s, faults: newFaults(s.Format), rounds: rounds, errors: make([]float64, 0, rounds), heap: make([]uint64, 0, 2)}
	r.output = stream.Format{Channels: 1, Complex: s.Format.Complex && !m.Config.OOK}
	r.kept = (scored + 2*reach) * len(s.Sent) * r.output.FrameLen()
	r.x, r.latest = slices.Clone(s.Received), make([]float32, r.kept, r.kept+16*stream.BlockLen)
	r.unread = r.x
	status := measure.Must(pipeline.Run(context.Background(), r, r, m.Config))

	first, last, growth := r.errors[0], r.errors[rounds-1], int64(r.heap[1])-int64(r.heap[0])
	fmt.Printf("%-17s %6d %10v %5.1f %% %10.1f %6.1f %6.1f %11d %11d\n",
		m.Name, rounds-1, status.State, 100*status.LockedShare(), first, last, slices.Max(r.errors), r.poor, growth)
	return status.Locked() && r.poor == 0 && growth <= mostHeap
}

func (r *run) Format() stream.Format { return r.signal.Format }

func (r *run) Read(dst []float32) (int, error) {
	if len(r.unread) == 0 {
		r.endRound()
		if len(r.errors) == r.rounds {
			return 0, io.EOF
		}
		r.x = append(r.x[:0], r.signal.Received...)
		r.unread = r.x
		r.faults.add(r.unread)
	}
	n := copy(dst[:len(dst)-len(dst)%r.Format().FrameLen()], r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *run) Write(y []float32) error {
	if peak := vec.Normalize(r.latest[len(r.latest):len(r.latest)+len(y)], y, 0, 1); !(peak <= math.MaxFloat32) {
		return fmt.Errorf("round %d has an output of %v", len(r.errors), peak)
	}
	r.latest = r.latest[:copy(r.latest, r.latest[len(y):len(y)+r.kept])]
	return nil
}

// endRound scores the latest outputs against the round's last symbols.
func (r *run) endRound() {
	end := modes.Signal{Format: r.output}
	for _, sent := range r.signal.Sent {
		end.Sent = append(end.Sent, sent[len(sent)-scored-2*reach:])
	}
	residual := end.Error(r.latest, reach, reach+scored, reach)
	r.errors = append(r.errors, residual)
	if residual > r.errors[0]+tolerance {
		r.poor++
		log.Printf("round %d ended at %.1f dB, after %s", len(r.errors), residual, r.faults.latest)
	}
	if len(r.errors) == 1 || len(r.errors) == r.rounds {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		r.heap = append(r.heap, m.HeapAlloc)
	}
}
