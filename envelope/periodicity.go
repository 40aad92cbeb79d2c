package envelope

import "math"

func (d *detector) heights(view View) []float64 {
	for i, v := range d.views {
		if v == view {
			return d.row(firstViewRow + i)
		}
	}
	return nil
}

// heightAt returns the height of the bin that is nearest to a frequency.
func (d *detector) heightAt(heights []float64, frequency float64) float64 {
	if k := d.bin(frequency); k >= 0 && k < len(heights) {
		return heights[k]
	}
	return leastHeight
}

// isPresent reports whether m is high enough, and has a period of its own.
func (d *detector) isPresent(m Measurement) bool {
	return m.Height >= d.threshold && m.fixesItsPeriod(d.threshold)
}

// fixesItsPeriod reports whether the harmonics that pass the threshold have no
// common divisor but 1. A peak at twice the line, alone, may be anything's.
func (m Measurement) fixesItsPeriod(threshold float64) bool {
	divisor := 0
	for i, height := range m.Harmonics {
		if height >= threshold {
			divisor = gcd(divisor, i+1)
		}
	}
	return divisor == 1
}

// strongest returns the highest family of harmonics, in any view, whose
// fundamental is between two frequencies. Bins that are taken count as the floor.
func (d *detector) strongest(low, high float64) Measurement {
	// Fundamentals are tried at a spacing that moves the last harmonic by one bin.
	from, to := min(d.bin(Harmonics*low), d.bins-1), min(d.bin(Harmonics*high), d.bins-1)
	best, bestView, bestLast := math.Inf(-1), 0, from
	for last := from; last <= to; last++ {
		var room [Harmonics]int
		free, bound := room[:0], 0.0
		for h := 1; h <= Harmonics; h++ {
			if k := (h*last + Harmonics/2) / Harmonics; d.owner[k] == 0 {
				free = append(free, k)
				bound += d.tallest[k]
			}
		}
		for view := 0; view < len(d.views) && bound > best; view++ {
			sum, heights := 0.0, d.row(firstViewRow+view)
			for _, k := range free {
				sum += heights[k]
			}
			if sum > best {
				best, bestView, bestLast = sum, view, last
			}
		}
	}
	return d.measure(d.views[bestView], float64(bestLast)*d.step/Harmonics)
}

// measure reads the harmonics of a frequency, of which those that are taken count
// as the floor. It refines the frequency by least squares over their peaks, each
// weighted by its power.
func (d *detector) measure(view View, frequency float64) Measurement {
	m, heights := Measurement{View: view}, d.heights(view)
	var moment, mass float64
	for i := range m.Harmonics {
		order := float64(i + 1)
		k := min(d.bin(order*frequency), d.bins-1)
		if d.owner[k] == 0 {
			m.Harmonics[i] = heights[k]
		}
		m.Height += m.Harmonics[i] / Harmonics
		weight := order * math.Pow(10, m.Harmonics[i]/10)
		moment += weight * peakNear(heights, k)
		mass += weight * order
	}
	m.Measured = d.step * moment / mass
	return m
}

// amplitude returns that of the plain envelope at a frequency, from the energy of its main lobe.
func (d *detector) amplitude(frequency float64) float64 {
	k, reach := d.bin(frequency), d.binsOf(mainLobe)
	var energy float64
	for _, p := range d.row(plainRow)[min(max(k-reach, 0), d.bins):min(k+reach+1, d.bins)] {
		energy += p
	}
	return math.Sqrt(energy / d.weight)
}

// peakNear returns the top of a parabola through three bins, if it is within a bin of k.
func peakNear(heights []float64, k int) float64 {
	if k < 1 || k+1 >= len(heights) {
		return float64(k)
	}
	left, right := heights[k-1], heights[k+1]
	if curvature := 2*heights[k] - left - right; 2*curvature > math.Abs(right-left) {
		return float64(k) + (right-left)/(2*curvature)
	}
	return float64(k)
}

// nextPeriodicity returns the strongest family that is not taken, by its own fundamental.
func (d *detector) nextPeriodicity() Measurement {
	m := d.strongest(2*firstCell*d.resolution, d.top()/Harmonics)
	if m.Height >= d.threshold {
		m = d.fundamental(m)
	}
	m.Present = d.isPresent(m)
	return m
}

// fundamental returns the slowest periodicity that has m among its harmonics, which may be m.
func (d *detector) fundamental(m Measurement) Measurement {
	heights := d.heights(m.View)
	for order := maxOrder; order >= 2; order-- {
		slower := m.Measured / float64(order)
		if slower < 2*firstCell*d.resolution {
			continue // Its harmonics would run together.
		}
		// Those harmonics that a faster periodicity could not explain.
		var sum, count float64
		for h := 1; h < Harmonics*order; h++ {
			if k := d.bin(float64(h) * slower); gcd(h, order) == 1 && k < d.bins {
				sum += heights[k]
				count++
			}
		}
		if sum < combShare*m.Height*count {
			continue
		}
		// A bearing's own sidebands can fill such a comb, but not its start.
		if start := d.measure(m.View, slower); start.Height >= m.Height-lead {
			start.Measured = slower // The higher harmonic fixes it better.
			return start
		}
	}
	return m
}

// isClippedTone reports whether m is a multiple of a strong tone in clipped input.
// Each clipped crest of such a tone looks like an impact.
func (d *detector) isClippedTone(m Measurement) bool {
	shares := d.row(tonesRow)
	for order := 1.0; order <= maxOrder; order++ {
		k := d.bin(m.Measured / order)
		if k < d.binsOf(firstCell) || k >= d.bins || shares[k]*d.clipped < clippedToneShare*d.weight*d.weight {
			continue
		}
		if math.Abs(peakNear(d.tones, k)*d.step-m.Measured/order) <= clippedToneCells*d.resolution {
			return true
		}
	}
	return false
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// take takes the harmonics of m out of the search for later periodicities, with
// their sidebands at a spacing, unless that is 0.
func (d *detector) take(m Measurement, spacing float64) {
	sidebands, heights := 0.0, d.heights(m.View)
	if spacing != 0 {
		sidebands = takenSidebands
	}
	for harmonic := m.Measured; harmonic < d.top()+sidebands*spacing; harmonic += max(m.Measured, d.step) {
		for sideband := -sidebands; sideband <= sidebands; sideband++ {
			d.takePeak(heights, harmonic+sideband*spacing, m.Measured)
		}
	}
}

// takePeak gives the bins of a peak to an owner: its main lobe, and its skirts for
// as long as they stay high. Jitter and what is left of a change of speed make those.
func (d *detector) takePeak(heights []float64, frequency, owner float64) {
	centre, lobe := d.bin(frequency), d.binsOf(mainLobe)
	widest := lobe + d.bin(widestSkirt*frequency)
	for _, side := range [...]int{-1, 1} {
		end := lobe
		for i := 0; i <= min(end, widest); i++ {
			k := centre + side*i
			if k < 0 || k >= d.bins {
				break
			}
			if d.owner[k] == 0 {
				d.owner[k] = owner
			}
			if heights[k] >= d.threshold-lead {
				end = max(end, i+1)
			}
		}
	}
}
