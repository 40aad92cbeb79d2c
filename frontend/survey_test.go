package frontend_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func TestSurveyNamesTheKindCentreAndRate(t *testing.T) {
	skipIfShort(t)
	var square []complex64
	symbols, _ := synth.MakeLink[complex64](synth.Link{Source: bpsk, SamplesPerSymbol: 2}, 2000)
	for _, v := range symbols {
		square = append(square, slices.Repeat([]complex64{v}, 12)...)
	}
	hum := plus(tone(30_000, 0), 2, tone(30_000, -0.3))
	for name, c := range map[string]struct {
		input       []float32
		isComplex   bool
		kind        frontend.Kind
		center, sps float64
	}{
		"QPSK":                   {noisy(shifted(pulses(qpsk, 10.4, 3000), 0.2), 0.3), true, frontend.Linear, 0.2, 10.4},
		"across the band's edge": {noisy(shifted(pulses(qpsk, 8, 3000), 0.48), 0.3), true, frontend.Linear, 0.48, 8},
		"filling the band":       {noisy(pulses(synth.QAM(16), 1.6, 12_000), 0.05), true, frontend.Linear, 0, 1.6},
		"1/250 of the band":      {noisy(shifted(pulses(synth.PSK(8), 337, 800), -0.31), 2), true, frontend.Linear, -0.31, 337},
		"beside DC and a tone":   {noisy(plus(shifted(pulses(qpsk, 10, 3000), 0.15), 10, hum), 0.3), true, frontend.Linear, 0.15, 10},
		"square pulses":          {noisy(shifted(square, -0.1), 0.1), true, frontend.Linear, -0.1, 12},
		"passband":               {realPart(noisy(shifted(pulses(bpsk, 5, 3000), 0.25), 0.2)), false, frontend.Linear, 0.25, 5},
		"offset QPSK":            {noisy(shifted(offset(3000), 0.1), 0.2), true, frontend.OQPSK, 0.1, 8},
		"offset QPSK, sweeping":  {noisy(swept(offset(4000), func(n int) float64 { return 0.1 + 2e-8*float64(n) }), 0.2), true, frontend.OQPSK, 0.1, 8},
		"4-level FSK":            {noisy(shifted(fsk(pulses(synth.PAM(4), 10, 3000), 0.03), -0.2), 0.1), true, frontend.FM, -0.2, 10},
		"baseband":               {realPart(noisy(pulses(synth.PAM(4), 7.3, 4000), 0.1)), false, frontend.Baseband, 0, 7.3},
		"baseband, square":       {realPart(noisy(square, 0.1)), false, frontend.Baseband, 0, 12},
	} {
		t.Run(name, func(t *testing.T) {
			for _, config := range []frontend.Config{{Complex: c.isComplex, Kind: c.kind}, {Complex: c.isComplex, FindKind: true}} {
				found, err := frontend.Survey(c.input, config)
				require.NoError(t, err)
				require.Len(t, found, 1)
				assert.Equal(t, c.kind, found[0].Kind)
				assert.InDelta(t, c.center, found[0].Center, 0.02/c.sps)
				assert.InEpsilon(t, c.sps, 1/found[0].SymbolRate, 5e-4)
			}
		})
	}
}

func TestSurveyFindsNothingWithoutSymbols(t *testing.T) {
	skipIfShort(t)
	const n = 1 << 15
	narrow := noise(n, 2)
	for i := 1; i < n; i++ {
		narrow[i] += 0.95 * narrow[i-1]
	}
	for name, x := range map[string][]float32{
		"nothing":        nil,
		"zeros":          make([]float32, 2*n),
		"a constant":     slices.Repeat([]float32{1.65}, 2*87_080),
		"NaN":            slices.Repeat([]float32{float32(math.NaN())}, 2*n),
		"noise":          vec.Floats(noise(n, 3)),
		"coloured noise": noisy(shifted(narrow, 0.1), 0.1),
		"a tone":         noisy(tone(n, 0.123), 0.01),
		"two tones":      noisy(plus(tone(n, 0.1), 0.7, tone(n, 0.13)), 0.1),
	} {
		for isComplex, input := range map[bool][]float32{true: x, false: realPart(x)} {
			found, err := frontend.Survey(input, frontend.Config{Complex: isComplex, FindKind: true})
			require.NoError(t, err)
			assert.Empty(t, found, "%s, I/Q: %v", name, isComplex)
		}
	}
}

func TestTheConfigChoosesAmongSignals(t *testing.T) {
	skipIfShort(t)
	const weak, strong = -0.1, 0.06
	input := noisy(plus(shifted(pulses(qpsk, 12, 3000), weak), 5, shifted(pulses(qpsk, 9, 4000), strong)), 0.1)
	for name, c := range map[string]struct {
		choose func(*frontend.Config)
		center float64
	}{
		"the strongest": {func(*frontend.Config) {}, strong},
		"by centre":     {func(c *frontend.Config) { c.Center, c.HasCenter = -0.08, true }, weak},
		"by band":       {func(c *frontend.Config) { c.Band = frontend.Band{Low: -0.2, High: -0.02} }, weak},
		"by rate":       {func(c *frontend.Config) { c.SamplesPerSymbol = 12.02 }, weak},
	} {
		config := linear
		c.choose(&config)
		found, err := frontend.Survey(input, config)
		require.NoError(t, err)
		require.NotEmpty(t, found, name)
		assert.InDelta(t, c.center, found[0].Center, 1e-3, name)
		_, status := receive(t, config, input)
		assert.InDelta(t, c.center, status.Frequency, 1e-3, name)
	}
}

func TestImpossibleConfigsAreRefused(t *testing.T) {
	const carrier = frontend.Linear
	for words, c := range map[string]frontend.Config{
		"no Kind(9)":          {Kind: 9},
		"inputs, not 17":      {Inputs: 17},
		"a symbol, not 1.4":   {SamplesPerSymbol: 1.4},
		"a symbol, not NaN":   {SamplesPerSymbol: math.NaN()},
		"at least 2 samples":  {Kind: carrier, SamplesPerSymbol: 1.9},
		"no centre or band":   {HasCenter: true},
		"a sample, not -0.1":  {Kind: carrier, Center: -0.1, HasCenter: true},
		"not from 0.3 to 0.2": {Kind: carrier, Band: frontend.Band{Low: 0.3, High: 0.2}},
		"outside the band":    {Kind: carrier, Center: 0.4, HasCenter: true, Band: frontend.Band{Low: 0.1, High: 0.2}},
		"may rest within":     {Rest: 1},
		"cannot be -1":        {SampleRate: -1},
	} {
		_, err := frontend.New(c)
		require.ErrorContains(t, err, words)
		_, err = frontend.Survey(nil, c)
		require.ErrorContains(t, err, words)
	}
}
