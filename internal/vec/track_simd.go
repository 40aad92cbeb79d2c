//go:build !noasm && (amd64 || arm64 || arm)

package vec

// Both take a positive multiple of eight values.

//go:noescape
func quantizeSIMD(levels, e, y []float32, grid *Grid, perSpacing float32)

//go:noescape
func trackSIMD(value, slope, sum, corrections []float32, k *Gains)
