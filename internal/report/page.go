package report

import (
	"bufio"
	_ "embed" // for the style sheet
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/deconv/deconv/internal/fault"
)

//go:embed page.css
var styleSheet string

// pageStart has no html/template, whose reflection would keep every method of
// every package in the binary. The policy lets the page load and run nothing.
const pageStart = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>deconv: %[1]s</title>
<style>
%[2]s</style>
</head>
<body>
<h1>deconv: %[1]s</h1>
<p class="%[3]s">%[4]s</p>
`

// WritePage writes the run so far as one self-contained HTML page.
func (r *Recorder) WritePage(dst io.Writer, run Run) error { return r.writePage(dst, run, nil) }

// writePage puts some sections before its own.
func (r *Recorder) writePage(dst io.Writer, run Run, first []section) error {
	if run.Filter == nil || run.Filter.Len() == 0 || run.Filter.Decimation < 1 {
		return fault.New("report", "the run has no filter")
	}
	w, class := bufio.NewWriter(dst), "verdict"
	if run.Status.Locked() {
		class += " locked"
	}
	c := r.compare(run)
	fmt.Fprintf(w, pageStart, escape(run.Name), styleSheet, class, escape(run.Verdict))
	writeTable(w, run.Outputs)
	fmt.Fprintf(w, "<p>%s %s</p>\n", escape(strings.Join(run.Notes, " ")), escape(c.extent(r.now[inputs])))
	for _, s := range slices.Concat(run.Records.sections(run.Rate), run.Search.sections(run.SourceRate), first, r.sections(c, run)) {
		fmt.Fprintf(w, "<section>\n<h2>%s</h2>\n<p>%s</p>\n<div class=\"figures\">\n", escape(s.heading), escape(s.words))
		for _, f := range s.figures {
			if err := writeFigure(w, panelSize, f); err != nil {
				return err
			}
		}
		fmt.Fprint(w, "</div>\n</section>\n")
	}
	fmt.Fprint(w, "</body>\n</html>\n")
	return w.Flush()
}

// writeFigure writes a figure as an element of a page.
func writeFigure(w io.Writer, each size, f Figure) error {
	var svg strings.Builder
	if err := encode(&svg, SVG, each, f); err != nil {
		return err
	}
	_, element, _ := strings.Cut(svg.String(), "<svg ")
	_, err := fmt.Fprintf(w, `<svg role="img" aria-label="%s" %s`, escape(f.Title), element)
	return err
}

func escape(text string) string { return html.EscapeString(strings.ToValidUTF8(text, "\uFFFD")) }
