//go:build !noasm && (amd64 || arm64 || arm)

package vec

// Both take a positive multiple of eight values in y, and a window of at least one sample.

//go:noescape
func measurePullsSIMD(pulls, sums, nearest, y, past []float32, width int, rate float32)

//go:noescape
func sharePullsSIMD(onY, onPast, pulls, weights []float32, width int)
