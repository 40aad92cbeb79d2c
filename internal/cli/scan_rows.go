package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/deconv/deconv/burst"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/stream/file"
)

// A burstLine is a burst as --json gives it. Frequencies are in Hz, or cycles a sample if
// there is no rate.
type burstLine struct {
	Start        int64    `json:"start"`
	End          int64    `json:"end"`
	Center       float64  `json:"center"`
	Width        float64  `json:"width"`
	SymbolRate   float64  `json:"symbol_rate"`
	Kind         string   `json:"kind"`
	Modulation   string   `json:"modulation"`
	SNR          float64  `json:"snr_db"`
	EstimatedBER *float64 `json:"estimated_ber"`
	Locked       bool     `json:"locked"`
	Labels       []int    `json:"labels"`
	Hex          string   `json:"hex"`
	Command      string   `json:"command,omitempty"` // for a signal that is too long
}

// A burstPrinter prints a row for each burst, as it comes.
type burstPrinter struct {
	in      *input
	args    []string
	json    bool
	started bool // the table has its heading
}

func newBurstPrinter(in *input, args []string, asJSON bool) *burstPrinter {
	return &burstPrinter{in: in, args: args, json: asJSON}
}

func (p *burstPrinter) print(b burst.Burst) error {
	w := p.in.cmd.OutOrStdout()
	if status := p.in.cmd.ErrOrStderr(); isTerminal(status) && isTerminal(w) {
		_, _ = io.WriteString(status, eraseLine) // There is nowhere to report a failure.
	}
	if p.json {
		return json.NewEncoder(w).Encode(p.line(b))
	}
	_, err := io.WriteString(w, p.row(b))
	return err
}

func (p *burstPrinter) line(b burst.Burst) burstLine {
	unit := cmp.Or(p.in.rate(), 1)
	line := burstLine{
		Start: b.Start, End: b.End,
		Center: b.Center * unit, Width: b.Width * unit, SymbolRate: b.SymbolRate * unit,
		Kind: "none", Modulation: b.Modulation.String(), SNR: b.SNR,
		Locked: b.Locked, Labels: make([]int, len(b.Labels)), Hex: b.Hex(),
	}
	for i, label := range b.Labels {
		line.Labels[i] = int(label)
	}
	if b.SymbolRate > 0 {
		line.Kind = b.Kind.String()
	}
	if b.Locked {
		line.EstimatedBER = &b.EstimatedBER
	}
	if b.TooLong {
		line.Command = p.runCommand(b)
	}
	return line
}

// row returns a line of the table, after the heading if it is the first.
func (p *burstPrinter) row(b burst.Burst) (text string) {
	const layout = "%12s %9s %11s %10s  %-10s %6s  %s\n"
	rate := p.in.rate()
	if !p.started && rate > 0 {
		text = fmt.Sprintf(layout, "time/s", "length/ms", "centre/Hz", "rate/Bd", "modulation", "SNR/dB", "bits")
	} else if !p.started {
		text = fmt.Sprintf(layout, "sample", "length", "centre", "sps", "modulation", "SNR/dB", "bits")
	}
	p.started = true

	figure := func(x float64, decimals int) string { return strconv.FormatFloat(x, 'f', decimals, 64) }
	start, length := float64(b.Start), float64(b.End-b.Start)
	cells := [...]string{figure(start, 0), figure(length, 0), figure(b.Center, 5), figure(1/b.SymbolRate, 2)}
	if rate > 0 {
		cells = [...]string{figure(start/rate, 6), figure(1e3*length/rate, 2), figure(b.Center*rate, 0), figure(b.SymbolRate*rate, 1)}
	}
	if b.SymbolRate == 0 {
		cells[3] = "-"
	}
	name, bits := b.Name(), b.Hex()
	switch {
	case b.TooLong:
		name, bits = "too long", "try: "+p.runCommand(b)
	case !b.Locked:
		name, bits = "not locked", "-"
	}
	return text + fmt.Sprintf(layout, cells[0], cells[1], cells[2], cells[3], name, figure(b.SNR, 1), bits)
}

// runCommand returns the command that reads a signal which is too long to be a burst.
func (p *burstPrinter) runCommand(b burst.Burst) string {
	rate, isComplex := p.in.Format().Rate, p.in.Format().Complex
	flags := []string{"--auto", "--center", strconv.FormatFloat(b.Center*cmp.Or(rate, 1), 'g', 6, 64)}
	if b.SymbolRate > 0 {
		flags = signalFlags(frontend.Signal{Kind: b.Kind, Center: b.Center, SymbolRate: b.SymbolRate}, rate, true, isComplex)
	}
	return runCommand(inputWords(p.in.cmd, p.args), flags, "symbols.npy")
}

// annotationOf returns a burst as SigMF marks it. With no rate it has no frequencies.
func annotationOf(b burst.Burst, rate float64) file.Annotation {
	a := file.Annotation{
		Start: b.Start, Count: b.End - b.Start,
		Low: (b.Center - b.Width/2) * rate, High: (b.Center + b.Width/2) * rate,
		Label: "not locked", Comment: fmt.Sprintf("SNR %.1f dB", b.SNR),
	}
	switch {
	case b.TooLong:
		a.Label = "too long"
	case b.Locked && rate > 0:
		a.Label = b.Name()
		a.Comment = fmt.Sprintf("%s, %s: %s", withUnit(b.SymbolRate*rate, "Bd"), a.Comment, b.Hex())
	case b.Locked:
		a.Label = b.Name()
		a.Comment = fmt.Sprintf("%.6g samples a symbol, %s: %s", 1/b.SymbolRate, a.Comment, b.Hex())
	}
	return a
}
