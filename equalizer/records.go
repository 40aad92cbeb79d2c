package equalizer

import (
	"context"
	"math"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
)

// RecordPerTap is the fewest samples that a record may have for each tap.
const RecordPerTap = 4

// FitRecords is [Fit] for a recording of one input that holds many records of one
// length, one after another, such as the shots of an ultrasound scan. No output that
// the filter is fitted to draws on two records. They must have the same offset.
func FitRecords[T Sample](ctx context.Context, rec Recording, length int, c Config) (*Filter, Status, error) {
	f, err := newRecordFitter[T](ctx, rec, length, c)
	if err != nil {
		return nil, Status{}, err
	}
	return f.result()
}

// JudgeRecords returns the status that [FitRecords] would give if it found the
// config's Filter.
func JudgeRecords[T Sample](ctx context.Context, rec Recording, length int, c Config) (Status, error) {
	if c.Filter == nil {
		return Status{}, refuse("there is no filter to judge")
	}
	f, err := newRecordFitter[T](ctx, rec, length, c)
	if err != nil {
		return Status{}, err
	}
	given := adapt.NewFilter[T](f.Layout)
	loadPaths(f.Layout, &given, c.Filter.Paths, 0)
	status := f.judge(given)
	if !status.Locked() && f.tails != adapt.Light {
		f.sparse = true
		status = f.judge(given)
	}
	return status, f.err
}

// judge measures a filter without changing it.
func (f *fitter[T]) judge(given adapt.Filter[T]) Status {
	set := trainingSet[T]{f.blockReader}
	f.search.begin(spread[T]{set, trialBlocks}, given, false, round{blocks: trialBlocks})
	f.search.advance(math.MaxInt)
	return Status{State: f.verdict(&f.search.incumbent, set), Entropy: f.search.incumbent.Entropy}
}

func newRecordFitter[T Sample](ctx context.Context, rec Recording, length int, c Config) (*fitter[T], error) {
	c, err := c.complete(vec.Width[T]())
	if err != nil {
		return nil, err
	}
	samples := rec.Len() / int64(vec.Width[T]())
	switch {
	case c.Algorithm != Auto || c.layout().Rows > 1 || c.Decimation != 1 || c.trained():
		return nil, refuse("records take a plain filter on one input, by the Auto algorithm")
	case length < RecordPerTap*c.Taps:
		return nil, refuse("a fit of %d taps needs records of at least %d samples, and these have %d", c.Taps, RecordPerTap*c.Taps, length)
	case samples%int64(length) != 0:
		return nil, refuse("%d samples are not whole records of %d", samples, length)
	case samples < minFitSamples:
		return nil, refuse("a fit needs at least %d samples, and there are %d", minFitSamples, samples)
	}
	return newFitter(c, newBlockReader[T](ctx, rec, c, int(samples/int64(length)))), nil
}
