package link

import "slices"

// A derotator takes the carriers off a recording's symbols, each followed from
// both sides.
type derotator struct {
	symbols   *segments[complex64]
	smoothers []*smoother // one for each output
	still     []complex64 // a block
}

// newDerotator takes the function that reads frames, and fills all of its
// argument except at the end.
func newDerotator(c Config, read func([]complex64) int) *derotator {
	size := carrierBlock * c.carriers()
	d := &derotator{symbols: newSegments(size, read), still: make([]complex64, size)}
	loop := newCarrier(c)
	loop.agile = true
	for i := range c.carriers() {
		f := &carrierFollower{carrier: loop, symbols: d.symbols, output: i}
		if c.OQPSK {
			f.prefilter = &prefilter{}
		}
		d.smoothers = append(d.smoothers, newSmoother(f))
	}
	return d
}

// next returns the next block, which is empty at the end.
func (d *derotator) next() []complex64 {
	at := d.symbols.next(func() {
		for _, s := range d.smoothers {
			s.smooth(d.symbols.blocks())
		}
	})
	if at < 0 {
		return nil
	}
	n, outputs := copy(d.still, d.symbols.block(at)), len(d.smoothers)
	for output, s := range d.smoothers {
		f := s.next(at)
		for k, detail := range f.detail {
			o := undoing(estimate{f.after(stepTime(k)).phase + float64(detail), f.frequency / carrierSteps})
			for i := k * carrierStep; i < (k+1)*carrierStep; i++ {
				d.still[i*outputs+output] = o.Turn(d.still[i*outputs+output])
			}
		}
	}
	return d.still[:n]
}

// describeCarriers adds some outputs' carriers to a status.
func describeCarriers(s *Status, c Config, outputs []*smoother) {
	for i, m := range outputs {
		s.setCarrier(c, i, m.period != 0, m.mean.value()/carrierSteps, m.last.frequency/carrierSteps, m.period)
		s.Realignments += m.slips
	}
}

// stepTime returns the time of a block's k-th step from its middle, in blocks.
func stepTime(k int) float64 { return (float64(k)+0.5)/carrierSteps - 0.5 }

// A carrierFollower runs a carrier loop over one output.
type carrierFollower struct {
	*carrier
	symbols   *segments[complex64]
	output    int
	prefilter *prefilter // for OQPSK
}

func (c *carrierFollower) begin() *loop {
	c.restart()
	return &c.loop
}

func (c *carrierFollower) step(block int, backwards bool) (f fix) {
	var y [carrierBlock]complex64
	frames, outputs := c.symbols.block(block), c.symbols.size/carrierBlock
	deinterleave(y[:len(frames)/outputs], frames[c.output:], outputs)
	if backwards {
		slices.Reverse(y[:])
	}
	if c.prefilter != nil {
		c.prefilter.apply(y[:])
	}
	c.derotate(y[:])

	e := c.now().after(-(carrierSteps + 1) / 2.0)
	f.estimate, f.weight = estimate{e.phase, e.frequency * carrierSteps}, float64(c.blockEvidence)/mergeEvidence
	if c.age > 0 { // otherwise the search has just ended, and knows better
		f.phase = 0
		for _, phase := range c.phases {
			f.phase += phase / carrierSteps
		}
		for k, phase := range c.phases {
			f.detail[k] = float32(phase - f.after(stepTime(k)).phase)
		}
	}
	if backwards {
		f.frequency = -f.frequency
		slices.Reverse(f.detail[:])
	}
	return f
}
