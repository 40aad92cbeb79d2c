package detect

import "github.com/deconv/deconv/constellation"

// decisions are those of one block.
type decisions struct {
	alphabet  constellation.Alphabet
	labels    []uint8   // nil if the block was not sliced
	soft      []float32 // at least the bits of those labels, or nil
	locked    int       // the number of symbols that were locked
	lost      int       // how many of those were far from their points
	bitErrors float64   // the share of their bits that is expected to be wrong
}

// results writes the labels and soft bits, and keeps count of their errors.
type results struct {
	labels constellation.LabelWriter
	soft   func([]float32) error

	alphabet    constellation.Alphabet // of the last block that had one
	alternative constellation.Alphabet
	changes     int
	unnamed     int64 // symbols whose soft bits wait for an alphabet, which says how many each has

	locked, wrong float64 // symbols of this alphabet, and the sum of their expected bit error rates
	lost          int     // in the last block, which count only if the signal goes on
	checker       constellation.BitChecker
}

// wanted reports whether there is anything to write to.
func (r *results) wanted() bool { return r.labels != nil || r.soft != nil }

// silence is the soft bits of symbols of which nothing is known.
var silence [4096]float32

func (r *results) write(d decisions) error {
	r.count(d)
	if r.labels != nil {
		if err := r.labels.WriteLabels(d.labels, d.alphabet); err != nil {
			return err
		}
	}
	switch {
	case r.soft == nil:
		return nil
	case d.alphabet == constellation.None:
		r.unnamed += int64(len(d.labels))
		return nil
	}
	width := d.alphabet.Bits()
	for r.unnamed > 0 {
		n := min(r.unnamed, int64(len(silence)/width))
		if err := r.soft(silence[:int(n)*width]); err != nil {
			return err
		}
		r.unnamed -= n
	}
	return r.soft(d.soft[:len(d.labels)*width])
}

// count adds a block to the estimate of the errors, and to the count of a PRBS's.
func (r *results) count(d decisions) {
	if d.alphabet != r.alphabet && d.alphabet != constellation.None {
		if r.locked > 0 && r.wanted() {
			r.changes++
		}
		r.alphabet, r.locked, r.wrong = d.alphabet, 0, 0
	}
	r.locked += float64(d.locked)
	r.wrong += float64(d.locked) * d.bitErrors
	if d.locked == blockLen { // The signal has gone on since the last block's losses.
		r.wrong += lostBitErrors * float64(r.lost)
	}
	r.lost = d.lost
	if d.labels != nil && d.locked == len(d.labels) && len(d.alphabet.Points()) == 2 {
		r.checker.Write(d.labels)
	} else {
		r.checker.Interrupt()
	}
}

// forgetLosses leaves the latest lost symbols out of the estimate, as it does those with which a signal ends.
func (r *results) forgetLosses() { r.lost = 0 }

// bitErrorRate returns the expected rate of the locked symbols, or another if there have been none.
func (r *results) bitErrorRate(otherwise float64) float64 {
	if r.locked == 0 {
		return otherwise
	}
	return r.wrong / r.locked
}
