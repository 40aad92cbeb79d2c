//go:build noasm || !(amd64 || arm64 || arm)

package vec

func rotateSIMD(dst, x, table []complex64, cos, sin float32) { rotate(dst, x, table, cos, sin) }
