package dsp

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// Unit is one input sample, in the fixed point of [vec.Resample]'s positions.
const Unit = 1 << 32

// stopBand is the attenuation of every [LowPass] in dB. It puts the neighbour of any
// radio signal below the noise.
const stopBand = 60.0

// KaiserSinc fills row with a low-pass filter whose taps sum to 1: a sinc that is 6 dB
// down at cutoff, under a Kaiser window of shape beta. Its peak is at centre, counted
// in taps. For I/Q each tap is stored twice, as [vec.Resample] needs.
func KaiserSinc[T vec.Sample](row []T, centre, cutoff, beta float64) {
	half, sum := float64(len(row))/2, 0.0
	for j := range row {
		t := float64(j) - centre
		tap := Sinc(2*cutoff*t) * vec.Kaiser(beta, t/half)
		row[j] = vec.From[T](complex(tap, tap))
		sum += tap
	}
	vec.Scale(row, 1/sum)
}

// A LowPass is a polyphase low-pass filter for I/Q samples.
type LowPass struct {
	bank []complex64
	taps int
}

// Design makes the filter flat up to pass and 60 dB down from stop, with a number of
// phases between two inputs. Its length and its window follow Kaiser's formulas.
func (l *LowPass) Design(pass, stop float64, phases int) {
	const step, beta = vec.RowStep / 2, 0.1102 * (stopBand - 8.7)
	l.taps = int(math.Ceil(((stopBand-8)/(2.285*2*math.Pi*(stop-pass))+1)/step)) * step
	l.bank = Resize(l.bank, l.taps*phases)
	for phase := range phases {
		centre := float64(l.taps/2) + float64(phase)/float64(phases)
		KaiserSinc(l.bank[phase*l.taps:][:l.taps], centre, (pass+stop)/2, beta)
	}
}

// Taps returns the filter's length.
func (l *LowPass) Taps() int { return l.taps }

// Sample fills dst with the filtered x. Output n is centred on input
// first + n·step + Taps/2, and x must reach Taps/2 beyond the last of them.
func (l *LowPass) Sample(dst, x []complex64, first, step float64) {
	vec.Resample(dst, x, vec.Floats(l.bank), 2*l.taps, uint64(first*Unit), uint64(step*Unit))
}

// A Resampler filters a stream and changes its rate. It adds no delay: output n is
// centred on input n times the ratio, and comes once its window is complete.
type Resampler struct {
	filter LowPass
	x, out []complex64
	at     uint64 // where in x the next output's window starts, in [Unit]s
	step   uint64 // from one window to the next, likewise
}

// Set designs the filter and starts a new stream. The ratio is inputs to outputs, and
// block is the most inputs in one call. It returns the most outputs of one call.
func (r *Resampler) Set(ratio, pass, stop float64, phases, block int) int {
	r.filter.Design(pass, stop, phases)
	r.step = uint64(ratio * Unit)
	r.x = Resize(r.x, r.filter.taps+block)
	r.out = Resize(r.out, int(float64(block)/ratio)+2)
	r.Reset()
	return len(r.out)
}

// Reach returns the number of inputs on either side of an output that it depends on.
func (r *Resampler) Reach() int { return r.filter.taps/2 + 1 }

// Reset starts a new stream, with silence before it.
func (r *Resampler) Reset() {
	r.x, r.at = r.x[:r.filter.taps/2], 0
	clear(r.x)
}

// Process returns the outputs that src completes. They are valid until the next call.
func (r *Resampler) Process(src []complex64) []complex64 {
	r.x = append(r.x, src...)
	starts := len(r.x) - r.filter.taps + 1
	if starts <= int(r.at/Unit) {
		return nil
	}
	n := (uint64(starts)*Unit-r.at-1)/r.step + 1
	vec.Resample(r.out[:n], r.x, vec.Floats(r.filter.bank), 2*r.filter.taps, r.at, r.step)
	r.at += n * r.step
	used := min(r.at/Unit, uint64(len(r.x)))
	r.x = r.x[:copy(r.x, r.x[used:])]
	r.at -= used * Unit
	return r.out[:n]
}
