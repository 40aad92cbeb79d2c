package frontend

import (
	"math"
	"math/cmplx"
	"runtime"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/survey"
	"github.com/deconv/deconv/internal/vec"
)

// A State says what a [Receiver] is doing.
type State int

// The states of a receiver.
const (
	// Searching holds the input back and surveys it. What overflows the look-ahead
	// is tuned as before or, if the symbol rate is not yet known, left out. It goes
	// to Following when a survey finds the signal, or a later stage confirms it.
	Searching State = iota
	// Following passes the input on, starting with what was held back. It goes to
	// Searching when the carrier has not been seen for a while.
	Following
)

// A Status describes the front end at one moment.
type Status struct {
	State State
	// Found says that the signal has been found at some time. Signal is as it was
	// then or, until then, what is assumed of it.
	Found  bool
	Signal Signal
	// Frequency is the mixer's, and Drift the range that it has had since the signal was found.
	Frequency float64
	Drift     Band
	// Ratio is the number of input frames for each output frame, and
	// SamplesPerSymbol the nominal value for the output, at least 2. Both are 0
	// until the symbol rate is known, and then never change. After
	// [Receiver.PassThrough] they are 1 and 0.
	Ratio, SamplesPerSymbol float64
	// Image is the amplitude of the mirror image that [Config.Balance] is taking
	// off, over the signal's.
	Image float64
	// Skipped counts the frames that were left out before the output's first.
	Skipped int64
	// NonFinite counts the input's values that were NaN or infinite, and were taken as 0.
	NonFinite int64
}

// A Receiver finds a signal in a stream, and tunes to it. Give it frames with
// [Receiver.Write], and after each call take all that [Receiver.Next] has.
//
// Until Close, each frame earns a fixed amount of work, so no call takes long: a search
// is spread over the frames that come after those it looks at, and what was held back
// is played through at 1.5 to 8 times the input's rate.
//
// Its output does not depend on how the input is cut into calls. Its memory is
// bounded. It allocates only once, when it first finds the signal, and only if that
// changes its filters: a symbol rate that was not given, the width of FM, or a
// carrier close to its mirror image. It is not safe for concurrent use.
type Receiver struct {
	config  Config
	status  Status
	search  search
	offline bool                   // work is not rationed
	fixes   func(x fix, fine bool) // if not nil, is told of each fix of the carrier; a survey's is not fine

	held     []float32 // frames that have not been tuned, from index played on
	played   int
	position int64 // of that frame in the input
	release  int   // held frames that are to be tuned though the search goes on
	closed   bool  // no more frames will be held
	ended    bool  // Close has been called

	zoom   zoom
	zoomer *passage  // that does the zoom, or nil
	zoomed []float32 // what it has given that has yet to be held
	prompt *passage  // that gives the output with Config.Prompt, or nil

	tick, wanted int  // frames from one turn of work to the next, and those still to come
	direct       bool // it has caught up with an input that needs no tuning, and no longer takes turns
	playCredit   int  // frames that may be played

	// These are nil until the symbol rate is known, and the follower at baseband.
	chain    *chain
	follower *follower
	phase    float64
	outputs  int64

	calibrators     []calibrator // by input
	calibrated      int64        // the frame of the input that they take next
	calibrateCredit int          // frames that they may take ahead of the chain
}

// New returns a receiver.
func New(c Config) (*Receiver, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	z, inner := c.zoomed()
	r := newReceiver(inner, c.searches())
	if z.ratio != 0 {
		r.zoom, r.zoomer = z, newPassage(z.chain(c))
	}
	if c.Prompt {
		r.prompt = newPassage(newChain(c, r.chain.Plan, c.SamplesPerSymbol))
	}
	return r, nil
}

// newReceiver returns a receiver that begins with a search, or that has nothing to find.
func newReceiver(c Config, searches bool) *Receiver {
	request, room := c.request(), dsp.MaxBlock
	r := &Receiver{config: c, calibrators: make([]calibrator, c.inputs()), tick: minBlock, wanted: minBlock}
	r.status = Status{State: Following, Frequency: request.Expected()}
	r.status.Signal = Signal{Kind: c.Kind, Center: request.Expected(), SymbolRate: request.Rate, Width: min(assumedWidth*request.Rate, 1)}
	if searches {
		lookAhead := c.lookAhead()
		s := survey.New(request, lookAhead)
		r.search = search{survey: s, schedule: newSchedule(c.SamplesPerSymbol, c.SampleRate, lookAhead), spectrum: make([]float64, 0, s.MaxBins())}
		slack := slackShare
		if c.SamplesPerSymbol != 0 && !c.FindKind {
			slack = statedSlackShare
		}
		r.status.State, room = Searching, lookAhead+max(int(slack*float64(lookAhead)), minSlack)
	}
	r.held = make([]float32, 0, room*c.frameLen())
	if c.SamplesPerSymbol != 0 && !c.FindKind {
		r.build(r.status.Signal)
	}
	return r
}

// beOffline lifts the ration on work, and has a second core share the search.
func (r *Receiver) beOffline() {
	r.offline = true
	if s := r.search.survey; s != nil && runtime.GOMAXPROCS(0) > 1 {
		s.Share(survey.New(r.config.request(), r.config.lookAhead()))
	}
}

// build makes what depends on the symbol rate.
func (r *Receiver) build(s Signal) {
	p := r.config.planFor(s)
	r.chain, r.status.Ratio = newChain(r.config, p, 1/s.SymbolRate), p.Ratio
	r.status.SamplesPerSymbol = max(1/(s.SymbolRate*p.Ratio), 2)
	if stated := r.config.SamplesPerSymbol; stated != 0 {
		r.status.SamplesPerSymbol = max(stated/p.Ratio, 2)
	}
	if s.Kind != Baseband {
		r.follower = newFollower(s, p, r.config.Rest, r.search.survey)
		r.follower.tones = s.Kind == FM && !r.config.Complex
		r.follower.jump(r.status.Frequency)
	}
}

// Status returns the present status. It does not allocate.
func (r *Receiver) Status() Status { return r.zoom.status(r.status) }

// Spectrum returns that of the stretch in which the signal was first found or, until
// then, that was last searched. It has no values before the first search.
func (r *Receiver) Spectrum() Spectrum { return r.zoom.spectrum(r.config.spectrum(r.search.spectrum)) }

// Write takes whole frames from src, and returns the number of values in them.
// It takes at least one frame if Next has nothing left, and none after Close.
func (r *Receiver) Write(src []float32) (n int) {
	src = src[:len(src)-len(src)%r.config.frameLen()]
	switch {
	case r.ended:
		return 0
	case r.zoomer != nil:
		n = min(len(src), r.zoomer.room())
		r.status.NonFinite += r.zoomer.write(src[:n])
		return n
	case r.prompt != nil:
		n = r.hold(src[:min(len(src), r.prompt.room())])
		r.prompt.write(src[:n])
		return n
	}
	return r.hold(src)
}

// hold takes whole frames into the look-ahead, up to the end of a tick, and returns the number of values.
func (r *Receiver) hold(src []float32) (n int) {
	frameLen := r.config.frameLen()
	n = min(len(src), r.wanted*frameLen)
	if n == 0 {
		return 0
	}
	if r.holding() == 0 || len(r.held)+n > cap(r.held) {
		r.compact()
	}
	r.held = r.held[:len(r.held)+n]
	r.status.NonFinite += dsp.Mend(r.held[len(r.held)-n:], src[:n])
	r.wanted -= n / frameLen
	return n
}

// compact moves the held frames to the start of their memory.
func (r *Receiver) compact() {
	if r.played > 0 {
		r.held, r.played = r.held[:copy(r.held, r.held[r.played:])], 0
	}
}

// isFull reports whether there may be no room for the input of another tick.
func (r *Receiver) isFull() bool {
	return !r.closed && cap(r.held)/r.config.frameLen()-r.holding() < dsp.MaxBlock
}

// Close says that the input has ended, so that Next gives all that is left.
func (r *Receiver) Close() {
	r.ended = true
	r.closed = r.closed || r.zoomer == nil
}

// Confirm says that a later stage is locked on the signal in the latest output,
// and sees its carrier at an offset, in cycles a symbol. That is optional. It
// saves the receiver its own measurements, and serves where they would fail.
func (r *Receiver) Confirm(offset float64) {
	if r.follower == nil || !(math.Abs(offset) <= 0.5) {
		return
	}
	r.follower.confirmed, r.follower.residual = true, offset
	if r.status.State == Searching && !r.status.Found {
		r.search.survey.Stop()
		r.search.reach = 1
		r.accept(survey.Finding{Signal: survey.Signal(r.status.Signal), Input: r.chain.lead})
	}
}

// PassThrough ends a search for a signal that has no symbol clock to find, as it has one
// sample a symbol already. The output is then the input, from the first frame that is held.
// It reports false, and does nothing, if the search has yet to look, has ended, or has seen
// a symbol rate that would account for the input better.
func (r *Receiver) PassThrough() bool {
	s, best := &r.search, r.search.best
	// The words and frames of a line code have lines too, at a tenth of its rate or less.
	if r.chain != nil || len(s.spectrum) == 0 || s.hasBest && (best.Passed || best.Sure && best.SymbolRate > maxFramingRate) {
		return false
	}
	s.survey.Stop()
	r.config.Kind, r.config.FindKind, r.config.Blank = Baseband, false, false
	r.chain = newChain(r.config, dsp.Plan{Ratio: 1, Stop: 0.5, Block: minBlock}, 1)
	r.status = Status{State: Following, Ratio: 1, Skipped: r.status.Skipped, NonFinite: r.status.NonFinite}
	return true
}

// PassThroughOtherwise says whether to try [Receiver.PassThrough] at the last moment: when
// the look-ahead is full, or the input has ended.
func (r *Receiver) PassThroughOtherwise(pass bool) { r.search.passOtherwise = pass }

// Next returns the next frames of the output, which are valid until the next
// call, or nil if it needs more input.
func (r *Receiver) Next() []float32 {
	switch {
	case r.zoomer != nil:
		return r.nextZoomed()
	case r.prompt != nil:
		return r.nextPrompt()
	}
	return r.nextHeld()
}

// nextHeld returns the next output that the held frames give, or nil.
func (r *Receiver) nextHeld() []float32 {
	if r.direct {
		return r.passHeld()
	}
	if r.wanted > 0 && !r.closed {
		return nil
	}
	r.earn()
	for r.advanceSearch() && r.mayPlay() {
		if out := r.play(); len(out) > 0 {
			return out
		}
	}
	r.tick = tickFrames
	if r.status.State == Following && r.holding() < r.chain.Block { // it has caught up
		r.tick, r.playCredit = r.chain.Block-r.holding(), 0
		r.direct = r.chain.changesNothing()
	}
	r.wanted = r.tick
	return nil
}

// passHeld gives out all the held frames as they are, or nil if there are none.
func (r *Receiver) passHeld() []float32 {
	out := r.held[r.played:]
	r.played, r.wanted = len(r.held), dsp.MaxBlock
	if len(out) == 0 {
		return nil
	}
	return out
}

// earn turns the frames of a tick into work that may be done.
func (r *Receiver) earn() {
	if r.tick == 0 {
		return
	}
	r.search.credit = min(r.search.credit, 0) + r.tick*searchWork
	r.calibrateCredit = r.tick * calibratedRate
	pace := vec.Clamp(paceSymbols*r.status.Ratio*r.status.SamplesPerSymbol, minPace, maxPace)
	r.playCredit = min(r.playCredit, 0) + int(pace*float64(r.tick))
	r.tick = 0
}

// mayPlay reports whether there is a block to play, and the credit for it.
func (r *Receiver) mayPlay() bool {
	if r.closed {
		return r.outputs < r.owed()
	}
	return r.holding() >= r.chain.Block && (r.playCredit > 0 || r.offline)
}

// holding returns the number of frames that have not been tuned.
func (r *Receiver) holding() int { return (len(r.held) - r.played) / r.config.frameLen() }

// owed returns the number of output frames that the input so far stands for.
func (r *Receiver) owed() int64 {
	return r.chain.outputs(r.position + int64(r.holding()) - r.status.Skipped)
}

// play tunes one block.
func (r *Receiver) play() []float32 {
	c, owed := r.chain, r.owed()
	n := min(r.holding(), c.Block)
	if r.follower != nil {
		r.calibrate()
	}
	out := c.process(r.held[r.played:][:n*c.frameLen()], r.phase, r.status.Frequency)
	out = out[:min(int64(len(out)), (owed-r.outputs)*int64(c.outputLen()))]
	r.phase = dsp.Wrap(r.phase + r.status.Frequency*float64(c.Block))
	r.played += n * c.frameLen()
	r.position += int64(n)
	r.outputs += int64(len(out) / c.outputLen())
	r.search.credit = min(r.search.credit, 0) // Later stages have the rest of this tick.
	r.release, r.playCredit = max(r.release-n, 0), max(r.playCredit-n, -c.Block)
	if r.status.State == Following && r.follower != nil && n == c.Block {
		r.follow()
	}
	return out
}

// calibrate measures the held frames ahead of the chain, so that a correction is there
// from the first output, and sets the chain's.
func (r *Receiver) calibrate() {
	c, s := r.chain, &r.status
	ahead := int(max(r.calibrated-r.position, 0))
	for ; ahead+c.Block <= r.holding() && (ahead == 0 || r.calibrateCredit > 0 || r.closed || r.offline); ahead += c.Block {
		for i := range r.calibrators {
			x := c.input(r.held[r.played:], i).Slice(ahead, c.Block)
			if c.Balance && c.Complex && c.Blank { // or one spike would outweigh the second moments
				x = c.blanked(x)
			}
			r.calibrators[i].add(x, s.Signal.SymbolRate, c.Balance && c.Complex)
		}
		r.calibrateCredit = max(r.calibrateCredit-c.Block, 0)
	}
	r.calibrated = r.position + int64(ahead)
	// With the mixer off, later stages can do it. A keyed signal may have a line of its own at its centre.
	if s.Frequency == 0 || (c.Kind == FM || c.Kind == OOK) && math.Abs(s.Frequency) < fmTolerance*s.Signal.SymbolRate {
		clear(c.corrections)
	} else {
		for i := range r.calibrators {
			c.corrections[i] = r.calibrators[i].correction()
		}
	}
	s.Image = cmplx.Abs(complex128(c.corrections[c.lead].Image))
}

// follow gives the follower the block that was tuned.
func (r *Receiver) follow() {
	f := r.follower
	if found, ok := f.take(r.chain.led, r.position, r.fixes != nil); ok && r.fixes != nil {
		r.fixes(found, true)
	}
	r.tuneTo(f.frequency)
	// What is still held back was surveyed, and holds the signal.
	if f.lost() && r.holding() < r.chain.Block && !r.closed {
		r.status.State = Searching
		r.search.schedule.restart(r.position)
	}
}

func (r *Receiver) tuneTo(frequency float64) {
	s := &r.status
	s.Frequency, s.Drift = frequency, Band{min(s.Drift.Low, frequency), max(s.Drift.High, frequency)}
}
