package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// results opens, commits and abandons everything that a command writes. Each is
// written beside its path, so nothing is touched before all paths have been
// checked, and a command that fails leaves them as they were. What is made from a
// live input or a pipe takes its path sooner, and is kept whatever happens: see [claim].
type results struct {
	cmd     *cobra.Command
	live    bool // the input comes in its own time, or cannot be read again
	keepOld bool // the latter, and --force was not given

	taken      []takenPath
	reserved   bool // a path has been, so the command will commit
	committed  bool // every result is in place
	files      []*result
	growths    []*growth
	recordings []*output
	claims     []*claim
	failure    error // that has been put off until the results are finished
}

// A takenPath is a file that no further result may replace.
type takenPath struct {
	path string      // resolved; "" if only info is known
	info fs.FileInfo // nil if it does not exist
	what string      // for one that is read: "the input"
}

// newResults returns the results of a command that reads some files.
func newResults(cmd *cobra.Command, inputs ...fs.FileInfo) results {
	rs := results{cmd: cmd}
	for _, info := range inputs {
		rs.taken = append(rs.taken, takenPath{info: info, what: "the input"})
	}
	return rs
}

// spare keeps later results off a file that is read, which what describes.
func (rs *results) spare(path, what string) {
	info, _ := os.Stat(path)
	rs.taken = append(rs.taken, takenPath{file.Resolve(path), info, what})
}

// reserve checks that a flag's path can be written, and is neither read nor
// another result's.
func (rs *results) reserve(flag, path string) error {
	rs.reserved = true
	switch path {
	case "":
		return usagef("--%s needs the name of a file, and this one is empty", flag)
	case os.DevNull:
		return nil
	}
	mine := takenPath{path: "-"}
	if !isStdout(rs.cmd, path) {
		mine.path = file.Resolve(path)
		mine.info, _ = os.Stat(path)
	} else if stdout, ok := rs.cmd.OutOrStdout().(osFile); ok {
		mine.info, _ = stdout.Stat()
	}
	for _, other := range rs.taken {
		switch {
		case mine.path != other.path && !os.SameFile(mine.info, other.info):
		case other.what != "":
			return usagef("the output %s is %s; write to another file", path, other.what)
		default:
			return usagef("%s is named twice; give --%s a file of its own", path, flag)
		}
	}
	rs.taken = append(rs.taken, mine)
	if mine.path == "-" || isSpecial(mine.info) {
		return nil
	}
	file.RemovePartials(path) // as a killed run leaves them
	trial, err := file.CreatePending(path)
	trial.Abort()
	return err
}

// firstFile returns the first path that has been reserved for a file on disk, if there is one.
func (rs *results) firstFile() (path string, ok bool) {
	for _, t := range rs.taken {
		if t.what == "" && t.path != "-" && !isSpecial(t.info) {
			return t.path, true
		}
	}
	return "", false
}

// isSpecial reports whether a file, which may be nil, is a device or a FIFO.
func isSpecial(info fs.FileInfo) bool {
	return info != nil && !info.Mode().IsRegular() && !info.IsDir()
}

// isStdout reports whether path is "-" or another name for standard output.
func isStdout(cmd *cobra.Command, path string) bool {
	stdout, ok := cmd.OutOrStdout().(osFile)
	if !ok || !strings.HasPrefix(path, "/dev/") || path == os.DevNull {
		return path == "-"
	}
	a, errA := stdout.Stat()
	b, errB := os.Stat(path)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// recording starts a result that takes frames, at a path that has been reserved.
func (rs *results) recording(path string, format stream.Format, cfg file.WriterConfig) (out *output, err error) {
	out = &output{results: rs, name: file.Paths(path, cfg.Type)[0]}
	var w *file.Writer
	switch info, _ := os.Stat(path); {
	case isStdout(rs.cmd, path):
		out.name = "standard output"
		w, err = file.NewWriter(rs.cmd.OutOrStdout(), format, cfg)
	case info != nil && info.Mode()&fs.ModeNamedPipe != 0 && cfg.Type != "sigmf":
		if out.fifo, err = openFIFO(rs.cmd.Context(), path); err == nil {
			w, err = file.NewWriter(out.fifo, format, cfg)
		}
	default:
		w, err = file.Create(path, format, cfg)
		out.onDisk = !isSpecial(info)
		if out.onDisk {
			out.claim = rs.claim(path, cfg.Type)
		}
	}
	if err != nil {
		out.closeFIFO()
		return nil, err
	}
	out.recorder, out.writer, out.headroom = w, w, cfg.Headroom
	rs.recordings = append(rs.recordings, out)
	return out, nil
}

// commit puts every result in place, and prints their warnings. If a live run has
// failed, it keeps what there is and returns the failure.
func (rs *results) commit() error {
	err := cmp.Or(rs.failure, rs.close())
	if err != nil && rs.live {
		if kept := rs.salvage(); kept != nil {
			err = fmt.Errorf("%w; %s", err, strings.Join(kept, "; "))
		}
	}
	for _, c := range rs.claims {
		if c.aside != "" && err == nil {
			warnf(rs.cmd, "the earlier %s is kept as %s; give --force to replace it", c.path, c.aside)
		}
	}
	rs.discard()
	rs.committed = err == nil
	return err
}

// close finishes every result, unless the run has failed.
func (rs *results) close() error {
	if rs.failure != nil {
		return nil
	}
	for _, out := range rs.recordings {
		if out.Frames() == 0 && !out.blocked && rs.cmd.Context().Err() != nil {
			return context.Canceled // before there was anything to replace the old file with
		}
	}
	for _, g := range rs.growths {
		if err := g.finish(); err != nil {
			return err
		}
	}
	var cut error
	for _, out := range rs.recordings {
		switch err := out.close(); {
		case errors.Is(err, errBlocked):
			cut = cmp.Or(cut, fmt.Errorf("interrupted while nothing was reading %s, which lacks the last samples", out.name))
		case err != nil:
			return err
		}
		out.warn(rs.cmd)
	}
	for _, r := range rs.files {
		if r.filled {
			if err := r.pending.Commit(nil); err != nil {
				return err
			}
			r.filled = false
		}
	}
	return cut
}

// abandon is for a command that ends without a commit. It leaves every path as it was,
// and keeps what a live input has given. It may be called again.
func (rs *results) abandon() {
	if rs.failure != nil {
		warnf(rs.cmd, "%s", oneLine(rs.failure))
	}
	if rs.live {
		for _, kept := range rs.salvage() {
			warnf(rs.cmd, "the run has failed, and %s", kept)
		}
	}
	rs.discard()
}

// discard lets go of every result, and removes those that are still beside their paths.
func (rs *results) discard() {
	for _, out := range rs.recordings {
		out.Abort()
		out.closeFIFO()
	}
	for _, r := range rs.files {
		r.pending.Abort()
	}
	rs.recordings, rs.files, rs.growths, rs.claims, rs.failure = nil, nil, nil, nil, nil
}
