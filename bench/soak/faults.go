//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/deconv/deconv/stream"
)

// A fault gives the value in place of the i-th.
type fault struct {
	name  string
	value func(i int) float32
}

// faults are what befalls an input in the field.
type faults struct {
	format stream.Format
	r      *rand.Rand
	latest string // says what and where it was
}

func newFaults(format stream.Format) *faults {
	return &faults{format: format, r: rand.New(rand.NewPCG(1, 1))}
}

// add spoils a stretch in the first half of x: in every channel or, as often, in one.
func (f *faults) add(x []float32) {
	frame, r := f.format.FrameLen(), f.r
	quarter := len(x) / frame / 4
	from := r.IntN(quarter)
	x = x[from*frame:][:(1+r.IntN(quarter))*frame]
	fault := f.draw(x)
	only, every := r.IntN(f.format.Channels), r.IntN(2) == 0
	f.latest = fmt.Sprintf("%s in frames %d to %d", fault.name, from, from+len(x)/frame)
	if !every && f.format.Channels > 1 {
		f.latest += fmt.Sprint(" of input ", only)
	}
	for i := range x {
		if every || i%frame*f.format.Channels/frame == only {
			x[i] = fault.value(i)
		}
	}
}

func (f *faults) draw(x []float32) fault {
	r, echo := f.r, 3*f.format.FrameLen()
	size, offset := math.Pow(10, 4*r.Float64()-2), 9*r.NormFloat64()
	sprinkle := func(value func() float32) func(int) float32 {
		return func(i int) float32 {
			if r.IntN(1000) == 0 {
				return value()
			}
			return x[i]
		}
	}
	all := []fault{
		{"silence", func(int) float32 { return 0 }},
		{"noise", func(int) float32 { return float32(size * r.NormFloat64()) }},
		{"a step of gain and offset", func(i int) float32 { return float32((float64(x[i]) - offset) * size * size * size) }},
		{"spikes", sprinkle(func() float32 { return float32(50 * r.NormFloat64()) })},
		{"NaN", sprinkle(func() float32 { return float32(math.NaN()) })},
		{"random bits", sprinkle(func() float32 { return math.Float32frombits(r.Uint32()) })},
		{"another channel", func(i int) float32 { return 0.5*x[i] - 0.9*x[min(i+echo, len(x)-1)] }},
	}
	return all[r.IntN(len(all))]
}
