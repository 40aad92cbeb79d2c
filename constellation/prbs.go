package constellation

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"

	"github.com/deconv/deconv/internal/fault"
)

// A PRBS is a pseudorandom binary sequence of maximal length, known by the order
// of its polynomial. The zero value is none.
type PRBS uint8

// The sequences. The register of xᵖ + x^q + 1 has bit[n] = bit[n-p] xor bit[n-q].
const (
	PRBS7  PRBS = 7  // x⁷ + x⁶ + 1
	PRBS9  PRBS = 9  // x⁹ + x⁵ + 1
	PRBS11 PRBS = 11 // x¹¹ + x⁹ + 1
	PRBS15 PRBS = 15 // x¹⁵ + x¹⁴ + 1
	PRBS23 PRBS = 23 // x²³ + x¹⁸ + 1
	PRBS31 PRBS = 31 // x³¹ + x²⁸ + 1
)

// A recurrence is the two lags whose bits add to the next.
type recurrence struct{ far, near int }

var recurrences = [...]recurrence{{7, 6}, {9, 5}, {11, 9}, {15, 14}, {23, 18}, {31, 28}}

// ParsePRBS returns the sequence of a name such as "prbs7" or "PRBS-31".
func ParsePRBS(name string) (PRBS, error) {
	for _, r := range recurrences {
		if p := PRBS(r.far); spelling(name) == strings.ToLower(p.String()) {
			return p, nil
		}
	}
	return 0, fault.New("constellation", "unknown sequence %q: use prbs7, prbs9, prbs11, prbs15, prbs23 or prbs31", name)
}

// String returns the name, such as "PRBS7", or "none".
func (p PRBS) String() string {
	if p == 0 {
		return "none"
	}
	return "PRBS" + strconv.Itoa(int(p))
}

// Period returns the number of bits after which the sequence repeats.
func (p PRBS) Period() int64 { return 1<<p - 1 }

// Lags returns the exponents of the polynomial, or zeros if p is none of the constants.
func (p PRBS) Lags() (far, near int) {
	for _, r := range recurrences {
		if r.far == int(p) {
			return r.far, r.near
		}
	}
	return 0, 0
}

// SentInverted reports whether ITU-T O.150 sends the complement of the register's
// bits, so that the longest run is of zeros. Many generators do not follow it in this.
func (p PRBS) SentInverted() bool { return p == PRBS15 || p == PRBS23 || p == PRBS31 }

// Fill sets dst to the sequence as ITU-T O.150 sends it, a bit to a byte, from its
// longest run.
func (p PRBS) Fill(dst []uint8) {
	far, near := p.Lags()
	var inversion uint8
	if p.SentInverted() {
		inversion = 1
	}
	for n := range dst {
		dst[n] = 1 ^ inversion
		if n >= far {
			dst[n] = dst[n-far] ^ dst[n-near] ^ inversion
		}
	}
}

// syndrome returns the bits of a word that break the recurrence, given the word
// before. Words hold their earliest bit highest.
func (r recurrence) syndrome(before, word uint64) uint64 {
	return word ^ (word>>r.far | before<<(64-r.far)) ^ (word>>r.near | before<<(64-r.near))
}

// next returns the word that follows one of the sequence.
func (r recurrence) next(word uint64) uint64 {
	for 2*r.far <= 64 { // The polynomial's square holds too, and gives twice the bits a step.
		r = recurrence{2 * r.far, 2 * r.near}
	}
	for done := 0; done < 64; done += r.near {
		n := min(r.near, 64-done)
		word = word<<n | (word>>(r.far-n)^word>>(r.near-n))&(1<<n-1)
	}
	return word
}

// A BitCount is the result of comparing decisions with a PRBS.
type BitCount struct {
	PRBS     PRBS // the last that was found, or none
	Inverted bool // the bits are the complement of the standard's; a blind equalizer may have done that
	// Bits counts those compared, and Errors those that differed.
	Bits, Errors int64
	// Slips counts the times that the sequence was lost. The bits until it was
	// found again are not compared.
	Slips int
}

// Rate returns the bit error rate, or 0 if no bits were compared.
func (c BitCount) Rate() float64 { return float64(c.Errors) / float64(max(c.Bits, 1)) }

// A BitChecker finds a PRBS, in either polarity and either direction, and then
// runs its own copy, so that a wrong bit counts once.
type BitChecker struct {
	BitCount
	following recurrence // zero while searching
	expected  uint64     // the copy's last word
	before    uint64     // the last word of decisions
	primed    bool       // whether there is one
}

// Write takes the next labels, each 0 or 1. It ignores those beyond a multiple of 64.
func (c *BitChecker) Write(labels []uint8) {
	for ; len(labels) >= 64; labels = labels[64:] {
		var word uint64
		for i := 0; i < 64; i += 8 { // The product gathers the low bit of each byte.
			word = word<<8 | binary.LittleEndian.Uint64(labels[i:])*0x8040201008040201>>56
		}
		if c.following.far != 0 {
			c.compare(word)
		} else if c.primed {
			c.search(word)
		}
		c.before, c.primed = word, true
	}
}

// Interrupt says that the next labels do not follow the last.
func (c *BitChecker) Interrupt() {
	if c.following.far != 0 {
		c.Slips++
	}
	c.following, c.primed = recurrence{}, false
}

func (c *BitChecker) compare(word uint64) {
	c.expected = c.following.next(c.expected)
	if c.Inverted != c.PRBS.SentInverted() {
		word = ^word
	}
	if wrong := bits.OnesCount64(word ^ c.expected); wrong > slipErrors {
		c.Interrupt()
	} else {
		c.Bits, c.Errors = c.Bits+64, c.Errors+int64(wrong)
	}
}

// search looks for a recurrence that a whole word obeys, as random bits do once in 10¹⁸ words.
func (c *BitChecker) search(word uint64) {
	if word == 0 || ^word == 0 {
		return
	}
	for _, forward := range recurrences {
		for _, r := range [...]recurrence{forward, {forward.far, forward.far - forward.near}} {
			if s := r.syndrome(c.before, word); s == 0 || ^s == 0 {
				c.following, c.expected = r, word^s
				c.PRBS = PRBS(r.far)
				c.Inverted = (s != 0) != c.PRBS.SentInverted()
				c.Bits += 64
				return
			}
		}
	}
}
