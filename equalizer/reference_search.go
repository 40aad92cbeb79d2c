package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A correlator finds where in a period a run of samples starts, by FFT. It can
// correlate the samples themselves or, as a carrier offset cancels that, the
// product of each with the conjugate of the one before.
type correlator struct {
	period     int
	fft        *vec.FFT
	spectra    [2][]complex64 // of the pattern, and of its products
	work, sums []complex64
}

func newCorrelator(period []complex64, run int) *correlator {
	size := vec.FFTLen(len(period) + run)
	c := &correlator{period: len(period), fft: vec.NewFFT(size), work: make([]complex64, size), sums: make([]complex64, size)}
	for i := range c.spectra {
		for n := range c.work {
			c.work[n] = period[n%len(period)]
		}
		c.transform(size, i == 1)
		c.spectra[i] = append([]complex64(nil), c.work...)
	}
	return c
}

// transform replaces the n samples that work starts with by their spectrum.
func (c *correlator) transform(n int, differential bool) {
	clear(c.work[n:])
	for i := n - 1; differential && i > 0; i-- {
		c.work[i] *= complex(real(c.work[i-1]), -imag(c.work[i-1]))
	}
	c.fft.Transform(c.work)
}

// locate returns the place in the period at which x is most like it.
func locate[T Sample](c *correlator, x []T, differential bool) int {
	for n, v := range x {
		c.work[n] = complex64(vec.Complex(v))
	}
	c.transform(len(x), differential)
	spectrum := c.spectra[0]
	if differential {
		spectrum = c.spectra[1]
	}
	clear(c.sums)
	vec.AddCrossSpectrum(c.sums, c.work, spectrum, 1)
	vec.Reorder(c.work, c.sums)
	c.fft.Transform(c.work)
	vec.Reorder(c.sums[:c.period], c.work)
	return adapt.Largest(c.sums[:c.period])
}

// findPeriod looks for the reference in one input. The strongest path sets the delay.
func (t *trainer[T]) findPeriod(input int) bool {
	for way := range vec.Width[T]() {
		x := t.row(input, t.Taps, t.Stride)
		copy(t.u, x)
		passThrough(t.Layout, &t.linear, input)
		if t.fitKnown(cursor{Reference: t.reference, at: locate(t.correlator, x, way == 1)}) {
			return true
		}
	}
	return false
}

// findPRBS decides bits blind, and looks for a stretch of them that obeys the recurrence.
func (t *trainer[T]) findPRBS(way int, incumbent adapt.Filter[T]) bool {
	if t.linear.Set(incumbent); t.past > 0 {
		if !t.tryHypothesis(hypotheses[way], incumbent) {
			return false
		}
		t.fitLinear()
	} else {
		t.outputsOf(t.z, incumbent)
		fit := t.identifier.Assume(t.z, constellation.PAM2.For(vec.Width[T]() == 2))
		if fit.Alphabet == constellation.None {
			return false
		}
		t.first = slicerFor(t.Layout, fit, 0)
		t.label(nil)
	}
	t.outputsOf(t.u, t.linear)

	far, near := t.reference.prbs.Lags()
	var bits, syndrome, agreed uint32
	before := complex128(t.first.Carrier)
	for n := range t.u {
		b, _ := t.batch.Block(n / t.Outputs)
		symbol := vec.Complex(b.Symbols[t.past+n%t.Outputs])
		bit := bits >> (far - 1)
		if real(symbol*cmplx.Conj(before)) < 0 { // a change of sign, whatever the carrier's phase
			bit ^= 1
		}
		if s := (bit ^ bits ^ bits>>(far-near)) & 1; s != syndrome { // which is 1 all along if they are inverted
			syndrome, agreed = s, 0
		}
		before, bits = symbol, bits>>1|bit<<(far-1)
		if agreed++; n >= far+prbsAgreement && agreed >= prbsAgreement {
			c := cursor{Reference: t.reference, bits: bits ^ syndrome*(1<<far-1)}
			c.back(n + 1 - far)
			return c.bits != 0 && t.fitKnown(c)
		}
	}
	return false
}

// fitKnown fits the filters to the reference from a place on, given a rough
// estimate u of it, and reports whether they give more of it than chance would.
// The first fit is to the estimate's carrier, and the second to its own.
func (t *trainer[T]) fitKnown(c cursor) bool {
	half := math.Sqrt(lostReference / lostClosure / float64(vec.Width[T]()))
	t.first = slicer{constellation.Slicer{Alphabet: c.alphabet.For(vec.Width[T]() == 2), Gain: 1, Carrier: 1, Margin: half}, c}
	var mse float64
	for range vec.Width[T]() {
		t.first.Frequency = t.frequency(c)
		t.fillKnown(c, t.first.Frequency)
		mse = t.fitLinear()
		t.outputsOf(t.u, t.linear)
	}
	if !t.explains(mse, foundReference) {
		return false
	}
	if mainTap := t.linear.W[adapt.Largest(t.linear.W)]; c.eitherSign && vec.Width[T]() == 1 && real(vec.Complex(mainTap)) < 0 {
		c.negated = !c.negated // The filter would invert what is on the wire.
		t.first.pattern = c
		t.fillKnown(c, 0)
		t.fitLinear()
	}
	f := t.linear
	if t.past > 0 {
		t.filter.At = min(max(f.At+adapt.Largest(f.W)%t.Taps-t.Taps/postcursorShare, 0), t.Taps)
		clear(t.filter.W)
		t.regress(t.newton, &t.filter, t.pre)
		f = t.filter
	}
	t.outputsOf(t.z, f)
	t.label(f.W[t.Rows*t.Taps:])
	last, _ := t.batch.Block(t.batch.Len() - 1)
	t.newton.Apply(t.y, f, last)
	vec.Mix(t.y, 1, t.Targets(last), -1)
	sum, _, _ := vec.Moments(t.y)
	t.last.Offset = dsp.Scaled(sum, 1/float64(t.Outputs))
	return true
}

// fillKnown gives the blocks the reference's symbols, turning at a frequency.
func (t *trainer[T]) fillKnown(c cursor, frequency float64) {
	carrier, turn := cmplx.Rect(1, -frequency*float64(t.past)), cmplx.Rect(1, frequency)
	c.back(t.past)
	var before []T
	for i := range t.batch.Len() {
		b, _ := t.batch.Block(i)
		for n := copy(b.Symbols, before); n < len(b.Symbols); n++ {
			b.Symbols[n], carrier = vec.From[T](c.next()*carrier), carrier*turn
		}
		before = b.Symbols[t.Outputs:]
	}
}

// frequency returns that at which u turns against the reference, in radians a
// symbol. It is the turn from one piece's correlation to the next, for longer and longer pieces.
func (t *trainer[T]) frequency(start cursor) (frequency float64) {
	for piece := shortestPiece; vec.Width[T]() == 2 && 2*piece <= len(t.u); piece *= 4 {
		c, carrier, turn := start, complex(1, 0), cmplx.Rect(1, frequency)
		var sum, before, turned complex128
		for n, v := range t.u {
			sum, carrier = sum+vec.Complex(v)*cmplx.Conj(c.next()*carrier), carrier*turn
			if (n+1)%piece == 0 {
				turned, before, sum = turned+sum*cmplx.Conj(before), sum, 0
			}
		}
		frequency += cmplx.Phase(turned) / float64(piece)
	}
	return frequency
}
