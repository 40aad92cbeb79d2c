package adapt

import "github.com/deconv/deconv/internal/vec"

// A Regression fits a filter to the symbols of a batch, by least squares. It works
// a block at a time, for as long as its meter has credit.
type Regression[T Sample] struct {
	*Newton[T]
	// R is the covariance of the batch.
	R *Cholesky[T]
	// Error is the mean squared error of the result.
	Error float64

	filter *Filter[T]
	batch  Batch[T]
	goal   Goal
	steps  int // taken since R was factorized, or -1 before that
	next   int // block of the present pass
	slid   int // the last slide of the window
	errors []T
}

// A Goal says how far a [Regression] goes.
type Goal int

const (
	// Fit fits the taps in the window that they have.
	Fit Goal = iota
	// FitAndSlide also slides the window to where the filter needs it.
	FitAndSlide
)

// NewRegression returns a regression for a regressor's filters.
func NewRegression[T Sample](r *Regressor[T]) *Regression[T] {
	return &Regression[T]{Newton: NewNewton(r), R: newCholesky(r), errors: make([]T, r.Outputs)}
}

// Start begins to fit f, in place, to a batch that leaves no block out.
func (g *Regression[T]) Start(f *Filter[T], batch Batch[T], goal Goal) {
	g.filter, g.batch, g.goal, g.slid = f, batch, goal, 0
	g.restart()
}

func (g *Regression[T]) restart() {
	g.R.Reset()
	g.steps, g.next = -1, 0
}

// Advance goes on with the fit, and reports whether it has ended.
func (g *Regression[T]) Advance() (done bool) {
	for g.HasCredit() {
		switch {
		case g.next < g.batch.Len():
			g.addBlock()
		case g.steps < 0 && !g.R.Factorize():
			return false
		case g.endPass():
			return true
		}
	}
	return false
}

// addBlock adds the next block to R or, once that is factorized, to the gradient.
func (g *Regression[T]) addBlock() {
	b, _ := g.batch.Block(g.next)
	g.next++
	if g.steps < 0 {
		g.R.Add(b, g.filter.At, 0)
		return
	}
	e := g.errors
	g.Apply(e, *g.filter, b)
	vec.Mix(e, 1, b.Symbols[len(b.Symbols)-len(e):], -1)
	RemoveMean(e) // an offset is not the taps' to remove
	g.Correlate(g.Step, e, b, g.filter.At, 0)
	vec.Mix(g.sum, 1, g.Step, 1)
	g.Error += vec.Dot(e, e) / float64(g.batch.Len()*len(e))
}

// endPass takes the step for the last pass, if it summed a gradient, and reports whether the fit has ended.
func (g *Regression[T]) endPass() (done bool) {
	outputs := float64(g.batch.Len() * g.Outputs)
	if g.steps >= 0 {
		g.R.Solve(g.Step, g.sum)
		if Usable(vec.Dot(g.Step, g.sum)) {
			vec.Mix(g.filter.W, 1, g.Step, -1/outputs)
		}
	}
	g.steps++
	if g.steps < regressionSteps {
		clear(g.sum)
		g.next, g.Error = 0, 0
		return false
	}
	if g.goal != FitAndSlide {
		return true
	}
	by := g.WantedSlide(*g.filter, g.R, g.Error*float64(g.Len())/outputs)
	if by == 0 || by*g.slid < 0 {
		return true
	}
	g.Slide(g.filter, g.R, by)
	g.slid = by
	g.restart()
	return false
}

// RemoveMean takes its mean off x.
func RemoveMean[T Sample](x []T) {
	sum, _, _ := vec.Moments(x)
	vec.Normalize(x, x, vec.From[T](sum/complex(float64(len(x)), 0)), 1)
}
