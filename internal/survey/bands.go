package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

// A band is a part of the spectrum that may hold a signal.
type band struct {
	centre, width float64
	sigmas        float64 // by which it stands above both flanks, or 0 if it is examined regardless
}

// same reports whether two bands mostly overlap.
func (b band) same(o band) bool {
	both := max(min((b.width+o.width)/2-math.Abs(dsp.Wrap(b.centre-o.centre)), b.width, o.width), 0)
	return both > sameBand*(b.width+o.width-both)
}

// A bandFinder lists the bands that stand out in a spectrum. It compares means of the
// logarithm, so that it needs no noise floor: a receiver's floor is not flat.
type bandFinder struct {
	widths dsp.Band // that the wanted signals may have
	bins   float64  // the width to try next
	list   []band
	guess  band // the clearest that suits the stated rate, in any input
}

func (f *bandFinder) reserve() { f.list = make([]band, 0, maxListed) }

func (f *bandFinder) begin(r Request, bins int) {
	switch {
	case r.Rate == 0:
		f.widths = dsp.Band{High: 1}
	case r.wantsKeyed():
		f.widths = dsp.Band{Low: 0.5 / fastestRate, High: 1 << fmOctaves / 2}.Times(r.Rate)
	default:
		f.widths = dsp.Band{Low: 1 / fastestRate, High: 1 / slowestRate}.Times(r.Rate)
	}
	f.bins, f.list = max(narrowestBand, f.widths.Low*float64(bins)), f.list[:0]
}

// findBands slides a band of one width along the spectrum, and then goes on to a wider one.
func (s *Survey) findBands() {
	f, r, bins := &s.bands, s.request, len(s.spectrum.power)
	if widest := min(f.widths.High, float64(dsp.Width(r.Complex))/2/(1+flankShare)); f.bins > widest*float64(bins) {
		s.chooseBands()
		return
	}
	n, flank := int(f.bins), max(int(f.bins*flankShare), 2)
	// Neighbouring bins, and segments that overlap, are about half independent.
	sigma := math.Sqrt(2 * (1/float64(n) + 1/float64(flank)) / float64(s.spectrum.segments))
	within := r.Searched().Times(float64(bins))
	var best band // of a run of places that all stand out
	for first := int(within.Low) - n/2; first+n/2 <= int(within.High); first += max(n/16, 1) {
		s.work += bandWork
		contrast := s.spectrum.contrast(first, n, flank, r.Complex)
		if contrast <= max(bandSigmas*sigma, minContrast) {
			s.work += f.insert(best)
			best = band{}
		} else if contrast/sigma > best.sigmas {
			best = band{dsp.Wrap((float64(first) + float64(n-1)/2) / float64(bins)), float64(n) / float64(bins), contrast / sigma}
		}
	}
	s.work += f.insert(best)
	f.bins *= bandStep
	s.then((*Survey).findBands)
}

// contrast returns the nepers by which n bins stand above the higher of their flanks.
func (s *spectrum) contrast(first, n, flank int, isComplex bool) float64 {
	below, above := flank, flank
	if !isComplex { // a real input's spectrum is mirrored at its ends
		below, above = min(flank, first), min(flank, len(s.power)/2-first-n)
	}
	if below < 1 || above < 1 {
		return 0
	}
	return s.logLevel(first, n) - max(s.logLevel(first-below, below), s.logLevel(first+n, above))
}

// insert lists a band in place of any that are the same but less clear. The list is
// kept in order of clarity. It returns the work done.
func (f *bandFinder) insert(b band) (work int) {
	if b.sigmas == 0 || len(f.list) == cap(f.list) && b.sigmas <= f.list[len(f.list)-1].sigmas {
		return 0
	}
	at, _ := slices.BinarySearchFunc(f.list, b, func(a, b band) int { return cmp.Compare(b.sigmas, a.sigmas) })
	if !slices.ContainsFunc(f.list[:at], b.same) {
		f.list = slices.DeleteFunc(f.list, b.same)
		f.list = slices.Insert(f.list[:min(len(f.list), cap(f.list)-1)], at, b)
	}
	return bandWork * len(f.list)
}

// chooseBands cuts the list down to the bands that are worth examining.
func (s *Survey) chooseBands() {
	f, r := &s.bands, s.request
	if len(f.list) > 0 && r.Rate != 0 && f.list[0].sigmas > f.guess.sigmas {
		f.guess = f.list[0]
	}
	if r.HasCenter { // those that hold it come first
		away := func(b band) float64 { return max(math.Abs(dsp.Wrap(b.centre-r.Center))-b.width/2, 0) }
		slices.SortStableFunc(f.list, func(a, b band) int { return cmp.Compare(away(a), away(b)) })
	}
	f.list = f.list[:min(len(f.list), maxBands)]

	// A signal has no flanks if it fills the spectrum, or if neighbours hem it in.
	all := r.Searched()
	whole := band{centre: all.Middle(), width: (all.High - all.Low) / dsp.Transition}
	if whole.width <= f.widths.High {
		if r.Complex && r.Band == (dsp.Band{}) {
			whole.centre = dsp.Wrap(s.spectrum.quietest() + 0.5)
			s.work += 4 * len(s.spectrum.power)
		}
		f.list = append(f.list, whole)
	}
	if r.Rate != 0 {
		f.list = append(f.list, band{centre: r.Expected(), width: r.Rate * dsp.Transition})
	}
	// Audio tones lie just above their rate, where a receiver's noise may hide their band.
	if r.Rate != 0 && !r.Complex && r.wants(FM) {
		for _, centre := range [...]float64{0.75 * r.Rate, 1.5 * r.Rate} {
			if all.Holds(centre) {
				f.list = append(f.list, band{centre: centre, width: centre * dsp.Transition, sigmas: bandSigmas})
			}
		}
	}
}
