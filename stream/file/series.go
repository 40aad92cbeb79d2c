package file

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deconv/deconv/stream"
)

// A SeriesConfig says how to split a recording. Its files are always written in
// place, and never replace another.
type SeriesConfig struct {
	WriterConfig
	// Frames is the length of every file but the last.
	Frames int64
	// Restamp dates each file's segment by the host's clock, for frames that are
	// being sampled now. Otherwise the date is counted on from Segments.
	Restamp bool
}

// A Series is a live recording in files of one length, with no frame lost between
// them. For "capture.wav" they are named like "capture-20261226T093000Z-000001.wav":
// the time in UTC at which each was begun, and a count.
//
// It allocates only to begin a file. The one before is meanwhile synced and closed
// on another goroutine, as that can take seconds on an SD card.
type Series struct {
	config    SeriesConfig
	format    stream.Format
	stem, ext string

	present  *Writer
	count    int
	closing  chan error // of the file before; nil if that has been seen
	passed   int64      // frames before the present file, lost ones too
	lost     int64      // within the present file, or after its end
	frames   int64      // in the files before it,
	clipped  int64      // and values
	warnings warnings
	err      error
}

// CreateSeries starts the first file. End it with [Series.Close] or [Series.Abort].
func CreateSeries(path string, format stream.Format, cfg SeriesConfig) (*Series, error) {
	if cfg.Frames < 1 {
		return nil, fail(path, errors.New("each file of a series must hold a frame"))
	}
	cfg.InPlace, cfg.NoOverwrite = true, true
	cfg.Metadata = cfg.Metadata.WithoutAnnotations()
	ext := filepath.Ext(path)
	s := &Series{config: cfg, format: format, stem: strings.TrimSuffix(path, ext), ext: ext}
	var err error
	if s.present, err = s.create(); err != nil {
		return nil, err
	}
	return s, nil
}

// Pattern returns the files' names as a shell would match them.
func (s *Series) Pattern() string { return s.stem + "-*" + s.ext }

func (s *Series) create() (*Writer, error) {
	now, cfg := time.Now(), s.config.WriterConfig
	cfg.Segments = segmentsFrom(cfg.Segments, s.passed, s.format.Rate)
	if s.config.Restamp && s.passed > 0 && len(cfg.Segments) > 0 {
		cfg.Segments[0].Time = now.Truncate(time.Millisecond)
	}
	if s.count > 0 { // A quiet file is no reason to end a long recording.
		cfg.Level = FixedLevel
	}
	for { // A board with no clock may come to the same time twice.
		s.count++
		w, err := Create(fmt.Sprintf("%s-%s-%06d%s", s.stem, now.UTC().Format(stampLayout), s.count, s.ext), s.format, cfg)
		if !errors.Is(err, fs.ErrExist) {
			return w, err
		}
	}
}

// segmentsFrom returns the segments of what follows a frame.
func segmentsFrom(all []Segment, frame int64, rate float64) []Segment {
	for len(all) > 1 && all[1].Start <= frame {
		all = all[1:]
	}
	all = slices.Clone(all)
	for i := range all {
		s := &all[i]
		s.Start -= frame
		if s.Start >= 0 {
			continue
		}
		if rate == 0 {
			s.Time = time.Time{}
		} else if !s.Time.IsZero() {
			s.Time = s.Time.Add(time.Duration(float64(-s.Start) / rate * float64(time.Second)))
		}
		s.Start, s.Lost = 0, 0
	}
	return all
}

// Write implements [stream.Sink]. After one failure, every Write fails.
func (s *Series) Write(src []float32) error {
	for frameLen := int64(s.format.FrameLen()); len(src) > 0 && s.err == nil; {
		if s.present.Frames() == s.config.Frames && !s.present.closed {
			s.err = s.next()
			continue
		}
		n := int64(len(src))
		if room := s.config.Frames - s.present.Frames(); n/frameLen > room && !s.present.closed {
			n = room * frameLen
		}
		s.err, src = s.present.Write(src[:n]), src[n:]
	}
	return s.err
}

// next begins another file.
func (s *Series) next() error {
	if err := s.wait(); err != nil {
		return err
	}
	s.passed, s.lost = s.passed+s.present.Frames()+s.lost, 0
	next, err := s.create()
	if err != nil {
		return err
	}
	full, closing := s.present, make(chan error, 1)
	s.frames, s.clipped, s.warnings = s.Frames(), s.Clipped(), s.Warnings()
	s.present, s.closing = next, closing
	full.Level = FixedLevel
	go func() { closing <- full.Close() }()
	return nil
}

// wait returns when the file before is closed.
func (s *Series) wait() (err error) {
	if s.closing != nil {
		err, s.closing = <-s.closing, nil
	}
	return err
}

// Gap implements [stream.GapSink]. A gap between two files shows in the date of the second.
func (s *Series) Gap(lost int64) {
	s.lost += max(lost, 0)
	s.present.Gap(lost)
}

// MarksGaps is [Writer.MarksGaps].
func (s *Series) MarksGaps() bool { return s.present.MarksGaps() }

// Frames returns the number of frames in all the files.
func (s *Series) Frames() int64 { return s.frames + s.present.Frames() }

// Clipped returns the number of values that integer PCM could not hold.
func (s *Series) Clipped() int64 { return s.clipped + s.present.Clipped() }

// Warnings returns those of the first file that had any.
func (s *Series) Warnings() []string {
	if s.warnings != nil {
		return slices.Clone(s.warnings)
	}
	return s.present.Warnings()
}

// Close finishes the last file, and returns the first failure of any.
func (s *Series) Close() error {
	s.err = cmp.Or(s.err, s.wait(), s.present.Close())
	return s.err
}

// Abort is [Writer.Abort] for the last file. The others are kept.
func (s *Series) Abort() {
	_ = s.wait() // The caller already has the failure that matters.
	s.present.Abort()
}
