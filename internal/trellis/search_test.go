package trellis

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/synth"
)

func TestASignalWithNoSymbolsIsNoSource(t *testing.T) {
	check.Long(t)
	r := rand.New(rand.NewPCG(1, 2))
	sweep := func(n int) float64 { return 0.01*float64(n%1000) + 0.39*float64(n%1000*(n%1000))/2000 }
	var wander float64
	for name, c := range map[string]struct {
		iq, dependent bool
		at            func(n int) complex128
	}{
		"noise":             {false, false, func(int) complex128 { return noise(r, false) }},
		"I/Q noise":         {true, false, func(int) complex128 { return noise(r, true) }},
		"real noise in I/Q": {true, false, func(int) complex128 { return noise(r, false) }},
		"uniform":           {false, false, func(int) complex128 { return synth.Uniform(r) }},
		"Laplace":           {false, false, func(int) complex128 { return synth.Laplace(r) }},
		"exponential":       {false, false, func(int) complex128 { return complex(r.ExpFloat64(), 0) }},
		"random phases":     {true, false, func(int) complex128 { return dsp.Phasor(r.Float64()) }},
		"FM":                {true, false, func(int) complex128 { wander += 0.2 * r.NormFloat64(); return dsp.Phasor(wander) }},
		"chirps":            {false, true, func(n int) complex128 { return complex(real(dsp.Phasor(sweep(n))), 0) }},
		"I/Q chirps":        {true, true, func(n int) complex128 { return dsp.Phasor(sweep(n)) }},
		"square wave":       {false, true, func(n int) complex128 { return complex(math.Copysign(1, math.Sin(float64(n)/7.3)), 0) }},
	} {
		x := waveform(ExcerptLen, func(n int) complex128 { return c.at(n) + 0.02*noise(r, c.iq) })
		result := search(x, c.iq, constellation.None)
		assert.False(t, result.Source, name)
		assert.Equal(t, c.dependent, result.Dependent, name)
	}
}

func TestBrokenInputIsNoSource(t *testing.T) {
	for _, v := range []float64{0, 1, 1e38, math.NaN(), math.Inf(1)} {
		assert.False(t, search(waveform(MinExcerptLen, func(int) complex128 { return complex(v, v) }), true, constellation.None).Source, v)
	}
}

func TestTheSearchIgnoresScaleOffsetAndSpikes(t *testing.T) {
	_, x := link{alphabet: constellation.PAM2, taps: proakisB, snr: 12}.make(1, ExcerptLen)
	for n := range x {
		x[n] = 1e-6 * (x[n] + 30)
	}
	x[700], x[2000] = 1e-3, complex(float32(math.NaN()), 0)
	result := search(x, false, constellation.None)
	assert.True(t, result.Source)
	assert.Equal(t, constellation.PAM2, result.Alphabet)
	assert.Less(t, result.SymbolErrors, 0.01)
}

func TestRingingSpikesNeitherHideAnAlphabetNorMakeItACoarserOne(t *testing.T) {
	check.Long(t)
	const seeds = 8
	response := []complex64{0.03, 0.1, -0.3, 1, 0.35, 0.1, -0.1, 0.04}
	for _, a := range []constellation.Alphabet{constellation.PAM8, constellation.QAM16} {
		for _, spikes := range []int{4, 40} {
			var found int
			for seed := range uint64(seeds) {
				_, x := link{alphabet: a, taps: []complex128{1}, snr: 32}.make(seed, ExcerptLen)
				r := rand.New(rand.NewPCG(seed, 7))
				for range spikes {
					at, size := r.IntN(len(x)-len(response)), float32(40*r.NormFloat64())
					for k, h := range response {
						x[at+k] += dsp.Scaled32(h, size)
					}
				}
				if result := search(x, !a.Real(), constellation.None); result.Source {
					assert.Equal(t, a, result.Alphabet, "with %d spikes, from seed %d", spikes, seed)
					found++
				}
			}
			assert.GreaterOrEqual(t, found, seeds-1, "%v with %d spikes", a, spikes)
		}
	}
}

func TestBitsWinATieWithDuobinaryUnlessItIsAskedFor(t *testing.T) {
	_, x := link{alphabet: constellation.PAM2, taps: []complex128{1, 1}, snr: 20}.make(1, ExcerptLen)
	for hint, want := range map[constellation.Alphabet][2]constellation.Alphabet{
		constellation.None: {constellation.PAM2, constellation.PAM3},
		constellation.PAM3: {constellation.PAM3, constellation.PAM2},
		constellation.PAM8: {constellation.PAM2, constellation.PAM3},
	} {
		result := search(x, false, hint)
		assert.True(t, result.Source)
		assert.Equal(t, want, [2]constellation.Alphabet{result.Alphabet, result.Alternative}, "with the hint %v", hint)
	}
}

func TestAFadeIsNotReadAsMoreLevels(t *testing.T) {
	_, x := link{alphabet: constellation.PAM2, taps: []complex128{1}, snr: 22}.make(1, ExcerptLen)
	for n := range x {
		x[n] *= complex(1+1.5*float32(n/150%2), 0)
	}
	assert.NotEqual(t, constellation.PAM4, search(x, false, constellation.None).Alphabet)
}

func TestTheHighestBitOfFourLevelsIsNoSource(t *testing.T) {
	check.Long(t)
	for seed := range uint64(check.Count(4, 40)) {
		_, x := link{alphabet: constellation.PAM4, taps: []complex128{0.65, 0.51, 0.39, 0.4}, snr: 13}.make(seed, ExcerptLen)
		result := search(x, false, constellation.None)
		assert.False(t, result.Source && result.Alphabet == constellation.PAM2, "seed %d", seed)
	}
}

func TestMLT3KeepsItsThreeLevels(t *testing.T) {
	var phase int
	mlt3 := func(r *rand.Rand) uint8 {
		phase += r.IntN(2)
		return [...]uint8{1, 2, 1, 0}[phase%4]
	}
	_, x := link{alphabet: constellation.PAM3, taps: []complex128{1, 0.4}, snr: 16, code: mlt3}.make(1, ExcerptLen)
	result := search(x, false, constellation.None)
	assert.True(t, result.Source)
	assert.Equal(t, constellation.PAM3, result.Alphabet)
}

func TestTheBetterViewWins(t *testing.T) {
	_, x := link{alphabet: constellation.PAM2, taps: proakisB, snr: 14}.make(1, ExcerptLen+3)
	smeared := waveform(ExcerptLen, func(n int) complex128 { return complex128(x[n] + x[n+1] + x[n+2] + x[n+3]) })
	s := NewSearch(NewLattice(false))
	s.Start(constellation.None, smeared, x[:ExcerptLen])
	s.Finish()
	assert.Equal(t, 1, s.Result().View)
	assert.Equal(t, len(proakisB), s.Result().Taps())
}

func TestTheSearchIsResumableAndAllocatesNothing(t *testing.T) {
	_, x := nullIQ.make(1, ExcerptLen)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	l := NewLattice(true)
	s, d := NewSearch(l), NewDetector(l, true)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))

	var overshoot int
	assert.Zero(t, check.Allocations(func() {
		for s.Start(constellation.None, x); !s.Done(); {
			overshoot = max(overshoot, -s.Advance(1))
		}
		d.Start(&s.Result().Reading, 0)
		d.Detect(x)
	}))
	assert.Less(t, overshoot, 600_000)
	require.Equal(t, search(x, true, constellation.None), s.Result())
}

func TestExamineTellsDataFromPatternsAndTones(t *testing.T) {
	r, e := rand.New(rand.NewPCG(1, 2)), NewExaminer()
	random := make([]uint8, 4096)
	for n := range random {
		random[n] = uint8(r.IntN(2))
	}
	var run uint8
	for name, c := range map[string]struct {
		at   func(n int) uint8
		want Pattern
	}{
		"data": {func(n int) uint8 { return random[n] }, Pattern{}},
		"long runs": {func(int) uint8 {
			if r.IntN(7) == 0 {
				run ^= 1
			}
			return run
		}, Pattern{Coded: true}},
		"four samples a bit": {func(n int) uint8 { return random[n/4] }, Pattern{Dependent: true, Oversampled: true}},
		"2.7 samples a bit":  {func(n int) uint8 { return random[n*10/27] }, Pattern{Dependent: true, Oversampled: true}},
		"an idle pattern":    {func(n int) uint8 { return random[n%20] }, Pattern{Period: 20}},
		"a long pattern":     {func(n int) uint8 { return random[n%2047] }, Pattern{Period: 2047}},
		"a square wave":      {func(n int) uint8 { return uint8(int(float64(n)/3.37) % 2) }, Pattern{Dependent: true}},
		"a clock":            {func(n int) uint8 { return uint8(n % 2) }, Pattern{Dependent: true}},
		"slow pulses":        {func(n int) uint8 { return random[n/50] }, Pattern{Dependent: true}},
	} {
		labels := make([]uint8, len(random))
		for n := range labels {
			labels[n] = c.at(n)
		}
		assert.Equal(t, c.want, e.Examine(labels, constellation.PAM2, 0), name)
	}
}

func TestAWaveformIsForetoldIfItRepeatsOrIsWhiteOnlyOnAverage(t *testing.T) {
	r, e := rand.New(rand.NewPCG(1, 2)), NewExaminer()
	pulses := func(period float64) func(int) complex128 {
		return func(n int) complex128 {
			return complex(math.Floor(float64(n+1)/period)-math.Floor(float64(n)/period), 0)
		}
	}
	for name, c := range map[string]struct {
		at   func(n int) complex128
		want bool
	}{
		"uniform":        {func(int) complex128 { return synth.Uniform(r) }, false},
		"stray pulses":   {func(int) complex128 { return synth.Sparse(0.01)(r) }, false},
		"a pulsed laser": {pulses(400), true},
		"a sawtooth":     {pulses(38.46), true},
		"a melody":       {func(n int) complex128 { return dsp.Phasor(float64(n) * float64(n/700+1) / 7.1) }, true},
	} {
		assert.Equal(t, c.want, e.Foretells(waveform(WaveformLen, func(n int) complex128 { return c.at(n) + 0.01*noise(r, false) })), name)
	}
}

func BenchmarkSearch(b *testing.B) {
	_, x := nullIQ.make(1, ExcerptLen)
	s := NewSearch(NewLattice(true))
	for b.Loop() {
		s.Start(constellation.None, x)
		s.Finish()
	}
}

func TestNoiseHardlyEverStartsASearch(t *testing.T) {
	r, s := rand.New(rand.NewPCG(1, 2)), NewSearch(NewLattice(false))
	for range 1000 {
		s.Start(constellation.None, waveform(ExcerptLen, func(int) complex128 { return noise(r, false) }))
		require.True(t, s.Done())
	}
}
