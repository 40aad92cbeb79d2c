package vec_test

import (
	"fmt"

	"github.com/deconv/deconv/internal/vec"
)

func ExampleFilter() {
	differences := make([]float32, 3)
	vec.Filter(differences, []float32{1, 4, 9, 16}, []float32{-1, 1})
	fmt.Println(differences)
	// Output: [3 5 7]
}
