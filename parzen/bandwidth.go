package parzen

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/deconv/deconv/internal/fault"
)

var (
	// ErrTooFew is wrapped by the error for a set with too few points.
	ErrTooFew = fault.New("parzen", "too few points")

	// ErrConstant is wrapped by the error for data from which a [Rule] can find
	// no bandwidth, because it does not vary.
	ErrConstant = fault.New("parzen", "the data is constant")
)

// A Rule finds a bandwidth from N points in d dimensions. Below, s is the sample
// standard deviation; where one bandwidth serves every coordinate, s² is the
// mean of their variances.
type Rule int

// The bandwidth rules.
const (
	// Auto is Normal in one dimension and Jenssen in more, with three changes. Each
	// channel has its own s, so the channels' units do not matter. That s is at most
	// twice the robust spread IQR/1.349, so outliers cannot inflate it. And the
	// bandwidth is at least [LeastBandwidths], so a converter's codes do not show.
	Auto Rule = iota

	// Normal is 1.06 s N^(-1/5), for each coordinate apart. It suits coordinates
	// that have different units.
	Normal

	// Jenssen is s (4 / ((2d+1) N))^(1/(d+4)), from the paper on the
	// Cauchy-Schwarz divergence by Jenssen, Principe, Erdogmus and Eltoft.
	Jenssen

	// Silverman is s (4 / ((d+2) N))^(1/(d+4)), which minimises the asymptotic
	// squared error on Gaussian data. SciPy gives this factor the same name.
	Silverman

	// CrossValidation minimises the least-squares cross-validation score. It is
	// the rule for densities with several narrow peaks, which the others blur. The
	// channels' bandwidths keep the proportions that Auto gives them.
	CrossValidation
)

var ruleNames = []string{"auto", "normal", "jenssen", "silverman", "cv"}

// ParseRule returns the rule whose String is name, in any letter case.
func ParseRule(name string) (Rule, error) {
	i, err := parseName("bandwidth rule", name, ruleNames)
	return Rule(i), err
}

// String returns "auto", "normal", "jenssen", "silverman" or "cv".
func (r Rule) String() string { return nameOf(int(r), ruleNames) }

// Config chooses the window. The zero value is a Gaussian whose bandwidth is
// found by [Auto].
type Config struct {
	Shape Shape

	// Bandwidth is the window's standard deviation, in the data's units: one
	// value for all coordinates, or one for each. If it is empty, Rule finds it.
	Bandwidth []float64
	Rule      Rule

	// Complex says that the coordinates are I/Q pairs. Each pair is one channel, and
	// gets one bandwidth. Otherwise each coordinate is a channel.
	Complex bool

	// Population, if it is more than the points in a set, is the size of the set
	// that they were drawn from. Rule then finds the bandwidth that suits that one.
	Population int64
}

// Bandwidth returns the bandwidth of each coordinate that c gives to the sets.
// Several sets share one, from their mean variance and mean size, so it does not
// depend on how far apart they are.
func Bandwidth(c Config, sets ...Points) ([]float64, error) {
	total := 0.0
	for _, p := range sets {
		total += float64(p.Len())
	}
	return c.bandwidth(sets, max(total/float64(len(sets)), float64(c.Population)))
}

// bandwidth checks c and the sets, and finds the bandwidth that suits an
// estimate made of n points like theirs.
func (c Config) bandwidth(sets []Points, n float64) ([]float64, error) {
	if err := c.validate(sets); err != nil {
		return nil, err
	}
	h, dim := slices.Clone(c.Bandwidth), sets[0].Dim
	if len(h) == 0 {
		var err error
		if h, err = c.applyRule(sets, n); err != nil {
			return nil, err
		}
	}
	if len(h) == 1 {
		h = slices.Repeat(h, dim)
	}
	if len(h) != dim {
		return nil, fault.New("parzen", "%d bandwidths do not suit points of dimension %d; give one, or one for each coordinate", len(h), dim)
	}
	for _, v := range h {
		if !(v >= minBandwidth && v <= maxValue) {
			return nil, fault.New("parzen", "the bandwidth must be positive, from %g to %g, not %g", minBandwidth, maxValue, v)
		}
	}
	return h, nil
}

func (c Config) validate(sets []Points) error {
	switch {
	case c.Shape < Gaussian || c.Shape > Triweight:
		return fault.New("parzen", "there is no window %d", c.Shape)
	case c.Rule < Auto || c.Rule > CrossValidation:
		return fault.New("parzen", "there is no bandwidth rule %d", c.Rule)
	case len(sets) == 0:
		return fmt.Errorf("%w: there are no sets", ErrTooFew)
	}
	for _, p := range sets {
		if err := p.Validate(); err != nil {
			return err
		}
		if p.Dim != sets[0].Dim {
			return fault.New("parzen", "points of dimension %d cannot be compared with points of dimension %d", sets[0].Dim, p.Dim)
		}
		if c.Complex && p.Dim%2 != 0 {
			return fault.New("parzen", "I/Q points have an even number of coordinates, not %d", p.Dim)
		}
		if p.Len() < 2 && len(c.Bandwidth) == 0 {
			return fmt.Errorf("%w: a bandwidth cannot be found from one; give a bandwidth or more points", ErrTooFew)
		}
	}
	return nil
}

// applyRule returns the bandwidth of each coordinate, for an estimate of n points.
func (c Config) applyRule(sets []Points, n float64) ([]float64, error) {
	h, err := c.spreads(sets)
	if err != nil {
		return nil, err
	}
	floats.Scale(c.Rule.Factor(len(h), n), h)
	if c.Rule != Auto && c.Rule != CrossValidation {
		return h, nil
	}
	if c.Rule == CrossValidation {
		floats.Scale(crossValidate(sets, h, n), h)
	}
	for k, least := range LeastBandwidths(c.Complex, sets...) {
		h[k] = max(h[k], least)
	}
	return h, nil
}

// Factor returns the rule's bandwidth for n points of unit spread in dim dimensions.
// For CrossValidation, it is where the search starts.
func (r Rule) Factor(dim int, n float64) float64 {
	d := float64(dim)
	switch {
	case r == Normal || r == Auto && dim == 1:
		return 1.06 * math.Pow(n, -0.2)
	case r == Silverman:
		return math.Pow(4/((d+2)*n), 1/(d+4))
	}
	return math.Pow(4/((2*d+1)*n), 1/(d+4))
}

// spreads returns the rule's s for each coordinate.
func (c Config) spreads(sets []Points) ([]float64, error) {
	variances := make([]float64, sets[0].Dim)
	for k := range variances {
		for _, p := range sets {
			s := deviation(p, k)
			if c.Rule == Auto || c.Rule == CrossValidation {
				s = min(s, spreadCap*robustSpread(p, k))
			}
			variances[k] += s * s / float64(len(sets))
		}
	}
	if slices.Max(variances) == 0 {
		return nil, fmt.Errorf("%w, so no bandwidth can be found from it; check the input, or give a bandwidth", ErrConstant)
	}
	if k := slices.Index(variances, 0); k >= 0 && c.Rule == Normal {
		return nil, fmt.Errorf("%w in coordinate %d; leave that out, or choose another bandwidth rule", ErrConstant, k)
	}

	sharing := 1 // coordinates that have one bandwidth
	switch {
	case c.Rule == Jenssen || c.Rule == Silverman:
		sharing = len(variances)
	case c.Complex && c.Rule != Normal:
		sharing = 2
	}
	spreads := make([]float64, 0, len(variances))
	for group := range slices.Chunk(variances, sharing) {
		spreads = append(spreads, slices.Repeat([]float64{math.Sqrt(stat.Mean(group, nil))}, sharing)...)
	}

	// A constant channel may still differ from one set to another, and that is its
	// only scale. If it does not, any bandwidth will do.
	widest := slices.Max(spreads)
	for k, s := range spreads {
		if s == 0 {
			spreads[k] = cmp.Or(rangeOfFirstPoints(sets, k), widest)
		}
	}
	return spreads, nil
}

// rangeOfFirstPoints returns how far apart the sets' first points lie in coordinate k.
func rangeOfFirstPoints(sets []Points, k int) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range sets {
		low, high = min(low, p.Values[k]), max(high, p.Values[k])
	}
	return high - low
}

// deviation returns the sample standard deviation of coordinate k. It works
// from the first value, so that a constant gives exactly 0 at any offset.
func deviation(p Points, k int) float64 {
	n, first := float64(p.Len()), p.Values[k]
	var mean, squares float64
	for i := k; i < len(p.Values); i += p.Dim {
		mean += p.Values[i] - first
	}
	mean /= n
	for i := k; i < len(p.Values); i += p.Dim {
		d := p.Values[i] - first - mean
		squares += d * d
	}
	return math.Sqrt(squares / (n - 1))
}

const (
	// spreadCap is in robust spreads. Laplacian data, at 1.4, stays under it, so
	// Auto is the textbook rule unless the tails are truly heavy.
	spreadCap = 2

	// quantileSample points place a quartile to about 2 % of the spread.
	quantileSample = 4096
)

// robustSpread returns the standard deviation of the Gaussian that has the
// quartiles of coordinate k. Where those coincide it tries wider quantiles, and
// returns +Inf if they all do.
func robustSpread(p Points, k int) float64 {
	x := p.Sample(quantileSample).Column(k)
	slices.Sort(x)
	for tail := 0.25; ; tail /= 2 {
		i := int(tail * float64(len(x)))
		if width := x[len(x)-1-i] - x[i]; width > 0 {
			return width / (2 * math.Sqrt2 * math.Erfinv(1-2*tail))
		}
		if i == 0 {
			return math.Inf(1)
		}
	}
}
