package equalizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// What a saved filter says that it is. A reader ignores keys that it does not
// know, so the version changes only with the meaning of those that it does.
const (
	filterFormat  = "deconv-filter"
	filterVersion = 1
	// largestFile is several times the size of a filter with the most taps.
	largestFile = 1 << 20
)

// filterFile is a saved filter. The pointers tell a missing value from 0.
type filterFile struct {
	Format           string     `json:"format"`
	Version          int        `json:"version"`
	Rate             float64    `json:"rate"`
	SamplesPerSymbol float64    `json:"samples_per_symbol,omitempty"`
	Timing           []float64  `json:"timing,omitempty"`
	Decimation       int        `json:"decimation"`
	Locked           bool       `json:"locked"`
	Delay            *int       `json:"delay"`
	Lag              *int       `json:"lag"`
	Gain             float64    `json:"gain"`
	Offset           *float64   `json:"offset"`
	OffsetImag       float64    `json:"offset_imag,omitempty"`
	Taps             []*float32 `json:"taps"`
	TapsImag         []*float32 `json:"taps_imag,omitempty"`
}

// Save writes f as JSON, which every later release can load.
func (f *Filter) Save(w io.Writer) error {
	if err := f.check(); err != nil {
		return fmt.Errorf("equalizer: the filter %w", err)
	}
	file := filterFile{
		Format: filterFormat, Version: filterVersion, Rate: f.Rate, SamplesPerSymbol: f.SamplesPerSymbol, Timing: f.Timing,
		Decimation: f.Decimation, Locked: f.Locked, Delay: &f.Delay, Lag: &f.Lag,
		Gain: f.Gain, Offset: new(real(f.Offset)), OffsetImag: imag(f.Offset),
	}
	for _, tap := range f.Taps {
		file.Taps = append(file.Taps, new(real(tap)))
		if f.Complex {
			file.TapsImag = append(file.TapsImag, new(imag(tap)))
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(file)
}

// LoadFilter reads what [Filter.Save] wrote.
func LoadFilter(r io.Reader) (*Filter, error) {
	text, err := io.ReadAll(io.LimitReader(r, largestFile+1))
	if err != nil {
		return nil, err
	}
	f, err := parseFilter(bytes.TrimPrefix(text, []byte("\uFEFF"))) // which Windows editors add
	if err != nil {
		return nil, fmt.Errorf("equalizer: the saved filter %w", err)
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
		return nil, fmt.Errorf("is of version %d, and this release reads up to %d; use a newer one", file.Version, filterVersion)
	case err != nil:
		return nil, fmt.Errorf("is damaged, or is not UTF-8 JSON: %w", err)
	case file.Format != filterFormat || file.Version < 1:
		return nil, fmt.Errorf("does not say that it is one, with format %q and a version", filterFormat)
	case file.Lag == nil || file.Delay == nil || file.Offset == nil:
		return nil, errors.New("lacks its lag, delay or offset")
	case file.TapsImag != nil && len(file.TapsImag) != len(file.Taps):
		return nil, fmt.Errorf("has %d real parts and %d imaginary ones", len(file.Taps), len(file.TapsImag))
	}

	f := &Filter{
		Complex: file.TapsImag != nil, Lag: *file.Lag, Gain: file.Gain, Offset: complex(*file.Offset, file.OffsetImag),
		Decimation: file.Decimation, Delay: *file.Delay, Locked: file.Locked,
		Rate: file.Rate, SamplesPerSymbol: file.SamplesPerSymbol, Timing: file.Timing,
	}
	for k, re := range file.Taps {
		im := new(float32)
		if f.Complex {
			im = file.TapsImag[k]
		}
		if re == nil || im == nil {
			return nil, fmt.Errorf("has no value for tap %d", k)
		}
		f.Taps = append(f.Taps, complex(*re, *im))
	}
	return f, f.check()
}
