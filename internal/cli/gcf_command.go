package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// An analysisCommand is what gcf and spectrum share: readings of an analysis.
type analysisCommand struct {
	*readings
	flags estimatorFlags
	analysisParts
	analysis *analysis
	started  func() // if not nil, is called before the input is read
}

func newAnalysisCommand(cmd *cobra.Command, title string) *analysisCommand {
	c := &analysisCommand{readings: addReadings(cmd, title, severalChannels)}
	cmd.Flags().Lookup("channel").Usage = "`channel` to use, by name or by index from 0; repeat it to take several as one vector (default 0)"
	c.flags.add(cmd, "")
	return c
}

// run feeds the input to the analysis, of which read takes a reading.
func (c *analysisCommand) run(cmd *cobra.Command, args []string, read func() (reading, error)) error {
	if c.inFlags.channels == nil {
		c.inFlags.mode = oneChannel
	}
	return c.open(cmd, args, func() error {
		config, err := c.flags.config(c.in.Format())
		if err != nil {
			return err
		}
		if err := c.flags.checkSize(config, c.analysisParts, 1); err != nil {
			return err
		}
		if err := c.flags.tooShort(c.in.name, c.in.frames); err != nil {
			return err
		}
		if c.analysis, err = c.flags.newAnalysis(c.in.name, config, c.analysisParts); err != nil {
			return err
		}
		if c.started != nil {
			c.started()
		}
		last, err := c.feed(c.analysis, read)
		if err != nil {
			return err
		}
		c.analysis.warn(cmd)
		return c.finish(last)
	})
}

// analysisSummary is the start of the JSON of both commands.
type analysisSummary struct {
	timingSummary
	Skipped   int64   `json:"skipped"`
	Rate      float64 `json:"rate"`
	Lags      int     `json:"lags"`
	Bandwidth float64 `json:"bandwidth"` // of the latest samples

	LevelChanges int `json:"level_changes"` // that the bandwidth followed
}

// summarise describes the analysis so far, as JSON and in words.
func (c *analysisCommand) summarise() (analysisSummary, string) {
	a, format := c.analysis, c.in.Format()
	format.Rate = c.in.rate()
	s := analysisSummary{c.in.timing(a.Samples()), a.Skipped(), format.Rate, a.Lags(), a.Bandwidth(), a.LevelChanges()}
	words := fmt.Sprintf("Analysed %s with %s and a bandwidth of %.4g", describeStream(format, s.Samples), count(s.Lags, "lag"), s.Bandwidth)
	if s.LevelChanges > 0 {
		words += ", after it followed " + count(s.LevelChanges, "change") + " of level"
	}
	return s, words + "."
}
