package report

import (
	"math"
	"slices"
)

// A Chart is a [Figure] for a browser to draw. Its coordinates run from 0 to
// [ChartSpan] along each axis, and may pass either end.
type Chart struct {
	Title  string        `json:"title"`
	Absent string        `json:"absent"` // why there is nothing to draw
	Round  bool          `json:"round"`  // it must be drawn square
	X      ChartAxis     `json:"x"`
	Y      ChartAxis     `json:"y"`
	Series []ChartSeries `json:"series"`
}

// A ChartAxis is a label and ticks.
type ChartAxis struct {
	Label string      `json:"label"`
	Ticks []ChartTick `json:"ticks"`
}

// A ChartTick is a text at a coordinate.
type ChartTick struct {
	At   int    `json:"at"`
	Text string `json:"text"`
}

// A ChartSeries is runs of points. A line is broken between runs.
type ChartSeries struct {
	Name string  `json:"name"`
	Side string  `json:"side"` // "before", "after" or "other", which chooses the colour
	Mark string  `json:"mark"` // "line", "dots" or "traces"
	Runs [][]int `json:"runs"` // each x, y, x, y and so on
}

const (
	// ChartSpan is finer than the pixels of a panel.
	ChartSpan = 1000
	// chartColumns bounds the points of a line, and chartTicks those of an axis.
	chartColumns, chartTicks = 300, 5
	// An axis keeps its range while the data fill leastFill of it. When it does
	// change it takes spareRange more at each end, so that noise does not move it.
	leastFill, spareRange = 0.65, 0.06
)

// traces are lines that are laid faintly over each other, with a NaN between
// each and the next. Only a [Chart] has them.
const traces mark = -1

// A Charter turns successive figures into charts whose axes stay still. The zero
// value is ready to use.
type Charter struct{ shown map[string][2]axis }

// Charts returns a chart for each figure. A title names the same plot in each call.
func (c *Charter) Charts(figures ...Figure) []Chart {
	charts, shown := make([]Chart, len(figures)), map[string][2]axis{}
	for i, f := range figures {
		if f.absent == "" {
			old := c.shown[f.Title]
			f.x, f.y = f.spanned()
			f.y = f.y.steadied(old[1])
			if f.round {
				f.x = f.x.withSpanOf(f.y, old[0])
			}
			shown[f.Title] = [2]axis{f.x, f.y}
		}
		charts[i] = f.chart()
	}
	c.shown = shown
	return charts
}

// spanned returns the axes, with the range of the points on one that has none.
func (f Figure) spanned() (x, y axis) {
	low, high := point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}
	for _, s := range f.series {
		for _, p := range s.points {
			if !math.IsNaN(p.x + p.y) {
				low, high = point{min(low.x, p.x), min(low.y, p.y)}, point{max(high.x, p.x), max(high.y, p.y)}
			}
		}
	}
	x = f.x
	if !(x.min < x.max) {
		x = x.over(low.x, high.x, 0)
	}
	y = f.y
	if !(y.min < y.max) {
		y = y.over(low.y, high.y, 0)
	}
	return x, y
}

func (a axis) steadied(old axis) axis {
	if old.min <= a.min && a.max <= old.max && a.max-a.min >= leastFill*(old.max-old.min) {
		return a.over(old.min, old.max, 0)
	}
	return a.over(a.min, a.max, spareRange)
}

// withSpanOf returns a as long as other, and where old was if that is close.
func (a axis) withSpanOf(other, old axis) axis {
	half, middle := (other.max-other.min)/2, (a.min+a.max)/2
	if was := (old.min + old.max) / 2; math.Abs(was-middle) < 2*spareRange*half {
		middle = was
	}
	return a.over(middle-half, middle+half, 0)
}

func (f Figure) chart() Chart {
	c := Chart{Title: f.Title, Absent: f.absent, Round: f.round, Series: []ChartSeries{}}
	if f.absent != "" {
		return c
	}
	c.X, c.Y = f.x.chartAxis(), f.y.chartAxis()
	for _, s := range f.series {
		shown := ChartSeries{Name: s.name, Side: "other", Mark: "line", Runs: [][]int{}}
		switch s.colour {
		case beforeColour:
			shown.Side = beforeSide.name
		case afterColour:
			shown.Side = afterSide.name
		}
		switch s.mark {
		case dots:
			shown.Mark = "dots"
		case traces:
			shown.Mark = "traces"
		}
		for points := s.points; len(points) > 0; {
			end := slices.IndexFunc(points, func(p point) bool { return math.IsNaN(p.x + p.y) })
			if end < 0 {
				end = len(points)
			}
			if end > 0 {
				shown.Runs = append(shown.Runs, f.coordinates(points[:end], s.mark))
			}
			points = points[min(end+1, len(points)):]
		}
		c.Series = append(c.Series, shown)
	}
	return c
}

func (f Figure) coordinates(points []point, m mark) []int {
	if m != dots {
		points = thinned(points, chartColumns)
	}
	run := make([]int, 0, 2*len(points))
	for _, p := range points {
		run = append(run, f.x.coordinate(p.x), f.y.coordinate(p.y))
	}
	return run
}

func (a axis) coordinate(value float64) int {
	return int(math.Round(ChartSpan * min(max((value-a.min)/(a.max-a.min), -1), 2)))
}

func (a axis) chartAxis() ChartAxis {
	label, ticks := a.marks(chartTicks)
	c := ChartAxis{Label: label, Ticks: []ChartTick{}}
	for _, t := range ticks {
		c.Ticks = append(c.Ticks, ChartTick{a.coordinate(t.value), t.text})
	}
	return c
}
