package equalizer_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
)

// changes returns each change of the lock's state on an input.
func changes(e *equalizer.Equalizer[float32], x []float32) (all []string) {
	state := e.Lock()
	for block := range slices.Chunk(slices.Clone(x), 32) {
		e.Process(block, block)
		if e.Lock() != state {
			all, state = append(all, state+" to "+e.Lock()), e.Lock()
		}
	}
	return all
}

func TestEachTransitionOfTheLock(t *testing.T) {
	heavy(t)
	const n = 10000
	_, signal := synth.Make[float32](pam4, n)
	hiss, hum, silence := noise[float32](taps(1), 1, n), tone(n), make([]float32, n)
	_, fitted := equalize(t, equalizer.Config{}, signal)
	saved := fitted.Filter()

	// The last input of each brings about the transition, as its first.
	cases := map[string]struct {
		start  *equalizer.Filter
		frozen bool
		inputs [][]float32
	}{
		"acquiring to locked":     {inputs: [][]float32{hiss, signal}},
		"resuming to locked":      {start: saved, inputs: [][]float32{signal}},
		"resuming to holding":     {start: saved, inputs: [][]float32{hiss}},
		"resuming to reacquiring": {start: saved, inputs: [][]float32{hum}},
		"locked to holding":       {inputs: [][]float32{signal, silence}},
		"locked to reacquiring":   {inputs: [][]float32{signal, hum}},
		"holding to locked":       {start: saved, frozen: true, inputs: [][]float32{hiss, signal}},
		"holding to reacquiring":  {inputs: [][]float32{signal, silence, hum}},
		"reacquiring to holding":  {start: saved, frozen: true, inputs: [][]float32{hum, silence}},
		"reacquiring to locked":   {start: saved, frozen: true, inputs: [][]float32{hum, signal}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			e := newEqualizer[float32](t, equalizer.Config{Filter: c.start})
			if c.frozen {
				e.Freeze()
			}
			var last []string
			for _, x := range c.inputs {
				last = changes(e, x)
			}
			assert.Equal(t, []string{name}, last[:min(len(last), 1)])
		})
	}
}

func TestTheDelayIsWhatTrimmingLeaves(t *testing.T) {
	sent, x := synth.Make[float32](synth.Scene{Source: synth.PAM(2), Channel: taps(1, 0.4), SNR: 30}, 8000)
	for trim, want := range map[bool]int{false: equalizer.DefaultTaps, true: 0} {
		y, e := equalize(t, equalizer.Config{TrimDelay: trim}, x)
		assert.Equal(t, want, scoreEnd(sent, y).Delay)
		assert.Equal(t, want, e.Status().Delay)
	}
}

func TestTheLockChangesOnlyWhereTheRoomEnds(t *testing.T) {
	_, x := synth.Make[float32](pam4, 5000)
	e := newEqualizer[float32](t, equalizer.Config{})
	for range 16 {
		before, room := e.Locked(0), e.Room()
		e.Process(x, x[:room-1])
		assert.Equal(t, before, e.Locked(0))
		assert.Equal(t, 1, e.Room())
		e.Process(x, x[room-1:room])
		x = x[room:]
	}
	assert.True(t, e.Locked(0))
}
