package gcf

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

const (
	// blockLen is the number of pairs summed in float32 before the sum joins a
	// float64 total. A block, its partners and its weights fit the first-level cache.
	blockLen = 1024

	// minWeight is where forgetting rounds a weight to 0, well clear of denormals.
	minWeight = 0x1p-50

	// minPairs is the total weight below which a lag counts as having no pairs.
	minPairs = 1e-6
)

// A tally is the numerator and denominator of V at one lag.
type tally struct{ kernel, pairs float64 }

// An Estimator keeps a running estimate of the GCF.
//
// A pair belongs to the block of its later sample. Each block, once complete,
// joins the totals. A reading adds the pairs that the totals lack, and keeps
// nothing, so it costs about as much as writing a block or two.
type Estimator struct {
	config  Config
	history history
	pool    pool
	survey  survey

	bandwidth float64 // 0 until the warm-up ends
	totals    []tally // for each lag, over the blocks before sample done
	done      int64

	weights []float32 // of the pairs of a block, oldest first
	decay   []float64 // decay[n] is what n more samples do to a weight
	mass    []float64 // mass[n] is the sum of the last n weights

	values []float64
	grid   []complex128 // for the FFT
	power  []float64
}

// NewEstimator returns an estimator that has seen no samples. Its memory is in
// proportion to the lags plus the window.
func NewEstimator(config Config) (*Estimator, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	lags, frameLen := config.maxLag(), config.frameLen()
	history, err := newHistory(frameLen, max(lags, config.Window)+WarmUp+2*blockLen)
	if err != nil {
		return nil, err
	}
	e := &Estimator{
		config:    config,
		history:   history,
		pool:      pool{values: make([]float64, 0, WarmUp*frameLen)},
		survey:    newSurvey(frameLen),
		bandwidth: config.Bandwidth,
		totals:    make([]tally, lags+1),
		weights:   make([]float32, blockLen),
		decay:     make([]float64, blockLen+1),
		mass:      make([]float64, blockLen+1),
		values:    make([]float64, lags+1),
		grid:      make([]complex128, gridLen(lags)),
		power:     make([]float64, gridLen(lags)/2+1),
	}
	for age := range e.decay {
		e.decay[age] = config.decay(age)
	}
	for age, weight := range e.decay[:blockLen] {
		if weight >= minWeight {
			e.weights[blockLen-1-age] = float32(weight)
		}
		e.mass[age+1] = e.mass[age] + weight
	}
	return e, nil
}

// decay returns the weight of something that is age samples old.
func (c Config) decay(age int) float64 {
	if c.Memory == 0 {
		return 1
	}
	return math.Exp(-float64(age) / c.Memory)
}

// Reset forgets every sample, and a bandwidth that was found from them.
func (e *Estimator) Reset() {
	e.history.reset()
	e.survey.reset()
	clear(e.totals)
	e.bandwidth, e.done = e.config.Bandwidth, 0
}

// Samples returns the number of samples written, finite or not.
func (e *Estimator) Samples() int64 { return e.history.count - e.history.gaps }

// Skipped returns the number of samples that held a NaN or an infinity. They
// keep their place in time, but are in no pair.
func (e *Estimator) Skipped() int64 { return e.history.skipped - e.history.gaps }

// Lags returns the largest lag that a reading would have now, or 0 if there are
// too few samples for one.
func (e *Estimator) Lags() int {
	lags, _ := e.config.lagsFor(e.history.finite())
	return lags
}

// Bandwidth returns the h that a reading would use now. It is 0 if none was
// given and the signal has been constant.
func (e *Estimator) Bandwidth() float64 {
	if e.warmingUp() {
		return e.warmUpSpread()
	}
	return e.bandwidth
}

// warmingUp reports whether blocks must wait for the bandwidth. Those of a
// constant lead-in need not, since every bandwidth gives them the same sums.
func (e *Estimator) warmingUp() bool { return e.bandwidth == 0 && e.history.varied() }

// Write takes interleaved frames. It fails only if the last one is incomplete,
// and then takes none.
func (e *Estimator) Write(src []float32) error {
	if len(src)%e.config.frameLen() != 0 {
		return errPartialFrame
	}
	e.write(src)
	return nil
}

// Gap tells of n samples lost before the next write, so that the pairs across
// them keep their true lags. No pair spans a gap as long as the largest lag, and
// any longer one counts as that long towards a window or a memory.
func (e *Estimator) Gap(n int64) { e.history.fillGap(min(n, int64(e.config.maxLag())), e.write) }

func (e *Estimator) write(src []float32) {
	h := &e.history
	for len(src) > 0 {
		src = h.take(src, blockLen-int(h.count&(blockLen-1)))
		e.survey.update(h)
		if e.warmingUp() && h.count >= e.warmUpEnd() {
			e.bandwidth = e.warmUpSpread()
		}
		for !e.warmingUp() && e.done+blockLen <= h.count {
			e.addBlock()
		}
	}
}

// WriteIQ is [Estimator.Write] for I/Q samples.
func (e *Estimator) WriteIQ(src []complex64) error {
	if !e.config.Complex {
		return errNotComplex
	}
	return e.Write(vec.Floats(src))
}

// addBlock brings the next block into the totals. With a window it also takes
// one out, by computing the very sum that once went in, so no error builds up.
func (e *Estimator) addBlock() {
	scale := kernelScale(e.bandwidth)
	end := e.done + blockLen
	for lag := 1; lag < len(e.totals) && int64(lag) < end; lag++ {
		start := e.totalsStart(lag)
		if start >= e.done && e.config.Window != 0 {
			break // The window holds no whole block of this lag's pairs.
		}
		total := e.extend(e.totals[lag], lag, e.done, end, scale)
		if e.config.Window != 0 {
			old := e.extend(tally{}, lag, start, start+blockLen, scale)
			total = tally{total.kernel - old.kernel, total.pairs - old.pairs}
		}
		e.totals[lag] = total
	}
	e.done = end
}

// totalsStart returns the first sample of the blocks in a lag's total. With a
// window, those are the blocks that stay wholly inside it until the next is added.
func (e *Estimator) totalsStart(lag int) int64 {
	if e.config.Window == 0 {
		return 0
	}
	return e.done + blockLen - int64((e.config.Window-lag)&^(blockLen-1))
}

// extend adds to t the pairs at a lag whose later sample is in [from, to).
func (e *Estimator) extend(t tally, lag int, from, to int64, scale float32) tally {
	h := &e.history
	for from = max(from, int64(lag)); from < to; from += blockLen {
		n := int(min(to-from, blockLen))
		at, weights := h.index(from), e.weights[blockLen-n:]
		pairs := e.mass[n]
		if h.lastBad >= from-int64(lag) {
			pairs = vec.GaussSum(h.x[:1], at, lag, weights, 0)
		}
		t.kernel = t.kernel*e.decay[n] + vec.GaussSum(h.x, at, lag, weights, scale)
		t.pairs = t.pairs*e.decay[n] + pairs
	}
	return t
}

// kernelScale returns the scale of the kernel for a history's values.
func kernelScale(bandwidth float64) float32 {
	if bandwidth == 0 {
		return 0
	}
	return vec.GaussScale(bandwidth * historyGain)
}

// tally returns the sums over all the pairs at a lag that count now.
func (e *Estimator) tally(lag int, scale float32) tally {
	total, now := e.totals[lag], e.history.count
	if e.config.Window != 0 {
		oldest, start := now-int64(e.config.Window-lag), e.totalsStart(lag)
		if start >= e.done || start < oldest {
			return e.extend(tally{}, lag, oldest, now, scale)
		}
		total = e.extend(total, lag, oldest, start, scale)
	}
	return e.extend(total, lag, e.done, now, scale)
}

// Values returns V(0), which is 1, to V(lags). The slice is the estimator's own
// and is valid until the next reading. The error is [ErrTooShort], [ErrConstant]
// or [ErrNoPairs].
func (e *Estimator) Values() ([]float64, error) {
	lags, err := e.config.lagsFor(e.history.finite())
	if err != nil {
		return nil, err
	}
	if !e.history.varied() {
		return nil, ErrConstant
	}
	scale := kernelScale(e.Bandwidth())
	v := e.values[:lags+1]
	v[0] = 1
	for lag := 1; lag <= lags; lag++ {
		t := e.tally(lag, scale)
		if t.pairs < minPairs {
			return nil, ErrNoPairs
		}
		v[lag] = min(max(t.kernel/t.pairs, 0), 1)
	}
	return v, nil
}
