//go:build !noasm

package vec

// simd reports whether the assembly can run: NEON is part of every arm64.
const simd = true
