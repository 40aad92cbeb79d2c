package channel

import "math"

// tailSymbols are left out at the end of the latest outputs, whose later inputs have yet to come.
const tailSymbols = 64

// An Excerpt is a stretch of one input and of the first output, with the timing
// that joins them: symbol k of Output lies at sample First + k·Step of Input.
type Excerpt struct {
	// Input is in its own units, and may hold NaN. Its sample n is frame
	// Start + n·Spacing of the equalizer's input.
	Input          []complex64
	Start, Spacing int64
	Output         []complex64
	First, Step    float64
}

// HeldExcerpt returns the stretch that is held, or the zero Excerpt if there is none.
func (p *Probe) HeldExcerpt(input int) Excerpt { return p.excerpt(p.held, input) }

// LatestExcerpt returns up to [MaxStretch] of the latest symbols. It is the zero
// Excerpt if there are too few to find their timing.
func (p *Probe) LatestExcerpt(input int, c Clock) Excerpt {
	to := p.symbols - tailSymbols
	from := max(to-MaxStretch, 0)
	return p.excerpt(stretch{p.latest, from, to, p.guess(from, c), c.Carrier}, input)
}

func (p *Probe) excerpt(s stretch, input int) Excerpt {
	n := int(s.to - s.from)
	if n < pieceLen {
		return Excerpt{}
	}
	output := make([]complex64, n)
	s.outputs.copyTo(output, 0, s.from)

	a := newAligner(n, p.aligner.reach, s.guess.step, p.config.Clocked)
	guess, _ := a.load(s.inputs, input, s.guess, n, s.carrier)
	found, _ := a.find(output, guess)
	found.first += s.guess.first - guess.first // from the loaded stretch to the tape

	// A symbol on either side leaves room to draw the first and the last.
	start := max(int64(math.Floor(found.from(-1).first)), s.inputs.start())
	end := min(int64(math.Ceil(found.from(float64(n)).first)), s.inputs.end())
	x := make([]complex64, max(end-start, 0))
	s.inputs.copyTo(x, input, start)
	return Excerpt{
		Input: x, Start: start * s.inputs.skip, Spacing: s.inputs.skip,
		Output: output, First: found.first - float64(start), Step: found.step,
	}
}
