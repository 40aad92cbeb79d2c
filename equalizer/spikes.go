package equalizer

import (
	"math/cmplx"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A spike that is added after the channel need not be much larger than a sparse source's
// impulses to capture the fit, as the kurtosis is ruled by the largest outputs. Its size
// does not give it away, but its shape does: it comes out as a copy of the taps.

// tryWithoutSpikes searches again without the blocks that hold spikes, and keeps the result if
// it is plainly better on the other blocks. Through a captured filter true impulses look like
// spikes too, so a first search leaves out only the highest. Its result tells the two apart.
func (f *fitter[T]) tryWithoutSpikes(start adapt.Filter[T], best *candidate[T], state State) (*candidate[T], State) {
	other, otherState := best, state
	isBetter := true
	for _, share := range [...]float64{captorShare, 0} {
		f.findSpikes(other.Filter, share)
		if len(f.spikes) == 0 {
			return best, state
		}
		other, otherState = f.try(best.Filter)
		isBetter = other.beats(&f.search.incumbent, spikeMargin)
		if !isBetter {
			break
		}
	}
	// If the other blocks show no source, then the spikes are the source.
	if !isBetter || otherState != Locked && !other.Sparse() {
		f.spikes = nil
		return best, state
	}
	other, otherState = f.tryRinging(start, other, otherState)
	f.polish(other)
	return other, otherState
}

// findSpikes tests the highest peaks of a filter's output, and leaves out the blocks that a spike among them reaches.
// It passes over peaks with less than a share of the highest one's energy.
func (f *fitter[T]) findSpikes(taps adapt.Filter[T], share float64) {
	f.spikes = nil
	highest := make(peakRanking, min(maxSpikes, f.Len()/2))
	for k := range f.Len() {
		b, ok := f.Block(k)
		if ok {
			f.Apply(f.y, taps, b)
			highest.add(f.measurePeak(k, taps))
		}
	}
	f.spikes = highest.spikedBlocks(share, &f.Layout, f.records)
}

// A peakRanking holds the highest peaks, the highest first.
type peakRanking []blockPeak

// add puts a peak in its place, and drops the lowest.
func (r peakRanking) add(peak blockPeak) {
	for i := range r {
		if peak.energy > r[i].energy {
			peak, r[i] = r[i], peak
		}
	}
}

// spikedBlocks returns the blocks that are reached by the spikes with at least a share of the
// highest peak's energy. The number of records is also the step from a block to its neighbour.
func (r peakRanking) spikedBlocks(share float64, l *adapt.Layout, records int) (blocks []int) {
	reach := l.Taps / l.Stride
	for _, peak := range r {
		if !peak.isSpike || peak.energy < share*r[0].energy {
			continue
		}
		blocks = append(blocks, peak.block)
		if peak.output < reach {
			blocks = append(blocks, peak.block-records)
		}
		if peak.output >= l.Outputs-reach {
			blocks = append(blocks, peak.block+records)
		}
	}
	return blocks
}

// A blockPeak is the largest output of a block.
type blockPeak struct {
	block, output int
	energy        float64 // that an impulse or a spike there would explain, whichever is more
	isSpike       bool
}

// measurePeak finds the peak of a block whose outputs are in f.y. An impulse of the source
// would explain the peak alone, and a spike on the input a copy of the taps around the peak.
func (f *fitter[T]) measurePeak(block int, taps adapt.Filter[T]) blockPeak {
	peak, main := adapt.Largest(f.y), adapt.Largest(taps.W)
	row := taps.W[main-main%f.Taps:][:f.Taps]
	main %= f.Taps
	var match complex128
	var norm float64
	for j := main % f.Stride; j < f.Taps; j += f.Stride {
		if n := peak + (main-j)/f.Stride; n >= 0 && n < len(f.y) {
			tap := vec.Complex(row[j])
			match += vec.Complex(f.y[n]) * cmplx.Conj(tap)
			norm += vec.Power(tap)
		}
	}
	asImpulse, asSpike := vec.Power(vec.Complex(f.y[peak])), vec.Power(match)/norm
	return blockPeak{block, peak, max(asImpulse, asSpike), asSpike > spikeLikeness*asImpulse}
}
