package burst

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// start measures the DC offset, the steady carriers and the floor in the first rows.
func (s *Scanner) start() {
	s.started = true
	s.history.offset = s.quietMean(s.history.written - s.padding)
	s.floor.least = max(s.unditheredStep(), leastDensity)
	s.floor.density = s.measureFloor()
	if s.findCarriers() {
		s.history.offset = s.quietMean(s.history.written - s.padding)
		s.floor.density = s.measureFloor()
	}
	s.uncoverSignals()
}

// measureFloor returns the floor of the latest rows.
func (s *Scanner) measureFloor() spectrum {
	when := s.history.latestRows()
	rows := s.rows[:when.len()/rowLen]
	for i := range rows {
		s.measureRow(&rows[i], when.from/rowLen+int64(i))
	}
	return floorOf(rows, s.floor.least)
}

// cancelNewCarriers takes off the carriers that the floor has learned since the start, and lowers it again.
func (s *Scanner) cancelNewCarriers() {
	if s.findCarriers() {
		for bin, density := range s.measureFloor() {
			s.floor.density[bin] = min(s.floor.density[bin], density)
		}
	}
}

// quietMean returns the mean of the frames, among some first samples, that have about the least power.
func (s *Scanner) quietMean(samples int64) complex64 {
	s.history.offset = 0
	var sums [warmUpRows * rowFrames]complex128
	var energies [warmUpRows * rowFrames]float64
	frames := int(samples) / bins
	least := math.Inf(1)
	for i := range frames {
		s.history.load(s.frame[:], int64(i)*bins, span{0, samples})
		sums[i], energies[i], _ = vec.Moments(s.frame[:])
		least = min(least, energies[i])
	}
	var sum complex128
	count := 0
	for i := range frames {
		if energies[i] <= 2*least {
			sum += sums[i]
			count += bins
		}
	}
	return complex64(dsp.Scaled(sum, 1/float64(max(count, 1))))
}

// unditheredStep returns the square of the converter's step if the noise in the first rows is too
// weak to move it, and otherwise 0. The flicker of its last bit then comes in bursts, which are not signals.
func (s *Scanner) unditheredStep() float32 {
	step, changes := float32(math.MaxFloat32), int64(0)
	for index := range s.history.written / rowLen {
		x := s.history.row(s.baseband, index)
		for i := 1; i < len(x); i++ {
			if change := dsp.Power(x[i] - x[i-1]); change > 0 {
				changes++
				step = min(step, change)
			}
		}
	}
	if changes == 0 || changes > (s.history.written-s.padding)/2 {
		return 0
	}
	return step
}
