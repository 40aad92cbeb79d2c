package envelope

import (
	"math"

	"github.com/deconv/deconv/internal/fault"
)

// The names of a bearing's lines.
const (
	Outer = "outer" // BPFO
	Inner = "inner" // BPFI
	Ball  = "ball"  // twice the ball spin frequency
	Cage  = "cage"  // FTF
)

// A Bearing is the geometry of a rolling bearing whose outer race stands still.
type Bearing struct {
	Balls         int     // or rollers, in one row
	BallDiameter  float64 // in any unit
	PitchDiameter float64 // of the circle through the balls' centres, in the same unit
	ContactAngle  float64 // degrees
}

// Lines returns the rates at which the bearing's faults strike, at a shaft speed
// in revolutions a minute. They are [Outer], [Inner], [Ball] and [Cage]. A damaged
// ball meets both races in each turn, so its line is twice the ball spin frequency.
func (b Bearing) Lines(rpm float64) ([]Line, error) {
	switch {
	case !positive(rpm):
		return nil, fault.New("envelope", "the shaft's speed must be above 0 rpm")
	case b.Balls < 2:
		return nil, fault.New("envelope", "a bearing has at least 2 balls")
	case !positive(b.BallDiameter) || !positive(b.PitchDiameter-b.BallDiameter):
		return nil, fault.New("envelope", "the ball diameter must be above 0 and below the pitch diameter")
	case !(b.ContactAngle >= 0 && b.ContactAngle <= 90):
		return nil, fault.New("envelope", "the contact angle must be from 0 to 90 degrees")
	}
	shaft, balls := rpm/60, float64(b.Balls)
	ratio := b.BallDiameter / b.PitchDiameter * math.Cos(b.ContactAngle*math.Pi/180)
	cage := shaft * (1 - ratio) / 2
	return []Line{
		{Outer, balls * cage, rpm},
		{Inner, balls * (shaft - cage), rpm},
		{Ball, shaft * b.PitchDiameter / b.BallDiameter * (1 - ratio*ratio), rpm},
		{Cage, cage, rpm},
	}, nil
}
