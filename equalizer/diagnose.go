package equalizer

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A Use says what an input gives the filter.
type Use int

const (
	// Useful means that it holds a source, or that nothing is known yet.
	Useful Use = iota
	// Dead means that it is constant.
	Dead
	// Duplicate means that it is an earlier input again, at any gain and offset.
	Duplicate
	// NoiseOnly means that it holds next to nothing of any output that is locked.
	NoiseOnly
)

// String returns the use's name in lower case.
func (u Use) String() string { return name(int(u), "useful", "dead", "duplicate", "noise only") }

// A Diagnosis says what the latest inputs show about the signal's path.
type Diagnosis struct {
	// Inputs has each input's use.
	Inputs []Use
	// Image is the power of the mirror image that I/Q imbalance adds, over the
	// signal's. It is 0 if none stands out, and for a source on a line, which has none to tell.
	// A widely linear filter that is locked measures it. Otherwise part of it may be unseen.
	Image float64
	// FeedbackGain is the factor by which ideal decision feedback would lower a
	// linear filter's error on the best input: 1 if its spectrum is flat, and more the deeper its nulls.
	FeedbackGain float64
	// DelayCost is the factor by which [Config.Delay] raises the linear filter's error, or 1.
	// It takes a search to find, which may be as long as some thousands of calls.
	DelayCost float64
}

// Diagnose examines the blocks that were last learned from, up to 64 of them.
func (e *Equalizer[T]) Diagnose() Diagnosis {
	l, first := e.layout, e.outputs[0]
	d := &diagnoser[T]{Regressor: adapt.NewRegressor[T](l), in: e.in, outputs: e.outputs, y: make([]T, l.Outputs), step: make([]T, l.Len())}
	circular := vec.Width[T]() == 2 && first.blind.shape.Improper() < onALine
	result, least := Diagnosis{Inputs: make([]Use, e.config.Inputs), FeedbackGain: 1, DelayCost: e.delayCost()}, math.Inf(1)
	for i := range result.Inputs {
		result.Inputs[i] = d.use(i)
		if result.Inputs[i] != Useful || e.in.recent.Len() == 0 {
			continue
		}
		least = min(least, d.feedbackGain(i))
		result.FeedbackGain = least
		if circular {
			result.Image = max(result.Image, d.image(i))
		}
	}
	if e.config.WidelyLinear && first.lock == locked && circular {
		result.Image = d.cancelledImage(first.applied)
	}
	return result
}

// A diagnoser measures the intake's recent blocks.
type diagnoser[T Sample] struct {
	*adapt.Regressor[T]
	in      *intake[T]
	outputs []*output[T]
	y, step []T // scratch for a block's outputs, and for a value at each tap
}

// correlation returns the mean of a[n] conj(b[n+m]) over the recent blocks, for
// each m below lags. The functions a and b take a sequence from a block.
func (d *diagnoser[T]) correlation(lags int, a, b func(adapt.Block[T]) []T) (mean []complex128, n int) {
	mean, sums := make([]complex128, lags), make([]T, lags)
	scratch := make([]T, d.RowLen())
	for i := range d.in.recent.Len() {
		block, _ := d.in.recent.Block(i)
		x := b(block)
		conj := scratch[:len(x)-lags+1]
		vec.Conjugate(conj, a(block)[:len(conj)])
		vec.Filter(sums, x, conj)
		for m, v := range sums {
			mean[m] += cmplx.Conj(vec.Complex(v))
		}
		n += len(conj)
	}
	for m := range mean {
		mean[m] = dsp.Scaled(mean[m], 1/float64(max(n, 1)))
	}
	return mean, n
}

func (d *diagnoser[T]) row(i int) func(adapt.Block[T]) []T {
	return func(b adapt.Block[T]) []T { return d.Row(b, i) }
}

// power returns the mean power of an input.
func (d *diagnoser[T]) power(input int) float64 {
	r, _ := d.correlation(1, d.row(input), d.row(input))
	return real(r[0])
}

func (d *diagnoser[T]) use(input int) Use {
	if d.in.each[input].silent {
		return Dead
	}
	power := d.power(input)
	for earlier := range input {
		if r, _ := d.correlation(1, d.row(earlier), d.row(input)); vec.Power(r[0]) > duplicateShare*power*d.power(earlier) {
			return Duplicate
		}
	}
	// The outputs are white, so the shares that they explain at each lag add.
	explained, sums := 0.0, make([]T, d.Len())
	for _, o := range d.outputs {
		if o.lock != locked || d.in.recent.Len() == 0 {
			return Useful
		}
		clear(sums)
		for i := range d.in.recent.Len() {
			b, _ := d.in.recent.Block(i)
			d.Apply(d.y, o.filter, b)
			d.Correlate(d.step, d.y, b, o.filter.At, 0)
			vec.Mix(sums, 1, d.step, 1)
		}
		own, n := sums[input*d.Taps:][:d.Taps], float64(d.in.recent.Len()*d.Outputs)
		explained += vec.Dot(own, own)/(n*n*float64(d.Stride)) - power*float64(d.Taps)/n
	}
	if explained < noiseShare*power {
		return NoiseOnly
	}
	return Useful
}

// feedbackGain returns the arithmetic mean of the inverse spectrum over its
// geometric mean, which is the summed power of the whitening filter's taps.
func (d *diagnoser[T]) feedbackGain(input int) (gain float64) {
	r := adapt.NewAutocorrelation[T](d.Taps, d.Outputs*d.Stride)
	for i := range d.in.recent.Len() {
		b, _ := d.in.recent.Block(i)
		r.Add(d.Row(b, input), 0)
	}
	a := make([]complex128, max(min(d.Taps, DefaultTaps)/d.Stride, 1))
	r.Predict(a, d.Stride)
	for _, v := range a {
		gain += vec.Power(v)
	}
	return gain
}

// image measures x = s + k conj(s) by its pseudo-autocorrelation, which is 0 for a
// circular s, and otherwise about 2k times the autocorrelation.
func (d *diagnoser[T]) image(input int) float64 {
	mirrored := make([]T, d.RowLen())
	lags := min(imageLags, d.Taps)
	pseudo, n := d.correlation(lags, d.row(input), func(b adapt.Block[T]) []T {
		vec.Conjugate(mirrored, d.Row(b, input))
		return mirrored
	})
	plain, _ := d.correlation(lags, d.row(input), d.row(input))
	var seen, whole float64
	for m := range lags {
		sides := float64(min(m+1, 2))
		seen, whole = seen+sides*vec.Power(pseudo[m]), whole+sides*vec.Power(plain[m])
	}
	chance := float64(2*lags) / float64(n)
	if seen/whole < imageChance*chance {
		return 0
	}
	return (seen/whole - chance) / 4
}

// cancelledImage returns the power that a filter takes from the conjugates, over that
// from the inputs. A filter for the mirrored source has the two exchanged.
func (d *diagnoser[T]) cancelledImage(f adapt.Filter[T]) float64 {
	var power [2]float64
	part, half := adapt.NewFilter[T](d.Layout), len(d.in.each)*d.Taps
	for side := range power {
		part.Set(f)
		clear(part.W[side*half:][:half])
		for i := range d.in.recent.Len() {
			b, _ := d.in.recent.Block(i)
			d.Apply(d.y, part, b)
			power[side] += vec.Dot(d.y, d.y)
		}
	}
	return min(power[0], power[1]) / max(power[0], power[1], math.SmallestNonzeroFloat32)
}
