package cli

import (
	"encoding/csv"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/pipeline"
	"github.com/deconv/deconv/stream"
)

// startRunSpectrum parses flags, opens a recording and starts its spectra.
func startRunSpectrum(t *testing.T, recording string, sps float64, flags ...string) (*runSpectrum, error) {
	t.Helper()
	cmd := &cobra.Command{}
	cmd.SetContext(t.Context())
	cmd.SetErr(io.Discard)
	inFlags, outFlags, f := addInputFlags(cmd, oneChannel), addOutputFlags(cmd, 0), addRunSpectrumFlags(cmd)
	require.NoError(t, cmd.ParseFlags(flags))
	in, err := inFlags.open(cmd, []string{recording})
	require.NoError(t, err)
	t.Cleanup(in.close)
	if outFlags.path != "" {
		require.NoError(t, outFlags.reserve(in))
	}
	if err = f.open(in); err == nil {
		err = f.start(in.Format(), sps)
	}
	if err != nil {
		in.close()
	}
	return f, err
}

// commitRunSpectrum puts the file in place, if it can be filled.
func commitRunSpectrum(s *runSpectrum, rate, sps float64) error {
	defer s.in.close()
	if err := s.finish(rate, sps); err != nil {
		return err
	}
	return s.in.results.commit()
}

// readSpectra returns the rows of a --spectrum file, with -1 for an empty cell.
func readSpectra(t *testing.T, path string) (rows [][]float64) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	require.NoError(t, err)
	require.Equal(t, []string{"frequency", "before", "after", "ordinary_before", "ordinary_after"}, records[0])
	for _, record := range records[1:] {
		row := slices.Repeat([]float64{-1}, len(record))
		for i, cell := range record {
			if cell != "" {
				row[i], err = strconv.ParseFloat(cell, 64)
				require.NoError(t, err)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func TestRunSpectrumMatchesTheSpectrumCommand(t *testing.T) {
	before, after := cauchyTone(400, 0.1, 0.3), cauchyTone(400, 0.3, 0)
	path := filepath.Join(t.TempDir(), "s.csv")
	s, err := startRunSpectrum(t, writeF32(t, before), 1, "--spectrum", path, "--rate", "48k")
	require.NoError(t, err)
	require.NoError(t, s.Observe(pipeline.Block{Input: before[:7]}))
	require.NoError(t, s.Observe(pipeline.Block{Input: before[7:], Output: after}))
	assert.NoFileExists(t, path)
	require.NoError(t, commitRunSpectrum(s, 48000, 1))

	rows := readSpectra(t, path)
	_, first := deconv(t, "spectrum", writeF32(t, before), "--rate", "48k", "--ordinary").table()
	_, second := deconv(t, "spectrum", writeF32(t, after), "--rate", "48k", "--ordinary").table()
	require.Len(t, rows, len(first))
	for i, row := range rows {
		require.InDeltaSlice(t, []float64{first[i][0], first[i][1], second[i][1], first[i][2], second[i][2]}, row, 1e-3)
	}
}

func TestRunSpectrumAtOneSampleASymbol(t *testing.T) {
	const sps = 4.5
	before, after := iqTone(1800, -0.3), iqTone(400, 0.05*sps)
	path := filepath.Join(t.TempDir(), "s.csv")
	recording := writeRecording(t, "in.cf32", stream.Format{Channels: 1, Complex: true}, before)
	s, err := startRunSpectrum(t, recording, sps, "--spectrum", path, "--spectrum-lags", "32", "--spectrum-window", "900")
	require.NoError(t, err)
	assert.Zero(t, testing.AllocsPerRun(3, func() { err = s.Observe(pipeline.Block{Input: before, Output: after}) }))
	require.NoError(t, err)
	require.NoError(t, commitRunSpectrum(s, 1, sps))

	rows := readSpectra(t, path)
	assert.InDelta(t, -0.3, highestRow(rows, 1), 0.003)
	assert.InDelta(t, 0.05, highestRow(rows, 2), 0.001)
	assert.InDelta(t, -0.3, highestRow(rows, 3), 0.003)
	assert.InDelta(t, 0.05, highestRow(rows, 4), 0.001)
	for i, row := range rows {
		require.Equal(t, math.Abs(row[0]) > 0.5/sps+1e-9, row[2] < 0, "the output ends at half its own rate: %g", row[0])
		require.GreaterOrEqual(t, row[1], 0.0)
		require.True(t, i == 0 || row[0] > rows[i-1][0], "the frequencies rise")
	}
}

func TestRunSpectrumRefusesBeforeTheWork(t *testing.T) {
	recording, dir := writeF32(t, cauchyTone(100, 0.1, 0)), t.TempDir()
	path := filepath.Join(dir, "s.csv")
	for words, flags := range map[string][]string{
		"--spectrum-lags needs a file":    {"--spectrum-lags", "8"},
		"standard output":                 {"--spectrum", "-"},
		"is the input":                    {"--spectrum", recording},
		"is a folder":                     {"--spectrum", dir},
		"there is no folder":              {"--spectrum", filepath.Join(dir, "none", "s.csv")},
		"is named twice":                  {"--spectrum", path, "-o", dir + "/./s.csv"},
		"give --spectrum-lags 99 or less": {"--spectrum", path, "--spectrum-lags", "100"},
		"--spectrum-window as a time":     {"--spectrum", path, "--spectrum-window", "1s"},
	} {
		_, err := startRunSpectrum(t, recording, 1, flags...)
		require.ErrorContains(t, err, words)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestFailedRunSpectrumKeepsTheOldFile(t *testing.T) {
	x, dir := cauchyTone(100, 0.1, 0), t.TempDir()
	path := filepath.Join(dir, "s.csv")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	s, err := startRunSpectrum(t, writeF32(t, x), 1, "--spectrum", path)
	require.NoError(t, err)
	require.NoError(t, s.Observe(pipeline.Block{Input: x, Output: make([]float32, 100)}))
	require.ErrorContains(t, commitRunSpectrum(s, 1, 1), "the output is constant")

	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "old", string(text))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}
