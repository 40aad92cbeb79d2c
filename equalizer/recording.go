package equalizer

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/vec"
)

// A Recording holds samples that can be read again, as float32 values with I
// before Q. A spool from package stream/file is one, and [InMemory] makes one.
type Recording interface {
	// Len returns the number of values.
	Len() int64
	// ReadAt fills dst from the value at offset on, by the rules of io.ReaderAt.
	ReadAt(dst []float32, offset int64) (n int, err error)
}

// InMemory returns samples as a Recording, without copying them.
func InMemory[T Sample](samples []T) Recording { return inMemory(vec.Floats(samples)) }

type inMemory []float32

func (m inMemory) Len() int64 { return int64(len(m)) }

func (m inMemory) ReadAt(dst []float32, offset int64) (n int, err error) {
	if n = copy(dst, m[min(max(offset, 0), m.Len()):]); n < len(dst) {
		err = io.EOF
	}
	return n, err
}

// A reel cuts a recording into blocks. After one error it yields no more.
type reel[T Sample] struct {
	ctx context.Context
	err error

	rec     Recording
	samples int64
	blocks  int64
	outputs int64 // in all of them
	lead    int   // samples by which the first starts before the recording
	raw     []T
	*block[T]

	scaling
	silent       bool
	quiet, spiky float64 // a block's power below which it is idle, and peak above which it has a spike
	all          bool    // yield those too
}

func newReel[T Sample](ctx context.Context, rec Recording, c Config) *reel[T] {
	r := &reel[T]{ctx: ctx, rec: rec, samples: rec.Len() / int64(vec.Width[T]()), scaling: scaling{gain: 1}}
	// An output that straddles an end is a false impulse. Only a short recording
	// risks a few, when its window slides, rather than spare so many samples.
	r.lead = c.Decimation - 1 // outputs fall on odd inputs
	reach := 2*c.Taps - 1
	if r.samples < int64(4*c.blockLen()) {
		r.lead, reach = r.lead|(c.Taps-1)/2, c.Taps-1
	}
	r.outputs = (r.samples - int64(reach)) / int64(c.Decimation)
	// Two blocks at least, so that each can judge the other's density.
	n := min(int64(c.blockLen()), r.outputs/2)
	r.blocks = (r.outputs + n - 1) / n
	r.block = newBlock[T](c, int(n))
	r.raw = make([]T, len(r.x))
	r.survey()
	return r
}

// read fills raw with the k-th block, and returns the part that was recorded.
// Blocks overlap a little, so that the last ends with the recording.
func (r *reel[T]) read(k int64) []T {
	first := int64(float64(k) / float64(r.blocks-1) * float64(r.outputs-int64(len(r.y))))
	at := first*int64(r.stride) - int64(r.lead)
	lo, hi := max(-at, 0), min(int64(len(r.raw)), r.samples-at)
	fill(r.raw[:lo], r.offset)
	fill(r.raw[hi:], r.offset)
	recorded := r.raw[lo:hi]
	values := vec.Floats(recorded)
	if n, err := r.rec.ReadAt(values, (at+lo)*int64(vec.Width[T]())); n < len(values) {
		r.err = err
	}
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	return recorded
}

// spread yields the numbers of up to most blocks, from all over the recording.
func (r *reel[T]) spread(most int64) func(func(int64) bool) {
	return func(yield func(int64) bool) {
		n := min(most, r.blocks)
		for i := int64(0); i < n && r.err == nil; i++ {
			if !yield(int64(float64(i) / float64(n) * (float64(r.blocks) + 0.5))) {
				return
			}
		}
	}
}

// survey finds the scaling, and what makes a block idle or spiky, from medians
// and quartiles that a few bad blocks cannot move.
func (r *reel[T]) survey() {
	var re, im, sizes, peaks []float64
	for k := range r.spread(surveyBlocks) {
		recorded := slices.DeleteFunc(r.read(k), func(v T) bool { return !finite(v) })
		if len(recorded) == 0 {
			continue
		}
		if mean, rms := measure(recorded); rms > 0 {
			peak := 0.0
			for _, v := range recorded {
				peak = max(peak, vec.Power(vec.Complex(v)-mean))
			}
			re, im, sizes, peaks = append(re, real(mean)), append(im, imag(mean)), append(sizes, rms), append(peaks, peak)
		} else if len(sizes) == 0 {
			r.offset = mean
		}
	}
	if r.silent = len(sizes) == 0; r.silent {
		return
	}
	quantile := func(x []float64, p float64) float64 {
		slices.Sort(x)
		return x[int(p*float64(len(x)))]
	}
	r.scaling = scaling{complex(quantile(re, 0.5), quantile(im, 0.5)), clamp(1/quantile(sizes, 0.75), leastGain, mostGain)}
	r.quiet, r.spiky = quietBlock, math.Exp(outlierPeak)*quantile(peaks, 0.75)*r.gain*r.gain
}

// each puts up to most blocks in x, one after another, and counts them.
func (r *reel[T]) each(most int64, use func(i int)) (used int) {
	for k := range r.spread(most) {
		r.read(k)
		normalize(r.x, r.raw, r.scaling)
		sum, energy, peak := vec.Moments(r.x)
		n := float64(len(r.x))
		variance := energy/n - vec.Power(sum)/(n*n)
		if r.err == nil && (r.all || variance > r.quiet && peak < r.spiky) {
			use(used)
			used++
		}
	}
	return used
}
