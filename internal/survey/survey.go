package survey

import (
	"slices"

	"github.com/deconv/deconv/internal/dsp"
)

// A Request describes an input, and says what to look for in it.
type Request struct {
	Complex bool // the input is I/Q
	Inputs  int  // channels in a frame, at least 1

	Kind    Kind
	AnyKind bool    // look for every kind, and ignore Kind
	Rate    float64 // symbols a sample, or 0 for any

	Band      dsp.Band // in which the centre may lie; the zero value is everywhere
	Center    float64  // if HasCenter, the nearest signal is wanted and not the strongest
	HasCenter bool

	Frugal   bool   // memory counts for more than the weakest signals do
	Symmetry int    // of the constellation, as an earlier finding gave it, or 0
	Series   Series // that the frames belong to
}

// Whole returns all the frequencies that the input can hold.
func (r Request) Whole() dsp.Band {
	if r.Complex {
		return dsp.Band{Low: -0.5, High: 0.5}
	}
	return dsp.Band{High: 0.5}
}

// Searched returns the band in which a signal's centre may lie.
func (r Request) Searched() dsp.Band {
	if r.Band == (dsp.Band{}) {
		return r.Whole()
	}
	return r.Band
}

// Expected returns where the signal is taken to be until it has been found.
func (r Request) Expected() float64 {
	switch {
	case r.HasCenter:
		return r.Center
	case r.wants(Baseband) && !r.AnyKind:
		return 0
	}
	return r.Searched().Middle()
}

func (r Request) wants(k Kind) bool { return r.AnyKind || r.Kind == k }

func (r Request) wantsKeyed() bool { return r.wants(FM) || r.wants(OOK) }

// wantsBaseband reports whether to look for real symbols with no carrier.
func (r Request) wantsBaseband() bool {
	return !r.Complex && r.wants(Baseband) && !r.HasCenter && r.Band == dsp.Band{}
}

// wantsBands reports whether to look for signals in the spectrum's bands.
func (r Request) wantsBands() bool { return r.Complex || r.AnyKind || r.Kind != Baseband }

// rates returns the symbol rates to look for, in a band that has one sample for
// every ratio inputs: those about the stated rate or, if there is none, the plausible ones.
func (r Request) rates(ratio float64, plausible dsp.Band) dsp.Band {
	if r.Rate == 0 {
		return plausible
	}
	return dsp.Band{Low: 1 - rateTolerance, High: 1 + rateTolerance}.Times(r.Rate * ratio)
}

// A step is a bounded piece of a survey. It adds its cost to the work done, and may
// name the steps that come next.
type step func(*Survey)

// A Survey looks for signals in some frames. It allocates nothing after [New], and
// may be started any number of times.
//
// Work is counted in units of about one simple operation on one sample, which takes
// a nanosecond on a desktop processor. No step costs more than [MaxStep].
type Survey struct {
	request Request
	frames  []float32
	pending []step // the next is last
	work    int    // done by the present step

	input    int // the channel that is examined; at the start, the last to show a signal
	untried  int // other channels
	fallback Finding
	x        dsp.Channel

	spectrum spectrum
	bands    bandFinder
	band     band // that is being examined
	stretch  extractor
	cyclic   cyclometer
	linear   linearSearch
	rate     rateSearch
	meter    CarrierMeter
	trial    trial
	audio    []float32 // the stretch, detected

	task     int       // that is under way
	room     int       // for more of its readings
	readings []Finding // of the input so far, in the order of their tasks
	found    []Finding
	partner  *Survey // that shares the tasks, or nil
	quiet    [LongLooks]quietSpectrum
}

// New returns a survey with room for a request on up to a number of frames. Later
// requests may differ from this one only by stating more.
func New(r Request, frames int) *Survey {
	stretch := min(dsp.CeilPow2(frames), maxStretch)
	if r.Rate != 0 && r.wantsBands() && !r.wantsKeyed() {
		stretch = min(stretch, dsp.CeilPow2(int(stretchOversampling*r.Rate*float64(frames))))
		if r.Frugal {
			stretch = min(stretch, maxFrugalStretch)
		}
	}
	stretch = max(stretch, 2*minStretch)
	bins := binsFor(frames, binsWanted(r.Rate))
	fft := dsp.NewFFT(max(2*stretch, bins, 2*MaxMeterWindow))
	s := &Survey{pending: make([]step, 0, maxPending), readings: make([]Finding, 0, (maxBands+extraTasks)*readingsATask), found: make([]Finding, 0, maxFindings)}
	s.spectrum.reserve(fft, bins)
	for i := range s.quiet {
		s.quiet[i].power = make([]float32, 0, bins/quietGroup)
	}
	s.cyclic.reserve(fft, stretch)
	s.stretch.reserve(stretch, s.cyclic.shaped)
	if r.wantsBands() {
		s.bands.reserve()
		s.meter.reserve(fft, s.cyclic.bins, s.cyclic.series)
	}
	s.rate.stretch = &s.stretch
	s.trial.reserve()
	if r.wantsKeyed() { // whose band is kept meanwhile
		s.rate.stretch = new(extractor)
		s.rate.stretch.reserve(stretch, s.cyclic.shaped)
		s.audio = make([]float32, stretch)
	}
	return s
}

// Start begins to survey some frames, whose values must be finite and must not change
// until it is done.
func (s *Survey) Start(frames []float32, r Request) {
	s.request, s.frames, s.pending = r, frames, s.pending[:0]
	s.meter.work, s.readings = 0, s.readings[:0]
	s.untried, s.fallback, s.bands.guess = r.Inputs-1, Finding{}, band{}
	s.then((*Survey).beginInput)
}

// Done reports whether the survey has ended.
func (s *Survey) Done() bool { return len(s.pending) == 0 }

// Advance takes steps until it has done an amount of work, or is done. It returns the
// work that is left over, which is negative if the last step overran it.
func (s *Survey) Advance(work int) (left int) {
	for work > 0 && !s.Done() {
		work -= s.step()
	}
	return work
}

// Run does a whole survey at once, and returns what [Survey.Found] does.
func (s *Survey) Run(frames []float32, r Request) []Finding {
	for s.Start(frames, r); !s.Done(); {
		s.step()
	}
	return s.found
}

// step takes the next step, and returns the work that it did.
func (s *Survey) step() (work int) {
	next := s.pending[len(s.pending)-1]
	s.pending, s.work = s.pending[:len(s.pending)-1], 0
	next(s)
	return s.work + s.cyclic.takeWork() + s.meter.takeWork()
}

// Stop ends the survey early, with what it has found so far.
func (s *Survey) Stop() {
	s.pending = s.pending[:0]
	s.choose()
}

// Found returns the signals, the wanted one first. They are from the first input that
// shows one beyond doubt, or else the best of all. They are valid until the next Start.
func (s *Survey) Found() []Finding { return s.found }

// Spectrum returns the power spectrum of the input, by bin in the FFT's order. Its mean
// is the input's power. It is valid until the next Start.
func (s *Survey) Spectrum() []float64 { return s.spectrum.raw }

// MaxBins returns the most bins that the spectrum can have.
func (s *Survey) MaxBins() int { return cap(s.spectrum.raw) }

// Meter lends the survey's carrier meter, set to follow a signal that has sps samples a
// symbol. It is good until the next Start.
func (s *Survey) Meter(signal Signal, symmetry int, sps float64) *CarrierMeter {
	s.meter.set(signal, sps)
	s.meter.following, s.meter.symmetry = true, symmetry
	return &s.meter
}

// Guess returns the middle of the clearest band that is as wide as the stated rate,
// whether or not it showed a signal.
func (s *Survey) Guess() (center float64, ok bool) {
	return s.bands.guess.centre, s.bands.guess.width > 0
}

// then has some steps taken next, in order.
func (s *Survey) then(steps ...step) {
	for _, next := range slices.Backward(steps) {
		s.pending = append(s.pending, next)
	}
}

// beginInput lays out the survey of one channel.
func (s *Survey) beginInput() {
	r := s.request
	s.x, s.readings = dsp.ChannelOf(s.frames, s.input, r.Inputs, r.Complex), s.readings[:0]
	s.then((*Survey).endInput)
	if s.x.Len() < minStretch {
		return
	}
	s.spectrum.begin(s.x.Len(), binsWanted(r.Rate))
	s.then((*Survey).measureOffset, (*Survey).measureSpectrum, (*Survey).examineInput)
}

// examineInput looks for each kind that is wanted.
func (s *Survey) examineInput() {
	if s.spectrum.constant { // less its rounded mean, it would pass for a tone
		return
	}
	if s.isQuiet() {
		return
	}
	s.task = -1
	s.bands.begin(s.request, len(s.spectrum.power))
	if s.partner != nil {
		s.then((*Survey).shareTasks)
	} else {
		s.then((*Survey).nextTask)
	}
	if s.request.wantsBands() {
		s.then((*Survey).findBands)
	}
}

// endInput goes on to another channel, unless this one has shown a signal beyond doubt.
func (s *Survey) endInput() {
	s.choose()
	if s.request.Inputs == 1 || len(s.found) > 0 && s.found[0].Sure {
		return
	}
	if len(s.found) > 0 && s.found[0].margin > s.fallback.margin {
		s.fallback = s.found[0]
	}
	s.input = (s.input + 1) % s.request.Inputs
	if s.untried > 0 {
		s.untried--
		s.then((*Survey).beginInput)
		return
	}
	s.found = s.found[:0]
	if s.fallback.margin > 0 {
		s.found, s.input = append(s.found, s.fallback), s.fallback.Input
	}
}
