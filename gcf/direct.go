package gcf

import "github.com/deconv/deconv/internal/vec"

const (
	// blockLen is the number of pairs summed in float32 before the sum joins a
	// float64 total. A block, its partners and its weights fit the first-level cache.
	blockLen = 1024

	// minWeight is where forgetting rounds a weight to 0, well clear of denormals.
	minWeight = 0x1p-50
)

// A directSum evaluates the kernel for every pair.
type directSum struct {
	history  *history
	schedule *schedule
	weights  []float32 // of the pairs of a block, oldest first
	decay    []float64 // decay[n] is what n more samples do to a weight
	mass     []float64 // mass[n] is the sum of the last n weights
}

func newDirectSum(config Config, h *history, s *schedule) directSum {
	d := directSum{h, s, make([]float32, blockLen), make([]float64, blockLen+1), make([]float64, blockLen+1)}
	for age := range d.decay {
		d.decay[age], d.mass[age] = config.decay(age), config.mass(age)
	}
	for age := range d.weights {
		d.weights[blockLen-1-age] = config.weight(age)
	}
	return d
}

// extend adds to t the pairs at a lag whose later sample is in [from, to). It
// counts them one by one if they may reach back to the bad sample lastBad.
func (d *directSum) extend(t tally, lag int, from, to, lastBad int64) tally {
	h := d.history
	for from = max(from, int64(lag)); from < to; from = from | (blockLen - 1) + 1 {
		n, scale := int(min(to-from, blockLen-from&(blockLen-1))), kernelScale(*d.schedule.of(from))
		at, weights := h.index(from), d.weights[blockLen-n:]
		pairs := d.mass[n]
		if lastBad >= from-int64(lag) {
			pairs = vec.GaussSum(h.x[:1], at, lag, weights, 0)
		}
		t = t.times(d.decay[n]).plus(tally{d.kernelSum(at, lag, weights, scale), pairs})
	}
	return t
}

// kernelSum returns the weighted sum of the kernel over the pairs at a lag, from an index of the history on.
func (d *directSum) kernelSum(at, lag int, weights []float32, scale float32) float64 {
	if forgets := weights[0] != 1; !forgets {
		if sum, ok := vec.PlainGaussSum(d.history.x, at, lag, len(weights), scale); ok {
			return float64(float32(sum)) // A total then takes it in and out exactly.
		}
	}
	return vec.GaussSum(d.history.x, at, lag, weights, scale)
}

// kernelScale returns the scale of the kernel for a history's values.
func kernelScale(bandwidth float64) float32 { return vec.GaussScale(bandwidth * historyGain) }

// shortBlocks is the accumulator for few lags and for long vectors. It takes
// direct sums, a block at a time. A reading costs as much as a block or two.
type shortBlocks struct {
	directSum
	window  int
	totals  []tally // for each lag, over the blocks before sample done
	done    int64
	nextLag int   // The lags before it have the block from done on too. It is 0 until that block is begun.
	lastBad int64 // the latest sample that is not finite, up to the end of that block
}

func newShortBlocks(config Config, h *history, s *schedule) *shortBlocks {
	return &shortBlocks{directSum: newDirectSum(config, h, s), window: config.Window, totals: make([]tally, config.maxLag()+1), lastBad: -1}
}

func (b *shortBlocks) reset() {
	clear(b.totals)
	b.done, b.nextLag, b.lastBad = 0, 0, -1
}

func (b *shortBlocks) advance(earned int64) {
	for b.done+2*blockLen <= earned {
		b.addLags(len(b.totals))
	}
	if since := earned - (b.done + blockLen); since >= 0 {
		b.addLags(1 + int(since*int64(len(b.totals)-1)/blockLen))
	}
}

// addLags brings the next block into the totals of the lags before end. With a window
// it also takes one out, by computing the very sum that once went in, so no error builds up.
func (b *shortBlocks) addLags(end int) {
	blockEnd := b.done + blockLen
	if b.nextLag == 0 {
		b.nextLag, b.lastBad = 1, max(b.lastBad, b.history.lastBadIn(b.done, blockEnd))
	}
	for ; b.nextLag < end; b.nextLag++ {
		lag := b.nextLag
		start := b.totalsStart(lag)
		if start >= b.done && b.window != 0 {
			continue // The window holds no whole block of this lag's pairs.
		}
		total := b.extend(b.totals[lag], lag, b.done, blockEnd, b.lastBad)
		if b.window != 0 {
			total = total.plus(b.extend(tally{}, lag, start, start+blockLen, b.lastBad).times(-1))
		}
		b.totals[lag] = total
	}
	if b.nextLag == len(b.totals) {
		b.done, b.nextLag = blockEnd, 0
	}
}

// totalsStart returns the first sample of the blocks in a lag's total. With a
// window, those are the blocks that stay wholly inside it until the next is added.
func (b *shortBlocks) totalsStart(lag int) int64 {
	if b.window == 0 {
		return 0
	}
	return b.done + blockLen - int64((b.window-lag)&^(blockLen-1))
}

func (b *shortBlocks) read(dst []tally) {
	if b.nextLag > 0 {
		b.addLags(len(b.totals))
	}
	now, lastBad := b.history.count, b.history.lastBad
	for lag := 1; lag < len(dst); lag++ {
		total, from := b.totals[lag], b.done
		if b.window != 0 {
			if oldest, start := now-int64(b.window-lag), b.totalsStart(lag); start >= b.done || start < oldest {
				total, from = tally{}, oldest
			} else {
				total = b.extend(total, lag, oldest, start, lastBad)
			}
		}
		dst[lag] = b.extend(total, lag, from, now, lastBad)
	}
}
