package burst

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/deconv/deconv/internal/demod"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/survey"
)

// A Scanner finds and reads the bursts in a stream of one channel. It is a stream.Sink.
//
// How the input is cut into calls never changes what it finds. Unless [Config.Offline] is set,
// it allocates nothing after [NewScanner]. A call in which a burst ends also reads that burst,
// so give a live input a queue, as stream.Capture does.
type Scanner struct {
	config Config
	found  func(Burst) error
	err    error // from found
	stats  Stats

	history *history
	progress

	partner       *partner // nil if the scan keeps to one core
	crowdedUntil  int64    // the row up to which the band counts as crowded
	crowdedIfRead int64    // what that becomes when another burst is read

	averager    *dsp.Averager
	rows        [warmUpRows]spectrum // room to measure the floor
	latest      spectrum
	view        view
	whole       spectrum // over the noise, in the latest view of the whole band
	frame       [bins]complex64
	tones       [2][]float32 // envelopes of two bands that may be one FSK signal
	envelope    *envelope
	periodogram *dsp.Periodogram
	baseband    []complex64
	reader      *demod.Reader
	survey      *survey.Survey
}

// progress is all that a scanner carries from one row to the next, apart from the samples.
type progress struct {
	floor   floor
	watch   watch
	claims  claims
	row     int64 // the next to be observed
	started bool  // the floor is known

	ending              bool  // no more samples will follow those in the history
	cutBefore, cutAfter bool  // samples were lost before, or after, those in the history
	padding             int64 // samples of silence that complete its last row
	shift               int64 // from its count of the samples to the caller's
}

// Stats counts what a [Scanner] has met.
type Stats struct {
	Samples   int64 // that were written
	NonFinite int64 // values among them that were NaN or infinite, and were taken as 0
	Bursts    int64 // that were reported
	Locked    int64 // of those
	Dropped   int64 // bursts that were not read: a gap cut them, or [Config.Behind] said so
}

// NewScanner returns a scanner that calls found for each burst, soon after its end. The
// burst's slices are valid only during that call. An error from found ends the scan.
func NewScanner(config Config, found func(Burst) error) (*Scanner, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	if found == nil {
		return nil, fault.New("burst", "a scanner needs a function to call for each burst")
	}
	config.MaxLen = cmp.Or(config.MaxLen, DefaultMaxLen)
	s := newScanner(config, found)
	if config.Offline && runtime.GOMAXPROCS(0) > 1 {
		s.partner = new(partner)
	}
	return s, nil
}

func newScanner(config Config, found func(Burst) error) *Scanner {
	const toneCells = 1 << 13
	return &Scanner{
		config:      config,
		found:       found,
		history:     newHistory(config.MaxLen + historyMargin),
		averager:    dsp.NewAverager(bins),
		progress:    progress{floor: floor{used: bins / 2 * dsp.Width(config.Complex)}},
		periodogram: dsp.NewPeriodogram(warmUpRows * rowLen * 2 * carrierBins / bins),
		tones:       [2][]float32{make([]float32, toneCells), make([]float32, toneCells)},
		envelope:    newEnvelope(),
		baseband:    make([]complex64, demod.MaxSamples),
		reader:      demod.NewReader(),
		survey:      survey.New(anySignal, surveyLen),
	}
}

// Write takes the next samples: a value for each, or I then Q if the input is complex.
func (s *Scanner) Write(values []float32) error {
	if len(values)%dsp.Width(s.config.Complex) != 0 {
		return fault.New("burst", "%d values are not a whole number of I/Q samples", len(values))
	}
	s.stats.Samples += int64(len(values) / dsp.Width(s.config.Complex))
	for len(values) > 0 && s.err == nil {
		if s.isCrowded() {
			values = s.hold(values)
		} else {
			values = s.writeRow(values)
		}
	}
	return s.err
}

// writeRow takes values up to the end of a row, scans that row if it is whole, and returns the rest.
func (s *Scanner) writeRow(values []float32) (rest []float32) {
	rest = s.history.write(values, s.config.Complex)
	if s.history.written%rowLen != 0 {
		return rest
	}
	s.stats.NonFinite += s.history.finishRow()
	if s.started || s.history.written == warmUpRows*rowLen {
		s.observeRows()
	}
	return rest
}

// Flush reads the bursts that are still open, as at the end of the input.
func (s *Scanner) Flush() error {
	s.scanHeld()
	if s.history.written == s.history.oldest {
		return s.err
	}
	if part := s.history.written % rowLen; part > 0 {
		s.padding = rowLen - part
		if !s.started { // Silence is the DC offset, which must then be known.
			s.history.offset = s.quietMean(s.history.written - part)
		}
		s.stats.NonFinite += s.history.finishRow()
	}
	s.observeRows()
	s.ending = true
	s.examineDue()
	s.history.forget()
	s.shift -= s.padding
	s.ending, s.padding, s.cutBefore = false, 0, false
	return s.err
}

// Gap says that some samples were lost before the next ones. They count in the times of
// later bursts. A burst that the gap cuts is dropped, and each part of it is counted.
func (s *Scanner) Gap(lost int64) {
	if lost <= 0 {
		return
	}
	s.scanHeld()
	s.cutAfter = true
	_ = s.Flush() // The next call returns the error.
	s.cutBefore, s.cutAfter = true, false
	s.shift += lost
}

// Stats returns the counts so far.
func (s *Scanner) Stats() Stats { return s.stats }

// observeRows takes in the whole rows that have been written since the last call.
func (s *Scanner) observeRows() {
	if !s.started {
		s.start()
	}
	for (s.row+1)*rowLen <= s.history.written {
		mean := s.measureRow(&s.latest, s.row)
		level := s.floor.level(&s.latest)
		s.watch.observe(s.row, &s.floor, believed(level))
		s.floor.follow(&s.latest, level, &s.watch.busy, s.watch.anyBusy)
		if !s.watch.busy[0] {
			s.history.offset += dsp.Scaled32(mean-s.history.offset, 4.0/floorRows)
		}
		s.row++
		if s.watch.open > 0 {
			s.examineDue()
		}
		if s.row%carrierRows == 0 {
			s.cancelNewCarriers()
		}
		if s.row%floorRows == 0 {
			s.releaseClaims()
		}
	}
}

// measureRow sets dst to the spectrum of a row, and returns the row's mean.
func (s *Scanner) measureRow(dst *spectrum, index int64) (mean complex64) {
	samples := s.history.row(s.baseband, index)
	for at := 0; at < rowLen; at += bins {
		mean += s.averager.Add(samples[at:], s.history.offset)
	}
	s.averager.Take(dst[:])
	return dsp.Scaled32(mean, 1.0/rowFrames)
}

// examineDue examines the activities that have been quiet for long enough, or on for too
// long. The strongest goes first, as it may account for the others.
func (s *Scanner) examineDue() {
	activities := &s.watch.activities
	due := make([]int, 0, bins)
	for bin := range activities {
		if a := &activities[bin]; a.open && (s.ending || a.isDue(s.row) || s.isOld(a)) {
			a.closing = true
			due = append(due, bin)
		}
	}
	slices.SortFunc(due, func(a, b int) int {
		return cmp.Or(cmp.Compare(activities[b].sum, activities[a].sum), a-b)
	})
	for _, bin := range due {
		switch a := &activities[bin]; {
		case a.examined, !s.watch.isSummit(bin), s.isExplained(bin):
		case s.watch.isOvershadowed(bin, a.first) && !s.isOld(a):
			a.closing, a.resume = false, s.row+quietRows
		default:
			s.examine(bin)
		}
	}
	for _, bin := range due {
		if activities[bin].closing {
			s.watch.close(bin)
		}
	}
}

// isOld reports whether an activity is about to outlast the history.
func (s *Scanner) isOld(a *activity) bool { return (s.row-a.first-2)*rowLen >= int64(s.config.MaxLen) }
