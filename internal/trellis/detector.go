package trellis

import (
	"math"
	"math/bits"
	"math/cmplx"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// WindowLen is the number of samples that [Detector.Detect] takes.
const WindowLen = Lead + BlockLen + Lag

// maxBits is the most bits in a label.
const maxBits = 6

// A Detection is what a [Detector] makes of one block.
type Detection struct {
	// Present says that the block holds the signal that was read. If not, the labels
	// are only a guess, the soft bits are 0, and the detector has learned nothing.
	Present bool
	// Score is the mean log density of the block's samples, in nats.
	Score float64
	// Labels are those of the likeliest symbols.
	Labels [BlockLen]uint8
	// Cleaned holds each symbol as a matched filter gives it once the interference of
	// its decided neighbours is taken off, at about unit power and with no carrier.
	Cleaned [BlockLen]complex64
	// Soft holds log P(0)/P(1) for each bit of each label, the highest first. It is nil unless asked for.
	Soft []float32
	// SymbolErrors and BitErrors are the shares that are expected to be wrong.
	SymbolErrors, BitErrors float64
	// Phase and Frequency are those of the carrier that was taken off, in cycles at the first symbol and cycles a symbol.
	Phase, Frequency float64
}

// A Detector applies a reading to a stream, block by block. It follows the signal's
// gain and carrier, and keeps fitting the model to the last few thousand symbols.
type Detector struct {
	lattice *Lattice
	model   model
	frame   frame // at the first sample of the next window
	sums    sums

	blocks   int     // that held the signal, since the start
	score    float64 // their usual log density
	evidence float64 // and that, less the log density of white noise
	changing bool    // the last block held the signal, but with a surprising score

	window    [WindowLen]complex64
	block     block
	labels    [BlockLen + maxTaps]uint8 // of the block, and of the symbols that follow it
	residuals [BlockLen + maxTaps]complex64
	soft      []float32
	detection Detection
}

// NewDetector returns a detector that has yet to be started. soft asks for soft bits.
func NewDetector(l *Lattice, soft bool) *Detector {
	d := &Detector{lattice: l, block: newBlock(l.dims, detectMargin)}
	if soft {
		d.soft = make([]float32, BlockLen*maxBits)
	}
	return d
}

// Start takes up a reading. The first window starts so many samples after the reading's
// excerpt did, which may be a negative number.
func (d *Detector) Start(r *Reading, after int64) {
	d.model, d.frame = r.model, r.frame
	d.frame.phase = dsp.Wrap(d.frame.phase + d.frame.frequency*float64(after))
	d.sums = sums{}
	d.changing = false
	d.blocks, d.score, d.evidence = 0, r.score, r.score-r.white
}

// Points returns the learned points, by label. They are good until the next block.
func (d *Detector) Points() []complex64 { return d.model.points[:d.model.size] }

// SNR returns the power of the cleaned symbols over that of their noise, by the model.
func (d *Detector) SNR() float64 { return (d.model.energy() + leastNoise) / d.model.noise }

// Turn relabels the symbols, as if each were turned by so many steps of its alphabet's symmetry.
func (d *Detector) Turn(steps int) {
	m, nominal := &d.model, d.model.alphabet.Points()
	turn := dsp.Phasor(float64(steps) / float64(m.alphabet.Symmetry()))
	if m.alphabet.Real() {
		turn = complex(math.Round(real(turn)), 0)
	}
	old := *m
	var relabelled [MaxBranches]uint8
	for label, point := range nominal {
		_, relabelled[label] = m.alphabet.Nearest(point * complex64(turn))
		m.points[relabelled[label]] = old.points[label] * complex64(turn)
	}
	for j := range m.taps {
		m.taps[j] /= turn
	}
	for branch := range m.branches {
		labels, moved := m.labelsOf(branch), 0
		for _, label := range labels[:m.length] {
			moved = moved*m.size + int(relabelled[label])
		}
		m.means[moved], m.priors[moved] = old.means[branch], old.priors[branch]
	}
	d.sums = sums{}
}

// Detect decides the block in a window of [WindowLen] samples, each of which starts
// [BlockLen] after the last. The result is good until the next call.
func (d *Detector) Detect(window []complex64) *Detection {
	m, l, out := &d.model, d.lattice, &d.detection
	before, noise := d.frame, m.noise
	score := d.pass(window)
	if d.surprised(score) {
		score = d.retry(window, score)
	}
	evidence := score - l.whiteScore(&d.block)
	out.Present = evidence > presentShare*d.evidence
	out.Score = score + float64(l.dims)*math.Log(d.frame.gain)
	out.Phase, out.Frequency = d.frame.phase+Lead*d.frame.frequency, d.frame.frequency

	l.smooth(m, &d.block)
	// One surprising block may hold a spike, or the edge of a burst. It takes two to show that the channel has changed.
	isStray := d.surprised(score) && !d.changing
	d.changing = out.Present && d.surprised(score)
	learns := out.Present && !isStray && d.learn(score)
	l.mergeBranches(m, &d.block)
	out.SymbolErrors = l.decide(out.Labels[:], m, &d.block) / BlockLen
	d.weighBits()
	gain := d.clean()

	if out.Present && !isStray {
		d.blocks++
		rate := 1 / float64(min(d.blocks+1, learnInterval))
		d.score += rate * (score - d.score)
		d.evidence += rate * (evidence - d.evidence)
		d.steer(gain)
	} else {
		d.frame, m.noise = before, noise
	}
	if !out.Present {
		clear(out.Soft)
	}
	if learns {
		m.maximize(&d.sums)
	}
	d.frame.phase = dsp.Wrap(d.frame.phase + BlockLen*d.frame.frequency)
	return out
}

// pass runs the forward recursion on a window, and returns its log density in nats a symbol.
func (d *Detector) pass(window []complex64) float64 {
	d.frame.apply(d.window[:], window[:WindowLen])
	d.block.load(d.window[:], laneLen)
	return d.lattice.score(&d.model, &d.block) / BlockLen
}

// surprised reports whether a block's score is further from the usual than its noise explains.
func (d *Detector) surprised(score float64) bool {
	sigma := math.Sqrt(float64(d.lattice.dims) / 2 / BlockLen)
	return math.Abs(score-d.score) > surpriseSigmas*sigma
}

// retry looks for a level, a phase and a noise at which a window is likelier, and returns the
// best score. The lattice is left with that pass.
func (d *Detector) retry(window []complex64, score float64) float64 {
	best := d.frame
	try := func() {
		// A frame's gain changes the density of the window by its Jacobian.
		jacobian := float64(d.lattice.dims) * math.Log(d.frame.gain/best.gain)
		if s := d.pass(window); s+jacobian > score {
			score, best = s, d.frame
		}
		d.frame = best
	}
	level := frameOf(window[:WindowLen], d.window[:])
	d.frame.gain = level.gain
	try()
	d.frame.gain, d.frame.mean = level.gain, level.mean
	try()
	for range retries {
		d.pass(window)
		d.lattice.smooth(&d.model, &d.block)
		d.lattice.mergeBranches(&d.model, &d.block)
		d.lattice.decide(d.detection.Labels[:], &d.model, &d.block)
		gain, last := d.clean(), score
		d.frame.gain /= cmplx.Abs(gain)
		d.frame.phase += d.turns(gain)
		try()
		if score < last+growthMargin {
			break
		}
	}
	d.model.noise *= noiseStep
	if d.pass(window) < score {
		d.model.noise /= noiseStep
	}
	return d.pass(window)
}

// turns returns the phase of a gain in cycles, which is 0 for a real signal.
func (d *Detector) turns(gain complex128) float64 {
	if d.lattice.dims == 1 {
		return 0
	}
	return dsp.Turns(gain)
}

// steer follows the gain with which the last block held the model's means.
func (d *Detector) steer(gain complex128) {
	miss := d.turns(gain)
	d.frame.gain /= 1 + gainStep*(cmplx.Abs(gain)-1)
	d.frame.phase += phaseStep * miss
	d.frame.frequency += frequencyStep * miss / BlockLen
}

// learn adds a smoothed block to the sums if that is due, and reports whether the model should be refitted to them.
func (d *Detector) learn(score float64) bool {
	remembered := d.sums.samples / BlockLen
	switch {
	case d.surprised(score):
		d.sums.keep(min(surpriseMemory/max(remembered, 1), 1))
	case d.blocks < modelMemory:
	case d.blocks%learnInterval == 0:
		d.sums.keep(1 - 1.0/modelMemory)
	default:
		return false
	}
	d.sums.covariance.add(&d.block)
	d.sums.addBranches(d.lattice, &d.model, &d.block)
	return d.sums.samples > surpriseMemory*BlockLen // Fewer know less than the search did.
}

// weighBits sets the detection's soft bits, if they are wanted, and its expected share of bit errors.
func (d *Detector) weighBits() {
	m, l, out := &d.model, d.lattice, &d.detection
	width := bits.Len(uint(m.size - 1))
	if d.soft != nil {
		out.Soft = d.soft[:width*BlockLen]
	}
	chances := [2][]float32{vec.Flat(l.scale[:laneLen]), vec.Flat(l.product[:laneLen])} // of a 0, and of a 1
	var wrong float32
	for bit := range width {
		clear(chances[0])
		clear(chances[1])
		for label := range m.size {
			vec.Mix(chances[label>>(width-1-bit)&1], 1, l.symbol(m, label, &d.block), 1)
		}
		for n, zero := range chances[0] {
			one := chances[1][n]
			wrong += math.Float32frombits(min(math.Float32bits(zero), math.Float32bits(one)))
			if out.Soft != nil {
				const least = 0x1p-40 // which keeps the ratio finite
				out.Soft[(n%vec.LaneCount*laneLen+n/vec.LaneCount)*width+bit] = vec.Clamp(adapt.QuickLog((zero+least)/(one+least)), -constellation.MaxOdds, constellation.MaxOdds)
			}
		}
	}
	out.BitErrors = float64(wrong) / float64(width*BlockLen)
}

// clean sets the detection's cleaned symbols from its labels, and returns the gain with
// which the block holds their branches' means.
func (d *Detector) clean() (gain complex128) {
	m, l, out := &d.model, d.lattice, &d.detection
	var product complex64
	var energy float32
	branch, states := l.firstState, m.states()
	var next [MaxBranches]uint8 // the state that each branch leads to
	for b := range m.branches {
		next[b] = uint8(b / m.size)
	}
	residuals := d.residuals[:BlockLen+m.length-1]
	copy(d.labels[:], out.Labels[:])
	ahead := m.labelsOf(l.lastState)
	for j := 1; j < m.length; j++ {
		d.labels[len(residuals)-j] = ahead[j]
	}
	for n, label := range d.labels[:len(residuals)] {
		lane := min(n/laneLen, vec.LaneCount-1)
		row := detectMargin + n - lane*laneLen
		z := complex(l.whitened[0][row][lane], l.whitened[1][row][lane])
		branch += int(label) * states
		mean := m.means[branch]
		residuals[n] = z - mean
		product += vec.Times(z, dsp.Conj(mean))
		energy += dsp.Power(mean)
		branch = int(next[branch])
	}

	var matched [maxTaps]complex64
	channel := m.energy() + leastNoise
	for j, tap := range m.taps {
		matched[j] = complex64(dsp.Scaled(cmplx.Conj(tap), 1/channel))
	}
	vec.Filter(out.Cleaned[:], residuals, matched[:m.length])
	for n, label := range out.Labels {
		out.Cleaned[n] += m.points[label]
	}
	return dsp.Scaled(complex128(product), 1/float64(energy+leastNoise))
}
