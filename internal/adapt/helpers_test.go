package adapt

import (
	"math/rand/v2"
	"slices"

	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

var (
	pam4  = synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}
	qam16 = synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 30}
	plain = Layout{Rows: 1, Taps: 32, Stride: 1, Outputs: 256}
)

// layouts has one of each kind.
var layouts = map[string]Layout{
	"plain":      {Rows: 1, Taps: 9, Stride: 1, Outputs: 64},
	"fractional": {Rows: 1, Taps: 8, Stride: 2, Outputs: 64},
	"two rows":   {Rows: 2, Taps: 6, Stride: 2, Outputs: 64},
	"feedback":   {Rows: 1, Taps: 6, Stride: 1, Feedback: 3, Outputs: 64},
}

func channel(b ...complex128) synth.Channel { return synth.Channel{B: b} }

// random returns Gaussian values of unit variance in each dimension.
func random[T Sample](seed uint64, n int) []T {
	r, x := rand.New(rand.NewPCG(seed, 1)), make([]T, n)
	for i := range vec.Floats(x) {
		vec.Floats(x)[i] = float32(r.NormFloat64())
	}
	return x
}

func randomBlock[T Sample](l Layout, seed uint64) Block[T] {
	b := Block[T]{X: random[T](seed, l.Rows*l.RowLen())}
	if l.Feedback > 0 {
		b.Symbols = random[T](seed+100, l.Feedback+l.Outputs)
	}
	return b
}

// A capture is a scene as a batch of one row. Its symbols are those that were
// sent, as late as the centre tap makes them.
type capture[T Sample] struct {
	*Regressor[T]
	sent, x []T
	blocks  int
}

func newCapture[T Sample](s synth.Scene, l Layout, blocks int) capture[T] {
	sent, x := synth.Make[T](s, blocks*l.Outputs+l.History())
	return capture[T]{NewRegressor[T](l), sent, x, blocks}
}

func (c capture[T]) Len() int { return c.blocks }

func (c capture[T]) Block(i int) (Block[T], bool) {
	return Block[T]{X: c.x[i*c.Outputs:][:c.RowLen()], Symbols: c.sent[i*c.Outputs+c.Taps-1:][:c.Outputs]}, true
}

// centre returns the filter that does nothing.
func (c capture[T]) centre() Filter[T] {
	f := NewFilter[T](c.Layout)
	f.At, f.W[c.Taps/2] = c.Taps-1-c.Taps/2, 1
	return f
}

// factorized returns p, ready for the capture and a window.
func (c capture[T]) factorized(p Preconditioner[T], at int) Preconditioner[T] {
	for i := range c.blocks {
		b, _ := c.Block(i)
		p.Add(b, at, 0)
	}
	p.Factorize()
	return p
}

func (c capture[T]) outputs(f Filter[T]) (y []T) {
	for i := range c.blocks {
		b, _ := c.Block(i)
		y = slices.Grow(y, c.Outputs)[:len(y)+c.Outputs]
		c.Forward(y[i*c.Outputs:], f, b, 0)
	}
	return y
}

// residual returns a filter's error against the true source, in dB.
func (c capture[T]) residual(f Filter[T]) float64 {
	y := append(make([]T, c.History()), c.outputs(f)...)
	return synth.Score(c.sent, y, 100, len(y)-100, 80).Residual
}

// slopes returns the central differences of a cost, for each real part of w.
func slopes[T Sample](w []T, h float32, cost func() float64) []float32 {
	parts := vec.Floats(w)
	all := make([]float32, len(parts))
	for j, v := range parts {
		parts[j] = v + h
		up := cost()
		parts[j] = v - h
		all[j], parts[j] = float32(up-cost())/(2*h), v
	}
	return all
}

// mismatch returns the power of got - want, over that of want.
func mismatch[T Sample](want, got []T) float64 {
	d := slices.Clone(got)
	vec.Mix(d, 1, want, -1)
	return vec.Dot(d, d) / vec.Dot(want, want)
}

// sampleAt returns what the j-th tap multiplies for the n-th output.
func sampleAt[T Sample](r *Regressor[T], b Block[T], at, j, n int) T {
	x, stride := r.samples(b, at, j)
	return x[n*stride]
}
