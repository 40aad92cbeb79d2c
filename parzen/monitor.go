package parzen

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/fault"
)

const (
	// MaxWindow is the longest window of a [Monitor] in up to three dimensions.
	MaxWindow = 1 << 22

	// MaxWindowUnbinned is the longest in more, where a reading sums every pair.
	// The reference is sampled to as many points.
	MaxWindowUnbinned = 1 << 13

	defaultWindow = 1024

	// condenseCells is the fewest cells to a standard deviation in a condensed
	// reference. Merging the points of one loses under 1 % of the window's variance.
	condenseCells = 3
)

// MonitorConfig configures a [Monitor]. The zero value works.
type MonitorConfig struct {
	// Window is the number of latest points that are compared. The default is 1024.
	Window int

	// Bandwidth, Rule and Complex are as in [Config]. The rule takes the spread of
	// the reference and the size of the smaller of the reference and the window.
	Bandwidth []float64
	Rule      Rule
	Complex   bool
}

// A Monitor detects change: it gives the [Divergence], with the Gaussian window,
// between a reference and the latest points of a stream. It allocates nothing
// after construction, and is not safe for concurrent use.
type Monitor struct {
	summer       *summer
	bandwidth    []float64
	reference    subset
	logReference float64 // the logarithm of its volume

	window  subset // a ring, since the order of the points does not matter
	next    int    // the point to replace
	full    bool
	skipped int64
}

// NewMonitor returns a monitor with an empty window. It keeps a summary of the
// reference, not the points themselves.
func NewMonitor(reference Points, c MonitorConfig) (*Monitor, error) {
	if c.Window == 0 {
		c.Window = defaultWindow
	}
	dim, limit := reference.Dim, MaxWindow
	if dim > maxLatticeDim {
		limit = MaxWindowUnbinned
	}
	if c.Window < 2 || c.Window > limit {
		return nil, fault.New("parzen", "a window holds 2 to %d points of dimension %d, not %d", limit, dim, c.Window)
	}
	h, err := Config{Bandwidth: c.Bandwidth, Rule: c.Rule, Complex: c.Complex}.bandwidth([]Points{reference}, float64(min(c.Window, reference.Len())))
	if err != nil {
		return nil, err
	}
	s := newSummer(Gaussian, h, math.Sqrt2)
	m := &Monitor{summer: s, bandwidth: h, window: whole(Points{Dim: dim, Values: make([]float64, c.Window*dim)})}
	if s.lattice != nil {
		s.lattice.reserve()
		m.reference = s.lattice.condense(reference)
	} else {
		m.reference = whole(Points{Dim: dim, Values: slices.Clone(reference.Sample(limit).Values)})
	}
	m.logReference = math.Log(s.total(m.reference, m.reference))

	most := max(c.Window, m.reference.Len())
	s.sums, s.spare = resize(s.sums, most), resize(s.spare, most)
	s.tilted[0].reserve(most, dim)
	s.tilted[1].reserve(most, dim)
	return m, nil
}

// condense merges the points in each small cell into one weighted point at
// their mean, so that a reading costs the same however long the reference was.
func (l *lattice) condense(p Points) subset {
	out, cells := subset{Points: Points{Dim: p.Dim}}, map[[maxLatticeDim]float64]int{}
	for i := range p.Len() {
		var cell [maxLatticeDim]float64
		for k, v := range p.At(i) {
			cell[k] = math.Floor(v * l.inverse[k] * max(l.fine, condenseCells))
		}
		j, ok := cells[cell]
		if !ok {
			j, cells[cell] = len(out.weight), len(out.weight)
			out.Values, out.weight = append(out.Values, p.At(i)...), append(out.weight, 0)
		}
		out.weight[j]++
		for k, mean := range out.At(j) {
			out.At(j)[k] += (p.At(i)[k] - mean) / out.weight[j]
		}
	}
	out.index = count(nil, out.Len())
	return out
}

// Write appends whole points, each of the reference's dimension, and drops as
// many of the oldest. A point that holds NaN or an infinity is skipped and counted.
func (m *Monitor) Write(src []float32) error {
	dim := m.window.Dim
	if len(src)%dim != 0 {
		return fault.New("parzen", "%d values do not make whole points of %d coordinates", len(src), dim)
	}
	for ; len(src) > 0; src = src[dim:] {
		if slices.ContainsFunc(src[:dim], func(v float32) bool { return v-v != 0 }) {
			m.skipped++
			continue
		}
		for k, v := range src[:dim] {
			m.window.Values[m.next*dim+k] = float64(v)
		}
		m.next++
		if m.next == len(m.window.index) {
			m.next, m.full = 0, true
		}
	}
	return nil
}

// Divergence returns the divergence of the window from the reference. Until the
// window has filled, ok is false. A reading costs time in proportion to the
// window, so take a few in each window's length, not one for each point.
func (m *Monitor) Divergence() (divergence float64, ok bool) {
	if !m.full {
		return 0, false
	}
	// Sums reorder the indexes. Starting afresh keeps a reading, to the last bit,
	// independent of those before it.
	count(m.window.index, m.window.Len())
	count(m.reference.index, m.reference.Len())

	s := m.summer
	logNorm := (m.logReference + math.Log(s.total(m.window, m.window))) / 2
	logCut := math.Log(s.total(m.reference, m.window))
	if logCut-logNorm < math.Log(s.faintCut()) {
		logCut = s.addFarCut(math.Inf(-1), m.reference, m.window)
	}
	return max(0, logNorm-logCut), true
}

// Bandwidth returns the bandwidth of each coordinate. The slice is the monitor's
// own and must not be changed.
func (m *Monitor) Bandwidth() []float64 { return m.bandwidth }

// Skipped returns the number of points left out for holding NaN or an infinity.
func (m *Monitor) Skipped() int64 { return m.skipped }

// Reset empties the window and clears the count of skipped points.
func (m *Monitor) Reset() { m.next, m.full, m.skipped = 0, false, 0 }
