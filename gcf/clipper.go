package gcf

import (
	"cmp"
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

const (
	// clipInSpreads leaves tones and Gaussian noise as they are, so that clipping
	// makes no lines of its own.
	clipInSpreads = 4.5

	// Where more than a quarter of burstLen samples would be clipped, they are a burst and
	// not spikes. They are turned down instead, which makes no harmonics of a tone in them.
	burstLen = 32

	// These keep down the cost of a sample at very few lags, and the memory at very many.
	minClippedHop, maxClippedHop = 256, 1 << 17
)

// A clipper limits the spikes in a periodogram's segments, and brings each segment to
// unit spread. The spectrum is then linear in the tones, and tolerates impulsive noise.
type clipper struct{ pool pool }

// clippedLayout does not pad its segments, as its peaks are never located.
func (c Config) clippedLayout() layout {
	hop := min(max(c.maxLag(), minClippedHop), maxClippedHop)
	return layout{hop, vec.FFTLen(2 * hop)}
}

func newClippedPeriodogram(config Config) (*Periodogram, error) {
	config.Median = false
	p, err := newPeriodogram(config, config.clippedLayout())
	if err != nil {
		return nil, err
	}
	p.segment.clipper = &clipper{pool: newPool(2 * roughSamples)}
	return p, nil
}

// clip replaces one or two coordinates of a segment by clipped copies, which it keeps in room.
func (c *clipper) clip(room, segment [][]float32) {
	var medians [2]float64
	c.pool.reset()
	for d, x := range segment {
		c.pool.add(x, roughSamples)
		medians[d] = c.pool.centre()
	}
	gain := float32(1 / (historyGain * cmp.Or(c.pool.spread(), MinBandwidth)))
	for d, x := range segment {
		median, clipped := float32(historyGain*medians[d]), room[d][:len(x)]
		for at := 0; at < len(x); at += burstLen {
			end := min(at+burstLen, len(x))
			limit(clipped[at:end], x[at:end], median, gain)
		}
		segment[d] = clipped
	}
}

// limit sets dst to (x - median) * gain, clipped or turned down.
func limit(dst, x []float32, median, gain float32) {
	if vec.Normalize(dst, x, median, gain) <= clipInSpreads {
		return
	}
	var room [burstLen]float32
	over := room[:0]
	for _, v := range dst {
		if size := max(v, -v); size > clipInSpreads {
			over = append(over, min(size, math.MaxFloat32))
		}
	}
	if len(over) > burstLen/4 { // A tone's peak is under twice its median size.
		vec.Scale(dst, clipInSpreads/(2*float64(dsp.Median(over))))
	}
	for i, v := range dst {
		dst[i] = vec.Clamp(v, -clipInSpreads, clipInSpreads)
	}
}
