package constellation

import (
	"cmp"
	"math"

	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

// A MeterConfig describes a [Meter]. The zero value works.
type MeterConfig struct {
	// Hint is the alphabet to assume if the eye is too closed to name one. An
	// alphabet that the symbols bear out overrules it.
	Hint Alphabet
	// MaxGap is the most symbols from one look to the next. The default is 2,097,152.
	MaxGap int
	// Labels, if not nil, is given a label for every symbol.
	Labels LabelWriter
}

// A Reading is what a [Meter] saw when it last found an alphabet.
type Reading struct {
	Alphabet Alphabet // None if it has found none, and then the rest is zero
	Assumed  bool     // the alphabet is only the hint
	Current  bool     // no later look has failed to find it, and the lock has held
	Quality
	// Frequency is that at which the points were turning, in cycles a symbol.
	Frequency float64
	// End is the number of symbols up to the end of the stretch that was measured.
	End int64
	// Changes counts the times that one alphabet gave way to another.
	Changes int
	// Count has the bit errors, if two levels carry a PRBS.
	Count BitCount
}

// A Meter names the alphabet of a stream of equalized symbols, and measures them.
// It looks at 512 symbols after a lock, and ever more seldom while the looks
// agree. Only to write labels, or to count the errors in a PRBS, does it decide
// every symbol. How the stream is cut into calls changes nothing. It is not safe
// for concurrent use.
//
// Labels are written 512 at a time. The first wait until the alphabet is named, so
// that they have it too; if over 131,072 wait, the earliest get label 0.
type Meter[T Sample] struct {
	config  MeterConfig
	id      *Identifier[T]
	latest  *ringbuf.Window[T]
	reading Reading
	points  []complex64 // the decisions of the reading's stretch
	aligned []complex64

	count    int64 // symbols written
	locked   int64 // how many of the last of them were locked
	due, gap int64 // the count at the next look, and the symbols since the last
	seen     Alphabet

	slicer  labeller[T]
	labels  [blockLen]uint8
	backlog *backlog[T] // nil without Labels
	checker bitChecker
}

// NewMeter returns a meter that has seen nothing.
func NewMeter[T Sample](c MeterConfig) (m *Meter[T], err error) {
	switch {
	case int(c.Hint) >= len(geometries):
		return nil, fault.New("constellation", "the hint is %v, which is no alphabet", c.Hint)
	case c.Hint != None && c.Hint.For(isIQ[T]()) == None:
		return nil, fault.New("constellation", "%v needs I/Q symbols, and these are real", c.Hint)
	case c.MaxGap < 0:
		return nil, fault.New("constellation", "the gap between looks cannot be negative")
	}
	c.MaxGap = max(cmp.Or(c.MaxGap, defaultGap), blockLen)
	m = &Meter[T]{config: c, points: make([]complex64, 0, longLen), aligned: make([]complex64, longLen)}
	if c.Labels != nil {
		m.backlog = newBacklog[T](c.Labels)
	}
	if m.id, err = NewIdentifier[T](longLen); err != nil {
		return nil, err
	}
	m.latest, err = ringbuf.NewWindow[T](longLen + tailLen)
	return m, err
}

// Reading returns what is known so far.
func (m *Meter[T]) Reading() Reading {
	r := m.reading
	r.Count = m.checker.BitCount
	return r
}

// Points returns the decided points of the stretch that the reading describes.
// They are good until the next call that writes.
func (m *Meter[T]) Points() []complex64 { return m.points }

// Room returns how many symbols can be written before the reading may change.
func (m *Meter[T]) Room() int {
	toBlock := blockLen - m.count%blockLen
	if m.decidesAll() {
		return int(toBlock)
	}
	return int(toBlock + max(m.due-m.count-toBlock, 0)/blockLen*blockLen)
}

func (m *Meter[T]) decidesAll() bool { return m.backlog != nil || m.checker.PRBS != 0 }

// Write takes the next symbols. Only those that are locked, which is to say that
// they are a recovered source, are looked at. The error is the [LabelWriter]'s.
func (m *Meter[T]) Write(y []T, locked bool) error {
	if !locked && len(y) > 0 {
		m.locked, m.gap, m.due, m.reading.Current = 0, 0, 0, false
	}
	for len(y) > 0 {
		n := min(len(y), m.Room())
		m.latest.Write(y[:n])
		if m.count, y = m.count+int64(n), y[n:]; locked {
			m.locked += int64(n)
		}
		if m.count%blockLen == 0 {
			if err := m.endBlock(m.last(blockLen, 0), false); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush ends the stream: it takes a last and longer look, and writes the last labels.
func (m *Meter[T]) Flush() error { return m.endBlock(m.last(int(m.count%blockLen), 0), true) }

// last returns n of the latest symbols, but for a few at the very end.
func (m *Meter[T]) last(n, but int) []T {
	all := m.latest.Samples()
	return all[len(all)-but-n : len(all)-but]
}

// expected reports whether the slicer's error, in least distances on each axis, is
// small or as the last look found it. If not, the symbols may be of another alphabet.
func (m *Meter[T]) expected(noise float64) bool {
	measured := m.reading.EVM() / math.Sqrt(float64(vec.Width[T]())) / m.slicer.Alphabet.MinDistance()
	return noise < min(max(clearNoise, noiseRise*measured), lostNoise)
}

// endBlock looks at a block if that is due, and labels it if that is wanted.
func (m *Meter[T]) endBlock(block []T, final bool) error {
	labels, start, locked := m.labels[:len(block)], m.slicer.Slicer, m.locked >= int64(len(block))
	near := m.decidesAll() && start.Alphabet != None && m.expected(m.slicer.label(labels, block))

	var fit Fit
	if final {
		fit = m.lastLook()
	} else if locked && (m.count >= m.due || m.decidesAll() && !near) {
		fit = m.routineLook()
	}
	if fit.Alphabet != None && (!near || fit.Alphabet != start.Alphabet) {
		fit.Phase -= fit.Frequency * float64(len(block))
		m.slicer.Slicer = start
		m.slicer.adopt(fit)
		start = m.slicer.Slicer
		m.slicer.label(labels, block)
		m.checker.primed = m.checker.primed && m.decidesAll()
	} else if !m.decidesAll() {
		return nil
	}

	if locked && len(start.Alphabet.Points()) == 2 {
		m.checker.write(labels)
	} else {
		m.checker.interrupt()
	}
	switch {
	case m.backlog == nil:
		return nil
	case start.Alphabet == None:
		if err := m.backlog.add(block); err != nil || !final {
			return err
		}
		labels = nil
	}
	if err := m.backlog.release(&m.slicer, start); err != nil || len(labels) == 0 {
		return err
	}
	return m.config.Labels.WriteLabels(labels, start.Alphabet)
}
