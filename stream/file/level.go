package file

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/vec"
)

// A Level says what a [Writer] does about a signal that does not suit its full scale.
type Level int

// The choices.
const (
	// FixedLevel keeps [WriterConfig.Headroom], and counts the values that are clipped.
	FixedLevel Level = iota
	// CheckedLevel keeps it too, and fails with a [LevelError] if clipping or rounding
	// to integers spoils the signal.
	CheckedLevel
	// FittedLevel has Close choose another headroom if values would be clipped or rounded
	// coarsely. Until then the file holds floats. A recording on a pipe or in place cannot
	// be written again, and is only checked.
	FittedLevel
)

// Errors of integer PCM, as shares of a channel's variance.
const (
	faithfulError = 1e-4 // -40 dB; more is worth another scale
	fatalError    = 1e-2 // -20 dB
)

const (
	// A checked recording fails at once if over mostClipped of its first values are clipped,
	// and so before the rest of a live signal is wasted. It is judged from leastValues on.
	mostClipped              = 0.25
	leastValues, firstValues = 256, 2 * blockLen
	// worthRescaling, in dB, is the least gain in resolution for which the scale is changed.
	worthRescaling = 6
)

// A LevelError says that integer PCM could not hold a signal.
type LevelError struct {
	Channel  int     // the one that suffered most
	Clipped  bool    // whether by clipping, and not by rounding
	Headroom float64 // in dB, that suits the peak so far
}

func (e *LevelError) Error() string {
	if e.Clipped {
		return fmt.Sprintf("channel %d is beyond full scale and was clipped", e.Channel)
	}
	return fmt.Sprintf("channel %d varies too little for these integers and was rounded away", e.Channel)
}

// A quantizer turns values into integer PCM, and measures what that does to them.
type quantizer struct {
	encoding encoding
	counts   []int32
	columns  []levelColumn // one for each value of a frame
	values   int64
	clipped  int64 // NaNs too, which become 0
}

// A levelColumn sums one value of every frame, in counts.
type levelColumn struct {
	frames, origin     float64 // how many there are, and the first value
	sum, squares       float64 // about the origin
	rounding, clipping float64 // squared errors
	peak               float64
}

func newQuantizer(e encoding, frameLen int) *quantizer {
	return &quantizer{encoding: e, counts: make([]int32, blockLen), columns: make([]levelColumn, frameLen)}
}

// quantize returns the counts of up to blockLen values, multiplied by gain.
func quantize[T float32 | float64](q *quantizer, src []T, gain float64) []int32 {
	// Adding and subtracting this rounds to even, faster than math.RoundToEven does.
	const rounder = 3 << 51
	full, stride, counts := q.encoding.fullScale(), len(q.columns), q.counts[:len(src)]
	gain *= full
	for first := range q.columns {
		c := &q.columns[first]
		if q.values == 0 && isFinite(float64(src[first])) {
			c.origin = float64(src[first]) * gain
		}
		origin, peak := c.origin, c.peak
		var sum, squares, rounding float64
		for i := first; i < len(src); i += stride {
			x := float64(float64(src[i]) * gain)
			count := x + rounder - rounder
			if size := math.Abs(x); !(size <= peak && size < full-1) {
				count, x = q.limit(c, x, count)
				if math.Abs(x) > peak {
					peak = math.Abs(x)
				}
			} else {
				rounding += (x - count) * (x - count)
			}
			counts[i] = int32(count)
			sum += x - origin
			squares += (x - origin) * (x - origin)
		}
		c.frames += float64(len(src) / stride)
		c.sum, c.squares, c.rounding, c.peak = c.sum+sum, c.squares+squares, c.rounding+rounding, peak
	}
	q.values += int64(len(src))
	return counts
}

// limit takes a value that may be beyond full scale, and its rounded count. It returns
// the count that fits, and the value to measure.
func (q *quantizer) limit(c *levelColumn, x, rounded float64) (count, measured float64) {
	full := q.encoding.fullScale()
	if !(math.Abs(rounded) <= full) { // Exactly +1 is within a step of the top count, and is not clipped.
		q.clipped++
	}
	count = min(max(rounded, -full), full-1)
	switch excess := math.Abs(x) - full; {
	case math.IsNaN(x):
		return 0, c.origin
	case math.IsInf(x, 0):
		return count, c.origin
	case excess > 0:
		c.clipping += excess * excess
	default:
		c.rounding += (x - rounded) * (x - rounded)
	}
	return count, x
}

// pack appends counts to dst, which has room for them, as little-endian integers.
func (q *quantizer) pack(dst []byte, counts []int32) []byte {
	le, size := binary.LittleEndian, q.encoding.size
	b := dst[len(dst) : len(dst)+size*len(counts)]
	switch size {
	case 1:
		var zero int32
		if q.encoding.class == 'u' {
			zero = 128
		}
		for i, count := range counts {
			b[i] = byte(count + zero)
		}
	case 2:
		for i, count := range counts {
			le.PutUint16(b[2*i:], uint16(count))
		}
	case 3:
		for i, count := range counts {
			b[3*i], b[3*i+1], b[3*i+2] = byte(count), byte(count>>8), byte(count>>16)
		}
	default:
		for i, count := range counts {
			le.PutUint32(b[4*i:], uint32(count))
		}
	}
	return dst[:len(dst)+len(b)]
}

// peak returns the largest magnitude so far, where full scale is 1.
func (q *quantizer) peak() (peak float64) {
	for _, c := range q.columns {
		peak = max(peak, c.peak)
	}
	return peak / q.encoding.fullScale()
}

func (c levelColumn) variation() float64 { return c.squares - c.sum*c.sum/max(c.frames, 1) }

// clippedColumn returns a column whose clipping matters, or -1.
func (q *quantizer) clippedColumn() int {
	return slices.IndexFunc(q.columns, func(c levelColumn) bool { return c.clipping > faithfulError*c.variation() })
}

// coarseColumn returns a column whose rounding errors are over a share of its variance, or -1.
func (q *quantizer) coarseColumn(share float64) int {
	return slices.IndexFunc(q.columns, func(c levelColumn) bool { return c.variation() > 0 && c.rounding > share*c.variation() })
}

// startsClipped reports whether the recording is young, and much of it is clipped.
func (q *quantizer) startsClipped() bool {
	return q.values >= leastValues && q.values <= firstValues && float64(q.clipped) > mostClipped*float64(q.values)
}

// checkLevel returns a [LevelError] if the integers so far do not hold the signal.
func (w *Writer) checkLevel() error {
	q := w.quantizer
	if q == nil || w.Level == FixedLevel {
		return nil
	}
	column, clipped := q.clippedColumn(), true
	if column < 0 {
		column, clipped = q.coarseColumn(fatalError), false
	}
	if column < 0 {
		return nil
	}
	return &LevelError{Channel: column * w.format.Channels / len(q.columns), Clipped: clipped, Headroom: w.headroomFor(q.peak())}
}

// headroomFor returns the least whole headroom for what is a peak at the present one.
func (w *Writer) headroomFor(peak float64) float64 {
	return min(max(math.Ceil(w.WriterConfig.Headroom+20*math.Log10(peak)), -MaxHeadroom), MaxHeadroom)
}

// fitLevel chooses the headroom of a recording that has been held as floats, and writes
// it again in its own encoding. That takes no more room, so it is done in place.
func (w *Writer) fitLevel() error {
	headroom, peak := w.WriterConfig.Headroom, w.floatPeak
	if w.quantizer != nil {
		peak = w.quantizer.peak()
	}
	coarse := w.quantizer != nil && w.quantizer.coarseColumn(faithfulError) >= 0
	if fitted := w.headroomFor(peak); peak > 1 || coarse && fitted <= headroom-worthRescaling {
		headroom = fitted
	} else if w.quantizer == nil {
		return nil
	}

	held, frameLen := w.stored, w.format.FrameLen()
	gain := math.Pow(10, (w.WriterConfig.Headroom-headroom)/20)
	w.WriterConfig.Headroom, w.stored = headroom, w.encoding
	if w.quantizer != nil {
		w.quantizer = newQuantizer(w.encoding, frameLen)
	}
	values := w.frames * int64(frameLen)
	from := w.size - values*int64(held.size)
	w.size = from
	block, bytes := make([]float64, blockLen/frameLen*frameLen), make([]byte, blockLen*held.size)
	for ; values > 0; values -= int64(len(block)) {
		block = block[:min(int64(len(block)), values)]
		n, err := w.target.ReadAt(bytes[:len(block)*held.size], from)
		if err != nil {
			return err
		}
		from += int64(n)
		decode(block, bytes[:n], held)
		if n, err = w.target.WriteAt(encode(w, block, gain), w.size); err != nil {
			return err
		}
		w.size += int64(n)
	}
	return nil
}

// encode returns up to blockLen values, multiplied by gain, as the file stores them for now.
func encode[T float32 | float64](w *Writer, src []T, gain float64) []byte {
	if w.quantizer != nil {
		if counts := quantize(w.quantizer, src, gain); w.stored.class != 'f' {
			return w.quantizer.pack(w.buf[:0], counts)
		}
	}
	if w.stored.size == f64.size {
		b := w.buf[:len(src)*f64.size]
		for i, x := range src {
			binary.LittleEndian.PutUint64(b[8*i:], math.Float64bits(float64(x)*gain))
		}
		return b
	}
	scaled := w.singles[:len(src)]
	singles, ok := any(src).([]float32)
	if !ok {
		for i, x := range src {
			scaled[i] = float32(x)
		}
		singles = scaled
	}
	if peak := float64(vec.Normalize(scaled, singles, 0, float32(gain))); isFinite(peak) {
		w.floatPeak = max(w.floatPeak, peak)
	}
	native.swap(bytesOf(scaled)) // Files are little-endian.
	return bytesOf(scaled)
}
