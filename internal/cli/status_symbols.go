package cli

import (
	"strconv"
	"sync"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/pipeline"
)

// A sharedOutput is the first output's state, on its way to the goroutine that prints it.
type sharedOutput struct {
	mu     sync.Mutex
	output pipeline.Output
}

func (s *sharedOutput) store(o pipeline.Output) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output = o
}

// current returns the output, and whether its symbols' figures hold now.
func (s *sharedOutput) current() (pipeline.Output, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.output, s.output.Locked() && s.output.Symbols.Current
}

// putSymbols adds the modulation and its SNR to the terminal's line.
func (s *status) putSymbols() {
	if o, ok := s.shared.current(); ok {
		s.line = append(append(s.line, ' '), o.Symbols.Alphabet.String()...)
		s.put(" ", o.Symbols.SNR, 1)
		s.line = append(s.line, " dB"...)
	}
}

// putSymbolsJSON adds their keys to a JSON line.
func (s *status) putSymbolsJSON() {
	o, ok := s.shared.current()
	if !ok {
		return
	}
	a := o.Symbols.Alphabet
	s.line = strconv.AppendQuote(append(s.line, `,"modulation":`...), a.String())
	s.putQuality(o.Symbols.Quality, a, `,"snr_db":`, `,"evm":`, `,"eyes":[`)
	if o.HasBefore {
		s.putQuality(o.Before, a, `,"snr_before_db":`, `,"evm_before":`, `,"eyes_before":[`)
	}
}

func (s *status) putQuality(q constellation.Quality, a constellation.Alphabet, snr, evm, eyes string) {
	s.put(snr, q.SNR, 2)
	s.put(evm, q.EVM(), 5)
	s.line = append(s.line, eyes...)
	separator := ""
	for _, eye := range q.Eyes[:a.Eyes()] {
		s.put(separator, eye, 3)
		separator = ","
	}
	s.line = append(s.line, ']')
}
