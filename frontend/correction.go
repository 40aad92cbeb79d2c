package frontend

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A calibrator measures one input's DC offset and I/Q imbalance. They belong to the
// receiver, and are still only before the mixer, which would turn the first into a
// tone and set the second spinning.
//
// It measures them in groups of pieces. The offset is a scalar Kalman filter, to
// which the pieces' scatter gives each group's noise, so a spike counts for nothing.
type calibrator struct {
	piece  moments // sums
	frames int     // in them

	group   moments // means
	pieces  int     // in them
	scatter float64 // summed squares of the pieces' means about the group's

	offset    complex128
	variance  float64 // of its error, or 0 if it is to be measured afresh
	hasOffset bool

	improper complex128 // mean x² over mean |x|², without the offset
	groups   float64    // averaged into that
}

// moments are those of x, x² and |x|².
type moments struct {
	first, square complex128
	power         float64
}

// add takes a block of a signal that has a symbol rate. The second moments are
// taken only if the imbalance is wanted.
func (c *calibrator) add(x dsp.Channel, rate float64, imbalance bool) {
	c.piece.first, c.frames = c.piece.first+x.Sum(), c.frames+x.Len()
	for i := 0; imbalance && i < x.Len(); i++ {
		v := complex128(x.At(i))
		c.piece.square, c.piece.power = c.piece.square+v*v, c.piece.power+vec.Power(v)
	}
	n := float64(c.frames)
	if n*rate < offsetPiece {
		return
	}
	c.pieces++
	step, surprise := 1/float64(c.pieces), dsp.Scaled(c.piece.first, 1/n)-c.group.first
	c.group.first += dsp.Scaled(surprise, step)
	c.group.square += dsp.Scaled(dsp.Scaled(c.piece.square, 1/n)-c.group.square, step)
	c.group.power += step * (c.piece.power/n - c.group.power)
	c.scatter += (1 - step) * vec.Power(surprise)
	c.piece, c.frames = moments{}, 0
	if c.pieces < groupPieces {
		return
	}
	memory := max(offsetMemory/(groupPieces*n*rate), 1)
	c.followOffset(c.scatter/(groupPieces*(groupPieces-1)), memory)
	c.followImbalance(memory)
	c.group, c.pieces, c.scatter = moments{}, 0, 0
}

// followOffset takes the group's mean, whose variance is noise, with a memory of so many groups.
func (c *calibrator) followOffset(noise, memory float64) {
	surprise := c.group.first - c.offset
	if c.variance == 0 || vec.Power(surprise) > offsetStep*(c.variance+noise) {
		c.offset, c.variance = c.group.first, noise
	} else {
		gain := c.variance / (c.variance + noise)
		c.offset += dsp.Scaled(surprise, gain)
		c.variance = gain * noise * (1 + 1/memory)
	}
	// Where there is no offset, subtracting a mean would only add noise.
	c.hasOffset = c.hasOffset || vec.Power(c.offset) > offsetThreshold*c.variance
}

// followImbalance takes the group's second moments, at whatever level they are.
func (c *calibrator) followImbalance(memory float64) {
	g := c.group
	if square, power := g.square-g.first*g.first, g.power-vec.Power(g.first); power > 0 && power*power > vec.Power(square) {
		c.groups = min(c.groups+1, memory)
		c.improper += dsp.Scaled(dsp.Scaled(square, 1/power)-c.improper, 1/c.groups)
	}
}

// correction returns what has been measured. A signal on a carrier is circular: the
// mean of its square is 0. The image is the one whose removal makes that so.
func (c *calibrator) correction() (fix dsp.Correction) {
	if c.hasOffset {
		fix.Offset = complex64(c.offset)
	}
	fix.Image = complex64(dsp.Scaled(c.improper, 1/(1+math.Sqrt(max(1-vec.Power(c.improper), 0)))))
	return fix
}
