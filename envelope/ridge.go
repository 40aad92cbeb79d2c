package envelope

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// The axis of a ridgeFinder is the logarithm of frequency, in cells of ridgeCell.
const (
	ridgeStates = 2*ridgeReach + 1
	maxFrames   = 127
)

// A ridgeFinder finds roughly how the speed moves within a segment.
//
// It cuts a trace into short frames, and takes the peaks of each. A change of
// speed shifts them all alike along the logarithm of frequency. So it looks for
// the smooth path of shifts that lays the frames' peaks on one another. It needs
// to know neither what the peaks are nor where they should be.
type ridgeFinder struct {
	fft      *vec.FFT
	taper    []float32
	frame    []float32
	spectrum []complex64

	frames   int
	first    float64 // the time of the first frame's middle, as a share of the segment
	hop      float64 // the time between frames, likewise
	marks    [maxFrames][]mark
	path     [maxFrames]int // each frame's state: ridgeReach less its shift
	template []float32      // the sum of the frames' marks, each shifted by its state

	score [ridgeStates]float32
	from  [maxFrames][ridgeStates]int16 // the best state before each
}

// A mark is a peak of a frame on the logarithmic axis.
type mark struct {
	cell          int
	weight, reach float64
}

func newRidgeFinder(fft *vec.FFT, size int) *ridgeFinder {
	frame := size / leastFrameRatio
	r := &ridgeFinder{
		fft:      fft,
		taper:    make([]float32, 0, frame),
		frame:    make([]float32, frame),
		spectrum: make([]complex64, frame/2),
		template: make([]float32, int(math.Log(float64(frame))/ridgeCell)+ridgeStates),
	}
	for i := range r.marks {
		r.marks[i] = make([]mark, 0, maxPeaks)
	}
	return r
}

// cut finds the marks of a trace, of which a share is filled, whose spectrum has
// a number of bins. A frame is about frameShare of it. It returns their contrast:
// how far the highest peaks of a frame stand over its floor.
func (r *ridgeFinder) cut(trace []float32, fill, frameShare float64, bins int) (contrast float64) {
	ratio := 1 << int(vec.Clamp(math.Round(-math.Log2(frameShare)), math.Log2(leastFrameRatio), math.Log2((maxFrames+1)/2)))
	size, filled := len(trace)/ratio, int(fill*float64(len(trace)))
	r.frames = 0
	if size < 2*vec.MinFFT {
		return 0
	}
	if len(r.taper) != size {
		r.taper = sineTaper(r.taper[:size])
		vec.Multiply(r.taper, r.taper, r.taper)
	}
	r.hop = float64(size/2) / float64(filled)
	r.first = r.hop
	var found peaks
	for at := 0; at+size <= filled; at += size / 2 {
		frame, spectrum := r.frame[:size], r.spectrum[:bins/ratio]
		vec.Multiply(frame, trace[at:][:size], r.taper)
		r.fft.TransformReal(spectrum, frame)
		found.find(spectrum, firstCell, frameCell, framePeakRatio)
		marks := r.marks[r.frames][:0]
		for _, p := range found.list() {
			weight := min(p.height, frameHeightLimit) - framePeakBase
			marks = append(marks, mark{int(math.Log(p.bin)/ridgeCell + 0.5), weight, max(markReach/p.bin/ridgeCell, leastMarkReach)})
			contrast += weight * weight
		}
		r.marks[r.frames] = marks
		r.frames++
	}
	return contrast
}

// lay adds a frame's marks to the template at its state, times a sign.
func (r *ridgeFinder) lay(frame int, sign float64) {
	for _, m := range r.marks[frame] {
		addTriangle(r.template, float64(m.cell+r.path[frame]), sign*m.weight, m.reach)
	}
}

// match sets the score of each state to how well it lays a frame's marks on the template.
func (r *ridgeFinder) match(frame int) {
	clear(r.score[:])
	for _, m := range r.marks[frame] {
		vec.Mix(r.score[:], 1, r.template[m.cell:][:ridgeStates], m.weight)
	}
}

// grow makes a first path, from the middle frame outwards. Each frame takes the
// state near its neighbour's that best matches the frames before it.
func (r *ridgeFinder) grow() {
	clear(r.template)
	if r.frames == 0 {
		return
	}
	middle := r.frames / 2
	r.path[middle] = ridgeReach
	r.lay(middle, 1)
	for distance := 1; distance <= middle; distance++ {
		for _, side := range [...]int{-1, 1} {
			frame := middle + side*distance
			if frame == r.frames {
				continue
			}
			r.match(frame)
			near := r.path[frame-side]
			best, most := near, r.score[near]
			for state := max(near-ridgeSlew, 0); state <= min(near+ridgeSlew, ridgeStates-1); state++ {
				jump := float32(state-near) / ridgeSlew
				if score := r.score[state] * (1 - jump*jump); score > most {
					best, most = state, score
				}
			}
			r.path[frame] = best
			r.lay(frame, 1)
		}
	}
}

// improve replaces the path by the best for the template, by Viterbi's algorithm.
// Each frame is matched to the others alone, and a move costs in proportion to its size.
func (r *ridgeFinder) improve() {
	if r.frames == 0 {
		return
	}
	var usual float32 // a frame's score on the path
	for frame := range r.frames {
		for _, m := range r.marks[frame] {
			usual += float32(m.weight) * (r.template[m.cell+r.path[frame]] - float32(m.weight)) / float32(r.frames)
		}
	}
	cost := usual * ridgeStiffness
	var total [ridgeStates]float32
	for frame := range r.frames {
		from := &r.from[frame]
		for state := range from {
			from[state] = int16(state)
		}
		for state := 1; state < ridgeStates; state++ {
			if moved := total[state-1] - cost; moved > total[state] {
				total[state], from[state] = moved, from[state-1]
			}
		}
		for state := ridgeStates - 2; state >= 0; state-- {
			if moved := total[state+1] - cost; moved > total[state] {
				total[state], from[state] = moved, from[state+1]
			}
		}
		r.lay(frame, -1)
		r.match(frame)
		r.lay(frame, 1)
		vec.Mix(total[:], 1, r.score[:], 1)
	}
	best := ridgeReach
	for state, score := range total {
		if score > total[best] {
			best = state
		}
	}
	clear(r.template)
	for frame := r.frames - 1; frame >= 0; frame-- {
		r.path[frame] = best
		r.lay(frame, 1)
		best = int(r.from[frame][best])
	}
}

// integrate sets dst to the angle along the path, smoothed, at a mean speed of 1.
func (r *ridgeFinder) integrate(dst *angle) {
	if r.frames == 0 {
		*dst = steady
		return
	}
	var buffer [maxFrames]float64
	speeds := buffer[:r.frames]
	for frame := range speeds {
		speeds[frame] = math.Exp(-ridgeCell * float64(r.path[frame]))
	}
	for range ridgeSmoothing {
		before := speeds[0]
		for frame := 1; frame+1 < len(speeds); frame++ {
			before, speeds[frame] = speeds[frame], (before+2*speeds[frame]+speeds[frame+1])/4
		}
	}
	dst[0] = 0
	for i := range knots {
		dst[i+1] = dst[i] + interpolate(speeds, ((float64(i)+0.5)/knots-r.first)/r.hop)
	}
	dst.scale(1 / dst[knots])
}
