//go:build !noasm && (amd64 || arm64 || arm)

package vec

// The filters take any lengths from one sample up. The rest take a positive
// multiple of eight values.

//go:noescape
func filterRealSIMD(dst, x, taps []float32)

//go:noescape
func filterIQSIMD(dst, x, taps []float32)

//go:noescape
func normalizeSIMD(dst, x []float32, even, odd, gain float32) (peak uint32)

//go:noescape
func momentsSIMD(m *moments, x []float32)

//go:noescape
func mixSIMD(dst, x []float32, a, b float32)

//go:noescape
func multiplySIMD(dst, a, b []float32)

//go:noescape
func dotSIMD(a, b []float32) float32
