package gcf

import (
	"image"
	"math"
	"slices"
)

// cells sorts a job's samples by value into a grid: one row for real samples, a
// square for I/Q. The cells at its edge also take all that lies beyond them.
type cells struct {
	grid      image.Rectangle
	iq        bool
	bandwidth float64
	centre    [2]float64 // the value at the middle of the grid
	width     float64    // of a cell
	span      int        // how many cells away the kernel reaches

	// core is the cells whose samples the series takes. None is at the edge.
	core image.Rectangle

	inCore []bool // for each cell

	of     []int32 // each sample's cell, row by row; the one after the last if it is not finite
	starts []int32 // how many samples are in the cells before each
	ends   []int32 // scratch for sorting
	points []point // in order of cell, and then of time
}

// A point is a sample, and its number in the job.
type point struct {
	x, y float32
	at   int32
}

func newCells(samples, frameLen int) cells {
	grid := image.Rect(0, 0, samples/samplesPerCell, 1)
	if frameLen == 2 {
		side := max(int(math.Sqrt(float64(grid.Dx()))), leastSide)
		grid = image.Rect(0, 0, side, side)
	}
	n := grid.Dx()*grid.Dy() + 2
	return cells{
		grid: grid, iq: frameLen == 2, inCore: make([]bool, n),
		of: make([]int32, samples), starts: make([]int32, n), ends: make([]int32, n), points: make([]point, samples),
	}
}

// lay lays an empty grid over the samples.
func (c *cells) lay(x [2][]float32, bandwidth float64) {
	c.bandwidth, c.width = bandwidth, reach*bandwidth/cellsInReach
	for d, values := range x {
		low, middle, high := deciles(values)
		c.centre[d], c.width = middle, max(c.width, gridOverDeciles*(high-low)/float64(c.grid.Dx()))
	}
	c.span = min(int(math.Ceil(reach*bandwidth/c.width)), cellsInReach)

	c.of = c.of[:len(x[0])]
	clear(c.starts)
}

// classify finds the cells of the samples in [from, to), and counts them.
func (c *cells) classify(x [2][]float32, from, to int) {
	of, counts, side, lost := c.of, c.starts[1:], int32(c.grid.Dx()), int32(len(c.starts)-2)
	perWidth, middle, last := 1/c.width, float64(side)/2, float64(side-1)
	column := func(v float32, centre float64) int32 {
		place := (float64(v)-centre)*perWidth + middle
		switch {
		case place >= last:
			return side - 1
		case place > 0:
			return int32(place)
		}
		return 0
	}
	for i := from; i < to; i++ {
		v := x[0][i]
		cell := column(v, c.centre[0])
		if c.iq {
			cell += side * column(x[1][i], c.centre[1])
		}
		if !isFinite(v) {
			cell = lost
		}
		of[i] = cell
		counts[cell]++
	}
}

// total turns the counts of all the samples into the starts of the cells.
func (c *cells) total() {
	for i := 1; i < len(c.starts); i++ {
		c.starts[i] += c.starts[i-1]
	}
	copy(c.ends, c.starts)
}

// deciles returns roughly the first, the fifth and the ninth of x's finite values.
func deciles(x []float32) (low, middle, high float64) {
	var room [31]float64
	some := room[:0]
	for i, stride := 0, len(x)/len(room)+1; i < len(x); i += stride {
		if isFinite(x[i]) {
			some = append(some, float64(x[i]))
		}
	}
	slices.Sort(some)
	return quantile(some, 0.1), quantile(some, 0.5), quantile(some, 0.9)
}

func (c *cells) allFinite() bool { return int(c.starts[len(c.starts)-2]) == len(c.of) }

// anyOutsideCore reports whether the series leaves out a finite sample.
func (c *cells) anyOutsideCore() bool { return c.count(c.core) < c.count(c.grid) }

// count returns the number of samples in some cells.
func (c *cells) count(r image.Rectangle) (n float64) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := c.starts[y*c.grid.Dx():]
		n += float64(row[r.Max.X] - row[r.Min.X])
	}
	return n
}

// near returns the cells that the kernel reaches from one.
func (c *cells) near(p image.Point) image.Rectangle {
	return image.Rect(p.X, p.Y, p.X+1, p.Y+1).Inset(-c.span).Intersect(c.grid)
}

// extent returns the size of some cells, in bandwidths.
func (c *cells) extent(r image.Rectangle) [2]float64 {
	return [2]float64{float64(r.Dx()) * c.width / c.bandwidth, float64(r.Dy()) * c.width / c.bandwidth}
}

// chooseCore peels the grid, emptiest side first, and keeps the core that costs
// least. The pairs outside it are within the lags with the given chance; atWorst
// is the cost if they all are, as under a drift.
func (c *cells) chooseCore(termCost, chance float64) (cost, atWorst float64) {
	inner := c.grid
	inner.Min.X, inner.Max.X = 1, inner.Max.X-1
	if c.iq {
		inner = c.grid.Inset(1)
	}
	cost = math.Inf(1)
	var pairs, visits float64
	for core := c.grid; chance*pairs*pairCost+visits*visitCost < cost; {
		if core.In(inner) {
			fixed := visits*visitCost + float64(len(c.of))*sampleCost
			if !core.Empty() {
				fixed += (terms(c.extent(core), c.iq) + 1) * termCost
			}
			if total := fixed + chance*pairs*pairCost; total < cost {
				c.core, cost, atWorst = core, total, fixed+pairs*pairCost
			}
		}
		if core.Empty() {
			break
		}
		side, rest := c.peel(core, inner)
		morePairs, moreVisits := c.pairsOf(side, rest)
		core, pairs, visits = rest, pairs+morePairs, visits+moreVisits
	}
	clear(c.inCore)
	for y := c.core.Min.Y; y < c.core.Max.Y; y++ {
		for x := c.core.Min.X; x < c.core.Max.X; x++ {
			c.inCore[y*c.grid.Dx()+x] = true
		}
	}
	return cost, atWorst
}

// peel splits a side from r: one that lies outside inner, or else the emptiest.
func (c *cells) peel(r, inner image.Rectangle) (side, rest image.Rectangle) {
	sides, rests := [4]image.Rectangle{r, r, r, r}, [4]image.Rectangle{r, r, r, r}
	sides[0].Max.X, rests[0].Min.X = r.Min.X+1, r.Min.X+1
	sides[1].Min.X, rests[1].Max.X = r.Max.X-1, r.Max.X-1
	sides[2].Max.Y, rests[2].Min.Y = r.Min.Y+1, r.Min.Y+1
	sides[3].Min.Y, rests[3].Max.Y = r.Max.Y-1, r.Max.Y-1
	least := math.Inf(1)
	for i, s := range sides {
		if !s.Overlaps(inner) {
			return s, rests[i]
		}
		if n := c.count(s); n < least {
			side, rest, least = s, rests[i], n
		}
	}
	return side, rest
}

// pairsOf returns the number of pairs in neighbouring cells that have one sample
// in side, and the other there or in rest; and the steps that it takes to find them.
func (c *cells) pairsOf(side, rest image.Rectangle) (pairs, visits float64) {
	for p := side.Min; p.Y < side.Max.Y; p.Y++ {
		for p.X = side.Min.X; p.X < side.Max.X; p.X++ {
			if n := float64(len(c.pointsIn(p))); n > 0 {
				near := c.near(p)
				others := c.count(near.Intersect(rest))
				pairs += n * (others + c.count(near.Intersect(side))/2)
				visits += n * float64(near.Dx()*near.Dy())
			}
		}
	}
	return pairs, visits
}

// sort puts the samples in [from, to) among the points, by a counting sort.
func (c *cells) sort(x [2][]float32, from, to int) {
	ends, points := c.ends, c.points
	for i := from; i < to; i++ {
		cell := c.of[i]
		p := point{x: x[0][i], at: int32(i)}
		if c.iq {
			p.y = x[1][i]
		}
		points[ends[cell]] = p
		ends[cell]++
	}
}

func (c *cells) pointsIn(p image.Point) []point {
	cell := p.Y*c.grid.Dx() + p.X
	return c.points[c.starts[cell]:c.starts[cell+1]]
}
