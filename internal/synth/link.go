package synth

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/deconv/deconv/internal/vec"
)

// Echoes, half a symbol apart, that close the eye of 4-PAM or 16-QAM.
var (
	// Cable is a lossy line, with a long tail.
	Cable = []complex128{1, 0.75, 0.5, 0.3, 0.2, 0.15}
	// Stub has reflections before and after the main path.
	Stub = []complex128{0.25, 0.3, 1, 0.45, -0.35, -0.2}
	// Radio is for I/Q.
	Radio = []complex128{0.25i, 0.2 - 0.1i, 1, -0.3 + 0.35i, 0.25}
)

// A Link is a source sent as raised-cosine pulses, and sampled on another clock.
type Link struct {
	Source Source
	// Echoes are the channel's gains, half a symbol apart. The default is none.
	Echoes []complex128
	// RollOff is the pulse's excess bandwidth. The default is 0.35.
	RollOff float64
	// SamplesPerSymbol is the nominal value, on which the transmitter gains PPM.
	SamplesPerSymbol, PPM float64
	// Ahead, if not nil, gives the symbols that it has also gained by a time.
	Ahead func(symbols float64) float64
	// Carrier is the offset, in cycles a symbol.
	Carrier float64
	SNR     float64 // dB, in each sample
	Seed    uint64  // which also draws the phase of the clock
}

// The pulse is tabulated over so many symbols each way, and steps of each.
const pulseReach, pulseSteps = 10, 1024

// MakeLink returns n symbols and the samples that are received of them, each of
// unit power before the noise. The first echo of symbol 0 is within one symbol
// of sample 0.
func MakeLink[T vec.Sample](l Link, n int) (sent, received []T) {
	r := rand.New(rand.NewPCG(l.Seed, 3))
	symbols := make([]complex128, n)
	for i := range symbols {
		symbols[i] = l.Source(r)
	}
	sent = make([]T, n)
	for i, v := range normalized(symbols) {
		sent[i] = vec.From[T](v)
	}

	pulse, start, pace := l.pulse(), r.Float64(), (1+l.PPM/1e6)/l.SamplesPerSymbol
	sigma := math.Pow(10, -l.SNR/20) / math.Sqrt(float64(vec.Width[T]()))
	received = make([]T, int(float64(n)/pace))
	for i := range received {
		t := start + float64(i)*pace
		if l.Ahead != nil {
			t += l.Ahead(t)
		}
		var sum complex128
		newest := int(math.Floor(t)) + pulseReach
		for j, tap := range pulse[int((t-math.Floor(t))*pulseSteps)] {
			if k := newest - j; k >= 0 && k < n {
				sum += tap * symbols[k]
			}
		}
		if l.Carrier != 0 {
			sum *= cmplx.Rect(1, 2*math.Pi*l.Carrier*t)
		}
		received[i] = vec.From[T](sum + complex(sigma*r.NormFloat64(), sigma*r.NormFloat64()))
	}
	return sent, received
}

// pulse returns the received pulse, of unit power: a row for each fraction of a
// symbol, with a value for each whole one.
func (l Link) pulse() (rows [pulseSteps][]complex128) {
	echoes, beta := l.Echoes, cmp.Or(l.RollOff, 0.35)
	if echoes == nil {
		echoes = []complex128{1}
	}
	width := 2*pulseReach + (len(echoes)+1)/2
	all := make([]complex128, pulseSteps*width)
	for step := range rows {
		rows[step] = all[step*width:][:width]
		for j := range width {
			for e, gain := range echoes {
				t := float64(j-pulseReach) + (float64(step)+0.5)/pulseSteps - float64(e)/2
				rows[step][j] += gain * complex(raisedCosine(t, beta), 0)
			}
		}
	}
	for i := range normalized(all) {
		all[i] /= complex(math.Sqrt(float64(width)), 0)
	}
	return rows
}

// raisedCosine is for a t that is not 0.
func raisedCosine(t, beta float64) float64 {
	skirt := math.Pi / 4
	if d := 1 - 4*beta*beta*t*t; math.Abs(d) > 1e-9 {
		skirt = math.Cos(math.Pi*beta*t) / d
	}
	return skirt * math.Sin(math.Pi*t) / (math.Pi * t)
}
