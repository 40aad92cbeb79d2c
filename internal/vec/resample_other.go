//go:build noasm || !(amd64 || arm64 || arm)

package vec

func resampleSIMD(dst, x, bank []float32, rowLen, rows, width int, at, step uint64) {
	resample(dst, x, bank, rowLen, rows, width, at, step)
}
