package channel

import (
	"math"
	"math/cmplx"
	"sync"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// Lengths for finding symbols in an input, in symbols.
const (
	// pieceLen is the stretch over which a correlation adds in phase: a carrier
	// that is misjudged by 0.002 cycles a symbol costs it 0.2 dB.
	pieceLen = 64
	// searchPieces are tried at every lag. A path with a tenth of the power then stands 14 dB clear.
	searchPieces = 4
	// finestShift ends the search for the best instant. It leaves an error of -40 dB.
	finestShift = 1.0 / 128
	// leastMatch is the share of the input's power that symbols must explain to count as found.
	// Chance gives 1/pieceLen, and up to three times that at the best of many lags.
	leastMatch = 4.0 / pieceLen
	// farPenalty is the share of its score that the furthest lag loses. A repeating
	// pattern matches at many, and the far ones run off the end of the input.
	farPenalty = 0.05
)

// The interpolator is a Lanczos kernel, good to -45 dB at two samples a symbol.
const kernelLen, kernelPhases = 8, 256

// kernels holds the interpolator's rows, with each tap twice for I/Q.
var kernels = sync.OnceValue(func() (bank []float32) {
	for phase := range kernelPhases {
		var row [kernelLen]float64
		sum := 0.0
		for k := range row {
			t := float64(k-kernelLen/2+1) - (float64(phase)+0.5)/kernelPhases
			row[k] = dsp.Sinc(t) * dsp.Sinc(2*t/kernelLen)
			sum += row[k]
		}
		for _, tap := range row {
			bank = append(bank, float32(tap/sum), float32(tap/sum))
		}
	}
	return bank
})

// A timing places symbol k at sample first + k·step.
type timing struct{ first, step float64 }

func (t timing) from(k float64) timing { return timing{t.first + k*t.step, t.step} }

// An aligner finds known symbols in a stretch of one input, which its own clock
// and carrier may have moved.
type aligner struct {
	clocked bool // so a symbol may lie between samples, and the step may be off
	reach   int  // symbols by which a guess may be wrong
	bank    []float32

	x                 []complex64
	samples, products []complex64
	template          [pieceLen]complex64
	scores            []float32
}

// newAligner returns one for stretches of up to so many symbols, and so many samples each.
func newAligner(symbols, reach int, step float64, clocked bool) *aligner {
	return &aligner{
		clocked: clocked, reach: reach, bank: kernels(), x: make([]complex64, 0, alignerSpan(symbols, reach, step)),
		samples: make([]complex64, symbols+2*reach+1), products: make([]complex64, 2*reach+1), scores: make([]float32, 2*reach+1),
	}
}

// alignerSpan returns the samples that it may read: the reach on each side, and room for a fast clock.
func alignerSpan(symbols, reach int, step float64) int {
	return int(1.1*float64(symbols+2*reach)*step) + 2*kernelLen
}

// load takes from a tape the stretch round a guess at where so many symbols are,
// less a carrier in cycles a symbol. It returns the guess within it, and its RMS.
func (a *aligner) load(t *tape, channel int, guess timing, symbols int, carrier float64) (timing, float64) {
	a.x = a.x[:min(alignerSpan(symbols, a.reach, guess.step), cap(a.x))]
	from := int64(guess.from(float64(symbols)/2).first) - int64(len(a.x)/2)
	rms := t.read(a.x, channel, from)
	dsp.Shift(a.x, a.x, 0, -carrier/guess.step)
	guess.first -= float64(from)
	return guess, rms
}

// sample fills dst with the input at a timing, and returns it. It is 0 if that leaves the stretch.
func (a *aligner) sample(dst []complex64, t timing) []complex64 {
	const unit = 1 << 32
	switch start := t.first - kernelLen/2 + 1; {
	case !(start >= 0 && t.from(float64(len(dst))).first+kernelLen < float64(len(a.x))):
		clear(dst)
	case !a.clocked:
		for k := range dst {
			dst[k] = a.x[int(t.first+0.5)+k*int(t.step)]
		}
	default:
		vec.Resample(dst, a.x, a.bank, 2*kernelLen, uint64(start*unit), uint64(t.step*unit))
	}
	return dst
}

// match returns the share of the input's power at a timing that the symbols explain.
func (a *aligner) match(symbols []complex64, t timing) float64 {
	x := a.sample(a.samples[:len(symbols)], t)
	explained := 0.0
	for from := 0; from+pieceLen <= len(x); from += pieceLen {
		piece := symbols[from:][:pieceLen]
		explained += vec.Power(correlate(x[from:], piece)) / (vec.Dot(piece, piece) + math.SmallestNonzeroFloat32)
	}
	return explained / (vec.Dot(x, x) + math.SmallestNonzeroFloat32)
}

// find returns the timing at which the input is most like the symbols, and its match.
func (a *aligner) find(symbols []complex64, guess timing) (t timing, match float64) {
	n := min(searchPieces*pieceLen, len(symbols)/pieceLen*pieceLen)
	skipped := (len(symbols) - n) / 2
	t = a.search(symbols[skipped:][:n], guess.from(float64(skipped))).from(-float64(skipped))
	// The clock of one stretch holds for as long again.
	for ; a.clocked && n > 0; n = min(2*n, len(symbols)) {
		skipped = (len(symbols) - n) / 2
		t = a.refine(symbols[skipped:][:n], t.from(float64(skipped))).from(-float64(skipped))
		if n == len(symbols) {
			break
		}
	}
	return t, a.match(symbols, t)
}

// search tries every lag within reach, half a symbol apart if there are samples for that.
func (a *aligner) search(symbols []complex64, guess timing) timing {
	best, most := guess, float32(0)
	for half := 0.0; half < 1 && (half == 0 || guess.step > 1); half += 0.5 {
		earliest := guess.from(half - float64(a.reach))
		x := a.sample(a.samples[:len(symbols)+2*a.reach], earliest)
		clear(a.scores)
		for from := 0; from < len(symbols); from += pieceLen {
			vec.Conjugate(a.template[:], symbols[from:][:pieceLen])
			vec.Filter(a.products, x[from:], a.template[:])
			for lag, z := range a.products {
				a.scores[lag] += real(z)*real(z) + imag(z)*imag(z)
			}
		}
		for lag, score := range a.scores {
			score *= 1 - farPenalty*float32(max(lag-a.reach, a.reach-lag))/float32(a.reach)
			if score > most {
				best, most = earliest.from(float64(lag)), score
			}
		}
	}
	return best
}

// refine is a compass search that moves both ends of a stretch, together or apart.
func (a *aligner) refine(symbols []complex64, t timing) timing {
	best := a.match(symbols, t)
	for shift := 0.25; shift >= finestShift; shift /= 2 {
		for _, move := range [...]timing{{1, 0}, {-1, 0}, {-1, 2}, {1, -2}} {
			trial := timing{t.from(shift * move.first).first, t.step * (1 + shift*move.step/float64(len(symbols)))}
			if match := a.match(symbols, trial); match > best {
				t, best = trial, match
			}
		}
	}
	return t
}

// followPhase turns x, piece by piece, into phase with what it should be. It
// calls turn, if that is not nil, with each piece's first symbol, phase and frequency.
func followPhase(x, model []complex64, turn func(from int, phase, frequency float64)) {
	var last, advance complex128
	for from := 0; from+pieceLen <= len(x); from += pieceLen {
		now := correlate(x[from:], model[from:][:pieceLen])
		last, advance = now, advance+now*cmplx.Conj(last)
	}
	frequency := -cmplx.Phase(advance) / (2 * math.Pi * pieceLen)
	for from := 0; from < len(x); from += pieceLen {
		to := min(from+pieceLen, len(x))
		dsp.Shift(x[from:to], x[from:to], 0, frequency)
		phase := -cmplx.Phase(correlate(x[from:], model[from:to])) / (2 * math.Pi)
		dsp.Shift(x[from:to], x[from:to], phase, 0)
		if turn != nil {
			turn(from, phase, frequency)
		}
	}
}

// correlate returns the sum of x times the conjugate of the symbols.
func correlate(x, symbols []complex64) complex128 {
	var re, im float32
	for n, s := range symbols {
		re, im = re+real(x[n])*real(s)+imag(x[n])*imag(s), im+imag(x[n])*real(s)-real(x[n])*imag(s)
	}
	return complex(float64(re), float64(im))
}
