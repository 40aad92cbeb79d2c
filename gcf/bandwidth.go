package gcf

import "cmp"

// WarmUp is the number of samples from which an [Estimator] finds its bandwidth.
// That many fix an interquartile range to about 1 %. Until they have all come,
// each reading uses the samples so far.
const WarmUp = 8192

const (
	// levelTolerance is the factor by which the signal's spread may differ from the
	// bandwidth before the bandwidth follows. Within it, a tone stays easy to see.
	levelTolerance = 3

	// roughSamples give a spread to about 15 %, which is enough to suspect a change.
	roughSamples = 64
)

// A schedule holds the bandwidth of each of the latest blocks. A pair takes that of
// the block which holds its later sample.
type schedule struct {
	blockLen int64
	ring     []float64
}

// of returns the place of the bandwidth for a sample.
func (s *schedule) of(sample int64) *float64 { return &s.ring[sample/s.blockLen%int64(len(s.ring))] }

func (s *schedule) setAll(bandwidth float64) {
	for i := range s.ring {
		s.ring[i] = bandwidth
	}
}

// A follower chooses the bandwidth. Unless one was stated, it takes the spread of the
// warm-up, and takes a new one whenever the signal's level changes. Each part of a stream
// thus counts at its own level, and a quiet start cannot hide what comes after it.
type follower struct {
	schedule
	history *history
	pool    pool
	stated  float64
	span    int64 // the samples from which a new spread is taken

	bandwidth float64 // 0 until the warm-up ends
	settledAt int64   // until this sample, the span still holds samples from before a change
	changes   int
}

func newFollower(config Config, h *history) follower {
	blockLen := config.blockLen()
	f := follower{
		schedule: schedule{int64(blockLen), make([]float64, len(h.x[0])/blockLen+3)},
		history:  h, pool: newPool(WarmUp * len(h.x)),
		stated: config.Bandwidth, span: int64(max(WarmUp, config.maxLag())),
	}
	f.reset()
	return f
}

func (f *follower) reset() {
	f.bandwidth, f.settledAt, f.changes = f.stated, 0, 0
	f.setAll(cmp.Or(f.stated, 1)) // Any bandwidth gives a constant lead-in the same sums.
}

// warmingUp reports whether the signal has begun to vary, and has no bandwidth yet.
func (f *follower) warmingUp() bool { return f.bandwidth == 0 && f.history.varied() }

func (f *follower) warmUpEnd() int64 { return f.history.variedAt - 1 + WarmUp }

// present returns the bandwidth of the latest samples, or 0 if there is none.
func (f *follower) present() float64 {
	if !f.warmingUp() {
		return f.bandwidth
	}
	// The last sample of the constant lead-in counts too, so the spread is never 0.
	h := f.history
	from, to := h.index(h.variedAt), h.index(min(h.count, f.warmUpEnd()))
	f.pool.reset()
	for d, x := range h.x {
		f.pool.add(h.first[d:d+1], 1)
		f.pool.add(x[from:to], WarmUp)
		f.pool.centre()
	}
	return f.pool.spread()
}

// prepareReading gives the samples of an unfinished warm-up their bandwidth so far.
func (f *follower) prepareReading() {
	if f.warmingUp() {
		f.setAll(f.present())
	}
}

// update takes note of new samples. It must be called at the end of every block.
func (f *follower) update() {
	now := f.history.count
	if f.warmingUp() && now >= f.warmUpEnd() {
		f.bandwidth = f.present()
		f.setAll(f.bandwidth)
	}
	if f.stated != 0 || f.bandwidth == 0 || now%f.blockLen != 0 {
		return
	}
	settling := now < f.settledAt+f.blockLen
	if settling || isFar(f.recentSpread(roughSamples), f.bandwidth) {
		switch spread := f.recentSpread(WarmUp); {
		case settling:
			f.bandwidth = cmp.Or(spread, f.bandwidth)
		case isFar(spread, f.bandwidth):
			f.bandwidth, f.settledAt = spread, now+f.span
			f.changes++
		}
	}
	*f.of(now - 1), *f.of(now) = f.bandwidth, f.bandwidth
}

// recentSpread returns the spread of the span, from at most so many of its samples.
func (f *follower) recentSpread(samples int) float64 {
	h := f.history
	return f.pool.spreadOf(h, max(h.count-f.span, h.variedAt), h.count, samples)
}

// isFar reports whether a spread is at another level than an earlier one. That of silence, 0, is not.
func isFar(spread, earlier float64) bool {
	return spread > 0 && max(spread/earlier, earlier/spread) > levelTolerance
}
