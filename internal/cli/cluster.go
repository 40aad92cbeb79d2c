package cli

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/internal/report"
	"github.com/deconv/deconv/kernel"
	"github.com/deconv/deconv/parzen"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

type clusterSummary struct {
	Clusters []foundCluster `json:"clusters"` // by label
	separation
	pointSummary
}

type foundCluster struct {
	Label   int       `json:"label"`
	Samples int       `json:"samples"`
	Center  []float64 `json:"center"`
}

func newClusterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cluster INPUT -k CLUSTERS",
		Short: "Find a signal's levels or states, or a constellation's points",
		Long: `Find a signal's levels or states, or a constellation's points, by lowering the
information cut between them.

The table has a row for each sample: its values, then its label. Labels count from
0 in ascending order of the first value. A sample that holds NaN or an infinity
has empty values and the label -1.`,
		Example: "  deconv cluster symbols.f32 -k 4\n  deconv cluster symbols.cf32 -k 16 --json",
	}
	inFlags := addInputFlags(cmd, severalChannels)
	config := addParzenFlags(cmd, false)
	printer := addPrinter(cmd)
	plot := addPlotFlag(cmd, "Clusters")
	var clusters int
	cmd.Flags().VarP(number(&clusters, 2, kernel.MaxClusters), "clusters", "k", "how many clusters to find")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if clusters == 0 {
			return usagef("say how many clusters to find, such as -k 4")
		}
		defer plot.abort()
		var frames file.Spool
		defer frames.Close() //nolint:errcheck // It is only a copy.
		var copies []stream.Sink
		if !printer.json {
			copies = append(copies, &frames)
		}
		set, err := inFlags.readPoints(cmd, args, plot, copies...)
		if err != nil {
			return err
		}
		var found *kernel.Clustering
		if err := set.compute(cmd, func() (err error) {
			found, err = kernel.Cluster(set.Points, kernel.ClusterConfig{Clusters: clusters, Bandwidth: config.Bandwidth, Rule: config.Rule, Complex: set.iq})
			return err
		}); err != nil {
			return err
		}
		if report.Available {
			if err := plot.commitOne(func() report.Figure { return report.Clusters(set.Points, found.Labels, plot.coordinates) }); err != nil {
				return err
			}
		}
		if !printer.json {
			printer.tabled = true
			if err := interruptibly(cmd, func() error { return writeLabels(cmd.OutOrStdout(), &frames, set, found) }); err != nil {
				return err
			}
		}
		s := clusterSummary{separation: newSeparation(found.Divergence), pointSummary: summarisePoints(found.Bandwidth, set)}
		for label, size := range found.Sizes {
			s.Clusters = append(s.Clusters, foundCluster{label, size, found.Centers.At(label)})
		}
		return printer.summary(s, s.words())
	}
	return cmd
}

// writeLabels writes a row for every frame of the input, the skipped ones too, so
// that a row's number is its sample's.
func writeLabels(dst io.Writer, frames *file.Spool, set *pointSet, found *kernel.Clustering) error {
	const blockFrames = 1 << 16 // enough to repay the boxes in which Assign sorts them
	w := bufio.NewWriter(dst)
	fmt.Fprintln(w, strings.Join(set.columns, ",")+",label")
	block, labels := make([]float32, blockFrames*set.Dim), found.Labels
	finite := parzen.Points{Dim: set.Dim}
	for at := int64(0); at < frames.Len(); at += int64(len(block)) {
		block = block[:min(int64(len(block)), frames.Len()-at)]
		_, err := frames.ReadAt(block, at)
		if err == nil && !set.whole() {
			finite.Values = appendFinite(finite.Values[:0], block, set.Dim)
			if finite.Len() > 0 {
				labels, err = found.Assign(finite)
			}
		}
		for frame := range slices.Chunk(block, set.Dim) {
			switch row := w.AvailableBuffer(); {
			case err != nil:
			case !isFinite(frame):
				_, err = fmt.Fprintln(w, strings.Repeat(",", set.Dim)+"-1")
			default:
				for _, v := range frame {
					row = append(strconv.AppendFloat(row, float64(v), 'g', -1, 32), ',')
				}
				_, err = w.Write(append(strconv.AppendInt(row, int64(labels[0]), 10), '\n'))
				labels = labels[1:]
			}
		}
		if err != nil {
			return err
		}
	}
	return w.Flush()
}

func appendFinite(values []float64, frames []float32, dim int) []float64 {
	for frame := range slices.Chunk(frames, dim) {
		if isFinite(frame) {
			for _, v := range frame {
				values = append(values, float64(v))
			}
		}
	}
	return values
}

func (s clusterSummary) words() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Found %s (%s). %s.\n", count(len(s.Clusters), "cluster"), s.basis(), s.separation.words())
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "label\tsamples\tcenter")
	for _, c := range s.Clusters {
		fmt.Fprintf(w, "%d\t%d\t%s\n", c.Label, c.Samples, joinNumbers(c.Center))
	}
	_ = w.Flush() // A strings.Builder cannot fail.
	return b.String()
}
