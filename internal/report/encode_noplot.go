//go:build noplot

package report

import (
	"io"

	"github.com/deconv/deconv/internal/fault"
)

// Available says whether this build can draw. It is a constant, so the linker drops the figures that it guards.
const Available = false

func encode(io.Writer, Encoding, size, ...Figure) error {
	return fault.New("report", "this build has no plots")
}
