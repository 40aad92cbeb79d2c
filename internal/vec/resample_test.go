package vec

import (
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func testResample[T Sample](t *testing.T) {
	const rows, outputs, at, step = 5, 23, 0x1_3456_789a, 0x2_9e37_79b9
	rng, w := rand.New(rand.NewPCG(1, 2)), Width[T]()
	versions := map[string]func(dst, x, bank []float32, rowLen int){
		"chosen": func(dst, x, bank []float32, rowLen int) {
			Resample(Samples[T](dst), Samples[T](x), bank, rowLen, at, step)
		},
		"twin": func(dst, x, bank []float32, rowLen int) { resample(dst, x, bank, rowLen, rows, w, at, step) },
	}
	for name, version := range versions {
		for _, rowLen := range []int{8, 24, 96} {
			dst, intact := banded(t, rng, w*outputs)
			x, _ := banded(t, rng, w*((at+(outputs-1)*step)>>32)+rowLen)
			bank, _ := banded(t, rng, rows*rowLen)
			for i := range bank {
				bank[i] = bank[i/w*w]
			}
			version(dst, x, bank, rowLen)
			intact()
			for n, got := range Samples[T](dst) {
				position := (at + float64(n)*step) / (1 << 32)
				window := Samples[T](x)[int(position):]
				row := bank[int(position*rows)%rows*rowLen:]
				want := Complex(window[0])
				for j := range rowLen / w {
					want += complex(float64(row[j*w]), 0) * Complex(window[j]-window[0])
				}
				require.Less(t, cmplx.Abs(want-Complex(got)), 1e-4, "%s: output %d, rows of %d", name, n, rowLen)
			}

			version(dst, slices.Repeat([]float32{0.1}, len(x)), bank, rowLen)
			require.Equal(t, slices.Repeat([]float32{0.1}, len(dst)), dst, name)
		}
	}
}

func TestResampleMatchesTheSum(t *testing.T) {
	t.Run("real", testResample[float32])
	t.Run("iq", testResample[complex64])
}
