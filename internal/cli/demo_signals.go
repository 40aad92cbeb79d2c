package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

const (
	demoRate    = 48000
	demoSamples = 3 * demoRate
	demoSNR     = 35   // dB
	demoLevel   = 0.25 // RMS, which keeps the peaks within a WAV file's full scale
)

// A demoSignal is a known source, and what a channel made of it.
type demoSignal struct {
	name     string
	format   stream.Format
	files    []string // the demo runs on the first
	received []float32
	// residual is the error in the second half of x against the source, in dB.
	residual func(x []float32) float64
}

func newDemoSignals() (pam, qam *demoSignal) {
	return newDemoSignal[float32]("4-PAM", synth.PAM(4), synth.Mixed, "capture.wav", "capture.f32"),
		newDemoSignal[complex64]("16-QAM", synth.QAM(16), synth.Multipath, "iq.cf32")
}

func newDemoSignal[T vec.Sample](name string, source synth.Source, channel synth.Channel, files ...string) *demoSignal {
	sent, received := synth.Make[T](synth.Scene{Source: source, Channel: channel, SNR: demoSNR, Seed: 1}, demoSamples)
	for i := range received {
		received[i] *= demoLevel
	}
	return &demoSignal{
		name: name, format: stream.Format{Rate: demoRate, Channels: 1, Complex: vec.Width[T]() == 2}, files: files,
		received: vec.Floats(received),
		residual: func(x []float32) float64 {
			const reach = 128 // samples of delay, well above the filter's
			return synth.Score(sent, vec.Samples[T](x), demoSamples/2, demoSamples-reach, reach).Residual
		},
	}
}

// The demo's shared band.
const (
	demoBurstRate = 1e6
	demoBurstFile = "bursts.cu8"
)

// newDemoBand returns a fifth of a second of a shared band, for "deconv scan".
func newDemoBand() *demoSignal {
	const level = 0.02 // of the noise, at which the strongest sum of packets stays within full scale
	capture := synth.SharedBand(1)
	vec.Scale(capture, level)
	return &demoSignal{
		format:   stream.Format{Rate: demoBurstRate, Channels: 1, Complex: true},
		files:    []string{demoBurstFile},
		received: vec.Floats(capture),
	}
}

// write puts the signal's files in a folder.
func (s *demoSignal) write(dir string) error {
	for _, name := range s.files {
		if err := writeFrames(filepath.Join(dir, name), s.format, s.received); err != nil {
			return err
		}
	}
	return nil
}

// keepFiles copies files from one folder to another, which it makes if need be.
// It copies none if that would replace a file that holds something else.
func keepFiles(rs results, to, from string, names []string) (paths []string, err error) {
	missing := map[string][]byte{}
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return nil, err
		}
		path := filepath.Join(to, name)
		paths = append(paths, path)
		switch same, err := holds(path, data); {
		case errors.Is(err, fs.ErrNotExist):
			missing[path] = data
		case err != nil:
			return nil, err
		case !same:
			return nil, fmt.Errorf("%s exists and is not the demo's; move it, or give --keep another folder", path)
		}
	}
	if err := os.MkdirAll(to, 0o777); err != nil {
		return nil, err
	}
	defer rs.abandon()
	for path, data := range missing {
		kept, err := rs.file("keep", path)
		if err == nil {
			err = kept.fill(func(w io.Writer) error { _, err := w.Write(data); return err })
		}
		if err != nil {
			return nil, err
		}
	}
	return paths, rs.commit()
}

// holds reports whether the file at path holds exactly data.
func holds(path string, data []byte) (bool, error) {
	if info, err := os.Stat(path); err != nil || info.Size() != int64(len(data)) {
		return false, err
	}
	old, err := os.ReadFile(path)
	return bytes.Equal(old, data), err
}

// readValues returns the first n values of a recording.
func readValues(path string, n int) ([]float32, error) {
	r, err := file.Open(path, file.ReaderConfig{})
	if err != nil {
		return nil, err
	}
	defer r.Close() //nolint:errcheck // It was only read.
	values := make([]float32, n)
	for rest := values; len(rest) > 0; {
		m, err := r.Read(rest)
		rest = rest[m:]
		if err != nil && (len(rest) > 0 || !errors.Is(err, io.EOF)) {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return values, nil
}
