//go:build !nohttp && !noplot

package cli

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// A scene is a set of traits of a QPSK capture. Flags bring the ones that they are for.
type scene uint

const (
	oversampled  scene = 1 << iota // or else a sample a symbol
	offCenter                      // at pairCenter
	staggered                      // OQPSK
	keyed                          // FSK
	onOff                          // keyed by its amplitude instead
	crowded                        // by a stronger signal
	diverse                        // on two antennas
	mixed                          // with another source on those
	differential                   // against a channel that holds the same strong noise
	imbalanced                     // between I and Q
)

const (
	pairRate, pairSPS, pairCenter = 80_000, 8, 16_000
	pairSymbols, pairPeriod       = 5000, 1009
)

// pattern returns one period of a source's symbols.
func (s scene) pattern(source uint64) []complex64 {
	alphabet := synth.PSK(4)
	if s&keyed != 0 {
		alphabet = synth.PAM(2)
	}
	sent, _ := synth.Make[complex64](synth.Scene{Source: alphabet, Channel: synth.Multipath, Seed: source}, pairPeriod)
	for n, z := range sent {
		sent[n] = complex(sign(real(z)+imag(z)/2), sign(imag(z)-real(z)/2))
		if s&keyed != 0 {
			sent[n] = complex(real(sent[n]), 0)
		}
	}
	return sent
}

func sign(x float32) float32 { return float32(math.Copysign(1, float64(x))) }

// transmit returns a source as it is sent, at 0 Hz.
func (s scene) transmit(source uint64) []complex128 {
	pattern, x := s.pattern(source), make([]complex128, pairSymbols)
	if s&oversampled == 0 {
		for n := range x {
			x[n] = complex128(pattern[n%pairPeriod])
		}
		return x
	}
	pulses := func(turn complex64) []float32 {
		n := -1
		next := func(*rand.Rand) complex128 { n++; return complex(float64(real(turn*pattern[n%pairPeriod])), 0) }
		_, wave := synth.MakeLink[float32](synth.Link{Source: next, SamplesPerSymbol: pairSPS, SNR: 60}, pairSymbols)
		return wave
	}
	i := pulses(1)
	x = make([]complex128, len(i)-pairSPS)
	if s&keyed != 0 {
		phase := 0.0
		for n := range x {
			phase += float64(i[n]) * math.Pi / 2 / pairSPS
			x[n] = cmplx.Rect(1, phase)
			if s&onOff != 0 {
				x[n] = complex(1+0.7*float64(i[n]), 0)
			}
		}
		return x
	}
	q := pulses(-1i)
	if s&staggered != 0 {
		i = i[pairSPS/2:]
	}
	for n := range x {
		x[n] = complex(float64(i[n]), float64(q[n]))
	}
	return x
}

// capture returns the scene's frames.
func (s scene) capture() (stream.Format, []float32) {
	received := func(source uint64, echo complex128, hertz float64) []complex128 {
		taps := []complex128{1, echo}
		if s&oversampled != 0 {
			taps = slices.Insert(taps, 1, make([]complex128, pairSPS/2)...)
		}
		x := synth.Channel{B: taps}.Apply(s.transmit(source))
		for n, z := range x {
			if s&imbalanced != 0 && s&keyed == 0 {
				z += 0.15 * cmplx.Conj(z)
			}
			x[n] = z * cmplx.Rect(1, 2*math.Pi*hertz/pairRate*float64(n))
		}
		return x
	}
	noise := rand.New(rand.NewPCG(1, 2))
	add := func(x []complex128, gain float64, y []complex128) { // or noise, for nil
		for n := range x {
			if y == nil {
				x[n] += complex(gain*noise.NormFloat64(), gain*noise.NormFloat64())
			} else {
				x[n] += complex(gain, 0) * y[n]
			}
		}
	}
	hertz := 0.0
	if s&offCenter != 0 {
		hertz = pairCenter
	}
	channels := [][]complex128{received(1, 0.25i, hertz)}
	if s&(diverse|mixed) != 0 {
		channels = append(channels, received(1, -0.2, hertz))
	}
	for i, x := range channels {
		if s&mixed != 0 {
			add(x, []float64{0.5, -1.5}[i], received(2, 0.1, hertz))
		}
		if s&crowded != 0 {
			add(x, 2, received(3, 0.1, -pairCenter))
		}
		add(x, 0.03, nil)
	}
	if s&differential != 0 {
		common := make([]complex128, len(channels[0]))
		add(common, 3, nil)
		for _, x := range channels {
			add(x, 1, common)
		}
		channels = append(channels, common)
	}
	var frames []complex64
	for n := range channels[0] {
		for _, x := range channels {
			frames = append(frames, complex64(x[n]))
		}
	}
	return stream.Format{Rate: pairRate, Channels: len(channels), Complex: true}, vec.Floats(frames)
}

// A pairRun is what a run with two features has left.
type pairRun struct {
	outcome
	runSummary
	filter *equalizer.Filter
	dir    string
	again  func(flags ...string) outcome
}

func (r pairRun) wrote(pattern string) (files, bytes int64) {
	paths, _ := filepath.Glob(filepath.Join(r.dir, pattern))
	for _, path := range paths {
		bytes += int64(len(contentOf(r.t, path)))
	}
	return int64(len(paths)), bytes
}

func wrote(name string) func(pairRun) bool {
	return func(r pairRun) bool { _, bytes := r.wrote(name); return bytes > 0 }
}

func isAt(value *float64, want float64) bool { return value != nil && math.Abs(*value/want-1) < 0.1 }

// pairFeatures are run's flags, each with what it needs, and a sign that it was
// heeded. A scene's traits are such that a run which ignores their flag does not lock.
var pairFeatures = []struct {
	name, flags string // @ stands for the run's folder
	scene       scene
	heeded      func(pairRun) bool
}{
	{"sps", "", oversampled, func(r pairRun) bool { return isAt(r.SamplesPerSymbol, pairSPS) }},
	{"auto", "--auto", oversampled, func(r pairRun) bool { return isAt(r.SymbolRate, pairRate/pairSPS) }},
	{"baud", "--baud auto", oversampled, func(r pairRun) bool { return isAt(r.SymbolRate, pairRate/pairSPS) }},
	{"carrier", "--carrier", oversampled | offCenter, func(r pairRun) bool { return r.CarrierLocked != nil && *r.CarrierLocked }},
	{"center", "--center 15k", oversampled | offCenter | crowded, func(r pairRun) bool { return isAt(r.Center, pairCenter) }},
	{"band", "--band 5k:27k", oversampled | offCenter | crowded, func(r pairRun) bool { return isAt(r.Center, pairCenter) }},
	{"oqpsk", "--oqpsk", oversampled | staggered, func(r pairRun) bool { return r.filter.Tuning.OQPSK && r.Modulation == "QPSK" }},
	{"fm", "--fm", oversampled | keyed, func(r pairRun) bool { return r.filter.Tuning.FM && r.Modulation == "2-PAM" }},
	{"ook", "--ook", oversampled | keyed | onOff | offCenter, func(r pairRun) bool { return r.filter.Tuning.OOK && r.Modulation == "2-PAM" }},
	{"look-ahead", "--look-ahead 32k --center 15k", oversampled | offCenter | crowded, func(r pairRun) bool { return isAt(r.Center, pairCenter) }},
	{"out-sps", "--out-sps 3", oversampled, func(r pairRun) bool {
		_, bytes := r.wrote("out*")
		return bytes >= 3*4*r.Outputs*int64(r.filter.Sources()*map[bool]int{false: 1, true: 2}[r.filter.Complex])
	}},
	{"modulation", "--modulation 8-PAM", 0, func(r pairRun) bool {
		return strings.Contains(r.again("--json=false").ok().stdout, "than the 8-PAM of --modulation")
	}},
	{"decisions", "--decisions @/labels.u8", 0, func(r pairRun) bool {
		_, bytes := r.wrote("labels.u8")
		return bytes == r.Outputs*int64(r.filter.Sources())
	}},
	{"soft", "--soft @/soft.s8", 0, func(r pairRun) bool {
		_, bytes := r.wrote("soft.s8")
		return bytes == r.Outputs*map[string]int64{"2-PAM": 1, "QPSK": 2}[r.Modulation]
	}},
	{"delay", "--delay 250", 0, func(r pairRun) bool { return r.Delay <= 250 }},
	{"trace", "--trace @/trace.csv", 0, wrote("trace.csv")},
	{"feedback", "--feedback", 0, func(r pairRun) bool { return r.Feedback != nil && r.filter.Feedback != nil }},
	{"reference", "--reference @/pattern.npy", 0, func(r pairRun) bool {
		return r.Reference != nil && r.Reference.Symbols > 0 && *r.Reference.SymbolErrorRate < 0.01
	}},
	{"channels", "", diverse, func(r pairRun) bool { return r.filter.Inputs() == 2 }},
	{"difference", "", differential, func(r pairRun) bool { return r.Locked }},
	{"widely-linear", "--widely-linear", imbalanced, func(r pairRun) bool { return r.filter.WidelyLinear() }},
	{"sources", "--sources 2", mixed, func(r pairRun) bool { return len(r.Sources) == 2 }},
	{"save-channel", "--save-channel @/channel.csv", 0, wrote("channel.csv")},
	{"state", "--state @/state.json", 0, func(r pairRun) bool { s := summaryOf[runSummary](r.again()); return *s.Resumed && s.Locked }},
	{"http", "--http 0", 0, func(r pairRun) bool { return strings.Contains(r.stderr, "The live page") }},
	{"rotate", "--realtime --buffer 10s --rotate 0.2s", oversampled, func(r pairRun) bool { files, _ := r.wrote("out-*"); return files >= 3 }},
	{"offline", "--offline", 0, func(r pairRun) bool { return r.Delay == 0 }},
	{"report", "--report @/report.html", 0, wrote("report.html")},
	{"spectrum", "--spectrum @/spectrum.csv --spectrum-lags 16", 0, wrote("spectrum.csv")},
	{"freeze", "", 0, func(r pairRun) bool {
		return r.Resumed != nil || summaryOf[runSummary](r.again("--filter", filepath.Join(r.dir, "filter.json"), "--freeze")).Locked
	}},
}

// refusedPairs are the only ones that do not work, with the words that say why.
var refusedPairs = map[string]string{
	"carrier+fm":          "no carrier phase",
	"oqpsk+fm":            "no carrier phase",
	"carrier+ook":         "only keyed on and off",
	"oqpsk+ook":           "only keyed on and off",
	"fm+ook":              "only keyed on and off",
	"ook+widely-linear":   "after --ook are real",
	"ook+sources":         "a linear mixture",
	"soft+sources":        "for one source",
	"trace+offline":       "a filter as it learns",
	"auto+delay":          "the input is held",
	"baud+delay":          "the input is held",
	"oqpsk+delay":         "delay of OQPSK",
	"fm+delay":            "the input is held",
	"ook+delay":           "the input is held",
	"oqpsk+reference":     "OQPSK takes one input",
	"oqpsk+channels":      "OQPSK takes one input",
	"oqpsk+widely-linear": "OQPSK takes one input",
	"oqpsk+sources":       "OQPSK takes one input",
	"fm+sources":          "a linear mixture",
	"fm+widely-linear":    "after --fm are real",
	"feedback+sources":    "for one source",
	"reference+sources":   "for one source",
	"state+offline":       "--state is for a stream",
	"http+offline":        "--offline has nothing to show",
	"rotate+offline":      "--offline writes it all at the end",
}

// flags returns those that read a scene, given the flags of its features.
func (s scene) flags(given string) string {
	if s&oversampled != 0 && !strings.Contains(given, "--baud") && !strings.Contains(given, "--auto") {
		given += fmt.Sprint(" --sps ", pairSPS)
	}
	if s&crowded != 0 && s&keyed == 0 {
		given += " --carrier"
	}
	inputs, minus := 1, ""
	if s&(diverse|mixed) != 0 {
		inputs = 2
	}
	if s&differential != 0 {
		minus = fmt.Sprint("-", inputs)
	}
	for i := range inputs {
		given += fmt.Sprint(" --channel ", i, minus)
	}
	return given
}

func TestEveryPairOfFlagsWorksOrIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("makes hundreds of runs")
	}
	captures := map[scene]string{}
	for i, a := range pairFeatures {
		for j, b := range pairFeatures[i+1:] {
			name, s, parent := a.name+"+"+b.name, a.scene|b.scene, t
			if _, refused := refusedPairs[name]; !refused && j%check.Count(5, 1) != 0 {
				continue
			}
			t.Run(name, func(t *testing.T) {
				if captures[s] == "" {
					format, frames := s.capture()
					captures[s] = writeRecording(parent, "in.sigmf-meta", format, frames)
				}
				dir := t.TempDir()
				s.writePattern(t, filepath.Join(dir, "pattern.npy"))
				args := []string{"run", captures[s]}
				for flag := range strings.FieldsSeq(s.flags(a.flags+" "+b.flags) + " --json -o @/out.npy --save-filter @/filter.json") {
					args = append(args, strings.Replace(flag, "@", dir, 1))
				}
				r := pairRun{outcome: deconv(t, args...), dir: dir}
				if words, refused := refusedPairs[name]; refused {
					r.fails(exitUsage, words)
					return
				}
				r.runSummary = summaryOf[runSummary](r.outcome)
				r.again = func(flags ...string) outcome { return deconv(t, append(args, flags...)...) }
				var err error
				r.filter, err = equalizer.LoadFilter(strings.NewReader(textOf(t, filepath.Join(dir, "filter.json"))))
				require.NoError(t, err)
				require.True(t, r.Locked, r.Verdict)
				assert.True(t, a.heeded(r), "%s was ignored: %s", a.name, r.stdout)
				assert.True(t, b.heeded(r), "%s was ignored: %s", b.name, r.stdout)
			})
		}
	}
}

func (s scene) writePattern(t *testing.T, path string) {
	format, values := stream.Format{Channels: 1, Complex: true}, vec.Floats(s.pattern(1))
	if s&keyed != 0 {
		format.Complex, values = false, slices.DeleteFunc(values, func(v float32) bool { return v == 0 })
	}
	require.NoError(t, os.Rename(writeRecording(t, "pattern.npy", format, values), path))
}
