//go:build noasm || !(amd64 || arm64 || arm)

package vec

func gaussSumSIMD(x [][]float32, at, lag int, weights []float32, scale float32) float32 {
	return float32(gaussSumGo(x, at, lag, weights, scale))
}
