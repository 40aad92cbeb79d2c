//go:build !noasm

package vec

import "golang.org/x/sys/cpu"

// simd reports whether the assembly can run on this processor.
var simd = cpu.X86.HasAVX2 && cpu.X86.HasFMA
