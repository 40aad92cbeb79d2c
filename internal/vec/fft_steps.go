package vec

import "math/bits"

// StepLen is the most points that one step of a transform works on.
const StepLen = 1 << 14

// Pieces returns the number of stretches of up to [StepLen] that n points make.
func Pieces(n int) int { return max((n+StepLen-1)/StepLen, 1) }

// Piece returns the bounds of one of those stretches. Beyond the last, they are both n.
func Piece(i, n int) (from, to int) { return min(i*StepLen, n), min((i+1)*StepLen, n) }

// Steps returns the number of calls of [FFT.Step] that make a transform of n points.
func Steps(n int) int {
	splits := (bits.TrailingZeros(uint(Pieces(n))) + 1) / 2
	return (splits + 1) * Pieces(n)
}

// Step does one part of [FFT.Transform], so that a long transform can be spread over
// time. The steps must be taken in order, from 0.
func (f *FFT) Step(x []complex64, step int) {
	n := len(x)
	if n <= StepLen {
		f.Transform(x)
		return
	}
	// Each pass over x splits its blocks, until they are short enough to finish at once.
	pass, piece := step/Pieces(n), step%Pieces(n)
	size := n >> (2 * pass)
	if isOdd := bits.TrailingZeros(uint(n))%2 == 1; isOdd && pass == 0 {
		low, high := x[piece*StepLen/2:][:StepLen/2], x[n/2+piece*StepLen/2:][:StepLen/2]
		Mix(low, 1, high, 1)
		Mix(high, -2, low, 1)
		return
	} else if isOdd {
		size *= 2
	}
	if size == StepLen {
		f.radix4(x[piece*StepLen:][:StepLen], StepLen, piece)
		return
	}
	block, part := piece/(size/StepLen), piece%(size/StepLen)
	f.splitPart(x[block*size:][:size], block, part*StepLen/4, (part+1)*StepLen/4)
}

// splitPart does the butterflies of one block, whose number is given, from one place in its
// quarters up to another. It gathers the quarters, as a pass needs them side by side.
func (f *FFT) splitPart(block []complex64, number, from, to int) {
	const span = fftInCache / 4
	var gathered [4 * span]complex64
	quarter := len(block) / 4
	for at := from; at < to; at += span {
		for q := range 4 {
			copy(gathered[q*span:][:span], block[q*quarter+at:])
		}
		f.pass(gathered[:], span, number)
		for q := range 4 {
			copy(block[q*quarter+at:], gathered[q*span:][:span])
		}
	}
}

// ReorderStep does one part of [Reorder] for all the bins. There are as many parts as x has [Pieces].
func ReorderStep(dst, x []complex64, step int) {
	if len(x) <= StepLen {
		Reorder(dst, x)
		return
	}
	reorderTiles(dst, x, step*StepLen/8, (step+1)*StepLen/8)
}
