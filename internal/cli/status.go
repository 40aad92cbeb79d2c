package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	statusLinePeriod = 250 * time.Millisecond
	statusJSONPeriod = time.Second
	// statusWidth keeps the line from wrapping, after which it could not be erased.
	statusWidth = 79
)

// A status is a live input as a source that shows how the capture is going: on
// one line of a terminal, or with --status-json as JSON lines. It prints from a
// goroutine of its own, so that neither a silent input nor a blocked terminal
// stops the other, and allocates nothing.
type status struct {
	*input
	w      io.Writer // nil if there is nowhere to show it
	period time.Duration
	line   []byte
	start  time.Time
	lock   atomic.Int32 // what input.locked said last
	shared sharedOutput // and input.output

	stop func()
}

// The values of status.lock.
const (
	noLockToShow = iota
	showSearching
	showLocked
)

func newStatus(in *input) *status {
	s := &status{input: in, line: make([]byte, 0, 1024), start: time.Now(), stop: func() {}}
	if w := in.cmd.ErrOrStderr(); in.statusJSON {
		s.w, s.period = w, statusJSONPeriod
	} else if isTerminal(w) {
		s.w, s.period = w, statusLinePeriod
	}
	return s
}

// show prints the status, and keeps systemd told, until finish is called.
func (s *status) show() {
	stopNotices := notifySystemd(s.read.Load)
	stopPrinting := func() {}
	if s.w != nil {
		stopPrinting = every(s.period, s.print)
	}
	s.stop = func() {
		stopNotices()
		stopPrinting()
	}
}

func (s *status) Read(dst []float32) (int, error) {
	s.noteLock()
	s.load.wait(time.Now())
	n, err := s.input.Read(dst)
	s.load.work(time.Now())

	if errors.Is(err, context.Canceled) { // a signal broke off the wait for a pipe
		err = io.EOF
	}
	s.exhausted = errors.Is(err, io.EOF)
	return n, err
}

func (s *status) noteLock() {
	if s.output != nil {
		s.shared.store(s.output())
	}
	if s.locked != nil && s.locked() {
		s.lock.Store(showLocked)
	} else if s.locked != nil {
		s.lock.Store(showSearching)
	}
}

// finish prints the last JSON line, or erases the terminal's.
func (s *status) finish() {
	s.stop()
	s.noteLock()
	if s.statusJSON {
		s.print(time.Now())
	} else if s.w != nil {
		fmt.Fprint(s.w, eraseLine)
	}
}

func (s *status) print(now time.Time) {
	s.line = s.line[:0]
	if s.statusJSON {
		s.composeJSON(now.Sub(s.start), s.load.share(now))
	} else {
		s.composeLine(now.Sub(s.start), s.load.share(now))
	}
	_, _ = s.w.Write(s.line) // There is nowhere to report a failure.
}

func (s *status) composeJSON(elapsed time.Duration, load float64) {
	stats := s.capture.Stats()
	s.put(`{"time":`, elapsed.Seconds(), 3)
	s.put(`,"samples":`, float64(stats.Frames), 0)
	s.put(`,"lost":`, float64(stats.Lost), 0)
	s.put(`,"late":`, float64(stats.Late), 0)
	s.put(`,"input_clipped":`, float64(stats.Clipped), 0)
	s.put(`,"bus_errors":`, float64(stats.Faults), 0)
	s.put(`,"measured_rate":`, stats.MeasuredRate, -1)
	s.put(`,"jitter":`, stats.Jitter.Seconds(), 9)
	s.put(`,"latency":`, stats.Latency.Seconds(), 6)
	s.put(`,"max_latency":`, stats.MaxLatency.Seconds(), 6)
	s.put(`,"load":`, load, 3)
	s.put(`,"stalled":`, stats.Stalled.Seconds(), 3)
	if lock := s.lock.Load(); lock != noLockToShow {
		s.line = strconv.AppendBool(append(s.line, `,"locked":`...), lock == showLocked)
	}
	s.putSymbolsJSON()
	s.line = append(s.line, "}\n"...)
}

func (s *status) composeLine(elapsed time.Duration, load float64) {
	stats := s.capture.Stats()
	s.put(eraseLine, elapsed.Seconds(), 0)
	s.put(" s  ", stats.MeasuredRate, 1)
	s.line = append(s.line, " Hz"...)
	switch lock := s.lock.Load(); {
	case stats.Stalled > 0:
		s.put("  stalled for ", stats.Stalled.Seconds(), 0)
		s.line = append(s.line, " s"...)
	case lock == showLocked:
		s.line = append(s.line, "  locked"...)
		s.putSymbols()
	case lock == showSearching:
		s.line = append(s.line, "  searching"...)
	}
	s.put("  lost ", float64(stats.Lost), 0)
	s.put("  late ", float64(stats.Late), 0)
	s.put("  clipped ", float64(stats.Clipped), 0)
	s.put("  load ", 100*load, 0)
	s.line = append(s.line, " %"...)
	s.line = s.line[:min(len(s.line), len(eraseLine)+statusWidth)]
}

func (s *status) put(label string, x float64, decimals int) {
	s.line = strconv.AppendFloat(append(s.line, label...), x, 'f', decimals, 64)
}

// A timingSummary is the part of a summary that tells how the input arrived.
// Embed it in the command's own. For a recording, only Samples is not 0.
type timingSummary struct {
	Samples      int64   `json:"samples"`
	Lost         int64   `json:"lost"`
	Late         int64   `json:"late"`
	InputClipped int64   `json:"input_clipped"`
	BusErrors    int64   `json:"bus_errors"`
	MeasuredRate float64 `json:"measured_rate"`
	Jitter       float64 `json:"jitter"`  // seconds, RMS
	Latency      float64 `json:"latency"` // seconds, from conversion until processed
	MaxLatency   float64 `json:"max_latency"`
	Stalls       int64   `json:"stalls"`
	Stalled      float64 `json:"stalled"` // seconds
}

// timing sums up an input of which so many frames were read.
func (in *input) timing(frames int64) timingSummary {
	if in.capture == nil {
		return timingSummary{Samples: frames}
	}
	s := in.capture.Stats()
	return timingSummary{
		Samples: frames, Lost: s.Lost, Late: s.Late, InputClipped: s.Clipped, BusErrors: s.Faults,
		MeasuredRate: s.MeasuredRate, Jitter: s.Jitter.Seconds(), Latency: s.Latency.Seconds(), MaxLatency: s.MaxLatency.Seconds(),
		Stalls: s.Stalls, Stalled: s.Stalled.Seconds(),
	}
}

// timingWords returns the summary as sentences, each ending in a newline. It is
// empty for a recording.
func (t timingSummary) timingWords() string {
	var b strings.Builder
	if t.MeasuredRate > 0 {
		fmt.Fprintf(&b, "The measured rate was %s", withUnit(t.MeasuredRate, "Hz"))
		if t.Jitter > 0 {
			unit := math.Pow10(int(math.Floor(math.Log10(t.Jitter))) - 1) // two figures are plenty
			fmt.Fprintf(&b, ", with %s of jitter", withUnit(math.Round(t.Jitter/unit)*unit, "s"))
		}
		b.WriteString(".\n")
	}
	if t.Lost > 0 || t.Late > 0 || t.MeasuredRate > 0 {
		fmt.Fprintf(&b, "The capture lost %s and took %s late.\n", count(t.Lost, "sample"), count(t.Late, "sample"))
	}
	if t.Stalls > 0 {
		fmt.Fprintf(&b, "The input stalled %s, and may lack what happened meanwhile.\n", times(t.Stalls))
	}
	if t.BusErrors > 0 {
		fmt.Fprintf(&b, "It survived %s; check the wiring.\n", count(t.BusErrors, "bus error"))
	}
	if t.InputClipped > 0 {
		fmt.Fprintf(&b, "%s reached an end of the converter's range; lower or centre the signal.\n", count(t.InputClipped, "sample"))
	}
	return b.String()
}
