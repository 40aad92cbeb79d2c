package trellis

import (
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand/v2"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/synth"
)

// A link is symbols through a channel, which may bend, in white noise.
type link struct {
	alphabet constellation.Alphabet
	taps     []complex128
	snr      float64 // dB
	bend     func(float64) float64
	code     func(r *rand.Rand) uint8 // the next label; nil for independent ones
}

var (
	proakisB = []complex128{0.407, 0.815, 0.407}
	proakisC = []complex128{0.227, 0.46, 0.688, 0.46, 0.227}
	nullIQ   = link{alphabet: constellation.QPSK, taps: []complex128{0.407, 0.815i, -0.407}, snr: 13}
)

func (l link) iq() bool { return l.alphabet.For(false) != l.alphabet }

// make returns n labels, and what is received of them.
func (l link) make(seed uint64, n int) (sent []uint8, x []complex64) {
	r, points := rand.New(rand.NewPCG(seed, 1)), l.alphabet.Points()
	sent = make([]uint8, n)
	symbols := make([]complex128, n)
	for i := range sent {
		sent[i] = uint8(r.IntN(len(points)))
		if l.code != nil {
			sent[i] = l.code(r)
		}
		symbols[i] = complex128(points[sent[i]])
	}
	clean := synth.Channel{B: l.taps}.Apply(symbols)
	var power float64
	for i, v := range clean {
		if l.bend != nil {
			clean[i] = complex(l.bend(real(v)), 0)
		}
		power += real(clean[i]*cmplx.Conj(clean[i])) / float64(n)
	}
	sigma := math.Sqrt(power) * math.Pow(10, -l.snr/20)
	return sent, waveform(n, func(i int) complex128 { return clean[i] + dsp.Scaled(noise(r, l.iq()), sigma) })
}

func noise(r *rand.Rand, iq bool) complex128 {
	if iq {
		return complex(r.NormFloat64(), r.NormFloat64()) / math.Sqrt2
	}
	return complex(r.NormFloat64(), 0)
}

func waveform(n int, at func(n int) complex128) []complex64 {
	x := make([]complex64, n)
	for i := range x {
		x[i] = complex64(at(i))
	}
	return x
}

// search returns the result for the start of x.
func search(x []complex64, iq bool, hint constellation.Alphabet) *Result {
	s := NewSearch(NewLattice(iq))
	s.Start(hint, x[:min(len(x), ExcerptLen)])
	s.Finish()
	return s.Result()
}

// detect returns the detection of each whole window of x.
func detect(r *Reading, x []complex64, iq bool) (blocks []Detection) {
	d := NewDetector(NewLattice(iq), true)
	d.Start(r, 0)
	for ; len(x) >= WindowLen; x = x[BlockLen:] {
		block := *d.Detect(x)
		block.Soft = append([]float32(nil), block.Soft...)
		blocks = append(blocks, block)
	}
	return blocks
}

// align returns the labels that were sent for some blocks, at the delay and the turn that suit them
// best, and their share of wrong bits. sent starts where the first block's window does.
func align(sent []uint8, blocks []Detection, a constellation.Alphabet) (aligned []uint8, errors float64) {
	errors = 1
	for delay := Lead - maxTaps; delay <= Lead+maxTaps; delay++ {
		for step := range a.Symmetry() {
			turn := complex64(dsp.Phasor(float64(step) / float64(a.Symmetry())))
			turned := make([]uint8, len(blocks)*BlockLen)
			var wrong int
			for n := range turned {
				_, turned[n] = a.Nearest(a.Points()[sent[n+delay]] * turn)
				wrong += bits.OnesCount8(turned[n] ^ blocks[n/BlockLen].Labels[n%BlockLen])
			}
			if share := float64(wrong) / float64(len(turned)*a.Bits()); share < errors {
				aligned, errors = turned, share
			}
		}
	}
	return aligned, errors
}
