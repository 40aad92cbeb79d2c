package report

import (
	"bufio"
	"fmt"
	"image/color"
	"io"
	"math"
	"strings"

	"github.com/deconv/deconv/envelope"
)

// lineColours tell the lines apart under the common kinds of colour blindness.
var lineColours = []color.RGBA{beforeColour, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, inkColour}

// mostTrendPoints bounds each curve of a [MachineTrend], at two for each column of a figure.
const mostTrendPoints = 1024

// A MachineTrend keeps a machine's figures over any number of readings, in bounded
// memory. When it is full it keeps their extremes. The zero value is empty.
type MachineTrend struct {
	// Counted says that the readings are numbered measurements, and not times in seconds.
	Counted bool

	heights, amplitudes  []curve // of each line
	rms, crest, kurtosis curve
}

type curve []point

func (c *curve) add(x, y float64) {
	if len(*c) == mostTrendPoints {
		*c = extremesInTime(*c, mostTrendPoints/4)
	}
	*c = append(*c, point{x, y})
}

// Add records a reading at its time or its number.
func (t *MachineTrend) Add(at float64, r envelope.Reading) {
	if t.heights == nil {
		t.heights, t.amplitudes = make([]curve, len(r.Lines)), make([]curve, len(r.Lines))
	}
	for i, m := range r.Lines {
		t.heights[i].add(at, m.Height)
		t.amplitudes[i].add(at, m.Amplitude)
	}
	t.rms.add(at, r.Level.RMS)
	t.crest.add(at, r.Level.Crest)
	t.kurtosis.add(at, r.Level.Kurtosis)
}

// extremesInTime keeps the lowest and the highest point in each of so many equal times.
func extremesInTime(points []point, times int) (kept []point) {
	first, width := points[0].x, (points[len(points)-1].x-points[0].x)/float64(times)
	for len(points) > 0 {
		n, end := 1, first+width*(1+math.Floor((points[0].x-first)/width))
		for n < len(points) && points[n].x < end {
			n++
		}
		kept, points = append(kept, thinned(points[:n], 1)...), points[n:]
	}
	return kept
}

// Diagnosis plots an envelope spectrum with its lines and their harmonics marked,
// and the trend if that has more than one reading.
func Diagnosis(r envelope.Reading, trend *MachineTrend) []Figure {
	figures := []Figure{markedSpectrum(r)}
	if len(trend.rms) > 1 {
		figures = append(figures, trend.figures(r)...)
	}
	return figures
}

func markedSpectrum(r envelope.Reading) Figure {
	const bottom = -5 // dB: what lies under the floor tells nothing
	top := r.Threshold
	points := sampled(len(r.Power), func(i int) (float64, float64) {
		height := max(10*math.Log10(r.Power[i]), bottom)
		top = max(top, height)
		return float64(i) * r.Step, height
	})
	marked := r.Lines
	if len(marked) == 0 && len(r.Periodicities) > 0 && r.Periodicities[0].Present {
		marked = r.Periodicities[:1]
	}
	const labelRows, labelRow = 4, 0.08 // above the peaks, each this share of the height
	f := Figure{
		Title: "Envelope spectrum",
		x:     frequencyAxis(1).over(0, float64(len(points))*r.Step, 0),
		y:     axis{name: "power", unit: "dB over the floor"}.over(bottom, bottom+(top-bottom)/(1-labelRow*float64(min(len(marked), labelRows)+1)), 0),
	}
	for i, m := range marked {
		for h := 1.0; h <= envelope.Harmonics; h++ {
			f.series = append(f.series, series{
				colour: lineColours[i%len(lineColours)], mark: dashes,
				points: []point{{h * m.Measured, f.y.min}, {h * m.Measured, f.y.max}},
			})
		}
		// Labels step down, so that those of close lines do not cover each other.
		height := f.y.max - (f.y.max-f.y.min)*labelRow*float64(1+i%labelRows)
		f.labels = append(f.labels, label{point{m.Measured, height}, strings.TrimSpace(m.Name + " " + f.x.words(m.Measured))})
	}
	f.series = append(f.series, series{colour: afterColour, points: points})
	return f
}

// figures returns the plots of the amplitudes, of the shape and, if there are lines, of their heights.
func (t *MachineTrend) figures(r envelope.Reading) []Figure {
	x, _ := timeAxis("time", 1)
	if t.Counted {
		x = axis{name: "measurement"}
	}
	amplitudes := Figure{Title: "Amplitudes", x: x, y: axis{name: "amplitude", unit: "the input's units"}}
	heights := Figure{Title: "Trend of the heights", x: x, y: axis{name: "height", unit: "dB over the floor"}}
	for i, m := range r.Lines {
		colour := lineColours[i%len(lineColours)]
		amplitudes.series = append(amplitudes.series, series{m.Name, colour, line, t.amplitudes[i]})
		heights.series = append(heights.series, series{m.Name, colour, line, t.heights[i]})
	}
	amplitudes.series = append(amplitudes.series, series{"RMS", afterColour, line, t.rms})
	shape := Figure{Title: "Trend of the shape", x: x, y: axis{name: "ratio"}, series: []series{
		{"crest factor", beforeColour, line, t.crest},
		{"kurtosis", afterColour, line, t.kurtosis},
	}}
	if len(r.Lines) == 0 {
		return []Figure{amplitudes, shape}
	}
	first, last := t.rms[0].x, t.rms[len(t.rms)-1].x
	heights.series = append(heights.series, series{"", greyColour, dashes, []point{{first, r.Threshold}, {last, r.Threshold}}})
	return []Figure{amplitudes, shape, heights}
}

// WriteDiagnosis writes a reading as one self-contained HTML page. The first line
// of the words is its verdict.
func WriteDiagnosis(dst io.Writer, name, words string, r envelope.Reading, trend *MachineTrend) error {
	w, class := bufio.NewWriter(dst), "verdict"
	if len(r.Lines) > 0 && r.Verdict == envelope.Clear {
		class += " locked" // which is green
	}
	lines := strings.Split(words, "\n")
	fmt.Fprintf(w, pageStart, escape(name), styleSheet, class, escape(lines[0]))
	for _, text := range lines[1:] {
		fmt.Fprintf(w, "<p>%s</p>\n", escape(text))
	}
	captions := []string{
		"Impacts make peaks at their rate and its multiples. Dashes mark each line's harmonics, whose mean is its height.",
		"The RMS, and each line's amplitude in the envelope. These grow with the damage.",
		"Noise has a kurtosis of 3. Early damage raises both figures, and widespread damage can lower them again.",
		"Each line's height at every reading. The dashes are the threshold.",
	}
	for i, f := range Diagnosis(r, trend) {
		var svg strings.Builder
		if err := encode(&svg, SVG, wholeSize, f); err != nil {
			return err
		}
		_, element, _ := strings.Cut(svg.String(), "<svg ")
		fmt.Fprintf(w, "<section>\n<h2>%[1]s</h2>\n<p>%[2]s</p>\n<svg role=\"img\" aria-label=\"%[1]s\" %[3]s</section>\n", f.Title, captions[i], element)
	}
	fmt.Fprint(w, "</body>\n</html>\n")
	return w.Flush()
}
