package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/envelope"
)

// envelopeFlags configure an envelope.Analyzer.
type envelopeFlags struct {
	lines            linesValue
	bearing          bearingValue
	rpm              float64
	band             bandValue
	speedRange, slip float64 // percent
	threshold        float64 // dB
	window, memory   span
	tacho            string // the channel
	tachometer       envelope.Tachometer
}

// usualRPM is the speed for which the analysis is laid out if --tacho comes without --rpm.
const usualRPM = 1800

func (f *envelopeFlags) add(cmd *cobra.Command) {
	const mostPulses = 10000
	f.speedRange, f.slip, f.threshold = 100*envelope.DefaultSpeedRange, 100*envelope.DefaultSlip, envelope.DefaultThreshold
	flags := cmd.Flags()
	flags.Var(&f.lines, "line", "a rate at which a fault would strike, such as inner=162.1; may be repeated")
	flags.Var(&f.bearing, "bearing", "work out the lines from BALLS,BALL_DIAMETER,PITCH_DIAMETER[,ANGLE], with --rpm or --tacho")
	flags.Var(positive(&f.rpm), "rpm", "the shaft's stated speed, such as the nameplate's, in revolutions a minute")
	flags.Var(number(&f.speedRange, 0, 100*envelope.MaxSpeedRange), "speed-range", "how far the true speed may be from the stated one, in percent")
	flags.Var(number(&f.slip, 0.01, 100*envelope.MaxSlip), "slip", "how far a line may be from its frequency at the true speed, in percent")
	flags.StringVar(&f.tacho, "tacho", "", "take the speed from this `channel`: a tachometer's pulses, or a speed in rpm")
	flags.Var(number(&f.tachometer.Pulses, 1, mostPulses), "tacho-pulses", "the tachometer's pulses in a turn (default 1)")
	flags.Var(positive(&f.tachometer.Scale), "tacho-scale", "the rpm for each unit of a --tacho channel that is a speed (default 1)")
	flags.Var(&f.band, "band", "look for impacts only between these frequencies (default: wherever they show best)")
	flags.Var(positive(&f.threshold), "threshold", "the least height of a fault over the floor, in dB")
	flags.Var(&f.window, "window", "average over only the latest samples or time, such as 10s (default: all)")
	flags.Var(&f.memory, "memory", "forget with this time constant, in samples or time (default: never)")
}

// check refuses the combinations that make no sense.
func (f *envelopeFlags) check() error {
	switch {
	case f.bearing != (bearingValue{}) && f.rpm == 0 && f.tacho == "":
		return usagef("--bearing needs the shaft's speed; give --rpm, or --tacho")
	case f.tacho != "" && f.rpm == 0 && len(f.lines) > 0:
		return usagef("--line with --tacho needs the speed at which the lines have those rates; give --rpm")
	case f.tacho == "" && f.tachometer != (envelope.Tachometer{}):
		return usagef("--tacho-pulses and --tacho-scale describe a tachometer; give its channel with --tacho")
	case f.tachometer.Pulses != 0 && f.tachometer.Scale != 0:
		return usagef("--tacho-pulses is for pulses and --tacho-scale for a speed; give one of them")
	}
	return nil
}

// addTachoChannel makes the input take the tachometer's channel after the vibration's.
func (f *envelopeFlags) addTachoChannel(in *inputFlags) {
	if f.tacho == "" || len(in.channels) > 1 { // The input refuses a second --channel.
		return
	}
	if len(in.channels) == 0 {
		in.channels = []string{"0"}
	}
	in.mode, in.channels = severalChannels, append(in.channels, f.tacho)
}

// statedRPM returns the speed at which the lines are stated, or 0.
func (f *envelopeFlags) statedRPM() float64 {
	if f.tacho != "" {
		return cmp.Or(f.rpm, usualRPM)
	}
	return f.rpm
}

// allLines returns the bearing's lines, and then those of --line.
func (f *envelopeFlags) allLines() ([]envelope.Line, error) {
	if f.bearing == (bearingValue{}) {
		return f.lines, nil
	}
	lines, err := envelope.Bearing(f.bearing).Lines(f.statedRPM())
	if err != nil {
		return nil, usageError{err}
	}
	return append(lines, f.lines...), nil
}

func (f *envelopeFlags) config(in *input) (envelope.Config, error) {
	format := in.Format()
	switch {
	case format.Complex:
		return envelope.Config{}, usagef("envelope takes one real channel of vibration, and %s is I/Q", in.name)
	case format.Rate == 0:
		return envelope.Config{}, usagef("envelope needs a sample rate, since fault lines are in Hz, and %s states none; give --rate", in.name)
	case f.tacho != "" && in.names[0] == in.names[1]:
		return envelope.Config{}, usagef("--tacho %s is the vibration's channel too; give that with --channel", f.tacho)
	}
	window, errWindow := f.window.frames("window", format.Rate)
	memory, errMemory := f.memory.frames("memory", format.Rate)
	config := envelope.Config{
		Rate:       format.Rate,
		Band:       envelope.Band{Low: f.band.low, High: f.band.high},
		RPM:        f.statedRPM(),
		SpeedRange: max(f.speedRange/100, math.SmallestNonzeroFloat64), // The library's 0 is its default.
		Slip:       f.slip / 100,
		Threshold:  f.threshold,
		Window:     window,
		Memory:     float64(memory),
	}
	if f.tacho != "" {
		config.Tachometer = &f.tachometer
	}
	return config, errors.Join(errWindow, errMemory)
}

// A linesValue is a flag value that gathers lines. One with no name is named by its frequency.
type linesValue []envelope.Line

func (v *linesValue) Type() string { return "NAME=HZ" }

func (v *linesValue) String() string { return "" }

func (v *linesValue) Set(text string) error {
	name, frequency, named := strings.Cut(text, "=")
	if !named {
		frequency = name
	}
	line := envelope.Line{Name: strings.TrimSpace(name)}
	if line.Name == "" || positive(&line.Frequency).Set(frequency) != nil {
		return errors.New("must be a name and a frequency above 0 Hz, such as inner=162.1; repeat the flag for more lines")
	}
	*v = append(*v, line)
	return nil
}

// A bearingValue is a flag value for a bearing's geometry.
type bearingValue envelope.Bearing

func (v *bearingValue) Type() string { return "geometry" }

func (v *bearingValue) String() string { return "" }

func (v *bearingValue) Set(text string) error {
	const mostBalls = 1000
	fields := strings.Split(text, ",")
	if len(fields) != 3 && len(fields) != 4 {
		return errors.New("must be BALLS,BALL_DIAMETER,PITCH_DIAMETER and perhaps the contact angle in degrees, such as 9,7.94,39.04")
	}
	*v = bearingValue{}
	for i, part := range []struct {
		name string
		set  func(string) error
	}{
		{"number of balls", number(&v.Balls, 2, mostBalls).Set},
		{"ball diameter", positive(&v.BallDiameter).Set},
		{"pitch diameter", positive(&v.PitchDiameter).Set},
		{"contact angle", number(&v.ContactAngle, 0, 90).Set},
	}[:len(fields)] {
		if err := part.set(fields[i]); err != nil {
			return fmt.Errorf("the %s %w", part.name, err)
		}
	}
	return nil
}
