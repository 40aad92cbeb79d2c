package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/gcf"
	"github.com/deconv/deconv/internal/report"
)

type spectrumSummary struct {
	analysisSummary
	Peaks         []spectrumPeak `json:"peaks"`
	Products      []spectrumPeak `json:"products"`
	OrdinaryPeaks []spectrumPeak `json:"ordinary_peaks,omitzero"`
	MedianPeaks   []spectrumPeak `json:"median_peaks,omitzero"`
}

type spectrumCommand struct {
	*analysisCommand
	raw   bool
	peaks int

	noise     gcf.Noise
	waterfall report.Waterfall
}

func newSpectrumCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "spectrum INPUT",
		Short: "Print the generalized power spectrum, which sees through impulsive noise",
		Long: `Print the generalized power spectrum as CSV: frequency,power.

It is the transform of the generalized correlation function, and shows tones
that spikes hide from the ordinary spectrum. Frequencies are in Hz, or in
cycles a sample if the rate is unknown. The power is not in the signal's units;
that of --ordinary is.

Each peak comes with the chance that noise alone would give one as high, at any
frequency. The harmonics, sums and differences that the kernel makes of tones
are listed apart from the peaks. With --every, --plot draws a waterfall.`,
		Example: `  deconv spectrum capture.wav --ordinary > spectrum.csv
  deconv spectrum capture.wav --every 1s --memory 2s --json
  deconv spectrum capture.wav --whiten --every 1s --window 2s --plot waterfall.png > /dev/null`,
	}
	c := &spectrumCommand{analysisCommand: newAnalysisCommand(cmd, "Generalized spectrum"), peaks: defaultPeaks}
	flags := cmd.Flags()
	flags.BoolVar(&c.ordinary, "ordinary", false, "add a column with the ordinary power spectrum")
	flags.BoolVar(&c.median, "median", false, "add a column with the median of its segments, which ignores bursts")
	flags.BoolVar(&c.whiten, "whiten", false, "flatten coloured noise first, and give each spectrum as a ratio to its floor")
	flags.BoolVar(&c.raw, "raw", false, "transform the GCF as it stands, without centring or a lag window")
	flags.Var(number(&c.peaks, 1, maxPeaks), "peaks", "how many peaks --json lists")
	page := addHTTPFlag(cmd)
	c.started = func() { page.show(c.in, c.display(page)) }
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if c.raw && c.whiten {
			return usagef("--raw is the textbook form, which has no floor to divide by; give --raw or --whiten")
		}
		if err := page.listen(); err != nil {
			return err
		}
		defer page.close()
		return c.run(cmd, args, c.read)
	}
	return cmd
}

func (c *spectrumCommand) read() (reading, error) {
	common, words := c.summarise()
	summary, rate := spectrumSummary{analysisSummary: common}, common.Rate

	// The peaks of the raw spectrum would be the side lobes of its line at 0.
	s, err := c.analysis.Spectrum(rate)
	if err != nil {
		return reading{}, err
	}
	general := c.judgeSpectrum("generalized", s, rate)
	summary.Peaks, summary.Products = general.summarise(general.peaks), general.summarise(general.products[:min(len(general.products), c.peaks)])
	words += general.words
	if c.running() && !c.peeking && c.plot.String() != "" {
		c.waterfall.Add(c.analysis.Samples(), general.Spectrum)
		if c.flags.window == (span{}) && c.flags.memory == (span{}) {
			words += " Each row of the waterfall averages all the input before it; give --window to see a change."
		}
	}
	if c.raw {
		if general.Spectrum, err = c.analysis.RawSpectrum(rate); err != nil {
			return reading{}, err
		}
	}

	header, columns := []string{"frequency", "power"}, []gcf.Spectrum{general.Spectrum}
	addColumn := func(name string, s gcf.Spectrum) []spectrumPeak {
		judged := c.judgeSpectrum(name, s, rate)
		header, columns, words = append(header, name), append(columns, s), words+judged.words
		return judged.summarise(judged.peaks)
	}
	var ordinary, median gcf.Spectrum
	if c.ordinary {
		if ordinary, err = c.analysis.periodogram.Spectrum(rate); err != nil {
			return reading{}, err
		}
		ordinary.Power = slices.Clone(ordinary.Power) // The median would take its place.
		summary.OrdinaryPeaks = addColumn("ordinary", ordinary)
	}
	if c.median {
		if median, err = c.analysis.periodogram.MedianSpectrum(rate); err != nil {
			return reading{}, err
		}
		summary.MedianPeaks = addColumn("median", median)
	}

	// For I/Q the raw spectrum is mirrored if the other columns have both sides.
	grid := columns[len(columns)-1]
	c.rows(header, len(grid.Power), func(row []float64, i int) {
		row[0] = grid.Frequency(i)
		for k, column := range columns {
			row[1+k], _ = column.At(row[0])
		}
	})
	return reading{summary, words, func() []report.Figure {
		switch {
		case c.waterfall.Readings() > 1:
			return []report.Figure{c.waterfall.Figure(rate)}
		case c.raw:
			return []report.Figure{report.RawSpectrum(general.Spectrum, rate)}
		}
		return []report.Figure{report.Spectrum(general.Spectrum, ordinary, median, slices.Concat(general.peaks, general.products), rate)}
	}}, nil
}
