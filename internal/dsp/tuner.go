package dsp

const (
	// MaxBlock is the most inputs that a [Tuner] takes at once.
	MaxBlock = 4096
	// FlatEdge is the frequency up to which interpolation is flat.
	FlatEdge = 0.45
	// Transition is the least ratio of a channel filter's stop band to its pass band.
	Transition = 1.3

	maxDecimation  = 64  // in one stage, which keeps its taps within the first-level cache
	lastDecimation = 4   // left to the last stage, whose filter alone must be sharp
	maxStages      = 4   // that the narrowest band needs
	maxTaps        = 512 // in any one stage
)

// A Plan says what a [Tuner] keeps of its input.
type Plan struct {
	// Ratio is the number of inputs for each output: a power of two from ½ up.
	Ratio float64
	// Pass and Stop are the filter's edges. There is no filter if Ratio is 1 and Stop
	// is ½ or more.
	Pass, Stop float64
	// Block is the number of inputs taken at once: a power of two up to [MaxBlock].
	Block int
}

// PlanFor returns the plan that keeps a band of some width at the lowest rate that holds it.
func PlanFor(width float64) Plan {
	p := Plan{Ratio: float64(FloorPow2(1 / (Transition * width))), Pass: width / 2, Block: MaxBlock}
	p.Stop = min(1/p.Ratio-p.Pass, width)
	if p.Ratio == 1 && p.Pass > FlatEdge/Transition {
		p.Stop = 0.5
	}
	return p
}

// A Tuner is a digital down-converter: a mixer, then decimators. The early decimators
// need only keep aliases off the band that the last one passes, so they take about
// four taps for each input, however narrow that band is.
type Tuner struct {
	// Block is where the caller puts the inputs for Process.
	Block []complex64

	mixer  mixer
	stages []Resampler
	reach  int
}

// Set follows a plan from now on, and starts a new stream.
func (t *Tuner) Set(p Plan) {
	t.mixer.setBlock(p.Block)
	t.Block, t.stages, t.reach = Resize(t.Block, p.Block), t.stages[:0], 0
	block, done := p.Block, 1.0
	add := func(ratio, pass, stop float64, phases int) {
		t.stages = Resize(t.stages[:cap(t.stages)], len(t.stages)+1) // which keeps an old stage's memory
		stage := &t.stages[len(t.stages)-1]
		block = stage.Set(ratio, pass*done, stop*done, phases, block)
		t.reach += int(done) * stage.Reach()
		done *= ratio
	}
	if p.Ratio < 1 {
		add(p.Ratio, FlatEdge, 1-FlatEdge, int(1/p.Ratio))
		return
	}
	for p.Ratio/done > 2*lastDecimation {
		ratio := min(p.Ratio/done/lastDecimation, maxDecimation)
		add(ratio, p.Pass, 1/(done*ratio)-p.Stop, 1)
	}
	if p.Ratio > 1 || p.Stop < 0.5 {
		add(p.Ratio/done, p.Pass, p.Stop, 1)
	}
}

// Reserve makes room for any plan from [PlanFor], so that Set does not allocate.
func (t *Tuner) Reserve() {
	t.mixer.setBlock(MaxBlock)
	t.Block, t.stages = make([]complex64, MaxBlock), make([]Resampler, maxStages)
	block := MaxBlock + 2
	for i := range t.stages {
		t.stages[i] = Resampler{
			filter: LowPass{bank: make([]complex64, maxTaps)},
			x:      make([]complex64, maxTaps+block),
			out:    make([]complex64, block),
		}
		block = block/lastDecimation + 4
	}
}

// Reach returns the number of inputs on either side of an output that it depends on.
func (t *Tuner) Reach() int { return t.reach }

// Reset starts a new stream.
func (t *Tuner) Reset() {
	for i := range t.stages {
		t.stages[i].Reset()
	}
}

// Process tunes t.Block, which it overwrites. The oscillator that is taken off has a
// phase at the first input, and a mean frequency through the block. The outputs are
// valid until the next call.
func (t *Tuner) Process(phase, frequency float64) []complex64 {
	x := t.Block
	t.mixer.mix(x, phase, frequency)
	for i := range t.stages {
		x = t.stages[i].Process(x)
	}
	return x
}
