package burst

import (
	"math"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/fault"
)

// A Config sets up a [Scanner]. The zero value finds every burst in a real input.
type Config struct {
	// Complex says that the input is I/Q.
	Complex bool

	// Band, unless it is zero, keeps only the bursts whose centre is in it.
	Band frontend.Band
	// Center, if HasCenter is set, keeps only the bursts that cover that frequency.
	Center    float64
	HasCenter bool

	// MaxLen is the length of the longest burst that is read, in samples, from [MinMaxLen] to
	// [MaxMaxLen]. The default is [DefaultMaxLen]. Each sample takes 4 bytes.
	MaxLen int

	// Offline says that the input is a recording, whose bursts need not be reported promptly. Where
	// they are crowded, the scanner then holds back up to 524,288 samples, allocates, and reads on
	// two cores if it has them. It finds the same bursts in the same order, on the caller's goroutine.
	Offline bool

	// Behind, if not nil, is asked before each burst is read. If it reports that the scanner is
	// falling behind a live input, the burst is dropped and counted.
	Behind func() bool
}

func (c Config) check() error {
	low, high := 0.0, 0.5
	if c.Complex {
		low = -0.5
	}
	switch {
	case c.MaxLen != 0 && (c.MaxLen < MinMaxLen || c.MaxLen > MaxMaxLen):
		return fault.Refuse("burst", "${MaxLen} must be from %d to %d samples, not %d", MinMaxLen, MaxMaxLen, c.MaxLen)
	case c.HasCenter && !(c.Center >= low && c.Center <= high):
		return fault.Refuse("burst", "${Center} must be from %g to %g times the sample rate, not %.4g times", low, high, c.Center)
	case c.hasBand() && !(c.Band.Low < c.Band.High && c.Band.Low < high && c.Band.High > low):
		return fault.Refuse("burst", "${Band} must hold some of the frequencies from %g to %g times the sample rate", low, high)
	case c.hasBand() && c.HasCenter && (c.Center < c.Band.Low || c.Center > c.Band.High):
		return fault.Refuse("burst", "${Center} is outside ${Band}")
	}
	return nil
}

func (c Config) hasBand() bool { return c.Band != frontend.Band{} }

// wants reports whether a signal with a centre and a width is one of those asked for.
func (c Config) wants(centre, width float64) bool {
	if c.hasBand() && (centre < c.Band.Low || centre > c.Band.High) {
		return false
	}
	return !c.HasCenter || math.Abs(dsp.Wrap(centre-c.Center)) <= max(width/2, 1.0/bins)
}

// mayWant reports whether a signal somewhere in a band could be one of those asked for.
func (c Config) mayWant(band dsp.Band) bool {
	centre := dsp.Wrap(band.Middle())
	if reach := width(band) / 2; c.hasBand() && (centre+reach < c.Band.Low || centre-reach > c.Band.High) {
		return false
	}
	return !c.HasCenter || math.Abs(dsp.Wrap(centre-c.Center)) <= width(band)/2+1.0/bins
}
