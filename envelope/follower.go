package envelope

import (
	"math"

	"github.com/deconv/deconv/internal/vec"
)

// A follower finds the shaft's angle in each segment with no tachometer.
//
// It tries three angles: a steady one, the one that the vibration's tones follow,
// and the one that the clearest envelope follows. It keeps the one against which
// the spectra are sharpest. That fixes the angle but for a scale, which it takes
// from the segments before.
type follower struct {
	resampler  *resampler
	ridge      *ridgeFinder
	frameShare float64 // the length of a frame, as a share of the segment's transform

	guides    [][]complex64 // the segment's spectra: the tones, and then some views' envelopes
	resampled []complex64

	// The envelopes by which angles are judged.
	clearest int     // the guide whose frames have the most contrast
	contrast float64 // of that guide
	sharpest int     // the guide that is sharpest against a steady angle

	trial, best candidate
	result      *angle

	// What the segments before have shown, at the speed of the average's spectra.
	tones, envelope []float32 // the mean heights of peaks over noise, by bin
	segments        int
	speed           float64 // the latest segment's mean
}

// A candidate is an angle, with the peaks of the spectra against it.
type candidate struct {
	angle           angle
	tones, envelope peaks // the latter of the sharpest view
}

func (c *candidate) sharpness() float64 {
	return c.envelope.sharpness() + tonesWeight*c.tones.sharpness()
}

// The order of a follower's guides.
const (
	tonesGuide = iota
	firstEnvelopeGuide
)

func newFollower(r *resampler, guides [][]complex64, result *angle) *follower {
	tones := len(guides[tonesGuide])
	return &follower{
		resampler: r, guides: guides, result: result,
		ridge:     newRidgeFinder(r.fft, traceLen(tones)),
		resampled: make([]complex64, tones),
		tones:     make([]float32, tones),
		envelope:  make([]float32, len(guides[firstEnvelopeGuide])),
	}
}

func (f *follower) reset() {
	clear(f.tones)
	clear(f.envelope)
	f.segments, f.speed = 0, 1
}

// resize prepares for a segment whose spectra have these numbers of bins, and whose
// frames are a share of its transform.
func (f *follower) resize(tones, envelope int, frameShare float64) {
	f.frameShare = frameShare
	for i := range f.guides {
		if i == tonesGuide {
			f.guides[i] = f.guides[i][:tones]
		} else {
			f.guides[i] = f.guides[i][:envelope]
		}
	}
}

// plan lists the steps that find the best angle.
func (f *follower) plan(then func(cost float64, run func())) {
	points := func(guide int) float64 { return float64(traceLen(len(f.guides[guide]))) }
	// try follows the guide that the pointer names by then, which is the size of another.
	try := func(guide *int, like int) {
		then(3*points(like), func() { f.cut(*guide) })
		then(ridgeCost, f.ridge.grow)
		for range ridgeIterations {
			then(ridgeCost, f.ridge.improve)
		}
		then(0, func() { f.ridge.integrate(&f.trial.angle) })
		for _, reach := range focusReaches {
			then(points(like), func() { f.focus(*guide, reach) })
		}
		then(2*points(tonesGuide)+4*points(firstEnvelopeGuide), f.judgeTrial)
	}

	then(points(tonesGuide), func() {
		f.best = candidate{angle: steady, tones: f.peaksOf(f.guides[tonesGuide])}
		f.clearest, f.sharpest, f.contrast = firstEnvelopeGuide, firstEnvelopeGuide, 0
	})
	for i := firstEnvelopeGuide; i < len(f.guides); i++ {
		then(3*points(i), func() { f.survey(i) })
	}
	try(new(tonesGuide), tonesGuide)
	try(&f.clearest, firstEnvelopeGuide)
}

// survey notes whether an envelope is the clearest so far, or the sharpest.
func (f *follower) survey(guide int) {
	if contrast := f.cut(guide); contrast > f.contrast {
		f.clearest, f.contrast = guide, contrast
	}
	if found := f.peaksOf(f.guides[guide]); found.sharpness() > f.best.envelope.sharpness() {
		f.sharpest, f.best.envelope = guide, found
	}
}

// cut makes a guide the resampler's trace, cuts it into frames, and returns their contrast.
func (f *follower) cut(guide int) float64 {
	spectrum := f.guides[guide]
	trace := f.resampler.trace(spectrum, traceLen(len(spectrum)))
	return f.ridge.cut(trace, f.resampler.fill, f.frameShare, len(spectrum))
}

// focus sharpens the trial's angle on a guide, which must be the resampler's trace.
func (f *follower) focus(guide, reach int) {
	resampled := f.resampled[:len(f.guides[guide])]
	f.resampler.resampleTrace(resampled, traceLen(len(resampled)), &f.trial.angle)
	found := f.peaksOf(resampled)
	f.resampler.focus(&f.trial.angle, resampled, &found, reach)
}

func (f *follower) peaksOf(spectrum []complex64) (found peaks) {
	found.find(spectrum, f.resampler.firstBin(), toneCell, segmentPeakRatio)
	return found
}

// peaksAgainstTrial returns the peaks of a guide against the trial's angle.
func (f *follower) peaksAgainstTrial(guide int) peaks {
	resampled := f.resampled[:len(f.guides[guide])]
	f.resampler.resample(resampled, f.guides[guide], &f.trial.angle)
	return f.peaksOf(resampled)
}

// judgeTrial keeps the earlier candidate, which is the simpler, unless the trial is clearly sharper.
func (f *follower) judgeTrial() {
	f.trial.tones = f.peaksAgainstTrial(tonesGuide)
	f.trial.envelope = f.peaksAgainstTrial(f.clearest)
	if f.sharpest != f.clearest {
		if found := f.peaksAgainstTrial(f.sharpest); found.sharpness() > f.trial.envelope.sharpness() {
			f.trial.envelope = found
		}
	}
	if f.trial.sharpness() > f.best.sharpness()+sharperBy {
		f.best = f.trial
	}
}

// align sets the result to the best angle, at the mean speed that lays its peaks
// on those of the segments before. If lasting, they join what is remembered.
func (f *follower) align(lasting bool) {
	speed := f.findSpeed()
	*f.result = f.best.angle
	f.result.scale(speed)
	if !lasting {
		return
	}
	f.speed = speed
	f.segments = min(f.segments+1, alignMemory)
	share := 1 / float64(f.segments)
	remember := func(template []float32, found *peaks) {
		vec.Scale(template, 1-share)
		for k, v := range template {
			if v < leastPower {
				template[k] = 0 // It would become a denormal, which is slow.
			}
		}
		for _, p := range found.list() {
			addTriangle(template, p.bin/speed, share*overNoise(p), alignReach)
		}
	}
	remember(f.tones, &f.best.tones)
	remember(f.envelope, &f.best.envelope)
}

// findSpeed returns the segment's mean speed. If nothing matches, that is 1: the
// segment's frequencies then stand as they are.
func (f *follower) findSpeed() float64 {
	if f.segments == 0 {
		return 1
	}
	match := func(speed float64) float64 {
		return overlap(f.envelope, &f.best.envelope, speed) + tonesWeight*overlap(f.tones, &f.best.tones, speed)
	}
	// A steady machine keeps exactly its speed, and a near speed is likelier than a far one.
	best, most := f.speed, (1+alignMargin)*match(f.speed)
	step := 1 + alignStep/float64(len(f.envelope))
	for speed := 1 / maxScale; speed <= maxScale; speed *= step {
		jump := (speed/f.speed - 1) / alignJump
		if score := match(speed) / (1 + jump*jump); score > most {
			best, most = speed, score
		}
	}
	if most < leastMatch {
		return 1
	}
	return best
}

// overNoise returns how far a peak stands over those that noise makes, in dB.
func overNoise(p peak) float64 { return math.Max(p.height-noisePeak, 0) }

// overlap returns how well some peaks, at a speed, match a template.
func overlap(template []float32, found *peaks, speed float64) (sum float64) {
	for _, p := range found.list() {
		at := p.bin / speed
		k := int(at)
		if p.height > noisePeak && k+1 < len(template) {
			sum += (p.height - noisePeak) * float64(template[k]+float32(at-float64(k))*(template[k+1]-template[k]))
		}
	}
	return sum
}
