package file

import (
	"bytes"
	"math"
	"strconv"
)

const secondsInDay = 24 * 60 * 60

// An instant is a cell of a time axis.
type instant struct {
	// days is the date read day first and read month first, or NaN where that
	// reading is no date. The two are the same if the order is plain.
	days    [2]float64
	seconds float64 // for a plain number, the number, whatever its unit
	cyclic  bool    // a time of day with no date, which starts again at midnight
}

func instantsAt(seconds []float64) []instant {
	instants := make([]instant, len(seconds))
	for i, s := range seconds {
		instants[i].seconds = s
	}
	return instants
}

// since returns the time from earlier to t, by one reading of their dates.
func (t *instant) since(earlier *instant, reading int) float64 {
	step := (t.days[reading]-earlier.days[reading])*secondsInDay + (t.seconds - earlier.seconds)
	if t.cyclic && step < -secondsInDay/2 {
		step += secondsInDay
	}
	return step
}

// A precision is how finely the times of an axis are printed. Printing keeps either
// so many decimals, or so many significant digits and so less as the times grow.
type precision struct {
	finest float64 // the least that a last digit has stood for; 0 for binary numbers
	digits int     // the most significant digits that a time has had
}

const (
	// fewestDigits is MATLAB's csvwrite. Times with fewer have only lost trailing zeros.
	fewestDigits = 5
	allDigits    = 17
)

// precisionOfNumbers returns the precision of cells that hold numbers with a decimal mark.
func precisionOfNumbers(cells [][]byte, mark byte) precision {
	p := precision{finest: math.Inf(1), digits: fewestDigits}
	for _, cell := range cells {
		exponent := 0
		if at := bytes.IndexAny(cell, "eEdD"); at >= 0 {
			exponent, _ = strconv.Atoi(view(cell[at+1:])) // The cell has been read as a number.
			cell = cell[:at]
		}
		whole, fraction, _ := bytes.Cut(cell, []byte{mark})
		p.finest = min(p.finest, math.Pow10(exponent-len(fraction)))
		p.digits = max(p.digits, len(bytes.TrimLeft(append(bytes.Clone(whole), fraction...), "+-0")))
	}
	return p
}

// precisionOfStamps returns the precision of dates and times of day: the largest of
// the usual units in which they are all whole.
func precisionOfStamps(instants []instant) precision {
	for _, unit := range []float64{secondsInDay, 60, 1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6} {
		whole := true
		for _, t := range instants {
			whole = whole && isWhole(t.seconds/unit, 1e-9/unit)
		}
		if whole {
			return precision{finest: unit, digits: allDigits}
		}
	}
	return precision{digits: allDigits}
}

func isWhole(x, tolerance float64) bool { return math.Abs(x-math.Round(x)) <= tolerance }

// lastDigit returns what the last digit of two neighbouring times stands for, and
// learns from how many digits they have. Times that were once 32-bit floats are as
// coarse as those.
func (p *precision) lastDigit(a, b float64) float64 {
	size := max(math.Abs(a), math.Abs(b))
	if size == 0 {
		return p.finest
	}
	p.digits = max(p.digits, significantDigits(a), significantDigits(b))
	digit := max(p.finest, math.Pow10(int(math.Floor(math.Log10(size)))+1-p.digits))
	isSingle := func(x float64) bool { return math.Abs(x-float64(float32(x))) <= digit/2 }
	if single := float32(size); isSingle(a) && isSingle(b) && p.digits > fewestDigits+1 && p.finest < 1 {
		digit = max(digit, float64(math.Nextafter32(single, math.MaxFloat32)-single))
	}
	return digit
}

func significantDigits(x float64) int {
	var buf [32]byte
	text := strconv.AppendFloat(buf[:0], math.Abs(x), 'e', -1, 64)
	return max(bytes.IndexByte(text, 'e')-len("."), 1)
}
