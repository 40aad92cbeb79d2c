package pipeline_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// A scan describes records that each have a few echoes, noise and an offset of their own.
type scan struct {
	records, length, echoes int
	channel                 synth.Channel
	noise                   float64
	from, to                int // where the echoes lie; by default anywhere
	oneSided, iq            bool
}

var (
	ringing  = synth.Channel{B: []complex128{1}, A: []complex128{-1.3, 0.8}}
	slowTail = synth.Channel{B: []complex128{1}, A: []complex128{-1.5, 0.54}}
)

func (s scan) format() stream.Format { return stream.Format{Channels: 1, Complex: s.iq} }

func (s scan) record(seed uint64) (echoes, received []float32) {
	rng := rand.New(rand.NewPCG(seed, 9))
	if s.to == 0 {
		s.from, s.to = 10, s.length-10
	}
	for range s.records {
		shot := make([]complex128, s.length)
		for range s.echoes {
			size := complex(0.5+rng.Float64()/2, 0)
			if !s.oneSided && rng.IntN(2) == 0 {
				size = -size
			}
			shot[s.from+rng.IntN(s.to-s.from)] = size
		}
		offset := 5 * rng.NormFloat64()
		for n, z := range s.channel.Apply(slices.Clone(shot)) {
			echoes, received = append(echoes, float32(real(shot[n]))), append(received, float32(real(z)+offset+s.noise*rng.NormFloat64()))
			if s.iq {
				echoes, received = append(echoes, 0), append(received, float32(imag(z)-offset+s.noise*rng.NormFloat64()))
			}
		}
	}
	return echoes, received
}

// likeness returns the greatest correlation of an output with the echoes, within two samples of their time.
func (s scan) likeness(echoes, y []float32) (best float64) {
	width := s.format().FrameLen()
	a := echoes[2*width : len(echoes)-3*width]
	for lag := range 5 {
		c := vec.Dot(a, y[lag*width:][:len(a)])
		if s.iq {
			c = math.Hypot(c, vec.Dot(a, y[lag*width+1:][:len(a)]))
		}
		c /= math.Sqrt(vec.Dot(a, a) * vec.Dot(y, y))
		if math.Abs(c) > math.Abs(best) {
			best = c
		}
	}
	return best
}

func TestRecordsShareAFilter(t *testing.T) {
	check.Long(t)
	for name, s := range map[string]scan{
		"shots":                        {records: 200, length: 512, echoes: 3, channel: ringing, noise: 0.005},
		"short shots":                  {records: 500, length: 100, echoes: 1, channel: ringing, noise: 0.005},
		"a few long ones":              {records: 5, length: 5000, echoes: 30, channel: ringing, noise: 0.005},
		"early echoes":                 {records: 100, length: 1100, echoes: 2, channel: ringing, noise: 0.005, from: 80, to: 200},
		"one echo, always at one time": {records: 100, length: 300, echoes: 1, channel: ringing, noise: 0.002, from: 100, to: 101, oneSided: true},
		"pulses":                       {records: 100, length: 512, echoes: 2, channel: slowTail, noise: 0.005, oneSided: true},
		"I/Q":                          {records: 100, length: 512, echoes: 3, channel: synth.Multipath, noise: 0.005, iq: true},
	} {
		t.Run(name, func(t *testing.T) {
			echoes, x := s.record(1)
			x[len(x)/2] = float32(math.NaN())
			o := pushed(t, pipeline.Config{RecordLength: s.length}, s.format(), x, 777)
			require.Len(t, o.output, len(x))
			assert.True(t, o.verdict.Locked(), o.verdict.State)
			likeness := s.likeness(echoes, o.output)
			if !s.oneSided {
				likeness = math.Abs(likeness)
			}
			assert.Greater(t, likeness, 0.95)
		})
	}
}

// Joined end to end, the records have a step at every seam, which a filter can turn into impulses.
func TestRecordsOfNoiseDoNotLockOnTheirSeams(t *testing.T) {
	check.Long(t)
	const length = 512
	_, noise := synth.Make[float32](synth.Scene{Source: synth.Gaussian, Channel: slowTail, SNR: 60}, 200*length)
	var x []float32
	for i := 0; i < len(noise); i += 2 * length {
		x = append(x, noise[i:i+length]...)
	}
	assert.False(t, pushed(t, pipeline.Config{RecordLength: length}, stream.Format{Channels: 1}, x, len(x)).verdict.Locked())
}

func TestAFrozenFilterGivesEachRecordTheSameOutputAgain(t *testing.T) {
	s := scan{records: 60, length: 512, echoes: 3, channel: ringing, noise: 0.005}
	_, x := s.record(1)
	c := pipeline.Config{RecordLength: s.length}
	r, err := pipeline.NewReceiver(nil, s.format(), c)
	require.NoError(t, err)
	require.NoError(t, r.Write(x))
	require.NoError(t, r.Flush(t.Context()))
	fitted := pushed(t, c, s.format(), x, len(x))

	c.Equalizer.Filter, c.Freeze = r.Filter(), true
	frozen := pushed(t, c, s.format(), x[7*s.length:], len(x))
	assert.Equal(t, fitted.output[7*s.length:], frozen.output)
	assert.True(t, frozen.verdict.Locked())

	s.echoes = 0
	_, noise := s.record(2)
	assert.False(t, pushed(t, c, s.format(), noise, len(noise)).verdict.Locked())
}

func TestRecordsRefuse(t *testing.T) {
	for words, c := range map[string]pipeline.Config{
		"a record has 32 to":     {RecordLength: 8},
		"takes no symbol rate":   {RecordLength: 512, SamplesPerSymbol: 4},
		"fits one plain filter":  {RecordLength: 512, Equalizer: equalizer.Config{Feedback: true}},
		"are not whole records":  {RecordLength: 500},
		"records of at least 25": {RecordLength: 128, Equalizer: equalizer.Config{Taps: 64}},
	} {
		r, err := pipeline.NewReceiver(nil, stream.Format{Channels: 1}, c)
		if err == nil {
			require.NoError(t, r.Write(make([]float32, 2048)))
			err = r.Flush(t.Context())
		}
		assert.ErrorContains(t, err, words)
	}
}
