package equalizer

import (
	"math"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A correlator finds where in a reference's period a run of samples starts. It
// takes one segment of the period at a time, in each of the variants.
type correlator[T Sample] struct {
	*adapt.Convolver[T]
	reference *Reference
	variants  []variant

	x                    []T // the samples
	probe, pattern, sums []T
	next                 int // jobs that are done: variants, of one segment after another

	best  cursor
	score float64 // the best place's squared correlation coefficient
}

// A variant is one way to compare samples with a pattern.
type variant struct {
	// differential compares the product of each with the conjugate of the one
	// before, which a carrier offset does not cancel.
	differential bool
	// mirrored takes the spectrum to be inverted, as when I and Q are swapped.
	mirrored bool
}

func newCorrelator[T Sample](r *Reference, m *adapt.Meter, run int) *correlator[T] {
	places := min(len(r.period), segmentRuns*run)
	c := &correlator[T]{
		Convolver: adapt.NewConvolver[T](m, min(places, run)), reference: r, variants: []variant{{}},
		probe: make([]T, run), pattern: make([]T, places+run), sums: make([]T, places),
	}
	if vec.Width[T]() == 2 {
		c.variants = append(c.variants, variant{differential: true})
	}
	if r.complex {
		c.variants = append(c.variants, variant{mirrored: true}, variant{differential: true, mirrored: true})
	}
	return c
}

// start begins a search for x, which must stay as it is.
func (c *correlator[T]) start(x []T) {
	c.x, c.next, c.best, c.score = x, 0, cursor{Reference: c.reference}, 0
}

// advance tries one variant on one segment, and reports whether that was the last.
func (c *correlator[T]) advance() (done bool) {
	v, from := c.variants[c.next%len(c.variants)], c.next/len(c.variants)*len(c.sums)
	place := cursor{Reference: c.reference, at: from, mirrored: v.mirrored}
	probe, pattern := c.probe[:len(c.x)], c.pattern[:len(c.sums)+len(c.x)-1]
	vec.Conjugate(probe, c.x)
	ahead := place
	for n := range pattern {
		pattern[n] = vec.From[T](ahead.received())
	}
	if v.differential {
		differentiate(probe)
		differentiate(pattern)
	}
	c.Spend(len(pattern) * patternWork)
	c.Filter(c.sums, pattern, probe)

	peak := adapt.Largest(c.sums)
	window := pattern[peak:][:len(probe)]
	score := vec.Power(vec.Complex(c.sums[peak])) / (vec.Dot(probe, probe)*vec.Dot(window, window) + math.SmallestNonzeroFloat32)
	// A pattern whose mirror image is only itself, turned, is taken as it is.
	if score > c.score && (!v.mirrored || c.best.mirrored || score > mirroredLead*c.score) {
		place.back(-peak)
		c.best, c.score = place, score
	}
	c.next++
	return c.next/len(c.variants)*len(c.sums) >= len(c.reference.period)
}

// differentiate multiplies each I/Q sample but the first by the conjugate of the one before.
func differentiate[T Sample](x []T) {
	z := vec.Samples[complex64](vec.Floats(x))
	for n := len(z) - 1; n > 0; n-- {
		z[n] = vec.Times(z[n], dsp.Conj(z[n-1]))
	}
}
