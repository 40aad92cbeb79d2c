package report

import (
	"fmt"
	"io"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// A Group is a [Recorder] for a pipeline with any number of inputs and outputs.
type Group struct {
	each    []*Recorder // of an input, and of the output of that number or else the first
	outputs int
	values  [2][]float32 // one channel of the input and of the output
}

// NewGroup returns a group for so many inputs, and no more outputs.
func NewGroup(c Config, inputs, outputs int) (*Group, error) {
	g := &Group{outputs: outputs}
	for range inputs {
		r, err := NewRecorder(c)
		if err != nil {
			return nil, err
		}
		g.each = append(g.each, r)
	}
	if inputs > 1 {
		g.values = [2][]float32{make([]float32, 0, stream.BlockLen), make([]float32, 0, stream.BlockLen)}
	}
	return g, nil
}

// Step is [Recorder.Step] for the values of all inputs.
func (g *Group) Step(n int) int { return g.each[0].Step(n/len(g.each)) * len(g.each) }

// Record is [Recorder.Record] for whole frames.
func (g *Group) Record(input, output []float32, status *pipeline.Status) {
	for i, r := range g.each {
		x := vec.Channel(g.values[inputs], input, i, len(g.each), r.width)
		y := vec.Channel(g.values[outputs], output, g.outputOf(i), g.outputs, r.width)
		r.Record(x, y, statusOf(status.Each[g.outputOf(i)]))
	}
}

// statusOf returns what a recorder follows of an output.
func statusOf(o pipeline.Output) equalizer.Status {
	return equalizer.Status{State: o.State, Entropy: o.Entropy, Realignments: o.Realignments}
}

func (g *Group) outputOf(recorder int) int {
	if recorder < g.outputs {
		return recorder
	}
	return 0
}

// WritePage is [Recorder.WritePage]. It compares the first output with one input, which
// is [Run.Shown] if that was recorded with it, and then shows every output's symbols.
func (g *Group) WritePage(dst io.Writer, run Run) error {
	shown := run.Shown
	if g.outputOf(shown) != 0 {
		shown = 0
	}
	if len(g.each) > 1 {
		run.Notes = append(run.Notes, fmt.Sprintf("The plots headed before show input %s, and the taps are those of input %s.", run.Inputs[shown], run.Inputs[0]))
	}
	var more []section
	if g.outputs > 1 {
		s := section{heading: "Each output", words: "Darker is more often. The other sections show output 0."}
		for i, r := range g.each[:g.outputs] {
			own := run
			own.Status.State = run.Outputs[i].State
			after := r.compare(own).after
			f := after.eye()
			if after.iq {
				f = after.plane("")
			}
			f.Title = fmt.Sprintf("Output %d, %v", i, own.Status.State)
			if run.Outputs[i].Named() {
				f.Title += ": " + run.Outputs[i].Symbols.Alphabet.String()
			}
			s.figures = append(s.figures, f)
		}
		more = append(more, s)
	}
	return g.each[shown].writePage(dst, run, more)
}
