package cli

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream/file"
)

// A printer prints a command's results: a table, a summary, or both.
type printer struct {
	cmd    *cobra.Command
	json   bool // --json was given
	tabled bool // a table has taken standard output
}

// addPrinter adds --json.
func addPrinter(cmd *cobra.Command) *printer {
	p := &printer{cmd: cmd}
	defer flagGroup(cmd, resultsGroup)()
	cmd.Flags().BoolVar(&p.json, "json", false, "print a summary as JSON")
	return p
}

// summary prints the value as one line of JSON with --json, and the words
// otherwise. It goes to standard output unless a table or -o - has taken that.
func (p *printer) summary(value any, words string) error {
	w := p.cmd.OutOrStdout()
	if o := p.cmd.Flags().Lookup("output"); p.tabled || o != nil && isStdout(p.cmd, o.Value.String()) {
		w = p.cmd.ErrOrStderr()
	}
	var err error
	if p.json {
		err = json.NewEncoder(w).Encode(value)
	} else {
		_, err = fmt.Fprintln(w, printable(strings.TrimRight(words, "\n")))
	}
	if readerIsGone(err) { // The work is done, whether or not anyone reads of it.
		return nil
	}
	return err
}

// A table is CSV on standard output. Nothing is sure to appear until flush.
type table struct {
	w     *csv.Writer
	cells []string
}

// table starts a table with the given header. With --json it prints nothing.
func (p *printer) table(header ...string) *table {
	if p.json {
		return &table{}
	}
	p.tabled = true
	t := &table{w: csv.NewWriter(p.cmd.OutOrStdout())}
	for _, name := range header {
		t.cells = append(t.cells, file.TextCell(name))
	}
	_ = t.w.Write(t.cells) // flush reports a failure.
	return t
}

// row adds a row. A value that came from a float32 is printed as one.
func (t *table) row(values ...float64) { t.labelledRow(nil, values...) }

// labelledRow adds a row that starts with some cells of text.
func (t *table) labelledRow(labels []string, values ...float64) {
	if t.w == nil {
		return
	}
	t.cells = t.cells[:0]
	for _, label := range labels {
		t.cells = append(t.cells, file.TextCell(printable(label)))
	}
	for _, x := range values {
		switch {
		case x == math.Trunc(x) && math.Abs(x) < 1e15:
			t.cells = append(t.cells, strconv.FormatFloat(x, 'f', 0, 64))
		case x == float64(float32(x)):
			t.cells = append(t.cells, strconv.FormatFloat(x, 'g', -1, 32))
		default:
			t.cells = append(t.cells, strconv.FormatFloat(x, 'g', 12, 64))
		}
	}
	_ = t.w.Write(t.cells) // flush reports a failure.
}

// flush prints the rows so far and returns the first failure to print any.
func (t *table) flush() error {
	if t.w == nil {
		return nil
	}
	t.w.Flush()
	return t.w.Error()
}

// warnf prints one line of warning on standard error.
func warnf(cmd *cobra.Command, format string, args ...any) {
	w := cmd.ErrOrStderr()
	if isTerminal(w) {
		_, _ = io.WriteString(w, eraseLine)
	}
	fmt.Fprintf(w, "deconv: warning: %s\n", printable(fmt.Sprintf(format, args...)))
}

// printable replaces the control characters that a name from a file could use
// to command a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// count returns a number of things in words: "1 sample", "48,000 samples".
func count[T int | int64](n T, thing string) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n != 1 {
		thing += "s"
	}
	return digits + " " + thing
}

// times returns how often something happened.
func times[T int | int64](n T) string {
	return cmp.Or(map[T]string{1: "once", 2: "twice"}[n], count(n, "time"))
}

// withUnit returns a quantity with the prefix that suits it: "44.1 kHz", "2.5 ms".
func withUnit(x float64, unit string) string {
	prefixes := []string{"p", "n", "µ", "m", "", "k", "M", "G", "T"}
	const plain = 4
	step := 0
	if x != 0 && !math.IsNaN(x) && (unit != "s" || x < 1) { // Nobody speaks of kiloseconds.
		step = int(min(max(math.Floor(math.Log10(math.Abs(x))/3+1e-7), -plain), plain))
	}
	return fmt.Sprintf("%.6g %s%s", x/math.Pow10(3*step), prefixes[plain+step], unit)
}
