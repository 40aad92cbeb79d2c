//go:build !noasm && (amd64 || arm64 || arm)

package vec

// resampleSIMD takes one output or more.
//
//go:noescape
func resampleSIMD(dst, x, bank []float32, rowLen, rows, width int, at, step uint64)
