package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/deconv/deconv/gcf"
)

// The most cells of a [Waterfall]: fewer than a picture has pixels, so that none is lost.
const waterfallColumns, waterfallRows = 400, 256

// A Waterfall keeps a series of spectra in bounded memory. A cell holds the
// highest of the values that share it, so no tone is lost. The zero value is empty.
type Waterfall struct {
	rows     [][waterfallColumns]float32 // in dB over each spectrum's median
	perRow   int
	readings int
	twoSided bool
	from, to float64 // the samples at the first and the latest reading
}

// Readings returns how many spectra there have been.
func (w *Waterfall) Readings() int { return w.readings }

// Add records a spectrum that was read after so many samples.
func (w *Waterfall) Add(samples int64, s gcf.Spectrum) {
	w.to = float64(samples)
	if w.readings == 0 {
		w.from, w.perRow, w.twoSided = w.to, 1, s.Start < 0
	}
	if w.readings == waterfallRows*w.perRow {
		for i := range waterfallRows / 2 {
			for k := range waterfallColumns {
				w.rows[i][k] = max(w.rows[2*i][k], w.rows[2*i+1][k])
			}
		}
		w.rows, w.perRow = w.rows[:waterfallRows/2], 2*w.perRow
	}
	if w.readings%w.perRow == 0 {
		w.rows = append(w.rows, [waterfallColumns]float32{})
	}
	w.readings++

	const depth = 1e-4 // under the highest point, for a spectrum with no noise
	floor := max(quantile(slices.Clone(s.Power), 0.5), depth*slices.Max(s.Power), math.SmallestNonzeroFloat64)
	row, last := &w.rows[len(w.rows)-1], len(s.Power)-1
	for k := range row {
		highest := slices.Max(s.Power[k*last/waterfallColumns : (k+1)*last/waterfallColumns+1])
		row[k] = max(row[k], float32(10*math.Log10(highest/floor)))
	}
}

// Figure plots frequency across and time upwards. The rate is 0 if unknown.
func (w *Waterfall) Figure(rate float64) Figure {
	const leastRange = 10 // dB, so that noise alone looks pale
	y, sample := timeAxis("time", rate)
	half := (w.to - w.from) / float64(2*max(w.readings-1, 1))
	f := Figure{x: frequencyAxis(rate), y: y.over((w.from-half)*sample, (w.to+half)*sample, 0)}
	lowest, highest := 0.0, cmp.Or(rate, 1)/2
	if w.twoSided {
		lowest = -highest
	}
	f.x = f.x.over(lowest, highest, 0)
	t, top := newTally(waterfallColumns, len(w.rows), f.x, f.y), 0.0
	for i := range w.rows {
		for k, level := range w.rows[len(w.rows)-1-i] {
			t.counts[i*waterfallColumns+k], top = float64(level), max(top, float64(level))
		}
	}
	f.raster, f.remark = t.rasterUpTo(max(top, leastRange), afterColour, 1), fmt.Sprintf("darker is higher, up to %.0f dB over the median", top)
	return f
}
