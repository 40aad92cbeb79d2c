package equalizer_test

import (
	"bytes"
	"math/cmplx"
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

// testFrozen checks a frozen equalizer against the formula on [equalizer.Filter],
// on an input that it would otherwise adapt to.
func testFrozen[T equalizer.Sample](t *testing.T, scene synth.Scene) {
	_, x := synth.Make[T](scene, 8000)
	vec.Normalize(x, x, -2, 5)
	_, e := equalize(t, equalizer.Config{}, x)
	e.Freeze()
	f := e.Filter()

	other := slices.Concat(noise[T](synth.Resonance, 1, 3000), make([]T, 2000), x)
	vec.Scale(other[:1500], 1000)
	y := make([]T, len(other))
	e.Process(y, other)
	require.Equal(t, f, e.Filter())
	path, level := f.Paths[0], f.Levels[0]
	for n := 2 * f.Len(); n < len(y); n++ {
		var want complex128
		size := 0.0
		for k, tap := range path.Taps {
			term := complex(level.Gain, 0) * complex128(tap) * (vec.Complex(other[n-path.Lag-k]) - level.Offset)
			want, size = want+term, size+cmplx.Abs(term)
		}
		require.Less(t, cmplx.Abs(vec.Complex(y[n])-want), 1e-6*size)
	}

	// Saved and loaded, it is the same filter to the bit.
	var file bytes.Buffer
	require.NoError(t, f.Save(&file))
	loaded, err := equalizer.LoadFilter(&file)
	require.NoError(t, err)
	require.Equal(t, f, loaded)
	again, z := newEqualizer[T](t, equalizer.Config{Filter: loaded}), make([]T, len(y))
	again.Freeze()
	again.Process(z, other)
	require.True(t, slices.Equal(y[64:], z[64:]))
}

func TestAFrozenFilterIsExactlyLinear(t *testing.T) {
	t.Run("real", func(t *testing.T) { testFrozen[float32](t, pam4) })
	t.Run("iq", func(t *testing.T) { testFrozen[complex64](t, qam16) })
}

func TestAFrozenFilterThatDoesNotSuitTheInputIsNotLocked(t *testing.T) {
	for _, source := range []synth.Source{synth.PAM(2), synth.PAM(4), synth.Uniform} {
		heard := func(echo complex128) []float32 {
			_, x := synth.Make[float32](synth.Scene{Source: source, Channel: taps(1, echo), SNR: 30}, 12_000)
			return x
		}
		_, fitted := equalize(t, equalizer.Config{}, heard(0.3))
		for echo, want := range map[complex128]equalizer.State{0.3: equalizer.Locked, 0.22: equalizer.Locked, 0.65: equalizer.Unsuited} {
			_, frozen := applyFrozen(t, equalizer.Config{Filter: fitted.Filter()}, heard(echo))
			assert.Equal(t, want, frozen.Status().State, "an echo of %g", real(echo))
		}
	}
}

// The first echo makes four clean levels of two.
func TestAFrozenFilterThatLeavesAnEchoIsNotLocked(t *testing.T) {
	heavy(t)
	for name, scene := range map[string]synth.Scene{
		"2-PAM":         {Source: synth.PAM(2), SNR: 30},
		"impulses":      {Source: synth.Sparse(0.05), SNR: 30},
		"rare impulses": {Source: synth.Sparse(0.003), SNR: 10},
	} {
		scene.Channel = taps(1)
		_, x := synth.Make[float32](scene, 30_000)
		f, _, err := equalizer.Fit[float32](t.Context(), equalizer.InMemory(x), equalizer.Config{})
		require.NoError(t, err)
		_, frozen := applyFrozen(t, equalizer.Config{Filter: f}, x)
		assert.Equal(t, equalizer.Locked, frozen.Status().State, name)

		scene.Channel = taps(1, 0.5)
		_, x = synth.Make[float32](scene, 30_000)
		_, frozen = applyFrozen(t, equalizer.Config{Filter: f}, x)
		assert.Equal(t, equalizer.Unsuited, frozen.Status().State, name)
	}
}

func TestAWarmStartIsLockedAtOnce(t *testing.T) {
	for _, source := range []synth.Source{synth.PAM(8), synth.Sparse(0.05), synth.Laplace} {
		scene := synth.Scene{Source: source, Channel: synth.Mixed, SNR: 30}
		_, x := synth.Make[float32](scene, 64000)
		_, desk := equalize(t, equalizer.Config{}, x)

		scene.Seed++
		sent, x := synth.Make[float32](scene, 6200)
		y, board := equalize(t, equalizer.Config{Filter: desk.Filter()}, x)
		requireRecovered(t, sent, y, -26)
		assert.EqualValues(t, len(x), board.Status().LockedOutputs)
	}
}

func TestAWarmStartFindsANewLevel(t *testing.T) {
	sent, x := synth.Make[float32](pam4, 10000)
	_, desk := equalize(t, equalizer.Config{}, x)
	vec.Normalize(x, x, -5, 300) // counts in place of volts
	y, _ := equalize(t, equalizer.Config{Filter: desk.Filter()}, x)
	requireRecovered(t, sent, y, -28)
}

func TestResumeAdaptsAgain(t *testing.T) {
	_, x := synth.Make[float32](pam4, 8000)
	_, e := equalize(t, equalizer.Config{}, x)
	sent, x := synth.Make[float32](synth.Scene{Source: pam4.Source, Channel: synth.Telephone, SNR: 30}, 30000)
	y := make([]float32, len(x))

	e.Freeze()
	e.Process(y, x)
	assert.Greater(t, scoreEnd(sent, y).Residual, -5.0)
	assert.False(t, e.Status().Locked())

	e.Resume()
	e.Process(y, x)
	requireRecovered(t, sent, y, -25)
	assert.True(t, e.Status().Locked())
}

// The files in testdata/filter-v1 were written by the first release. They must
// always load, and mean the same.
func testFixture[T equalizer.Sample](t *testing.T, name string, scene synth.Scene) {
	file, err := os.ReadFile("../testdata/filter-v1/" + name)
	require.NoError(t, err)
	f, err := equalizer.LoadFilter(bytes.NewReader(file))
	require.NoError(t, err)
	assert.InDelta(t, 48000, f.Rate, 0)

	sent, x := synth.Make[T](scene, 6200)
	vec.Normalize(x, x, -2, 0.5)
	e := newEqualizer[T](t, equalizer.Config{Filter: f, TrimDelay: true})
	e.Freeze()
	assert.Equal(t, 1, requireRecovered(t, sent, x[:e.Process(x, x)], -29).Delay)
}

func TestVersion1FiltersLoad(t *testing.T) {
	testFixture[float32](t, "real.json", pam4)
	testFixture[complex64](t, "iq.json", qam16)
}

const tinyFilter = `{"format":"deconv-filter","version":1,"decimation":1,"delay":1,"lag":1,"gain":2,"offset":0,"taps":[1,-0.5]}`

func TestADamagedFilterIsRefused(t *testing.T) {
	_, err := equalizer.LoadFilter(strings.NewReader("\uFEFF" + strings.Replace(tinyFilter, "{", "{\"note\":\"mine\",\r\n", 1)))
	require.NoError(t, err, "an editor's marks and unknown keys do no harm")

	for _, c := range [][3]string{
		{`]}`, ``, "is damaged"},
		{tinyFilter, ``, "is damaged"},
		{`]}`, `]} {}`, "is damaged"},
		{`-0.5`, `1e99`, "is damaged"},
		{`deconv-filter`, `other`, "does not say"},
		{`"version":1,"decimation":1`, `"version":3,"decimation":"new"`, "version 3"},
		{`"lag":1,`, ``, "lacks its lag"},
		{`"lag":1`, `"lag":3`, "lag of 3"},
		{`"delay":1`, `"delay":-1`, "delay of -1"},
		{`"gain":2`, `"gain":0`, "gain of 0"},
		{`"offset":0`, `"offset":1e50`, "offset"},
		{`"offset":0`, `"offset":0,"offset_imag":1`, "imaginary"},
		{`"decimation":1`, `"decimation":5`, "decimation of 5"},
		{`"gain"`, `"rate":-1,"gain"`, "rate"},
		{`-0.5`, `null`, "no value for tap 1"},
		{`-0.5`, `1e30`, "sane size"},
		{`1,-0.5`, `0,0`, "no tap but 0"},
		{`1,-0.5`, `1`, "has 1 taps"},
		{`]}`, `],"taps_imag":[0]}`, "1 imaginary"},
		{`]}`, `]}` + strings.Repeat(" ", 2e6), "too large"},
	} {
		_, err := equalizer.LoadFilter(strings.NewReader(strings.Replace(tinyFilter, c[0], c[1], 1)))
		assert.ErrorContains(t, err, c[2])
	}
}

func FuzzLoadFilter(f *testing.F) {
	f.Add(tinyFilter)
	f.Add(tinyVersion2)
	f.Add(strings.Replace(tinyFilter, `]}`, `],"taps_imag":[0,3]}`, 1))
	_, x := synth.Make[float32](pam4, 1200)
	f.Fuzz(func(t *testing.T, text string) {
		filter, err := equalizer.LoadFilter(strings.NewReader(text))
		if err != nil {
			return
		}
		y := make([]float32, len(x))
		if c := (equalizer.Config{Filter: filter}); filter.Complex {
			newEqualizer[complex64](t, c).Process(vec.Samples[complex64](y), vec.Samples[complex64](x))
		} else {
			newEqualizer[float32](t, c).Process(y, x)
		}
		require.Less(t, vec.Normalize(y, y, 0, 1), float32(3e38))
	})
}

func TestAVersionMayBeWrittenWithADecimalPoint(t *testing.T) {
	_, err := equalizer.LoadFilter(strings.NewReader(strings.Replace(tinyFilter, `"version":1`, `"version":1.0`, 1)))
	require.NoError(t, err)
	_, err = equalizer.LoadFilter(strings.NewReader(strings.Replace(tinyFilter, `"version":1`, `"version":1.5`, 1)))
	require.Error(t, err)
}
