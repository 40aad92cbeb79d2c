package adapt

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deconv/deconv/internal/vec"
)

func testRegressor[T Sample](t *testing.T, l Layout) {
	r, b, f := NewRegressor[T](l), randomBlock[T](l, 1), Filter[T]{random[T](2, l.Len()), 3}
	want, y := make([]T, l.Outputs), make([]T, l.Outputs)
	for n := range want {
		for j, w := range f.W {
			want[n] += w * sampleAt(r, b, f.At, j, n)
		}
	}
	power := r.Apply(y, f, b)
	assert.Less(t, mismatch(want, y), 1e-12)
	assert.InEpsilon(t, vec.Dot(want, want)/float64(len(y)), power, 1e-5)

	e, gradient := random[T](3, l.Outputs), make([]T, l.Len())
	r.Correlate(gradient, e, b, f.At, 0)
	assert.Less(t, mismatch(slopes(f.W, 0.5, func() float64 {
		r.Apply(y, f, b)
		return vec.Dot(e, y)
	}), vec.Floats(gradient)), 1e-9)
}

func TestARegressorFiltersAndGivesTheGradientForTheTaps(t *testing.T) {
	for name, l := range layouts {
		t.Run(name, func(t *testing.T) {
			testRegressor[float32](t, l)
			testRegressor[complex64](t, l)
		})
	}
}

func TestABufferKeepsTheLatestBlocksInOrder(t *testing.T) {
	l := layouts["plain"]
	buffer := NewBuffer[float32](l, 3, 1, false)
	view := buffer.NewView()
	firsts := func(b *Buffer[float32]) (all []float32) {
		for i := range b.Len() {
			block, _ := b.Block(i)
			all = append(all, block.X[0])
		}
		return all
	}
	for i := range 5 {
		buffer.Push(Block[float32]{X: []float32{float32(i)}})
	}
	assert.Equal(t, []float32{2, 3, 4}, firsts(buffer))

	view.Share(buffer, 2)
	for i := 5; i < 9; i++ {
		buffer.Push(Block[float32]{X: []float32{float32(i)}})
	}
	assert.Equal(t, []float32{3, 4}, firsts(view))
	assert.Equal(t, []float32{7, 8}, firsts(buffer), "one block less, while the view holds one more than is spare")
	view.Keep(0)
	buffer.Push(Block[float32]{X: []float32{9}})
	assert.Equal(t, []float32{7, 8, 9}, firsts(buffer))
}
