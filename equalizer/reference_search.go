package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// A knownTrial is the state of a search for a reference in a run.
type knownTrial[T Sample] struct {
	reference  *Reference     // nil if there is none
	correlator *correlator[T] // nil unless the reference's period is stored
	fits       int            // of the linear filter, to the place that was found
}

func newKnownTrial[T Sample](r *Reference, m *adapt.Meter, outputs int) knownTrial[T] {
	k := knownTrial[T]{reference: r}
	if r.period != nil {
		k.correlator = newCorrelator[T](r, m, outputs)
	}
	return k
}

// beginPeriod starts to look for the reference in one input. The strongest path sets the delay.
func (t *trainer[T]) beginPeriod(input int) phase {
	passThrough(t.Layout, &t.linear, input)
	copy(t.u, t.row(input, t.Latency, t.Stride))
	t.correlator.start(t.u)
	return locatingPeriod
}

func (t *trainer[T]) locatePeriod() phase {
	if !t.correlator.advance() {
		return locatingPeriod
	}
	return t.beginKnown(t.correlator.best)
}

// decideBits decides two levels on the linear filter's output, for a PRBS that is too long to search.
func (t *trainer[T]) decideBits() phase {
	t.outputsOf(t.z, t.linear)
	fit := t.identifier.assume(t.z, constellation.PAM2)
	if fit.Alphabet == constellation.None {
		return failed
	}
	t.first = slicerFor(t.Layout, fit, 0)
	t.slice(nil)
	return t.findRecurrence()
}

// findRecurrence looks for a stretch of the decided bits that obeys the PRBS's recurrence.
func (t *trainer[T]) findRecurrence() phase {
	far, near := t.reference.prbs.Lags()
	var bits, syndrome, agreed uint32
	before := complex128(t.first.Carrier)
	for n := range t.u {
		symbol := vec.Complex(t.block(n / t.Outputs).Symbols[t.past+n%t.Outputs])
		bit := bits >> (far - 1)
		if real(symbol*cmplx.Conj(before)) < 0 { // a change of sign, whatever the carrier's phase
			bit ^= 1
		}
		if s := (bit ^ bits ^ bits>>(far-near)) & 1; s != syndrome { // which is 1 all along if they are inverted
			syndrome, agreed = s, 0
		}
		before, bits = symbol, bits>>1|bit<<(far-1)
		agreed++
		if n < far+prbsAgreement || agreed < prbsAgreement {
			continue
		}
		c := cursor{Reference: t.reference, bits: bits ^ syndrome*(1<<far-1)}
		if c.bits == 0 {
			return failed
		}
		c.back(n + 1 - far)
		t.outputsOf(t.u, t.linear)
		return t.beginKnown(c)
	}
	return failed
}

// beginKnown starts to fit the filters to the reference from a place on, given a rough estimate u of it.
func (t *trainer[T]) beginKnown(c cursor) phase {
	margin := math.Sqrt(lostReference / lostClosure / float64(vec.Width[T]()))
	t.first = slicer{constellation.Slicer{Alphabet: c.alphabet.For(vec.Width[T]() == 2), Gain: 1, Carrier: 1, Margin: margin}, c}
	t.fits = 0
	return t.refitKnown()
}

// refitKnown starts a fit of the linear filter to the reference, at the carrier that u shows.
func (t *trainer[T]) refitKnown() phase {
	t.first.Frequency = t.frequency()
	t.fillKnown()
	t.linearFit.Start(&t.linear, t.batch, adapt.FitAndSlide)
	t.fits++
	return fittingKnown
}

// fitKnown goes on if the linear filter gives more of the reference than chance would.
// For I/Q, the first fit is to the rough estimate's carrier, and the second to its own.
func (t *trainer[T]) fitKnown() phase {
	if !t.linearFit.Advance() {
		return fittingKnown
	}
	largest := vec.Complex(t.linear.W[adapt.Largest(t.linear.W)])
	switch iq := vec.Width[T]() == 2; {
	case iq && t.fits == 1:
		t.outputsOf(t.u, t.linear)
		return t.refitKnown()
	case !t.explains(foundReference):
		return failed
	case !iq && t.fits == 1 && t.reference.eitherSign && real(largest) < 0:
		t.first.pattern.negated = true // The filter would invert what is on the wire.
		return t.refitKnown()
	case t.past == 0:
		return succeeded
	}
	t.placeForwardTaps()
	t.filterFit.Start(&t.filter, t.batch, adapt.Fit)
	return fittingKnownFeedback
}

func (t *trainer[T]) fitKnownFeedback() phase {
	if !t.filterFit.Advance() {
		return fittingKnownFeedback
	}
	return succeeded
}

// fillKnown gives the blocks the reference's symbols, as the first slicer would.
func (r *run[T]) fillKnown() {
	r.Spend(len(r.u) * patternWork)
	c, turn := r.first.pattern, cmplx.Rect(1, r.first.Frequency)
	carrier := complex128(r.first.Carrier) * cmplx.Rect(1, -r.first.Frequency*float64(r.past))
	c.back(r.past)
	var before []T
	for i := range r.batch.Len() {
		symbols := r.block(i).Symbols
		for n := copy(symbols, before); n < len(symbols); n++ {
			symbols[n] = vec.From[T](c.received() * carrier)
			carrier *= turn
		}
		before = symbols[r.Outputs:]
	}
}

// frequency returns that at which u turns against the reference, in radians a
// symbol. It is the turn from one piece's correlation to the next, for longer and longer pieces.
func (r *run[T]) frequency() (frequency float64) {
	for piece := shortestPiece; vec.Width[T]() == 2 && 2*piece <= len(r.u); piece *= 4 {
		r.Spend(len(r.u) * patternWork)
		c, carrier, turn := r.first.pattern, complex(1, 0), cmplx.Rect(1, frequency)
		var sum, before, turned complex128
		for n, v := range r.u {
			sum += vec.Complex(v) * cmplx.Conj(c.received()*carrier)
			carrier *= turn
			if (n+1)%piece == 0 {
				turned += sum * cmplx.Conj(before)
				before, sum = sum, 0
			}
		}
		frequency += cmplx.Phase(turned) / float64(piece)
	}
	return frequency
}

// joinKnown finds the carrier's phase and the offset for filters that were fitted to earlier
// blocks, and reports whether they still give the reference. s is the slicer for the start of this run.
func (r *run[T]) joinKnown(s slicer, linear, filter adapt.Filter[T]) bool {
	r.first = s
	r.fillKnown()
	r.outputsOf(r.u, linear)
	adapt.RemoveMean(r.u)
	var sum complex128
	for n, v := range r.u {
		sum += vec.Complex(v) * cmplx.Conj(vec.Complex(r.block(n / r.Outputs).Symbols[r.past+n%r.Outputs]))
	}
	if explained := vec.Power(sum) / (vec.Dot(r.u, r.u) * float64(len(r.u))); !(explained > 1-lostReference) {
		return false
	}
	if vec.Width[T]() == 2 {
		r.first.Carrier *= complex64(cmplx.Rect(1, cmplx.Phase(sum)))
	}
	r.label(filter)
	r.first.Offset = r.last.Offset // which a second pass takes closer
	r.label(filter)
	return true
}
