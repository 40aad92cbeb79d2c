package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"periph.io/x/conn/v3/physic"

	"github.com/deconv/deconv/hw"
	"github.com/deconv/deconv/hw/hwtest"
	"github.com/deconv/deconv/stream"
)

// simulatedCatchUp replaces the driver's limit on a burst of overdue frames. A
// simulated signal waits for the driver, so a burst does it no harm.
const simulatedCatchUp = time.Second

// adcFlags are the input flags that only a converter takes.
type adcFlags struct {
	chip, simulate, trigger   string
	wiring                    hw.Wiring
	address                   uint16
	spiClock, vref, fullScale float64
	differential              bool
}

func (f *adcFlags) addADCFlags(cmd *cobra.Command) {
	defer flagGroup(cmd, adcGroup)()
	flags, chips := cmd.Flags(), append(hw.Chips(), "iio")
	flags.StringVar(&f.chip, "adc", "", "read a `chip` in place of INPUT: "+strings.Join(chips, ", ")+" or iio:NAME")
	flags.StringVar(&f.simulate, "simulate", "", "play this `recording` through a simulated chip and the real driver")
	flags.StringVar(&f.wiring.Bus, "bus", "", "the SPI or I2C `device` (default /dev/spidev0.0 or /dev/i2c-1)")
	flags.StringVar(&f.wiring.Ready, "ready", "", "an ADS chip's data-ready `line` (default GPIO17)")
	flags.StringVar(&f.wiring.CS, "cs", "", "the ADS1256's chip-select `line` (default: the SPI device's own)")
	flags.Uint16Var(&f.address, "address", 0, "the I2C `address` (default 0x48)")
	flags.Var(number(&f.spiClock, 100, 1e9), "spi-clock", "the SPI clock in `Hz` (default: the most that is safe at 2.7 V)")
	flags.Var(positive(&f.vref), "vref", "the reference in `volts` (default 3.3, or 2.5 for the ADS1256)")
	flags.Var(positive(&f.fullScale), "full-scale", "an ADS chip's range in `volts` (default 4.096, or 5 for the ADS1256)")
	flags.BoolVar(&f.differential, "differential", false, "measure the channel against the other of its pair; on an MCP chip that must be near ground (pseudo-differential)")
	flags.StringVar(&f.trigger, "trigger", "", "the `name` of an IIO trigger to attach")
	completeWith(cmd, "adc", chips...)
}

// sourceFlags lists the flags that suit only some chips, by how their names start.
var sourceFlags = []struct {
	flag  string
	chips []string
}{
	{"simulate", []string{"mcp", "ads"}},
	{"bus", []string{"mcp", "ads"}},
	{"differential", []string{"mcp300", "mcp3204", "mcp3208", "ads"}},
	{"spi-clock", []string{"mcp", "ads1256"}},
	{"vref", []string{"mcp", "ads1256"}},
	{"ready", []string{"ads"}},
	{"full-scale", []string{"ads"}},
	{"address", []string{"ads1015", "ads1115"}},
	{"cs", []string{"ads1256"}},
	{"trigger", []string{"iio"}},
}

// checkSourceFlags refuses the flags that the chosen input would ignore.
func (f *inputFlags) checkSourceFlags(cmd *cobra.Command) error {
	given, chip := cmd.Flags().Changed, strings.ToLower(f.chip)
	if _, iio := f.iioDevice(); chip != "" && !iio && !slices.Contains(hw.Chips(), chip) {
		return usagef("no driver for the chip %q; --adc takes %s, iio or iio:NAME", f.chip, strings.Join(hw.Chips(), ", "))
	}
	for _, s := range sourceFlags {
		switch {
		case !given(s.flag):
		case chip == "":
			return usagef("--%s needs --adc CHIP", s.flag)
		case !slices.ContainsFunc(s.chips, func(start string) bool { return strings.HasPrefix(chip, start) }):
			return usagef("--%s does not apply to --adc %s", s.flag, f.chip)
		}
	}
	for _, flag := range []string{"status-json", "buffer", "priority"} {
		if given(flag) && !f.isLive() {
			return usagef("--%s needs a live input: --adc, --live or --realtime", flag)
		}
	}
	for _, flag := range append([]string{"iq", "live", "format", "raw-channels", "remove-offset"}, textFlagNames...) {
		ofRecording := flag != "iq" && flag != "live"
		if given(flag) && chip != "" && (!ofRecording || f.simulate == "") {
			return usagef("--%s does not apply to --adc", flag)
		}
	}
	return nil
}

// iioDevice returns NAME if the chip is iio:NAME, and "" if it is iio.
func (f *adcFlags) iioDevice() (name string, ok bool) {
	kind, name, _ := strings.Cut(f.chip, ":")
	return name, strings.EqualFold(kind, "iio")
}

// openADC starts the converter, whose inputs --channel names.
func (f *inputFlags) openADC(cmd *cobra.Command) (*input, error) {
	in := &input{cmd: cmd, name: strings.ToLower(f.chip), names: f.channels, frames: -1, sampled: true}
	if in.names == nil {
		in.names = []string{"0"}
	}
	inputs, picks := splitPairs(f.channels)
	capture, err := f.startADC(in, inputs, picks != nil)
	if err != nil {
		in.close()
		if setting, ok := errors.AsType[*hw.SettingError](err); ok {
			if err = usagef("%s", setting.Reason); setting.OfRate && f.rate == 0 && f.simulate != "" {
				err = usagef("%s; the rate is the recording's, so choose one with --rate", setting.Reason)
			}
		}
		return nil, err
	}
	if rate := capture.Format().Rate; f.duration > 0 && rate > 0 {
		in.frames = f.duration.frames(rate)
	}
	f.attach(in, capture)
	if picks != nil && capture.Format().Channels == len(inputs) { // Otherwise the chip takes the difference.
		if in.Source, err = stream.Select(capture, picks...); err != nil {
			in.close()
			return nil, err
		}
	}
	return in, nil
}

// startADC starts to sample the inputs. paired says that some are the legs of a difference.
func (f *inputFlags) startADC(in *input, inputs []string, paired bool) (*stream.Capture, error) {
	capture := f.captureConfig(f.duration)
	if device, ok := f.iioDevice(); ok {
		return hw.OpenIIO(hw.IIOConfig{Device: device, Channels: inputs, Trigger: f.trigger, Rate: f.rate, Capture: capture})
	}
	cfg := hw.Config{
		Chip: f.chip, Rate: f.rate, Differential: f.differential, Vref: f.vref, Range: f.fullScale,
		SPIClock: physic.Frequency(f.spiClock) * physic.Hertz, Address: f.address, Capture: capture,
	}
	if inputs == nil {
		inputs = in.names
	}
	for _, name := range inputs {
		// The data sheets call them CH3 and AIN3, and breakout boards A3.
		digits := strings.ToLower(name)
		for _, prefix := range []string{"ch", "ain", "a"} {
			digits = strings.TrimPrefix(digits, prefix)
		}
		number, err := strconv.Atoi(digits)
		if err != nil {
			return nil, usagef("with --adc, --channel is the number of one of the chip's inputs, not %q", name)
		}
		cfg.Inputs = append(cfg.Inputs, number)
	}
	switch {
	case paired && f.differential:
		return nil, usagef("give --differential or --channel A-B, not both")
	case paired && strings.HasPrefix(in.name, "ads"): // It reads one input, or one pair.
		if len(in.names) > 1 || len(cfg.Inputs) != 2 || cfg.Inputs[0]^cfg.Inputs[1] != 1 {
			return nil, usagef("the %s measures one difference, within a pair of inputs such as 0-1 or 2-3", strings.ToUpper(f.chip))
		}
		cfg.Inputs, cfg.Differential = cfg.Inputs[:1], true
	}
	if f.simulate != "" {
		return f.startSimulated(in, cfg)
	}
	return hw.Open(cfg, f.wiring)
}

// startSimulated wires the recording's channels, in order, to the inputs that
// are to be read.
func (f *inputFlags) startSimulated(in *input, cfg hw.Config) (*stream.Capture, error) {
	replay := inputFlags{fileFlags: f.fileFlags, rate: f.rate}
	for i := range cfg.Inputs {
		replay.channels = append(replay.channels, strconv.Itoa(i))
	}
	recording, err := replay.openFile(in.cmd, f.simulate)
	if err != nil {
		return nil, err
	}
	in.name, in.files = "simulated "+in.name, recording.files
	in.release = func() {
		recording.close()
		in.warnIfShort(recording.name, f.duration)
	}
	format := recording.Format()
	if format.Complex {
		return nil, usagef("%s is I/Q, and a chip samples real signals; replay it with --realtime", recording.name)
	}
	if format.Channels < len(cfg.Inputs) {
		return nil, usagef("%s has %s, too few for %s", recording.name, count(format.Channels, "channel"), count(len(cfg.Inputs), "input"))
	}
	chip, err := hwtest.New(hwtest.Config{Chip: cfg.Chip, Signal: recording, Inputs: cfg.Inputs, Vref: cfg.Vref, Address: cfg.Address})
	if err != nil {
		return nil, err
	}
	cfg.SPI, cfg.I2C, cfg.Ready = chip.SPI, chip.I2C, chip.Ready
	cfg.Rate, cfg.CatchUp = format.Rate, simulatedCatchUp
	return hw.New(cfg)
}

// warnIfShort says so if a simulated capture ran out of recording.
func (in *input) warnIfShort(recording string, duration seconds) {
	if !in.exhausted || in.cmd.Context().Err() != nil {
		return
	}
	if stats := in.capture.Stats(); stats.Frames+stats.Lost < in.frames {
		warnf(in.cmd, "%s ended the capture after %s of the %s asked for", recording,
			withUnit(float64(stats.Frames+stats.Lost)/in.Format().Rate, "s"), withUnit(float64(duration), "s"))
	}
}
