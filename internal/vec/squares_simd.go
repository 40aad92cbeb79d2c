//go:build !noasm && (amd64 || arm64 || arm)

package vec

// squaresSumSIMD takes a positive multiple of gaussStep pairs.
//
//go:noescape
func squaresSumSIMD(i, i0, q, q0 []float32, slope float32) float32
