//go:build noasm || !(amd64 || arm64 || arm)

package vec

func bellSIMD(dst, i, q []Lanes, b *Bell, floor float32)            { bell(dst, i, q, b, floor) }
func correlateLanesSIMD(dst *[LagCount]float32, weights, x []Lanes) { correlateLanes(dst, weights, x) }

func recurseSIMD(_, _, _ *Lanes, _ []Edge, _, _, _, _ int, _ float32) {
	panic("vec: there is no assembly for this processor")
}
