package gcf

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/vec"
)

// A segment adds the squared transform of some samples to an average. It works in steps, two
// coordinates to a transform, and its result does not depend on when the steps are taken.
type segment struct {
	history *history
	clipper *clipper // nil except in an Estimator
	fft     *vec.FFT
	taper   []float32
	energy  float64 // of the taper
	work    [2][]float32
	grid    []complex64

	sum         *average
	from, to    int64
	next, steps int     // the step that is due, and how many there are
	width       float64 // by which the coordinates in hand have been divided
	varies      bool    // some of the samples count, and they are not all equal
}

func newSegment(h *history, l layout) segment {
	s := segment{history: h, fft: vec.NewFFT(l.points), taper: make([]float32, 0, 2*l.hop), grid: make([]complex64, l.points)}
	for d := range min(len(h.x), len(s.work)) {
		s.work[d] = make([]float32, 2*l.hop)
	}
	s.setTaper(2 * l.hop)
	return s
}

// stepsForAPair returns the steps for two coordinates: one to load them, those of the
// transform, and those that add its squares.
func (s *segment) stepsForAPair() int { return 1 + vec.Steps(len(s.grid)) + vec.Pieces(len(s.grid)) }

// start readies the segment to add the samples in [from, to) to sum.
func (s *segment) start(sum *average, from, to int64) {
	s.sum, s.from, s.to, s.varies = sum, from, to, false
	s.next, s.steps = 0, (len(s.history.x)+1)/2*s.stepsForAPair()
}

// workUntil takes steps until a share of them is done.
func (s *segment) workUntil(share float64) {
	transform := vec.Steps(len(s.grid))
	for ; float64(s.next) < share*float64(s.steps); s.next++ {
		pair, step := s.next/s.stepsForAPair(), s.next%s.stepsForAPair()
		switch {
		case step == 0:
			s.load(pair)
		case step <= transform:
			s.fft.Step(s.grid, step-1)
		default:
			s.addSquares(vec.Piece(step-1-transform, len(s.grid)))
		}
	}
}

// load sets the grid to a pair of coordinates: centred, tapered, and scaled to suit float32.
func (s *segment) load(pair int) {
	h, n := s.history, int(s.to-s.from)
	var room [2][]float32
	coordinates := room[:min(len(h.x)-2*pair, 2)]
	for d := range coordinates {
		coordinates[d] = h.x[2*pair+d][h.index(s.from):][:n]
	}
	samples := coordinates[0] // which is NaN wherever any coordinate is
	if s.clipper != nil {
		s.clipper.clip(s.work[:], coordinates)
	}
	finite, peak := 0, float32(0)
	for d, x := range coordinates {
		itsPeak, itsFinite := recentre(s.work[d][:n], x)
		finite, peak = itsFinite, max(peak, itsPeak)
	}
	s.width = max(float64(peak), MinBandwidth)
	s.setTaper(n)
	energy := s.energy
	for d := range coordinates {
		x := s.work[d][:n]
		vec.Normalize(x, x, 0, float32(1/s.width))
		sum, _, _ := vec.Moments(x)
		vec.Normalize(x, x, float32(real(sum)/float64(max(finite, 1))), 1)
		vec.Multiply(x, x, s.taper)
		if finite < n {
			energy = s.silence(x, samples)
		}
	}
	s.interleave(len(coordinates), n)
	if pair == 0 {
		s.sum.energy += energy
	}
	s.varies = s.varies || peak > 0 && energy >= minPairs
}

// recentre sets dst to x less one of its own values, so that an offset costs no precision,
// and to 0 where x is not finite. It returns the largest result, and the number of finite values.
func recentre(dst, x []float32) (peak float32, finite int) {
	origin := x[len(x)/2]
	if !isFinite(origin) {
		origin = x[max(slices.IndexFunc(x, isFinite), 0)]
	}
	peak = vec.Normalize(dst, x, origin, 1)
	if isFinite(peak) {
		return peak, len(x)
	}
	for i, v := range dst {
		if isFinite(v) {
			finite++
		} else {
			dst[i] = 0
		}
	}
	return vec.Normalize(dst, dst, 0, 1), finite
}

// silence clears x where the samples are not finite, and returns the taper's energy over the others.
func (s *segment) silence(x, samples []float32) (energy float64) {
	for i, v := range samples {
		if isFinite(v) {
			energy += float64(s.taper[i] * s.taper[i])
		} else {
			x[i] = 0
		}
	}
	return energy
}

// interleave sets the grid to n values of one or two coordinates, as I and Q, and pads it.
func (s *segment) interleave(coordinates, n int) {
	grid, i := s.grid[:n], s.work[0][:n]
	clear(s.grid[n:])
	if coordinates == 1 {
		for k := range grid {
			grid[k] = complex(i[k], 0)
		}
		return
	}
	for k, q := range s.work[1][:n] {
		grid[k] = complex(i[k], q)
	}
}

// addSquares adds some bins of the transform to the sum.
func (s *segment) addSquares(from, to int) {
	grid, scale := s.grid[from:to], s.width*s.width
	power := s.sum.power[from:][:len(grid)]
	for k, z := range grid {
		power[k] += scale * float64(real(z)*real(z)+imag(z)*imag(z))
	}
}

// setTaper makes the taper a periodic Hann window of n points.
func (s *segment) setTaper(n int) {
	if len(s.taper) == n {
		return
	}
	s.taper, s.energy = s.taper[:n], 0
	for i := range s.taper {
		weight := (1 - math.Cos(2*math.Pi*float64(i)/float64(n))) / 2
		s.taper[i] = float32(weight)
		s.energy += weight * weight
	}
}
