//go:build noplot

package report

import (
	"errors"
	"io"
)

// Available says whether this build can draw.
const Available = false

func encode(io.Writer, Encoding, size, ...Figure) error {
	return errors.New("report: this build has no plots")
}
