package detect

import (
	"cmp"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/trellis"
	"github.com/deconv/deconv/internal/vec"
)

// A Use says what a [Reader] may do with a sequence detector.
type Use int

// The uses.
const (
	// NoSequence decides each symbol alone.
	NoSequence Use = iota
	// ForLabels lets a sequence detector give the labels and soft bits, but leaves the output as it is.
	ForLabels
	// ForOutput also puts its cleaned symbols in the output, which makes that up to 700 symbols later.
	// While the first labels wait for a search, the output waits with them.
	ForOutput
)

// A Config describes a [Reader]. The zero value only names and measures the symbols.
type Config struct {
	// Hint is the alphabet that wins a tie, and that is assumed if none can be named.
	Hint constellation.Alphabet
	// MaxGap is the most symbols from one look to the next. The default is 2,097,152.
	MaxGap int
	// SymbolRate, if it is known, lets a search of a slow link end in fewer symbols.
	SymbolRate float64
	// Offline says that the filter is fixed, and that the output may be held back for as long as the labels are.
	Offline bool
	// AnyPattern says that the symbols may follow from their own past, as those of a known pattern or of a machine do.
	AnyPattern bool

	Sequence Use
	// NeedsLock says that symbols are locked only while the equalizer is, whatever a sequence detector makes of them.
	NeedsLock bool
	// Still says that the carrier has been taken off the equalizer's output, and that the cleaned symbols are to have none either.
	Still bool
	// ReadsInput says that the equalizer's input has one sample a symbol, so that a sequence detector can read
	// it too. InputDelay is then about the number of symbols by which the output is later.
	ReadsInput bool
	InputDelay int

	// Labels, if not nil, is given a label for every symbol.
	Labels constellation.LabelWriter
	// Soft, if not nil, is given log P(0)/P(1) for each bit of each label, the highest first.
	Soft func(odds []float32) error
	// Output, if not nil, is given every symbol as values, and whether it was locked.
	Output func(values []float32, locked bool) error
	// Retract, if not nil, is told that some symbols which Output has had, from one place up to another, were not locked after all.
	Retract func(from, to int64)
}

// A Reader decides the symbols of one output of an equalizer. How the stream is cut into
// calls changes nothing, and it allocates nothing after [NewReader]. It is not safe for concurrent use.
//
// Labels and soft bits are written 512 symbols at a time. The first wait until the alphabet
// is settled, so that they have it too. If 131,072 symbols wait, the earliest are given up.
type Reader[T vec.Sample] struct {
	config        Config
	input, output history[T]
	locks         []lockFlags // of each block of the output's history
	locked        bool        // the equalizer, at the last symbol
	adrift        bool        // the symbols lack their clock
	run           int64       // the symbols since locked last changed

	meter    *meter[T]
	labeller labeller[T]
	head     head
	hunter   *hunter[T]   // nil with NoSequence,
	sequence *sequence[T] // and so is this
	guard    guard

	settled bool  // the alphabet is known well enough to write labels
	ended   bool  // the stream has
	decided int64 // symbols whose labels have been written
	namedAt int64 // the place at which an alphabet was first seen
	givenUp int64 // symbols that had waited too long for that
	present bool  // the last block that was sliced held the signal
	results results
	outlet  outlet[T]
}

// A head is what the labeller knows of the latest block.
type head struct {
	course course // at its start
	sliced bool   // the labeller holds its decisions
	fresh  bool   // the course is that of a look at it
}

// NewReader returns a reader that has seen nothing.
func NewReader[T vec.Sample](c Config) (*Reader[T], error) {
	iq := vec.Width[T]() == 2
	switch {
	case int(c.Hint) > len(constellation.Alphabets()):
		return nil, fault.New("detect", "the hint is %v, which is no alphabet", c.Hint)
	case c.Hint != constellation.None && c.Hint.For(iq) == constellation.None:
		return nil, fault.New("detect", "%v needs I/Q symbols, and these are real", c.Hint)
	case c.MaxGap < 0:
		return nil, fault.New("detect", "the gap between looks cannot be negative")
	}
	c.Hint, c.MaxGap = c.Hint.For(iq), max(cmp.Or(c.MaxGap, defaultGap), blockLen)

	r := &Reader[T]{config: c, present: true, results: results{labels: c.Labels, soft: c.Soft}, outlet: newOutlet[T](c.Output)}
	length := recentLen
	if r.holdsBack() {
		length = holdLen
	}
	r.output.ring, r.locks = make([]T, length), make([]lockFlags, length/blockLen)
	r.labeller.still = c.Still
	if c.Soft != nil {
		r.labeller.soft = make([]float32, blockLen*constellation.QAM256.Bits())
	}
	if c.Sequence != NoSequence {
		r.addSequence()
	}
	switch {
	case c.AnyPattern:
	case r.hunter != nil:
		r.guard.examiner = r.hunter.search.Examiner()
	default:
		r.guard.examiner = trellis.NewExaminer()
	}
	r.meter = newMeter[T](c, r.guard.examiner)
	return r, nil
}

// addSequence makes all that it takes to find and to run a sequence detector.
func (r *Reader[T]) addSequence() {
	c, lattice := r.config, trellis.NewLattice(vec.Width[T]() == 2)
	if c.ReadsInput {
		r.input.ring = make([]T, len(r.output.ring))
	}
	r.hunter = newHunter[T](lattice, c.SymbolRate)
	r.sequence = &sequence[T]{
		detector: trellis.NewDetector(lattice, c.Soft != nil), still: c.Still, maxGap: int64(c.MaxGap),
		measured: make([]complex64, 0, measuredLen), points: make([]complex64, 0, measuredLen),
	}
}

// holdsBack reports whether anything waits for the alphabet to be settled.
func (r *Reader[T]) holdsBack() bool { return r.results.wanted() || r.config.Offline }

// Write takes the equalizer's next inputs, the outputs that came of them, and whether it
// was locked. The inputs are ignored without [Config.ReadsInput]. The error is a writer's.
func (r *Reader[T]) Write(input, y []T, locked bool) error {
	if r.input.ring == nil {
		input = nil
	}
	ahead := max(len(input)-len(y), 0)
	r.input.write(input[:ahead])
	input = input[ahead:]
	if locked != r.locked && len(y) > 0 {
		r.lockChanged(locked)
	}

	for len(y) > 0 {
		n := min(len(y), r.room())
		r.input.write(input[:min(n, len(input))])
		input = input[min(n, len(input)):]
		if err := cmp.Or(r.take(y[:n], locked), r.tick()); err != nil {
			return err
		}
		y = y[n:]
	}
	return r.outlet.flush()
}

// SetAdrift says whether the next symbols lack their clock. Stretches of those can look
// like symbols of any kind, so they are neither searched nor called locked.
func (r *Reader[T]) SetAdrift(adrift bool) { r.adrift = adrift }

// standsAlone reports whether a sequence detector can lock while the equalizer does not.
func (r *Reader[T]) standsAlone() bool { return !r.config.NeedsLock && !r.adrift }

// room returns the number of symbols until there is something to do.
func (r *Reader[T]) room() int {
	if r.hunter != nil && (r.hunter.running || r.sequence.on) {
		return tickLen - int(r.output.count%tickLen)
	}
	return blockLen - int(r.output.count%blockLen)
}

// take records symbols that lie within one block, and hands them on unless they must wait.
func (r *Reader[T]) take(y []T, locked bool) error {
	at, flags := int(r.output.count%blockLen), r.locksAt(r.output.count)
	if at == 0 {
		*flags = allLocked
	}
	r.output.write(y)
	r.run += int64(len(y))
	if locked {
		r.meter.write(y, r.output.count)
	} else {
		for n := at / flagLen; n <= (at+len(y)-1)/flagLen; n++ {
			*flags &^= 1 << n
		}
	}
	if r.holdsOutput() {
		return nil
	}
	return r.outlet.pass(y, r.isLocked())
}

func (r *Reader[T]) locksAt(at int64) *lockFlags { return &r.locks[r.output.index(at)/blockLen] }

// lockChanged is told that the equalizer's lock has come or gone, before the next symbol.
func (r *Reader[T]) lockChanged(locked bool) {
	if !locked {
		r.trimEnd()
		r.meter.interrupt()
	}
	if r.hunter != nil {
		if !r.sequence.holds() {
			r.hunter.notify(r.output.count)
		}
		// A burst that was too short to be searched while it lasted is searched now.
		wasBurst := !locked && r.run >= leastBurst && r.run < steadyLen+blockLen
		if wasBurst && r.needsSearch() && r.hunter.due(r.output.count) {
			r.startSearch()
		}
	}
	r.locked, r.run = locked, 0
	r.present = r.present || !r.config.Offline
}

// holdsOutput reports whether the output waits until its symbols have been decided.
func (r *Reader[T]) holdsOutput() bool {
	switch {
	case r.config.Offline:
		return true
	case r.config.Sequence != ForOutput:
		return false
	case r.sequencing():
		return !r.sequence.guess && (!r.sequence.lost() || r.isBehind())
	}
	return r.results.wanted() && !r.settled && r.hunter.running
}

// isBehind reports whether the decisions have yet to catch up with the stream.
func (r *Reader[T]) isBehind() bool { return r.output.count/blockLen > r.decided/blockLen+2 }

func (r *Reader[T]) sequencing() bool { return r.sequence != nil && r.sequence.on }

// follows reports whether a sequence detector reads a source, and has caught up with the stream.
func (r *Reader[T]) follows() bool { return r.sequence.leads() && !r.isBehind() }

// tick does what is due at this place in the stream.
func (r *Reader[T]) tick() error {
	now := r.output.count
	if now%tickLen != 0 {
		return nil
	}
	if now%blockLen == 0 {
		r.look(false)
		r.hunt()
	}
	if r.hunter != nil && r.hunter.running {
		symbols := tickLen
		if r.config.Offline {
			symbols = 0
		}
		r.consider(r.hunter.advance(symbols, now))
	}
	return cmp.Or(r.decide(false), r.passOn())
}

// Flush ends the stream. It finishes any search, takes a last and longer look, and writes all that is held.
func (r *Reader[T]) Flush() error {
	if r.meter.pooled < constellation.MinSymbols*2 && r.meter.reading.Alphabet == constellation.None {
		// Nothing was locked, but the symbols may have an alphabet all the same.
		for at := max(r.output.count-longLen, 0) / blockLen * blockLen; at < r.output.count; at += blockLen {
			r.meter.write(r.output.block(at), r.output.count)
		}
	}
	r.look(true)
	if h := r.hunter; h != nil {
		h.retryAt = 0
		if !h.running && r.needsSearch() && (!h.searched() || h.news) && !r.adrift {
			r.startSearch()
		}
		if h.running {
			r.consider(h.advance(0, r.output.count))
		}
	}
	if !r.isNamed() && r.results.wanted() {
		r.guess()
	}
	r.settled, r.ended = true, true
	if err := r.decide(true); err != nil {
		return err
	}
	// A start in which no alphabet was found, though one was found later, held no symbols.
	if r.holdsBack() && r.Reading().Alphabet != constellation.None {
		return r.retract(0, r.givenUp)
	}
	return r.outlet.flush()
}
