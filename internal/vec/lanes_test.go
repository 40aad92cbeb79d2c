package vec

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// bandedPlane is [banded] for a plane.
func bandedPlane(t *testing.T, rng *rand.Rand, rows int) (plane []Lanes, intact func()) {
	x, intact := banded(t, rng, rows*LaneCount)
	return unsafe.Slice((*Lanes)(x), rows), intact
}

func TestBellIsAGaussianWithAFloor(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	b := Bell{I: 0.3, Q: -0.2, Scale: 2.5, Height: 0.25}
	twin := func(dst, i, q []Lanes) { bell(dst, i, q, &b, BellFloor) }
	for _, evaluate := range []func(dst, i, q []Lanes){b.Evaluate, twin} {
		for _, rows := range []int{1, 2, 37} {
			dst, intact := bandedPlane(t, rng, rows)
			i, _ := bandedPlane(t, rng, rows)
			q, _ := bandedPlane(t, rng, rows)
			i[0][3] = float32(math.NaN())
			evaluate(dst, i, q)
			intact()
			for n, got := range Flat(dst) {
				halvings := 6.25 * Power(complex128(complex(Flat(i)[n]-b.I, Flat(q)[n]-b.Q)))
				if n == 3 {
					halvings = BellFloor
				}
				require.InEpsilon(t, 0.25*math.Exp2(-min(halvings, BellFloor)), got, 1e-4)
			}
		}
	}
}

func TestRecursionMatchesItsTwinAndTheSum(t *testing.T) {
	const states, fanIn, steps, stride = 3, 2, 5, 6
	rng := rand.New(rand.NewPCG(1, 2))
	positive := func(rows int) ([]Lanes, func()) {
		plane, intact := bandedPlane(t, rng, rows)
		Multiply(Flat(plane), Flat(plane), Flat(plane))
		return plane, intact
	}
	edges := make([]Edge, states*fanIn)
	for i := range edges {
		edges[i] = Edge{State: int32(rng.IntN(states) * stride), Weight: int32(i * steps)}
	}
	for _, backward := range []bool{false, true} {
		weights, _ := positive(len(edges) * steps)
		got, intact := positive(states * stride)
		sums, sumsIntact := positive(steps)
		(&Recursion{Edges: edges, FanIn: fanIn, Stride: stride, Backward: backward}).Run(got, sums, weights)
		intact()
		sumsIntact()

		for at := range steps {
			from, to := at, at+1
			if backward {
				from, to = to, from
			}
			twin := append([]Lanes(nil), got...)
			total := recurse(twin, weights, edges, fanIn, stride, from, to, at)
			require.InEpsilonSlice(t, total[:], sums[at][:], 1e-5)
			require.InDeltaSlice(t, Flat(twin), Flat(got), 1e-5)
			var first float32
			for _, e := range edges[:fanIn] {
				first += got[int(e.State)+from][7] * weights[int(e.Weight)+at][7]
			}
			require.InDelta(t, first/sums[at][7], got[to][7], 1e-5)
		}
	}
}

func TestCorrelateLanesMatchesTheSum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, correlate := range []func(*[LagCount]float32, []Lanes, []Lanes){CorrelateLanes, correlateLanes} {
		for _, rows := range []int{1, 2, 37} {
			weights, _ := bandedPlane(t, rng, rows)
			x, _ := bandedPlane(t, rng, rows+LagCount-1)
			var got [LagCount]float32
			correlate(&got, weights, x)
			for lag, sum := range got {
				require.InDelta(t, dot(Flat(weights), Flat(x[lag:])), sum, 1e-4)
			}
		}
	}
}
