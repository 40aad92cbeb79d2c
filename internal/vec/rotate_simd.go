//go:build !noasm && (amd64 || arm64 || arm)

package vec

// rotateSIMD takes a positive multiple of eight samples.
//
//go:noescape
func rotateSIMD(dst, x, table []complex64, cos, sin float32)
