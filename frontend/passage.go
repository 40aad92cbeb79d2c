package frontend

import "github.com/deconv/deconv/internal/dsp"

// A passage takes a stream through a chain as it comes, with no search and no look-ahead.
type passage struct {
	*chain
	block           []float32 // frames that have not been tuned
	phase           float64
	frames, emitted int64 // of the input, and of the output
}

func newPassage(c *chain) *passage {
	return &passage{chain: c, block: make([]float32, 0, c.Block*c.frameLen())}
}

// room returns the most values that write may be given.
func (p *passage) room() int { return cap(p.block) - len(p.block) }

// write takes whole frames, and counts their values that are not finite.
func (p *passage) write(src []float32) (nonFinite int64) {
	p.frames += int64(len(src) / p.frameLen())
	p.block = p.block[:len(p.block)+len(src)]
	return dsp.Mend(p.block[len(p.block)-len(src):], src)
}

// next tunes a block if there is a whole one, or if the input has ended. It returns the
// outputs, which are valid until the next call, or nil.
func (p *passage) next(frequency float64, ended bool) []float32 {
	for p.room() == 0 || ended && p.emitted < p.outputs(p.frames) {
		out := p.process(p.block, p.phase, frequency)
		out = out[:min(int64(len(out)), (p.outputs(p.frames)-p.emitted)*int64(p.outputLen()))]
		p.block, p.phase = p.block[:0], dsp.Wrap(p.phase+frequency*float64(p.Block))
		p.emitted += int64(len(out) / p.outputLen())
		if len(out) > 0 {
			return out
		}
	}
	return nil
}

// nextPrompt is [Receiver.Next] for [Config.Prompt]. The search and the follower work on the
// held frames as usual, but only steer the mixer of a second chain, which holds nothing.
func (r *Receiver) nextPrompt() []float32 {
	for !r.closed && r.nextHeld() != nil {
		continue
	}
	copy(r.prompt.corrections, r.chain.corrections)
	return r.prompt.next(r.status.Frequency, r.closed)
}

// Delay returns the most frames of input for which an output waits. It is 0 if there is no
// such bound, as there is only with [Config.Prompt].
func (r *Receiver) Delay() int {
	if r.prompt == nil {
		return 0
	}
	return r.prompt.Block + r.prompt.tuners[0].Reach()
}
