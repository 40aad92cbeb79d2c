//go:build !noasm

package vec

import "golang.org/x/sys/cpu"

// simd reports whether the assembly can run on this processor. ARMv6 has no NEON,
// and nor have a few of ARMv7.
var simd = cpu.ARM.HasNEON
