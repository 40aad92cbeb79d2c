package survey

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
)

// extractKeyed takes out the band closely, as noise beside FSK does more harm than the
// loss of its skirts.
func (s *Survey) extractKeyed() {
	s.work += s.stretch.begin(s.x, s.band.centre, min(dsp.Transition*s.band.width, 1))
	s.then((*Survey).extract)
}

// examineKeyed looks for symbols in the frequency of the band's stretch.
func (s *Survey) examineKeyed() {
	x, width := s.stretch.samples, s.band.width*s.stretch.ratio
	if len(x) < minStretch {
		return
	}
	if _, steady := MeanFrequency(loudest(x, steadySpan)); !steady {
		return
	}
	s.audio = s.audio[:len(x)]
	dsp.Discriminate(s.audio, 1, x, x[0], 1)
	s.work += discriminatorWork * len(x)
	audio := dsp.ChannelOf(s.audio, 0, 1, false)
	audio.Offset = complex64(dsp.Scaled(audio.Sum(), 1/float64(len(x))))
	s.rate.begin(audio, s.request.rates(s.stretch.ratio, dsp.Band{Low: width / (1 << fmOctaves), High: min(2*width, 0.5)}))
	s.then((*Survey).nextOctave, (*Survey).addKeyed)
}

func (s *Survey) addKeyed() {
	l, x, ratio := s.rate.result(), s.stretch.samples, s.stretch.ratio
	if l.margin == 0 {
		return
	}
	offset, _ := frequencyAndKurtosis(x)
	_, kurtosis := frequencyAndKurtosis(loudest(x, int(float64(MeterWindows[0])/l.frequency)))
	s.work += 6 * len(x)
	s.add(Finding{
		Signal: Signal{Kind: FM, Center: s.band.centre + offset/ratio, SymbolRate: l.frequency / ratio},
		margin: l.margin, quality: l.margin, kurtosis: kurtosis,
	}, max(s.band.width, l.frequency/ratio))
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
