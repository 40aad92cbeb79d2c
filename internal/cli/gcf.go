package cli

import (
	"github.com/spf13/cobra"

	"github.com/deconv/deconv/internal/report"
)

type gcfSummary struct {
	analysisSummary
	GCF []float64 `json:"gcf"`
}

func newGCFCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gcf INPUT",
		Short: "Print the generalized correlation function",
		Long: `Print the generalized correlation function (correntropy) as CSV: lag,gcf.

At lag m it is the mean of exp(-|x[n] - x[n-m]|² / 2h²), where h is the
bandwidth. It is 1 at lag 0, and high wherever the signal repeats itself.
Spikes hardly move it.`,
		Example: `  deconv gcf capture.wav --lags 64
  deconv gcf capture.wav --lags 64 --every 1s --window 1s`,
	}
	c := newAnalysisCommand(cmd, "Generalized correlation")
	c.valuesOnly = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return c.run(cmd, args, func() (reading, error) {
			v, err := c.analysis.Values()
			if err != nil {
				return reading{}, err
			}
			c.rows([]string{"lag", "gcf"}, len(v), func(row []float64, lag int) { row[0], row[1] = float64(lag), v[lag] })
			summary, words := c.summarise()
			return reading{gcfSummary{summary, v}, words, func() []report.Figure {
				return []report.Figure{report.GCF(v, summary.Rate)}
			}}, nil
		})
	}
	return cmd
}
