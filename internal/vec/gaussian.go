package vec

import "math"

// octaveSteps is the length of a table of the powers of two between 1 and 2.
const octaveSteps = 256

var octave = func() (table [octaveSteps]uint64) {
	for i := range table {
		table[i] = math.Float64bits(math.Exp2(float64(i) / octaveSteps))
	}
	return table
}()

// Gaussian returns exp(-squared/2), for a squared distance that is not negative. It is
// several times as fast as [math.Exp], and within 2e-13 of it in proportion.
func Gaussian(squared float64) float64 {
	const (
		step    = math.Ln2 / octaveSteps
		rounder = 3 << 51 // Adding this rounds a float64 to an integer, left in its low bits.
		largest = 1400    // beyond which the result is not a normal float64
	)
	if !(squared < largest) {
		return math.Exp(-squared / 2)
	}
	whole := squared*(-0.5/step) + rounder
	rest := -squared/2 - (whole-rounder)*step
	steps := math.Float64bits(whole)
	power := math.Float64frombits(octave[steps%octaveSteps] + steps/octaveSteps<<52)
	return power + power*rest*(1+rest*(1.0/2+rest*(1.0/6+rest*(1.0/24))))
}
