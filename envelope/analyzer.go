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
// about one transform. [Analyzer.Read] does up to two segments' work at once. In a
// real-time loop, use [Analyzer.Request], which spreads that work too.
type Analyzer struct {
	config Config
	layout
	work     *segmentWork
	detector detector
	levels   levelMeter

	latest  *ringbuf.Window[float32] // two segments, as the work on one may start late
	tacho   *ringbuf.Window[float32] // the tachometer's samples beside those, or nil
	count   int64                    // samples so far, with the lost ones
	lost    int64
	skipped int64
	clock   float64 // the true rate over the config's

	credit  float64 // work that the samples have paid for, and that has not been done
	waiting int64   // the end of a segment whose work has not started, or 0
	request request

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
	if a.latest, err = ringbuf.NewWindow[float32](2*l.segment + 2); err != nil {
		return nil, err
	}
	if config.Tachometer != nil {
		if a.tacho, err = ringbuf.NewWindow[float32](2*l.segment + 2); err != nil {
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
	a.credit, a.waiting, a.request = 0, 0, request{}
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
		a.earn(n)
		if n == due {
			a.completeSegment()
		}
	}
}

// decay returns the weight of something that is age samples old.
func (a *Analyzer) decay(age int64) float64 {
	if a.config.Memory == 0 {
		return 1
	}
	return math.Exp(-float64(age) / a.config.Memory)
}
