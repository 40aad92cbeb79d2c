package envelope

import (
	"math"
)

// A Level describes the vibration as a whole, about its mean. Unlike a line's
// height, it keeps growing with the damage.
type Level struct {
	RMS      float64 // in the input's units
	Crest    float64 // the peak over the RMS
	Kurtosis float64 // 3 for Gaussian noise, and more with impacts
}

// moments are the central moments of some samples, and their extremes.
type moments struct {
	count, mean float64
	m2, m3, m4  float64 // the sums of the powers of the distances from the mean
	low, high   float64
}

func momentsOf(x []float32) moments {
	if len(x) == 0 {
		return moments{}
	}
	var sum, m2, m3, m4 float64
	low, high := x[0], x[0]
	for _, v := range x {
		sum += float64(v)
		low, high = min(low, v), max(high, v)
	}
	mean := sum / float64(len(x))
	for _, v := range x {
		d := float64(v) - mean
		square := d * d
		m2 += square
		m3 += square * d
		m4 += square * square
	}
	return moments{float64(len(x)), mean, m2, m3, m4, float64(low), float64(high)}
}

// add takes in the samples of b.
func (m *moments) add(b moments) {
	if b.count == 0 {
		return
	}
	if m.count == 0 {
		*m = b
		return
	}
	sum := moments{count: m.count + b.count, low: min(m.low, b.low), high: max(m.high, b.high)}
	sum.mean = m.mean + (b.mean-m.mean)*b.count/sum.count
	for _, part := range [...]moments{*m, b} {
		d := part.mean - sum.mean
		sum.m2 += part.m2 + part.count*d*d
		sum.m3 += part.m3 + 3*d*part.m2 + part.count*d*d*d
		sum.m4 += part.m4 + 4*d*part.m3 + 6*d*d*part.m2 + part.count*d*d*d*d
	}
	*m = sum
}

// scale forgets all but a share of the samples. The peak fades as their RMS would.
func (m *moments) scale(by float64) {
	m.count *= by
	m.m2 *= by
	m.m3 *= by
	m.m4 *= by
	m.low = m.mean + math.Sqrt(by)*(m.low-m.mean)
	m.high = m.mean + math.Sqrt(by)*(m.high-m.mean)
}

// A levelMeter keeps the [Level] of a stream, over the config's window or memory.
type levelMeter struct {
	window int64
	decay  float64 // of the weights, in a block

	count   int64     // samples so far
	block   []float32 // the finite samples of the block in hand
	parts   []moments // a ring of sums of blocks; just one without a window
	perPart int64     // samples in each, a whole number of blocks
}

func newLevelMeter(config Config) levelMeter {
	m := levelMeter{window: config.Window, decay: 1, perPart: math.MaxInt64}
	block, parts := int64(levelBlock), int64(1)
	if config.Window != 0 {
		block = min(block, config.Window/windowParts)
		m.perPart = config.Window / windowParts / block * block
		parts = config.Window/m.perPart + 1
	}
	if config.Memory != 0 {
		block = int64(min(levelBlock, config.Memory/windowParts))
		m.decay = math.Exp(-float64(block) / config.Memory)
	}
	m.block, m.parts = make([]float32, 0, block), make([]moments, parts)
	return m
}

func (m *levelMeter) reset() {
	m.count, m.block = 0, m.block[:0]
	clear(m.parts)
}

// write takes samples, and returns how many of them were not finite.
func (m *levelMeter) write(src []float32) (skipped int64) {
	size := int64(cap(m.block))
	for len(src) > 0 {
		n := min(size-m.count%size, int64(len(src)))
		block := m.block
		for _, v := range src[:n] {
			if v*0 == 0 {
				block = append(block, v)
			}
		}
		skipped += n - int64(len(block)-len(m.block))
		m.block, src = block, src[n:]
		m.count += n
		if m.count%size == 0 {
			m.endBlock(m.count - size)
		}
	}
	return skipped
}

// endBlock adds the block in hand, which began at a sample, to its part.
func (m *levelMeter) endBlock(start int64) {
	part := &m.parts[start/m.perPart%int64(len(m.parts))]
	if start%m.perPart == 0 {
		*part = moments{}
	}
	part.scale(m.decay)
	part.add(momentsOf(m.block))
	m.block = m.block[:0]
}

func (m *levelMeter) read() Level {
	sum := momentsOf(m.block)
	ended := m.count - m.count%int64(cap(m.block))
	for i := (ended - 1) / m.perPart; i >= 0 && (m.window == 0 || i*m.perPart >= m.count-m.window); i-- {
		sum.add(m.parts[i%int64(len(m.parts))])
	}
	variance := sum.m2 / sum.count
	if !(variance*variance > 0) {
		return Level{}
	}
	rms := math.Sqrt(variance)
	return Level{
		RMS:      rms,
		Crest:    max(sum.high-sum.mean, sum.mean-sum.low) / rms,
		Kurtosis: sum.m4 / sum.count / (variance * variance),
	}
}
