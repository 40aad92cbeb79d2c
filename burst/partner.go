package burst

import (
	"math"
	"slices"
	"sync"

	"github.com/deconv/deconv/internal/demod"
	"github.com/deconv/deconv/internal/dsp"
)

// A partner reads some of a recording's bursts on a second core, before the scanner gets to them.
//
// What the scanner reads next depends on what it has read so far, so bursts cannot simply be
// shared out. Instead a scout, which starts as a copy of the scanner, goes through the same
// samples. It gets ahead by leaving some bursts unread, and guessing that they lock. The scanner
// takes the scout's reading only of an input that is exactly its own. A wrong guess therefore
// costs time, and never changes a result.
type partner struct {
	scout *Scanner
	held  []float32 // values that neither has scanned yet

	mutex sync.Mutex // guards what follows
	jobs  []*job     // that the scout has met in the held values
	row   int64      // at which the scanner last needed a reading
}

// A job is a burst that the scout has met.
type job struct {
	input demod.Input
	row   int64
	left  bool // it was left to the scanner, which has not come to it yet

	reading *demod.Reading // nil if the scout does not read it
	done    sync.WaitGroup // waits for the reading
}

// finished is the row of a scanner that has been through all the held values.
const finished = math.MaxInt64

// isCrowded reports whether bursts have lately come so often that reading them is most of the work.
func (s *Scanner) isCrowded() bool { return s.row < s.crowdedUntil }

// hold keeps values back until there are enough for the scout to get ahead in, and then scans
// them. It returns those that it had no room for.
func (s *Scanner) hold(values []float32) (rest []float32) {
	p := s.partner
	if p.scout == nil {
		config := s.config
		config.MaxLen, config.Behind = min(config.MaxLen, DefaultMaxLen), nil
		p.scout = newScanner(config, func(Burst) error { return nil })
		p.scout.partner = p
		p.held = make([]float32, 0, heldRows*rowLen*dsp.Width(config.Complex))
	}
	n := min(len(values), cap(p.held)-len(p.held))
	p.held = append(p.held, values[:n]...)
	if len(p.held) == cap(p.held) {
		s.scanHeld()
	}
	return values[n:]
}

// scanHeld scans any values that were held back, while the scout does so on another core.
func (s *Scanner) scanHeld() {
	p := s.partner
	if p == nil || len(p.held) == 0 {
		return
	}
	held := p.held
	p.held, p.jobs, p.row = held[:0], nil, s.row
	p.scout.progress = s.progress
	p.scout.history.set(s.history)

	var running sync.WaitGroup
	running.Go(func() {
		for rest := held; len(rest) > 0 && !p.isFinished(); {
			rest = p.scout.writeRow(rest)
		}
	})
	for rest := held; len(rest) > 0 && s.err == nil; {
		rest = s.writeRow(rest)
	}
	p.mutex.Lock()
	p.row = finished
	p.mutex.Unlock()
	running.Wait()
}

func (p *partner) isFinished() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.row == finished
}

// demodulate returns the reading of a burst's baseband. A scout's may be a guess.
func (s *Scanner) demodulate(in demod.Input) demod.Reading {
	p := s.partner
	if p == nil {
		return s.reader.Read(in)
	}
	if s == p.scout {
		return p.readAhead(in)
	}
	s.crowdedUntil, s.crowdedIfRead = s.crowdedIfRead, s.row+crowdedRows
	if j := p.find(in, s.row); j != nil && j.reading != nil {
		j.done.Wait()
		return *j.reading
	}
	return s.reader.Read(in)
}

// readAhead reads a burst for the scanner if that has enough others to read first. Otherwise it guesses.
func (p *partner) readAhead(in demod.Input) demod.Reading {
	j := &job{input: in, row: p.scout.row}
	j.input.Samples = slices.Clone(in.Samples)
	if !p.takeOn(j) {
		return demod.Reading{Start: float64(in.From), End: float64(in.To), SymbolRate: in.Width, Locked: true}
	}
	defer j.done.Done()
	r := p.scout.reader.Read(in)
	r.Symbols, r.Labels, r.Trace = slices.Clone(r.Symbols), slices.Clone(r.Labels), slices.Clone(r.Trace)
	*j.reading = r
	return r
}

// takeOn lists a job, and reports whether the scout is to read it.
func (p *partner) takeOn(j *job) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	waiting := 0
	for _, earlier := range p.jobs {
		if earlier.left && earlier.row >= p.row {
			waiting++
		}
	}
	p.jobs = append(p.jobs, j)
	if waiting < scoutLead {
		j.left = true
		return false
	}
	j.reading = new(demod.Reading)
	j.done.Add(1)
	return true
}

// find notes that the scanner has come to an input at a row, and returns the job with that input, or nil.
func (p *partner) find(in demod.Input, row int64) *job {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.row = row
	for _, j := range p.jobs {
		if j.input.Equal(in) {
			j.left = false
			return j
		}
	}
	return nil
}
