package report

import (
	"math"
	"slices"
)

// Bars returns a histogram of x from -reach to reach as rows of text, the top
// row first. Its tallest column fills the height.
func Bars(x []float32, reach float64, width, height int) []string {
	counts := make([]int, width)
	for _, v := range x {
		if bin := (float64(v) + reach) / (2 * reach) * float64(width); bin >= 0 && bin < float64(width) {
			counts[int(bin)]++
		}
	}
	eighths := []rune(" ▁▂▃▄▅▆▇█")
	scale := float64(8*height) / float64(max(slices.Max(counts), 1))
	rows, row := make([]string, height), make([]rune, width)
	for y := range rows {
		for i, n := range counts {
			filled := int(math.Round(float64(n)*scale)) - 8*(height-1-y)
			row[i] = eighths[min(max(filled, 0), 8)]
		}
		rows[y] = string(row)
	}
	return rows
}
