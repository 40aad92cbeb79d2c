package file

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A rateName is what the name of a setting says of its value.
type rateName int

const (
	anyRate      rateName = iota + 1 // a rate, but perhaps of something else
	sampleRate                       // in hertz, unless a unit is given
	samplePeriod                     // in seconds, unless a unit is given
)

// rateNames are the settings that state a sample rate, in lower case and without spaces.
var rateNames = map[string]rateName{
	"rate": anyRate,
	"fs":   sampleRate, "sr": sampleRate, "srate": sampleRate, "samplerate": sampleRate, "samplingrate": sampleRate, "samprate": sampleRate,
	"samplefrequency": sampleRate, "samplingfrequency": sampleRate, "samplefreq": sampleRate, "samplingfreq": sampleRate,
	"dt": samplePeriod, "xdelta": samplePeriod, "deltat": samplePeriod, "deltax": samplePeriod, "timestep": samplePeriod, "hresolution": samplePeriod,
	"increment": samplePeriod, "xincrement": samplePeriod, "xinc": samplePeriod, "tinc": samplePeriod, "xincr": samplePeriod,
	"tinterval": samplePeriod, "timeinterval": samplePeriod, "sampleinterval": samplePeriod, "samplinginterval": samplePeriod,
	"sampleperiod": samplePeriod, "samplingperiod": samplePeriod,
}

// timeUnits are in seconds. Months and years have no fixed length, so a rate
// that comes from them is per month or per year.
var timeUnits = map[string]float64{
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1,
	"ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "millisecond": 1e-3, "milliseconds": 1e-3,
	"us": 1e-6, "usec": 1e-6, "micros": 1e-6, "microsecond": 1e-6, "microseconds": 1e-6,
	"ns": 1e-9, "nsec": 1e-9, "nanosecond": 1e-9, "nanoseconds": 1e-9, "ps": 1e-12,
	"min": 60, "minute": 60, "minutes": 60, "h": 3600, "hour": 3600, "hours": 3600,
	"day": secondsInDay, "days": secondsInDay, "month": 1, "months": 1, "year": 1, "years": 1,
}

var (
	camelCase = regexp.MustCompile(`(\pL\p{Ll})([A-RT-Z])`)  // but not the S of uS
	micro     = regexp.MustCompile(`^[^[:ascii:]]+(s|sec)$`) // µ is the only prefix outside ASCII
	rateUnit  = regexp.MustCompile(`^([kmg]?)(hz|sa/s|samples/s|s/s|sps)$`)
	milliRate = regexp.MustCompile(`(^|\PL)m(Hz|Sa?/s)`)                                                    // but mhz, as people type it, is mega
	setting   = regexp.MustCompile(`^(\D*?[^\pL\d_])([-+]?\.?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?)\.?\s*(\S*)`) // name, number and unit; SR1 is a name
)

// words splits a label such as "Time (ms)" or "sampleRate" into lower-case words.
func words(label string) []string {
	return strings.FieldsFunc(strings.ToLower(camelCase.ReplaceAllString(label, "$1 $2")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '/' && r != unicode.ReplacementChar
	})
}

// secondsIn returns the length of a unit of time, or 0 for any other word.
func secondsIn(word string) float64 { return timeUnits[micro.ReplaceAllString(word, "u$1")] }

// statedRates gathers what the settings in a recording say of its rate.
type statedRates []statedRate

type statedRate struct {
	label string
	name  rateName
	rate  float64
}

// add takes a value under a label such as "fs" or "Sample interval (ms)", unless
// the label is about something else.
func (s *statedRates) add(label string, x float64) {
	w := words(label)
	for n := 1; n <= min(len(w), 3); n++ {
		name, unit, rate := rateNames[strings.Join(w[:n], "")], strings.Join(w[n:], ""), 0.0
		if name == samplePeriod {
			rate = 1 / (x * secondsIn(cmp.Or(unit, "s")))
		} else if m := rateUnit.FindStringSubmatch(cmp.Or(unit, "hz")); m != nil && name != 0 {
			rate = x * map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9}[m[1]]
			if milliRate.MatchString(label) {
				rate = x * 1e-3
			}
		}
		if rate > 0 && rate <= MaxRate {
			*s = append(*s, statedRate{strings.Join(w[:n], " "), name, roundRate(1/rate, 1e-12)})
		}
	}
}

// addText takes a setting as it is written, such as "fs = 48 kHz".
func (s *statedRates) addText(text string) {
	if m := setting.FindStringSubmatch(text); m != nil {
		x, ok := numberStyle{mark: '.', grouped: true}.parse([]byte(m[2]))
		if !ok {
			x, _ = numberStyle{mark: ','}.parse([]byte(m[2]))
		}
		s.add(m[1]+" "+m[3], x)
	}
}

// rate returns the first rate whose name leaves no doubt, or else the first, or
// else 0. It warns if another disagrees.
func (s statedRates) rate(w *warnings) float64 {
	const rounding = 1e-3 // by which an interval printed to a few digits may miss the rate
	if len(s) == 0 {
		return 0
	}
	best := s[max(slices.IndexFunc(s, func(r statedRate) bool { return r.name != anyRate }), 0)]
	if i := slices.IndexFunc(s, func(r statedRate) bool { return math.Abs(r.rate/best.rate-1) > rounding }); i >= 0 {
		w.add("%q gives a rate of %g Hz, which is taken, and %q one of %g Hz", best.label, best.rate, s[i].label, s[i].rate)
	}
	return best.rate
}
