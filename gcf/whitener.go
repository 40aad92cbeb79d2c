package gcf

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

const (
	// whitenerOrder is enough for a slope and a few resonances. A spike comes out
	// longer by as many samples.
	whitenerOrder = 8

	// leastReflection is 4 standard errors of a reflection coefficient, times the
	// root of the number of samples. One under it is 0, so white noise passes as it is.
	leastReflection = 4 * 1.65

	// mostReflection bounds the depth of a stage's notch, at 60 dB.
	mostReflection = 0.999

	// clipInMedians is 3 standard deviations of a Gaussian, over its median magnitude.
	clipInMedians = 4.5

	// levelSamples of each [WarmUp] give the level, to about 7 %.
	levelSamples = 256
)

// A Whitener flattens the spectrum of a stream's noise on its way to an
// [Estimator]. Strong coloured noise would set the bandwidth, and the kernel would
// spread it over every frequency.
//
// It is a prediction-error filter, the same for every coordinate. It holds back
// the first [WarmUp] samples after any constant lead-in, fits itself to their noise,
// whatever spikes and tones they hold. It stays fixed until the level changes threefold.
// A sample that is lost or not
// finite comes out as NaN, as may the next eight.
type Whitener struct {
	history history
	next    func([]float32) error
	err     error

	fitted  bool
	level   float64 // the spread of the samples that it was fitted to
	settled bool    // those were all at that level
	pool    pool
	taps    []float64 // newest sample first
	centre  []float64 // of each coordinate
	done    int64     // samples passed on

	welch                      *Periodogram
	noise                      Noise
	forward, backward, scratch []float64
	out                        []float32
}

// NewWhitener returns a whitener for a config's frames, which writes to next.
func NewWhitener(config Config, next func([]float32) error) (*Whitener, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	frameLen := config.frameLen()
	history, err := newHistory(frameLen, WarmUp+2*blockLen)
	if err != nil {
		return nil, err
	}
	welch, err := NewPeriodogram(Config{})
	if err != nil {
		return nil, err
	}
	n, bins := (WarmUp+1)*frameLen, len(welch.power)
	return &Whitener{
		history: history, next: next,
		pool: newPool(levelSamples * frameLen), welch: welch, noise: Noise{floor: Spectrum{Power: make([]float64, bins)}, scratch: make([]float64, bins)},
		taps: append(make([]float64, 0, whitenerOrder+1), 1), centre: make([]float64, frameLen),
		forward: make([]float64, 0, n), backward: make([]float64, n), scratch: make([]float64, 0, n),
		out: make([]float32, blockLen*frameLen),
	}, nil
}

// Samples returns the number of samples written, finite or not.
func (w *Whitener) Samples() int64 { return w.history.count - w.history.gaps }

// Skipped returns the number of samples that held a NaN or an infinity.
func (w *Whitener) Skipped() int64 { return w.history.skipped - w.history.gaps }

// Write takes interleaved frames. It fails if the last one is incomplete, or next has failed.
func (w *Whitener) Write(src []float32) error {
	if len(src)%len(w.centre) != 0 {
		return errPartialFrame
	}
	w.write(src)
	return w.err
}

// Gap tells of n samples lost before the next write. At most [MaxLags] are passed on.
func (w *Whitener) Gap(n int64) { w.history.fillGap(min(n, MaxLags), w.write) }

// Flush ends the warm-up early, for a stream that ends within it.
func (w *Whitener) Flush() error {
	if !w.fitted && w.history.varied() {
		w.fitFirst()
		w.pass(w.history.count)
	}
	return w.err
}

func (w *Whitener) write(src []float32) {
	h := &w.history
	for len(src) > 0 {
		src = h.take(src, blockLen-int(h.count%blockLen))
		if !w.fitted {
			for d, first := range h.first {
				w.centre[d] = float64(first)
			}
			if h.varied() {
				w.pass(h.variedAt)
				if h.count < h.variedAt+WarmUp {
					continue
				}
				w.fitFirst()
			}
		}
		w.pass(h.count)
		if h.count%WarmUp == 0 && w.fitted {
			w.follow(h.count-WarmUp, h.count)
		}
	}
}

// fitFirst fits the filter to the warm-up.
func (w *Whitener) fitFirst() {
	h := &w.history
	from, to := h.variedAt, min(h.count, h.variedAt+WarmUp)
	w.fitted, w.settled, w.level = true, true, w.spread(from, to)
	w.fit(from, to)
}

// follow fits the filter afresh to samples whose level has changed, as their noise is then
// another. Some of them may be from before the change, so the next ones get a fit too.
func (w *Whitener) follow(from, to int64) {
	spread := w.spread(from, to)
	if changed := isFar(spread, w.level); spread > 0 && (changed || !w.settled) {
		w.settled, w.level = !changed, spread
		w.fit(from, to)
	}
}

func (w *Whitener) spread(from, to int64) float64 {
	return w.pool.spreadOf(&w.history, from, to, levelSamples)
}

// pass filters the samples up to end, and writes them on.
func (w *Whitener) pass(end int64) {
	h, frameLen := &w.history, len(w.centre)
	for w.done < end && w.err == nil {
		n, at := int(min(end-w.done, blockLen)), h.index(w.done)
		for d, x := range h.x {
			for i := range n {
				var sum float64
				for age, tap := range w.taps[:min(int64(len(w.taps)), w.done+int64(i)+1)] {
					sum += tap * (float64(x[at+i-age]) - w.centre[d])
				}
				w.out[i*frameLen+d] = float32(sum / historyGain)
			}
		}
		w.done, w.err = w.done+int64(n), w.next(w.out[:n*frameLen])
	}
}

// fit follows Kleiner, Martin and Thomson's robust spectrum. A first filter makes
// the spikes stand out, so that they can be clipped. It also notches any strong
// tone, so the second is fitted to the floor of the spectrum alone.
func (w *Whitener) fit(from, to int64) {
	clear(w.taps[1:])
	w.taps = w.taps[:1]
	residual := w.burg(from, to)
	if len(w.taps) == 1 {
		return
	}
	square, _ := w.median(len(residual), func(i int) float64 { return residual[i] * residual[i] })
	w.welch.Reset()
	for _, v := range residual {
		w.out[0] = float32(min(max(v/math.Sqrt(square), -clipInMedians), clipInMedians))
		w.welch.write(w.out[:1])
	}
	s, err := w.welch.Spectrum(0)
	if err != nil {
		return
	}
	for i := range s.Power {
		var response complex128
		for age, tap := range w.taps {
			response += cmplx.Rect(tap, 2*math.Pi*s.Frequency(i)*float64(age))
		}
		s.Power[i] /= vec.Power(response)
	}
	w.noise.Fit(s)
	w.levinson(w.noise.floor)
}

// burg sets the taps by Burg's lattice method, with robust correlations, and
// returns what they make of the samples in [from, to).
func (w *Whitener) burg(from, to int64) []float64 {
	h := &w.history
	f := w.forward[:0]
	for d, x := range h.x {
		x = x[h.index(from):h.index(to)]
		w.centre[d], _ = w.median(len(x), func(i int) float64 { return float64(x[i]) })
		f = append(f, math.NaN()) // which keeps the coordinates apart
		for _, v := range x {
			f = append(f, float64(v)-w.centre[d])
		}
	}
	b := w.backward[:copy(w.backward, f)]
	for order := 1; order <= whitenerOrder && len(f) > 1; order++ {
		f, b = f[1:], b[:len(b)-1]
		if k := w.correlation(f, b); k != 0 {
			for i := range f {
				f[i], b[i] = f[i]-k*b[i], b[i]-k*f[i]
			}
			w.reflect(order, k)
		}
	}
	return f
}

// levinson sets the taps from a one-sided spectrum.
func (w *Whitener) levinson(s Spectrum) {
	var r [whitenerOrder + 1]float64
	s.Power[0] /= 2
	s.Power[len(s.Power)-1] /= 2
	for lag := range r {
		for i, power := range s.Power {
			r[lag] += power * math.Cos(2*math.Pi*s.Frequency(i)*float64(lag))
		}
	}
	clear(w.taps[1:])
	w.taps = w.taps[:1]
	for order, left := 1, r[0]; order <= whitenerOrder; order++ {
		var k float64
		for age, tap := range w.taps {
			k += tap * r[order-age] / left
		}
		if !(math.Abs(k) < 1) { // Rounding has left nothing to predict.
			return
		}
		w.reflect(order, k)
		left *= 1 - k*k
	}
}

// reflect adds a stage of the lattice to the taps.
func (w *Whitener) reflect(order int, k float64) {
	w.taps = w.taps[:order+1]
	for i, j := 0, order; i <= j; i, j = i+1, j-1 {
		w.taps[i], w.taps[j] = w.taps[i]-k*w.taps[j], w.taps[j]-k*w.taps[i]
	}
}

// correlation is Gnanadesikan and Kettenring's: it compares the spreads of a sum
// and a difference. It is 0 if it may be chance.
func (w *Whitener) correlation(a, b []float64) float64 {
	sum, n := w.median(len(a), func(i int) float64 { return (a[i] + b[i]) * (a[i] + b[i]) })
	difference, _ := w.median(len(a), func(i int) float64 { return (a[i] - b[i]) * (a[i] - b[i]) })
	k := (sum - difference) / (sum + difference)
	if !(math.Abs(k)*math.Sqrt(float64(n)) > leastReflection) {
		return 0
	}
	return min(max(k, -mostReflection), mostReflection)
}

// median returns that of those of n values that are not NaN, and their number.
func (w *Whitener) median(n int, value func(i int) float64) (float64, int) {
	values := w.scratch[:0]
	for i := range n {
		if v := value(i); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	return selectQuantile(values, 0.5), len(values)
}
