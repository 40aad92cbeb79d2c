package vec

// A Grid is a set of evenly spaced levels. It is laid out as the assembly expects.
type Grid struct {
	Offset  float32 // of their middle
	Spacing float32
	Top     float32 // half of one less than their number
	Limit   float32 // of an error
}

// Quantize takes the grid's offset off y, in place, and sets levels to the nearest
// level and e to the limited distance from it. No result depends on its place in the call.
func Quantize(levels, e, y []float32, g *Grid) {
	levels, e = levels[:len(y):len(levels)], e[:len(y):len(e)]
	n, perSpacing := vectors(len(y)), 1/g.Spacing
	if n > 0 {
		quantizeSIMD(levels[:n], e[:n], y[:n], g, perSpacing)
	}
	if n < len(y) {
		quantize(levels[n:], e[n:], y[n:], g, perSpacing)
	}
}

func quantize(levels, e, y []float32, g *Grid, perSpacing float32) {
	levels, e = levels[:len(y)], e[:len(y)]
	for i, v := range y {
		y[i], levels[i], e[i] = quantizeOne(v, g, perSpacing)
	}
}

// QuantizeFedBack is [Quantize] inside the loop of [FeedBack]. levels begins with len(taps) earlier ones.
func QuantizeFedBack(levels, e, y, taps []float32, g *Grid) {
	decided, perSpacing := levels[len(taps):], 1/g.Spacing
	FeedBack(y, levels, taps, func(n int) {
		y[n], decided[n], e[n] = quantizeOne(y[n], g, perSpacing)
	})
}

func quantizeOne(y float32, g *Grid, perSpacing float32) (centred, level, e float32) {
	centred = y - g.Offset
	_, level = nearestLevel(centred, g.Top, g.Spacing, perSpacing)
	return centred, level, within(centred-level, -g.Limit, g.Limit)
}

// nearestLevel rounds as the assembly does: its conversions keep products from being fused.
func nearestLevel(v, top, spacing, perSpacing float32) (index int32, level float32) {
	// The upper limit is at the far side of the top level's cell, so that its branch is seldom taken.
	index = int32(within(float32(v*perSpacing)+(top+0.5), 0, 2*top+0.99))
	return index, float32((float32(index) - top) * spacing)
}

func within(v, lo, hi float32) float32 {
	if v > hi {
		return hi
	}
	if v > lo {
		return v
	}
	return lo
}

// Gains are those of [Track]. They are laid out as the assembly expects.
type Gains struct{ Keep, Slope, Value, Elapsed, Sum float32 }

// Track is one step of an alpha-beta filter on each value, for corrections g,
// which it also sums:
//
//	slope = Keep*slope + Slope*g
//	value += Value*g + Elapsed*slope
//	sum += Sum*g
func Track(value, slope, sum, g []float32, k *Gains) {
	value, slope, sum = value[:len(g):len(value)], slope[:len(g):len(slope)], sum[:len(g):len(sum)]
	n := vectors(len(g))
	if n > 0 {
		trackSIMD(value[:n], slope[:n], sum[:n], g[:n], k)
	}
	if n < len(g) {
		track(value[n:], slope[n:], sum[n:], g[n:], k)
	}
}

func track(value, slope, sum, g []float32, k *Gains) {
	value, slope, sum = value[:len(g)], slope[:len(g)], sum[:len(g)]
	for i, v := range g {
		slope[i] = k.Keep*slope[i] + k.Slope*v
		value[i] += k.Value*v + k.Elapsed*slope[i]
		sum[i] += k.Sum * v
	}
}
