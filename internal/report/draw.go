//go:build !noplot

package report

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lengths, in points.
const (
	textSize     = 12
	tickSize     = 11
	margin       = 6
	headerHeight = 20
	swatchWidth  = 14
	dotRadius    = 1.6
)

var (
	gridColour = color.RGBA{0xe6, 0xe8, 0xeb, 0xff}
	bandColour = color.RGBA{0xd9, 0xf0, 0xdf, 0xff}
)

func style(size vg.Length, colour color.Color, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: colour, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
	}
}

func fill(c draw.Canvas, colour color.Color, r vg.Rectangle) {
	c.SetColor(colour)
	c.Fill(r.Path())
}

// shortened returns as much of s as fits a width, on one line.
func shortened(s string, sty text.Style, width vg.Length) string {
	runes := []rune(strings.Join(strings.Fields(s), " "))
	runes = runes[:min(len(runes), 200)]
	for s = string(runes); sty.Width(s) > width && len(runes) > 0; s = string(runes) + "…" {
		runes = runes[:len(runes)-1]
	}
	return s
}

// fitted returns f with each axis that has no range set to that of the series.
func (f Figure) fitted() Figure {
	low, high := point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}
	margin := 0.0 // of x: a line may end at the edge, but a dot would be cut
	for _, s := range f.series {
		for _, p := range s.points {
			low, high = point{min(low.x, p.x), min(low.y, p.y)}, point{max(high.x, p.x), max(high.y, p.y)}
		}
		if s.mark == stems {
			low.y, high.y = min(low.y, 0), max(high.y, 0)
		}
		if s.mark == stems || s.mark == dots {
			margin = 0.03
		}
	}
	if f.x.min == f.x.max {
		f.x = f.x.over(low.x, high.x, margin)
	}
	if f.y.min == f.y.max {
		f.y = f.y.over(low.y, high.y, 0.05)
	}
	return f
}

func drawFigure(c draw.Canvas, f Figure) {
	drawHeader(c, f)
	c.Max.Y -= headerHeight
	if f.absent != "" {
		c.FillText(style(textSize, greyColour, text.XCenter, text.YCenter), c.Center(), f.absent)
		return
	}
	p := plot.New()
	p.BackgroundColor = nil
	setAxes := func() {
		setAxis(&p.X, f.x, 8, c.Size().X)
		setAxis(&p.Y, f.y, 7, c.Size().Y)
	}
	setAxes()
	if f.round {
		area := p.DataCanvas(c).Size()
		extra := max((f.y.max-f.y.min)*float64(area.X/area.Y)-(f.x.max-f.x.min), 0) / 2
		f.x.min, f.x.max = f.x.min-extra, f.x.max+extra
		setAxes()
	}
	p.Add(layers{f})
	p.Draw(c)
}

// drawHeader puts the legend beside the title, where it can hide no data.
func drawHeader(c draw.Canvas, f Figure) {
	at := vg.Point{X: c.Max.X, Y: c.Max.Y - textSize}
	entry := func(name string, colour color.Color) {
		sty := style(tickSize, colour, text.XRight, text.YBottom)
		c.FillText(sty, at, name)
		at.X -= sty.Width(name) + margin/2
	}
	if f.remark != "" {
		entry(f.remark, greyColour)
		at.X -= margin
	}
	for _, s := range slices.Backward(f.series) {
		if s.name != "" {
			entry(s.name, inkColour)
			c.StrokeLine2(s.lineStyle(2), at.X-swatchWidth, at.Y+tickSize/2, at.X, at.Y+tickSize/2)
			at.X -= swatchWidth + 2*margin
		}
	}
	sty := style(textSize+1, inkColour, text.XLeft, text.YBottom)
	c.FillText(sty, vg.Point{X: c.Min.X, Y: at.Y}, shortened(f.Title, sty, at.X-c.Min.X))
}

func setAxis(dst *plot.Axis, a axis, mostTicks int, length vg.Length) {
	label, ticks := a.marks(mostTicks)
	var marks plot.ConstantTicks
	for _, t := range ticks {
		marks = append(marks, plot.Tick{Value: t.value, Label: t.text})
	}
	dst.Min, dst.Max, dst.Padding, dst.Color = a.min, a.max, 0, greyColour
	dst.Label.TextStyle = style(textSize, inkColour, text.XCenter, text.YBottom)
	dst.Label.Text, dst.Label.Padding = shortened(label, dst.Label.TextStyle, 0.9*length), margin/2
	dst.Tick.Label = style(tickSize, inkColour, dst.Tick.Label.XAlign, dst.Tick.Label.YAlign)
	dst.Tick.Marker, dst.Tick.Length, dst.Tick.Color = marks, 3, greyColour
}

func (s series) lineStyle(width vg.Length) draw.LineStyle {
	sty := draw.LineStyle{Color: s.colour, Width: width}
	if s.mark == dashes {
		sty.Dashes = []vg.Length{4, 3}
	}
	return sty
}

// layers draws what lies between a figure's axes.
type layers struct{ Figure }

// Plot implements plot.Plotter.
func (f layers) Plot(c draw.Canvas, p *plot.Plot) {
	// Whatever lies far outside is brought near, where clipping it is exact.
	place := func(v point) vg.Point {
		return vg.Point{X: c.X(min(max(p.X.Norm(v.x), -10), 10)), Y: c.Y(min(max(p.Y.Norm(v.y), -10), 10))}
	}
	for _, b := range f.bands {
		fill(c, bandColour, vg.Rectangle{Min: place(point{b.from, f.y.min}), Max: place(point{b.to, f.y.max})})
	}
	grid := draw.LineStyle{Color: gridColour, Width: 0.5}
	for _, t := range p.X.Tick.Marker.Ticks(0, 0) {
		x := c.X(p.X.Norm(t.Value))
		c.StrokeLine2(grid, x, c.Min.Y, x, c.Max.Y)
	}
	for _, t := range p.Y.Tick.Marker.Ticks(0, 0) {
		y := c.Y(p.Y.Norm(t.Value))
		c.StrokeLine2(grid, c.Min.X, y, c.Max.X, y)
	}
	if r := f.raster; r != nil {
		c.DrawImage(vg.Rectangle{Min: place(r.min), Max: place(r.max)}, r.Image)
	}
	for _, s := range f.series {
		drawSeries(c, s, place)
	}
	for _, l := range f.labels {
		sty := style(tickSize, inkColour, text.XLeft, text.YBottom)
		size, at := sty.Rectangle(l.text).Size(), place(l.at).Add(vg.Point{X: 4, Y: 2})
		at.X, at.Y = min(at.X, c.Max.X-size.X), min(at.Y, c.Max.Y-size.Y)
		fill(c, color.NRGBA{0xff, 0xff, 0xff, 0xe0}, vg.Rectangle{Min: at, Max: at.Add(size)})
		c.FillText(sty, at, l.text)
	}
}

func drawSeries(c draw.Canvas, s series, place func(point) vg.Point) {
	if s.mark == line || s.mark == dashes {
		var path []vg.Point
		for _, v := range thinned(s.points, int(c.Size().X)) {
			path = append(path, place(v))
		}
		c.StrokeLines(s.lineStyle(1), c.ClipLinesXY(path)...)
		return
	}
	// One path for all the marks keeps an SVG small.
	var stalks, heads vg.Path
	for _, v := range s.points {
		at := place(v)
		if s.mark == stems {
			stalks.Move(place(point{v.x, 0}))
			stalks.Line(at)
		}
		if crowded := s.mark == stems && len(s.points) > 100; c.Contains(at) && !crowded {
			heads.Move(at.Add(vg.Point{X: dotRadius}))
			heads.Arc(at, dotRadius, 0, 2*math.Pi)
			heads.Close()
		}
	}
	c.SetLineStyle(s.lineStyle(1))
	if len(stalks) > 0 {
		c.Stroke(stalks)
	}
	if len(heads) > 0 {
		c.Fill(heads)
	}
}
