package vec

import "unsafe"

// LaneCount is the number of independent sequences that the lane functions work on at once.
const LaneCount = 8

// Lanes holds one value from each of several independent sequences. A recursion
// in time cannot be vectorized, but the same recursion on eight stretches can.
// A slice of Lanes is called a plane, and each of its elements a row.
type Lanes [LaneCount]float32

// Flat views a plane as its values, row by row, without copying.
func Flat(plane []Lanes) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(plane))), len(plane)*LaneCount)
}

// A Bell is a Gaussian curve on the complex plane: Height · 2^-(Scale² · distance²).
// It is laid out as the assembly expects.
type Bell struct{ I, Q, Scale, Height float32 }

// BellFloor is the number of halvings below its height at which a [Bell] stops
// falling. No sample is then impossible, and no product of a few is denormal.
const BellFloor = 30

// Evaluate sets dst to the curve's value at each point of the planes i and q.
// NaN gives the floor.
func (b *Bell) Evaluate(dst, i, q []Lanes) {
	i, q = i[:len(dst):len(i)], q[:len(dst):len(q)]
	if simd && len(dst) > 0 {
		bellSIMD(dst, i, q, b, BellFloor)
		return
	}
	bell(dst, i, q, b, BellFloor)
}

func bell(dst, i, q []Lanes, b *Bell, floor float32) {
	out, is, qs := Flat(dst), Flat(i), Flat(q)
	is, qs = is[:len(out)], qs[:len(out)]
	centerI, centerQ, sharpness, height := b.I, b.Q, b.Scale*b.Scale, b.Height
	for n := range out {
		u, v := is[n]-centerI, qs[n]-centerQ
		t := (u*u + v*v) * sharpness
		if !(t < floor) {
			t = floor
		}
		out[n] = height * GaussKernel(t)
	}
}

// An Edge joins a state to a weight. Each is given as the index of its plane's first row.
type Edge struct{ State, Weight int32 }

// A Recursion is one direction of the forward-backward algorithm.
type Recursion struct {
	// Edges lists what flows into each state: FanIn edges for the first state, and so on.
	Edges []Edge
	FanIn int
	// Stride is the number of rows from one state's plane to the next.
	Stride int
	// Backward says that time runs from the last row to the first.
	Backward bool
}

// stateFloor is added to the probability of each state, so that none becomes denormal.
const stateFloor = 0x1p-40

// Run takes len(sums) steps, from the states' row 0 or, backward, from their row
// len(sums). Step t lies between their rows t and t+1, and uses row t of the weights.
// It sets each state to the sum over its edges of state times weight, divides the
// states by their total, and keeps that total in sums[t].
func (r *Recursion) Run(states, sums, weights []Lanes) {
	steps := len(sums)
	if steps == 0 {
		return
	}
	count := len(r.Edges) / r.FanIn
	edges := r.Edges[:count*r.FanIn]
	_, _ = edges[0], states[(count-1)*r.Stride:][steps]
	for _, e := range edges {
		_, _ = states[e.State:][steps], weights[e.Weight:][steps-1]
	}
	from, at, step := 0, 0, 1
	if r.Backward {
		from, at, step = steps, steps-1, -1
	}
	if simd {
		recurseSIMD(&states[from], &weights[at], &sums[at], edges, r.FanIn, r.Stride, steps, step, stateFloor)
		return
	}
	for range steps {
		sums[at] = recurse(states, weights, edges, r.FanIn, r.Stride, from, from+step, at)
		from, at = from+step, at+step
	}
}

// recurse takes one step, from one row of the states to another, and returns the total.
func recurse(states, weights []Lanes, edges []Edge, fanIn, stride, from, to, at int) (total Lanes) {
	end := to
	for ; len(edges) > 0; edges, end = edges[fanIn:], end+stride {
		var s0, s1, s2, s3, s4, s5, s6, s7 float32
		for _, e := range edges[:fanIn] {
			p, w := &states[int(e.State)+from], &weights[int(e.Weight)+at]
			s0, s1, s2, s3 = s0+p[0]*w[0], s1+p[1]*w[1], s2+p[2]*w[2], s3+p[3]*w[3]
			s4, s5, s6, s7 = s4+p[4]*w[4], s5+p[5]*w[5], s6+p[6]*w[6], s7+p[7]*w[7]
		}
		states[end] = Lanes{s0, s1, s2, s3, s4, s5, s6, s7}
		for lane, v := range &states[end] {
			total[lane] += v
		}
	}
	for lane, sum := range total {
		scale := 1 / sum
		for row := to; row < end; row += stride {
			states[row][lane] = states[row][lane]*scale + stateFloor
		}
	}
	return total
}

// LagCount is the number of lags that [CorrelateLanes] gives.
const LagCount = 9

// CorrelateLanes sets dst[k] to the sum, over every row t and every lane, of
// weights[t] times x[t+k]. It reads len(weights)+LagCount-1 rows of x.
func CorrelateLanes(dst *[LagCount]float32, weights, x []Lanes) {
	x = x[: len(weights)+LagCount-1 : len(x)]
	if simd && len(weights) > 0 {
		correlateLanesSIMD(dst, weights, x)
		return
	}
	correlateLanes(dst, weights, x)
}

func correlateLanes(dst *[LagCount]float32, weights, x []Lanes) {
	var s0, s1, s2, s3, s4, s5, s6, s7, s8 float32
	for t := range weights {
		rows := (*[LagCount]Lanes)(x[t:])
		for lane, w := range &weights[t] {
			s0, s1, s2 = s0+w*rows[0][lane], s1+w*rows[1][lane], s2+w*rows[2][lane]
			s3, s4, s5 = s3+w*rows[3][lane], s4+w*rows[4][lane], s5+w*rows[5][lane]
			s6, s7, s8 = s6+w*rows[6][lane], s7+w*rows[7][lane], s8+w*rows[8][lane]
		}
	}
	*dst = [LagCount]float32{s0, s1, s2, s3, s4, s5, s6, s7, s8}
}
