package vec

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// banded returns n random values between bands of NaN, which spoil any result
// that reads past the ends, and a check that nothing was written there.
func banded(t *testing.T, rng *rand.Rand, n int) (x []float32, intact func()) {
	const band = 80
	all := slices.Repeat([]float32{float32(math.NaN())}, n+2*band)
	x = all[band : band+n : band+n]
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	return x, func() {
		outside := slices.Concat(all[:band], all[band+n:])
		require.False(t, slices.ContainsFunc(outside, func(v float32) bool { return !math.IsNaN(float64(v)) }))
	}
}

func testFilter[T Sample](t *testing.T, filter func(dst, x, taps []float32)) {
	rng, w := rand.New(rand.NewPCG(1, 2)), Width[T]()
	for _, m := range []int{1, 2, 5, 32, 35} {
		for _, n := range []int{1, 2, 3, 4, 7, 8, 15, 16, 31, 33, 64, 107, 171} {
			dst, intact := banded(t, rng, w*n)
			x, _ := banded(t, rng, w*(n+m-1))
			taps, _ := banded(t, rng, w*m)
			filter(dst, x, taps)
			intact()
			alone := make([]float32, w)
			for i, got := range Samples[T](dst) {
				var want complex128
				for j, tap := range Samples[T](taps) {
					want += Complex(tap) * Complex(Samples[T](x)[i+j])
				}
				require.Less(t, cmplx.Abs(want-Complex(got)), 1e-4, "output %d of %d, %d taps", i, n, m)
				filter(alone, x[w*i:w*(i+m)], taps)
				require.Equal(t, got, Samples[T](alone)[0], "an output must not depend on its tile")
			}
		}
	}
}

func viaFilter[T Sample](dst, x, taps []float32) {
	Filter(Samples[T](dst), Samples[T](x), Samples[T](taps))
}

func TestFilterMatchesTheSum(t *testing.T) {
	t.Run("real", func(t *testing.T) { testFilter[float32](t, viaFilter[float32]) })
	t.Run("real twin", func(t *testing.T) { testFilter[float32](t, filterReal) })
	t.Run("iq", func(t *testing.T) { testFilter[complex64](t, viaFilter[complex64]) })
	t.Run("iq twin", func(t *testing.T) { testFilter[complex64](t, filterIQ) })
}

func TestFilterRefusesAShortInput(t *testing.T) {
	x := make([]float32, 100)
	assert.Panics(t, func() { Filter(make([]float32, 8), x[:10], make([]float32, 4)) })
}

// The lengths below one vector run the twins alone; the others run both.
func testElementwise[T Sample](t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	offset := From[T](complex(0.5, -2))
	for n := 1; n < 80; n++ {
		in, _ := banded(t, rng, Width[T]()*n)
		out, intact := banded(t, rng, len(in))
		x, dst := Samples[T](in), Samples[T](out)

		var sum complex128
		var energy, square float64
		for _, v := range x {
			z := Complex(v)
			sum, energy = sum+z, energy+real(z*cmplx.Conj(z))
			square = max(square, real(z)*real(z), imag(z)*imag(z))
		}
		gotSum, gotEnergy, gotSquare := Moments(x)
		assert.Less(t, cmplx.Abs(sum-gotSum), 1e-4)
		assert.InDelta(t, energy, gotEnergy, 1e-4)
		assert.InDelta(t, energy, Dot(x, x), 1e-4)
		assert.InDelta(t, square, gotSquare, 1e-5)

		peak := Normalize(dst, x, offset, 4)
		assert.InDelta(t, max(slices.Max(out), -slices.Min(out)), peak, 0)
		Mix(dst, 0.25, x, -3)
		for i, v := range x {
			assert.Less(t, cmplx.Abs(Complex(dst[i])+Complex(offset)+2*Complex(v)), 1e-5)
		}
		Multiply(out, in, in)
		for i, v := range in {
			assert.InDelta(t, v*v, out[i], 0)
		}
		Conjugate(dst, x)
		Scale(dst, 2)
		assert.Equal(t, 2*cmplx.Conj(Complex(x[n-1])), Complex(dst[n-1]))

		in[rng.IntN(len(in))] = float32(math.NaN())
		assert.True(t, math.IsNaN(float64(Normalize(dst, x, offset, 4))))
		intact()
	}
}

func TestElementwiseLoopsMatchTheirSums(t *testing.T) {
	t.Run("real", testElementwise[float32])
	t.Run("iq", testElementwise[complex64])
}

// A processor may take denormals for 0, but not only in some of a call's places.
func TestDenormalsAreTreatedAlikeWhereverTheyAre(t *testing.T) {
	const n, denormal = 43, 1e-40 // a whole tile, a narrow one and a tail
	x, dst := slices.Repeat([]float32{denormal}, 2*n), make([]float32, 2*n)
	for name, run := range map[string]func() []float32{
		"normalize":   func() []float32 { Normalize(dst[:n], x[:n], 0, 1e30); return dst[:n] },
		"real filter": func() []float32 { Filter(dst[:n], x, []float32{1e30}); return dst[:n] },
		"I/Q filter":  func() []float32 { viaFilter[complex64](dst, x, []float32{1e30, 0}); return dst },
	} {
		want := float32(1e30) * x[0]
		if flushesDenormals() {
			want = 0
		}
		got := run()
		assert.Equal(t, slices.Repeat([]float32{want}, len(got)), got, name)
	}
}

func BenchmarkFilter(b *testing.B) {
	dst, x, taps := make([]float32, 512), make([]float32, 576), make([]float32, 64)
	for name, filter := range map[string]func(){
		"real":      func() { viaFilter[float32](dst[:256], x, taps[:32]) },
		"real twin": func() { filterReal(dst[:256], x, taps[:32]) },
		"iq":        func() { viaFilter[complex64](dst, x, taps) },
		"iq twin":   func() { filterIQ(dst, x, taps) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				filter()
			}
		})
	}
}
