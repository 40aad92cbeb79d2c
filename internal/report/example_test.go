package report_test

import (
	"fmt"

	"github.com/deconv/deconv/internal/report"
)

func ExampleBars() {
	for _, row := range report.Bars([]float32{-1, -1, -1, -1, 0, 1, 1, 1}, 1.25, 5, 2) {
		fmt.Printf("|%s|\n", row)
	}
	// Output:
	// |█   ▄|
	// |█ ▄ █|
}
