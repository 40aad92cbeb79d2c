package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"

	packets "github.com/deconv/deconv/burst"
	"github.com/deconv/deconv/stream"
)

// The most bursts that are boxed and listed, that are numbered in the picture, and that have a
// figure of their own.
const mostListed, mostNumbered, mostDrawn = 1000, 40, 40

// mostDigits is the most hexadecimal digits that are shown of a burst.
const mostDigits = 64

// A Scan gathers what the report on a scan for bursts shows, in bounded memory.
type Scan struct {
	spectrogram *spectrogram
	bursts      []scanned
	figures     []Figure
	omitted     int
}

// A scanned burst is one without its slices.
type scanned struct {
	packets.Burst
	hex string
}

// NewScan returns an empty scan of one channel.
func NewScan(format stream.Format) *Scan { return &Scan{spectrogram: newSpectrogram(format)} }

// Record takes the next frames of the input.
func (s *Scan) Record(frames []float32) { s.spectrogram.record(frames) }

// Add takes a burst, and does not retain its slices.
func (s *Scan) Add(b packets.Burst) {
	if len(s.bursts) == mostListed {
		s.omitted++
		return
	}
	if b.Locked && len(s.figures) < mostDrawn {
		f := burstFigure(b)
		f.Title = fmt.Sprintf("%d: %s, %s, %.0f dB", len(s.bursts)+1, b.Name(), s.rateWords(b), b.SNR)
		s.figures = append(s.figures, f)
	}
	hex := b.Hex()
	if len(hex) > mostDigits {
		hex = hex[:mostDigits] + "…"
	}
	b.Labels, b.Symbols, b.Trace = nil, nil, nil
	s.bursts = append(s.bursts, scanned{b, hex})
}

func (s *Scan) rateWords(b packets.Burst) string {
	switch rate := s.spectrogram.format.Rate; {
	case b.SymbolRate == 0:
		return ""
	case rate == 0:
		return fmt.Sprintf("%.4g samples a symbol", 1/b.SymbolRate)
	default:
		return fmt.Sprintf("%.6g Bd", roundTo(b.SymbolRate*rate, 4))
	}
}

// roundTo rounds x to some significant digits.
func roundTo(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // It was just formatted.
	return rounded
}

// burstFigure plots the eye of a burst that was detected as a waveform, and otherwise its constellation.
func burstFigure(b packets.Burst) Figure {
	const reach, mostSymbols = 1.9, 1000
	level := axis{min: -reach, max: reach}
	if len(b.Trace) == 0 {
		f := Figure{x: level, y: level, round: true}
		f.x.name, f.y.name = "I", "Q"
		t := newTally(planeCells, planeCells, f.x, f.y)
		for _, v := range b.Symbols[:min(len(b.Symbols), mostSymbols)] {
			t.add(point{float64(real(v)), float64(imag(v))}, 2)
		}
		f.raster = t.raster(afterColour, 0.3)
		return f
	}
	f := Figure{x: axis{name: "time", unit: "symbols", min: -1, max: 1}, y: level}
	f.y.name = "frequency"
	if b.Name() == "OOK" {
		f.y.name = "envelope"
	}
	t := newTally(eyeColumns, eyeRows, f.x, f.y)
	for middle := 1.5; (middle+1)*packets.TracePerSymbol < float64(len(b.Trace)-1); middle++ {
		for column := range eyeColumns {
			x := 2*(float64(column)+0.5)/eyeColumns - 1
			at := (middle + x) * packets.TracePerSymbol
			before, after := float64(b.Trace[int(at)]), float64(b.Trace[int(at)+1])
			t.add(point{x, before + (after-before)*(at-float64(int(at)))}, 0)
		}
	}
	f.raster = t.raster(afterColour, 0.3)
	return f
}

// Spectrogram plots the input, with a box round each burst.
func (s *Scan) Spectrogram() Figure {
	f, rate := s.spectrogram.figure(), s.spectrogram.format.Rate
	f.Title = "Spectrogram"
	_, sample := timeAxis("time", rate)
	unit := cmp.Or(rate, 1)
	for i, b := range s.bursts {
		from, to := float64(b.Start)*sample, float64(b.End)*sample
		reach := max(b.Width, 2.0/spectrogramBins) * 0.6
		low, high := (b.Center-reach)*unit, (b.Center+reach)*unit
		box := series{colour: beforeColour, mark: line, points: []point{{from, low}, {to, low}, {to, high}, {from, high}, {from, low}}}
		text := fmt.Sprintf("%d: %s", i+1, b.Name())
		if !b.Locked {
			box.colour, box.mark, text = inkColour, dashes, strconv.Itoa(i+1)
		}
		f.series = append(f.series, box)
		if len(s.bursts) <= mostNumbered {
			f.labels = append(f.labels, label{point{from, high}, text})
		}
	}
	return f
}

// WritePage writes the scan as one self-contained HTML page, under a verdict.
func (s *Scan) WritePage(dst io.Writer, name, verdict string) error {
	w, class := bufio.NewWriter(dst), "verdict"
	if len(s.figures) > 0 {
		class += " locked"
	}
	fmt.Fprintf(w, pageStart, escape(name), styleSheet, class, escape(verdict))
	fmt.Fprint(w, "<p>A solid box is a burst that was read. A dashed one was found, but did not lock or was too long.</p>\n")
	if err := writeFigure(w, wholeSize, s.Spectrogram()); err != nil {
		return err
	}
	s.writeRows(w)
	if len(s.figures) > 0 {
		fmt.Fprint(w, "<section>\n<h2>Symbols</h2>\n<p>Each constellation is after equalizing. Each eye is of the frequency or the envelope, before it.")
		if len(s.figures) == mostDrawn {
			fmt.Fprintf(w, " These are the first %d.", mostDrawn)
		}
		fmt.Fprint(w, "</p>\n<div class=\"figures\">\n")
		for _, f := range s.figures {
			if err := writeFigure(w, panelSize, f); err != nil {
				return err
			}
		}
		fmt.Fprint(w, "</div>\n</section>\n")
	}
	fmt.Fprint(w, "</body>\n</html>\n")
	return w.Flush()
}

// writeRows writes the table of the bursts.
func (s *Scan) writeRows(w io.Writer) {
	if len(s.bursts) == 0 {
		return
	}
	rate := s.spectrogram.format.Rate
	time, sample := timeAxis("time", rate)
	row := func(tag string, cells ...string) {
		fmt.Fprint(w, "<tr>")
		for _, cell := range cells[:len(cells)-1] {
			fmt.Fprintf(w, `<%s style="white-space: nowrap; vertical-align: top">%s</%[1]s>`, tag, escape(cell))
		}
		fmt.Fprintf(w, "<%s style=\"min-width: 12em\"><code>%s</code></%[1]s></tr>\n", tag, escape(cells[len(cells)-1]))
	}
	fmt.Fprint(w, "<h2>Bursts</h2>\n<div style=\"overflow-x: auto\"><table>\n")
	row("th", "", "Time", "Length", "Centre", "Rate", "Modulation", "SNR", "Bits")
	for i, b := range s.bursts {
		name := b.Name()
		if b.TooLong {
			name = "too long"
		} else if !b.Locked {
			name = "not locked"
		}
		row("td", strconv.Itoa(i+1), time.words(float64(b.Start)*sample), time.words(float64(b.End-b.Start)*sample),
			frequencyAxis(rate).words(b.Center*cmp.Or(rate, 1)), s.rateWords(b.Burst), name, fmt.Sprintf("%.1f dB", b.SNR), b.hex)
	}
	fmt.Fprint(w, "</table></div>\n")
	if s.omitted > 0 {
		fmt.Fprintf(w, "<p>These are the first %d. There were %d more.</p>\n", mostListed, s.omitted)
	}
}
