package vec

import "math"

// Pulls holds the Gaussian kernel's pull on each of some samples y[k] from each of a
// sliding window of others, past[k+l], for l from 0 to the window's length less one.
// Its slices have a value for each float32 of y: for I/Q, two that are equal.
type Pulls[T Sample] struct {
	// Nearest is the least |y[k] - past[k+l]|² in the window.
	Nearest []float32

	// Sums is the kernel's sum over the window, divided by its largest term. So
	// it is at least 1, however far out y[k] lies.
	Sums []float32

	pulls []float32 // for each l and then k: that term of the sum, times y[k] - past[k+l]
}

// NewPulls returns the memory for a run of samples, and a window of the given length.
func NewPulls[T Sample](samples, window int) *Pulls[T] {
	n := samples * Width[T]()
	return &Pulls[T]{Nearest: make([]float32, n), Sums: make([]float32, n), pulls: make([]float32, n*window)}
}

// Measure finds the pulls on y, for the kernel exp(-|d|²/2h²). It reads as many
// samples of past as the windows cover.
func (p *Pulls[T]) Measure(y, past []T, h float64) {
	n, width := len(p.Sums), Width[T]()
	window := len(p.pulls) / n
	later, earlier := Floats(y)[:n], Floats(past)[:n+(window-1)*width]
	if rate := float32(math.Log2E / (2 * h * h)); simd && n%8 == 0 {
		measurePullsSIMD(p.pulls, p.Sums, p.Nearest, later, earlier, width, rate)
	} else {
		measurePulls(p.pulls, p.Sums, p.Nearest, later, earlier, width, rate)
	}
}

// Share multiplies the pulls on each y[k] by its weight. It sets onY[k] to their sum,
// and onPast[i] to the sum of those that past[i] exerts.
func (p *Pulls[T]) Share(onY, onPast []T, weights []float32) {
	n, width := len(p.Sums), Width[T]()
	window := len(p.pulls) / n
	later, earlier := Floats(onY)[:n], Floats(onPast)[:n+(window-1)*width]
	clear(later)
	clear(earlier)
	if simd && n%8 == 0 {
		sharePullsSIMD(later, earlier, p.pulls, weights[:n], width)
	} else {
		sharePulls(later, earlier, p.pulls, weights[:n], width)
	}
}

// measurePulls takes samples of width values, and the kernel 2^(-rate |d|²).
func measurePulls(pulls, sums, nearest, y, past []float32, width int, rate float32) {
	n := len(y)
	for k := 0; k < n; k += width {
		q := k + width - 1 // the last coordinate, which is k again for a real sample
		yi, yq, share := y[k], y[q], float32(width)/2
		least := float32(math.MaxFloat32)
		for at := 0; at <= len(past)-n; at += width {
			di, dq := yi-past[at+k], yq-past[at+q]
			if square := share * (di*di + dq*dq); square < least {
				least = square
			}
		}
		var sum float32
		for at, row := 0, 0; row < len(pulls); at, row = at+width, row+n {
			di, dq := yi-past[at+k], yq-past[at+q]
			kernel := GaussKernel(rate * (share*(di*di+dq*dq) - least))
			pulls[row+k], pulls[row+q] = kernel*di, kernel*dq
			sum += kernel
		}
		sums[k], sums[q], nearest[k], nearest[q] = sum, sum, least, least
	}
}

func sharePulls(onY, onPast, pulls, weights []float32, width int) {
	n := len(weights)
	onY = onY[:n]
	for at := 0; len(pulls) > 0; at, pulls = at+width, pulls[n:] {
		row, others := pulls[:n], onPast[at:][:n]
		for k, weight := range weights {
			pull := weight * row[k]
			onY[k] += pull
			others[k] += pull
		}
	}
}
