//go:build !noasm && (amd64 || arm64 || arm)

package vec

// fromBytesSIMD takes a positive multiple of eight bytes.
//
//go:noescape
func fromBytesSIMD(dst []float32, src []byte, zero, scale float32, flip byte)
