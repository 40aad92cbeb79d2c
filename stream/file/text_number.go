package file

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

var signs = [2]float64{1, -1}

const (
	lastExactPower = len(exactPowers) - 1
	mostDigits     = 19 // which cannot overflow a uint64
)

// scanNumber reads the number that text starts with, such as -1.25e-3, and returns its
// length, or 0. The result is that of [strconv.ParseFloat].
func scanNumber(text []byte, mark byte) (x float64, n int) {
	if len(text) == 0 {
		return 0, 0
	}
	var sign int // found without a branch, as it is as random as the signal
	if text[0] == '-' {
		sign = 1
	}
	n = sign
	if text[0] == '+' {
		n = 1
	}
	start := n
	mantissa, n := scanDigits(text, n, 0)
	digits, exponent := n-start, 0
	if n < len(text) && text[n] == mark {
		start = n + 1
		mantissa, n = scanManyDigits(text, start, mantissa)
		digits, exponent = digits+n-start, start-n
	}
	if digits == 0 {
		return 0, 0
	}
	if n+1 < len(text) && text[n]|0x20 == 'e' {
		direction := 1
		start = n + 1
		if text[start] == '-' {
			direction = -1
		}
		if text[start] < '0' && (direction < 0 || text[start] == '+') {
			start++
		}
		var power uint64
		power, n = scanDigits(text, start, 0)
		if n == start || n > start+4 {
			return 0, 0
		}
		exponent += direction * int(power)
	}
	ok := digits <= mostDigits
	switch exact := mantissa < 1<<53; {
	case exact && exponent <= 0 && exponent >= -lastExactPower: // One operation on exact numbers rounds right.
		x = float64(int64(mantissa)) / exactPowers[-exponent]
	case exact && exponent > 0 && exponent <= lastExactPower:
		x = float64(int64(mantissa)) * exactPowers[exponent]
	case ok:
		x, ok = divideLong(mantissa, -exponent)
	}
	if ok {
		return x * signs[sign&1], n
	}
	x, err := strconv.ParseFloat(view(text[:n]), 64)
	if err != nil { // as with a decimal comma
		return 0, 0
	}
	return x, n
}

// divideLong returns mantissa / 10^power for the 17 to 19 digits that Python and NumPy
// print. It corrects a first quotient by its remainder, and reports false if that leaves
// the rounding in doubt.
func divideLong(mantissa uint64, power int) (float64, bool) {
	if power < 0 || power > 2*lastExactPower {
		return 0, false
	}
	const lowBits = 1<<11 - 1
	high, low := 2048*float64(int64(mantissa>>11)), float64(int64(mantissa&lowBits))
	a, b := exactPowers[power/2], exactPowers[power-power/2]
	divisor := float64(a * b)
	quotient := (high + low) / divisor
	remainder := math.FMA(-quotient, divisor, high) + low - quotient*math.FMA(a, b, -divisor)
	correction, doubt := remainder/divisor, quotient*0x1p-80
	x := quotient + (correction - doubt)
	return x, x == quotient+(correction+doubt) && mantissa >= 1<<53
}

// scanDigits appends the digits of text from at on to value, and returns where they end.
func scanDigits(text []byte, at int, value uint64) (uint64, int) {
	for ; uint(at) < uint(len(text)); at++ {
		digit := text[at] - '0'
		if digit > 9 {
			break
		}
		value = 10*value + uint64(digit)
	}
	return value, at
}

var wholePowers = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// scanManyDigits is scanDigits for a long run. It takes up to eight digits at once, as
// the bytes of a word.
func scanManyDigits(text []byte, at int, value uint64) (uint64, int) {
	const eachByte = 0x0101010101010101
	for at+8 <= len(text) {
		word := binary.LittleEndian.Uint64(text[at:]) ^ '0'*eachByte
		notDigits := (word | (word + (0x80-10)*eachByte)) & (0x80 * eachByte)
		count := bits.TrailingZeros64(notDigits) / 8
		word <<= uint(64 - 8*count)
		word = (word*10 + word>>8) & 0x00FF00FF00FF00FF   // pairs of digits,
		word = (word*100 + word>>16) & 0x0000FFFF0000FFFF // fours,
		word = (word*10000 + word>>32) & 0xFFFFFFFF       // and all eight
		value, at = value*wholePowers[count]+word, at+count
		if count < 8 {
			return value, at
		}
	}
	return scanDigits(text, at, value)
}
