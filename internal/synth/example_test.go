package synth_test

import (
	"fmt"

	"github.com/deconv/deconv/internal/synth"
)

// An echo of half the amplitude holds a fifth of the power: -7 dB.
func Example() {
	echo := synth.Channel{B: []complex128{0, 0, -1, 0.5}}
	sent, received := synth.Make[float32](synth.Scene{Source: synth.PAM(4), Channel: echo, SNR: 60}, 50000)
	m := synth.Score(sent, received, 100, 49000, 10)
	fmt.Printf("%.0f dB, delay %d, gain %.1f\n", m.Residual, m.Delay, real(m.Gain))
	// Output: -7 dB, delay 2, gain -0.9
}
