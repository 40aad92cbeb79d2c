package main

import (
	"context"
	"fmt"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// A stage is an equalizer, real or I/Q, that takes and gives frames.
type stage interface {
	process(dst, src []float32) (values int)
	flush(dst []float32) (values int)
	Freeze()
	Status() equalizer.Status
	Filter() *equalizer.Filter
}

func newStage(format stream.Format, config equalizer.Config) (stage, error) {
	if format.Complex {
		return newPlainStage[complex64](config)
	}
	return newPlainStage[float32](config)
}

type plainStage[T equalizer.Sample] struct{ *equalizer.Equalizer[T] }

func newPlainStage[T equalizer.Sample](config equalizer.Config) (stage, error) {
	e, err := equalizer.New[T](config)
	return plainStage[T]{e}, err
}

func (s plainStage[T]) process(dst, src []float32) int {
	return vec.Width[T]() * s.Process(vec.Samples[T](dst), vec.Samples[T](src))
}

func (s plainStage[T]) flush(dst []float32) int {
	return vec.Width[T]() * s.Flush(vec.Samples[T](dst))
}

// fit finds one filter for a whole input.
func fit(ctx context.Context, in *input, rec equalizer.Recording, config equalizer.Config) (*equalizer.Filter, equalizer.Status, error) {
	fit := equalizer.Fit[float32]
	if in.Format().Complex {
		fit = equalizer.Fit[complex64]
	}
	if stderr := in.cmd.ErrOrStderr(); isTerminal(stderr) {
		fmt.Fprintf(stderr, "Fitting a filter to %s...", printable(in.name))
		defer fmt.Fprint(stderr, "\r\x1b[K")
	}
	return fit(ctx, rec, config)
}
