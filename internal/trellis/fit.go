package trellis

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// lags holds a value for a sample, at index 0, and for each of those that it is regressed on.
type lags [vec.LagCount]complex128

// A covariance holds the sums of x[n-k] conj(x[n-j]), at [j][k].
type covariance [vec.LagCount]lags

// sums is all that the M-step needs to know of some blocks.
type sums struct {
	samples    float64
	covariance covariance
	counts     [MaxBranches]float64 // by branch: its summed probability
	products   [MaxBranches]lags    // by branch: the sum of its probability times x[n-k]
}

// correlate returns the sum over the stretches of weights[n] times x[n-k].
func (b *block) correlate(weights []vec.Lanes) (sum lags) {
	var parts [2][vec.LagCount]float32
	for d, x := range b.planes {
		if x != nil {
			vec.CorrelateLanes(&parts[d], weights, x[b.margin:])
		}
	}
	for k := range sum {
		sum[k] = complex(float64(parts[0][noiseOrder-k]), float64(parts[1][noiseOrder-k]))
	}
	return sum
}

// add takes in a block's stretches.
func (c *covariance) add(b *block) {
	for d, conjugate := range [2]complex128{1, -1i} {
		for j := 0; j < len(c) && b.planes[d] != nil; j++ {
			for k, v := range b.correlate(b.planes[d][b.margin+noiseOrder-j:][:b.steps]) {
				c[j][k] += conjugate * v
			}
		}
	}
}

// addBranches takes in the posteriors of a block that has been smoothed. It is the E-step.
func (s *sums) addBranches(l *Lattice, m *model, b *block) {
	s.samples += float64(b.samples())
	for branch := range m.branches {
		p := l.posterior(branch, b)
		count, _, _ := vec.Moments(vec.Flat(p))
		s.counts[branch] += real(count)
		for k, v := range b.correlate(p) {
			s.products[branch][k] += v
		}
	}
}

// keep multiplies every sum by a share, to forget the rest.
func (s *sums) keep(share float64) {
	s.samples *= share
	for j := range s.covariance {
		s.covariance[j].scale(share)
	}
	for branch := range s.counts {
		s.counts[branch] *= share
		s.products[branch].scale(share)
	}
}

func (l *lags) scale(gain float64) {
	for k, v := range l {
		l[k] = dsp.Scaled(v, gain)
	}
}

// whitened returns the sum that products would hold for the samples less their regression.
func (m *model) whitened(products *lags) complex128 {
	sum := products[0]
	for k, a := range m.regression {
		sum -= a * products[k+1]
	}
	return sum
}

// maximize makes the model the likeliest for the sums. It is the M-step.
func (m *model) maximize(s *sums) {
	if m.free&learnsTable != 0 {
		m.fitTable(s)
		if m.free&learnsBend != 0 {
			m.fitBend(s)
		}
	} else {
		m.fitChannel(s)
		if m.free&learnsLevels != 0 {
			m.fitLevels(s)
		}
		m.convolve()
	}
	if m.free&learnsTransitions != 0 {
		m.fitTransitions(s)
	}
	m.fitNoise(s)
}

// fitChannel regresses each sample on those before it, on a constant, and on its branch's symbols.
func (m *model) fitChannel(s *sums) {
	const constant = noiseOrder // the unknowns are the regression, the offset and the taps
	e := pastEquations(&s.covariance, constant+1+m.length)
	var symbols [1 + maxTaps]complex128
	symbols[0] = 1
	for branch, count := range s.counts[:m.branches] {
		labels, products := m.labelsOf(branch), &s.products[branch]
		for j, label := range labels[:m.length] {
			symbols[1+j] = complex128(m.points[label])
		}
		for i, symbol := range symbols[:1+m.length] {
			row, conjugate := &e.matrix[constant+i], cmplx.Conj(symbol)
			e.right[constant+i] += conjugate * products[0]
			for k, product := range products[1:] {
				row[k] += conjugate * product
			}
			conjugate = dsp.Scaled(conjugate, count)
			for j, other := range symbols[:i+1] {
				row[constant+j] += conjugate * other
			}
		}
	}
	solution := e.solve(ridge * s.samples)
	copy(m.regression[:], solution)
	m.offset = solution[constant]
	copy(m.taps[:], solution[constant+1:])
}

// pastEquations returns normal equations whose first unknowns regress a sample on those before it.
func pastEquations(c *covariance, unknowns int) equations {
	e := equations{size: unknowns}
	for j := range noiseOrder {
		e.right[j] = c[j+1][0]
		copy(e.matrix[j][:], c[j+1][1:])
	}
	return e
}

// fitLevels finds the real levels that suit the channel, and gives them zero mean and unit power.
func (m *model) fitLevels(s *sums) {
	e := equations{size: m.size}
	for branch, count := range s.counts[:m.branches] {
		labels := m.labelsOf(branch)
		target := m.whitened(&s.products[branch]) - dsp.Scaled(m.offset, count)
		for i, tap := range m.taps[:m.length] {
			e.right[labels[i]] += complex(real(cmplx.Conj(tap)*target), 0)
			for j, other := range m.taps[:m.length] {
				e.matrix[labels[i]][labels[j]] += complex(count*real(cmplx.Conj(tap)*other), 0)
			}
		}
	}
	// One more sample holds each level where it is, as a channel with a null at 0 Hz does not show their mean.
	for label, point := range m.points[:m.size] {
		e.matrix[label][label]++
		e.right[label] += complex128(point)
	}
	levels := e.solve(0)
	var mean, power float64
	for _, level := range levels {
		mean += real(level) / float64(m.size)
		power += real(level) * real(level) / float64(m.size)
	}
	spread := math.Sqrt(max(power-mean*mean, leastNoise))
	for label, level := range levels {
		m.points[label] = complex(float32((real(level)-mean)/spread), 0)
	}
	for j, tap := range m.taps {
		m.offset += dsp.Scaled(tap, mean)
		m.taps[j] = dsp.Scaled(tap, spread)
	}
}

// fitTable regresses each sample on those before it within its branch, and gives each
// branch the mean of what is left. The taps become the table's nearest linear channel.
func (m *model) fitTable(s *sums) {
	e := pastEquations(&s.covariance, noiseOrder)
	for branch, count := range s.counts[:m.branches] {
		products := &s.products[branch]
		for j := range noiseOrder {
			mean := dsp.Scaled(cmplx.Conj(products[j+1]), 1/(count+leastNoise))
			e.right[j] -= mean * products[0]
			for k := range j + 1 {
				e.matrix[j][k] -= mean * products[k+1]
			}
		}
	}
	copy(m.regression[:], e.solve(ridge*s.samples))

	clear(m.taps[:])
	for branch, count := range s.counts[:m.branches] {
		if count >= 1 {
			m.means[branch] = complex64(dsp.Scaled(m.whitened(&s.products[branch]), 1/count))
		}
		labels := m.labelsOf(branch)
		for j, label := range labels[:m.length] {
			m.taps[j] += dsp.Scaled(complex128(m.means[branch]*dsp.Conj(m.points[label])), 1/float64(m.branches))
		}
	}
}

// fitBend replaces a table by a polynomial in the output of its nearest linear channel.
// A free table can trap two branches in each other's place, and this cannot.
func (m *model) fitBend(s *sums) {
	linear := *m
	linear.offset = 0
	linear.convolve()
	const terms = 6
	powers := func(branch int) [terms]complex128 {
		u := complex128(linear.means[branch])
		p := complex(vec.Power(u), 0)
		return [...]complex128{1, u, p, p * u, p * p, p * p * u}
	}
	e := equations{size: terms}
	for branch, count := range s.counts[:m.branches] {
		row := powers(branch)
		for i, term := range row {
			weighted := dsp.Scaled(cmplx.Conj(term), count)
			e.right[i] += weighted * complex128(m.means[branch])
			for j, other := range row[:i+1] {
				e.matrix[i][j] += weighted * other
			}
		}
	}
	coefficients := e.solve(ridge * s.samples)
	for branch := range m.branches {
		var mean complex128
		for i, term := range powers(branch) {
			mean += coefficients[i] * term
		}
		m.means[branch] = complex64(mean)
	}
}

// fitTransitions sets the chance of each symbol, given those before it, from the counts.
func (m *model) fitTransitions(s *sums) {
	states := m.states()
	for state := range states {
		var total float64
		for branch := state; branch < m.branches; branch += states {
			total += s.counts[branch] + transitionPrior
		}
		for branch := state; branch < m.branches; branch += states {
			m.priors[branch] = float32((s.counts[branch] + transitionPrior) / total)
		}
	}
}

// fitNoise sets the noise to the mean squared distance of the whitened samples from their branches' means.
func (m *model) fitNoise(s *sums) {
	var rows lags
	for j := range rows {
		rows[j] = cmplx.Conj(m.whitened(&s.covariance[j]))
	}
	squares := real(m.whitened(&rows))
	for branch, count := range s.counts[:m.branches] {
		mean := complex128(m.means[branch])
		squares += count*vec.Power(mean) - 2*real(cmplx.Conj(mean)*m.whitened(&s.products[branch]))
	}
	m.noise = squares / s.samples
	if !(m.noise > leastNoise) {
		m.noise = leastNoise
	}
}

// maxUnknowns is the number in a channel's fit.
const maxUnknowns = noiseOrder + 1 + maxTaps

// equations are the normal equations of least squares. Only the matrix's lower triangle is read.
type equations struct {
	size   int
	matrix [maxUnknowns][maxUnknowns]complex128
	right  [maxUnknowns]complex128
}

// solve adds loading to the diagonal, and solves by Cholesky's method, in place.
// An unknown that those before it already explain is left at 0.
func (e *equations) solve(loading float64) []complex128 {
	var inverse [maxUnknowns]float64 // of the factor's diagonal
	x := e.right[:e.size]
	for i := range x {
		row := e.matrix[i][:i]
		pivot := real(e.matrix[i][i]) + loading
		for j := range row {
			sum := row[j]
			for k, above := range e.matrix[j][:j] {
				sum -= row[k] * cmplx.Conj(above)
			}
			row[j] = dsp.Scaled(sum, inverse[j])
			pivot -= vec.Power(row[j])
			x[i] -= row[j] * x[j]
		}
		if pivot > loading/2 {
			inverse[i] = 1 / math.Sqrt(pivot)
		}
		x[i] = dsp.Scaled(x[i], inverse[i])
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = dsp.Scaled(x[i], inverse[i])
		for j, factor := range e.matrix[i][:i] {
			x[j] -= cmplx.Conj(factor) * x[i]
		}
	}
	return x
}
