package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deconv/deconv/constellation"
)

// mostShare is the share of locked outputs from which a verdict speaks for the whole input.
const mostShare = 0.75

// Words says whether a source was recovered and, if not, why. It is a sentence
// without its full stop, so that advice can follow.
func (s Status) Words() string {
	switch {
	case s.Locked() && s.Ended && s.LockedShare() < mostShare:
		return fmt.Sprintf("Locked: %s; that holds for %.0f %% of the input", s.recovered(), 100*s.LockedShare())
	case s.Locked():
		return "Locked: " + s.recovered()
	case !s.Ended && s.LockedOutputs > 0:
		return fmt.Sprintf("The lock is lost: %v", s.Cause)
	case !s.Ended:
		return fmt.Sprintf("Not locked yet: %v", s.Cause)
	case s.Passed():
		return fmt.Sprintf("Locked for %.0f %% of the input, where the output was %s; at its end %v", 100*s.LockedShare(), s.Each[0].Words(), s.Cause)
	case s.LockedShare() >= notableShare:
		return fmt.Sprintf("Locked for %.0f %% of the input, but not at its end, where %v", 100*s.LockedShare(), s.Cause)
	}
	return fmt.Sprintf("Not locked, so nothing is known to be recovered: %v", s.Cause)
}

// Passed reports whether the input has ended after its one source had gone, as when a recording of a satellite's pass ends in noise.
func (s Status) Passed() bool {
	return s.Ended && !s.Locked() && s.Sources == 1 && s.Each[0].Named() && s.LockedShare() >= notableShare
}

// recovered says what each output of a locked pipeline is.
func (s Status) recovered() string {
	what := func(o Output) string {
		if o.Named() && (o.Symbols.Current || s.Fitted) {
			return o.Words()
		}
		if snr, ok := s.ReferenceSNR(); ok {
			return "the reference, " + qualityWords(constellation.Quality{SNR: snr}, constellation.None)
		}
		return fmt.Sprintf("a structured source, %.2g nats of entropy below noise", -o.Entropy)
	}
	if s.Mirrored {
		return "the output is " + what(s.Each[0]) + "; the input's spectrum is mirrored, as when I and Q are swapped"
	}
	if s.Sources <= 1 {
		return "the output is " + what(s.Each[0])
	}
	each := make([]string, s.Sources)
	for i := range each {
		each[i] = fmt.Sprintf("output %d is %s", i, what(s.Each[i]))
	}
	return strings.Join(each, "; ")
}

// Words returns the modulation and its quality, such as "QPSK, SNR 20.0 dB, EVM
// 10 %", or "" if there is none.
func (o Output) Words() string {
	if !o.Named() {
		return ""
	}
	name := o.Symbols.Alphabet.String()
	if o.Symbols.Assumed {
		name = "taken to be " + name
	}
	return name + ", " + qualityWords(o.Symbols.Quality, o.Symbols.Alphabet)
}

// BeforeWords is [Output.Words] for the input, without the modulation.
func (o Output) BeforeWords() string {
	if !o.HasBefore {
		return ""
	}
	return qualityWords(o.Before, o.Symbols.Alphabet)
}

func qualityWords(q constellation.Quality, a constellation.Alphabet) string {
	evm := fmt.Sprintf("%.2g", 100*q.EVM())
	if q.SNR < 20 {
		evm = fmt.Sprintf("%.0f", 100*q.EVM())
	}
	words, eyes := fmt.Sprintf("SNR %.1f dB, EVM %s %%", q.SNR, evm), q.Eyes[:a.Eyes()]
	if len(eyes) == 0 {
		return words
	}
	words += ", eye"
	if len(eyes) > 1 {
		words += "s"
	}
	if slices.Max(eyes) == 0 {
		return words + " closed"
	}
	openings := make([]string, len(eyes))
	for i, eye := range eyes {
		openings[i] = fmt.Sprintf("%.0f", 100*eye)
	}
	return fmt.Sprintf("%s %s %% open", words, strings.Join(openings, "/"))
}
