package pipeline_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// An outcome is all that a receiver gave.
type outcome struct {
	output    []float32
	labels    []byte
	verdict   pipeline.Verdict
	stretches []pipeline.Stretch
}

// pushed returns what comes of writing a capture in pieces of so many frames.
func pushed(t *testing.T, c pipeline.Config, format stream.Format, capture []float32, frames int) (o outcome) {
	t.Helper()
	var labels bytes.Buffer
	if c.Band == (frontend.Band{}) {
		encoder, err := constellation.NewEncoder(&labels, constellation.Bytes, 1)
		require.NoError(t, err)
		c.Decisions = encoder
	}
	sink := stream.SinkFunc(func(block []float32) error {
		o.output = append(o.output, block...)
		return nil
	})
	r, err := pipeline.NewReceiver(sink, format, c)
	require.NoError(t, err)
	defer func() { assert.NoError(t, r.Close()) }()
	piece := make([]float32, frames*format.FrameLen()) // It is reused, as a driver's buffer is.
	for rest := capture; len(rest) > 0; rest = rest[min(len(piece), len(rest)):] {
		if err := r.Write(piece[:copy(piece, rest)]); err != nil {
			require.NoError(t, err)
		}
	}
	require.NoError(t, r.Flush(t.Context()))
	o.labels, o.verdict, o.stretches = labels.Bytes(), r.Status().Verdict, r.Stretches()
	return o
}

func TestHowACaptureIsPushedChangesNothing(t *testing.T) {
	check.Long(t)
	mono, iq := stream.Format{Rate: 48000, Channels: 1}, stream.Format{Rate: 48000, Channels: 1, Complex: true}
	_, pam := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 28}, 9000)
	_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Mixed, SNR: 28}, 5000)
	_, cable := synth.MakeLink[float32](synth.Link{Source: synth.PAM(2), Echoes: synth.Stub, SamplesPerSymbol: 5, PPM: 300, SNR: 25}, 6000)
	_, qam := synth.MakeLink[complex64](radio, 7000)
	_, impacts := synth.Make[float32](synth.Scene{Source: synth.Sparse(0.01), Channel: synth.Resonance, SNR: 30}, 30_000)

	for name, job := range map[string]struct {
		config  pipeline.Config
		format  stream.Format
		capture []float32
	}{
		"plain, with a loss": {pipeline.Config{}, mono, slices.Concat(pam, noise, pam)},
		"clock":              {pipeline.Config{SymbolRate: 9600}, mono, cable},
		"carrier":            {pipeline.Config{SymbolRate: 6000, Carrier: true}, iq, vec.Floats(qam)},
		"rate found":         {pipeline.Config{FindSymbolRate: true, Carrier: true}, iq, vec.Floats(qam)},
		"offline":            {pipeline.Config{SymbolRate: 6000, Carrier: true, Offline: true}, iq, vec.Floats(qam)},
		"band":               {pipeline.Config{Band: frontend.Band{Low: 4000, High: 12000}}, mono, impacts},
	} {
		t.Run(name, func(t *testing.T) {
			want := pushed(t, job.config, job.format, job.capture, 4096)
			require.NotEmpty(t, want.stretches)
			for _, frames := range []int{1, 7} {
				got := pushed(t, job.config, job.format, job.capture, frames)
				assert.True(t, slices.Equal(want.output, got.output), "the output, in pieces of %d", frames)
				assert.True(t, slices.Equal(want.labels, got.labels), "the labels, in pieces of %d", frames)
				assert.Equal(t, want.verdict, got.verdict, frames)
				assert.Equal(t, want.stretches, got.stretches, frames)
			}
			_, pulled := passed(t, job.config, job.format, job.capture)
			assert.True(t, slices.Equal(want.output, pulled), "the output of a pipeline")
		})
	}
}

func TestBlocksCarryTheirPlaceAndTheirLock(t *testing.T) {
	_, pam := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: synth.Mixed, SNR: 28}, 8000)
	_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: synth.Mixed, SNR: 28}, 8000)
	vec.Scale(noise, 0.3)
	r, err := pipeline.NewReceiver(nil, stream.Format{Channels: 1}, pipeline.Config{})
	require.NoError(t, err)
	var inputs int64
	var locked []bool
	r.Observe(pipeline.ObserverFunc(func(b pipeline.Block) error {
		assert.Equal(t, inputs, b.FirstInput)
		assert.Len(t, locked, int(b.FirstOutput))
		inputs += int64(len(b.Input))
		locked = append(locked, slices.Repeat(b.Locked[:1], len(b.Output))...)
		return nil
	}))
	require.NoError(t, r.Write(slices.Concat(pam, noise, pam)))
	require.NoError(t, r.Flush(t.Context()))

	stretches := r.Stretches()
	require.Len(t, stretches, 2)
	assert.InDelta(t, 8032, stretches[0].End, 20)
	stretches[0].End += int64(slices.Index(locked[stretches[0].End:], false)) // until the loss was seen
	assert.Less(t, stretches[0].End, int64(9100))
	assert.InDelta(t, 17000, stretches[1].Start, 1000)
	for n, is := range locked {
		within := func(s pipeline.Stretch) bool { return s.Start <= int64(n) && int64(n) < s.End }
		if slices.ContainsFunc(stretches, within) != is {
			require.Fail(t, "the stretches and the blocks disagree", "at output %d", n)
		}
	}
}

func TestTheVerdictNamesTheStageThatFailed(t *testing.T) {
	check.Long(t)
	for want, link := range map[pipeline.Stage]synth.Link{
		pipeline.NoStage:      {Source: synth.QAM(4)},
		pipeline.ClockStage:   {Source: synth.QAM(4), PPM: 15_625},
		pipeline.CarrierStage: {Source: synth.PSK(1000)},
	} {
		link.SamplesPerSymbol, link.SNR = 4, 30
		_, x := synth.MakeLink[complex64](link, 8000)
		for _, offline := range []bool{false, true} {
			p, _ := finished(t, pipeline.Config{SamplesPerSymbol: 4, Carrier: true, Offline: offline}, x)
			assert.Equal(t, want, p.Status().Failed, offline)
			assert.Equal(t, want == pipeline.NoStage, p.Status().Locked(), "%v, offline: %v", want, offline)
		}
	}
}

func TestWriteAllocatesNothing(t *testing.T) {
	_, x := synth.MakeLink[complex64](radio, 12_000)
	r, err := pipeline.NewReceiver(nil, stream.Format{Channels: 1, Complex: true}, pipeline.Config{SamplesPerSymbol: 8, Carrier: true})
	require.NoError(t, err)
	pieces := slices.Collect(slices.Chunk(vec.Floats(x), 512))
	allocations := check.Allocations(func() {
		for _, piece := range pieces {
			err = r.Write(piece)
			_ = r.Status()
		}
	})
	require.NoError(t, err)
	assert.True(t, r.Status().Locked())
	assert.Zero(t, allocations)
}

func TestWriteRefusesAPartOfAFrameAndAnInputThatHasEnded(t *testing.T) {
	r, err := pipeline.NewReceiver(nil, stream.Format{Channels: 1, Complex: true}, pipeline.Config{FindSymbolRate: true})
	require.NoError(t, err)
	assert.Equal(t, pipeline.NoSignal, r.Status().Cause)
	assert.Nil(t, r.Filter())
	require.ErrorContains(t, r.Write(make([]float32, 3)), "not whole frames")
	require.NoError(t, r.Flush(t.Context()))
	require.ErrorContains(t, r.Write(make([]float32, 2)), "already ended")
}
