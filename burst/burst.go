package burst

import (
	"encoding/hex"
	"math/bits"
	"slices"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/frontend"
	"github.com/deconv/deconv/internal/demod"
)

// TracePerSymbol is the number of values that [Burst.Trace] has for each symbol.
const TracePerSymbol = demod.TracePerSymbol

// A Burst is one transmission that was found.
type Burst struct {
	// Start is the sample at which its first symbol begins, and End that at which its last ends.
	Start, End int64
	// Center is the frequency of its carrier, or that midway between the tones of FSK.
	Center float64
	// Width is that of the band which holds 96 % of its power.
	Width float64
	// SNR is in dB. If the burst is locked it is that of its symbols, after detection and
	// equalizing. Otherwise it is that of the signal in its band.
	SNR float64

	// Locked says that its symbols were read. If not, all that follows is zero, except that
	// a signal which is too long may have a kind and a symbol rate.
	Locked bool
	// TooLong says that it outlasted [Config.MaxLen], or has more than [MaxSymbols]. Its End
	// is then as far as it had been followed. Package pipeline reads such a signal.
	TooLong bool

	// Kind is [frontend.Linear], [frontend.FM] or [frontend.OOK].
	Kind frontend.Kind
	// Modulation is the alphabet. FSK and OOK have those of PAM.
	Modulation constellation.Alphabet
	// SymbolRate is in symbols a sample.
	SymbolRate float64
	// EstimatedBER is the share of its bits that noise of the measured size would turn.
	EstimatedBER float64

	// Labels are the decisions, as [constellation.Alphabet.Points] numbers them. The higher
	// tone of 2-FSK and the "on" of OOK are 1. PSK and QAM may be turned by any angle that
	// leaves their points in place, since nothing in them says which way is up.
	Labels []uint8
	// Symbols are the values that were decided on, at the scale of the alphabet's points.
	Symbols []complex64
	// Trace is the frequency of FSK or the envelope of OOK through its first symbols, before
	// equalizing and at the same scale, for an eye diagram. It is empty if no detector was used.
	Trace []float32
}

// Name returns the modulation as it is usually called, such as "QPSK", "2-FSK" or "OOK",
// or "none" if the burst is not locked.
func (b Burst) Name() string {
	switch {
	case b.Locked && b.Kind == frontend.OOK:
		return "OOK"
	case b.Locked && b.Kind == frontend.FM && b.Modulation == constellation.PAM4:
		return "4-FSK"
	case b.Locked && b.Kind == frontend.FM:
		return "2-FSK"
	}
	return b.Modulation.String()
}

// Bytes returns the bits of the labels, the highest of each first, packed from the highest
// bit of each byte. Zeros fill the last byte.
func (b Burst) Bytes() []byte {
	if len(b.Labels) == 0 {
		return nil
	}
	perLabel := bits.Len(uint(len(b.Modulation.Points()) - 1))
	packed := make([]byte, (len(b.Labels)*perLabel+7)/8)
	for i := range len(b.Labels) * perLabel {
		bit := b.Labels[i/perLabel] >> (perLabel - 1 - i%perLabel) & 1
		packed[i/8] |= bit << (7 - i%8)
	}
	return packed
}

// Hex returns [Burst.Bytes] in hexadecimal.
func (b Burst) Hex() string { return hex.EncodeToString(b.Bytes()) }

// Clone returns a copy that shares no memory with b.
func (b Burst) Clone() Burst {
	b.Labels, b.Symbols, b.Trace = slices.Clone(b.Labels), slices.Clone(b.Symbols), slices.Clone(b.Trace)
	return b
}

// Scan returns the bursts in a whole recording, in the order that they ended. It takes a
// value for each sample, or I then Q if the config says that the input is complex.
// It sets [Config.Offline], and so may use two cores.
func Scan(values []float32, config Config) ([]Burst, error) {
	config.Offline = true
	var all []Burst
	s, err := NewScanner(config, func(b Burst) error {
		all = append(all, b.Clone())
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := s.Write(values); err != nil {
		return nil, err
	}
	if err := s.Flush(); err != nil {
		return nil, err
	}
	return all, nil
}
