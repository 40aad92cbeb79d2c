package survey

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// extractKeyed takes out the band closely, as noise beside a keyed signal does more harm
// than the loss of its skirts.
func (s *Survey) extractKeyed() {
	source := s.x
	if r := s.request; r.Kind == OOK && !r.AnyKind && math.Abs(s.band.centre) < s.band.width/2 {
		source.Offset = 0 // which may be the carrier
	}
	span := min(dsp.Transition*s.band.width, 1)
	if !s.request.Complex {
		span = min(span, unmirrored(s.band.centre))
	}
	s.work += s.stretch.begin(source, s.band.centre, max(span, s.band.width/2))
	s.then((*Survey).extract)
}

// unmirrored returns the width of the widest band about a centre that holds nothing of a
// real input's mirror image.
func unmirrored(centre float64) float64 { return 2 * min(centre, 0.5-centre) }

// examineFM looks for symbols in the frequency of the band's stretch.
func (s *Survey) examineFM() {
	x := s.stretch.samples
	if len(x) < minStretch || s.isMirrored() {
		return
	}
	s.work += 3 * len(x)
	if steadiest(x, steadySpan) > maxFMKurtosis {
		return
	}
	s.audio = s.audio[:len(x)]
	dsp.Discriminate(s.audio, 1, x, x[0], 1)
	s.work += discriminatorWork * len(x)
	s.examineAudio(FM)
}

// examineOOK looks for symbols in the envelope of the band's stretch. Unless that kind
// was asked for, the band must hold a carrier.
func (s *Survey) examineOOK() {
	x := s.stretch.samples
	s.work += 2 * len(s.spectrum.raw)
	if len(x) < minStretch || s.isMirrored() || s.request.AnyKind && !s.spectrum.hasTone(s.band.centre, s.band.width/2) {
		return
	}
	s.audio = s.audio[:len(x)]
	dsp.Envelope(s.audio, 1, x)
	s.work += 3 * len(x)
	s.examineAudio(OOK)
}

// isMirrored reports whether the band's stretch is a real input as it came, unfiltered.
func (s *Survey) isMirrored() bool {
	return !s.request.Complex && s.band.sigmas == 0 && s.stretch.ratio == 1
}

// examineAudio looks for symbols in what a detector has made of the band's stretch.
func (s *Survey) examineAudio(kind Kind) {
	audio, width := dsp.ChannelOf(s.audio, 0, 1, false), s.band.width*s.stretch.ratio
	audio.Offset = complex64(dsp.Scaled(audio.Sum(), 1/float64(audio.Len())))
	s.searchRate(kind, audio, s.request.rates(s.stretch.ratio, dsp.Band{Low: width / (1 << fmOctaves), High: min(2*width, 0.5)}))
}

// describeKeyed completes a finding of FSK or OOK, which is still in terms of the stretch's samples.
func (s *Survey) describeKeyed(f Finding) Finding {
	x, ratio := s.trial.bestRun(s.stretch.samples, s.rate.stretch.ratio), s.stretch.ratio
	offset, kurtosis := frequencyAndKurtosis(x)
	s.work += 9 * len(x)
	if f.Kind == FM {
		f.kurtosis = kurtosis
		// PSK of square pulses has a steady envelope too, but its frequency is all spikes.
		first := cap(s.stretch.samples) - cap(x)
		if realKurtosis(s.audio[first:][:len(x)]) > maxAudioKurtosis {
			f.kurtosis = max(kurtosis, maxFMKurtosis)
		}
		f.evidence += envelopeSamples * max(envelopeGain(f.kurtosis), 0) * float64(s.trial.total.symbols)
	}
	if f.Kind == FM && f.Passed {
		// The mean frequency would move with the data, and with any noise around a burst.
		offset = float64(real(s.rate.source.Offset)) + s.rate.stretch.peak*s.trial.total.mean(s.trial.total.middles)
		if !s.request.Complex {
			// Carson's rule. A clean packet's skirts reach much further, and would let in the noise of the next.
			f.Width = (2*outerLevel*math.Sqrt(f.power) + carsonRates*f.SymbolRate) / ratio
		}
	}
	f.power = vec.Dot(x, x) / float64(len(x)) * s.stretch.peak * s.stretch.peak
	f.Center = s.band.centre + offset/ratio
	f.SymbolRate /= ratio
	f.span *= ratio
	return f
}

// realKurtosis returns the kurtosis of real samples about their mean.
func realKurtosis(x []float32) float64 {
	n := float64(len(x))
	mean := sumOf(x) / n
	var second, fourth float64
	for _, v := range x {
		square := (float64(v) - mean) * (float64(v) - mean)
		second += square
		fourth += square * square
	}
	return n * fourth / (second*second + tiny)
}

// steadiest returns the least kurtosis of x in any of its spans.
func steadiest(x []complex64, span int) float64 {
	least := math.Inf(1)
	for at := 0; at == 0 || at+span <= len(x); at += span {
		_, kurtosis := frequencyAndKurtosis(x[at:min(at+span, len(x))])
		least = min(least, kurtosis)
	}
	return least
}

// MeanFrequency returns the mean frequency of x, weighed by power. It also reports
// whether the envelope of x is steadier than that of noise, as FSK's is.
func MeanFrequency(x []complex64) (frequency float64, steady bool) {
	frequency, kurtosis := frequencyAndKurtosis(x)
	return frequency, kurtosis < maxFMKurtosis
}

func frequencyAndKurtosis(x []complex64) (frequency, kurtosis float64) {
	var lag complex128
	var second, fourth float64
	for i, v := range x[1:] {
		z := complex128(v)
		power := real(z)*real(z) + imag(z)*imag(z)
		lag += z * complex128(dsp.Conj(x[i]))
		second += power
		fourth += power * power
	}
	if second == 0 {
		return 0, math.Inf(1)
	}
	return dsp.Turns(lag), fourth / second / second * float64(len(x)-1)
}
