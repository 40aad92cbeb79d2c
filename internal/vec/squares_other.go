//go:build noasm || !(amd64 || arm64 || arm)

package vec

func squaresSumSIMD(i, i0, q, q0 []float32, slope float32) float32 {
	return squaresSum(i, i0, q, q0, slope)
}
