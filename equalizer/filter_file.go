package equalizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/deconv/deconv/constellation"
)

// What a saved filter says that it is. A reader ignores keys that it does not
// know, so a key that changes the output needs a new version.
const (
	filterFormat  = "deconv-filter"
	filterVersion = 2
	// largestFile is several times the size of a filter with the most taps.
	largestFile = 1 << 20
)

// filterFile is a saved filter. The first path and the first input's level stand
// at its top. The pointers tell a missing value from 0.
type filterFile struct {
	Format           string    `json:"format"`
	Version          float64   `json:"version"` // which some programs write as 1.0
	Rate             float64   `json:"rate"`
	SamplesPerSymbol float64   `json:"samples_per_symbol,omitempty"`
	Timing           []float64 `json:"timing,omitempty"`
	Decimation       int       `json:"decimation"`
	Locked           bool      `json:"locked"`
	Delay            *int      `json:"delay"`
	Lag              *int      `json:"lag"`
	levelFile
	tapsFile
	additions
}

// additions holds the keys of version 2.
type additions struct {
	Tuning   Tuning        `json:"tuning,omitzero"`
	Levels   []levelFile   `json:"levels,omitempty"`
	Paths    []pathFile    `json:"paths,omitempty"`
	Feedback *feedbackFile `json:"feedback,omitempty"`
}

type levelFile struct {
	Gain       float64  `json:"gain"`
	Offset     *float64 `json:"offset"`
	OffsetImag float64  `json:"offset_imag,omitempty"`
}

type tapsFile struct {
	Taps     []*float32 `json:"taps"`
	TapsImag []*float32 `json:"taps_imag,omitempty"`
}

type pathFile struct {
	Input     *int `json:"input"`
	Output    *int `json:"output"`
	Conjugate bool `json:"conjugate,omitempty"`
	Lag       *int `json:"lag"`
	tapsFile
}

type feedbackFile struct {
	Alphabet  constellation.Alphabet `json:"alphabet"`
	Frequency float64                `json:"frequency,omitempty"`
	tapsFile
	Forward []pathFile `json:"forward"`
}

// Save writes f as JSON, which every later release can load.
func (f *Filter) Save(w io.Writer) error {
	if err := f.check(); err != nil {
		return refuse("the filter %w", err)
	}
	first := f.Paths[0]
	file := filterFile{
		Format: filterFormat, Version: filterVersion, Rate: f.Rate, SamplesPerSymbol: f.SamplesPerSymbol, Timing: f.Timing,
		Decimation: f.Decimation, Locked: f.Locked, Delay: &f.Delay, Lag: &first.Lag,
		levelFile: saveLevel(f.Levels[0]), tapsFile: f.saveTaps(first.Taps),
		additions: additions{Tuning: f.Tuning, Paths: f.savePaths(f.Paths[1:])},
	}
	for _, l := range f.Levels[1:] {
		file.Levels = append(file.Levels, saveLevel(l))
	}
	if b := f.Feedback; b != nil {
		file.Feedback = &feedbackFile{b.Alphabet, b.Frequency, f.saveTaps(b.Taps), f.savePaths(b.Forward)}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(file)
}

func saveLevel(l Level) levelFile { return levelFile{l.Gain, new(real(l.Offset)), imag(l.Offset)} }

func (f *Filter) saveTaps(taps []complex64) (file tapsFile) {
	for _, tap := range taps {
		file.Taps = append(file.Taps, new(real(tap)))
		if f.Complex {
			file.TapsImag = append(file.TapsImag, new(imag(tap)))
		}
	}
	return file
}

func (f *Filter) savePaths(paths []Path) (files []pathFile) {
	for _, p := range paths {
		files = append(files, pathFile{&p.Input, &p.Output, p.Conjugate, &p.Lag, f.saveTaps(p.Taps)})
	}
	return files
}

// LoadFilter reads what [Filter.Save] wrote.
func LoadFilter(r io.Reader) (*Filter, error) {
	text, err := io.ReadAll(io.LimitReader(r, largestFile+1))
	if err != nil {
		return nil, err
	}
	f, err := parseFilter(bytes.TrimPrefix(text, []byte("\uFEFF"))) // which Windows editors add
	if err != nil {
		return nil, refuse("the saved filter %w", err)
	}
	return f, nil
}

func parseFilter(text []byte) (*Filter, error) {
	if len(text) >= largestFile {
		return nil, errors.New("is too large to be one")
	}
	var file filterFile
	err := json.Unmarshal(text, &file)
	switch {
	case file.Format == filterFormat && file.Version > filterVersion:
		return nil, fmt.Errorf("is of version %g, and this release reads up to %d; use a newer one", file.Version, filterVersion)
	case err != nil:
		return nil, fmt.Errorf("is damaged, or is not UTF-8 JSON: %w", err)
	case file.Format != filterFormat || file.Version != 1 && file.Version != filterVersion:
		return nil, fmt.Errorf("does not say that it is one, with format %q and a version", filterFormat)
	case file.Version == 1: // whose keys are all that it means
		file.additions = additions{}
	}

	p := filterParser{complex: file.TapsImag != nil}
	first := Path{Lag: p.number(file.Lag), Taps: p.taps(file.tapsFile)}
	f := &Filter{
		Paths: append([]Path{first}, p.paths(file.Paths)...), Levels: []Level{p.level(file.levelFile)},
		Complex: p.complex, Decimation: file.Decimation, Delay: p.number(file.Delay), Locked: file.Locked,
		Rate: file.Rate, SamplesPerSymbol: file.SamplesPerSymbol, Timing: file.Timing, Tuning: file.Tuning,
	}
	for _, l := range file.Levels {
		f.Levels = append(f.Levels, p.level(l))
	}
	if b := file.Feedback; b != nil {
		f.Feedback = &Feedback{Forward: p.paths(b.Forward), Taps: p.taps(b.tapsFile), Alphabet: b.Alphabet, Frequency: b.Frequency}
	}
	if p.err != nil {
		return nil, p.err
	}
	return f, f.check()
}

// A filterParser converts the parts of a file, and remembers what was missing.
type filterParser struct {
	complex bool
	err     error
}

var errIncomplete = errors.New("lacks its lag, delay or offset, or the ends of a path")

func (p *filterParser) number(n *int) int {
	if n == nil {
		p.err = errIncomplete
		return 0
	}
	return *n
}

func (p *filterParser) level(file levelFile) Level {
	if file.Offset == nil {
		p.err = errIncomplete
		return Level{}
	}
	return Level{file.Gain, complex(*file.Offset, file.OffsetImag)}
}

func (p *filterParser) taps(file tapsFile) (taps []complex64) {
	if (p.complex || file.TapsImag != nil) && len(file.TapsImag) != len(file.Taps) {
		p.err = fmt.Errorf("has %d real parts and %d imaginary ones", len(file.Taps), len(file.TapsImag))
		return nil
	}
	for k, re := range file.Taps {
		im := new(float32)
		if file.TapsImag != nil {
			im = file.TapsImag[k]
		}
		if re == nil || im == nil {
			p.err = fmt.Errorf("has no value for tap %d", k)
			return nil
		}
		taps = append(taps, complex(*re, *im))
	}
	return taps
}

func (p *filterParser) paths(files []pathFile) (paths []Path) {
	for _, file := range files {
		paths = append(paths, Path{p.number(file.Input), p.number(file.Output), file.Conjugate, p.number(file.Lag), p.taps(file.tapsFile)})
	}
	return paths
}
