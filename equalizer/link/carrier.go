package link

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

// symmetries are the numbers of ways in which a constellation may be turned onto
// itself: 2 for BPSK and PAM, 4 for QPSK and QAM, and 8 for 8-PSK.
var symmetries = [...]int{2, 4, 8}

// A carrier follows the phase of a constellation that it has not been told.
//
// With a symmetry of m, the m-th harmonic of the symbols' phase has a steady
// mean. For QAM it is clean on some rings and nearly random on others, so the
// loop learns each ring's mean and scatter and weighs the symbols by them. That
// does nearly as well as decisions would, and needs no map.
type carrier struct {
	loop
	symmetry int
	rings    [rings]ring
	expected float32 // evidence from a block

	history *ringbuf.Window[complex64]
	seen    int // blocks in it since the last lock
	recheck int // blocks until it is searched again, while locked
	blocks  int // between such searches
	series  [len(symmetries)][]complex128
	finders [len(carrierWindows)]*finder
}

// A ring describes the harmonic of the symbols of about one magnitude, when the
// constellation is square to the axes.
type ring struct {
	count, along, across float32 // sums of 1, its real part and its imaginary part squared
	mean, weight         float32 // of the real part; that over the variance of the imaginary
}

func newCarrier() *carrier {
	c := &carrier{history: newWindow[complex64](longestCarrierWindow * carrierBlock)}
	for i := range c.series {
		c.series[i] = make([]complex128, c.history.Len()/carrierRun)
	}
	for i, window := range carrierWindows {
		c.finders[i] = newFinder(window * carrierBlock / carrierRun)
	}
	return c
}

func (c *carrier) restart() *loop {
	c.loop, c.seen = loop{}, 0
	return &c.loop
}

// A rotor turns back the symbols of a block, one after another.
type rotor struct{ at, step complex64 }

// newRotor takes the phase in the middle of the block, and its advance a block.
func newRotor(phase, frequency float64) rotor {
	first := phase - frequency*(carrierBlock-1)/(2*carrierBlock)
	return rotor{complex64(phasor(-first)), complex64(phasor(-frequency / carrierBlock))}
}

// turn sets dst to the next symbols turned back. dst may be y.
func (r *rotor) turn(dst, y []complex64) {
	at, step := r.at, r.step
	for i, v := range y {
		dst[i], at = product(v, at), product(at, step)
	}
	r.at = at
}

// product is a*b, which the compiler would work out in float64.
func product(a, b complex64) complex64 {
	return complex(real(a)*real(b)-imag(a)*imag(b), real(a)*imag(b)+imag(a)*real(b))
}

// rotor returns what turns the next block still.
func (c *carrier) rotor() rotor { return newRotor(c.phase+c.frequency, c.frequency) }

// take moves on by a block of symbols, given as they came and as the rotor
// turned them. It may overwrite both.
func (c *carrier) take(y, turned []complex64) {
	c.next()
	if _, energy, _ := vec.Moments(y); energy > strayEnergy {
		clear(y)
		clear(turned)
	}
	c.history.Write(y)
	if !c.locked {
		c.seen = tally(c.seen, longestCarrierWindow)
		for i, window := range carrierWindows {
			if isDue(window, c.seen) && c.search(i) {
				return
			}
		}
		return
	}

	c.follow(c.measure(turned))
	every := weighEvery
	if c.age > longestCarrierWindow {
		every *= weighEvery
	}
	if c.recheck--; c.sure && c.recheck%every == 0 {
		c.weigh()
	}
	// While the eye opens, a constellation can show more symmetry than it has.
	if c.locked && c.recheck <= 0 {
		c.blocks = min(2*c.blocks, longestRecheck)
		c.recheck = c.blocks
		if !c.search(1) && c.symmetry == 8 && c.age >= longestCarrierWindow {
			c.search(2)
		}
	}
}

// harmonic returns |y|² and the phasor of y to the power of a symmetry.
func harmonic(y complex64, symmetry int) (size float32, z complex64) {
	i, q := real(y), imag(y)
	size = i*i + q*q
	k := 1 / (size + 1e-20)
	i, q = (i*i-q*q)*k, 2*i*q*k
	for ; symmetry > 2; symmetry /= 2 {
		i, q = i*i-q*q, 2*i*q
	}
	return size, complex(i, q)
}

// ringOf returns the ring for a symbol whose |y|² is given.
func (c *carrier) ringOf(size float32) *ring {
	if at := size * ringsPerPower; at < rings {
		return &c.rings[int(at)]
	}
	return &c.rings[rings-1]
}

// measure returns the error in the phase of a block, and the evidence that it is
// the constellation rather than noise. It learns the rings from it.
func (c *carrier) measure(turned []complex64) (err, evidence float64) {
	var across, slope, match float32
	learn := c.evidence >= fullEvidence/2 && (c.age < longestCarrierWindow || c.recheck%learnEvery == 0)
	for _, y := range turned {
		size, z := harmonic(y, c.symmetry)
		r := c.ringOf(size)
		across, slope = across+r.weight*imag(z), slope+r.weight*r.mean
		match += r.mean * (2*real(z) - r.mean)
		if learn {
			r.add(z)
		}
	}
	return clamp(float64(across/(slope+1)), math.Pi/2) * c.period / (2 * math.Pi), float64(match - strayToll*c.expected)
}

func (r *ring) add(z complex64) {
	r.count, r.along, r.across = r.count+1, r.along+real(z), r.across+imag(z)*imag(z)
}

// weigh brings the rings' weights up to date with their sums.
func (c *carrier) weigh() {
	var count, evidence float32
	for i := range c.rings {
		r := &c.rings[i]
		r.mean = r.along / (r.count + ringPrior)
		count, evidence = count+r.count, evidence+r.count*r.mean*r.mean
		r.weight = r.along / (r.across + ringPrior/2.0)
		if r.count > ringPrior { // which keeps the sums from ever being denormal
			r.count, r.along, r.across = ringKept*r.count, ringKept*r.along, ringKept*r.across
		}
	}
	c.expected = carrierBlock * evidence / count
}

// search looks for the lowest harmonic that turns steadily through one of the
// windows, and locks on it unless that is the present lock.
func (c *carrier) search(which int) bool {
	y := c.history.Samples()[(longestCarrierWindow-carrierWindows[which])*carrierBlock:]
	if sum, energy, _ := vec.Moments(y); !(vec.Power(sum) < energy*float64(len(y))/2) {
		return false // a constant has every symmetry
	}
	energies := c.sumRuns(y)
	for i, symmetry := range symmetries {
		series := [][]complex128{c.series[i][:len(y)/carrierRun]}
		frequency, peak := c.finders[which].peak(series, 0.5)
		if peak <= carrierThreshold*energies[i] || symmetry == 2 && peak < leastFlatness*energies[i]*float64(len(y)) {
			continue
		}
		frequency = refine(series, frequency)
		z := amplitude(series[0], frequency)
		if symmetry == 4 { // square constellations have their corners on the diagonals
			z = -z
		}
		const runs = carrierBlock / carrierRun
		period := 1 / float64(symmetry)
		phase := (turns(z) - frequency*(runs-1)/2) * period
		if c.locked && (symmetry > c.symmetry || symmetry == c.symmetry && math.Abs(math.Remainder(phase-c.phase, period)) < period/3) {
			return false
		}
		c.lock(y, symmetry, phase, frequency*runs*period)
		return true
	}
	return false
}

// sumRuns fills the series with each harmonic of y, summed over short runs, and
// returns their energies. Outer symbols count for more, up to a limit.
func (c *carrier) sumRuns(y []complex64) (energies [len(symmetries)]float64) {
	for n := range len(y) / carrierRun {
		var sums [len(symmetries)]complex128
		for _, v := range y[n*carrierRun:][:carrierRun] {
			size, z := harmonic(v, 2)
			s := float64(strongestRing)
			if size < strongestRing {
				s = float64(size)
			}
			for i, weight := range [...]float64{s, s * s, s} {
				sums[i] += scaled(complex128(z), weight)
				energies[i] += weight * weight
				z = product(z, z)
			}
		}
		for i, sum := range sums {
			c.series[i][n] = sum
		}
	}
	return energies
}

// lock starts the loop, with the rings learned from the symbols that were searched.
func (c *carrier) lock(y []complex64, symmetry int, phase, frequency float64) {
	c.symmetry, c.rings, c.seen = symmetry, [rings]ring{}, 0
	blocks := len(y) / carrierBlock
	var turned [carrierBlock]complex64
	for b := range blocks {
		r := newRotor(phase-frequency*float64(blocks-1-b), frequency)
		r.turn(turned[:], y[b*carrierBlock:][:carrierBlock])
		for _, v := range turned {
			size, z := harmonic(v, symmetry)
			c.ringOf(size).add(z)
		}
	}
	c.weigh()

	information := 1.0 // on the harmonic's angle, from all those symbols
	for _, r := range c.rings {
		information += float64(r.count * r.weight * r.mean)
	}
	period := 1 / float64(symmetry)
	radian := period / (2 * math.Pi)
	c.start(phase, frequency, period, blocks, float64(blocks)/information*radian*radian)
	c.blocks, c.recheck = carrierWindows[1], carrierWindows[1]
}
