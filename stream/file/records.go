package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/deconv/deconv/stream"
)

// A Shape describes an array that is read or written flat: as one channel, in the
// order in which it is stored.
type Shape struct {
	// Sizes has the length of each axis.
	Sizes []int64
	// ColumnMajor says that the first axis varies fastest, as in MATLAB. Otherwise the last does.
	ColumnMajor bool
}

// squeezed returns the sizes other than 1.
func (s Shape) squeezed() []int64 {
	return slices.DeleteFunc(slices.Clone(s.Sizes), func(size int64) bool { return size == 1 })
}

// flatLen returns the number of elements, or a negative or an impossible one if the sizes are.
func flatLen(sizes []int64) int64 {
	n := 1.0
	for _, size := range sizes {
		if size < 0 {
			return size
		}
		n = min(n*float64(size), 2*maxBytes)
	}
	return int64(n)
}

// A TimeAxis says along which axis of an array the samples of a record lie.
type TimeAxis int

const (
	// UsualAxis is the first, unless the last is longer and either the array has more than
	// two axes or the first is too short for a record.
	UsualAxis TimeAxis = iota
	// FirstAxis makes each column of a matrix a record.
	FirstAxis
	// LastAxis makes each row of a matrix a record.
	LastAxis
)

// shortestColumn is the fewest rows for which [UsualAxis] takes a matrix's columns as the records.
const shortestColumn = 32

// Records rearranges a matrix of short recordings, or an array of more axes, so that
// they follow each other in one channel. Write the whole array to it, call
// [Records.End], and then read it as a [stream.Source]. Its memory is a few tens of
// megabytes at most, and the rest goes to a temporary file.
type Records struct {
	*transposer
	format     stream.Format
	shape      Shape
	axis       TimeAxis
	timeIsSlow bool  // the records are interleaved in the array
	written    int64 // values
	length     int64
}

// NewRecords takes the format of the frames that will be written, and the array's shape if
// they are flat: see [ReaderConfig.Flat]. With no shape, each channel is a column.
func NewRecords(format stream.Format, shape Shape, axis TimeAxis) *Records {
	r := &Records{format: format, shape: shape, axis: axis}
	r.format.Channels = 1
	sizes := shape.squeezed()
	if len(sizes) == 0 { // The first size is settled by End.
		sizes, r.shape.ColumnMajor = []int64{0, int64(format.Channels)}, false
	}
	first, last := sizes[0], sizes[len(sizes)-1]
	if axis == UsualAxis {
		r.axis = FirstAxis
		if first > 0 && last > first && (len(sizes) > 2 || first < shortestColumn) {
			r.axis = LastAxis
		}
	}

	// Records that are not interleaved pass through as a single column.
	columns := int64(1)
	r.timeIsSlow = (r.axis == FirstAxis) != r.shape.ColumnMajor
	r.length, sizes = first, sizes[1:]
	if r.axis == LastAxis {
		r.length, sizes = last, append([]int64{first}, sizes...)[:len(sizes)]
	}
	if r.timeIsSlow {
		columns = flatLen(sizes)
	}
	r.transposer = newTransposer(columns, r.format.FrameLen())
	if shape.Sizes == nil {
		r.shape.Sizes = []int64{0, int64(format.Channels)}
	}
	return r
}

// Write implements [stream.Sink].
func (r *Records) Write(src []float32) error {
	r.written += int64(len(src))
	return r.transposer.Write(src)
}

// End says that the whole array has been written. It fails if some of it is missing.
func (r *Records) End() error {
	samples, sizes := r.written/r.width, r.shape.Sizes
	if sizes[0] == 0 {
		sizes[0] = samples / sizes[1]
		if r.axis == FirstAxis {
			r.length = sizes[0]
		}
	}
	if samples != flatLen(sizes) || samples == 0 {
		return fail("", fmt.Errorf("the array ends after %d of its %d samples, so its records are not whole", samples, flatLen(sizes)))
	}
	return r.endBand()
}

// Format implements [stream.Source].
func (r *Records) Format() stream.Format { return r.format }

// Read implements [stream.Source].
func (r *Records) Read(dst []float32) (int, error) {
	return r.transposer.Read(dst[:len(dst)-len(dst)%r.format.FrameLen()])
}

// Axis returns the one that was taken for time: [FirstAxis] or [LastAxis].
func (r *Records) Axis() TimeAxis { return r.axis }

// Shape returns that of the array. Like Length and Count, it holds after [Records.End].
func (r *Records) Shape() Shape { return Shape{slices.Clone(r.shape.Sizes), r.shape.ColumnMajor} }

// Length returns the number of samples in a record.
func (r *Records) Length() int64 { return r.length }

// Count returns the number of records.
func (r *Records) Count() int64 { return r.written / r.width / max(r.length, 1) }

// Close releases the temporary file.
func (r *Records) Close() error { return r.spool.Close() }

// An Assembler is the inverse of [Records]: it takes records one after another, and
// writes them as an array.
type Assembler struct {
	matrix   *transposer
	frameLen int // of what is written
}

// NewAssembler returns an assembler for as many records as r has, of their length. If
// flat, it writes them in the order of r's array, for [WriterConfig.Shape]. Otherwise it
// writes frames with a channel for each record.
func (r *Records) NewAssembler(flat bool) *Assembler {
	columns, frameLen := r.length, r.width
	if !flat {
		frameLen *= r.Count()
	} else if !r.timeIsSlow {
		columns = 1
	}
	return &Assembler{newTransposer(columns, int(r.width)), int(frameLen)}
}

// Write implements [stream.Sink].
func (a *Assembler) Write(src []float32) error { return a.matrix.Write(src) }

// Flush writes the array to dst, once every record has come.
func (a *Assembler) Flush(ctx context.Context, dst stream.Sink) error {
	block, err := make([]float32, max(blockLen/a.frameLen, 1)*a.frameLen), a.matrix.endBand()
	for err == nil {
		var n int
		if n, err = a.matrix.Read(block); n > 0 {
			if err := dst.Write(block[:n]); err != nil {
				return err
			}
		}
		if err == nil {
			err = ctx.Err()
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Close releases the temporary file.
func (a *Assembler) Close() error { return a.matrix.spool.Close() }
