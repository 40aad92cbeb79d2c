//go:build noasm || !(amd64 || arm64 || arm)

package vec

// simd reports whether the assembly can run: this build has none.
const simd = false
