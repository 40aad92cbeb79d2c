package file

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A recorderName is what a radio's recorder says in the name of an I/Q file.
type recorderName struct {
	rate    float64 // 0 if the name says nothing
	segment Segment
	typ     string // if the extension alone would mislead
}

var (
	// gqrx gives the time in UTC, the frequency and the rate.
	gqrxName = regexp.MustCompile(`(?i)^gqrx_(\d{8}_\d{6})_(\d+)_(\d+)_fc.*\.(raw|cf32|cfile)$`)
	// SatDump gives the time in UTC, the rate and the frequency.
	satDumpName = regexp.MustCompile(`(\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d)[-.\d]*_(\d+)SPS_(\d+)Hz\.\w+$`)
	// rtl_433 takes any part of the name that is a number with one of these suffixes.
	rtl433Part        = regexp.MustCompile(`(?i)^(\d+(?:\.\d+)?)([a-z]+)$`)
	rtl433Frequencies = map[string]float64{"m": 1e6, "hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9}
	rtl433Rates       = map[string]float64{"k": 1e3, "sps": 1, "ksps": 1e3, "msps": 1e6}
)

// parseRecorderName reads the name of a file whose extension stands for the type, or for none.
func parseRecorderName(path, typ string) (n recorderName) {
	base := filepath.Base(path)
	number := func(digits string) float64 {
		x, _ := strconv.ParseFloat(digits, 64) // Too many digits give an infinity.
		return x
	}
	gqrx, satDump := gqrxName.FindStringSubmatch(base), satDumpName.FindStringSubmatch(base)
	switch {
	case gqrx != nil:
		n = recorderName{rate: number(gqrx[3]), segment: Segment{Frequency: number(gqrx[2])}, typ: "cf32"}
		n.segment.Time, _ = time.Parse("20060102_150405", gqrx[1]) // No date leaves it unknown.
	case satDump != nil:
		n = recorderName{rate: number(satDump[2]), segment: Segment{Frequency: number(satDump[3])}}
		n.segment.Time, _ = time.Parse("2006-01-02_15-04-05", satDump[1])
		if _, ok := fileTypes["c"+typ]; ok { // Older versions name I/Q as s16, s8 or f32.
			n.typ = "c" + typ
		}
	case fileTypes[typ].raw && typ[0] == 'c':
		for part := range strings.FieldsFuncSeq(strings.TrimSuffix(base, filepath.Ext(base)), isNameBreak) {
			if m := rtl433Part.FindStringSubmatch(part); m != nil {
				suffix := strings.ToLower(m[2])
				n.rate = max(n.rate, number(m[1])*rtl433Rates[suffix])
				n.segment.Frequency = max(n.segment.Frequency, number(m[1])*rtl433Frequencies[suffix])
			}
		}
		if n.segment.Frequency <= n.rate { // A lone 100k, or 1kHz_48k, need not be a radio's.
			return recorderName{}
		}
	}
	if !(n.rate > 0 && n.rate <= MaxRate) {
		return recorderName{typ: n.typ}
	}
	return n
}

func isNameBreak(r rune) bool { return r == '_' || r == '-' || r == ' ' }

// iqWords are the words by which the names of two channels say that they are I and Q.
var iqWords = map[string]string{"i": "q", "re": "im", "real": "imag", "inphase": "quadrature", "idata": "qdata"}

var nameWord = regexp.MustCompile(`\pL+|\d+`)

// namesIQ reports whether two names differ only as those of I and Q do: "I (V)" and
// "Q (V)", "rx.i" and "rx.q", or "real" and "imag".
func namesIQ(i, q string) bool {
	split := func(name string) []string {
		name = strings.ToLower(camelCase.ReplaceAllString(name, "$1 $2"))
		return nameWord.FindAllString(strings.NewReplacer("imaginary", "imag", "in-phase", "inphase").Replace(name), -1)
	}
	first, second := split(i), split(q)
	for at, word := range first {
		if other, ok := iqWords[word]; ok && slices.Equal(slices.Concat(first[:at], []string{other}, first[at+1:]), second) {
			return true
		}
	}
	return false
}

// namesPairs reports whether the channels are all named as pairs of I and Q.
func namesPairs(names []string) bool {
	for pair := range slices.Chunk(names, 2) {
		if len(pair) < 2 || !namesIQ(pair[0], pair[1]) {
			return false
		}
	}
	return len(names) > 0
}

// pairedNames returns the names of I/Q channels, given those of their parts.
func pairedNames(parts []string) (names []string) {
	for iq := range slices.Chunk(parts, 2) {
		switch stem, ok := strings.CutSuffix(iq[0], ".i"); {
		case ok && iq[1] == stem+".q", iq[0]+iq[1] == "":
			names = append(names, stem)
		default:
			names = append(names, iq[0]+"+"+iq[1])
		}
	}
	return names
}

// numbered returns a name for each of so many channels: its own, or else its index.
func numbered(own []string, channels int) []string {
	names := make([]string, channels)
	copy(names, own)
	for i, name := range names {
		if name == "" {
			names[i] = strconv.Itoa(i)
		}
	}
	return names
}

// neededOf returns whether each channel is among those needed, as in [ReaderConfig],
// and whether all of those exist.
func neededOf(names, needed []string) (used []bool, found bool) {
	used, found = slices.Repeat([]bool{len(needed) == 0}, len(names)), true
	for _, channel := range needed {
		pick, ok := ParseChannel(names, channel)
		found = found && ok
		if ok {
			used[pick.Minus] = used[pick.Minus] || pick.Difference
			used[pick.Channel] = true
		}
	}
	return used, found
}
