package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/pipeline"
)

// writeTable writes the quality of each output's symbols before and after, if any were named.
func writeTable(w io.Writer, outputs []pipeline.Output) {
	if !slices.ContainsFunc(outputs, pipeline.Output.Named) {
		return
	}
	hasEyes := slices.ContainsFunc(outputs, func(o pipeline.Output) bool { return o.Symbols.Alphabet.Eyes() > 0 })
	row := func(tag string, cells ...string) {
		if !hasEyes {
			cells = cells[:len(cells)-1]
		}
		fmt.Fprintf(w, "<tr><th>%s</th>", escape(cells[0]))
		for _, cell := range cells[1:] {
			fmt.Fprintf(w, "<%s>%s</%[1]s>", tag, escape(cell))
		}
		fmt.Fprint(w, "</tr>\n")
	}
	figures := func(name string, q constellation.Quality, a constellation.Alphabet) {
		var eyes []string
		for _, eye := range q.Eyes[:a.Eyes()] {
			eyes = append(eyes, fmt.Sprintf("%.0f\u00a0%%", 100*eye))
		}
		row("td", name, fmt.Sprintf("%.1f\u00a0dB", q.SNR), fmt.Sprintf("%.1f\u00a0%%", 100*q.EVM()), strings.Join(eyes, ", "))
	}
	fmt.Fprint(w, "<table>\n")
	for i, o := range outputs {
		if !o.Named() {
			continue
		}
		a := o.Symbols.Alphabet
		name := a.String()
		if o.Symbols.Assumed {
			name += ", assumed"
		}
		if len(outputs) > 1 {
			name = fmt.Sprintf("Output %d: %s", i, name)
		}
		row("th", name, "SNR", "EVM", "Eye openings")
		if o.HasBefore {
			figures("Before", o.Before, a)
		}
		figures("After", o.Symbols.Quality, a)
	}
	fmt.Fprint(w, "</table>\n")
}
