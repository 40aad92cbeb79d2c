package report

import "math"

const (
	// burstLen, in symbols, fits inside the shortest packets.
	burstLen = 512
	// burstMargin is the kurtosis by which a burst must lie below the rest. That of
	// burstLen steady symbols varies by a sixth of it.
	burstMargin = 0.3
)

// A burst is the piece of a link's output that is most like symbols: the one with
// the least kurtosis. The status is too slow to find it among noise.
type burst struct {
	held     excerpt
	kurtosis float64 // not the excess; 0 until there is a piece
	due      int64   // outputs at the next look
}

func (b *burst) follow(r *Recorder) {
	if r.now[outputs] < max(b.due, burstLen) {
		return
	}
	b.due = r.now[outputs] + burstLen/4
	e := r.view(position{max(r.now[inputs]-int64(burstLen*r.sps), 0), r.now[outputs] - burstLen}, r.now)
	if k := kurtosisOf(e.values[outputs], r.width); k > 0 && (k < b.kurtosis || b.kurtosis == 0) {
		b.held.copy(e)
		b.kurtosis = k
	}
}

// clearerThan reports whether e is mostly noise, beside the burst.
func (b *burst) clearerThan(e excerpt, width int) bool {
	return b.kurtosis > 0 && kurtosisOf(e.values[outputs], width) > b.kurtosis+burstMargin
}

// kurtosisOf returns that of samples about their mean, or 0 if they are constant.
func kurtosisOf(values []float32, width int) float64 {
	n := float64(len(values) / width)
	var mean [2]float64
	for i, v := range values {
		mean[i%width] += float64(v)
	}
	var second, fourth float64
	for ; len(values) > 0; values = values[width:] {
		p := 0.0
		for k, v := range values[:width] {
			p += (float64(v) - mean[k]/n) * (float64(v) - mean[k]/n)
		}
		second, fourth = second+p, fourth+p*p
	}
	return n * fourth / max(second*second, math.SmallestNonzeroFloat64)
}
