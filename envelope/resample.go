package envelope

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

const (
	// traceTaps make an interpolator flat to 0.3 cycles a sample, and 1 dB down at 0.38, below
	// which a trace has the last harmonic of the highest line. vibrationTaps make one flat to 0.4.
	traceTaps     = vec.RowStep
	vibrationTaps = 2 * vec.RowStep

	// With this window and these phases, an interpolator's errors are 45 dB down.
	interpolatorBeta   = 5
	interpolatorPhases = 256

	// resampleBlock is the number of samples over which the speed is taken as constant.
	resampleBlock = 32

	// fixedOne is one sample in the units of [vec.Resample].
	fixedOne = 1 << 32
)

// An interpolator holds a signal, and gives it between its samples by a Kaiser-windowed sinc.
type interpolator struct {
	taps   int
	bank   []float32
	padded []float32 // the signal, with silence on both sides
}

func newInterpolator(taps, samples int) interpolator {
	p := interpolator{taps, make([]float32, interpolatorPhases*taps), make([]float32, samples+2*taps)}
	for phase := range interpolatorPhases {
		centre := float64(taps/2-1) + (float64(phase)+0.5)/interpolatorPhases
		dsp.KaiserSinc(p.bank[phase*taps:][:taps], centre, 0.5, interpolatorBeta)
	}
	return p
}

// signal returns room for a signal of n samples, which the caller fills.
func (p interpolator) signal(n int) []float32 {
	x := p.padded[p.taps/2-1:]
	clear(x[n:][:p.taps])
	return x[:n]
}

// read fills dst with the signal at even steps from one time up to another, in samples.
func (p interpolator) read(dst []float32, from, to float64) {
	vec.Resample(dst, p.padded, p.bank, p.taps, uint64(from*fixedOne), uint64((to-from)/float64(len(dst))*fixedOne))
}

// A straightener resamples vibration to even steps of the shaft's angle. This is computed order tracking.
type straightener struct{ interpolator }

func newStraightener(samples int) straightener {
	return straightener{newInterpolator(vibrationTaps, samples)}
}

// load takes a copy of the vibration. Samples that are not finite count as the mean.
func (s straightener) load(x []float32, mean float32) {
	signal := s.signal(len(x))
	if peak := vec.Normalize(signal, x, 0, 1); peak*0 == 0 {
		return
	}
	for i, v := range signal {
		if v*0 != 0 {
			signal[i] = mean
		}
	}
}

// straighten fills x, which is as long as the vibration, with samples over the same turns.
func (s straightener) straighten(x []float32, a *angle) {
	n := float64(len(x))
	times, from := clock{angle: a}, 0.0
	for at := 0; at < len(x); at += resampleBlock {
		end := min(at+resampleBlock, len(x))
		to := n * times.at(a[knots]*float64(end)/n)
		s.read(x[at:end], from, to)
		from = to
	}
}

// A resampler turns a spectrum against time into one against the shaft's angle.
// The signal that has such a spectrum is its trace.
type resampler struct {
	fft  *vec.FFT
	fill float64 // the share of a trace that holds the segment; the rest is padding

	latest  interpolator // holds the latest trace
	scratch []float32
	half    []complex64

	binBank []float32 // an interpolator between the bins of a spectrum
}

// traceLen returns the number of samples in the trace of a spectrum with a number of bins.
func traceLen(bins int) int { return vec.FFTLen(max(2*bins, 4*resampleBlock)) }

func newResampler(fft *vec.FFT, bins int) *resampler {
	size := traceLen(bins)
	r := &resampler{
		fft:     fft,
		latest:  newInterpolator(traceTaps, size),
		scratch: make([]float32, size),
		half:    make([]complex64, size/2+2*traceTaps),
	}
	for _, tap := range r.latest.bank {
		r.binBank = append(r.binBank, tap, tap) // for I and Q
	}
	return r
}

// firstBin returns the lowest bin that is clear of the taper's own spectrum.
func (r *resampler) firstBin() int { return int(math.Ceil(firstCell / r.fill)) }

// trace returns size samples of the real signal that has a spectrum, without its
// mean. They are valid until the next call. The Hartley transform is its own
// inverse, so a forward transform of real values does the work.
func (r *resampler) trace(spectrum []complex64, size int) []float32 {
	hartley := r.scratch[:size]
	clear(hartley)
	var middle float32
	for k := r.firstBin(); k < len(spectrum); k++ {
		re, im := real(spectrum[k]), imag(spectrum[k])
		hartley[k], hartley[size-k] = re-im, re+im
		middle += float32(2-4*(k&1)) * re
	}
	half := r.half[:size/2]
	r.fft.TransformReal(half, hartley)
	x := r.latest.signal(size)
	x[0], x[size/2] = real(half[0]), middle
	for t := 1; t < size/2; t++ {
		re, im := real(half[t]), imag(half[t])
		x[t], x[size-t] = re-im, re+im
	}
	vec.Scale(x, 1/float64(size))
	return x
}

// resample sets dst to a spectrum as it is against an angle. Both have the same length.
func (r *resampler) resample(dst, spectrum []complex64, a *angle) {
	// What lies beyond the last bin at every speed would only alias.
	_, fastest := a.extremes()
	size := traceLen(len(spectrum))
	r.trace(spectrum[:int(float64(len(spectrum))*min(fastest, 1))], size)
	r.resampleTrace(dst, size, a)
}

// rescale sets dst to a spectrum as it is against the angle of a steady speed, but
// for its phases. Both have the same length. This needs no transform: the bins of
// a tapered signal can be interpolated, once its middle is moved to time 0.
func (r *resampler) rescale(dst, spectrum []complex64, speed float64) {
	if speed == 1 {
		copy(dst, spectrum)
		return
	}
	centred := r.half[:len(spectrum)+2*traceTaps]
	clear(centred)
	dsp.Shift(centred[traceTaps/2-1:][:len(spectrum)], spectrum, 0, r.fill/2)
	clear(centred[:traceTaps/2-1+r.firstBin()])
	inside := min(len(dst), int(float64(len(spectrum))/speed))
	vec.Resample(dst[:inside], centred, r.binBank, 2*traceTaps, 0, uint64(speed*fixedOne))
	vec.Scale(dst[:inside], speed)
	clear(dst[inside:])
}

// resampleTrace sets dst to the spectrum, against an angle, of the latest trace,
// which has size samples. An angle beyond their end wraps round, which leaves
// each bin as it would be in a longer transform.
func (r *resampler) resampleTrace(dst []complex64, size int, a *angle) {
	filled := r.fill * float64(size)
	out := r.scratch[:size]
	clear(out)
	times, from := clock{angle: a}, 0.0
	var block [resampleBlock]float32
	for at := 0; float64(at+resampleBlock) < a[knots]*filled; at += resampleBlock {
		to := filled * times.at(float64(at+resampleBlock)/filled)
		if at < size {
			r.latest.read(out[at:][:resampleBlock], from, to)
		} else {
			r.latest.read(block[:], from, to)
			vec.Mix(out[at%size:], 1, block[:], 1)
		}
		from = to
	}
	r.fft.TransformReal(dst, out)
}
