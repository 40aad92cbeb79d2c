package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// addRunSpare keeps a copy of what a pipe or a converter gives to an offline run. Such a
// run writes nothing until its end, so a kill or a failure would lose the samples.
// The copy is removed once the results are in place.
func addRunSpare(cmd *cobra.Command) runFeature {
	var spare *spareCopy
	return runFeature{
		open: func(r *run) error {
			if in := r.in; r.config.Offline && (in.piped || in.sampled) && in.records == nil {
				spare = newSpareCopy(in)
				in.Source = spare
			}
			return nil
		},
		close: func() {
			if spare != nil {
				spare.close(cmd)
			}
		},
	}
}

// A spareCopy is a source that records what is read from it. If it cannot, the run goes on without.
type spareCopy struct {
	stream.Source
	results *results
	path    string
	writer  *file.Writer // nil if the file could not be made
}

func newSpareCopy(in *input) *spareCopy {
	stem := filepath.Join(os.TempDir(), "deconv")
	if path, ok := in.results.firstFile(); ok {
		stem = strings.TrimSuffix(path, filepath.Ext(path))
	}
	c := &spareCopy{Source: in.Source, results: &in.results}
	c.path = fmt.Sprintf("%s-input-%s-%d.sigmf-meta", stem, time.Now().UTC().Format("20060102T150405Z"), os.Getpid())
	var err error
	if c.writer, err = file.Create(c.path, in.Format(), file.WriterConfig{InPlace: true, NoOverwrite: true}); err != nil {
		warnf(in.cmd, "the input has no copy until the run ends: %s", oneLine(err))
	}
	return c
}

// Gap implements [stream.GapSource].
func (c *spareCopy) Gap() int64 { return stream.GapOf(c.Source) }

func (c *spareCopy) Read(dst []float32) (int, error) {
	n, err := c.Source.Read(dst)
	if n > 0 && c.writer != nil {
		stream.MarkGap(c.writer, c.Gap())
		_ = c.writer.Write(dst[:n]) // After a failure the copy keeps what it has.
	}
	return n, err
}

// close removes the copy if the results are in place, and otherwise says where it is.
func (c *spareCopy) close(cmd *cobra.Command) {
	if c.writer == nil {
		return
	}
	c.writer.Abort()
	if !c.results.committed && c.writer.Frames() > 0 {
		warnf(cmd, "%s holds the %s that had been read", c.path, count(c.writer.Frames(), "sample"))
		return
	}
	for _, path := range file.Paths(c.path, "sigmf") {
		_ = os.Remove(path) // A copy that stays does no harm.
	}
}
