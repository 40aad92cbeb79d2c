package equalizer_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile("../testdata/" + name)
	require.NoError(t, err)
	return content
}

func loadFixture(t *testing.T, name string) *equalizer.Filter {
	t.Helper()
	f, err := equalizer.LoadFilter(bytes.NewReader(fixture(t, name)))
	require.NoError(t, err)
	return f
}

func saved(t *testing.T, f *equalizer.Filter) string {
	t.Helper()
	var file strings.Builder
	require.NoError(t, f.Save(&file))
	return file.String()
}

// A savedCase is what a file in testdata/filter-v2 was made for, with new symbols.
type savedCase[T equalizer.Sample] struct {
	sources [][]T
	x       []T
	mark    float64
}

func savedCases(n int) (map[string]savedCase[float32], map[string]savedCase[complex64]) {
	a, b := symbolsOf[float32](synth.PAM(4), 11, n), symbolsOf[complex64](synth.QAM(16), 12, n)
	c, d := symbolsOf[complex64](synth.QAM(4), 13, n), symbolsOf[complex64](synth.QAM(4), 14, n)
	counts := hear(a, taps(1, -1), 30, 1)
	vec.Normalize(counts, counts, -10, 200)
	return map[string]savedCase[float32]{
			"feedback": {[][]float32{a}, hear(a, proakisB, 32, 0), -24},
			"inputs":   {[][]float32{a}, interleave(hear(a, proakisB, 30, 0), counts), -30},
		}, map[string]savedCase[complex64]{
			"feedback-iq":   {[][]complex64{c}, hear(c, proakisB, 25, 0), -17.5},
			"widely-linear": {[][]complex64{b}, imbalanced(hear(b, synth.Multipath, 30, 0), 0.15i), -28},
			"sources":       {[][]complex64{c, d}, interleave(mixture(c, d)), -26},
		}
}

func testVersion2[T equalizer.Sample](t *testing.T, cases map[string]savedCase[T]) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			name := "filter-v2/" + name + ".json"
			f := loadFixture(t, name)
			y, frozen := applyFrozen(t, equalizer.Config{Filter: f}, c.x)
			orderOf(t, y, 200, 3900, c.mark, c.sources...)
			assert.True(t, frozen.Status().Locked())
			assert.Equal(t, f.Paths, frozen.Filter().Paths)

			y, adapting := equalize(t, equalizer.Config{Filter: f}, c.x)
			orderOf(t, y, 200, 3900, c.mark+2, c.sources...)
			assert.True(t, adapting.Status().Locked())
		})
	}
}

// The files in testdata/filter-v2 must always load, and mean the same.
func TestVersion2FiltersLoad(t *testing.T) {
	reals, iq := savedCases(4000)
	testVersion2(t, reals)
	testVersion2(t, iq)
}

// testAsReleased requires that a filter that a release saved gives what that release's
// "run --freeze" made of an input, and loses nothing when it is saved again.
func testAsReleased[T equalizer.Sample](t *testing.T, name, input string) {
	values := func(name string) []T {
		content := fixture(t, name)
		v := make([]float32, len(content)/4)
		_, err := binary.Decode(content, binary.LittleEndian, v)
		require.NoError(t, err)
		return vec.Samples[T](v)
	}
	f, want := loadFixture(t, name+".json"), values(name+".out.f32")
	y, _ := applyFrozen(t, equalizer.Config{Filter: f}, values(input))
	require.Len(t, y, len(want), name)
	assert.InDeltaSlice(t, vec.Floats(want), vec.Floats(y), 1e-5, name)
	migrated := strings.Replace(string(fixture(t, name+".json")), `"version": 1`, `"version": 2`, 1)
	assert.JSONEq(t, migrated, saved(t, f), name)
}

// Release 0.1.0 wrote the files in testdata/filter-v1, and 0.2.0 those in testdata/filter-v2.
func TestReleasedFiltersGiveTheSameFrozenOutput(t *testing.T) {
	testAsReleased[float32](t, "filter-v1/real", "filter-v1/in.f32")
	testAsReleased[complex64](t, "filter-v1/iq", "filter-v1/in.f32")
	for _, name := range []string{"filter-v2/feedback", "filter-v2/inputs"} {
		testAsReleased[float32](t, name, name+".in.f32")
	}
	for _, name := range []string{"filter-v2/feedback-iq", "filter-v2/widely-linear", "filter-v2/sources"} {
		testAsReleased[complex64](t, name, name+".in.f32")
	}
}

func testAStartIsNoEvidence[T equalizer.Sample](t *testing.T, name string, c savedCase[T]) {
	config := equalizer.Config{Filter: loadFixture(t, name)}
	for seed := range uint64(2) {
		for _, x := range [][]T{noise[T](taps(1), seed, 4000), noise[T](synth.Mixed, seed, 1000), make([]T, 2000)} {
			_, adapting := equalize(t, config, x)
			_, frozen := applyFrozen(t, config, x)
			assert.Zero(t, adapting.Status().LockedOutputs+frozen.Status().LockedOutputs, name)
			assert.False(t, adapting.Status().Locked() || frozen.Status().Locked(), name)
		}
	}
	for _, gain := range []float64{1000, 0.001} {
		x := slices.Clone(c.x)
		vec.Scale(x, gain)
		y, e := equalize(t, config, x)
		_, _, peak := vec.Moments(y)
		assert.Less(t, peak, 10.0*10, "%s, times %g", name, gain)
		orderOf(t, y, 3000, 5900, c.mark+3, c.sources...)
		assert.True(t, e.Status().Locked(), "%s, times %g", name, gain)
	}
}

func TestASavedFilterNeitherLocksOnNoiseNorBlowsUp(t *testing.T) {
	heavy(t)
	reals, iq := savedCases(6000)
	for name, c := range reals {
		testAStartIsNoEvidence(t, "filter-v2/"+name+".json", c)
	}
	for name, c := range iq {
		testAStartIsNoEvidence(t, "filter-v2/"+name+".json", c)
	}
	sent, x := synth.Make[float32](pam4, 6000)
	testAStartIsNoEvidence(t, "filter-v1/real.json", savedCase[float32]{[][]float32{sent}, x, -28})
	points, z := synth.Make[complex64](qam16, 6000)
	testAStartIsNoEvidence(t, "filter-v1/iq.json", savedCase[complex64]{[][]complex64{points}, z, -28})
}

const tinyVersion2 = `{"format":"deconv-filter","version":2,"decimation":1,"delay":1,"lag":1,"gain":2,"offset":0,"taps":[1,-0.5],
"levels":[{"gain":3,"offset":1}],"paths":[{"input":1,"output":0,"lag":1,"taps":[0,0.25]}],
"feedback":{"alphabet":"2-PAM","taps":[0.125],"forward":[{"input":0,"output":0,"lag":2,"taps":[1,0]}]}}`

func TestADamagedVersion2FilterIsRefused(t *testing.T) {
	_, err := equalizer.LoadFilter(strings.NewReader(tinyVersion2))
	require.NoError(t, err)
	for _, c := range [][3]string{
		{`"gain":3`, `"gain":0`, "gain of 0"},
		{`"input":1`, `"input":2`, "from input 2"},
		{`"input":1`, `"input":0`, "repeat each other"},
		{`"input":1,`, ``, "ends of a path"},
		{`"input":1`, `"input":1,"conjugate":true`, "cannot have"},
		{`0,0.25`, `0.25`, "a path of 1 taps"},
		{`2-PAM`, `QPSK`, "alphabet"},
		{`0.125`, `1e30`, "sane size"},
		{`0.125`, strings.Repeat("0,", 16) + "0", "17 feedback taps"},
		{`"output":0,"lag":2`, `"output":1,"lag":2`, "to output 1"},
		{`"alphabet"`, `"frequency":2,"alphabet"`, "carrier frequency"},
	} {
		_, err := equalizer.LoadFilter(strings.NewReader(strings.Replace(tinyVersion2, c[0], c[1], 1)))
		assert.ErrorContains(t, err, c[2])
	}
}
