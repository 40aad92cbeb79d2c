package constellation

import (
	"cmp"
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/internal/vec"
)

// A candidate is an alphabet fitted to a stretch of unit power by its decisions.
type candidate struct {
	Fit
	tally
	cost      float64 // nats a symbol that it takes to describe the stretch: the labels, and then the errors
	shaped    bool    // whether the levels' own frequencies describe the labels better than equal ones
	priorCost float64 // nats that it takes to state those frequencies
}

// A tally is what one pass of decisions saw.
type tally struct {
	symbols  int
	outliers int                  // those more than the least distance from any point
	noise    float64              // the mean squared error of the rest, at the points' scale
	uses     [2 * maxLevels]int32 // of each level of I and then of Q; of each point, for PSK and APSK
}

// bestLevels returns the PAM alphabet that best describes a real stretch, and
// sets aligned to the stretch at the scale of its points.
func bestLevels(y []float32, aligned []complex64, only Alphabet) (best candidate) {
	var h histogram
	for _, v := range y {
		h.add(v)
	}
	for a := PAM2; a <= PAM8 && !best.clear(1); a++ {
		if only != None && a != only {
			continue
		}
		// These quantiles lie in the outer levels, even where those are rarer than the rest.
		g := &geometries[a]
		low, high := h.extremes(len(y) / (6 * g.levels))
		c := candidate{Fit: Fit{Alphabet: a, Gain: (high - low) / float64(2*g.level[g.levels-1]), Offset: (high + low) / 2}}
		c.converge(func() { c.stepLevels(y) })
		if a != PAM3 || !c.isLopsided(y) {
			best.keepBetter(&c, 1)
		}
	}
	Align(aligned, y, best.Fit)
	return best
}

// converge repeats a step until the error stops falling.
func (c *candidate) converge(step func()) {
	last := math.Inf(1)
	for range maxPasses {
		step()
		now := c.noise*c.Gain*c.Gain + float64(c.outliers)/float64(c.symbols)
		if !(now < last*(1-settled)) {
			return
		}
		last = now
	}
}

// stepLevels decides each sample, and refits gain and offset to the decisions by least squares.
func (c *candidate) stepLevels(y []float32) {
	g := &geometries[c.Alphabet]
	c.tally = tally{symbols: len(y)}
	scale, offset, limit := float32(1/c.Gain), float32(c.Offset), float32(g.distance*g.distance)
	var sumE, sumEA, sumEE float32
	for _, v := range y {
		v = (v - offset) * scale
		k := g.index(v)
		e := v - g.level[k]
		if e*e > limit {
			c.outliers++
			continue
		}
		c.uses[k]++
		sumE, sumEA, sumEE = sumE+e, sumEA+e*g.level[k], sumEE+e*e
	}
	var sumA, sumAA float64
	for k, level := range g.level[:g.levels] {
		sumA, sumAA = sumA+float64(c.uses[k])*float64(level), sumAA+float64(c.uses[k])*float64(level*level)
	}
	n := float64(len(y) - c.outliers)
	slope := (n*float64(sumEA) - sumA*float64(sumE)) / (n*sumAA - sumA*sumA + leastNoise)
	shift := (float64(sumE) - slope*sumA) / n
	c.noise = (float64(sumEE) - slope*float64(sumEA) - shift*float64(sumE)) / n
	c.Offset += c.Gain * shift
	c.grow(1 + slope)
}

// isLopsided reports whether one outer level of three is far wider than the other. It then
// stands for two of four levels that lie close together, as a code of three levels is symmetric.
func (c *candidate) isLopsided(y []float32) bool {
	g := &geometries[c.Alphabet]
	var sums, squares, counts [maxLevels]float32
	for _, v := range y {
		v = (v - float32(c.Offset)) / float32(c.Gain)
		k := g.index(v)
		e := vec.Clamp(v-g.level[k], -float32(g.distance)/2, float32(g.distance)/2)
		sums[k] += e
		squares[k] += e * e
		counts[k]++
	}
	variance := func(k int) float32 { return (squares[k] - sums[k]*sums[k]/counts[k]) / counts[k] }
	low, high := variance(0), variance(g.levels-1)
	return max(low, high) > lopsidedRatio*min(low, high)+float32(binWidth*binWidth)
}

// grow multiplies the gain, which makes the same error smaller at the points' scale.
func (c *candidate) grow(factor float64) { c.Gain, c.noise = c.Gain*factor, c.noise/(factor*factor) }

// Align sets dst to y with a fit's gain, offset and carrier taken out.
func Align[T Sample](dst []complex64, y []T, f Fit) {
	if !isIQ[T]() {
		scale, offset := float32(1/f.Gain), float32(f.Offset)
		for n, v := range vec.Floats(y) {
			dst[n] = complex((v-offset)*scale, 0)
		}
		return
	}
	turn, step := cmplx.Rect(1/f.Gain, -2*math.Pi*f.Phase), phasor(-f.Frequency)
	for n, z := range asIQ(y) {
		dst[n] = times(z, complex64(turn))
		turn *= step
	}
}

// stepPoints decides each sample, and refits gain, phase and frequency to the
// decisions by one Gauss-Newton step.
func (c *candidate) stepPoints(y, scratch []complex64) {
	g := &geometries[c.Alphabet]
	c.tally = tally{symbols: len(y)}
	Align(scratch, y, c.Fit)
	limit, middle := float32(g.distance*g.distance), float32(len(y)-1)/2
	var sumAA, sumEE, radial, across, acrossT float32
	for n, z := range scratch[:len(y)] {
		var a complex64
		var use int
		switch g.family {
		case pamFamily:
			use = g.index(real(z))
			a = complex(g.level[use], 0)
		case qamFamily:
			i, q := g.index(real(z)), g.index(imag(z))
			a, use = complex(g.level[i], g.level[q]), i
			c.uses[maxLevels+q]++
		default:
			point, label := g.nearest(z)
			a, use = point, int(label)
		}
		c.uses[use]++
		e := z - a
		if squared(e) > limit {
			c.outliers++
			continue
		}
		turn := imag(e)*real(a) - real(e)*imag(a)
		sumAA, sumEE, radial = sumAA+squared(a), sumEE+squared(e), radial+real(e)*real(a)+imag(e)*imag(a)
		across, acrossT = across+turn, acrossT+turn*(float32(n)-middle)
	}
	energy := float64(sumAA) + leastNoise
	growth, angle := float64(radial)/energy, float64(across)/energy
	slope := float64(acrossT) / (energy * float64(len(y)) * float64(len(y)) / 12)
	c.noise = (float64(sumEE) - growth*float64(radial) - angle*float64(across) - slope*float64(acrossT)) / float64(len(y)-c.outliers)
	c.grow(1 + growth)
	c.Phase += (angle - slope*float64(middle)) / (2 * math.Pi)
	c.Frequency += slope / (2 * math.Pi)
}

// keepBetter replaces c with other if that uses its whole alphabet and describes
// the stretch, whose samples have so many dimensions, in fewer nats.
func (c *candidate) keepBetter(other *candidate, dims float64) {
	if other.describe(dims) && (c.Alphabet == None || other.cost < c.cost) {
		*c = *other
	}
}

// describe sets the costs, and reports whether the fit is one of the whole alphabet.
func (c *candidate) describe(dims float64) bool {
	g := &geometries[c.Alphabet]
	n, kinds, axes := float64(c.symbols), cmp.Or(g.levels, len(g.points)), 1
	if g.family == qamFamily {
		axes = 2
	}
	var entropy float64
	var rare int
	for axis := range axes {
		for k, uses := range c.uses[axis*maxLevels:][:kinds] {
			if float64(uses) < leastUse*n/float64(kinds) {
				rare++
			} else if g.levels > 0 {
				entropy -= float64(uses) * math.Log(c.frequency(k))
			}
		}
	}
	labels, prior := n*math.Log(float64(len(g.points))), float64(kinds-1)/2*math.Log(n) // Schwarz's criterion
	c.shaped, c.priorCost = false, 0
	if g.levels > 0 && entropy+prior < labels {
		labels, c.shaped, c.priorCost = entropy+prior, true, prior
	}
	c.noise = max(c.noise, leastNoise)
	outliers := float64(c.outliers) / n
	errors := dims / 2 * math.Log(2*math.Pi*math.E*c.noise*c.Gain*c.Gain/dims)
	c.cost = (1-outliers)*(labels/n+errors) - outliers*math.Log(outlierDensity(dims))

	// A ring's points have so few uses each that some may have none by chance.
	whole := rare == 0 || g.levels == 0 && rare <= kinds/16
	return whole && c.Gain > 0 && !math.IsNaN(c.cost)
}

// frequency returns how often a level of PAM or QAM is used. I and Q are taken to be alike.
func (c *candidate) frequency(level int) float64 {
	if geometries[c.Alphabet].family == qamFamily {
		return float64(c.uses[level]+c.uses[maxLevels+level]) / float64(2*c.symbols)
	}
	return float64(c.uses[level]) / float64(c.symbols)
}

// crowdsItsOuterLevels reports whether PAM of four or more levels uses the outer
// two more than the rest, and returns the threshold beyond which they lie.
func (c *candidate) crowdsItsOuterLevels() (threshold float32, crowded bool) {
	g := &geometries[c.Alphabet]
	if g.family != pamFamily || g.levels < 4 || !c.shaped {
		return 0, false
	}
	top := g.levels - 1
	return (g.level[top] + g.level[top-1]) / 2, c.frequency(0)+c.frequency(top) > 2/float64(g.levels)
}

// clear reports whether the error is so small that no finer alphabet can be hidden in it.
func (c *candidate) clear(dims float64) bool {
	return c.Alphabet != None && c.outliers <= int(outlierShare*float64(c.symbols)) &&
		math.Sqrt(c.noise/dims) < clearNoise*c.Alphabet.MinDistance()
}

// outlierDensity returns the density of outliers in a stretch of unit power.
func outlierDensity(dims float64) float64 { return outlierShare / math.Pow(2*spike, dims) }
