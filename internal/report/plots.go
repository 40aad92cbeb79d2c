package report

import (
	"cmp"
	"fmt"
	"image/color"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/deconv/deconv/gcf"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/parzen"
)

// mostDots is the most points that a scatter plot shows.
const mostDots = 4000

// Save draws one figure large, or several small and two to a row.
func Save(w io.Writer, encoding Encoding, figures ...Figure) error {
	switch len(figures) {
	case 0:
		return fault.New("report", "there is no figure to draw")
	case 1:
		return encode(w, encoding, wholeSize, figures...)
	}
	return encode(w, encoding, panelSize, figures...)
}

// Symbols returns the eyes, or for I/Q the constellations, of an input and an
// output that have one sample a symbol.
func Symbols(name string, input, output []float32, iq bool) []Figure {
	c := comparison{before: newSignal(beforeSide, input, iq), after: newSignal(afterSide, output, iq), sps: 1}
	figures := c.symbols(true).figures
	figures[0].Title, figures[1].Title = name+" as received", name+" after deconv"
	return figures
}

// GCF plots the generalized correlation from lag 0. The rate is 0 if unknown.
func GCF(v []float64, rate float64) Figure {
	x, sample := timeAxis("lag", rate)
	points := sampled(len(v), func(lag int) (float64, float64) { return float64(lag) * sample, v[lag] })
	f := Figure{x: x, y: axis{name: "generalized correlation", unit: "1 at lag 0"}, series: []series{{colour: afterColour, points: points}}}
	if len(v) > 2 {
		// V(0) is always 1, and would flatten the rest.
		f.y = f.y.over(slices.Min(v[1:]), slices.Max(v[1:]), 0.15)
	}
	return f
}

// Spectrum plots a generalized spectrum, and the ordinary and the median one if
// they have any points. Of the generalized spectrum's lines, it labels the first
// and marks the kernel's products.
func Spectrum(generalized, ordinary, median gcf.Spectrum, lines []gcf.Line, rate float64) Figure {
	all := math.Inf(1)
	curves := []series{
		{"ordinary", greyColour, line, decibels(ordinary, all)},
		{"median", beforeColour, line, decibels(median, all)},
		{"generalized", afterColour, line, decibels(generalized, all)},
	}
	if len(ordinary.Power)+len(median.Power) == 0 {
		curves[2].name = ""
	}
	f := spectrumFigure("", rate, curves...)
	const labelledAbove = 2 // times the mean
	mean := stat.Mean(generalized.Power, nil)
	products := series{name: "dots: made by the kernel", colour: inkColour, mark: dots}
	for i, l := range lines {
		top := point{l.Frequency, 10 * math.Log10(l.Power/mean)}
		if l.ProductOf != nil {
			products.points = append(products.points, top)
		} else if i == 0 && l.Power > labelledAbove*mean {
			f.labels = []label{{top, f.x.words(l.Frequency)}}
		}
	}
	if len(products.points) > 0 {
		f.series = append(f.series, products)
	}
	return f
}

// RawSpectrum plots an uncentred spectrum, which goes negative, on a linear scale.
func RawSpectrum(raw gcf.Spectrum, rate float64) Figure {
	points := sampled(len(raw.Power), func(i int) (float64, float64) { return raw.Frequency(i), raw.Power[i] })
	return Figure{x: frequencyAxis(rate), y: axis{name: "raw power", unit: "per cycle a sample"}, series: []series{{colour: afterColour, points: points}}}
}

// coordinate returns the axis for coordinate k of points.
func coordinate(names []string, k int) axis { return axis{name: names[k], unit: "input units"} }

// Density plots a density that was taken at some points: in one or two dimensions
// a grid as [parzen.Density.Grid] gives, and in more any. There is a name for each
// coordinate.
func Density(at parzen.Points, density []float64, names []string) Figure {
	top := slices.Max(density)
	f := Figure{x: coordinate(names, 0)}
	if at.Dim == 1 {
		f.x, f.y = gridOf(at, density, 0).span(f.x), axis{name: "density", unit: "per input unit"}.over(0, 1.05*top, 0)
		f.series = []series{{colour: afterColour, points: sampled(at.Len(), func(i int) (float64, float64) { return at.Values[i], density[i] })}}
		return f
	}
	f.y, f.remark = coordinate(names, 1), fmt.Sprintf("darker is denser, up to %.3g", top)
	if at.Dim > 2 {
		const classes = 6
		f.series = make([]series, classes)
		for _, i := range picked(at.Len()) {
			class := int(min(classes*density[i]/max(top, math.SmallestNonzeroFloat64), classes-1))
			s := &f.series[class]
			s.colour, s.mark, s.points = shade(afterColour, float64(class+1)/classes), dots, append(s.points, point{at.At(i)[0], at.At(i)[1]})
		}
		return f.cropped()
	}

	const cells = 400
	xs, ys := gridOf(at, density, 0), gridOf(at, density, 1)
	f.x, f.y, f.round = xs.span(f.x), ys.span(f.y), isPlane(names)
	t := newTally(cells, cells, f.x, f.y)
	for cell := range t.counts {
		i, nearX := xs.nearest(f.x.min + (f.x.max-f.x.min)*(float64(cell%cells)+0.5)/cells)
		j, nearY := ys.nearest(f.y.max - (f.y.max-f.y.min)*(float64(cell/cells)+0.5)/cells)
		if nearX && nearY {
			t.counts[cell] = density[i*len(ys.nodes)+j]
		}
	}
	f.raster = t.raster(afterColour, 1)
	return f
}

func isPlane(names []string) bool { return slices.Equal(names, []string{"I", "Q"}) }

// A grid is one axis of a table of densities. It may skip empty stretches.
type grid struct {
	nodes, mass []float64
	step        float64 // the least between nodes
}

func gridOf(at parzen.Points, density []float64, k int) grid {
	g := grid{step: math.Inf(1)}
	for i := range at.Len() {
		g.nodes = append(g.nodes, at.At(i)[k])
	}
	slices.Sort(g.nodes)
	g.nodes = slices.Compact(g.nodes)
	g.mass = make([]float64, len(g.nodes))
	for i, f := range density {
		node, _ := slices.BinarySearch(g.nodes, at.At(i)[k])
		g.mass[node] += f
		if node > 0 {
			g.step = min(g.step, g.nodes[node]-g.nodes[node-1])
		}
	}
	return g
}

// span returns a over the whole grid if that is even. One that skips reaches out
// to outliers, and is cut to where most of its mass is.
func (g grid) span(a axis) axis {
	first, last := 0, len(g.nodes)-1
	if g.nodes[last]-g.nodes[first] <= 1.01*g.step*float64(last) {
		return a.over(g.nodes[first], g.nodes[last], 0)
	}
	sums := floats.CumSum(make([]float64, len(g.mass)), g.mass)
	first, _ = slices.BinarySearch(sums, 5*rareShare*sums[last])
	last, _ = slices.BinarySearch(sums, (1-5*rareShare)*sums[last])
	return a.over(g.nodes[first], g.nodes[last], 0.1)
}

// nearest returns the node nearest to x, and whether it is within a step.
func (g grid) nearest(x float64) (node int, near bool) {
	node, _ = slices.BinarySearch(g.nodes, x)
	if node == len(g.nodes) || node > 0 && x-g.nodes[node-1] < g.nodes[node]-x {
		node--
	}
	return node, math.Abs(g.nodes[node]-x) <= g.step
}

// clusterColours are Paul Tol's muted set, which survives colour blindness.
var clusterColours = []color.RGBA{
	{0x33, 0x22, 0x88, 0xff}, {0xcc, 0x66, 0x77, 0xff}, {0x11, 0x77, 0x33, 0xff}, {0x88, 0xcc, 0xee, 0xff}, {0x88, 0x22, 0x55, 0xff},
	{0xdd, 0xcc, 0x77, 0xff}, {0x44, 0xaa, 0x99, 0xff}, {0xaa, 0x44, 0x99, 0xff}, {0x99, 0x99, 0x33, 0xff},
}

// Clusters plots points in the colours of their labels, which count from 0: one
// coordinate against the point's number, or the first two against each other.
func Clusters(points parzen.Points, labels []int, names []string) Figure {
	f := Figure{x: axis{name: "position", unit: "samples", whole: true}, y: coordinate(names, 0)}
	place := func(i int) point { return point{float64(i), points.Values[i]} }
	if points.Dim > 1 {
		f.x, f.y, f.round = f.y, coordinate(names, 1), isPlane(names)
		place = func(i int) point { return point{points.At(i)[0], points.At(i)[1]} }
	}
	f.series = make([]series, slices.Max(labels)+1)
	for _, i := range picked(points.Len()) {
		s := &f.series[labels[i]]
		s.colour, s.mark, s.points = clusterColours[labels[i]%len(clusterColours)], dots, append(s.points, place(i))
	}
	if points.Len() > mostDots {
		f.remark = fmt.Sprintf("%d of %d samples", mostDots, points.Len())
	}
	f = f.cropped()
	const mostLabelled = 64
	for i, s := range f.series {
		if len(s.points) > 0 && len(f.series) <= mostLabelled {
			f.labels = append(f.labels, label{f.central(s.points), strconv.Itoa(i)})
		}
	}
	return f
}

// picked returns the numbers below n, or one at random from each of mostDots
// stretches of them. They are the same on every call.
func picked(n int) []int {
	picks, random := make([]int, min(n, mostDots)), rand.New(rand.NewPCG(1, 1))
	for i := range picks {
		from, to := int(int64(i)*int64(n)/int64(len(picks))), int(int64(i+1)*int64(n)/int64(len(picks)))
		picks[i] = from + random.IntN(to-from)
	}
	return picks
}

// cropped returns a scatter plot with ranges that leave out far outliers.
func (f Figure) cropped() Figure {
	var xs, ys []float64
	for _, s := range f.series {
		for _, p := range s.points {
			xs, ys = append(xs, p.x), append(ys, p.y)
		}
	}
	crop := func(a axis, v []float64) axis {
		low, high := quantile(v, 2*rareShare), quantile(v, 1-2*rareShare)
		return a.over(max(v[0], low-(high-low)), min(v[len(v)-1], high+(high-low)), 0.04)
	}
	f.x, f.y = crop(f.x, xs), crop(f.y, ys)
	return f
}

// central returns the point that is nearest to the mean. The mean itself may lie
// in another cluster, as that of a ring does.
func (f Figure) central(points []point) point {
	var mean point
	for _, p := range points {
		mean.x, mean.y = mean.x+p.x/float64(len(points)), mean.y+p.y/float64(len(points))
	}
	distance := func(p point) float64 {
		return math.Hypot((p.x-mean.x)/(f.x.max-f.x.min), (p.y-mean.y)/(f.y.max-f.y.min))
	}
	return slices.MinFunc(points, func(a, b point) int { return cmp.Compare(distance(a), distance(b)) })
}
