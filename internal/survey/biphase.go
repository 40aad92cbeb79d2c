package survey

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// Three signals have two levels that change within every bit: Manchester code, FSK whose
// tones are at the bit rate and at half of it, and BPSK on a carrier at the bit rate. They
// differ only in their pulse, and most of all in the third harmonic of a long pulse.
// Over its fundamental, that is 0 for FSK, up to a third for Manchester code, and 0.6 to 1 for BPSK.

// isBiphase reports whether the sign of y changes within nearly every pair of symbols.
func isBiphase(y []complex64) bool {
	var repeats [2]int
	for k, v := range y[1:] {
		if real(v)*real(y[k]) > 0 {
			repeats[k%2]++
		}
	}
	return min(repeats[0], repeats[1]) <= maxRepeats && max(repeats[0], repeats[1]) > maxRepeats
}

// A harmonic measures the third harmonic of the pulses that last for two symbols.
type harmonic struct {
	cross       complex128 // of the amplitudes at a quarter and at three quarters of the rate
	fundamental float64    // power of the first of them
}

// add takes the samples around the middle of a symbol. There are sps of them a symbol.
func (h *harmonic) add(x []complex64, middle, sps float64) {
	var first, third complex128
	from := int(math.Ceil(middle - harmonicReach*sps))
	t := (float64(from) - middle) / sps
	tone, toneStep := dsp.Phasor(-t/4), dsp.Phasor(-1/(4*sps))
	window, windowStep := dsp.Phasor(t/(2*harmonicReach)), dsp.Phasor(1/(2*harmonicReach*sps))
	for _, v := range x[from:int(middle+harmonicReach*sps)] {
		term := dsp.Scaled(tone, float64(real(v))*(1+real(window))) // under a Hann window
		first += term
		third += term * tone * tone
		tone, window = tone*toneStep, window*windowStep
	}
	h.cross += first * third
	h.fundamental += vec.Power(first)
}

// ratio returns the amplitude of the harmonic over that of the fundamental.
func (h *harmonic) ratio() float64 { return cmplx.Abs(h.cross) / (h.fundamental + tiny) }

// measureHarmonic adds the block that was just read to the trial's harmonic.
func (t *trial) measureHarmonic() {
	first := t.next + float64(t.filter.Taps()/2) + (float64(t.timing)/trialPhases-trialBlock)*t.sps
	for k := harmonicReach + 1; k < trialBlock-harmonicReach; k += harmonicReach {
		t.harmonic.add(t.samples, first+float64(k)*t.sps, t.sps)
	}
}

// settleBiphase returns what a finding is, if its trial has read such a code.
func (s *Survey) settleBiphase(f Finding) Finding {
	switch ratio := s.trial.harmonic.ratio(); {
	case 2*s.trial.total.biphase <= s.trial.total.symbols:
		return f
	case f.Kind == Baseband && ratio > maxCodeHarmonic:
		return f // which the reading as BPSK will beat
	case f.Kind == Baseband && ratio < minCodeHarmonic && s.request.AnyKind:
		f.Kind, f.SymbolRate = FM, f.SymbolRate/2
		f.Center = 0.75 * f.SymbolRate
	}
	f.evidence *= biphaseWeight
	return f
}
