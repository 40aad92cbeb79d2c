package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/deconv/deconv/internal/report"
	"github.com/deconv/deconv/parzen"
)

const (
	densityRows     = 1000 // by default, except on a plane
	densitySide     = 200  // by default, of the grid on a plane
	mostDensityRows = 1e6  // to which the default grows
	coverageError   = 0.01 // that a grid's integral may have
)

type densitySummary struct {
	pointSummary
	Kernel   string    `json:"kernel"`
	Mode     []float64 `json:"mode"` // the row of highest density
	Peak     float64   `json:"peak"`
	Coverage *float64  `json:"coverage,omitempty"` // the table's integral, if it is a grid
}

// A densityTable is a density and the points at which it was taken.
type densityTable struct {
	at      parzen.Points
	density []float64
	volume  float64 // that each point stands for; 0 if they are not a grid
}

func newDensityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "density INPUT",
		Short: "Estimate how the samples' values are distributed",
		Long: `Estimate how the samples' values are distributed, by Parzen windowing.

One channel gives the table x,density. Two, or I/Q, give x,y,density on a grid.
More give the density at samples from all along the recording.`,
		Example: "  deconv density capture.wav\n  deconv density iq.cf32 --bandwidth cv\n  deconv density scope.csv --channel CH1 --range 0,3.3 --points 331",
	}
	inFlags := addInputFlags(cmd, severalChannels)
	config := addParzenFlags(cmd, true)
	printer := addPrinter(cmd)
	plot := addPlotFlag(cmd, "Density")
	var points int
	var limits rangeValue
	cmd.Flags().Var(number(&points, 2, parzen.MaxGrid), "points", fmt.Sprintf("points along each axis (default %d, or %d for two, and more for a narrow window)", densityRows, densitySide))
	cmd.Flags().Var(&limits, "range", "the ends of the table, for one channel (default: round the samples)")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		defer plot.abort()
		set, err := inFlags.readPoints(cmd, args, plot)
		if err != nil {
			return err
		}
		if limits != nil && set.Dim > 1 {
			return usagef("--range needs one real channel, and %s has %d values a sample; choose one with --channel", set.name, set.Dim)
		}
		var d *parzen.Density
		var t densityTable
		if err := set.compute(cmd, func() (err error) {
			if d, err = parzen.NewDensity(set.Points, forWhole(*config, set)); err == nil {
				t, err = tabulateDensity(d, set.Points, points, limits)
			}
			return err
		}); err != nil {
			return err
		}
		if report.Available {
			if err := plot.commitOne(func() report.Figure { return report.Density(t.at, t.density, plot.coordinates) }); err != nil {
				return err
			}
		}

		table, row := printer.table(slices.Concat(set.columns, []string{"density"})...), []float64(nil)
		for i, f := range t.density {
			row = append(append(row[:0], t.at.At(i)...), f)
			table.row(row...)
		}
		if err := table.flush(); err != nil {
			return err
		}
		top := floats.MaxIdx(t.density)
		s := densitySummary{pointSummary: summarisePoints(d.Bandwidth(), set), Kernel: config.Shape.String(), Mode: t.at.At(top), Peak: t.density[top]}
		if coverage := t.coverage(); t.volume > 0 {
			s.Coverage = &coverage
			if limits == nil && t.tooCoarse() {
				warnf(cmd, "%s: the table integrates to %.3f, as its points are too few for the samples' range; raise --points or --bandwidth", set.name, coverage)
			}
		}
		return printer.summary(s, fmt.Sprintf("The density is highest at %s (%s).", joinNumbers(s.Mode), s.basis()))
	}
	return cmd
}

func (t densityTable) coverage() float64 { return t.volume * floats.Sum(t.density) }

// tooCoarse reports whether the table is a grid that misses part of the density.
func (t densityTable) tooCoarse() bool {
	return t.volume > 0 && math.Abs(t.coverage()-1) > coverageError
}

// tabulateDensity takes so many points along each axis, or for 0 the default, and
// more if the window is too narrow for that.
func tabulateDensity(d *parzen.Density, samples parzen.Points, points int, limits rangeValue) (densityTable, error) {
	if points > 0 {
		return densityAt(d, samples, points, limits)
	}
	points = densityRows
	if samples.Dim == 2 {
		points = densitySide
	}
	for ; ; points *= 2 {
		t, err := densityAt(d, samples, points, limits)
		if err != nil || limits != nil || !t.tooCoarse() || math.Pow(float64(2*points), float64(samples.Dim)) > mostDensityRows {
			return t, err
		}
	}
}

func densityAt(d *parzen.Density, samples parzen.Points, points int, limits rangeValue) (t densityTable, err error) {
	switch {
	case limits != nil:
		t.at = parzen.Scalars(floats.Span(make([]float64, points), limits[0], limits[1]))
		t.volume = (limits[1] - limits[0]) / float64(points-1)
	case samples.Dim > 2:
		t.at = samples.Sample(points)
	default:
		if t.at, t.volume, err = d.Grid(points); err != nil {
			return t, err
		}
	}
	t.density = make([]float64, t.at.Len())
	return t, d.At(t.density, t.at)
}

// A rangeValue is a flag value for a low and a high end, or nil if not given.
type rangeValue []float64

func (v *rangeValue) Type() string { return "low,high" }

func (v *rangeValue) String() string { return joinNumbers(*v) }

func (v *rangeValue) Set(text string) error {
	ends, err := parseNumbers(text)
	if err != nil || len(ends) != 2 || ends[0] >= ends[1] || max(-ends[0], ends[1]) > math.MaxFloat32 {
		return errors.New("must be a low and a high value of a sample, such as -1.5,1.5")
	}
	*v = ends
	return nil
}
