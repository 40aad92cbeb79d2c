package file

import (
	"math"
	"slices"
	"strconv"
)

const (
	// evenStep is how far a time step may stray, as a fraction of the usual one. It
	// lets months pass.
	evenStep = 0.125
	// mostSteps is the fraction of steps that must be even, or whole multiples, for
	// each row's time to be taken at its word.
	mostSteps = 0.9
	// recurring is how often an odd step must come to be a pattern and not an accident.
	recurring = 3
	// finePause is the fraction of the whole span under which pauses between bursts
	// of rows still leave the mean step good to that fraction.
	finePause = 0.004
	// mostJitter is the spread of times about a line, in steps, that still counts as even.
	mostJitter = 2
	// longPause, in steps, is too long to be counted in whole steps before the step is known.
	longPause = 8
	// spreadMargin widens a measured or printed spread for the error of the fit.
	spreadMargin = 1.1
)

// A grid is the even spacing that a run of times is meant to have.
type grid struct {
	step   float64 // 0 if there is none
	doubt  float64 // of the step, as a fraction
	slack  float64 // the width of the band about the grid in which the times lie
	bursty bool    // the times say when a host received the rows, and step is their mean
}

// fitGrid finds the grid of times, which were printed to a last digit of the given
// size. Rows may be missing. Whether the times keep to the grid is for a [clock] to say.
func fitGrid(times []float64, lastDigit float64) grid {
	steps := stepsOf(times)
	if len(steps) == 0 {
		return grid{}
	}
	sorted := slices.Sorted(slices.Values(steps))
	usual, mean := median(sorted), sum(steps)/float64(len(steps))
	n := len(steps)
	inBursts := n > 2*recurring && sorted[n/10] >= 0 && usual < mean/2 && (usual == 0 || sorted[n-recurring] > mean)
	switch {
	case inBursts:
		return fitBursts(times, mean, sorted[n-1], lastDigit)
	case usual <= 0:
		return grid{}
	}

	var gaps, early, offGrid int
	for _, step := range steps {
		slots := math.Round(step / usual)
		switch {
		case slots < 1:
			early++
		case math.Abs(step/usual-slots) > evenStep:
			offGrid++
		case slots > 1:
			gaps++
		}
	}
	// Either each row fills the next place on the grid, and its time is only rough, or
	// each time is right, and shows which places are empty.
	byRows := fitLine(times, usual, func(float64) float64 { return 1 })
	rough := early >= recurring || float64(offGrid) > (1-mostSteps)*float64(n)
	rounded := gaps >= recurring && byRows.slack <= spreadMargin*lastDigit
	if rounded || rough && byRows.slack <= mostJitter*byRows.step {
		return byRows
	}
	byTimes := fitLine(times, usual, func(step float64) float64 { return math.Round(step / usual) })
	byTimes.slack = 0
	return byTimes
}

// firstLateness returns how far the first of some times, which is 0, lies after its place on
// the grid. It is as rough as the rest, so the band is centred on those up to the first gap.
func (g grid) firstLateness(times []float64) float64 {
	var low, high float64
	for i, t := range times {
		lateness := t - float64(i)*g.step
		if max(high, lateness)-min(low, lateness) > g.slack {
			break
		}
		low, high = min(low, lateness), max(high, lateness)
	}
	return -(low + high) / 2
}

// fitBursts finds the grid of times that stand still, or nearly, and then jump. If the
// jumps are only coarse printing, the rows at which they come lie on a line.
func fitBursts(times []float64, mean, longest, lastDigit float64) grid {
	var jumps lineFit
	for i := 1; i < len(times); i++ {
		if times[i]-times[i-1] > mean {
			jumps.add(float64(i), times[i])
		}
	}
	g := jumps.fit()
	coarse := longest <= max(spreadMargin*lastDigit, finePause*mean*float64(len(times)))
	if !coarse || g.step <= 0 || g.slack > max(longest, mostJitter*g.step) {
		return grid{step: mean, bursty: true}
	}
	g.slack += longest
	g.doubt = max(g.doubt, 1/float64(len(times))) // A jump is placed only to a row.
	return g
}

// fitLine fits a grid to times, given how many places on it each step moves on. After
// a long pause the grid may start anywhere.
func fitLine(times []float64, usual float64, places func(step float64) float64) grid {
	var l lineFit
	place := 0.0
	l.add(place, times[0])
	for i, step := range stepsOf(times) {
		if step > longPause*usual || step < -usual {
			l.endRun()
		}
		place += places(min(max(step, 0), longPause*usual))
		l.add(place, times[i+1])
	}
	return l.fit()
}

// A lineFit is a least-squares fit of time to place, with one slope for several runs of points.
type lineFit struct {
	places, times []float64 // those of ended runs are measured from the run's mean
	ended, runs   int       // points in those runs, and their number
}

func (l *lineFit) add(place, time float64) {
	l.places, l.times = append(l.places, place), append(l.times, time)
}

func (l *lineFit) endRun() {
	for _, run := range [][]float64{l.places[l.ended:], l.times[l.ended:]} {
		mean := sum(run) / float64(len(run))
		for i := range run {
			run[i] -= mean
		}
	}
	l.ended = len(l.places)
	l.runs++
}

func (l *lineFit) fit() grid {
	const sigmas, leastDoubt, mostTilt, mostDoubt = 4, 1e-11, 1e-5, 2e-3
	l.endRun()
	var placePlace, placeTime float64
	for i, place := range l.places {
		placePlace += place * place
		placeTime += place * l.times[i]
	}
	step := placeTime / placePlace
	if !(step > 0) || math.IsInf(step, 0) {
		return grid{}
	}
	var squares, low, high float64
	for i, place := range l.places {
		residual := l.times[i]/step - place
		squares += residual * residual
		low, high = min(low, residual), max(high, residual)
	}
	standardError := math.Sqrt(squares / float64(max(len(l.places)-l.runs-1, 1)) / placePlace)
	// Rounding errors need not be independent, so they may tilt the line by their whole spread.
	tilt := min((high-low)/float64(len(l.places)), mostTilt)
	return grid{step: step, doubt: min(max(sigmas*standardError, tilt, leastDoubt), mostDoubt), slack: (high - low) * step}
}

func stepsOf(times []float64) (steps []float64) {
	for i := 1; i < len(times); i++ {
		steps = append(steps, times[i]-times[i-1])
	}
	return steps
}

// median returns the lower median of sorted values.
func median(sorted []float64) float64 { return sorted[(len(sorted)-1)/2] }

// evenShare returns the fraction of steps that are close to the usual one.
func evenShare(steps []float64) float64 {
	if len(steps) == 0 {
		return 0
	}
	usual, even := median(slices.Sorted(slices.Values(steps))), 0
	for _, step := range steps {
		if usual > 0 && math.Abs(step-usual) <= evenStep*usual {
			even++
		}
	}
	return float64(even) / float64(len(steps))
}

func sum(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

// roundRate returns 1/step, with the fewest digits in the rate or in the step
// that the doubt allows: times printed as 0.000023, 0.000045, ... mean 44100.
func roundRate(step, doubt float64) float64 {
	round := func(x float64, digits int) (float64, bool) {
		y, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
		return y, math.Abs(y/x-1) <= doubt
	}
	for digits := 1; digits < 16; digits++ {
		if rate, ok := round(1/step, digits+1); ok { // Round rates are the more usual.
			return rate
		}
		if short, ok := round(step, digits); ok {
			return 1 / short
		}
	}
	return 1 / step
}
