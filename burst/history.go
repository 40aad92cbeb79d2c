package burst

import (
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A span is a stretch of the input, from one sample up to another.
type span struct{ from, to int64 }

func (s span) len() int64 { return s.to - s.from }

// widened returns the span with a margin at each end.
func (s span) widened(margin int64) span { return span{s.from - margin, s.to + margin} }

// within returns the part of the span that lies in another.
func (s span) within(other span) span { return span{max(s.from, other.from), min(s.to, other.to)} }

func (s span) overlaps(other span) bool { return s.within(other).len() > 0 }

func (s span) holds(other span) bool { return other.from >= s.from && other.to <= s.to }

// A history holds the latest samples, and tunes to any band of any stretch of them.
type history struct {
	ring    []complex64 // a whole number of rows
	written int64
	oldest  int64     // sample that may be loaded
	gain    float32   // by which the input is scaled, or 0 while it has been silent
	offset  complex64 // the receiver's DC offset, which is taken off what is loaded
	tuner   dsp.Tuner
}

func newHistory(samples int) *history {
	h := &history{ring: make([]complex64, (samples+rowLen-1)/rowLen*rowLen)}
	h.tuner.Reserve()
	return h
}

// held returns the samples that are still there.
func (h *history) held() span { return span{max(h.written-int64(len(h.ring)), h.oldest), h.written} }

// write appends values, up to the end of a row, and returns the rest.
func (h *history) write(values []float32, isComplex bool) (rest []float32) {
	at := int(h.written % int64(len(h.ring)))
	room := h.ring[at : at+rowLen-at%rowLen]
	if isComplex {
		n := copy(room, vec.Samples[complex64](values))
		h.written += int64(n)
		return values[2*n:]
	}
	n := min(len(values), len(room))
	for i, v := range values[:n] {
		room[i] = complex(v, 0)
	}
	h.written += int64(n)
	return values[n:]
}

// finishRow makes the samples of the latest row safe to square and sum, and fills the rest of
// that row with silence. It returns how many values were not finite, for which it stores 0.
// The first row that is not silent sets the scale of all.
func (h *history) finishRow() (nonFinite int64) {
	row := h.row((h.written - 1) / rowLen)
	filled := int((h.written-1)%rowLen) + 1
	values := vec.Floats(row[:filled])
	if h.gain == 0 {
		nonFinite = dsp.Mend(values, values)
		if peak := vec.Normalize(values, values, 0, 1); peak > 1/dsp.Largest {
			h.gain = 1 / peak
		}
	}
	if peak := vec.Normalize(values, values, 0, h.gain); !(peak <= largest) {
		nonFinite += dsp.Mend(values, values)
		for i, v := range values {
			values[i] = vec.Clamp(v, -largest, largest)
		}
	}
	for i := filled; i < rowLen; i++ {
		row[i] = h.offset
	}
	h.written += int64(rowLen - filled)
	return nonFinite
}

// forget drops all the samples so far.
func (h *history) forget() { h.oldest = h.written }

// row returns the samples of a row that is held.
func (h *history) row(index int64) []complex64 {
	return h.ring[index*rowLen%int64(len(h.ring)):][:rowLen]
}

// load fills dst with the samples from one on, without the DC offset. It gives silence
// for those outside a span, which must be held.
func (h *history) load(dst []complex64, from int64, within span) {
	wanted := span{from, from + int64(len(dst))}
	part := wanted.within(within)
	if part != wanted {
		clear(dst)
	}
	for part.len() > 0 {
		source := h.ring[part.from%int64(len(h.ring)):]
		source = source[:min(int64(len(source)), part.len())]
		vec.Normalize(dst[part.from-from:], source, h.offset, 1)
		part.from += int64(len(source))
	}
}

// tune yields a span of the input, block by block, moved down from a centre and decimated
// by a plan. Output n is at the span's start plus n times the plan's ratio.
func (h *history) tune(s span, centre float64, plan dsp.Plan, yield func([]complex64)) {
	h.tuner.Set(plan)
	ratio := int64(plan.Ratio)
	skip := (int64(h.tuner.Reach()) + ratio - 1) / ratio // outputs while the filters fill
	left := s.len() / ratio
	for at := s.from - skip*ratio; left > 0; at += int64(plan.Block) {
		h.load(h.tuner.Block, at, h.held())
		out := h.tuner.Process(centre*float64(at-s.from), centre)
		skipped := min(skip, int64(len(out)))
		skip -= skipped
		out = out[skipped:]
		out = out[:min(int64(len(out)), left)]
		left -= int64(len(out))
		yield(out)
	}
}

// planFor returns the plan that keeps a band.
func planFor(band dsp.Band) dsp.Plan {
	plan := dsp.PlanFor(width(band))
	plan.Block = rowLen
	return plan
}

func width(band dsp.Band) float64 { return band.High - band.Low }

// envelope sets dst to the mean power in a band for each cell of a span, and returns it with
// the length of a cell. Cells are as short as the band and the capacity of dst allow.
func (h *history) envelope(dst []float32, s span, band dsp.Band) (power []float32, cellLen int64) {
	plan := planFor(band)
	ratio := int64(plan.Ratio)
	perCell := int(s.len()/ratio)/cap(dst) + 1
	dst = dst[:0]
	var sum float32
	count := 0
	h.tune(s, band.Middle(), plan, func(x []complex64) {
		for _, v := range x {
			sum += dsp.Power(v)
			if count++; count == perCell {
				dst = append(dst, sum/float32(perCell))
				sum, count = 0, 0
			}
		}
	})
	return dst, ratio * int64(perCell)
}
