package link_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/equalizer/link"
	"github.com/deconv/deconv/internal/synth"
)

// cycle returns a source that goes through some levels, moving on when it is told to.
func cycle(moves func(*rand.Rand) bool, levels ...complex128) synth.Source {
	k := 0
	return func(r *rand.Rand) complex128 {
		if moves(r) {
			k++
		}
		return levels[k%len(levels)]
	}
}

func always(*rand.Rand) bool { return true }

func chance(p float64) func(*rand.Rand) bool {
	return func(r *rand.Rand) bool { return r.Float64() < p }
}

func pattern(bits string) synth.Source {
	var levels []complex128
	for _, bit := range bits {
		levels = append(levels, complex(float64(bit-'0')*2-1, 0))
	}
	return cycle(always, levels...)
}

// ami sends each one as a pulse of the other sign than the last.
func ami() synth.Source {
	sign := complex(1, 0)
	return func(r *rand.Rand) complex128 {
		if r.IntN(2) == 0 {
			return 0
		}
		sign = -sign
		return sign
	}
}

func lineCodes() map[string]synth.Source {
	return map[string]synth.Source{
		"MLT-3":           cycle(chance(0.5), 0, 1, 0, -1),
		"AMI":             ami(),
		"long runs":       cycle(chance(0.15), 1, -1),
		"1000BASE-X idle": pattern("00111110101001000101"),
		"K28.5":           pattern("00111110101100000101"),
		"HDLC flags":      pattern("00000001"),
		"alternating":     pattern("01"),
	}
}

func TestTheClockLocksOnLineCodesAndIdlePatterns(t *testing.T) {
	for name, source := range lineCodes() {
		t.Run(name, func(t *testing.T) {
			l := synth.Link{Source: source, Echoes: []complex128{1, 0.5, 0.2}, RollOff: 0.5, SamplesPerSymbol: 4, PPM: 300, SNR: 25}
			_, x := synth.MakeLink[float32](l, 8000)
			eitherWay(t, x, configFor(l), func(t *testing.T, _ []float32, s link.Status) {
				assert.True(t, s.ClockLocked, "%+v", s)
				assert.InDelta(t, l.PPM, 1e6*(l.SamplesPerSymbol/s.SamplesPerSymbol-1), 10)
				assert.Zero(t, s.Realignments)
			})
		})
	}
}

// At 15,625 ppm the clock gains a whole symbol in each measurement, and seems still.
func TestARateThatIsTooFarOffNeverLocks(t *testing.T) {
	for _, ppm := range sample([]float64{5500, 15_625, -5200, 7000, -10_000, -15_000, 31_250}, 2) {
		t.Run(fmt.Sprint(ppm), func(t *testing.T) {
			l := synth.Link{Source: synth.PAM(2), RollOff: 0.8, SamplesPerSymbol: 4, PPM: ppm, SNR: 30}
			_, x := synth.MakeLink[float32](l, 8000)
			eitherWay(t, x, configFor(l), func(t *testing.T, _ []float32, s link.Status) {
				assert.False(t, s.Locked() || s.ClockLocked, "%+v", s)
				assert.Zero(t, s.LockedOutputs)
				if assert.True(t, s.RateTooFar || ppm*ppm > 6000*6000, "the loop reaches that far") && s.RateTooFar {
					assert.InDelta(t, ppm, 1e6*(l.SamplesPerSymbol/s.SamplesPerSymbol-1), 50)
				}
			})
		})
	}
}

// A tenth of a turn short of that, the line is weak but not gone, and seems within range.
func TestAnAliasOfTheClockIsNotTheClock(t *testing.T) {
	skipIfShort(t)
	for seed := range uint64(12) {
		l := synth.Link{Source: synth.PAM(2), RollOff: 0.5, SamplesPerSymbol: 5, PPM: []float64{-14_000, 13_000, -12_000}[seed%3], SNR: 20, Seed: seed}
		_, x := synth.MakeLink[complex64](l, 32_000)
		p, err := link.NewPlayer[complex64](equalizer.InMemory(x), link.Config{Filter: mustNew[complex64](t, configFor(l)).Filter()})
		require.NoError(t, err)
		_, err = p.Read(x)
		require.ErrorIs(t, err, io.EOF)
		assert.False(t, p.Status().ClockLocked, "seed %d: %+v", seed, p.Status())
	}
}

func TestTheStatusShowsTheStageThatFailed(t *testing.T) {
	for failed, source := range map[string]synth.Source{
		"none":      synth.QAM(4),
		"equalizer": func(r *rand.Rand) complex128 { return complex(r.NormFloat64(), r.NormFloat64()) },
		"carrier":   synth.PSK(1000),
	} {
		t.Run(failed, func(t *testing.T) {
			l := radio
			l.Source = source
			_, x := synth.MakeLink[complex64](l, 8000)
			eitherWay(t, x, configFor(l), func(t *testing.T, _ []complex64, s link.Status) {
				assert.Equal(t, failed == "none", s.CarrierLocked)
				assert.True(t, s.ClockLocked)
				assert.Equal(t, failed == "none", s.Locked())
				assert.Equal(t, failed == "none", s.LockedOutputs > 0)
				assert.Equal(t, failed != "equalizer", s.State == equalizer.Locked)
			})
		})
	}
}

// The carrier comes back from a gap an eighth of a turn round, which is as near to
// one of QPSK's phases as to the next.
func TestACarrierSlipIsARealignment(t *testing.T) {
	l := synth.Link{Source: synth.QAM(4), SamplesPerSymbol: 2, Carrier: 0.002, SNR: 20}
	_, clean := synth.MakeLink[complex64](l, 12_000)
	trained := mustNew[complex64](t, configFor(l))
	process(trained, clean)
	c := link.Config{Filter: trained.Filter(), Carrier: true} // fixed, so that only the loops can slip
	for jump, want := range map[float64]int{0: 0, 0.125: 1} {
		x := slices.Clone(clean)
		turn(span(x, l, 8000, 12_000), l, func(float64) float64 { return jump })
		drown(span(x, l, 7700, 8000), 1)
		e := mustNew[complex64](t, c)
		e.Freeze()
		process(e, x)
		_, offline := replay(t, x, c)
		for _, s := range []link.Status{e.Status(), offline} {
			assert.Equal(t, want, s.Realignments, "after a jump of %g", jump)
			assert.True(t, s.Locked(), "%+v", s)
		}
	}
}

func TestNoInputGivesNoSymbols(t *testing.T) {
	assert.Zero(t, mustNew[complex64](t, configFor(radio)).Flush(make([]complex64, 100)))
}
