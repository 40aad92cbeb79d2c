package link

import (
	"math"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
)

// A decisionDetector is the decision-directed phase detector. It makes use of the
// symbols that a ringDetector cannot, such as those on the middle ring of 16-QAM,
// but only once the eye is open and the constellation nearly still.
type decisionDetector struct {
	identifier *constellation.Identifier[complex64]
	slicer     constellation.Slicer // whose alphabet may be None
	scatter    float64              // mean |error|², over the most that is trusted

	y, symbols, errors [carrierStep]complex64
}

func newDecisionDetector() decisionDetector {
	identifier, err := constellation.NewIdentifier[complex64](identifySymbols)
	if err != nil {
		panic(err) // the length is a constant
	}
	return decisionDetector{identifier: identifier}
}

// identify looks for an alphabet in the last of the symbols that a loop has turned.
func (d *decisionDetector) identify(y []complex64, symmetry int) {
	fit := d.identifier.Identify(y[len(y)-identifySymbols:])
	if a := fit.Alphabet; a.Symmetry() == symmetry && math.Abs(fit.Phase*float64(symmetry)) < slipShare {
		fit.Phase, fit.Frequency = 0, 0 // The carrier is the link's own loop's to follow.
		d.slicer, d.scatter = constellation.NewSlicer(fit, 0), 0
	}
}

// detect returns the error in radians and its weight, as [bank.update] takes them.
// It gives up the alphabet if the symbols no longer keep to it.
func (d *decisionDetector) detect(y *[carrierStep]complex64) (err, weight float32) {
	s := &d.slicer
	d.y, s.Carrier, s.Frequency = *y, 1, 0
	constellation.Slice(s, d.y[:], d.symbols[:], d.errors[:], nil)
	var across, power, squares float32
	for n, symbol := range d.symbols {
		across += imag(d.y[n])*real(symbol) - real(d.y[n])*imag(symbol)
		power += dsp.Power(symbol)
		squares += dsp.Power(d.y[n] - symbol)
	}
	scatter := float64(squares) / (carrierStep * mostScatter * 4 * s.Margin * s.Margin)
	d.scatter += (min(scatter, spikeScatter) - d.scatter) / decisionMemory
	if d.scatter > 1 {
		s.Alphabet = constellation.None
	}
	if scatter > spikeScatter {
		return 0, 0
	}
	full := max(power, float32(carrierStep*s.Gain*s.Gain))
	constellation.FollowGain(s, d.symbols[:], d.errors[:])
	return across / full, power / full
}
