package envelope

import (
	"math"
	"slices"

	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

// An Analyzer is a stream sink that keeps the envelope spectra of one real
// channel. It is not safe for concurrent use.
//
// The work of a segment is spread over the samples that follow it, in steps of
// about one transform. A reading does up to two segments' work at once.
type Analyzer struct {
	config Config
	layout
	work     *segmentWork
	detector detector
	levels   levelMeter

	latest  *ringbuf.Window[float32] // one segment
	tacho   *ringbuf.Window[float32] // the tachometer's samples beside those, or nil
	count   int64                    // samples so far, with the lost ones
	lost    int64
	skipped int64
	clock   float64 // the true rate over the config's

	parts   []average // a ring of sums of segments; just one without a window
	perPart int64     // segments in each
	total   average   // scratch for a reading
}

// New returns an analyzer that looks for some lines. With none, it only lists
// the periodicities that it finds.
func New(config Config, lines ...Line) (*Analyzer, error) {
	config = config.withDefaults(lines)
	if err := config.validate(); err != nil {
		return nil, err
	}
	if err := config.validateLines(lines); err != nil {
		return nil, err
	}
	l, err := config.layout(lines)
	if err != nil {
		return nil, err
	}
	a := &Analyzer{config: config, layout: l, work: newSegmentWork(config, l), levels: newLevelMeter(config), clock: 1}
	if a.latest, err = ringbuf.NewWindow[float32](l.segment); err != nil {
		return nil, err
	}
	if config.Tachometer != nil {
		if a.tacho, err = ringbuf.NewWindow[float32](l.segment); err != nil {
			return nil, err
		}
	}
	a.parts, a.perPart = make([]average, 1), math.MaxInt64
	if config.Window != 0 {
		segments := config.Window / a.hop()
		a.perPart = max(1, segments/windowParts)
		a.parts = make([]average, segments/a.perPart+1)
	}
	views, bins := a.work.views, l.bins(config.Rate, l.segment)
	for i := range a.parts {
		a.parts[i].power = make([]float64, (firstViewRow+len(views))*bins)
	}
	a.total.power = make([]float64, (firstViewRow+len(views))*bins)
	a.detector = newDetector(config, slices.Clone(lines), views, bins)
	return a, nil
}

// hop returns the number of samples between segments, which overlap by half.
func (a *Analyzer) hop() int64 { return int64(a.segment+1) / 2 }

// Reset forgets every sample.
func (a *Analyzer) Reset() {
	a.count, a.lost, a.skipped = 0, 0, 0
	a.work.reset()
	a.levels.reset()
	for i := range a.parts {
		a.parts[i].reset()
	}
}

// Samples returns the number of samples of vibration written, finite or not.
func (a *Analyzer) Samples() int64 { return a.count - a.lost }

// Skipped returns the number of samples that were NaN or infinite. They keep
// their place in time, and count as silence.
func (a *Analyzer) Skipped() int64 { return a.skipped }

// MinSamples returns the number of finite samples that a reading needs: those of
// [MinPeriods] periods of the lowest line.
func (a *Analyzer) MinSamples() int { return a.minSamples }

// TachometerRange returns the slowest and the fastest speed, in revolutions a
// minute, at which a tachometer's segments count. Others are left out.
func (a *Analyzer) TachometerRange() (low, high float64) {
	return a.work.tachometerRange(int(min(max(a.count, int64(a.minSamples)), int64(a.segment))))
}

// maxClockError is the most that [Analyzer.Calibrate] corrects: twice what a
// converter with an RC oscillator may have, and within the spectrum's spare room.
const maxClockError = 0.2

// Calibrate gives the sample rate as it was measured, which the frequencies of
// later readings then use. It is held to within 20 % of the config's.
func (a *Analyzer) Calibrate(rate float64) {
	if positive(rate) {
		a.clock = min(max(rate/a.config.Rate, 1-maxClockError), 1+maxClockError)
	}
}

// Write takes samples or, with a tachometer, pairs of them. It fails only if a pair is cut.
func (a *Analyzer) Write(src []float32) error {
	if a.tacho == nil {
		a.write(src, nil)
		return nil
	}
	if len(src)%2 != 0 {
		return errHalfPair
	}
	const block = 256
	var vibration, tacho [block]float32
	for pairs := range slices.Chunk(src, 2*block) {
		a.write(vec.Channel(vibration[:], pairs, 0, 2, 1), vec.Channel(tacho[:], pairs, 1, 2, 1))
	}
	return nil
}

var errHalfPair = fault.New("envelope", "with a tachometer, a write must hold whole pairs of samples")

// Gap tells of n samples lost before the next write, so that the impacts after
// them keep their timing. A gap longer than a segment counts as one segment.
func (a *Analyzer) Gap(n int64) {
	lost := [1]float32{float32(math.NaN())}
	for range min(n, int64(a.segment)) {
		a.write(lost[:], lost[:])
		a.lost++
		a.skipped--
	}
}

// write takes vibration and, if there is a tachometer, as many samples of it.
func (a *Analyzer) write(src, tacho []float32) {
	a.skipped += a.levels.write(src)
	segment, hop := int64(a.segment), a.hop()
	for len(src) > 0 {
		due := segment - a.count // samples until a segment is complete
		if due <= 0 {
			due = hop - (a.count-segment)%hop
		}
		n := min(due, int64(len(src)))
		a.latest.Write(src[:n])
		if a.tacho != nil {
			a.tacho.Write(tacho[:n])
			tacho = tacho[n:]
		}
		a.count += n
		src = src[n:]
		a.work.advance(1 - float64(due-n)/float64(hop))
		if n == due {
			a.startSegment((a.count - segment) / hop)
		}
	}
}

// startSegment starts the work on the latest samples, which are the segment of that number.
func (a *Analyzer) startSegment(number int64) {
	part := &a.parts[number/a.perPart%int64(len(a.parts))]
	if number%a.perPart == 0 {
		part.reset()
		part.start = number * a.hop()
	} else if a.config.Memory != 0 {
		part.scale(a.decay(a.hop()))
	}
	a.start(a.segment, contribution{to: part, weight: 1, lasting: true})
}

// start starts the work on the latest n samples.
func (a *Analyzer) start(n int, c contribution) {
	var tacho []float32
	if a.tacho != nil {
		tacho = a.tacho.Samples()[a.segment-n:]
	}
	a.work.start(a.latest.Samples()[a.segment-n:], tacho, a.clock, c)
}

// decay returns the weight of something that is age samples old.
func (a *Analyzer) decay(age int64) float64 {
	if a.config.Memory == 0 {
		return 1
	}
	return math.Exp(-float64(age) / a.config.Memory)
}

// Read returns the result for the samples so far. The error is [ErrTooShort],
// [ErrConstant] or [ErrNoSpeed], any of which more input may cure.
func (a *Analyzer) Read() (Reading, error) {
	if a.Samples()-a.skipped < int64(a.minSamples) {
		return Reading{}, ErrTooShort
	}
	n := int(min(a.count, int64(a.segment)))
	total := a.sum(n)
	switch {
	case total.weight >= minWeight:
	case total.speedless >= minWeight:
		return Reading{}, ErrNoSpeed
	default:
		return Reading{}, ErrConstant
	}
	rate := a.clock * a.config.Rate
	var measured float64 // the speed over the stated one, if a tachometer gives it
	if a.tacho != nil {
		measured = a.clock * a.headroom * total.meanSpeed()
	}
	r := a.detector.read(spectra{
		average:    total,
		bins:       a.bins(a.config.Rate, n),
		step:       total.meanSpeed() * rate / float64(vec.FFTLen(n)),
		resolution: rate / float64(n),
		segments:   max(1, total.weight*total.weight/total.squares),
	}, measured)
	r.Level = a.levels.read()
	return r, nil
}

// minWeight is the total weight below which forgetting has left no segment.
const minWeight = 1e-6

// sum adds up the segments that count now, which are n samples long. One more
// takes in the latest samples, with a weight in proportion to the new ones.
func (a *Analyzer) sum(n int) *average {
	a.work.advance(1)
	total := &a.total
	total.reset()
	for i := range a.parts {
		if part := &a.parts[i]; a.config.Window == 0 || part.start >= a.count-a.config.Window {
			total.add(part)
		}
	}
	last := contribution{to: total, weight: 1}
	if total.weight > 0 {
		late := (a.count - int64(n)) % a.hop()
		total.scale(a.decay(late))
		last.weight = float64(late) / float64(a.hop())
		last.shared = hannOverlap(float64(late) / float64(n))
	}
	if last.weight > 0 {
		a.start(n, last)
		a.work.advance(1)
	}
	return total
}

// hannOverlap returns the correlation of the power spectra of two segments of
// noise, one of which is later by a fraction of its length.
func hannOverlap(shift float64) float64 {
	sin, cos := math.Sincos(2 * math.Pi * shift)
	amplitude := ((1-shift)*(2+cos) + 3*sin/(2*math.Pi)) / 3
	return amplitude * amplitude
}
