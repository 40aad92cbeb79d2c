//go:build noasm || !(amd64 || arm64 || arm)

package vec

func measurePullsSIMD(pulls, sums, nearest, y, past []float32, width int, rate float32) {
	measurePulls(pulls, sums, nearest, y, past, width, rate)
}

func sharePullsSIMD(onY, onPast, pulls, weights []float32, width int) {
	sharePulls(onY, onPast, pulls, weights, width)
}
