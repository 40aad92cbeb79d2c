package packet

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A runningSum gives the sum over any span of a series.
type runningSum [maxWindowLen + 1]complex64

func (r *runningSum) set(x []complex64) {
	for i, v := range x {
		r[i+1] = r[i] + v
	}
}

func (r *runningSum) over(s span) complex64 { return r[s.end] - r[s.start] }

// around returns the sum over a span, without term i.
func (r *runningSum) around(s span, i int) complex64 {
	if i < s.start || i >= s.end {
		return r.over(s)
	}
	return r.over(s) - (r[i+1] - r[i])
}

// A tracker follows what moves within a burst: sample = gain · decision + offset. A
// real burst has a moving offset and one gain. An I/Q burst has a moving complex gain.
//
// Each symbol's values come from its neighbours alone, so that tracking cannot make
// noise look smaller than it is.
type tracker struct {
	gains, offsets [maxWindowLen]complex64
	sums, weights  runningSum
}

// reset sets unit gain and no offset for n symbols.
func (t *tracker) reset(n int) {
	for i := range n {
		t.gains[i], t.offsets[i] = 1, 0
	}
}

// correct sets dst to the samples x without the gain and the offset.
func (t *tracker) correct(dst, x []complex64) {
	for i, v := range x {
		gain := t.gains[i]
		dst[i] = dsp.Scaled32(vec.Times(v-t.offsets[i], dsp.Conj(gain)), 1/(dsp.Power(gain)+minGainPower))
	}
}

// minGainPower keeps a corrected symbol finite where the signal has gone.
const minGainPower = 1e-6

// undo sets dst to the samples that the decisions would give with no noise.
func (t *tracker) undo(dst, decisions []complex64) {
	for i, d := range decisions {
		dst[i] = vec.Times(t.gains[i], d) + t.offsets[i]
	}
}

// fit sets the gains and offsets from the samples of a burst, and their decisions.
func (t *tracker) fit(x, decisions []complex64, burst span, iq bool) {
	if iq {
		t.fitGains(x, decisions, burst)
	} else {
		t.fitOffsets(x, decisions, burst)
	}
}

func (t *tracker) fitOffsets(x, decisions []complex64, burst span) {
	var along, power float32
	for i := burst.start; i < burst.end; i++ {
		d := real(decisions[i])
		along, power = along+real(x[i]-t.offsets[i])*d, power+d*d
	}
	gain := along / (power + tiny)
	for i, d := range decisions {
		t.gains[i] = complex(gain, 0)
		t.sums[i+1] = t.sums[i] + x[i] - dsp.Scaled32(d, gain)
		t.weights[i+1] = t.weights[i] + 1
	}
	t.smooth(t.offsets[:len(x)], burst)
}

func (t *tracker) fitGains(x, decisions []complex64, burst span) {
	for i, d := range decisions {
		t.sums[i+1] = t.sums[i] + vec.Times(x[i], dsp.Conj(d))
		t.weights[i+1] = t.weights[i] + complex(dsp.Power(d), 0)
	}
	t.smooth(t.gains[:len(x)], burst)
}

// smooth sets dst to the local means of the summed terms, over the reach that best
// predicts each term from its neighbours.
func (t *tracker) smooth(dst []complex64, burst span) {
	best, least := 0, float32(math.Inf(1))
	for _, reach := range trackerReaches {
		var cost float32
		for i := burst.start; i < burst.end; i += 2 {
			term, weight := t.sums.over(span{i, i + 1}), real(t.weights.over(span{i, i + 1}))
			cost += dsp.Power(term-dsp.Scaled32(t.mean(burst, i, reach), weight)) / weight
		}
		if !(cost >= shorterShare*least) {
			best, least = reach, cost
		}
	}
	for i := range dst {
		dst[i] = t.mean(burst, i, best)
	}
}

// mean returns the weighted mean of the terms within reach of symbol i, without its own.
func (t *tracker) mean(burst span, i, reach int) complex64 {
	near := burst.near(i, reach)
	return dsp.Scaled32(t.sums.around(near, i), 1/real(t.weights.around(near, i)))
}
