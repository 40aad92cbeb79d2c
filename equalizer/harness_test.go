package equalizer_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/synth"
)

// The usual scenes. A trained 32-tap filter reaches -29.7 dB on both.
var (
	pam4  = synth.Scene{Source: synth.PAM(4), Channel: synth.Mixed, SNR: 30}
	qam16 = synth.Scene{Source: synth.QAM(16), Channel: synth.Multipath, SNR: 30}
)

func newEqualizer[T equalizer.Sample](tb testing.TB, c equalizer.Config) *equalizer.Equalizer[T] {
	tb.Helper()
	e, err := equalizer.New[T](c)
	require.NoError(tb, err)
	return e
}
