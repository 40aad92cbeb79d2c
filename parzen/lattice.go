package parzen

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"
)

// maxLatticeDim is the last dimension in which binning pays: a point touches 4^d
// nodes.
const maxLatticeDim = 3

// latticeSizes gives, by dimension, the nodes to a standard deviation and the
// most nodes along a side. The windows that have corners need finer steps. A side
// with its padding just fits an FFT whose length is a power of two, and holds
// three reaches, so that every box that is not halved can be binned.
var latticeSizes = [maxLatticeDim + 1]struct {
	gaussian, cornered float64
	side               int
}{1: {32, 256, 15500}, 2: {6, 16, 440}, 3: {2, 6, 100}}

const (
	// ringing is how many nodes the spline's response to a corner takes to die out.
	ringing = 10

	// roundOff is the FFT's noise, with a margin, as a fraction of the binned mass.
	roundOff = 1e-14

	// Costs, in units of one pair summed directly.
	costPerTouch = 0.2 // of a point with one node
	costPerNode  = 2.5 // of smoothing along one axis
)

// A lattice sums windows by binning. It spreads each source over the nearest
// nodes with a cubic B-spline, smooths by FFT along each axis in turn, and reads
// each target back through the same spline. The smoothing undoes both splines,
// so the error falls as the fourth power of the step, wherever the points lie
// between nodes. That matters for quantised values, whose errors do not average.
type lattice struct {
	shape   Shape
	inverse []float64 // 1/σ of each coordinate
	fine    float64   // nodes to a standard deviation
	padding int       // nodes that keep the FFT from wrapping round

	origin    [maxLatticeDim]float64
	size      [maxLatticeDim]int // 1 for an axis that the points lack
	nodes     []float64          // the first axis varies fastest
	smoothers [16]*smoother      // by log2 of the FFT's length
}

func newLattice(shape Shape, inverse []float64, reach float64) *lattice {
	l := &lattice{shape: shape, inverse: inverse, fine: latticeSizes[len(inverse)].cornered}
	if shape == Gaussian {
		l.fine = latticeSizes[len(inverse)].gaussian
	}
	l.padding = int(reach*l.fine) + ringing
	return l
}

// reserve allocates all the memory that the lattice can ever need.
func (l *lattice) reserve() {
	side := latticeSizes[len(l.inverse)].side
	l.nodes = make([]float64, int(math.Pow(float64(side), float64(len(l.inverse)))))
	for n := 1; n <= side; n++ {
		l.smoother(n)
	}
}

// place lays the lattice over two boxes and returns the cost of summing so many
// points on it, or +Inf if it cannot span them.
func (l *lattice) place(a, b *box, points int) (cost float64) {
	l.size = [maxLatticeDim]int{1, 1, 1}
	nodes, touches := 1.0, float64(points)
	for k, inverse := range l.inverse {
		l.origin[k] = min(a.lo[k], b.lo[k])
		size := (max(a.hi[k], b.hi[k])-l.origin[k])*inverse*l.fine + 4
		if size > float64(latticeSizes[len(l.inverse)].side) {
			return math.Inf(1)
		}
		l.size[k] = int(size)
		nodes *= size + float64(l.padding)
		touches *= 4
	}
	return costPerTouch*touches + costPerNode*nodes*float64(len(l.inverse))
}

// sum sets dst, by point, to the sum of the sources' windows at each target.
// Both must lie in the boxes last given to place.
func (l *lattice) sum(dst []float64, sources, targets subset) {
	l.nodes = resize(l.nodes, l.size[0]*l.size[1]*l.size[2])
	clear(l.nodes)
	var st stencil
	for _, i := range sources.index {
		l.locate(&st, sources.At(int(i)))
		weight := sources.weightOf(i)
		for r, start := range st.start[:st.rows] {
			row, w := l.nodes[start:start+4], weight*st.across[r]
			row[0] += w * st.along[0]
			row[1] += w * st.along[1]
			row[2] += w * st.along[2]
			row[3] += w * st.along[3]
		}
	}

	stride := 1
	for _, size := range l.size[:len(l.inverse)] {
		smoother := l.smoother(size)
		for block := 0; block < len(l.nodes); block += size * stride {
			for first := block; first < block+stride; first++ {
				smoother.smooth(l.nodes[first:], size, stride)
			}
		}
		stride *= size
	}

	noise := roundOff * sources.mass()
	for _, i := range targets.index {
		l.locate(&st, targets.At(int(i)))
		sum := 0.0
		for r, start := range st.start[:st.rows] {
			row := l.nodes[start : start+4]
			sum += st.across[r] * (row[0]*st.along[0] + row[1]*st.along[1] + row[2]*st.along[2] + row[3]*st.along[3])
		}
		if sum > noise {
			dst[i] = sum
		}
	}
}

// A stencil is the nodes that one point touches: rows of four along the first
// axis. A node's weight is that of its row times that of its place in the row.
type stencil struct {
	rows   int
	start  [16]int
	across [16]float64
	along  [4]float64
}

func (l *lattice) locate(st *stencil, x []float64) {
	st.rows, st.across[0] = 1, 1
	st.start[0] = spline(&st.along, (x[0]-l.origin[0])*l.inverse[0]*l.fine)
	stride := 1
	for k := 1; k < len(x); k++ {
		var w [4]float64
		first := spline(&w, (x[k]-l.origin[k])*l.inverse[k]*l.fine)
		stride *= l.size[k-1]
		for j := 3; j >= 0; j-- { // downwards, so that the rows so far are read before they change
			for r := range st.rows {
				st.start[j*st.rows+r] = st.start[r] + (first+j)*stride
				st.across[j*st.rows+r] = st.across[r] * w[j]
			}
		}
		st.rows *= 4
	}
}

// spline sets w to the cubic B-spline's weights on the four nodes round position
// u+1, and returns the first of them.
func spline(w *[4]float64, u float64) (first int) {
	first = int(u)
	t := u - float64(first)
	r := 1 - t
	w[0], w[1] = r*r*r*(1.0/6), 2.0/3-t*t*(1-t/2)
	w[3], w[2] = t*t*t*(1.0/6), 2.0/3-r*r*(1-r/2)
	return first
}

// A smoother convolves lines of nodes with the window.
type smoother struct {
	fft      *fourier.FFT
	line     []float64
	spectrum []complex128
	response []float64
}

// smoother returns the smoother for lines of the given size.
func (l *lattice) smoother(size int) *smoother {
	order := bits.Len(uint(size + l.padding - 1))
	if s := l.smoothers[order]; s != nil {
		return s
	}
	n := 1 << order
	s := &smoother{fft: fourier.NewFFT(n), line: make([]float64, n), response: make([]float64, n/2+1)}
	for i := -l.padding; i <= l.padding; i++ {
		s.line[(i+n)%n] += l.shape.profile(float64(i) / l.fine)
	}
	s.spectrum = s.fft.Coefficients(nil, s.line)
	for i, c := range s.spectrum {
		splineResponse := (2 + math.Cos(2*math.Pi*float64(i)/float64(n))) / 3
		s.response[i] = real(c) / (splineResponse * splineResponse * float64(n))
	}
	l.smoothers[order] = s
	return s
}

// smooth convolves, in place, size nodes that are stride apart.
func (s *smoother) smooth(nodes []float64, size, stride int) {
	empty := true
	for i := range size {
		s.line[i] = nodes[i*stride]
		empty = empty && s.line[i] == 0
	}
	if empty {
		return
	}
	clear(s.line[size:])
	s.fft.Coefficients(s.spectrum, s.line)
	for i, r := range s.response {
		s.spectrum[i] = complex(r*real(s.spectrum[i]), r*imag(s.spectrum[i]))
	}
	s.fft.Sequence(s.line, s.spectrum)
	for i := range size {
		nodes[i*stride] = s.line[i]
	}
}
