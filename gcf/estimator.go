package gcf

import "github.com/deconv/deconv/internal/vec"

// minPairs is the total weight below which a lag counts as having no pairs.
const minPairs = 1e-6

// A tally is the numerator and denominator of V at one lag.
type tally struct{ kernel, pairs float64 }

func (t tally) plus(u tally) tally     { return tally{t.kernel + u.kernel, t.pairs + u.pairs} }
func (t tally) times(by float64) tally { return tally{by * t.kernel, by * t.pairs} }

// An accumulator keeps the tallies of a history. A pair belongs to the block of
// its later sample, and blocks lie at fixed places in the stream. A block's work is
// spread over the samples of the next.
type accumulator interface {
	// advance does the work that the samples before number earned pay for.
	advance(earned int64)
	// read sets dst[1:] to the tallies now. It changes no later result.
	read(dst []tally)
	reset()
}

// An Estimator keeps a running estimate of the GCF, within 1e-5 of its definition.
//
// For real samples from a few hundred lags up, and for I/Q from a few thousand,
// it works by FFTs, and the cost of a sample hardly grows with the lags. The work
// is spread over the samples, so a short write is always quick. A reading costs as
// much as writing a few times as many samples as there are lags.
type Estimator struct {
	config   Config
	history  history
	follower follower
	sums     accumulator

	// linear is the ordinary spectrum of the samples with their spikes clipped. It
	// shows which lines are the signal's own and, for I/Q, on which side of 0 they lie.
	// It is nil with Config.ValuesOnly.
	linear         *Periodogram
	linearSpectrum Spectrum

	tallies []tally
	values  []float64
	grid    []complex128 // for the FFT
	power   []float64
}

// NewEstimator returns an estimator that has seen no samples. [Config.Bytes] gives
// its memory.
func NewEstimator(config Config) (*Estimator, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	history, err := newHistory(config.frameLen(), config.historyLen())
	if err != nil {
		return nil, err
	}
	lags := config.maxLag()
	e := &Estimator{
		config:  config,
		history: history,
		tallies: make([]tally, lags+1),
		values:  make([]float64, lags+1),
		grid:    make([]complex128, gridLen(lags)),
		power:   make([]float64, gridLen(lags)/2+1),
	}
	if !config.ValuesOnly {
		if e.linear, err = newClippedPeriodogram(config); err != nil {
			return nil, err
		}
	}
	e.follower = newFollower(config, &e.history)
	if config.transformLen() == 0 {
		e.sums = newShortBlocks(config, &e.history, &e.follower.schedule)
	} else {
		e.sums = newLongBlocks(config, &e.history, &e.follower.schedule)
	}
	return e, nil
}

// historyLen returns the number of samples that an estimator holds: those that a pair
// or the window spans, and those whose work is still to be done.
func (c Config) historyLen() int {
	return max(c.maxLag(), c.Window) + WarmUp + 2*c.blockLen() + blockLen
}

// Reset forgets every sample, and a bandwidth that was found from them.
func (e *Estimator) Reset() {
	e.history.reset()
	e.follower.reset()
	e.sums.reset()
	if e.linear != nil {
		e.linear.Reset()
	}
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

// Bandwidth returns the h of the latest samples. It is 0 if none was given and the
// signal has been constant.
func (e *Estimator) Bandwidth() float64 { return e.follower.present() }

// LevelChanges returns how often the signal's level has changed so far that the
// bandwidth followed it. It is 0 if a bandwidth was given.
func (e *Estimator) LevelChanges() int { return e.follower.changes }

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
	if e.linear != nil {
		e.linear.write(src)
	}
	h := &e.history
	for len(src) > 0 {
		src = h.take(src, blockLen-int(h.count&(blockLen-1)))
		e.follower.update()
		if !e.follower.warmingUp() {
			e.sums.advance(e.earned())
		}
	}
}

// earned returns the number of samples whose work is due. The warm-up's must wait for
// the bandwidth. After it, each sample pays for two until none is left waiting.
func (e *Estimator) earned() int64 {
	h := &e.history
	if e.config.Bandwidth != 0 || !h.varied() {
		return h.count
	}
	return min(h.count, h.variedAt+2*(h.count-e.follower.warmUpEnd()))
}

// WriteIQ is [Estimator.Write] for I/Q samples.
func (e *Estimator) WriteIQ(src []complex64) error {
	if !e.config.Complex {
		return errNotComplex
	}
	return e.Write(vec.Floats(src))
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
	e.follower.prepareReading()
	e.sums.read(e.tallies[:lags+1])
	v := e.values[:lags+1]
	v[0] = 1
	for lag := 1; lag <= lags; lag++ {
		t := e.tallies[lag]
		if t.pairs < minPairs {
			return nil, ErrNoPairs
		}
		v[lag] = min(max(t.kernel/t.pairs, 0), 1)
	}
	return v, nil
}
