package parzen

import "math"

// A subset is some of a set's points. Narrowing or splitting it reorders its
// index in place, so a recursion over subsets needs no memory of its own.
type subset struct {
	Points
	index  []int32
	weight []float64 // by point, not by place in the index; nil if all are 1
}

// A box bounds points.
type box struct{ lo, hi [MaxDim]float64 }

func whole(p Points) subset { return subset{Points: p, index: count(nil, p.Len())} }

// count returns 0 to n-1, in buf if that is large enough.
func count(buf []int32, n int) []int32 {
	buf = resize(buf, n)
	for i := range buf {
		buf[i] = int32(i)
	}
	return buf
}

// resize returns n elements of any value, in buf if that is large enough.
func resize[T float64 | int32](buf []T, n int) []T {
	if cap(buf) < n {
		return make([]T, n)
	}
	return buf[:n]
}

// pairs returns the number of pairs that a and b make, which may overflow an int.
func pairs(a, b subset) float64 { return float64(len(a.index)) * float64(len(b.index)) }

func (s *subset) weightOf(i int32) float64 {
	if s.weight == nil {
		return 1
	}
	return s.weight[i]
}

// mass returns the sum of the weights.
func (s subset) mass() (sum float64) {
	if s.weight == nil {
		return float64(len(s.index))
	}
	for _, i := range s.index {
		sum += s.weight[i]
	}
	return sum
}

func (s subset) slice(from, to int) subset {
	s.index = s.index[from:to]
	return s
}

// bound sets b to the smallest box that holds the subset.
func (s subset) bound(b *box) {
	for k := range s.Dim {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, i := range s.index {
			v := s.Values[int(i)*s.Dim+k]
			if v < lo {
				lo = v
			}
			if v > hi {
				hi = v
			}
		}
		b.lo[k], b.hi[k] = lo, hi
	}
}

// partition separates the points whose coordinate k is from lo to hi.
func (s subset) partition(k int, lo, hi float64) (inside, outside subset) {
	n := 0
	for j, i := range s.index {
		if v := s.Values[int(i)*s.Dim+k]; v >= lo && v <= hi {
			s.index[n], s.index[j] = i, s.index[n]
			n++
		}
	}
	return s.slice(0, n), s.slice(n, len(s.index))
}

// halve splits the subset across the middle of side k of its box. Neither half
// is empty if that side has any length.
func (s subset) halve(b *box, k int) (lower, upper subset) {
	middle := (b.lo[k] + b.hi[k]) / 2
	if middle == b.hi[k] { // the ends are neighbouring floats
		middle = b.lo[k]
	}
	return s.partition(k, b.lo[k], middle)
}

// split is like halve, but where a few outliers make the side long, it cuts close to
// the crowd. Halving would go over the crowd once for every doubling of their distance.
func (s subset) split(b *box, k int) (lower, upper subset) {
	const sampled = 64
	lo, hi := math.Inf(1), math.Inf(-1)
	for j := 0; j < len(s.index); j += len(s.index)/sampled + 1 {
		v := s.Values[int(s.index[j])*s.Dim+k]
		lo, hi = min(lo, v), max(hi, v)
	}
	// The cut lies half the crowd's width outside it, on the side that the middle is on.
	lo, hi = lo-(hi-lo)/2, hi+(hi-lo)/2
	switch middle := (b.lo[k] + b.hi[k]) / 2; {
	case hi < middle:
		return s.partition(k, b.lo[k], hi)
	case lo > middle:
		upper, lower = s.partition(k, lo, b.hi[k])
		return lower, upper
	}
	return s.halve(b, k)
}

// reserve makes s the whole of n weighted points, whose values are yet to be set.
func (s *subset) reserve(n, dim int) {
	s.Points = Points{Dim: dim, Values: resize(s.Values, n*dim)}
	s.index, s.weight = count(s.index, n), resize(s.weight, n)
}
