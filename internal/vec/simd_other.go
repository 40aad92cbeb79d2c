//go:build noasm || !(amd64 || arm64 || arm)

package vec

// With no assembly, its names stand for the plain Go twins.

func filterRealSIMD(dst, x, taps []float32)  { filterReal(dst, x, taps) }
func filterIQSIMD(dst, x, taps []float32)    { filterIQ(dst, x, taps) }
func momentsSIMD(m *moments, x []float32)    { m.add(x) }
func mixSIMD(dst, x []float32, a, b float32) { mix(dst, x, a, b) }
func multiplySIMD(dst, a, b []float32)       { multiply(dst, a, b) }
func dotSIMD(a, b []float32) float32         { return dot(a, b) }

func normalizeSIMD(dst, x []float32, even, odd, gain float32) uint32 {
	return normalize(dst, x, even, odd, gain)
}
