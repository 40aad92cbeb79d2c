//go:build !noasm && (amd64 || arm64 || arm)

package vec

// gaussSumSIMD is [GaussSum] for a positive multiple of gaussStep weights.
//
//go:noescape
func gaussSumSIMD(x [][]float32, at, lag int, weights []float32, scale float32) float32

// gaussConstants is read by the assembly, by position.
//
//nolint:unused // The linter does not read assembly.
var gaussConstants = [...]float32{
	0x1p-60, // where t starts, so that the square of a tiny difference is not a slow denormal
	64,      // the largest t, which keeps 2^-t and its product with a weight normal
	3 << 22, // adding this rounds a float32 to an integer, left in its low bits

	// The minimax polynomial for 2^f on [-1/2, 1/2] that is exact at 0, from f^5
	// down. Its relative error is 9.2e-8.
	0.00132647355, 0.00967151765, 0.0555073395, 0.240222424, 0.693147004, 1,
}
