//go:build !noasm && (amd64 || arm64 || arm)

package vec

// Each of these takes one row or more.

//go:noescape
func bellSIMD(dst, i, q []Lanes, b *Bell, floor float32)

// recurseSIMD is given the rows at which it starts. It moves by step rows, which is 1 or -1.
//
//go:noescape
func recurseSIMD(states, weights, sums *Lanes, edges []Edge, fanIn, stride, steps, step int, floor float32)

//go:noescape
func correlateLanesSIMD(dst *[LagCount]float32, weights, x []Lanes)
