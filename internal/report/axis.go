package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// An axis is a quantity and the range of it that a figure shows.
type axis struct {
	name, unit string
	min, max   float64
	whole      bool // only whole numbers have ticks
}

// timeAxis returns an axis of time, and the length of a sample on it.
func timeAxis(name string, rate float64) (a axis, sample float64) {
	if rate == 0 {
		return axis{name: name, unit: "samples", whole: true}, 1
	}
	return axis{name: name, unit: "s"}, 1 / rate
}

func frequencyAxis(rate float64) axis {
	if rate == 0 {
		return axis{name: "frequency", unit: "cycles a sample"}
	}
	return axis{name: "frequency", unit: "Hz"}
}

// over returns the axis from low to high, with a share of that added at each
// end. An empty range is widened.
func (a axis) over(low, high, margin float64) axis {
	size := max(math.Abs(low), math.Abs(high))
	switch extra := margin * (high - low); {
	case !(low <= high) || size == 0 || math.IsInf(size, 0):
		a.min, a.max = -1, 1
	case high-low < 1e-9*size:
		a.min, a.max = low-size/10, high+size/10
	default:
		a.min, a.max = low-extra, high+extra
	}
	return a
}

// scaled returns the power of ten in which values up to size read best, and the
// unit with it: "kHz" and "ms", but "10^-9 input units".
func scaled(size float64, unit string) (scale float64, scaledUnit string) {
	const prefixes, plain = "fpnµm kMGT", 5
	step := 0
	if size > 0 {
		step = int(math.Floor(math.Log10(size)/3 + 1e-7))
	}
	switch {
	case step == 0, unit == "s" && step > 0: // Nobody speaks of kiloseconds.
		return 1, unit
	case (unit == "s" || unit == "Hz") && step >= -plain && step < plain:
		return math.Pow10(3 * step), string([]rune(prefixes)[plain+step]) + unit
	case size >= 1e-3 && size < 1e6:
		return 1, unit
	}
	return math.Pow10(3 * step), strings.TrimSpace(fmt.Sprintf("1e%d %s", 3*step, unit))
}

// words returns a value on the axis with its unit, such as "161.7 Hz".
func (a axis) words(value float64) string {
	if a.whole {
		return fmt.Sprintf("%.0f %s", value, a.unit)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 4, 64), 64)
	scale, unit := scaled(math.Abs(rounded), a.unit)
	return fmt.Sprintf("%.6g %s", rounded/scale, unit)
}

// mostTickText is the number of characters that fit along an axis, gaps aside.
const mostTickText = 36

type tick struct {
	value float64
	text  string
}

// marks returns the axis's label, and ticks at multiples of 1, 2 or 5 times a
// power of ten: about most of them, or fewer if their texts are long.
func (a axis) marks(most int) (label string, ticks []tick) {
	scale, unit := scaled(max(math.Abs(a.min), math.Abs(a.max)), a.unit)
	label = a.name
	if unit != "" {
		label += " (" + unit + ")"
	}
	least := (a.max - a.min) / float64(most)
	if a.whole {
		least = max(least, 1)
	}
	step := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < least*(1-1e-9) {
			step *= factor
		}
	}
	decimals := max(int(math.Ceil(-math.Log10(step/scale)-1e-9)), 0)
	for k := math.Ceil(a.min/step - 1e-9); k <= a.max/step+1e-9; k++ {
		value := k * step
		if k == 0 {
			value = 0 // and not -0
		}
		text := strconv.FormatFloat(value/scale, 'f', decimals, 64)
		if most*len(text) > mostTickText && most > 3 {
			return a.marks(most - 1)
		}
		ticks = append(ticks, tick{min(max(value, a.min), a.max), strings.Replace(text, "-", "−", 1)})
	}
	return label, ticks
}
