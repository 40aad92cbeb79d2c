package hwtest

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/stream"
)

const (
	// surveyLen is how many values set the scale: 4 MB, or 100 s at 10 kHz.
	surveyLen = 1 << 20
	// refillLen is how many are read at a time after those. Each read holds up
	// a conversion, so it is short.
	refillLen = 1 << 10
	// fill is the share of a chip's range that the surveyed values span.
	fill = 0.9

	ground = -1 // in place of an input's number
)

// A signal is the recording at a chip's inputs.
type signal struct {
	src      stream.Source
	inputs   []int
	frameLen int
	buf      []float32
	rest     []float32 // the present frame, and those read after it
	position int64     // the present frame's number
	err      error     // the source's, to follow rest

	scaled       bool
	centre, gain float64 // which bring a value to between -fill and fill
}

func newSignal(cfg Config) (*signal, error) {
	s := &signal{src: cfg.Signal, inputs: cfg.Inputs, frameLen: cfg.Signal.Format().FrameLen(), scaled: !cfg.Volts}
	if s.frameLen < 1 || len(s.inputs) > s.frameLen {
		return nil, fault.New("hwtest", "the signal has %d values a frame, too few for %d inputs", s.frameLen, max(len(s.inputs), 1))
	}
	if len(s.inputs) == 0 {
		for i := range s.frameLen {
			s.inputs = append(s.inputs, i)
		}
	}
	s.buf = make([]float32, max(surveyLen, s.frameLen))
	s.read(len(s.buf))
	if len(s.rest) == 0 {
		if errors.Is(s.err, io.EOF) {
			return nil, fault.New("hwtest", "the signal is empty")
		}
		return nil, s.err
	}
	lowest, highest := math.Inf(1), math.Inf(-1)
	for i, v := range s.rest {
		if v := float64(v); i%s.frameLen < len(s.inputs) && !math.IsNaN(v) && !math.IsInf(v, 0) {
			lowest, highest = min(lowest, v), max(highest, v)
		}
	}
	if lowest < highest {
		s.centre, s.gain = (lowest+highest)/2, 2*fill/(highest-lowest)
	}
	return s, nil
}

// read replaces rest with up to n values.
func (s *signal) read(n int) {
	n = max(n/s.frameLen, 1) * s.frameLen
	got := 0
	for got < n && s.err == nil {
		var more int
		more, s.err = s.src.Read(s.buf[got:n])
		got += more
	}
	s.rest = s.buf[:got]
}

// advance moves n frames on. Past the end it returns the source's error.
func (s *signal) advance(n int64) error {
	for range n {
		if len(s.rest) > s.frameLen {
			s.rest = s.rest[s.frameLen:]
		} else {
			s.read(refillLen)
		}
		s.position++
	}
	if len(s.rest) == 0 {
		return s.err
	}
	return nil
}

// between returns the volts from one input to another, on a chip whose range
// is from low to high.
func (s *signal) between(plus, minus int, low, high float64) float64 {
	return s.at(plus, low, high) - s.at(minus, low, high)
}

func (s *signal) at(input int, low, high float64) float64 {
	i := slices.Index(s.inputs, input)
	if i < 0 || len(s.rest) == 0 {
		return 0
	}
	v := float64(s.rest[i])
	if s.scaled {
		v = (low+high)/2 + (v-s.centre)*s.gain*(high-low)/2
	}
	if math.IsNaN(v) {
		return (low + high) / 2
	}
	const farOut = 1e6 // volts; so that two infinities have a difference
	return min(max(v, -farOut), farOut)
}
