package detect

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/trellis"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

// A meter names the alphabet of the locked symbols, and measures them. It looks at 512
// after a lock, and ever more seldom while the looks agree. Bursts that are too short
// for a look are pooled.
type meter[T vec.Sample] struct {
	hint      constellation.Alphabet
	maxGap    int64
	insistent bool // a name is wanted, so that a look that fails is tried again on more symbols
	id        *constellation.Identifier[T]
	examiner  *trellis.Examiner // nil if the symbols may depend on each other

	pool   *ringbuf.Window[T] // the latest locked symbols
	pooled int64              // how many there have been
	run    int64              // how many of the last of them came with no break
	broken bool               // the lock has been lost since
	end    int64              // the place in the stream at which they end

	due, gap int64                  // the number pooled at the next look, and since the last
	seen     constellation.Alphabet // by the last look

	reading                 constellation.Reading
	pattern                 trellis.Pattern
	sigma                   float64 // the reading's noise on each axis, at the scale of the points and without spikes
	symbolErrors, bitErrors float64 // the shares that it would give
	correlation             float64 // of its neighbouring symbols
	presence                presence[T]

	aligned, points []complex64 // the reading's stretch at the scale of the alphabet, and its decisions
	contiguous      int         // how many of the last of those came with no break
	labels          [longLen]uint8
	gathered        [blockLen]T // a stretch without its dropouts
}

func newMeter[T vec.Sample](c Config, examiner *trellis.Examiner) *meter[T] {
	m := &meter[T]{
		hint: c.Hint, maxGap: int64(c.MaxGap), insistent: c.Labels != nil || c.Soft != nil || c.Hint != constellation.None,
		examiner: examiner, due: blockLen, aligned: make([]complex64, longLen), points: make([]complex64, 0, longLen),
	}
	// Both lengths are constants, and in range.
	m.id, _ = constellation.NewIdentifier[T](longLen)
	m.pool, _ = ringbuf.NewWindow[T](longLen + tailLen)
	return m
}

// write takes locked symbols, which end at a place in the stream.
func (m *meter[T]) write(y []T, end int64) {
	if m.broken {
		m.run, m.broken = 0, false
	}
	m.pool.Write(y)
	m.pooled += int64(len(y))
	m.run += int64(len(y))
	m.end = end
}

// interrupt says that the lock has been lost.
func (m *meter[T]) interrupt() {
	if m.broken {
		return
	}
	m.broken, m.reading.Current, m.gap = true, false, 0
	if m.run >= blockLen { // What comes next may be another signal, and is not pooled with this one.
		m.due = m.pooled + blockLen
	}
	m.due = min(m.due, m.pooled+blockLen)
}

// lookSoon brings the next look forward to the end of the next block.
func (m *meter[T]) lookSoon() { m.due = min(m.due, m.pooled) }

// last returns n of the latest symbols, but for a few at the very end.
func (m *meter[T]) last(n, but int) []T {
	all := m.pool.Samples()
	return all[len(all)-but-n : len(all)-but]
}

// routineLook identifies the last block, or a longer stretch if that fails where an alphabet
// is expected, and sets when to look again. Like every look, it returns the fit of the next symbol.
func (m *meter[T]) routineLook(labelling constellation.Alphabet) constellation.Fit {
	before, pattern := m.seen, m.pattern
	fit := m.look(blockLen, 0, constellation.None)
	isDue := m.pooled >= m.due
	wanted := m.insistent || m.reading.Alphabet != constellation.None
	if isDue && fit.Alphabet == constellation.None && m.run >= longLen && wanted {
		fit = m.longLook(longLen, 0)
	}
	// A look out of turn that finds a change is followed up too, or what it saw would stand until the next is due.
	changed := fit.Alphabet != before || m.pattern.Dependent != pattern.Dependent
	if changed {
		m.gap = 0
	}
	if isDue || changed {
		m.schedule(fit.Alphabet)
	}
	m.seen = fit.Alphabet
	if labelling != constellation.None && fit.Alphabet != labelling && fit.Alphabet != before {
		return constellation.Fit{} // It takes two looks in a row to change what the labels mean.
	}
	return fit
}

// schedule lengthens the gap to the next look, given the alphabet that this one found.
func (m *meter[T]) schedule(found constellation.Alphabet) {
	m.gap *= gapGrowth
	if m.reading.Current && m.bitErrors > worthwhileErrors || m.insistent && found == constellation.None {
		m.gap = min(m.gap, noisyGap)
	}
	m.gap = min(max(m.gap, blockLen), m.maxGap)
	m.due = m.pooled + m.gap
}

// lastLook identifies the end of the stream, if that was locked or nothing has been named.
func (m *meter[T]) lastLook(labelling constellation.Alphabet) constellation.Fit {
	// An equalizer may still be settling just after it locks.
	usable := max(m.run/2, min(m.run, 2*blockLen))
	switch {
	case m.reading.Alphabet == constellation.None && usable < blockLen:
		usable = m.pooled
	case usable < blockLen || m.broken && m.reading.Alphabet != constellation.None:
		return constellation.Fit{}
	}
	but := int(min(tailLen, usable/8))
	n := int(min(usable-int64(but), longLen))
	fit := m.longLook(n, but)
	if fit.Alphabet == constellation.None && n > blockLen {
		fit = m.look(blockLen, but, constellation.None)
	}
	if labelling != constellation.None && fit.Alphabet != labelling {
		return constellation.Fit{}
	}
	return fit
}

// longLook falls back on the hint, unless an alphabet has been borne out.
func (m *meter[T]) longLook(n, but int) constellation.Fit {
	fit := m.look(n, but, constellation.None)
	borneOut := m.reading.Alphabet != constellation.None && !m.reading.Assumed
	if fit.Alphabet == constellation.None && m.hint != constellation.None && !borneOut {
		fit = m.look(n, but, m.hint)
	}
	return fit
}

// look identifies n of the latest symbols, or assumes an alphabet, and takes a reading of them.
func (m *meter[T]) look(n, but int, assumed constellation.Alphabet) (fit constellation.Fit) {
	y, r := m.last(n, but), &m.reading
	unbroken := max(min(int64(n), m.run-int64(but)), 0)
	switch {
	case assumed != constellation.None:
		fit = m.id.Assume(y, assumed)
	case !hasDropout(y):
		fit = m.id.Identify(y)
	case n <= blockLen:
		y, unbroken = m.withoutDropouts(n), 0
		fit = m.id.Identify(y)
	}
	r.Current = false
	if fit.Alphabet == constellation.None {
		return fit
	}
	aligned := m.aligned[:len(y)]
	constellation.Align(aligned, y, fit)
	if fit.Alphabet != r.Alphabet && assumed == constellation.None && (partlyNoise[T](aligned, fit.Alphabet) || zerosAreGaps(aligned, fit.Alphabet)) {
		return constellation.Fit{}
	}
	// To give another name takes two short looks in a row, or a long one at a clear eye.
	if r.Alphabet != constellation.None && r.Alphabet != fit.Alphabet && !r.Assumed {
		switch {
		case n > blockLen && !isClear[T](constellation.Quality{SNR: fit.SNR}, fit.Alphabet):
			return constellation.Fit{}
		case n <= blockLen && fit.Alphabet != m.seen:
			return fit
		}
	}
	r.Current, r.Assumed, r.End = !m.broken, assumed != constellation.None, m.end-int64(but)
	m.measure(y, fit)
	m.contiguous = int(unbroken)
	fit.Phase += fit.Frequency * float64(len(y)+but)
	return fit
}

// measure takes the reading of a stretch that has been aligned by a fit.
func (m *meter[T]) measure(y []T, fit constellation.Fit) {
	r, a, aligned, labels := &m.reading, fit.Alphabet, m.aligned[:len(y)], m.labels[:len(y)]
	m.points = m.points[:len(y)]
	constellation.Decide(m.points, labels, aligned, a)
	r.Alphabet, r.Frequency, r.Levels = a, fit.Frequency, a.Levels()
	r.Quality = constellation.Compare(aligned, m.points, a)
	// Decisions hide the errors that cross a boundary. The fit does not, but it leaves out spikes.
	if !isClear[T](r.Quality, a) {
		r.SNR = min(r.SNR, fit.SNR)
	}
	// Levels that are out of place are not noise, if the decisions show where they are.
	if a.LevelCount() > 0 && !r.Assumed {
		levels := constellation.LearnLevels(m.points, aligned, labels, a)
		if q := constellation.Compare(aligned, m.points, a); isClear[T](q, a) || q.SNR > r.SNR+levelsGain && noiseOf[T](q, a) < strayNoise {
			r.Quality, r.Levels = q, levels
		}
	}
	m.sigma = noiseOf[T](constellation.Quality{SNR: max(r.SNR, fit.SNR)}, a) * a.MinDistance()
	m.symbolErrors, m.bitErrors = a.ErrorRates(r.Levels, m.sigma)
	m.correlation = vec.Dot(m.points[1:], m.points) / vec.Dot(m.points, m.points)
	m.presence.learn(y)
	if m.examiner != nil && len(y) >= blockLen/2 {
		m.pattern = m.examiner.Examine(labels, a, m.symbolErrors)
		r.Period = m.pattern.Period
	}
}

// withoutDropouts returns the latest n symbols of the pool that are clear of any dropout, or none if there are fewer.
func (m *meter[T]) withoutDropouts(n int) []T {
	const step = dropoutLen / 2
	all := m.last(int(min(m.pooled, longLen)), 0)
	least := dropoutShare * step * vec.Dot(all, all) / float64(len(all))
	from, loud := n/step*step, 0
	// A piece is kept only if those on both sides of it are loud too.
	for at := len(all) - step; at >= 0 && from > 0; at -= step {
		loud++
		if piece := all[at:][:step]; vec.Dot(piece, piece) < least {
			loud = 0
		}
		if loud >= 3 {
			from -= step
			copy(m.gathered[from:], all[at+step:][:step])
		}
	}
	if from > 0 {
		return nil
	}
	return m.gathered[:n/step*step]
}

// hasDropout reports whether the signal is away for part of a stretch. The gap would pass for a level at 0.
func hasDropout[T vec.Sample](y []T) bool {
	least := dropoutShare * dropoutLen * vec.Dot(y, y) / float64(len(y))
	for ; len(y) >= dropoutLen; y = y[dropoutLen:] {
		if vec.Dot(y[:dropoutLen], y[:dropoutLen]) < least {
			return true
		}
	}
	return false
}

// isClear reports whether an eye is too far open for another alphabet to fit.
func isClear[T vec.Sample](q constellation.Quality, a constellation.Alphabet) bool {
	return noiseOf[T](q, a) <= clearNoise
}

// noiseOf returns the noise on each axis, in least distances.
func noiseOf[T vec.Sample](q constellation.Quality, a constellation.Alphabet) float64 {
	return q.EVM() / math.Sqrt(float64(vec.Width[T]())) / a.MinDistance()
}

// zerosAreGaps reports whether the middle one of three levels is rare or comes in long runs, as the gaps between bursts of two levels do.
func zerosAreGaps(aligned []complex64, a constellation.Alphabet) bool {
	if a != constellation.PAM3 {
		return false
	}
	var zeros, runs int
	inRun := false
	for _, z := range aligned {
		point, _ := a.Nearest(z)
		if point == 0 {
			zeros++
		}
		if point == 0 && !inRun {
			runs++
		}
		inRun = point == 0
	}
	return zeros > gapRun*runs || float64(zeros) < leastZeros*float64(len(aligned))
}

// partlyNoise reports whether some of a stretch keeps to an alphabet's points, and some not
// at all. A fine alphabet fits the edge of a burst: two of its levels, and noise for the rest.
func partlyNoise[T vec.Sample](aligned []complex64, a constellation.Alphabet) bool {
	distance := float32(a.MinDistance())
	best, worst := math.Inf(1), 0.0
	for ; len(aligned) >= pieceLen; aligned = aligned[pieceLen:] {
		var sum float32
		for _, z := range aligned[:pieceLen] {
			point, _ := a.Nearest(z)
			sum += min(dsp.Power(z-point)/(distance*distance), 0.5) // so that a spike is only one more error
		}
		noise := math.Sqrt(float64(sum) / float64(pieceLen*vec.Width[T]()))
		best, worst = min(best, noise), max(worst, noise)
	}
	return worst > lostNoise && worst > unevenNoise*best
}
