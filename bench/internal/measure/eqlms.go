//go:build unix

package measure

import (
	_ "embed" // for the source
	"fmt"
)

//go:embed eqlms.c
var eqlmsSource string

// BlindLMS builds liquid-dsp's blind LMS equalizer in dir, for real or I/Q samples.
// If timed is not 0, it takes that number of samples in each call, and writes the nanoseconds
// of each call in place of its output.
func BlindLMS(dir string, iq bool, timed int) Program {
	definitions := fmt.Sprintf("#define TIMED %d\n", timed)
	if iq {
		definitions += "#define IQ\n"
	}
	return Liquid(dir, definitions+eqlmsSource, "0.003", "0.01", "0.03", "0.1")
}
