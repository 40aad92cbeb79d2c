package survey_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/survey"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func qpsk(sps float64, symbols int) []float32 {
	_, x := synth.MakeLink[complex64](synth.Link{Source: synth.QAM(4), SamplesPerSymbol: sps, Carrier: 0.1 * sps, SNR: 15}, symbols)
	return vec.Floats(x)
}

func TestNoStepIsLongAndNoneAllocates(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many searches")
	}
	for name, c := range map[string]struct {
		request survey.Request
		frames  []float32
	}{
		"every kind in I/Q":  {survey.Request{Complex: true, Inputs: 1, AnyKind: true}, qpsk(5, 40_000)},
		"every kind, real":   {survey.Request{Inputs: 2, AnyKind: true}, qpsk(10, 10_000)},
		"a slow stated rate": {survey.Request{Complex: true, Inputs: 1, Kind: survey.Linear, Rate: 1.0 / 1000}, qpsk(1000, 300)},
	} {
		s := survey.New(c.request, len(c.frames)/2)
		longest := 0
		assert.Zero(t, check.Allocations(func() {
			for s.Start(c.frames, c.request); !s.Done(); {
				longest = max(longest, 1-s.Advance(1))
			}
		}), name)
		assert.LessOrEqual(t, longest, survey.MaxStep, name)
		require.NotEmpty(t, s.Found(), name)
		assert.InDelta(t, 0.1, s.Found()[0].Center, 1e-3, name)
	}
}

func TestFindingsDoNotDependOnHowTheWorkIsCut(t *testing.T) {
	request, frames := survey.Request{Complex: true, Inputs: 1, AnyKind: true}, qpsk(6, 1000)
	s := survey.New(request, len(frames)/2)
	findings := func(work int) []survey.Finding {
		for s.Start(frames, request); !s.Done(); {
			s.Advance(work)
		}
		return slices.Clone(s.Found())
	}
	want := findings(math.MaxInt32)
	require.Len(t, want, 1)
	assert.Equal(t, want, findings(1))
}

func TestSteadyNoiseIsCheapToWaitInAndABurstIsStillSeen(t *testing.T) {
	const n = 1 << 15
	request := survey.Request{Inputs: 1, AnyKind: true, Series: survey.ShortLooks}
	s := survey.New(request, n)
	work := func(frames []float32) int {
		s.Start(frames, request)
		return math.MaxInt32 - s.Advance(math.MaxInt32)
	}
	_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Resonance, SNR: 20}, 3*n)
	first := work(noise[:n])
	assert.Less(t, work(noise[n:][:n]), first/8)

	_, burst := synth.MakeLink[float32](synth.Link{Source: synth.PAM(2), SamplesPerSymbol: 5, SNR: 20}, 1000)
	copy(noise[2*n+5000:], burst)
	work(noise[2*n:])
	require.NotEmpty(t, s.Found())
	assert.InEpsilon(t, 0.2, s.Found()[0].SymbolRate, 1e-3)
}

func TestAPartnerChangesNoFinding(t *testing.T) {
	frames := qpsk(6, 3000)
	for _, request := range []survey.Request{{Complex: true, Inputs: 1, AnyKind: true}, {Inputs: 2, AnyKind: true}} {
		alone, shared := survey.New(request, len(frames)/2), survey.New(request, len(frames)/2)
		shared.Share(survey.New(request, len(frames)/2))
		want := alone.Run(frames, request)
		require.NotEmpty(t, want)
		for range 3 {
			assert.Equal(t, want, shared.Run(frames, request))
		}
	}
}
