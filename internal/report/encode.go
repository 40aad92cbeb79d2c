//go:build !noplot

package report

import (
	"bufio"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Available says whether this build can draw.
const Available = true

// dotsPerInch makes two pixels of a point.
const dotsPerInch = 144

// encode draws figures of one size, two to a row.
func encode(w io.Writer, encoding Encoding, each size, figures ...Figure) error {
	tiles := draw.Tiles{Cols: min(len(figures), 2), Rows: (len(figures) + 1) / 2}
	width, height := vg.Length(each.width*float64(tiles.Cols)), vg.Length(each.height*float64(tiles.Rows))
	drawOn := func(canvas vg.CanvasSizer) {
		whole := draw.New(canvas)
		fill(whole, paperColour, whole.Rectangle)
		for i, f := range figures {
			drawFigure(draw.Crop(tiles.At(whole, i%2, i/2), margin, -margin, margin, -margin), f.fitted())
		}
	}
	if encoding == SVG {
		canvas := &svgCanvas{Canvas: vgsvg.New(width, height)}
		drawOn(canvas)
		return canvas.write(w)
	}
	canvas := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))
	drawOn(canvas)
	var encoder png.Encoder
	if slices.ContainsFunc(figures, func(f Figure) bool { return f.raster != nil }) {
		encoder.CompressionLevel = png.BestSpeed // A longer search finds little to save in noise.
	}
	return encoder.Encode(w, paletted(canvas.Image()))
}

// An svgCanvas holds each text to the width that the layout gave it, so that
// nothing overlaps in a viewer that has other fonts.
type svgCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length
}

// FillString implements vg.Canvas.
func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.widths = append(c.widths, face.Width(text))
	c.Canvas.FillString(face, at, text)
}

// svgFixes name fonts to fall back on, and make images fill their rectangles.
var svgFixes = strings.NewReplacer(
	"Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal", "Liberation Sans,Arial,sans-serif",
	`xlink:href="data:image/jpg`, `preserveAspectRatio="none" xlink:href="data:image/png`)

func (c *svgCanvas) write(dst io.Writer) error {
	var svg strings.Builder
	_, _ = c.WriteTo(&svg) // A strings.Builder cannot fail.
	w, rest := bufio.NewWriter(dst), svgFixes.Replace(svg.String())
	for _, width := range c.widths {
		var before string
		before, rest, _ = strings.Cut(rest, "<text ")
		fmt.Fprintf(w, `%s<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, before, width)
	}
	fmt.Fprint(w, rest)
	return w.Flush()
}

// paletted returns a picture in the commonest of its colours at four bits a
// primary. A plot looks the same, in a quarter of the bytes.
func paletted(picture image.Image) *image.Paletted {
	src := picture.(image.RGBA64Image) // as every standard image is; its At would allocate for each pixel
	type bin struct{ n, r, g, b int }
	bins, bounds := make([]bin, 1<<12), src.Bounds()
	keys := make([]uint16, 0, bounds.Dx()*bounds.Dy())
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			pixel := src.RGBA64At(x, y)
			r, g, b := pixel.R, pixel.G, pixel.B
			key := r>>12<<8 | g>>12<<4 | b>>12
			sum := bins[key]
			keys, bins[key] = append(keys, key), bin{sum.n + 1, sum.r + int(r>>8), sum.g + int(g>>8), sum.b + int(b>>8)}
		}
	}
	mean := func(b bin) color.RGBA {
		n := max(b.n, 1)
		return color.RGBA{uint8((b.r + n/2) / n), uint8((b.g + n/2) / n), uint8((b.b + n/2) / n), 0xff}
	}
	dst := image.NewPaletted(bounds, nil)
	for _, b := range slices.SortedStableFunc(slices.Values(bins), func(a, b bin) int { return cmp.Compare(b.n, a.n) })[:256] {
		dst.Palette = append(dst.Palette, mean(b))
	}
	index := make([]uint8, len(bins))
	for key, b := range bins {
		index[key] = uint8(dst.Palette.Index(mean(b)))
	}
	for i, key := range keys {
		dst.Pix[i] = index[key]
	}
	return dst
}
