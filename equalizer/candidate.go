package equalizer

import "github.com/deconv/deconv/internal/adapt"

// A candidate is a filter, and what its outputs on a batch are like.
type candidate[T Sample] struct {
	adapt.Filter[T]
	adapt.Summary
	negentropy float64 // in nats a sample, less what fitting alone explains
	likeness   float64 // the output's greatest correlation with an input
	fitted     bool
}

func (c *candidate[T]) set(other *candidate[T]) {
	f := c.Filter
	f.Set(other.Filter)
	*c, c.Filter = *other, f
}

// clean reports whether the output plainly has a few levels.
func (c *candidate[T]) clean() bool { return c.Entropy < -cleanLevels }

// unbeatable reports whether no other start could do better. A sum of a few symbols
// is clean too, but not white, and whitened runs of a line code are heavy-tailed.
func (c *candidate[T]) unbeatable() bool {
	white := c.Redundancy < maxRedundancy/4+chanceRedundancy/c.Outputs
	symbols, impulses := white && c.Kurtosis() < symbolKurtosis, c.Sparse() && !c.tooFewImpulses()
	return c.negentropy > trueNegentropy && (symbols || impulses)
}

// tooFewImpulses reports whether so few impulses hold the output's energy that any channel could be fitted to them.
func (c *candidate[T]) tooFewImpulses() bool { return c.Outputs < maxImpulses*(c.Kurtosis()+3) }

// mayEncode reports whether a filter could turn c's output into other's with no loss
// of negentropy: a repeating pattern into another, or long runs into their edges.
func (c *candidate[T]) mayEncode(other *candidate[T]) bool {
	pattern := other.Redundancy > maxRedundancy/2 && !c.Sparse() && !other.Sparse()
	edges := c.Kurtosis() < 0 && other.Kurtosis() > plainImpacts
	return c.clean() && other.clean() && c.Redundancy > maxRedundancy/2 && (pattern || edges)
}

// beats reports whether c is better than other by a margin. Of two outputs that
// may be one code, the one nearest to no filter is the likeliest.
func (c *candidate[T]) beats(other *candidate[T], margin float64) bool {
	if c.mayEncode(other) || other.mayEncode(c) {
		margin += likenessWeight * (other.likeness - c.likeness)
	}
	return c.negentropy > other.negentropy+margin
}
