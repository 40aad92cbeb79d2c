package envelope

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A contribution says how a segment joins an average.
type contribution struct {
	to      *average
	weight  float64
	shared  float64 // the correlation of its spectra with those of the segment before
	lasting bool    // later segments are aligned to it; false for the one that a reading adds
}

// A domain is where a segment is resampled to a steady speed.
type domain int

const (
	nowhere     domain = iota // The speed is steady already.
	inVibration               // This makes the tones sharp, so that they can be cut down.
	inEnvelopes               // A great change of speed would spread the vibration's resonances over every band.
)

// A step is a part of a segment's work.
type step struct {
	run  func()
	cost float64 // about the number of points that it transforms
}

// A segmentWork turns one segment after another into spectra against the shaft's
// angle, and adds them to an average. It does so a step at a time.
type segmentWork struct {
	config Config
	layout
	views        []View
	guides       []int // the views that the follower needs
	demodulator  *demodulator
	resampler    *resampler
	straightener straightener
	follower     *follower // nil with a tachometer
	tachometer   Tachometer

	steps []step
	next  int     // the step to run; len(steps) when there is nothing to do
	cost  float64 // of all the steps

	// The segment in hand.
	contribution
	vibration, tacho []float32
	clock            float64
	extent           extent
	rows             [][]complex64 // the spectra against time, as an average lays them out
	angle            angle         // of the shaft
	domain           domain
	resampled        []complex64
}

func newSegmentWork(config Config, l layout) *segmentWork {
	bins, size := l.bins(config.Rate, l.segment), vec.FFTLen(l.segment)
	tones := min(tonesOverTop*bins, size/2)
	fft := vec.NewFFT(max(size, traceLen(tones)))
	w := &segmentWork{
		config: config, layout: l,
		views:        newViews(config.Band, l.top),
		demodulator:  newDemodulator(config.Rate, l.segment, fft),
		resampler:    newResampler(fft, tones),
		straightener: newStraightener(l.segment),
		vibration:    make([]float32, l.segment),
		resampled:    make([]complex64, bins),
	}
	w.rows = make([][]complex64, firstViewRow+len(w.views))
	for i := range w.rows {
		w.rows[i] = make([]complex64, bins)
	}
	w.rows[tonesRow] = make([]complex64, tones)
	if config.Tachometer != nil {
		w.tachometer, w.tacho = *config.Tachometer, make([]float32, l.segment)
	} else {
		w.guides = guidesAmong(w.views)
		guides := [][]complex64{w.rows[tonesRow]}
		for _, i := range w.guides {
			guides = append(guides, w.rows[firstViewRow+i])
		}
		w.follower = newFollower(w.resampler, guides, &w.angle)
	}
	w.plan(float64(size), float64(traceLen(bins)))
	w.reset()
	return w
}

// guidesAmong returns the views that guide a follower: the whole whitened band, for
// impacts that fill it, and its quarters or else its halves, for those in one resonance.
func guidesAmong(views []View) []int {
	const whole, firstHalf, firstQuarter, firstEighth = 1, 2, 5, 12
	from, to := firstQuarter, firstEighth
	if len(views) < to {
		from, to = firstHalf, len(views)
	}
	guides := []int{whole}
	for i := from; i < to; i++ {
		guides = append(guides, i)
	}
	return guides
}

// plan lists the steps, for transforms of the segment and of an envelope that have these sizes.
func (w *segmentWork) plan(segment, envelope float64) {
	d := w.demodulator
	points := func(view View) float64 { return 2 * segment * view.Band.width() / w.config.Rate }
	whitened := func(i int) { d.whitenedEnvelope(w.rows[firstViewRow+i], w.views[i].Band) }

	// Against time, for the amplitudes and to find the shaft's angle.
	w.then(segment/2, w.measure)
	if w.follower == nil {
		w.then(segment/2, w.readTachometer)
	}
	w.then(segment, w.transform)
	w.then(segment, func() { d.plainEnvelope(w.rows[plainRow], w.plainBand()) })
	w.then(segment/2, d.whiten)
	for _, i := range w.guides {
		w.then(points(w.views[i]), func() { whitened(i) })
	}
	if w.follower != nil {
		w.follower.plan(w.then)
		w.then(envelope, func() { w.follower.align(w.lasting) })
	}

	// Again, if the speed moved, so that tones are sharp when they are cut down.
	only := func(condition func() bool, run func()) func() {
		return func() {
			if condition() {
				run()
			}
		}
	}
	moved := func() bool { return w.domain == inVibration }
	w.then(segment/4, w.chooseDomain)
	w.then(segment, only(moved, w.straighten))
	w.then(segment, only(moved, w.transform))
	if w.follower != nil {
		corrected := false
		w.then(segment/2, func() { corrected = moved() && w.refocus() })
		w.then(segment, only(func() bool { return corrected }, w.straighten))
		w.then(segment, only(func() bool { return corrected }, w.transform))
	}
	w.then(segment/2, only(moved, d.whiten))
	for _, i := range w.guides {
		w.then(points(w.views[i]), only(moved, func() { whitened(i) }))
	}

	// The other views.
	med := w.views[0]
	w.then(points(med)/2, func() { d.startMED(med.Band, len(w.rows[firstViewRow])) })
	w.then(points(med)/2, func() { d.med.start(d.signal) })
	for range medIterations {
		w.then(points(med)/2, func() { d.med.learn(d.signal, d.filled(len(d.signal))) })
	}
	w.then(points(med), func() { d.deconvolvedEnvelope(w.rows[firstViewRow]) })
	for i, view := range w.views {
		if view.Method == Whitening && !slices.Contains(w.guides, i) {
			w.then(points(view), func() { whitened(i) })
		}
	}

	for i := range w.rows {
		w.then(envelope, func() { w.addRow(i) })
	}
	w.then(0, w.count)
}

// then adds a step to the plan.
func (w *segmentWork) then(cost float64, run func()) {
	w.steps = append(w.steps, step{run, cost})
	w.cost += cost
}

// reset drops the segment in hand, and forgets those before it.
func (w *segmentWork) reset() {
	w.abandon()
	if w.follower != nil {
		w.follower.reset()
	}
}

func (w *segmentWork) abandon() { w.next = len(w.steps) }

// start takes a copy of a segment. The work on the one before must be done.
func (w *segmentWork) start(vibration, tacho []float32, clock float64, c contribution) {
	w.vibration = append(w.vibration[:0], vibration...)
	w.tacho = append(w.tacho[:0], tacho...)
	w.clock, w.contribution = clock, c
	w.next = 0

	n := len(vibration)
	bins := w.bins(w.config.Rate, n)
	for i := range w.rows {
		w.rows[i] = w.rows[i][:bins]
	}
	w.rows[tonesRow] = w.rows[tonesRow][:min(tonesOverTop*bins, vec.FFTLen(n)/2)]
	w.resampler.fill = float64(n) / float64(vec.FFTLen(n))
	if w.follower != nil {
		w.follower.resize(len(w.rows[tonesRow]), bins, w.frame/float64(vec.FFTLen(n)))
	}
}

func (w *segmentWork) busy() bool { return w.next < len(w.steps) }

// spend runs the steps that some credit pays at least half of, and returns what is left of it.
func (w *segmentWork) spend(credit float64) float64 {
	for w.busy() && credit >= w.steps[w.next].cost/2 {
		step := w.steps[w.next]
		w.next++
		credit -= step.cost
		step.run()
	}
	return credit
}

// measure finds the extent of the vibration. A constant segment adds nothing.
func (w *segmentWork) measure() {
	w.extent = extentOf(w.vibration)
	if w.extent.low >= w.extent.high {
		w.abandon()
	}
}

// tachometerRange returns the mean speeds, in revolutions a minute, at which a segment of n samples counts.
func (w *segmentWork) tachometerRange(n int) (low, high float64) {
	seconds, laidOut := float64(n)/w.config.Rate, w.config.RPM*w.headroom
	return max(60*leastTurns/seconds, laidOut*leastCells/(w.top*seconds)), laidOut * maxScale
}

// readTachometer sets the angle, or leaves the segment out if it has no usable speed.
func (w *segmentWork) readTachometer() {
	minutes := float64(len(w.tacho)) / w.config.Rate / 60
	w.tachometer.turns(&w.angle, w.tacho, minutes/w.clock)
	rpm := w.angle[knots] / minutes
	w.angle.scale(1 / (w.config.RPM * w.headroom * minutes))
	if low, high := w.tachometerRange(len(w.tacho)); !(rpm >= low && rpm <= high) {
		w.to.speedless += w.weight
		w.abandon()
	}
}

// transform takes the segment's spectrum, and keeps its tones before they are cut down.
func (w *segmentWork) transform() {
	d, tones := w.demodulator, w.rows[tonesRow]
	d.transform(w.vibration, w.extent)
	spectrum := d.spectrum[:d.size/2]
	vec.Conjugate(tones, spectrum[:len(tones)])
	vec.Scale(tones, 1/math.Sqrt(max(vec.Dot(spectrum, spectrum), leastPower)))
}

// chooseDomain decides where the changes of speed within the segment are taken out.
func (w *segmentWork) chooseDomain() {
	slowest, fastest := w.angle.extremes()
	switch spread := (fastest - slowest) / w.angle[knots]; {
	case spread <= steadySpread:
		w.domain = nowhere
	case spread < straightSpread:
		w.domain = inVibration
		w.straightener.load(w.vibration, float32(w.extent.mean))
	default:
		w.domain = inEnvelopes
	}
}

func (w *segmentWork) straighten() { w.straightener.straighten(w.vibration, &w.angle) }

// refocus corrects the angle by the high tones of the straightened vibration, which
// show the finest errors. It reports whether there were any.
func (w *segmentWork) refocus() bool {
	d, mean := w.demodulator, w.angle[knots]
	spectrum := d.spectrum[:d.size/2]
	var found peaks
	found.find(spectrum, len(spectrum)/highTonesFrom, toneCell, highToneRatio)
	if found.n == 0 {
		return false
	}
	vec.Conjugate(spectrum, spectrum)
	w.angle.scale(1 / mean)
	w.resampler.focus(&w.angle, spectrum, &found, highToneReach)
	w.angle.scale(mean)
	return true
}

// plainBand returns the band whose envelope gives the lines' amplitudes. It is
// fixed, so that they can be compared, and lies above the shaft's strongest tones.
func (w *segmentWork) plainBand() Band {
	band := w.config.Band
	band.Low = max(band.Low, min(w.top/w.headroom, band.High/2))
	return band
}

// addRow resamples one of the segment's spectra to the shaft's angle, and adds its power to the average.
func (w *segmentWork) addRow(i int) {
	bins := len(w.rows[plainRow])
	resampled := w.resampled[:bins]
	weight := w.weight / w.angle[knots] // A line's energy grows with the angle that the segment covers.
	if i == plainRow {
		weight *= 4 * w.extent.halfRange() * w.extent.halfRange() // The transform divided by the range.
	}
	if w.domain == inEnvelopes || w.domain == inVibration && i == plainRow {
		w.resampler.resample(resampled, w.rows[i][:bins], &w.angle)
	} else {
		w.resampler.rescale(resampled, w.rows[i][:bins], w.angle[knots])
	}
	sum := w.to.power[i*bins:][:bins]
	for k, v := range resampled {
		sum[k] += weight * float64(dsp.Power(v))
	}
}

// count adds the segment's weight and speed to the average.
func (w *segmentWork) count() {
	segment := average{weight: w.weight, squares: w.weight * (w.weight + 2*w.shared), speed: w.weight * w.angle[knots]}
	segment.slowest, segment.fastest = w.angle.extremes()
	if w.extent.atLimits >= clippedSamples {
		segment.clipped = w.weight
	}
	w.to.add(&segment)
}
