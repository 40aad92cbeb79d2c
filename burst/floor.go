package burst

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A spectrum is a density for each bin, in order of frequency from 0: the power that the
// input would have if it were that strong in every bin.
type spectrum [bins]float32

// at returns a bin, which may be counted from below 0 or beyond the end.
func (s *spectrum) at(bin int) float32 { return s[bin&(bins-1)] }

// power returns the power in the bins that a band touches.
func (s *spectrum) power(band dsp.Band) (sum float64) {
	for bin := firstBin(band); bin <= lastBin(band); bin++ {
		sum += float64(s.at(bin))
	}
	return sum / bins
}

func firstBin(band dsp.Band) int { return int(math.Round(band.Low * bins)) }

func lastBin(band dsp.Band) int { return int(math.Round(band.High * bins)) }

// A floor is the spectrum of the noise, with whatever is always there. Its shape is learned
// slowly. Its level is measured afresh in each spectrum, from the quietest parts of the
// band, so that a click, a change of gain or a strong sender's splatter is not a burst.
type floor struct {
	density spectrum
	ratio   spectrum // to it, of the spectrum whose level was last measured
	least   float32  // density
	used    int      // bins: a real input has only half as many
}

// floorOf returns the floor of some rows, which may hold bursts. It is nowhere under a least density.
func floorOf(rows []spectrum, least float32) (density spectrum) {
	// In noise, the lower quartile of a bin is 0.63 of its mean. If a burst fills most
	// of the rows, the floor is not far above the quietest pair of them.
	const quartileOfMean, meanOverLeast = 0.63, 6
	var column [warmUpRows]float32
	for bin := range density {
		values := column[:0]
		for i := range rows {
			if rows[i][bin] > 0 { // digital silence says nothing of the noise
				values = append(values, rows[i][bin])
			}
		}
		density[bin] = least
		if len(values) == 0 {
			continue
		}
		lowest := values[0]
		for i := 1; i < len(values); i++ {
			lowest = min(lowest, (values[i-1]+values[i])/2)
		}
		slices.Sort(values)
		density[bin] = max(min(values[len(values)/4]/quartileOfMean, meanOverLeast*lowest), least)
	}

	// A few rows give a rough floor. Smooth it, but keep the carriers that stand out.
	rough := density
	var near [2*wideBins + 1]float32
	for bin := range density {
		for i := range near {
			near[i] = rough.at(bin + i - wideBins)
		}
		if typical := dsp.Median(near[:]); rough[bin] < typical*(1+4/float32(math.Sqrt(float64(len(rows))))) {
			density[bin] = typical
		}
	}
	return density
}

// level returns the factor by which the noise in a spectrum is above the floor.
func (f *floor) level(s *spectrum) float32 {
	var groups [floorGroups]float32
	size := f.used / floorGroups
	var peak float32
	for g := range groups {
		var sum float32
		for bin := g * size; bin < (g+1)*size; bin += 4 { // Four at a time do not wait for one another.
			ratio, above, floor := (*[4]float32)(f.ratio[bin:]), (*[4]float32)(s[bin:]), (*[4]float32)(f.density[bin:])
			a, b, c, d := above[0]/floor[0], above[1]/floor[1], above[2]/floor[2], above[3]/floor[3]
			*ratio = [4]float32{a, b, c, d}
			sum += (a + b) + (c + d)
		}
		groups[g] = sum / float32(size)
		peak = max(peak, sum)
	}
	// A low quantile is safe from bursts, and the mean of all that are near it is steadier.
	// In most rows every group is near the lowest, and the quantile need not be found.
	limit := 2 * slices.Min(groups[:])
	if peak > limit*float32(size) {
		limit = 2 * dsp.Select(groups[:], floorGroups/8)
	}
	var sum, count float32
	for _, mean := range groups {
		if mean <= limit {
			sum += mean
			count++
		}
	}
	return max(sum/count, peak/dynamicRange)
}

// believed returns the level that is used for one that was measured. A sudden fall is
// followed only as the floor is, since a row that is partly silent has a rough spectrum.
func believed(level float32) float32 { return max(level, 0.7) }

// follow moves the floor towards a row with a level, in the bins that are not busy.
func (f *floor) follow(row *spectrum, level float32, busy *[bins]bool, anyBusy bool) {
	switch isSteady := level < steadyFloor && level > 1/steadyFloor; {
	case isSteady && f.least == leastDensity && *busy == [bins]bool{}: // A short cut for most rows.
		vec.Mix(f.density[:f.used], 1-1.0/floorRows, row[:f.used], 1.0/floorRows)
		vec.Normalize(f.density[:], f.density[:], -leastDensity/floorRows, 1)
	case isSteady:
		for bin := range f.used {
			if !busy[bin] {
				f.density[bin] += (vec.Clamp(row[bin], f.least, math.MaxFloat32) - f.density[bin]) * (1.0 / floorRows)
			}
		}
	case !anyBusy && level > 0:
		factor := float32(math.Pow(float64(level), 8.0/floorRows))
		for bin := range f.density {
			f.density[bin] = max(factor*f.density[bin], f.least)
		}
	}
}

// quietest returns the lower quartile of the bins.
func (f *floor) quietest() float32 {
	sorted := f.density
	slices.Sort(sorted[:f.used])
	return sorted[f.used/4]
}
