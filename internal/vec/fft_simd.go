//go:build !noasm && (amd64 || arm64 || arm)

package vec

// butterfliesSIMD takes a span that is a multiple of four.
//
//go:noescape
func butterfliesSIMD(x []complex64, span int, w1, w2, w3 []complex64)

// lastButterfliesSIMD is for a span of one, and a multiple of four blocks.
//
//go:noescape
func lastButterfliesSIMD(x, w1, w2, w3 []complex64)

// These two take a positive multiple of four samples.

//go:noescape
func productSIMD(dst, a, b []complex64)

//go:noescape
func addCrossSpectrumSIMD(dst, a, b []complex64, weight float32)
