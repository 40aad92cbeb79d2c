package gcf

import "github.com/deconv/deconv/internal/vec"

// transformLen returns the length of the transforms of long blocks, or 0 if the
// direct sum is as fast. A longer one wastes less on the lags before each block,
// but leaves the cache, and makes a reading dearer.
func (c Config) transformLen() int {
	const shortest, longest = 4 * blockLen, 2 * MaxLags
	if n := c.frameLen(); n > len(fewestLags) || c.maxLag() < fewestLags[n-1] {
		return 0
	}
	return min(max(vec.FFTLen(3*c.maxLag()), shortest), longest)
}

// blockLen returns the number of samples in the accumulator's blocks.
func (c Config) blockLen() int { return max(c.transformLen()-c.maxLag(), blockLen) &^ (blockLen - 1) }

// longBlocks is the accumulator for many lags. Its blocks are a few times as long
// as the lags, and each is a [job] that is done bit by bit while the next one
// arrives. A reading finishes that job, and does others for the ends of the stream.
type longBlocks struct {
	job
	length int64 // of a block

	// The blocks before number started have had their job started. The totals
	// hold those from number kept on, but for the last.
	kept, started int64
	totals        []tally
	ring          []tally // the sums of the latest blocks: enough for the window, or one
	piece         []tally // scratch for a reading
}

func newLongBlocks(config Config, h *history, s *schedule) *longBlocks {
	length, lags := config.blockLen(), config.maxLag()
	return &longBlocks{
		job:    newJob(config, h, s),
		length: int64(length),
		totals: make([]tally, lags+1),
		ring:   make([]tally, (config.Window/length+1)*(lags+1)),
		piece:  make([]tally, lags+1),
	}
}

func (b *longBlocks) reset() {
	clear(b.totals)
	b.kept, b.started, b.stage = 0, 0, finished
}

// sumsOf returns the place of a block's sums.
func (b *longBlocks) sumsOf(block int64) []tally {
	n := len(b.totals)
	return b.ring[int(block%int64(len(b.ring)/n))*n:][:n]
}

// oldest returns the first sample in the window that ends at now, and the first
// block that has no pair outside it.
func (b *longBlocks) oldest(now int64) (sample, block int64) {
	sample = now - int64(b.config.Window)
	if b.config.Window == 0 || sample <= 0 {
		return 0, 0
	}
	return sample, (sample + int64(b.config.maxLag()) + b.length - 1) / b.length
}

func (b *longBlocks) advance(earned int64) {
	for (b.started+1)*b.length <= earned {
		b.closeBlock()
		from := b.started * b.length
		if b.kept <= b.started {
			b.start(b.sumsOf(b.started), 0, from, from+b.length)
		}
		b.started++
	}
	b.workUntil(float64(earned-b.started*b.length) / float64(b.length))
}

// closeBlock brings the latest block into the totals, and takes out those that
// the window has left. They are the very sums that went in, so no error builds up.
func (b *longBlocks) closeBlock() {
	b.finish()
	_, first := b.oldest((b.started + 1) * b.length)
	b.gather(b.totals, first)
	b.kept = first
}

// gather sets dst to the sums of the started blocks, from number first on.
func (b *longBlocks) gather(dst []tally, first int64) {
	if first >= b.started {
		clear(dst)
		return
	}
	copy(dst, b.totals)
	for block := b.kept; block < first; block++ {
		mix(dst, 1, b.sumsOf(block), -1)
	}
	mix(dst, b.config.decay(int(b.length)), b.sumsOf(b.started-1), 1)
}

func (b *longBlocks) read(dst []tally) {
	b.finish()
	oldest, first := b.oldest(b.history.count)
	b.gather(dst, first)
	from := oldest
	if first < b.started {
		b.addPieces(dst, oldest, oldest, first*b.length)
		from = b.started * b.length
	}
	b.addPieces(dst, oldest, from, b.history.count)
}

// addPieces adds the pairs with no sample before oldest, and the later one in [from, to).
func (b *longBlocks) addPieces(dst []tally, oldest, from, to int64) {
	for from < to {
		n := min(to-from, b.length-from%b.length)
		b.start(b.piece[:len(dst)], oldest, from, from+n)
		b.finish()
		mix(dst, b.config.decay(int(n)), b.piece, 1)
		from += n
	}
}

// mix sets dst to a*dst + b*x.
func mix(dst []tally, a float64, x []tally, b float64) {
	for lag, t := range x[:len(dst)] {
		dst[lag] = dst[lag].times(a).plus(t.times(b))
	}
}
