package cli

import (
	"cmp"
	"fmt"

	"github.com/deconv/deconv/stream/file"
)

// A claim is the path of a result from an input that cannot be replayed. Such a
// result takes its path with its first bytes, so that it outlasts a crash. What was
// there may be as irreplaceable, and is set aside.
type claim struct {
	path, typ string // typ is that of a recording, as for file.Paths
	keepOld   bool
	taken     bool
	aside     string // where the old result went, or ""
}

// take has place put the new result at the path, unless that has been done.
func (c *claim) take(place func() error) (err error) {
	if c == nil || c.taken {
		return nil
	}
	c.taken = true
	if c.keepOld {
		if c.aside, err = file.SetAside(c.path, c.typ); err != nil {
			return err
		}
	}
	return place()
}

// yield gives the path back to the old result after a failure, and returns the name
// that the new one then has.
func (c *claim) yield() string {
	if c.aside == "" {
		return c.path
	}
	name, err := file.SetAside(c.path, c.typ)
	if err != nil || file.Move(c.aside, c.path, c.typ) != nil {
		return fmt.Sprintf("%s (the earlier one is %s)", cmp.Or(name, c.path), c.aside)
	}
	c.aside = ""
	return name
}

// claim returns the claim to a path, or nil if the result is to wait beside it until the end.
func (rs *results) claim(path, typ string) *claim {
	if !rs.live {
		return nil
	}
	c := &claim{path: path, typ: typ, keepOld: rs.keepOld}
	rs.claims = append(rs.claims, c)
	return c
}

// putOff notes the failure of a live run, and returns nil so that the input can end
// and the other results be finished. commit then returns it. Otherwise it returns err.
func (rs *results) putOff(err error) error {
	if err == nil || !rs.live || !rs.reserved {
		return err
	}
	rs.failure = cmp.Or(rs.failure, err)
	return nil
}

// salvage closes the results of a live run that has failed, and returns words for what
// each holds and where. Older results keep their paths.
func (rs *results) salvage() (kept []string) {
	for _, out := range rs.recordings {
		out.Abort()
		if out.Frames() > 0 && out.onDisk {
			if out.claim != nil {
				out.name = out.claim.yield()
			}
			kept = append(kept, fmt.Sprintf("%s holds the %s before that", out.name, count(out.Frames(), "sample")))
		}
	}
	for _, r := range rs.files {
		if r.filled {
			r.claim = &claim{path: r.path, typ: plainFile, keepOld: true}
			if r.claim.take(func() error { return r.pending.Commit(nil) }) != nil {
				r.claim.yield()
				continue
			}
		}
		r.pending.Abort()
		if r.claim != nil && r.claim.taken {
			kept = append(kept, fmt.Sprintf("--%s is kept as %s", r.flag, r.claim.yield()))
		}
	}
	return kept
}

// plainFile is a type under which package file takes a path for one file, whatever its name.
const plainFile = "u8"
