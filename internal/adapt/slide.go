package adapt

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// The main tap starts mid-history, one filter length late. The window of taps
// then slides to where the channel's inverse is longer, with no change in the
// output's timing.

// whole rounds a slide towards 0, to whole outputs. R is taken at their instants,
// and between those a link's is another.
func (l Layout) whole(by int) int { return by - by%l.Stride }

// Within returns the shortest slide that brings a window back into the history.
func (l Layout) Within(at int) int {
	if at < 0 {
		return l.whole(l.Stride - 1 - at)
	}
	return l.whole(min(l.Taps-at, 0) - l.Stride + 1)
}

// WantedSlide returns a number of samples: below 0 if the inverse is cut short
// on the window's old side and the new side has taps to spare, and above 0 for
// the reverse. tapError is the expected error of all the taps together.
func (n *Newton[T]) WantedSlide(f Filter[T], p Preconditioner[T], tapError float64) int {
	group := max(n.whole(n.Taps/slideTaps), n.Stride)
	groups := n.Taps / group
	if groups < 8 {
		return 0
	}
	// For each side, old first: the power in its two outer taps; their mean, which
	// is small unless they are part of a tail; and the most in its outer quarter.
	var edge, tail, echo [2]float64
	innovation := p.Innovation()
	for side := range 2 {
		loss := func(k int) (sum float64) {
			for row := range n.Rows {
				taps := f.W[row*n.Taps+k*group+side*(n.Taps-(2*k+1)*group):][:group]
				sum += vec.Dot(taps, taps) * innovation
			}
			return sum
		}
		edge[side], tail[side] = loss(0)+loss(1), math.Sqrt(loss(0)*loss(1))
		for k := range groups / 4 {
			echo[side] = max(echo[side], loss(k))
		}
	}
	// A tail is worth the other side's edge if it is larger. An echo's inverse has
	// gaps, so there may be more beyond one, which is worth a look if that is free.
	noise := slideNoise * tapError / float64(groups)
	wants := func(side int) bool {
		return tail[side] > edge[1-side]+noise/4 || edge[1-side] < noise/4 && echo[side] > noise
	}
	switch older, newer := wants(0), wants(1); {
	case older && !newer && f.At > 0:
		return -n.whole(min(group, f.At))
	case newer && !older && f.At < n.Taps:
		return n.whole(min(group, n.Taps-f.At))
	}
	return 0
}

// Slide moves the window towards newer samples, or older ones if by is negative.
// Each tap that falls off is replaced by the best prediction of its sample from
// the others, which is a column of R⁻¹. A long filter has time for few of those
// or none, and drops the other taps. It spoils Step and Gradient.
func (n *Newton[T]) Slide(f *Filter[T], p Preconditioner[T], by int) {
	direction, edge := 1, 0
	if by < 0 {
		direction, edge = -1, n.Taps-1
	}
	predicted := min(by*direction, slideWork/(n.Rows*n.Len()*n.Len()))
	n.Shift(f.W, by-predicted*direction)
	for range predicted {
		for j := edge; j < n.Rows*n.Taps; j += n.Taps {
			clear(n.Gradient)
			n.Gradient[j] = 1
			p.Solve(n.Step, n.Gradient)
			if Usable(real(vec.Complex(n.Step[j]))) {
				AddScaled(f.W, -vec.Complex(f.W[j])/vec.Complex(n.Step[j]), n.Step)
			}
		}
		n.Shift(f.W, direction)
	}
	f.At += by
}

// Shift moves the taps of each row back by some places, or on if by is negative,
// and brings in zeros.
func (r *Regressor[T]) Shift(w []T, by int) {
	by = min(max(by, -r.Taps), r.Taps)
	for row := range r.Rows {
		x := w[row*r.Taps:][:r.Taps]
		if by > 0 {
			clear(x[copy(x, x[by:]):])
		} else {
			copy(x[-by:], x)
			clear(x[:-by])
		}
	}
}

// AddScaled adds c times x to dst. For real samples c must be real.
func AddScaled[T Sample](dst []T, c complex128, x []T) {
	factor := vec.From[T](c)
	for j, v := range x {
		dst[j] += factor * v
	}
}

// Follow keeps the past steps in line with a window that has slid.
func (k *Kalman[T]) Follow(r *Regressor[T], by int) {
	r.Shift(k.meanStep, by)
	r.Shift(k.meanGradient, by)
}

// Decorrelate takes a share of the correlation that an output's last block showed
// out of its filter, evenly from both sides so that the phase stays as it is.
// It spoils Step and Gradient.
func (n *Newton[T]) Decorrelate(f Filter[T], output *Autocorrelation[T], share float64) {
	reach := min(predictorLags, (n.Taps-1)/2/n.Stride)
	if reach == 0 {
		return
	}
	kernel, weight := n.Gradient[:2*reach*n.Stride+1], complex(-share/2/(real(vec.Complex(output.latest[0]))+1e-20), 0)
	clear(kernel)
	for m := 1; m <= reach; m++ {
		c := weight * vec.Complex(output.latest[m])
		kernel[(reach+m)*n.Stride], kernel[(reach-m)*n.Stride] = vec.From[T](c), vec.From[T](cmplx.Conj(c))
	}
	for row := range n.Rows {
		w, padded := f.W[row*n.Taps:][:n.Taps], n.padded[:n.Taps+len(kernel)-1]
		clear(padded)
		copy(padded[len(kernel)/2:], w)
		vec.Filter(n.Step[:n.Taps], padded, kernel)
		vec.Mix(w, 1, n.Step[:n.Taps], 1)
	}
}
