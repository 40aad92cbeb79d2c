//go:build unix

package measure_test

import (
	"fmt"
	"strconv"

	"github.com/deconv/deconv/bench/internal/measure"
)

func ExampleMust() {
	fmt.Println(measure.Must(strconv.Atoi("32")))
	// Output: 32
}
