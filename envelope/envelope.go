// Package envelope finds repeating impacts in vibration, such as those of a
// damaged bearing, and says which part of the machine causes them.
//
// An [Analyzer] cuts a stream into overlapping segments. In each it suppresses
// the tones of shafts and gears, and undoes the path from the impacts to the
// sensor in two ways: by whitening, in bands of several widths, and by minimum
// entropy deconvolution (MED). It follows the shaft's speed, from the vibration
// itself or from a [Tachometer], resamples each squared envelope to the shaft's
// angle, and keeps its running spectrum.
//
// A [Reading] finds the periodicities in those spectra, then the shaft's true
// speed, and then asks which [Line] explains each periodicity at that speed.
//
// Nothing allocates after construction, and results do not depend on how the
// input is cut into writes or on when they are read.
package envelope

import (
	"cmp"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/vec"
)

// Limits and defaults.
const (
	Harmonics         = 3  // of a line, whose heights are averaged
	MaxLines          = 32 // in one analyzer
	MinPeriods        = 20 // of the lowest line, in a record or a window
	DefaultSlip       = 0.02
	MaxSlip           = 0.1
	DefaultSpeedRange = 0.06
	MaxSpeedRange     = 0.2
	DefaultThreshold  = 12.0 // dB
)

// ErrConstant says that the samples that count now are all equal, or not finite.
var ErrConstant = fault.New("envelope", "the signal is constant")

// ErrTooShort says that there are fewer samples than [Analyzer.MinSamples].
var ErrTooShort = fault.New("envelope", "the record holds too few periods")

// ErrNoSpeed says that the tachometer's channel has no regular pulses, and is not
// a speed within reach either. [Analyzer.TachometerRange] gives that reach.
var ErrNoSpeed = fault.New("envelope", "the tachometer gives no usable speed")

// A Line is a rate at which a fault would strike. Lines named [Ball] and [Cage]
// are known to belong to a bearing's rolling elements and to their cage.
type Line struct {
	Name      string
	Frequency float64 // Hz, at the stated speed
	RPM       float64 // the stated speed, or 0 if that is left to the config
}

// A Band is a range of frequencies, in Hz.
type Band struct{ Low, High float64 }

func (b Band) width() float64 { return b.High - b.Low }

// A Config describes an [Analyzer]. Only the rate is needed.
type Config struct {
	// Rate is the sample rate, in Hz.
	Rate float64

	// Band, if not zero, is the only part of the input's spectrum that is used.
	Band Band

	// RPM is the shaft's stated speed, such as the one on a nameplate, in
	// revolutions a minute; 0 means that of the lines. If they have none either,
	// the shaft's own harmonics cannot help to find the true speed.
	RPM float64

	// SpeedRange is how far the true speed may be from the stated one, as a
	// fraction of it; 0 means [DefaultSpeedRange].
	SpeedRange float64

	// Slip is how far a line may be from its frequency at the true speed, as a
	// fraction of it; 0 means [DefaultSlip].
	Slip float64

	// Tachometer, if not nil, says that each sample of vibration is followed by one
	// of a tachometer, which gives the speed. It needs a stated speed too.
	Tachometer *Tachometer

	// Threshold is the least height of a fault, in dB; 0 means [DefaultThreshold].
	// Healthy machines have faint lines too, which a long record would show to
	// be real. A short record raises the threshold above what noise can reach.
	Threshold float64

	// Window, if not 0, confines a reading to that many of the latest samples.
	// It may leave out the oldest eighth of them.
	Window int64

	// Memory, if not 0, is the time constant of forgetting, in samples.
	Memory float64
}

func positive(v float64) bool { return v > 0 && !math.IsInf(v, 0) }

// withDefaults fills in what the config leaves at 0.
func (c Config) withDefaults(lines []Line) Config {
	c.Band = cmp.Or(c.Band, Band{0, c.Rate / 2})
	c.SpeedRange = cmp.Or(c.SpeedRange, DefaultSpeedRange)
	c.Slip = cmp.Or(c.Slip, DefaultSlip)
	c.Threshold = cmp.Or(c.Threshold, DefaultThreshold)
	for _, line := range lines {
		c.RPM = cmp.Or(c.RPM, line.RPM)
	}
	return c
}

func (c Config) validate() error {
	switch {
	case !positive(c.Rate):
		return fault.New("envelope", "the sample rate is needed, since fault lines are in Hz")
	case !(c.Band.Low >= 0 && c.Band.Low < c.Band.High && c.Band.High <= c.Rate/2):
		return fault.New("envelope", "the band must run upwards, between 0 and half the rate, %g Hz", c.Rate/2)
	case !(c.Slip >= 0 && c.Slip <= MaxSlip):
		return fault.New("envelope", "the slip must be from 0 to %g %%, not %g %%", 100*MaxSlip, 100*c.Slip)
	case c.RPM != 0 && !positive(c.RPM):
		return fault.New("envelope", "the shaft's speed must be above 0 rpm")
	case !(c.SpeedRange >= 0 && c.SpeedRange <= MaxSpeedRange):
		return fault.New("envelope", "the range of speeds must be from 0 to %g %%, not %g %%", 100*MaxSpeedRange, 100*c.SpeedRange)
	case c.Tachometer != nil && c.RPM == 0:
		return fault.New("envelope", "a tachometer needs the speed at which the lines are stated")
	case c.Tachometer != nil && (c.Tachometer.Pulses < 0 || c.Tachometer.Scale != 0 && !positive(c.Tachometer.Scale)):
		return fault.New("envelope", "a tachometer's pulses and scale must be above 0")
	case c.Threshold != 0 && !positive(c.Threshold):
		return fault.New("envelope", "the threshold must be above 0 dB, not %g", c.Threshold)
	case c.Window < 0 || c.Memory != 0 && !positive(c.Memory):
		return fault.New("envelope", "a window or a memory must be a positive number of samples")
	case c.Window != 0 && c.Memory != 0:
		return fault.New("envelope", "give a window or a memory, not both")
	}
	return nil
}

// validateLines checks the lines against the config.
func (c Config) validateLines(lines []Line) error {
	if len(lines) > MaxLines {
		return fault.New("envelope", "there may be %d lines, not %d", MaxLines, len(lines))
	}
	for i, line := range lines {
		switch needed := topOverLine * line.Frequency; {
		case line.Name == "":
			return fault.New("envelope", "every line needs a name")
		case slices.ContainsFunc(lines[:i], func(l Line) bool { return l.Name == line.Name }):
			return fault.New("envelope", "two lines are named %q", line.Name)
		case !positive(line.Frequency):
			return fault.New("envelope", "line %q must be above 0 Hz, not at %g", line.Name, line.Frequency)
		case line.RPM != 0 && line.RPM != c.RPM:
			return fault.New("envelope", "line %q is stated at %g rpm, and the speed is %g rpm", line.Name, line.RPM, c.RPM)
		case needed > c.Rate/2:
			return fault.New("envelope", "line %q, at %.6g Hz, needs a sample rate of at least %.6g Hz to show its harmonics, and the rate is %g Hz",
				line.Name, line.Frequency, 2*needed, c.Rate)
		case needed > c.Band.width():
			return fault.New("envelope", "line %q, at %.6g Hz, needs a band at least %.6g Hz wide to show its harmonics, not %g Hz",
				line.Name, line.Frequency, needed, c.Band.width())
		}
	}
	return nil
}

// A layout is the sizes that follow from a config and its lines.
type layout struct {
	top        float64 // the envelope spectrum's last frequency, in Hz
	segment    int     // samples
	minSamples int
	frame      float64 // the samples in which the speed counts as steady

	// headroom is the speed for which the spectra are laid out, over the stated one.
	headroom float64
}

// bins returns the length of the envelope spectrum of a segment of n samples.
func (l layout) bins(rate float64, n int) int { return int(l.top / rate * float64(vec.FFTLen(n))) }

func (c Config) layout(lines []Line) (layout, error) {
	top := min(c.Band.width(), c.Rate/8, max(searchTop, c.Rate/searchRateOverTop))
	lowest, highest := top/searchTopOverLine, top/searchTopOverLine
	if len(lines) > 0 {
		lowest, highest = math.Inf(1), 0
		for _, line := range lines {
			lowest, highest = min(lowest, line.Frequency), max(highest, line.Frequency)
		}
		top = topOverLine * highest
	}
	needed := math.Ceil(MinPeriods * c.Rate / lowest)
	span := min(float64(c.Window)+2*c.Memory, maxSegment) // a memory averages as well as a window twice as long
	switch {
	case highest > maxLineRatio*lowest:
		return layout{}, fault.New("envelope", "the highest line may be %d times the lowest, not %.4g times: analyse them apart", maxLineRatio, highest/lowest)
	case needed > maxSegment:
		return layout{}, fault.New("envelope", "%.6g Hz is too slow for a rate of %g Hz: resample to %.6g Hz or less", lowest, c.Rate, math.Floor(lowest*maxSegment/MinPeriods))
	case span == 0:
		span = maxSegment
	case span < needed:
		return layout{}, fault.New("envelope", "%d periods of %.6g Hz need a window of at least %.0f samples (%.3g s), or a memory of half that",
			MinPeriods, lowest, needed, needed/c.Rate)
	}
	wanted := min(c.Rate*max(periodsOfHighest/highest, periodsOfLowest/lowest), maxSegment)
	l := layout{
		top:        top,
		segment:    min(vec.FFTLen(int(wanted)), int(span)),
		minSamples: int(needed),
		frame:      c.Rate * framePeriods / highest,
		headroom:   1,
	}
	if c.RPM != 0 {
		l.frame = max(l.frame, c.Rate*frameTurns*60/c.RPM)
	}
	if c.Tachometer != nil {
		l.headroom = max(1, min(tachometerHeadroom, c.Rate/8/top, c.Band.width()/top))
		l.top *= l.headroom
	}
	return l, nil
}
