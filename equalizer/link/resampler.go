package link

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A resampler is a polyphase low-pass filter that samples each of its inputs
// about twice a symbol. The odd outputs are the ones on the symbols: at phase 0,
// output 1 falls on input 0. It adds no delay, but an output comes once its
// window is complete. It takes and gives frames, and counts in them.
type resampler[T Sample] struct {
	sps  float64
	taps int
	bank []float32

	x        [][]T  // each input, from the next output's window on or earlier
	held     int    // frames in x
	at, step uint64 // where in x that window starts, and the next after it
	started  bool

	fill      []T // a frame, which stands in for inputs that are not finite
	nonFinite int64
	scratch   []T
}

func newResampler[T Sample](sps float64, inputs int) *resampler[T] {
	width := vec.Width[T]()
	rowLen := int(math.Ceil(filterSpan*sps*float64(width)/vec.RowStep)) * vec.RowStep
	rows := int(math.Ceil(timeSteps / sps))
	r := &resampler[T]{sps: sps, taps: rowLen / width, bank: make([]float32, rows*rowLen), fill: make([]T, inputs), scratch: make([]T, inputChunk)}
	for range inputs {
		r.x = append(r.x, make([]T, r.taps*3/2+inputChunk))
	}
	for row := range rows {
		centre := float64(r.taps/2-1) + (float64(row)+0.5)/float64(rows)
		dsp.KaiserSinc(vec.Samples[T](r.bank[row*rowLen:][:rowLen]), centre, 1/sps, kaiserBeta)
	}
	r.rewind(0)
	return r
}

// rewind starts a new stream at a phase from -1 to 1 symbols.
func (r *resampler[T]) rewind(phase float64) {
	lead := math.Ceil(2 * r.sps) // keeps the first position above 0
	r.held, r.started, r.nonFinite = int(lead)+r.taps/2-1, false, 0
	r.at = uint64((lead - (0.5+phase)*r.sps) * dsp.Unit)
	r.steer(0)
}

// steer has the next block of outputs gain so many symbols on the nominal clock.
func (r *resampler[T]) steer(gain float64) {
	r.step = uint64(r.sps / 2 * (1 - gain/clockBlock) * dsp.Unit)
}

// wants returns the number of inputs to write next on the way to n more
// outputs, which is 0 if they are all there.
func (r *resampler[T]) wants(n int) int {
	end := int((r.at+uint64(n-1)*r.step)>>32) + r.taps
	return min(max(end-r.held, 0), inputChunk)
}

// write appends no more frames than are wanted.
func (r *resampler[T]) write(frames []T) {
	n := len(frames) / len(r.x)
	if n == 0 {
		return
	}
	if r.held+n > len(r.x[0]) {
		used := int(r.at >> 32)
		for _, x := range r.x {
			copy(x, x[used:r.held])
		}
		r.held, r.at = r.held-used, r.at%dsp.Unit
	}
	for i, x := range r.x {
		fresh := x[r.held:][:n]
		deinterleave(fresh, frames[i:], len(r.x))
		if !(vec.Normalize(r.scratch, fresh, 0, 1) <= largest) {
			r.mend(fresh, r.fill[i])
		}
		if !r.started { // a step from 0 to the input's offset would ring
			for j := range r.held {
				x[j] = fresh[0]
			}
		}
	}
	r.held, r.started = r.held+n, true
}

// mend replaces NaN and infinities, and clips what is nearly as large.
func (r *resampler[T]) mend(x []T, fill T) {
	for i, v := range x {
		z := vec.Complex(v)
		if !(vec.Power(z) < math.Inf(1)) {
			z = vec.Complex(fill)
			r.nonFinite++
		}
		x[i] = vec.From[T](complex(limit(real(z), largest), limit(imag(z), largest)))
	}
}

// setFill takes each input's mean.
func (r *resampler[T]) setFill(means []complex128) {
	for i, mean := range means {
		r.fill[i] = vec.From[T](mean)
	}
}

// read writes as many frames as are complete and fit, at most a block, and
// returns how many.
func (r *resampler[T]) read(dst []T) int {
	starts := r.held - r.taps + 1
	if starts <= int(r.at>>32) {
		return 0
	}
	n := int(min((uint64(starts)*dsp.Unit-r.at-1)/r.step+1, uint64(len(dst)/len(r.x))))
	for i, x := range r.x {
		vec.Resample(r.scratch[:n], x[:r.held], r.bank, r.taps*vec.Width[T](), r.at, r.step)
		interleave(dst[i:], r.scratch[:n], len(r.x))
	}
	r.at += uint64(n) * r.step
	return n
}

// flush writes the frames that fall before the end of the input, and returns how
// many. Their windows are completed with fill.
func (r *resampler[T]) flush(dst []T) (n int) {
	for left := r.taps / 2; left > 0 && r.started; left-- {
		r.write(r.fill)
		n += r.read(dst[n*len(r.x):])
	}
	return n
}
