package frontend_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

// held returns levels that each last for sps samples.
func held(levels []complex64, sps int) (x []complex64) {
	for _, v := range levels {
		x = append(x, slices.Repeat([]complex64{v}, sps)...)
	}
	return x
}

// drawn returns n symbols, each a random one of some values.
func drawn(n int, values ...complex64) []complex64 {
	r, x := rand.New(rand.NewPCG(uint64(n), 1)), make([]complex64, n)
	for i := range x {
		x[i] = values[r.IntN(len(values))]
	}
	return x
}

// smoothed returns x after a moving average of n samples.
func smoothed(x []complex64, n int) []complex64 {
	y := make([]complex64, len(x))
	vec.Filter(y[:len(x)-n], x, slices.Repeat([]complex64{complex(1/float32(n), 0)}, n))
	return y
}

func manchester(n int) (chips []complex64) {
	for _, bit := range drawn(n, -1, 1) {
		chips = append(chips, bit, -bit)
	}
	return chips
}

// pulseWidth returns a code in which each bit is a pulse of one or three units, in four.
func pulseWidth(n int) (chips []complex64) {
	for _, bit := range drawn(n, 0, 1) {
		chips = append(chips, 1, bit, bit, 0)
	}
	return chips
}

// eighths are the points of 8-PSK.
var eighths = tone(8, 1.0/8)

// pi4 returns π/4-QPSK at 8 samples a symbol.
func pi4(n int) []complex64 {
	symbols := shifted(drawn(n, 1, 1i, -1, -1i), 1.0/8)
	return smoothed(smoothed(held(symbols, 8), 5), 4)
}

// inLoudNoise returns a burst between stretches of noise, as an FM receiver gives it.
func inLoudNoise(burst []complex64) []complex64 {
	loud := noise(40_000, 7)
	vec.Scale(loud, 4)
	return slices.Concat(loud, burst, loud[:20_000])
}

func TestEveryKindIsFoundUntold(t *testing.T) {
	skipIfShort(t)
	bits := func(sps int) []complex64 { return held(drawn(2000, -1, 1), sps) }
	qpskSymbols := drawn(6000, 1, 1i, -1, -1i)
	for name, c := range map[string]struct {
		signal      []complex64
		isComplex   bool
		kind        frontend.Kind
		center, sps float64
	}{
		"a burst in louder noise":            {inLoudNoise(smoothed(held(drawn(600, -1, 1), 5), 4)), false, frontend.Baseband, 0, 5},
		"square pulses":                      {bits(12), false, frontend.Baseband, 0, 12},
		"Manchester code":                    {held(manchester(1000), 10), false, frontend.Baseband, 0, 10},
		"rounded Manchester code":            {smoothed(smoothed(held(manchester(1000), 10), 6), 5), false, frontend.Baseband, 0, 10},
		"OOK of Manchester code":             {shifted(plus(tone(24_000, 0), 1, held(manchester(1000), 12)), 0.13), true, frontend.OOK, 0.13, 12},
		"BPSK at its own rate":               {shifted(pulses(bpsk, 20, 2000), 0.05), false, frontend.Linear, 0.05, 20},
		"square 8-PSK near its mirror image": {shifted(held(drawn(2000, eighths...), 30), 0.0375), false, frontend.Linear, 0.0375, 30},
		"audio tones":                        {shifted(fsk(bits(40), 500/48e3), 1700/48e3), false, frontend.FM, 1700 / 48e3, 40},
		"audio tones in step":                {shifted(fsk(bits(10), 0.025), 0.075), false, frontend.FM, 0.075, 10},
		"BPSK on an audio carrier":           {shifted(pulses(bpsk, 20, 2000), 0.07), false, frontend.Linear, 0.07, 20},
		"MSK":                                {shifted(fsk(bits(8), 0.25/8), 0.1), true, frontend.FM, 0.1, 8},
		"GMSK":                               {shifted(fsk(smoothed(bits(8), 8), 0.25/8), 0.1), true, frontend.FM, 0.1, 8},
		"FSK of index 1":                     {shifted(fsk(bits(10), 0.05), -0.2), true, frontend.FM, -0.2, 10},
		"wide FSK":                           {shifted(fsk(bits(40), 0.06), 0.1), true, frontend.FM, 0.1, 40},
		"OOK":                                {shifted(held(drawn(2000, 0, 1), 16), 0.13), true, frontend.OOK, 0.13, 16},
		"OOK of pulse widths":                {shifted(held(pulseWidth(600), 20), -0.2), true, frontend.OOK, -0.2, 20},
		"QPSK of square pulses":              {shifted(held(drawn(2000, 1, 1i, -1, -1i), 8), 0.1), true, frontend.Linear, 0.1, 8},
		"QPSK with a closed eye":             {shifted(smoothed(smoothed(held(plus(qpskSymbols[1:], 0.35i, qpskSymbols), 10), 6), 5), 0.05), true, frontend.Linear, 0.05, 10},
		"π/4-QPSK":                           {shifted(pi4(2000), 0.1), true, frontend.Linear, 0.1, 8},
		"offset QPSK":                        {shifted(offset(2000), 0.1), true, frontend.OQPSK, 0.1, 8},
		"64-QAM":                             {shifted(pulses(synth.QAM(64), 5, 6000), 0.1), true, frontend.Linear, 0.1, 5},
	} {
		t.Run(name, func(t *testing.T) {
			input := noisy(c.signal, 0.1)
			if !c.isComplex {
				input = realPart(input)
			}
			_, status := receive(t, frontend.Config{Complex: c.isComplex, FindKind: true}, input)
			require.True(t, status.Found)
			assert.Equal(t, c.kind, status.Signal.Kind)
			assert.InEpsilon(t, c.sps, 1/status.Signal.SymbolRate, 2e-3)
			assert.InDelta(t, c.center, status.Signal.Center, 0.05/c.sps)
			assert.Equal(t, name == "π/4-QPSK", status.Signal.Pi4)
		})
	}
}

func TestAudioTonesKeepTheirCentreAndANarrowBand(t *testing.T) {
	const sps, center = 80, 1700 / 24e3
	x := shifted(fsk(held(drawn(1500, -1, 1), sps), 100/24e3), center)
	for i := 1; i < len(x); i++ { // de-emphasis
		x[i] += 0.9 * x[i-1]
	}
	_, status := receive(t, frontend.Config{Kind: frontend.FM}, realPart(noisy(x, 0.001)))
	assert.InDelta(t, center, status.Drift.Low, 0.03/sps)
	assert.InDelta(t, center, status.Drift.High, 0.03/sps)
	assert.Less(t, status.Signal.Width, 3.5/sps)
}

func TestTheMixerLeavesPi4QPSKStill(t *testing.T) {
	r, err := frontend.New(told(linear, 8))
	require.NoError(t, err)
	for piece := range slices.Chunk(noisy(shifted(pi4(10_000), 0.1), 0.1), 512) {
		feed(nil, r, piece)
		require.Equal(t, r.Status().Found, r.Status().State == frontend.Following)
	}
	assert.InDelta(t, 0.1+1.0/64, r.Status().Frequency, 0.01/8)
}

func TestPi4QPSKIsToldFromQPSKThroughAnyEcho(t *testing.T) {
	skipIfShort(t)
	for name, x := range map[string][]complex64{"π/4-QPSK": pi4(1500), "QPSK": pulses(qpsk, 8, 1500)} {
		for _, turn := range eighths {
			_, status := receive(t, told(linear, 8), noisy(shifted(plus(x[6:], 0.3*turn, x), 0.1), 0.1))
			assert.Equal(t, name != "QPSK", status.Signal.Pi4, "%s, with an echo at %v", name, turn)
			assert.InDelta(t, 0.1, status.Signal.Center, 0.01/8, "%s, with an echo at %v", name, turn)
		}
	}
}

func TestOOKGivesTheEnvelope(t *testing.T) {
	const sps = 16
	levels := drawn(2000, 0, 1)
	for _, center := range []float64{0, 0.13} {
		out, status := receive(t, frontend.Config{Complex: true, Kind: frontend.OOK}, noisy(shifted(held(levels, sps), center), 0.05))
		require.True(t, status.Found)
		for k, level := range levels[:len(levels)-1] {
			require.InDelta(t, real(level), out[int((float64(k)+0.5)*sps/status.Ratio)], 0.35, "symbol %d, at %g", k, center)
		}
	}
}

func TestACarrierBesideTheSignalIsNotched(t *testing.T) {
	const sps = 20
	clean := pulses(qpsk, sps, 4000)
	carrier := tone(len(clean), 0.1+0.95/sps)
	clear(carrier[:30_000])
	out, status := receive(t, told(linear, sps), noisy(plus(shifted(clean, 0.1), 10, carrier), 0.01))
	const from = 32_000
	assert.Less(t, mismatch(out[2*int(from/status.Ratio):][:20_000], clean[from:], status.Ratio, 64), -30.0)
}

func TestPassThroughGivesTheInputUnlessThereIsAClock(t *testing.T) {
	input := realPart(noisy(drawn(20_000, -1, 1), 0.1))
	r, err := frontend.New(frontend.Config{FindKind: true})
	require.NoError(t, err)
	require.False(t, r.PassThrough(), "before the first look")
	out := feed(nil, r, input[:10_000])
	require.True(t, r.PassThrough())
	out = feed(out, r, input[10_000:])
	r.Close()
	assert.True(t, slices.Equal(input, feed(out, r, nil)))

	r, err = frontend.New(frontend.Config{FindKind: true})
	require.NoError(t, err)
	feed(nil, r, realPart(noisy(held(drawn(500, -1, 1), 20), 0.1)))
	assert.False(t, r.PassThrough())
}

func TestABandNarrowerThanTheSignalDoesNotHideIt(t *testing.T) {
	c := told(linear, 4)
	c.Band = frontend.Band{Low: -0.02, High: 0.02}
	_, status := receive(t, c, noisy(shifted(pulses(qpsk, 4, 4000), 0.26/4), 0.1))
	assert.InDelta(t, 0.26/4, status.Frequency, 1e-3)
}

func TestPreamblesDoNotMoveTheMixer(t *testing.T) {
	skipIfShort(t)
	const sps = 8
	preamble := slices.Repeat(drawn(8, eighths...), 40)
	symbols := drawn(2000, eighths...)
	for burst := range 10 {
		symbols = slices.Concat(symbols, make([]complex64, 700), preamble, drawn(200+burst, eighths...))
	}
	_, status := receive(t, told(linear, sps), noisy(shifted(smoothed(held(symbols, sps), 5), 0.1), 0.05))
	assert.InDelta(t, 0.1, status.Drift.Low, 0.01/sps)
	assert.InDelta(t, 0.1, status.Drift.High, 0.01/sps)
}

func TestASquareWaveHoldsNoSignal(t *testing.T) {
	skipIfShort(t)
	x := make([]float32, 100_000)
	for n := range x { // Rounding moves some of its edges by a sample.
		x[n] = 1
		if math.Mod(2*math.Pi*float64(n)*1000/48_000, 2*math.Pi) >= math.Pi {
			x[n] = -1
		}
	}
	_, status := receive(t, frontend.Config{Kind: frontend.Linear, SamplesPerSymbol: 24}, x)
	assert.False(t, status.Found)
}
