package file

import "io"

// A Pending is a result other than samples, such as a saved filter, that is
// written at the end of a run. It is opened at the start, so that a bad path is
// refused before the work, and beside its path, so that a failed run leaves an
// old file as it was.
type Pending struct {
	target *target
	path   string
}

// CreatePending starts a result at path. A device or a FIFO is written directly.
// End it with [Pending.Commit] or [Pending.Abort].
func CreatePending(path string) (*Pending, error) {
	t, err := createTarget(path, WriterConfig{})
	if err != nil {
		return nil, fail(path, err)
	}
	return &Pending{t, path}, nil
}

// Commit has write fill the file, and puts it at its path.
func (p *Pending) Commit(write func(io.Writer) error) error {
	err := write(p.target)
	if err != nil {
		p.Abort()
	} else {
		err = p.target.commit()
	}
	if err != nil {
		return fail(p.path, err)
	}
	return nil
}

// Abort leaves the path as it was. After Commit, or on a nil Pending, it does
// nothing, so it can be deferred.
func (p *Pending) Abort() {
	if p != nil {
		p.target.discard()
	}
}
