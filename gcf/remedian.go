package gcf

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

const (
	// mostRows is the number of segments up to which the median is exact.
	mostRows = 64

	// rowsMerged is how many rows of one level give way to their median. Ten
	// levels then fit, which is 280 million segments.
	rowsMerged = 7

	// forgotten is the age, in time constants, at which a row is dropped.
	forgotten = 10
)

// A remedian keeps the median of any number of spectra in bounded memory, as
// medians of medians, after Rousseeuw and Bassett.
type remedian struct {
	config Config
	rows   []row // oldest first; those beyond the length lend their memory
}

// A row is the median of rowsMerged^level segments.
type row struct {
	power        []uint32 // the upper halves of float64s, which keep their order and range
	level        int
	first, start int64 // the first samples of its first and its last segment
}

func newRemedian(config Config, bins int) *remedian {
	rows := make([]row, mostRows)
	for i := range rows {
		rows[i].power = make([]uint32, bins)
	}
	return &remedian{config, rows[:0]}
}

// add takes the spectrum of the segment that starts at a sample.
func (m *remedian) add(power []float64, start int64) {
	for len(m.rows) > 0 && m.weight(m.rows[0], start) == 0 {
		m.drop(0)
	}
	if len(m.rows) == mostRows {
		m.merge()
	}
	m.rows = m.rows[:len(m.rows)+1]
	r := &m.rows[len(m.rows)-1]
	r.level, r.first, r.start = 0, start, start
	for k, p := range power {
		r.power[k] = uint32(math.Float64bits(p) >> 32)
	}
}

func (m *remedian) drop(i int) {
	last, spare := len(m.rows)-1, m.rows[i]
	copy(m.rows[i:], m.rows[i+1:])
	m.rows[last] = spare
	m.rows = m.rows[:last]
}

// merge makes room, from the oldest rows of the lowest level that has enough.
func (m *remedian) merge() {
	for i := len(m.rows) - rowsMerged; i >= 0; i-- {
		group := m.rows[i:][:rowsMerged]
		if level := group[0].level; level != group[rowsMerged-1].level || i > 0 && m.rows[i-1].level == level {
			continue
		}
		for k := range group[0].power {
			var values [rowsMerged]float64
			for j := range values {
				values[j] = float64(group[j].power[k])
			}
			group[0].power[k] = uint32(dsp.Median(values[:]))
		}
		group[0].level++
		group[0].start = group[rowsMerged-1].start
		for range rowsMerged - 1 {
			m.drop(i + 1)
		}
		return
	}
	m.drop(0)
}

// weight returns the number of a row's segments that count when so many samples have come.
func (m *remedian) weight(r row, now int64) float64 {
	segments, c := math.Pow(rowsMerged, float64(r.level)), m.config
	switch {
	case c.Window != 0 && r.first < now-int64(c.Window):
		return 0
	case c.Memory == 0:
		return segments
	case float64(now-r.start) > forgotten*c.Memory:
		return 0
	}
	return segments * math.Exp(-float64(now-(r.first+r.start)/2)/c.Memory)
}

// median sets dst to the weighted median of the rows, and reports whether any count.
func (m *remedian) median(dst []float64, now int64) bool {
	var weights [mostRows]float64
	var total float64
	for i, r := range m.rows {
		weights[i] = m.weight(r, now)
		total += weights[i]
	}
	if total == 0 {
		return false
	}
	var room [mostRows]int64
	for k := range dst {
		sorted := room[:len(m.rows)] // each power, with its row's number in the lower half
		for i, r := range m.rows {
			sorted[i] = int64(r.power[k])<<32 | int64(i)
		}
		slices.Sort(sorted)
		for i, below := 0, 0.0; below < total/2; i++ {
			below += weights[uint32(sorted[i])]
			dst[k] = math.Float64frombits(uint64(sorted[i]) &^ math.MaxUint32)
		}
	}
	return true
}
