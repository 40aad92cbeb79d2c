package cli

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/parzen"
	"github.com/deconv/deconv/stream"
)

// maxPointValues is the most values of an input that a command holds as points.
// So many take up to 300 MB, and give an entropy to about 0.0005 nats.
var maxPointValues = 1 << 22

// A pointSet is an input with each frame as a point, or a uniform random sample of
// the frames if there are too many.
type pointSet struct {
	parzen.Points
	name    string   // for messages
	columns []string // a name for each coordinate
	iq      bool     // the coordinates are I/Q pairs
	read    int64    // frames
	skipped int64    // of those, left out for holding NaN or an infinity
	lost    int64    // by a live input
	most    int64    // points
	random  *rand.Rand
}

// Write implements [stream.Sink], by reservoir sampling once the set is full.
func (s *pointSet) Write(src []float32) error {
	if n := len(s.Values); n+len(src) <= cap(s.Values) && isFinite(src) { // The usual block is simply added.
		s.Values, s.read = s.Values[:n+len(src)], s.read+int64(len(src)/s.Dim)
		for i, v := range src {
			s.Values[n+i] = float64(v)
		}
		return nil
	}
	for frame := range slices.Chunk(src, s.Dim) {
		s.read++
		if !isFinite(frame) {
			s.skipped++
			continue
		}
		seen := s.read - s.skipped
		place := seen - 1
		if seen > s.most {
			place = s.random.Int64N(seen)
		} else if n := len(s.Values); n+s.Dim <= cap(s.Values) {
			s.Values = s.Values[:n+s.Dim]
		} else { // Doubling leaves less behind than append's smaller steps.
			s.Values = append(make([]float64, 0, min(2*n+s.Dim, int(s.most)*s.Dim)), s.Values...)[:n+s.Dim]
		}
		for k := 0; k < s.Dim && place < s.most; k++ {
			s.Values[int(place)*s.Dim+k] = float64(frame[k])
		}
	}
	return nil
}

func isFinite(frame []float32) bool {
	return !slices.ContainsFunc(frame, func(v float32) bool { return v-v != 0 })
}

// forWhole returns c with the bandwidth's rule applied to all that the sets were drawn from.
func forWhole(c parzen.Config, sets ...*pointSet) parzen.Config {
	for _, s := range sets {
		c.Complex = c.Complex || s.iq
		c.Population += s.read - s.skipped
	}
	c.Population /= int64(len(sets))
	return c
}

// whole reports whether the set has every finite frame, in order.
func (s *pointSet) whole() bool { return int64(s.Len()) == s.read-s.skipped }

// readPoints reads the one input that args name. It first starts plot, unless that is
// nil. Every frame also goes to the copies.
func (f *inputFlags) readPoints(cmd *cobra.Command, args []string, plot *plotFlag, copies ...stream.Sink) (*pointSet, error) {
	f.anyTimes = true
	in, err := f.open(cmd, args)
	if err != nil {
		return nil, err
	}
	defer in.close()
	if err := plot.start(in); err != nil {
		return nil, err
	}
	return in.readPoints(maxPointValues, copies...)
}

// readReference reads a recording that is compared with the input. It heeds the
// flags that say how to read a file, and none of those for a live source.
func (f *inputFlags) readReference(cmd *cobra.Command, path string, room int) (*pointSet, error) {
	in, err := f.openFile(cmd, path)
	if err != nil {
		return nil, err
	}
	defer in.close()
	if err := f.narrow(in); err != nil {
		return nil, err
	}
	return in.readPoints(room)
}

// readPoints keeps at most room values.
func (in *input) readPoints(room int, copies ...stream.Sink) (*pointSet, error) {
	dim := in.Format().FrameLen()
	if dim > parzen.MaxDim {
		return nil, usagef("%s has %d values a sample, and %s takes up to %d; choose some with --channel", in.name, dim, in.cmd.Name(), parzen.MaxDim)
	}
	s := &pointSet{name: in.name, columns: coordinateNames(in), iq: in.Format().Complex, most: int64(max(room/dim, 1)), random: rand.New(rand.NewPCG(1, 2))}
	s.Points = parzen.Points{Dim: dim, Values: make([]float64, 0, min(max(in.frames, 0), s.most)*int64(dim))}
	frames, err := in.copyTo(stream.SinkFunc(func(src []float32) error {
		for _, sink := range copies {
			if err := sink.Write(src); err != nil {
				return err
			}
		}
		return s.Write(src)
	}))
	switch {
	case err != nil:
		return nil, err
	case frames == 0:
		return nil, fmt.Errorf("%s holds no samples", in.name)
	case s.Len() == 0:
		return nil, fmt.Errorf("%s: every sample holds NaN or an infinity; check --format and --channel", in.name)
	}
	warnOfSkipped(in, s.skipped)
	if !s.whole() {
		warnf(in.cmd, "%s: the figures come from %s, drawn at random from all %s", in.name, count(s.Len(), "sample"), count(s.read, "sample"))
	}
	s.lost = lostBy(in)
	return s, nil
}

func warnOfSkipped(in *input, n int64) {
	if n > 0 {
		warnf(in.cmd, "%s: left out %s with NaN or an infinity", in.name, count(n, "sample"))
	}
}

func lostBy(in *input) int64 {
	if live, ok := in.live(); ok {
		return live.Stats().Lost
	}
	return 0
}

// coordinateNames returns x; or x and y; or x1, x2 and so on.
func coordinateNames(in *input) []string {
	dim := in.Format().FrameLen()
	if dim <= 2 {
		return []string{"x", "y"}[:dim:dim]
	}
	names := make([]string, dim)
	for k := range names {
		names[k] = "x" + strconv.Itoa(k+1)
	}
	return names
}

// compute runs library work on the set, and puts the set's name in its error.
func (s *pointSet) compute(cmd *cobra.Command, work func() error) error {
	return interruptibly(cmd, func() error {
		if err := work(); err != nil {
			return fmt.Errorf("%s: %s", s.name, oneLine(err))
		}
		return nil
	})
}

// pointSummary is the start of the JSON of the commands that work on points.
type pointSummary struct {
	Samples    int64     `json:"samples"` // that were used
	Read       int64     `json:"read"`
	Skipped    int64     `json:"skipped"`
	Lost       int64     `json:"lost"`
	Dimensions int       `json:"dimensions"`
	Bandwidth  float64   `json:"bandwidth"`  // the geometric mean, if they differ
	Bandwidths []float64 `json:"bandwidths"` // by coordinate
}

func summarisePoints(bandwidths []float64, sets ...*pointSet) pointSummary {
	s := pointSummary{Dimensions: len(bandwidths), Bandwidth: bandwidths[0], Bandwidths: bandwidths}
	for _, h := range bandwidths {
		s.Bandwidth *= math.Pow(h/bandwidths[0], 1/float64(len(bandwidths)))
	}
	for _, set := range sets {
		s.Samples += int64(set.Len())
		s.Read += set.read
		s.Skipped += set.skipped
		s.Lost += set.lost
	}
	return s
}

// basis returns words such as "272 samples in 2 dimensions, bandwidth 0.3".
func (s pointSummary) basis() string {
	words, h := count(s.Samples, "sample"), s.Bandwidths
	if s.Dimensions > 1 {
		words += " in " + count(s.Dimensions, "dimension")
	}
	if slices.Min(h) == slices.Max(h) {
		h = h[:1]
	}
	return words + ", bandwidth " + joinNumbers(h)
}

func joinNumbers(x []float64) string {
	words := make([]string, len(x))
	for i, v := range x {
		words[i] = strconv.FormatFloat(v, 'g', 6, 64)
	}
	return strings.Join(words, ", ")
}

// parseNumbers reads a list such as 0.3,5.
func parseNumbers(text string) (x []float64, err error) {
	for field := range strings.SplitSeq(text, ",") {
		v, err := parseQuantity(field)
		if err != nil {
			return nil, err
		}
		x = append(x, v)
	}
	return x, nil
}

// addParzenFlags adds --bandwidth and, if the command takes any window, --kernel.
func addParzenFlags(cmd *cobra.Command, anyWindow bool) *parzen.Config {
	c := new(parzen.Config)
	cmd.Flags().Var((*bandwidthValue)(c), "bandwidth", "the window's standard deviation, one for each coordinate as in 0.3,5, or a rule: "+strings.Join(bandwidthRules, ", "))
	completeWith(cmd, "bandwidth", bandwidthRules...)
	if anyWindow {
		cmd.Flags().Var((*shapeValue)(&c.Shape), "kernel", "the window: "+strings.Join(windowShapes, ", "))
		completeWith(cmd, "kernel", windowShapes...)
	}
	return c
}

var (
	bandwidthRules = []string{"auto", "normal", "jenssen", "silverman", "cv"}
	windowShapes   = []string{"gaussian", "triangle", "epanechnikov", "biweight", "triweight"}
)

// A bandwidthValue is a flag value for bandwidths or the name of a rule.
type bandwidthValue parzen.Config

func (v *bandwidthValue) Type() string { return "width" }

func (v *bandwidthValue) String() string {
	if len(v.Bandwidth) > 0 {
		return joinNumbers(v.Bandwidth)
	}
	return v.Rule.String()
}

func (v *bandwidthValue) Set(text string) (err error) {
	v.Bandwidth = nil
	if v.Rule, err = parzen.ParseRule(text); err == nil {
		return nil
	}
	if v.Bandwidth, err = parseNumbers(text); err != nil || slices.Min(v.Bandwidth) <= 0 {
		return errors.New("must be above 0, with a decimal point, or one of " + strings.Join(bandwidthRules, ", "))
	}
	return nil
}

// A shapeValue is a flag value for a window.
type shapeValue parzen.Shape

func (v *shapeValue) Type() string { return "name" }

func (v *shapeValue) String() string { return parzen.Shape(*v).String() }

func (v *shapeValue) Set(text string) error {
	shape, err := parzen.ParseShape(text)
	if err != nil {
		return errors.New("must be one of " + strings.Join(windowShapes, ", "))
	}
	*v = shapeValue(shape)
	return nil
}

// interruptibly runs work that cannot heed a signal itself. On one it returns at
// once, and leaves the work to end with the process. A signal that came earlier
// has only ended a live input, and is ignored.
func interruptibly(cmd *cobra.Command, work func() error) error {
	ctx, done := cmd.Context(), make(chan error, 1)
	if ctx.Err() != nil {
		return work()
	}
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
