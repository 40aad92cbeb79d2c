package cli

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/deconv/deconv/gcf"
)

const (
	defaultPeaks = 5
	maxPeaks     = 1000

	// Words give no figure below this chance, where the model of the noise is no longer that exact.
	leastChance = 1e-6
)

type spectrumPeak struct {
	Frequency  float64   `json:"frequency"`
	Power      float64   `json:"power"`
	OverMean   float64   `json:"over_mean"` // the power over the spectrum's mean
	FalseAlarm float64   `json:"false_alarm"`
	ProductOf  []float64 `json:"product_of,omitempty"`
}

// A judgedSpectrum is a spectrum as it is shown, with its lines.
type judgedSpectrum struct {
	gcf.Spectrum
	peaks, products []gcf.Line
	words           string
}

// judgeSpectrum finds and describes the lines of a spectrum. With --whiten, it first
// divides the spectrum by its floor.
func (c *spectrumCommand) judgeSpectrum(name string, s gcf.Spectrum, rate float64) judgedSpectrum {
	c.noise.Fit(s)
	if c.whiten {
		c.noise.Flatten(s)
	}
	j := judgedSpectrum{Spectrum: c.noise.Unfold(s), words: fmt.Sprintf("\nThe %s spectrum has no peak.", name)}
	j.peaks, j.products = c.noise.Lines(s, c.peaks)
	if len(j.peaks) > 0 {
		top := j.summarise(j.peaks)[0]
		j.words = fmt.Sprintf("\nThe %s spectrum has its largest peak at %s, %.1f times its mean. %s",
			name, describeFrequency(top.Frequency, rate), top.OverMean, c.judge(top))
	}
	if len(j.products) > 0 {
		j.words += fmt.Sprintf(" The kernel adds %s that the signal does not have, the highest at %s.",
			count(len(j.products), "line"), frequencyWords(j.products[0].Frequency/cmp.Or(rate, 1), rate))
	}
	return j
}

// summarise returns some of the spectrum's lines as JSON shows them.
func (j judgedSpectrum) summarise(lines []gcf.Line) []spectrumPeak {
	peaks, mean := make([]spectrumPeak, len(lines)), stat.Mean(j.Power, nil)
	for i, line := range lines {
		peaks[i] = spectrumPeak{line.Frequency, line.Power, line.Power / mean, line.FalseAlarm, line.ProductOf}
	}
	return peaks
}

func describeFrequency(frequency, rate float64) string {
	words := frequencyWords(frequency/cmp.Or(rate, 1), rate)
	if frequency != 0 {
		words += fmt.Sprintf(" (a period of %.4g samples)", cmp.Or(rate, 1)/math.Abs(frequency))
	}
	return words
}

// judge says whether a peak of the spectrum that was fitted last may be chance.
func (c *spectrumCommand) judge(peak spectrumPeak) string {
	const colouredAbove = 4 // times the mean, which no peak of white noise reaches
	switch chance := peak.FalseAlarm; {
	case !c.noise.Resolves(peak.Frequency):
		return "That is too slow to tell from a drift; give more --lags, or --whiten to look past it."
	case chance > gcf.LikelyNoise && peak.OverMean > colouredAbove && !c.whiten:
		return "It may well be coloured noise; try --whiten."
	case chance > gcf.LikelyNoise:
		return "It may well be noise."
	case chance < leastChance:
		return "The chance that it is noise is under one in a million."
	default:
		return fmt.Sprintf("The chance that it is noise is 1 in %s.", grouped(int(roundTo2Digits(1/chance))))
	}
}

func roundTo2Digits(x float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(x))-1)
	return unit * math.Round(x/unit)
}
