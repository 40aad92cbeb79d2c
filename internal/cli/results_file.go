package cli

import (
	"bufio"
	"cmp"
	"io"

	"github.com/deconv/deconv/stream/file"
)

// A result is a file other than a recording.
type result struct {
	flag, path string
	pending    *file.Pending // nil until there is something to write, so that a kill leaves no litter
	filled     bool          // it is whole, and waits beside its path
	claim      *claim        // of a growing one from a live input
}

// file reserves the result that a flag names, which is written whole at the end.
func (rs *results) file(flag, path string) (*result, error) {
	if isStdout(rs.cmd, path) {
		return nil, usagef("--%s needs a file, since standard output has other uses", flag)
	}
	if err := rs.reserve(flag, path); err != nil {
		return nil, err
	}
	r := &result{flag: flag, path: path}
	rs.files = append(rs.files, r)
	return r, nil
}

// fill gives the result its content. On a nil one it does nothing. A result that
// is never filled leaves its path as it was.
func (r *result) fill(write func(io.Writer) error) (err error) {
	if r == nil {
		return nil
	}
	if r.pending == nil {
		if r.pending, err = file.CreatePending(r.path); err != nil {
			return err
		}
	}
	err = r.pending.Fill(write)
	r.filled = err == nil
	return err
}

// growing reserves and starts a result that is written as the run goes, to a file or to
// standard output. From a live input it is not buffered, and is kept as a recording is.
func (rs *results) growing(flag, path string) (io.Writer, error) {
	g := &growth{results: rs, w: rs.cmd.OutOrStdout()}
	var err error
	if isStdout(rs.cmd, path) {
		err = rs.reserve(flag, path)
	} else if g.result, err = rs.file(flag, path); err == nil {
		g.result.claim = rs.claim(path, plainFile)
		g.result.pending, err = file.CreatePending(path)
		g.w = g.result.pending
	}
	if err != nil {
		return nil, err
	}
	if !rs.live {
		g.buffer = bufio.NewWriterSize(g.w, 1<<16)
		g.w = g.buffer
	}
	rs.growths = append(rs.growths, g)
	return g, nil
}

// A growth is the writer of a growing result.
type growth struct {
	results *results
	result  *result // nil for standard output
	w       io.Writer
	buffer  *bufio.Writer // nil for a live input
	failed  bool
}

func (g *growth) Write(b []byte) (int, error) {
	if g.failed {
		return len(b), nil
	}
	n, err := g.w.Write(b)
	if n > 0 && g.result != nil {
		err = cmp.Or(err, g.result.claim.take(g.result.pending.Place))
	}
	if g.results.putOff(err) != nil {
		return n, err
	}
	g.failed = err != nil
	return len(b), nil
}

// finish writes what is buffered, and readies the file to be committed.
func (g *growth) finish() error {
	if g.buffer != nil {
		if err := g.buffer.Flush(); err != nil {
			return err
		}
	}
	if g.result == nil {
		return nil
	}
	if err := g.result.claim.take(g.result.pending.Place); err != nil {
		return err
	}
	err := g.result.fill(func(io.Writer) error { return nil })
	g.result.filled = g.result.filled && g.result.claim == nil
	return err
}
