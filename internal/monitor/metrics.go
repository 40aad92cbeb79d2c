//go:build !nohttp

package monitor

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// serveMetrics names the subject only in deconv_info, so that a series outlives a change of input.
func serveMetrics(s *sampler, w http.ResponseWriter, _ *http.Request) {
	var all families
	all.add(Gauge{Name: "info", Help: "What is running, in the labels.", Value: 1},
		fmt.Sprintf("{channel=%s,command=%s,input=%s,version=%s}", quoted(s.Channel), quoted(s.Command), quoted(s.Input), quoted(s.Version)))
	for _, g := range s.reading.get().Gauges {
		switch {
		case g.Name == "" || math.IsNaN(g.Value):
		case g.Line != "":
			all.add(g, "{line="+quoted(g.Line)+"}")
		default:
			all.add(g, "")
		}
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	all.write(w)
}

// families are the gauges of each name, each with the first for its description.
type families []family

type family struct {
	Gauge
	series []string // each a line of the text format
}

func (all *families) add(g Gauge, labels string) {
	i := slices.IndexFunc(*all, func(f family) bool { return f.Name == g.Name })
	if i < 0 {
		i, *all = len(*all), append(*all, family{Gauge: g})
	}
	f := &(*all)[i]
	f.series = append(f.series, "deconv_"+g.Name+labels+" "+strconv.FormatFloat(g.Value, 'f', -1, 64)+"\n")
}

// write gives each family in Prometheus's text format.
func (all families) write(w io.Writer) {
	for _, f := range all {
		kind := "gauge"
		if f.isCounter() {
			kind = "counter"
		}
		fmt.Fprintf(w, "# HELP deconv_%s %s\n# TYPE deconv_%[1]s %[3]s\n", f.Name, f.Help, kind)
		fmt.Fprint(w, strings.Join(f.series, ""))
	}
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// quoted returns any text as a label's value.
func quoted(text string) string {
	return `"` + labelEscapes.Replace(strings.ToValidUTF8(text, "\uFFFD")) + `"`
}
