//go:build noasm || !(amd64 || arm64 || arm)

package vec

func fromBytesSIMD(dst []float32, src []byte, zero, scale float32, flip byte) {
	fromBytes(dst, src, zero, scale, flip)
}
