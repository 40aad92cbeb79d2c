//go:build noasm || !(amd64 || arm64 || arm)

package vec

func quantizeSIMD(levels, e, y []float32, g *Grid, perSpacing float32) {
	quantize(levels, e, y, g, perSpacing)
}

func trackSIMD(value, slope, sum, g []float32, k *Gains) { track(value, slope, sum, g, k) }
