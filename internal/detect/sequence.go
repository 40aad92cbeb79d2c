package detect

import (
	"math"
	"math/cmplx"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/trellis"
	"github.com/deconv/deconv/internal/vec"
)

// A sequence decides blocks with a trellis, in the timing and the polarity of the linear output.
type sequence[T vec.Sample] struct {
	detector *trellis.Detector
	on       bool
	guess    bool // its reading is no source, and is used only because there must be labels
	still    bool // the cleaned symbols are to have no carrier

	view  view[T]
	shift int64   // by which the detector's symbols are later than the output's
	phase float64 // of the output, less that of the detector's carrier, in cycles

	absent       int     // blocks in a row that did not hold the signal
	yielded      int     // blocks in a row that the labeller decided in its place
	present      int     // blocks that held the signal, in all
	symbolErrors float64 // the share of wrong symbols in the latest of those
	agrees       bool    // the linear output of the last block was as good as the cleaned one

	reading  constellation.Reading
	maxGap   int64
	due, gap int64       // the place of the next measurement, and the symbols since the last
	gathered int         // symbols that have been gathered for it
	measured []complex64 // those, cleaned
	points   []complex64 // and their decisions
	window   [trellis.WindowLen]complex64
	cleaned  [blockLen]T
}

// measuredLen is the number of symbols in a measurement of the cleaned ones, once there has been a first.
const measuredLen = 2 * blockLen

// start takes up the reading that a hunter has found, from a place in the stream on.
func (s *sequence[T]) start(result *trellis.Result, h *hunter[T], from int64) {
	s.on, s.guess, s.view = true, !result.Source, h.views[result.View]
	s.absent, s.yielded, s.symbolErrors, s.agrees = 0, 0, result.SymbolErrors, false
	s.due, s.gap, s.gathered = 0, 0, 0
	s.reading = constellation.Reading{Alphabet: result.Alphabet, Alternative: result.Alternative, Memory: result.Taps(), Period: result.Period}

	s.detector.Start(&result.Reading, 0)
	trial := s.detector.Detect(h.windows[result.View][:])
	shift, product := s.align(trial, trial.Frequency, h.output[:])
	if s.still { // The linear output may have lost a carrier that the view has.
		if stillShift, stillProduct := s.align(trial, 0, h.output[:]); dsp.Power(stillProduct) > dsp.Power(product) {
			shift, product = stillShift, stillProduct
		}
	}
	s.shift = int64(shift)
	symmetry, phase := float64(result.Alphabet.Symmetry()), dsp.Turns(complex128(product))
	steps := math.Round(phase * symmetry)
	s.phase = phase - steps/symmetry

	s.detector.Start(&result.Reading, s.windowStart(from)-h.from)
	s.detector.Turn(int(steps))
}

// align returns the lag at which a detection's symbols, turning at a frequency, are most like
// the linear output y around them, and their inner product there.
func (s *sequence[T]) align(d *trellis.Detection, frequency float64, y []complex64) (shift int, product complex64) {
	symbols := s.window[:blockLen]
	dsp.Shift(symbols, d.Cleaned[:], d.Phase, frequency)
	vec.Conjugate(symbols, symbols)
	var products [2*reach + 1]complex64
	vec.Filter(products[:], y, symbols)
	for lag, p := range products {
		if dsp.Power(p) > dsp.Power(product) {
			shift, product = lag-reach, p
		}
	}
	return shift, product
}

// windowStart returns the place of the first sample that the block at a place needs.
func (s *sequence[T]) windowStart(block int64) int64 { return block - s.shift - trellis.Lead }

// needs returns the number of outputs that there must be before the block at a place can be decided.
func (s *sequence[T]) needs(block int64) int64 {
	return max(s.windowStart(block)+trellis.WindowLen-s.view.delay, block+blockLen)
}

// leads reports whether it decided the last block, by a reading that is a source.
func (s *sequence[T]) leads() bool { return s != nil && s.on && !s.guess && s.yielded == 0 }

// holds reports whether the last block that was decided held the signal.
func (s *sequence[T]) holds() bool { return s.on && !s.guess && s.absent == 0 }

// lost reports whether the signal has been away for so long that another may have come.
func (s *sequence[T]) lost() bool { return s.guess || max(s.absent, s.yielded) >= lostBlocks }

// decide detects the block at a place, whose linear output is y.
func (s *sequence[T]) decide(from int64, y []T) *trellis.Detection {
	s.view.at(s.window[:], s.windowStart(from))
	d := s.detector.Detect(s.window[:])
	switch {
	case len(y) < blockLen && s.absent == 0: // The end of the stream is too short to judge.
	case d.Present && d.SymbolErrors < lostErrors:
		s.absent = 0
		s.present++
		s.symbolErrors += (d.SymbolErrors - s.symbolErrors) / lostBlocks
		s.gather(d, from+blockLen)
	default:
		s.absent++
		s.gathered, s.due, s.gap = 0, 0, 0
		s.reading.Current = false
	}
	if s.holds() {
		s.clean(d, y)
	}
	return d
}

// clean sets the cleaned symbols, at unit power and with any carrier that the linear output y has.
func (s *sequence[T]) clean(d *trellis.Detection, y []T) {
	cleaned := s.window[:len(y)]
	vec.Normalize(cleaned, d.Cleaned[:len(y)], 0, float32(1/math.Sqrt(1+1/s.detector.SNR())))
	if !s.still && vec.Width[T]() == 2 {
		dsp.Shift(cleaned, cleaned, d.Phase+s.phase, d.Frequency)
	}
	narrow(s.cleaned[:], cleaned)
	own := s.cleaned[:len(y)]
	difference := vec.Dot(y, y) + vec.Dot(own, own) - 2*vec.Dot(y, own)
	// A slicer takes the nearest turn of the alphabet, so the labels must be near that too.
	turn := 1 + 0i
	if !s.still {
		turn = dsp.Phasor(d.Phase + s.phase + blockLen*d.Frequency)
	}
	s.agrees = difference < agreement*float64(len(y)) && cmplx.Abs(turn-1) < math.Pi/float64(2*s.reading.Alphabet.Symmetry())
}

// gather adds a block that ends at a place to the next measurement, if that is due.
func (s *sequence[T]) gather(d *trellis.Detection, end int64) {
	if end < s.due {
		return
	}
	if s.gathered == 0 {
		s.measured, s.points = s.measured[:0], s.points[:0]
	}
	s.measured = append(s.measured, d.Cleaned[:]...)
	for _, label := range d.Labels {
		s.points = append(s.points, s.detector.Points()[label])
	}
	s.gathered += blockLen
	r := &s.reading
	if s.gathered < measuredLen && r.Current {
		return
	}
	r.Current, r.End, r.Frequency = true, end, d.Frequency
	r.Levels = r.Alphabet.LevelsOf(s.detector.Points())
	r.Quality = constellation.Compare(s.measured, s.points, r.Alphabet)
	r.SNR = min(r.SNR, 10*math.Log10(s.detector.SNR())) // Decisions hide the errors that cross a boundary.
	s.gap = min(max(gapGrowth*s.gap, blockLen), s.maxGap, noisyGap)
	s.gathered, s.due = 0, end+s.gap
}
