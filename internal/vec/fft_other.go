//go:build noasm || !(amd64 || arm64 || arm)

package vec

func butterfliesSIMD(x []complex64, span int, w1, w2, w3 []complex64) {
	butterflies(x, span, w1, w2, w3)
}

func lastButterfliesSIMD(x, w1, w2, w3 []complex64) { butterflies(x, 1, w1, w2, w3) }
func productSIMD(dst, a, b []complex64)             { product(dst, a, b) }

func addCrossSpectrumSIMD(dst, a, b []complex64, weight float32) {
	addCrossSpectrum(dst, a, b, weight)
}
