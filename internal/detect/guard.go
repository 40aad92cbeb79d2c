package detect

import "github.com/deconv/deconv/internal/trellis"

// A guard's test takes up to guardLen symbols, in whole steps of guardStep.
const guardLen, guardStep = trellis.WaveformLen, trellis.WaveformStep

// GuardDelay is the most symbols that are called locked before a [Reader] has first tested their pattern.
const GuardDelay = guardLen + blockLen

// A guard tests whether an output that has no alphabet follows from its own past, as a
// chirp, a voice or a sawtooth does. It is not used if it has no examiner.
type guard struct {
	examiner  *trellis.Examiner
	next, gap int64 // the place of the next test, and the symbols since the last
	balance   int   // of the latest tests: those that found dependence, less those that did not
	pulses    pulseTrain
}

// guardMemory is the most by which the tests of one kind can be ahead, so that a change is noticed.
const guardMemory = 3

// due reports whether to make a test, at a place in the stream.
func (g *guard) due(now int64, final bool) bool { return final || now >= g.next }

// test takes symbols that end at a place in the stream, and overwrites them.
func (g *guard) test(y []complex64, now int64) {
	foretold := g.examiner.Foretells(y)
	if foretold != (g.balance > 0) { // Something may have changed.
		g.gap = 0
	}
	if foretold {
		g.balance = min(g.balance+1, guardMemory)
	} else {
		g.balance = max(g.balance-1, -guardMemory)
	}
	g.gap = min(max(2*g.gap, guardStep), defaultGap)
	g.next = now + g.gap
}

func (g *guard) dependent() bool { return g.balance > 0 || g.pulses.period > 0 }
