package fsk

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A detector reads the two-tone FSK in a window.
type detector struct {
	correlator
	clock clock

	instants []float64 // the middle of each symbol
	pairs    []pair
	soft     []float32 // by how much the high tone is likelier than the low one
	best     []float32 // the size of each symbol's best correlation, for each symbol in it
}

func newDetector(sps float64, samples int) *detector {
	return &detector{
		correlator: newCorrelator(sps, samples), instants: make([]float64, 0, maxSymbols),
		pairs: make([]pair, maxSymbols), soft: make([]float32, maxSymbols), best: make([]float32, maxSymbols),
	}
}

// read detects the symbols of x with some tones, and returns better ones.
func (d *detector) read(x []complex64, t tones) tones {
	d.set(x, t)
	d.instants = d.clock.find(d.instants[:0], &d.correlator)
	n := len(d.instants)
	d.pairs, d.soft, d.best = d.pairs[:n], d.soft[:n], d.best[:n]
	for k, at := range d.instants {
		d.fill(d.pairs[k:k+1], at, 0)
	}
	d.detect()
	d.learnSteps()
	d.detect()
	return d.betterTones()
}

// detect sets each symbol's soft decision from it and two more on each side. That is the
// best correlation of any sequence that gives it the high tone, less that with the low one.
func (d *detector) detect() {
	step := &d.tones.step
	for k := range d.pairs {
		early, before, after, late := d.pair(k-2), d.pair(k-1), d.pair(k+1), d.pair(k+2)
		var sizes [2]float32
		for tone, middle := range d.pairs[k] {
			var past, future [4]complex64
			for i := range past {
				near, far := i/2, i%2
				past[i] = middle + vec.Times(before[near]+vec.Times(early[far], step[far][near]), step[near][tone])
				future[i] = vec.Times(after[near]+vec.Times(late[far], dsp.Conj(step[near][far])), dsp.Conj(step[tone][near]))
			}
			var most float32
			for _, p := range past {
				for _, f := range future {
					most = larger(most, dsp.Power(p+f))
				}
			}
			sizes[tone] = float32(math.Sqrt(float64(most)))
		}
		d.soft[k], d.best[k] = sizes[1]-sizes[0], larger(sizes[0], sizes[1])/5
	}
}

// pair returns the correlations of a symbol, which are 0 outside the window.
func (d *detector) pair(k int) pair {
	if k < 0 || k >= len(d.pairs) {
		return pair{}
	}
	return d.pairs[k]
}

// learnSteps measures the phase step between each two tones. That takes in the error of
// their frequencies, the shape of the pulse and the delays of the receiver's filters.
func (d *detector) learnSteps() {
	var sums [2][2]complex64
	var power float32
	for k := 1; k < len(d.pairs); k++ {
		from, to := toneOf(d.soft[k-1]), toneOf(d.soft[k])
		sums[from][to] += vec.Times(d.pairs[k][to], dsp.Conj(d.pairs[k-1][from]))
		power += dsp.Power(d.pairs[k][to]) / float32(len(d.pairs))
	}
	for from := range sums {
		for to, sum := range sums[from] {
			sum += dsp.Scaled32(d.tones.step[from][to], priorPairs*power)
			d.tones.step[from][to] = dsp.Scaled32(sum, float32(1/(cmplx.Abs(complex128(sum))+tiny)))
		}
	}
}

// betterTones returns the frequencies and gains that the decisions show.
func (d *detector) betterTones() tones {
	var frequency, size, count [2]float64
	for tone, f := range d.tones.frequency {
		frequency[tone] = f + dsp.Wrap(dsp.Turns(complex128(d.tones.step[tone][tone]))-f)
	}
	for k, soft := range d.soft {
		// Clear symbols count most, so that the noise beside a burst counts little.
		tone, weight := toneOf(soft), float64(soft*soft)
		size[tone] += weight * math.Sqrt(float64(dsp.Power(d.pairs[k][tone]))) / float64(d.tones.gain[tone])
		count[tone] += weight
	}
	t := newTones(frequency[0], frequency[1])
	if twist := size[1] * count[0] / (size[0] * count[1]); twist > 0 {
		gain := math.Sqrt(vec.Clamp(twist, 1.0/maxTwist, maxTwist))
		t.gain = [2]float32{float32(gain), float32(1 / gain)}
	}
	return t
}

// A reading describes the detector's result over a stretch of symbols.
type reading struct {
	level   float64 // the mean size of the soft decisions
	opening float64 // that, over their deviation
	power   float64 // of the best sequences
	// varied says that the symbols both change and repeat. One steady tone, or a
	// preamble that alternates, matches many a wrong pair of tones.
	varied bool
}

// reading returns that of the symbols whose middles lie between two times.
func (d *detector) reading(from, to float64) (r reading) {
	var n, squares, changes float64
	first, _ := slices.BinarySearch(d.instants, from)
	for k := max(first, 1); k < len(d.instants) && d.instants[k] < to; k++ {
		size := math.Abs(float64(d.soft[k]))
		n, r.level, squares, r.power = n+1, r.level+size, squares+size*size, r.power+float64(d.best[k]*d.best[k])
		changes += float64(toneOf(d.soft[k]) ^ toneOf(d.soft[k-1]))
	}
	r.varied = min(changes, n-changes) > minVariedShare*n
	r.level, r.power = r.level/n, r.power/n
	r.opening = r.level / math.Sqrt(max(squares/n-r.level*r.level, 0)+tiny)
	return r
}

// pulse holds a raised cosine, from pulseReach symbols before its peak to as many after.
var pulse = func() (p [2*pulseReach*pulseSteps + 1]float32) {
	for i := range p {
		p[i] = float32(dsp.RaisedCosine(float64(i)/pulseSteps-pulseReach, pulseRollOff))
	}
	return p
}()

// draw sets dst to the soft decisions as a frequency, from a sample of the window on. A
// decision of the usual level is drawn at its tone.
func (d *detector) draw(dst []float32, first int, level float64) {
	centre, gain := float32(d.tones.centre()), float32(d.tones.deviation()/level)
	for i := range dst {
		dst[i] = centre
	}
	stride := pulseSteps / d.sps
	for k, at := range d.instants {
		start := (at-pulseReach)*d.sps - float64(first)
		for i := max(int(math.Ceil(start)), 0); i < min(int(math.Ceil(start+2*pulseReach*d.sps)), len(dst)); i++ {
			dst[i] += gain * d.soft[k] * pulse[int((float64(i)-start)*stride+0.5)]
		}
	}
}
