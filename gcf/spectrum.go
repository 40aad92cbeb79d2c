package gcf

import (
	"cmp"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"
)

// A Spectrum is power on an even grid of frequencies, which ends at half the
// sample rate. It starts at 0, or at minus half the rate if it is two-sided.
//
// Power is a density for each cycle a sample, whatever the rate, and is not
// doubled when one side is shown. It belongs to whatever made the Spectrum, and
// is valid until the next reading of that.
type Spectrum struct {
	Power       []float64
	Start, Step float64 // in Hz, or in cycles a sample if the rate was 0

	scatter scatter
	linear  *Spectrum // of a generalized spectrum: the ordinary one, with the spikes clipped
}

// Frequency returns the frequency of Power[i].
func (s Spectrum) Frequency(i int) float64 { return s.Start + float64(i)*s.Step }

// At returns the power at a frequency, interpolated linearly, and whether the
// spectrum reaches that far. A one-sided spectrum is the same at -f as at f.
func (s Spectrum) At(frequency float64) (power float64, ok bool) {
	if s.Start == 0 {
		frequency = math.Abs(frequency)
	}
	const slack = 1e-6 // of a step, for a frequency that was rounded
	place, last := (frequency-s.Start)/s.Step, float64(len(s.Power)-1)
	if !(place >= -slack && place <= last+slack) {
		return 0, false
	}
	if nearest := math.Round(place); math.Abs(place-nearest) <= slack {
		place = nearest
	}
	return interpolate(s.Power, place), true
}

// A Peak is a local maximum of a [Spectrum].
type Peak struct {
	Frequency, Power float64
}

// Peaks fills the start of dst with the highest peaks, highest first, and
// returns that part of it. Each is the top of a parabola through three points of
// the grid. A maximum at 0 in a one-sided spectrum is no cycle, and is left out.
// In the generalized spectrum of I/Q, a peak has the sign of its stronger side.
//
// A generalized spectrum's peaks include the kernel's products. [Noise.Lines] sets those apart.
func (s Spectrum) Peaks(dst []Peak) []Peak {
	peaks := dst[:0:len(dst)]
	last := len(s.Power) - 1
	for i := 1; i <= last; i++ {
		left, top := s.Power[i-1], s.Power[i]
		var right float64
		switch {
		case i < last:
			right = s.Power[i+1]
		case s.Start == 0: // mirrored about half the rate
			right = left
		default: // wrapped round
			right = s.Power[1]
		}
		if top <= left || top < right {
			continue
		}
		offset := (right - left) / (2 * (2*top - left - right))
		peak := Peak{s.Frequency(i) + offset*s.Step, top + (right-left)*offset/4}
		if i == last && offset > 0 {
			peak.Frequency += 2 * s.Start
		}
		peaks = insertPeak(peaks, peak)
	}
	for i, peak := range peaks {
		if s.isFolded() && s.linear.highestNear(-peak.Frequency) > s.linear.highestNear(peak.Frequency) {
			peaks[i].Frequency = -peak.Frequency
		}
	}
	return peaks
}

// isFolded reports whether s is the generalized spectrum of I/Q, which holds the mean of both sides.
func (s Spectrum) isFolded() bool { return s.linear != nil && s.linear.Start < 0 }

// highestNear returns the higher of the two points of the grid round a frequency.
func (s Spectrum) highestNear(frequency float64) float64 {
	if s.Start == 0 {
		frequency = math.Abs(frequency)
	}
	i := min(max(int((frequency-s.Start)/s.Step), 0), len(s.Power)-2)
	return max(s.Power[i], s.Power[i+1])
}

// insertPeak puts a peak in its place, dropping the lowest if there is no room.
func insertPeak(peaks []Peak, peak Peak) []Peak {
	place := len(peaks)
	for place > 0 && peaks[place-1].Power < peak.Power {
		place--
	}
	if place < cap(peaks) {
		peaks = peaks[:min(len(peaks)+1, cap(peaks))]
		copy(peaks[place+1:], peaks[place:])
		peaks[place] = peak
	}
	return peaks
}

// Spectrum returns the generalized power spectrum. The rate is in Hz, or 0 if unknown.
// The errors are those of [Estimator.Values]. The kernel sees only distances, so it is
// one-sided even for I/Q; its peaks have their signs, and [Noise.Unfold] gives both sides.
//
// V tends to a constant, not to 0, so its mean over the lags from 1 is taken off.
// It is then tapered, and any power that comes out negative is raised to 0.
func (e *Estimator) Spectrum(rate float64) (Spectrum, error) {
	v, err := e.Values()
	if err != nil {
		return Spectrum{}, err
	}
	mean := stat.Mean(v[1:], nil)
	for m := range v {
		v[m] = (v[m] - mean) * bohman(float64(m)/float64(len(v)))
	}
	s := e.transform(v, rate)
	for i, power := range s.Power {
		s.Power[i] = max(power, 0)
	}
	samples := min(float64(e.history.finite()), cmp.Or(float64(e.config.Window), 2*e.config.Memory, math.Inf(1)))
	s.scatter = generalizedScatter(len(v)-1, samples)
	if e.linear == nil {
		return s, nil
	}
	if e.linearSpectrum, err = e.linear.Spectrum(rate); err == nil {
		s.linear = &e.linearSpectrum
	}
	return s, nil
}

// RawSpectrum is like [Estimator.Spectrum] but transforms V as it stands. It has
// a large line at 0, whose side lobes reach every frequency and go negative.
func (e *Estimator) RawSpectrum(rate float64) (Spectrum, error) {
	v, err := e.Values()
	if err != nil {
		return Spectrum{}, err
	}
	return e.transform(v, rate), nil
}

// bohman is the lag window, for t from 0 to 1. Of the windows whose transform
// is nowhere negative it blurs least, and its side lobes are 0.5 % of a peak.
func bohman(t float64) float64 {
	sin, cos := math.Sincos(math.Pi * t)
	return (1-t)*cos + sin/math.Pi
}

// gridLen returns the length of the transforms for so many lags: a power of two
// that puts several points on every peak, for the parabola to fit.
func gridLen(lags int) int { return max(256, 1<<bits.Len(uint(4*lags-1))) }

// gridStep returns the spacing of the frequencies of an n-point transform.
func gridStep(rate float64, n int) float64 { return cmp.Or(rate, 1) / float64(n) }

// fft transforms x in place. Its length is a power of two. These routines are
// faster than fourier.FFT, even for real input, and need no other memory.
func fft(x []complex128) {
	if bits.TrailingZeros(uint(len(x)))%2 == 0 {
		fourier.CoefficientsRadix4(x)
	} else {
		fourier.CoefficientsRadix2(x)
	}
}

// transform returns the sum over m of v[|m|] exp(-j 2π f m).
func (e *Estimator) transform(v []float64, rate float64) Spectrum {
	clear(e.grid)
	for m, value := range v {
		e.grid[m] = complex(value, 0)
	}
	fft(e.grid)
	for i := range e.power {
		e.power[i] = 2*real(e.grid[i]) - v[0]
	}
	return Spectrum{Power: e.power, Step: gridStep(rate, len(e.grid))}
}
