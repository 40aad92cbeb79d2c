package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// addRunReference adds --reference.
func addRunReference(cmd *cobra.Command) runFeature {
	var name string
	defer flagGroup(cmd, filterGroup)()
	cmd.Flags().StringVar(&name, "reference", "", "train on a known pattern: a `file` with one period of its symbols, or prbs7, prbs9, prbs11, prbs15, prbs23 or prbs31")
	return runFeature{
		configure: func(r *run) (err error) {
			if cmd.Flags().Changed("reference") {
				r.config.Equalizer.Reference, err = loadReference(r, name)
			}
			return err
		},
		open: func(r *run) error {
			if name != "" {
				r.in.results.spare(name, "the reference")
			}
			return nil
		},
		summarize: summarizeReference,
	}
}

// loadReference returns the sequence of a name, or else the pattern in the file of that name.
func loadReference(r *run, name string) (*equalizer.Reference, error) {
	sequence, notPRBS := constellation.ParsePRBS(name)
	switch _, err := os.Stat(name); {
	case notPRBS == nil:
		return equalizer.PRBS(sequence)
	case name == "" || name == "-":
		return nil, usagef("--reference needs the name of a file or of a PRBS")
	case errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(strings.ToLower(name), "prbs") && !strings.Contains(name, "."):
		return nil, usageError{notPRBS}
	}
	period, err := readPattern(r.cmd, name)
	if err != nil {
		return nil, fmt.Errorf("--reference: %w", err)
	}
	if a := r.config.Modulation; a != constellation.None && (!a.Real() || holdsLabels(name)) {
		if period, err = labelledPoints(period, a); err != nil {
			return nil, fmt.Errorf("--reference: %s: %w", name, err)
		}
	}
	reference, err := equalizer.NewReference(period)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", name, oneLine(err))
	}
	return reference, nil
}

// holdsLabels reports whether a file has a label in each byte, as --decisions writes them.
func holdsLabels(path string) bool { return strings.EqualFold(filepath.Ext(path), ".u8") }

// readPattern reads a recording of one channel, a table of one row or of I and Q, bytes, or a string of digits.
func readPattern(cmd *cobra.Command, path string) ([]complex64, error) {
	const largestText = 4 * equalizer.MaxPeriod
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= largestText {
		content, err := os.ReadFile(path)
		if !holdsLabels(path) {
			content = digitString(content)
		}
		if err != nil || content != nil {
			return realPattern(content), err
		}
	}
	in, err := file.Open(path, file.ReaderConfig{})
	if err != nil {
		return nil, err
	}
	defer in.Close() //nolint:errcheck // It was only read.
	var values []float32
	format, tooLong := in.Format(), fmt.Errorf("%s has over %s; give one period", path, count(equalizer.MaxPeriod, "symbol"))
	frames, err := stream.Copy(cmd.Context(), stream.SinkFunc(func(block []float32) error {
		values = append(values, block...)
		if len(values) > 2*equalizer.MaxPeriod {
			return tooLong
		}
		return nil
	}), in)
	for _, warning := range in.Warnings() {
		warnf(cmd, "%s: %s", path, warning)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case frames > 1 && format.FrameLen() > 2:
		return nil, fmt.Errorf("%s has %d channels; a pattern has one, or I and Q as two", path, format.Channels)
	case format.Complex || frames > 1 && format.Channels == 2:
		return vec.Samples[complex64](values), nil
	}
	return realPattern(values), nil
}

func realPattern[T uint8 | float32](values []T) []complex64 {
	period := make([]complex64, len(values))
	for n, v := range values {
		period[n] = complex(float32(v), 0)
	}
	return period
}

// digitString returns the symbols of a text such as "0110 1000", which has a digit for
// each, or nil. Its groups must be too long to be taken for numbers.
func digitString(text []byte) []uint8 {
	const leastBits, leastDigits = 4, 16
	groups := bytes.Fields(bytes.TrimPrefix(text, []byte("\uFEFF")))
	digits := bytes.Join(groups, nil)
	if len(digits) == 0 || slices.Min(digits) < '0' || slices.Max(digits) > '9' {
		return nil
	}
	if first := len(groups[0]); len(groups) > 1 && first < leastDigits && (first < leastBits || slices.Max(digits) > '1') {
		return nil
	}
	for i := range digits {
		digits[i] -= '0'
	}
	return digits
}

// labelledPoints takes a real pattern for the labels of an alphabet. An I/Q one is returned as it is.
func labelledPoints(pattern []complex64, a constellation.Alphabet) ([]complex64, error) {
	if slices.ContainsFunc(pattern, func(z complex64) bool { return imag(z) != 0 }) {
		return pattern, nil
	}
	for n, z := range pattern {
		label := float64(real(z))
		if label != math.Trunc(label) || label < 0 || int(label) >= len(a.Points()) {
			return nil, fmt.Errorf("%g is no label of %v; give labels from 0 to %d, or I and Q", label, a, len(a.Points())-1)
		}
		pattern[n] = a.Points()[int(label)]
	}
	return pattern, nil
}

// referenceSummary is the part of the summary for --reference.
type referenceSummary struct {
	Found           bool     `json:"found"`
	Mirrored        bool     `json:"mirrored"` // I and Q are swapped
	Symbols         int64    `json:"symbols"`
	Errors          int64    `json:"errors"`
	SymbolErrorRate *float64 `json:"symbol_error_rate"` // null if no symbols were compared
}

func summarizeReference(_ *run, s *runSummary) {
	if !s.status.HasReference {
		return
	}
	tally := s.status.Reference
	if snr, ok := s.status.ReferenceSNR(); ok && s.SNR == nil {
		s.SNR, s.EVM = &snr, new(constellation.Quality{SNR: snr}.EVM())
	}
	s.Reference = &referenceSummary{Found: s.status.LockedOutputs > 0 || s.status.Equalizer == equalizer.Locked, Symbols: tally.Symbols, Errors: tally.Errors}
	s.Reference.Mirrored = s.status.Mirrored
	if tally.Symbols == 0 {
		return
	}
	s.Reference.SymbolErrorRate = new(float64(tally.Errors) / float64(tally.Symbols))
	rate := ""
	if tally.Errors > 0 {
		rate = fmt.Sprintf(": a symbol error rate of %.2g", *s.Reference.SymbolErrorRate)
	}
	s.notef("Against the reference: %s in %s%s.", count(tally.Errors, "error"), count(tally.Symbols, "symbol"), rate)
}
