package demod

import (
	"math"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
	"github.com/deconv/deconv/internal/vec"
)

// A keyedReader reads the levels of a real waveform, such as the output of a discriminator
// or an envelope detector. It finds the clock from the waveform's transitions.
type keyedReader struct {
	*toolkit
	integral dsp.Integral // of the waveform
	from, to float64      // the burst's extent in the waveform
	kind     survey.Kind

	edges   []complex64 // the strength of a transition, at even steps
	phasors []complex64 // the clock's phase, in each symbol
	now     keyedTrial
	best    [2]keyedTrial // with two levels, and with four

	halves     [2][]complex64 // the waveform's means round the middles and the ends of the symbols
	ones, ramp []complex64
	trace      []float32
}

// A keyedTrial is a trial with the clock that it was sampled by.
type keyedTrial struct {
	trial
	bounds []float64 // where each symbol starts, and the last one ends
	levels levelRange
	clock  float64 // Rayleigh's statistic for the phases of the transitions, which is 1 by chance
	rank   float64 // among the trials at other rates
	isOOK  bool
}

// A levelRange is the lowest and the highest of a waveform's levels.
type levelRange struct{ Low, High float64 }

func newKeyedReader(tools *toolkit) *keyedReader {
	newKeyedTrial := func() keyedTrial { return keyedTrial{trial: newTrial(), bounds: make([]float64, 0, maxGrid+1)} }
	k := &keyedReader{
		toolkit:  tools,
		integral: make(dsp.Integral, maxFiltered+1),
		edges:    make([]complex64, maxSeries),
		phasors:  make([]complex64, maxGrid),
		now:      newKeyedTrial(),
		best:     [2]keyedTrial{newKeyedTrial(), newKeyedTrial()},
		halves:   [2][]complex64{make([]complex64, maxGrid+2*keyedReach), make([]complex64, maxGrid+2*keyedReach)},
		trace:    make([]float32, maxTrace),
		ones:     make([]complex64, maxGrid),
		ramp:     make([]complex64, maxGrid),
	}
	for i := range k.ones {
		k.ones[i] = 1
		k.ramp[i] = complex(float32(i)/maxGrid, 0)
	}
	return k
}

func (t *keyedTrial) set(other *keyedTrial) {
	t.trial.set(&other.trial)
	t.bounds = append(t.bounds[:0], other.bounds...)
	t.levels, t.clock, t.rank, t.isOOK = other.levels, other.clock, other.rank, other.isOOK
}

// read returns the best reading of a waveform from one place to another, with a symbol
// rate up to about maxRate. [survey.OOK] has two levels, and starts and ends with the higher; any
// other kind has two or four. The waveform has at most twice [MaxSamples].
func (k *keyedReader) read(waveform []float32, from, to float64, kind survey.Kind, maxRate float64) (Reading, levelRange) {
	k.integral = dsp.Integrate(k.integral, waveform)
	k.from, k.to, k.kind = from, to, kind
	k.now.isOOK = kind == survey.OOK
	k.best[0].resize(0)
	k.best[1].resize(0)

	// The transitions of each octave of rates are found with a smoothing of their own.
	const octave = 2
	highest := min(1.5*maxRate, MaxSymbols/(to-from))
	lowest := highest
	for lowest*(to-from) > MinSymbols {
		lowest /= octave
	}
	for low := lowest; low < highest; low *= octave {
		k.tryRates(dsp.Band{Low: low, High: low * octave})
	}

	winner := &k.best[0]
	for i := range k.best {
		if k.best[i].margin > 0 {
			k.equalize(&k.best[i])
		}
	}
	if four := &k.best[1]; four.margin > 0 && (winner.margin == 0 || four.beats(winner)) {
		winner = four
	}
	if winner.margin == 0 {
		return Reading{Kind: kind}, levelRange{}
	}
	return k.reading(winner), winner.levels
}

// tryRates tries the strongest lines that the transitions have in a band of rates.
func (k *keyedReader) tryRates(rates dsp.Band) {
	const stepsASymbol, stepsAWindow = 4, 3 // at the highest rate
	step := 1 / (stepsASymbol * rates.High)
	window := stepsAWindow * step
	edges := k.edges[:int((k.to-k.from)/step)]
	sum := 0.0
	for i := range edges {
		at := k.from + float64(i)*step
		edges[i] = 0
		if at-window >= k.from && at+window <= k.to {
			change := k.integral.At(at+window) - 2*k.integral.At(at) + k.integral.At(at-window)
			edges[i] = complex(float32(change*change/(window*window)), 0)
			sum += float64(real(edges[i]))
		}
	}
	if !(sum > 0) {
		return
	}
	mean := sum / float64(len(edges))
	vec.Normalize(edges, edges, complex(float32(mean), 0), float32(1/mean))

	var found [3]dsp.Line
	k.powers = k.periodogram.Powers(k.powers, edges)
	lines := dsp.Lines(found[:], k.powers, rates.Times(step))
	for _, line := range lines {
		if line.Power < lines[0].Power/4 {
			break
		}
		k.followClock(edges, step, line.Frequency)
		k.slice()
	}
}

// followClock sets the bounds of the present trial's symbols, from the phase of a line in
// the edges. That phase may wander, as the clock of a cheap sender does.
func (k *keyedReader) followClock(edges []complex64, step, frequency float64) {
	turned := k.series[:len(edges)]
	dsp.Shift(turned, edges, 0, -frequency)
	phasors := k.phasors[:int(float64(len(edges))*frequency)+1]
	clear(phasors)
	for i, v := range turned {
		phasors[int(float64(i)*frequency)] += v
	}
	sum, energy, _ := vec.Moments(phasors)
	k.now.clock = vec.Power(sum) / energy
	dsp.Smooth(phasors, 1-1.0/clockSymbols)

	period := step / frequency
	bounds := k.now.bounds[:0]
	phase := dsp.Turns(complex128(phasors[0]))
	for symbol := -1; len(bounds) < maxGrid; symbol++ {
		nearest := min(max(symbol-int(phase), 0), len(phasors)-1)
		phase += dsp.Wrap(dsp.Turns(complex128(phasors[nearest])) - phase)
		at := k.from + (float64(symbol)-phase)*period
		if at > k.to+period/2 {
			break
		}
		if at >= k.from-period/2 {
			bounds = append(bounds, at)
		}
	}
	k.now.bounds = bounds
}

// slice integrates the waveform over each symbol of the present trial, and keeps the
// trial if it is the best so far with two levels or with four.
func (k *keyedReader) slice() {
	const guard = 0.1 // share of a symbol that is left out at each end, where the level is moving
	t := &k.now
	if len(t.bounds) <= MinSymbols {
		return
	}
	t.resize(len(t.bounds) - 1)
	for i := range t.soft {
		start, end := t.bounds[i], t.bounds[i+1]
		margin := guard * (end - start)
		t.soft[i] = complex(float32(k.integral.Mean(max(start+margin, k.from), min(end-margin, k.to))), 0)
	}
	t.levels = levelRange{Low: -1, High: 1}
	sum, energy, _ := vec.Moments(t.soft)
	mean := real(sum) / float64(len(t.soft))
	t.standardize(mean, math.Sqrt(energy/float64(len(t.soft))-mean*mean))

	for i, alphabet := range [...]constellation.Alphabet{constellation.PAM2, constellation.PAM4} {
		if k.kind == survey.OOK && alphabet != constellation.PAM2 {
			break
		}
		t.alphabet = alphabet
		t.fitLevels()
		t.score(2)
		t.rank = k.rank()
		if t.margin > 0 && (k.best[i].margin == 0 || t.rank > fasterGain*k.best[i].rank) {
			k.best[i].set(t)
		}
	}
}

// rank rates the present trial against those at other rates. A lone pulse of OOK gives a clean mean
// in any symbol that holds it. So a very clear margin earns no more, and it counts whether the
// pulses keep to the clock and fill their symbols.
func (k *keyedReader) rank() float64 {
	t := &k.now
	if !t.isOOK {
		return t.strength()
	}
	evidence := t.strengthAt(min(t.margin, 2*clearMargin)) + t.clock
	return evidence * k.explainedEnergy()
}

// explainedEnergy returns the energy in the waveform that the present trial's two labels
// account for, as rectangles that fill their symbols.
func (k *keyedReader) explainedEnergy() float64 {
	t := &k.now
	var sums, lengths [2]float64
	for i, label := range t.labels {
		from, to := max(t.bounds[i], k.from), min(t.bounds[i+1], k.to)
		sums[label] += k.integral.At(to) - k.integral.At(from)
		lengths[label] += to - from
	}
	step := sums[1]/lengths[1] - sums[0]/lengths[0]
	return step * step * lengths[0] * lengths[1] / (lengths[0] + lengths[1])
}

// standardize takes an offset off the soft values, and divides them by a scale. The
// levels stay the values of the waveform that give soft values of -1 and 1.
func (t *keyedTrial) standardize(offset, scale float64) {
	if !(scale > 0) {
		return
	}
	vec.Normalize(t.soft, t.soft, complex(float32(offset), 0), float32(1/scale))
	half := (t.levels.High - t.levels.Low) / 2
	middle := t.levels.Low + half + half*offset
	t.levels = levelRange{Low: middle - half*scale, High: middle + half*scale}
}

// fitLevels finds the offset and the scale at which the soft values are nearest to the alphabet.
func (t *keyedTrial) fitLevels() {
	n := float64(len(t.soft))
	for range decideRounds {
		t.decide()
		softSum, _, _ := vec.Moments(t.soft)
		pointSum, pointEnergy, _ := vec.Moments(t.decided)
		softMean, pointMean := real(softSum)/n, real(pointSum)/n
		scale := (vec.Dot(t.soft, t.decided)/n - softMean*pointMean) / (pointEnergy/n - pointMean*pointMean)
		t.standardize(softMean-scale*pointMean, scale)
	}
	t.decide()
}

// score finds the stretch that fits the levels, and sets its margin.
func (t *keyedTrial) score(parameters float64) {
	t.from, t.to = 0, len(t.soft)
	t.trim(1, t.isOOK)
	t.trial.score(parameters)
	t.scoreTransitions(parameters)
	if t.isOOK && !isOneWord(t.labels[t.from:t.to]) {
		t.margin = 0
	}
}

// isLopsided reports whether over half of the symbols are the same one of four, or nine in ten
// are the same two. A preamble of half the burst leaves a quarter to the other two.
func (t *keyedTrial) isLopsided() bool {
	var counts [4]int
	for _, label := range t.labels[t.from:t.to] {
		counts[label]++
	}
	slices.Sort(counts[:])
	return 2*counts[3] > t.count() || 10*(counts[3]+counts[2]) > 9*t.count()
}

// beats reports whether a trial with four levels is better than one with two. Two of its
// levels may fit the burst, and the others the end of a neighbour.
func (t *keyedTrial) beats(two *keyedTrial) bool {
	return t.strength() > two.strength() && t.margin > two.margin && !(t.isLopsided() && two.margin >= lockMargin)
}

// strength is the evidence in a trial's transitions, over a margin so low that the true rate
// is above it despite echoes.
func (t *keyedTrial) strength() float64 { return t.strengthAt(t.margin) }

func (t *keyedTrial) strengthAt(margin float64) float64 {
	return float64(t.transitions) * math.Log(margin/uniformMargin)
}

// equalize fits a short filter, an offset and a drift to a trial's decisions, and keeps
// the result if it has the larger margin.
func (k *keyedReader) equalize(best *keyedTrial) {
	t := &k.now
	t.set(best)
	n := len(t.soft)
	middle, half := (t.levels.Low+t.levels.High)/2, (t.levels.High-t.levels.Low)/2
	mean := func(centre, period float64) complex64 {
		from, to := max(centre-period/4, k.from), min(centre+period/4, k.to)
		switch {
		case to > from:
			return complex(float32((k.integral.Mean(from, to)-middle)/half), 0)
		case k.kind == survey.OOK:
			return -1
		}
		return 0
	}
	for i := -keyedReach; i < n+keyedReach; i++ {
		nearest := min(max(i, 0), n-1)
		period := t.bounds[nearest+1] - t.bounds[nearest]
		centre := t.bounds[nearest] + (float64(i-nearest)+0.5)*period
		k.halves[0][i+keyedReach] = mean(centre, period)
		k.halves[1][i+keyedReach] = mean(centre+period/2, period)
	}
	columns := k.columns[:0]
	columns = append(columns, k.ones, k.ramp)
	for tap := -keyedReach; tap <= keyedReach; tap++ {
		columns = append(columns, k.halves[tap&1][keyedReach+tap>>1:])
	}
	var weights [maxColumns]complex64
	k.solver.Factorize(columns, t.from, t.to)
	for range 2 * decideRounds {
		k.solver.Solve(weights[:], t.decided)
		k.solver.Combine(t.soft, columns, weights[:])
		t.unbias()
		t.decide()
	}
	t.score(float64(len(columns)))
	if t.margin > best.margin {
		best.set(t)
	}
}

// reading returns a trial's result. It has a few symbols beyond the ends of those that were
// scored, as a packet's last bits are its checksum.
func (k *keyedReader) reading(t *keyedTrial) Reading {
	from, to := max(t.from-overhang, 0), min(t.to+overhang, len(t.labels))
	if k.kind == survey.OOK {
		for from < to-1 && t.labels[from] == 0 {
			from++
		}
		for to > from+1 && t.labels[to-1] == 0 {
			to--
		}
	}
	r := t.reading(k.kind, from, to)
	r.Start, r.End = t.bounds[from], t.bounds[to]
	r.SymbolRate = float64(to-from) / (r.End - r.Start)
	// Some clock fits even transitions that come at random, though not well.
	r.Locked = t.locks(t.evidence(1)) && (t.clock >= clockLine || t.margin >= unclockedMargin)
	// A burst with too few symbols to lock has enough at a multiple of its rate.
	repeats, _ := t.repeats()
	r.Locked = r.Locked && repeats == 1
	// An echo one symbol late makes four levels out of two. So do the phase steps of
	// rectangular PSK at twice its rate, with no step at every other symbol.
	r.dependent = t.alphabet == constellation.PAM4 && (t.dependence() > 0 || t.isLopsided())
	if r.Locked {
		r.Trace = k.traceFrom(t, from, to)
	}
	return r
}

// traceFrom returns the waveform through a trial's symbols from one up to another, or
// through as many as there is room for. It is smoothed over a quarter of a symbol.
func (k *keyedReader) traceFrom(t *keyedTrial, from, to int) []float32 {
	trace := k.trace[:min((to-from)*TracePerSymbol, maxTrace)]
	middle, half := (t.levels.Low+t.levels.High)/2, (t.levels.High-t.levels.Low)/2
	for i := range trace {
		bounds := t.bounds[from+i/TracePerSymbol:]
		period := bounds[1] - bounds[0]
		at := bounds[0] + period*float64(i%TracePerSymbol)/TracePerSymbol
		trace[i] = float32((k.integral.Mean(at-period/8, at+period/8) - middle) / half)
	}
	return trace
}
