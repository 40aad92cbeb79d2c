package envelope

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// This file orders an analyzer's work. Segments and readings are done in the order of the
// samples at which they end, so no result depends on when the work is done.

const (
	// haste is the factor by which the work speeds up while some waits. It then has time for
	// the segment in hand, a reading and the next segment, before another is complete.
	haste = 4

	// loadingShare is the work of finding the heights in a reading's views, beside a segment's.
	loadingShare = 0.4

	// minWeight is the total weight below which forgetting has left no segment.
	minWeight = 1e-6
)

// A request is a reading that has been asked for.
type request struct {
	stage requestStage
	count int64 // samples up to it, with the lost ones
	clock float64
	level Level
	views int // that the detector has loaded
	err   error
}

type requestStage int

const (
	unasked requestStage = iota
	queued               // behind the segments that ended before it
	summing              // its own last segment is in hand
	loading              // the detector is taking in its views
	ready
)

// earn does the work that n samples pay for.
func (a *Analyzer) earn(n int64) {
	pace := a.work.cost / float64(a.hop())
	if a.waiting != 0 || a.request.stage != unasked && !a.Ready() {
		pace *= haste
	}
	a.credit = a.work.spend(a.credit + pace*float64(n))
	for !a.work.busy() && a.credit > 0 {
		if !a.startNext() {
			a.credit = 0
		}
		a.credit = a.work.spend(a.credit)
	}
}

// finishOne finishes the segment in hand, and starts the next.
func (a *Analyzer) finishOne() {
	a.work.spend(math.Inf(1))
	a.startNext()
	a.credit = 0
}

// completeSegment puts the segment that has just ended in line.
func (a *Analyzer) completeSegment() {
	for a.waiting != 0 { // Its samples will not be held much longer.
		a.finishOne()
	}
	a.waiting = a.count
}

// startNext starts the earliest work that waits, and reports whether there was any.
// There must be no segment in hand.
func (a *Analyzer) startNext() bool {
	switch {
	case a.request.stage == summing:
		a.startLoading()
	case a.request.stage == loading:
		a.loadView()
	case a.request.stage == queued && (a.waiting == 0 || a.waiting > a.request.count):
		a.startSum()
	case a.waiting != 0:
		a.startSegment()
	default:
		return false
	}
	return true
}

// startSegment starts the work on the segment that waits.
func (a *Analyzer) startSegment() {
	number := (a.waiting - int64(a.segment)) / a.hop()
	part := &a.parts[number/a.perPart%int64(len(a.parts))]
	if number%a.perPart == 0 {
		part.reset()
		part.start = number * a.hop()
	} else if a.config.Memory != 0 {
		part.scale(a.decay(a.hop()))
	}
	a.start(a.waiting, a.clock, contribution{to: part, weight: 1, lasting: true})
	a.waiting = 0
}

// startSum adds up the segments that count in the requested reading. It starts one more,
// which takes in the latest samples with a weight in proportion to the new ones.
func (a *Analyzer) startSum() {
	a.request.stage = summing
	end, total := a.request.count, &a.total
	total.reset()
	for i := range a.parts {
		if part := &a.parts[i]; a.config.Window == 0 || part.start >= end-a.config.Window {
			total.add(part)
		}
	}
	last := contribution{to: total, weight: 1}
	if total.weight > 0 {
		n := a.lengthAt(end)
		late := (end - int64(n)) % a.hop()
		total.scale(a.decay(late))
		last.weight = float64(late) / float64(a.hop())
		last.shared = hannOverlap(float64(late) / float64(n))
	}
	if last.weight > 0 {
		a.start(end, a.request.clock, last)
	}
}

// startLoading gives the detector the sum of the requested reading, unless that holds nothing.
func (a *Analyzer) startLoading() {
	r, total := &a.request, &a.total
	if total.weight < minWeight {
		r.stage, r.err = ready, ErrConstant
		if total.speedless >= minWeight {
			r.err = ErrNoSpeed
		}
		return
	}
	n, rate := a.lengthAt(r.count), r.clock*a.config.Rate
	a.detector.load(spectra{
		average:    total,
		bins:       a.bins(a.config.Rate, n),
		step:       total.meanSpeed() * rate / float64(vec.FFTLen(n)),
		resolution: rate / float64(n),
		segments:   max(1, total.weight*total.weight/total.squares),
	})
	r.stage = loading
}

// loadView has the detector take in the next view of the requested reading.
func (a *Analyzer) loadView() {
	r := &a.request
	a.detector.loadView(r.views)
	a.credit -= a.work.cost * loadingShare / float64(len(a.work.views))
	r.views++
	if r.views == len(a.work.views) {
		r.stage = ready
	}
}

// lengthAt returns the length of the segment that ends at a sample.
func (a *Analyzer) lengthAt(end int64) int { return int(min(end, int64(a.segment))) }

// start starts the work on the segment that ends at a sample.
func (a *Analyzer) start(end int64, clock float64, c contribution) {
	to := len(a.latest.Samples()) - int(a.count-end)
	from := to - a.lengthAt(end)
	var tacho []float32
	if a.tacho != nil {
		tacho = a.tacho.Samples()[from:to]
	}
	a.work.start(a.latest.Samples()[from:to], tacho, clock, c)
}

// Read returns the result for the samples so far. The error is [ErrTooShort],
// [ErrConstant] or [ErrNoSpeed], any of which more input may cure.
func (a *Analyzer) Read() (Reading, error) {
	a.Request()
	return a.Collect()
}

// Request asks for the result for the samples so far, in place of any that was asked for
// before. Its work is spread over the next writes, of at most half a segment in all.
func (a *Analyzer) Request() {
	if a.request.stage == summing {
		a.work.abandon()
	}
	a.request = request{stage: queued, count: a.count, clock: a.clock, level: a.levels.read()}
	if a.Samples()-a.skipped < int64(a.minSamples) {
		a.request.stage, a.request.err = ready, ErrTooShort
	}
}

// Ready reports whether a result has been requested, and only its diagnosis is left to do.
func (a *Analyzer) Ready() bool { return a.request.stage == ready }

// Collect returns what Read would have returned at the time of the request, or now if there
// has been none. It first does any work that is left, so in a real-time loop wait for Ready.
func (a *Analyzer) Collect() (Reading, error) {
	if a.request.stage == unasked {
		a.Request()
	}
	for !a.Ready() {
		a.finishOne()
	}
	asked := a.request
	a.request = request{}
	if asked.err != nil {
		return Reading{}, asked.err
	}
	var measured float64 // the speed over the stated one, if a tachometer gives it
	if a.tacho != nil {
		measured = asked.clock * a.headroom * a.total.meanSpeed()
	}
	r := a.detector.read(measured)
	r.Level = asked.level
	return r, nil
}

// hannOverlap returns the correlation of the power spectra of two segments of
// noise, one of which is later by a fraction of its length.
func hannOverlap(shift float64) float64 {
	sin, cos := math.Sincos(2 * math.Pi * shift)
	amplitude := ((1-shift)*(2+cos) + 3*sin/(2*math.Pi)) / 3
	return amplitude * amplitude
}
