package burst

import (
	"math"
	"slices"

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
	latest  [rowLen]complex64 // the row that is being written, or has just been
	ring    []packedRow
	written int64
	oldest  int64     // sample that may be loaded
	gain    float32   // by which the input is scaled, or 0 while it has been silent
	offset  complex64 // the receiver's DC offset, which is taken off what is loaded
	tuner   dsp.Tuner

	carriers []carrier // that are taken off what is stored
}

// A packedRow is a row in 16 bits a value, which halves the memory and keeps 90 dB of range.
type packedRow struct {
	values [2 * rowLen]int16
	step   float32
}

// pack stores a row whose largest value is at most peak.
func (p *packedRow) pack(row *[rowLen]complex64, peak float32) {
	// Adding this leaves a small number, rounded, in the low bits of a float32.
	const rounder = 3 << 22
	// A step that is a power of two keeps a converter's integers exact.
	_, exponent := math.Frexp(float64(peak) * (1 + 1.0/(1<<14)))
	p.step = float32(math.Ldexp(1, max(exponent-15, -100)))
	var scaled [2 * rowLen]float32
	vec.Normalize(scaled[:], vec.Floats(row[:]), -rounder*p.step, 1/p.step)
	for i := 0; i < len(scaled); i += 4 {
		in, out := (*[4]float32)(scaled[i:]), (*[4]int16)(p.values[i:])
		out[0], out[1] = int16(math.Float32bits(in[0])), int16(math.Float32bits(in[1]))
		out[2], out[3] = int16(math.Float32bits(in[2])), int16(math.Float32bits(in[3]))
	}
}

// unpack fills dst with the samples from one on, less an offset.
func (p *packedRow) unpack(dst []complex64, from int, offset complex64) {
	values := vec.Floats(dst)
	packed := p.values[2*from:][:len(values)]
	for len(packed) >= 8 && len(values) >= 8 { // Eight at a time halve the loop's own cost.
		in, out := (*[8]int16)(packed), (*[8]float32)(values)
		out[0], out[1], out[2], out[3] = float32(in[0]), float32(in[1]), float32(in[2]), float32(in[3])
		out[4], out[5], out[6], out[7] = float32(in[4]), float32(in[5]), float32(in[6]), float32(in[7])
		packed, values = packed[8:], values[8:]
	}
	for i, v := range packed {
		values[i] = float32(v)
	}
	vec.Normalize(dst, dst, dsp.Scaled32(offset, 1/p.step), p.step)
}

func newHistory(samples int) *history {
	h := &history{ring: make([]packedRow, (samples+rowLen-1)/rowLen), carriers: make([]carrier, 0, maxCarriers)}
	h.tuner.Reserve()
	return h
}

// set makes h a copy of another history, or of its latest rows if h is the shorter.
func (h *history) set(other *history) {
	h.latest, h.written, h.oldest = other.latest, other.written, other.oldest
	h.gain, h.offset = other.gain, other.offset
	h.carriers = append(h.carriers[:0], other.carriers...)
	for index := h.held().from / rowLen; index < h.written/rowLen; index++ {
		*h.stored(index) = *other.stored(index)
	}
}

// stored returns the place in the ring of the row with an index.
func (h *history) stored(index int64) *packedRow { return &h.ring[index%int64(len(h.ring))] }

// held returns the samples that are still there. It is for use between rows.
func (h *history) held() span {
	return span{max(h.written-int64(len(h.ring))*rowLen, h.oldest), h.written}
}

// write appends values, up to the end of a row, and returns the rest.
func (h *history) write(values []float32, isComplex bool) (rest []float32) {
	room := h.latest[h.written%rowLen:]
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

// finishRow makes the samples of the latest row safe to square and sum, fills the rest of
// that row with silence, and stores it. It returns how many values were not finite, which
// it takes as 0. The first row that is not silent sets the scale of all.
func (h *history) finishRow() (nonFinite int64) {
	filled := int((h.written-1)%rowLen) + 1
	values := vec.Floats(h.latest[:filled])
	if h.gain == 0 {
		nonFinite = dsp.Mend(values, values)
		if peak := vec.Normalize(values, values, 0, 1); peak > 1/dsp.Largest {
			_, exponent := math.Frexp(float64(peak))
			h.gain = float32(math.Ldexp(1, -exponent))
		}
	}
	peak := vec.Normalize(values, values, 0, h.gain)
	if !(peak <= largest) {
		nonFinite += dsp.Mend(values, values)
		for i, v := range values {
			values[i] = vec.Clamp(v, -largest, largest)
		}
		peak = vec.Normalize(values, values, 0, 1)
	}
	for i := range h.carriers {
		h.carriers[i].subtract(h.latest[:filled], h.offset)
	}
	for i := filled; i < rowLen; i++ {
		h.latest[i] = h.offset
	}
	if filled < rowLen || len(h.carriers) > 0 {
		peak = vec.Normalize(h.latest[:], h.latest[:], 0, 1)
	}
	h.carriers = slices.DeleteFunc(h.carriers, carrier.isGone)
	h.written += int64(rowLen - filled)
	h.stored(h.written/rowLen-1).pack(&h.latest, peak)
	return nonFinite
}

// latestRows returns the samples of the last [warmUpRows], or of as many as are held.
func (h *history) latestRows() span {
	return span{h.written - warmUpRows*rowLen, h.written}.within(h.held())
}

// forget drops all the samples so far.
func (h *history) forget() {
	h.oldest = h.written
	for i := range h.carriers {
		h.carriers[i].adrift = true
	}
}

// row returns the samples of a row that is held, with their DC offset, in scratch if need be.
func (h *history) row(scratch []complex64, index int64) []complex64 {
	if index == h.written/rowLen-1 {
		return h.latest[:]
	}
	h.stored(index).unpack(scratch[:rowLen], 0, 0)
	return scratch[:rowLen]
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
		n := min(rowLen-part.from%rowLen, part.len())
		h.stored(part.from/rowLen).unpack(dst[part.from-from:][:n], int(part.from%rowLen), h.offset)
		part.from += n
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
			count++
			if count == perCell {
				dst = append(dst, sum/float32(perCell))
				sum, count = 0, 0
			}
		}
	})
	return dst, ratio * int64(perCell)
}
