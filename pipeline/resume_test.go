package pipeline_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// A job is a config, and a source of no frames.
type job struct {
	format stream.Format
	config pipeline.Config
}

func (j job) Format() stream.Format     { return j.format }
func (job) Read([]float32) (int, error) { return 0, io.EOF }

func TestOnlyTheSameJobsFilterIsResumed(t *testing.T) {
	mono, iq := stream.Format{Rate: 48000, Channels: 1}, stream.Format{Rate: 48000, Channels: 1, Complex: true}
	jobs := map[string]job{
		"real":         {mono, pipeline.Config{}},
		"I/Q":          {iq, pipeline.Config{}},
		"another rate": {stream.Format{Rate: 44100, Channels: 1}, pipeline.Config{}},
		"long":         {mono, pipeline.Config{Equalizer: equalizer.Config{Taps: 64}}},
		"link":         {mono, pipeline.Config{SymbolRate: 9600}},
		"slower link":  {mono, pipeline.Config{SamplesPerSymbol: 10}},
		"passband":     {mono, pipeline.Config{SymbolRate: 9600, Carrier: true}},
		"carrier":      {iq, pipeline.Config{SymbolRate: 12000, Carrier: true}},
		"OOK":          {iq, pipeline.Config{SymbolRate: 12000, OOK: true}},
		"OQPSK":        {iq, pipeline.Config{SymbolRate: 12000, OQPSK: true}},
	}
	for was, earlier := range jobs {
		p, err := pipeline.New(t.Context(), earlier, earlier.config)
		require.NoError(t, err)
		saved := p.Filter()
		for is, later := range jobs {
			c, err := later.config.Resuming(saved, later.format)
			if was == is {
				require.NoError(t, err, is)
				assert.Same(t, saved, c.Equalizer.Filter)
				continue
			}
			require.Error(t, err, "%s resumes %s", is, was)
			assert.NotErrorAs(t, err, new(*pipeline.ConfigError), "%s after %s: %v", is, was, err)
			assert.Nil(t, c.Equalizer.Filter)
		}
		// A job that is told nothing takes whatever signal was found before.
		_, err = pipeline.Config{Auto: true, Equalizer: earlier.config.Equalizer}.Resuming(saved, earlier.format)
		require.NoError(t, err, "auto after %s", was)

		_, err = pipeline.Config{SymbolRate: 9600}.Resuming(saved, stream.Format{Channels: 1})
		require.ErrorAs(t, err, new(*pipeline.ConfigError))
	}
}
