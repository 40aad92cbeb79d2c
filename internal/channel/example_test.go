package channel_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/deconv/deconv/constellation"
	"github.com/deconv/deconv/internal/channel"
	"github.com/deconv/deconv/stream"
)

// The symbols reach the input with an echo of half their size, and the output is the symbols themselves.
func ExampleProbe() {
	const n = 2000
	input, output := make([]float32, n), make([]float32, n)
	random := rand.New(rand.NewPCG(1, 2))
	for i := 1; i < n; i++ {
		output[i] = float32(2*random.IntN(2) - 1)
		input[i] = output[i] + 0.5*output[i-1]
	}

	p := channel.NewProbe(channel.Config{Input: stream.Format{Channels: 1}, Outputs: 1, Step: 1, Taps: 8, KeepOutputs: true})
	p.Write(input, output)
	p.Hold(500, 1500, channel.Clock{Step: 1})
	r := p.Responses([]constellation.Alphabet{constellation.PAM2}, 1)[0]
	fmt.Printf("the echo is %.2f of the main path\n", real(r.Impulse[r.Origin+1]/r.Impulse[r.Origin]))
	// Output: the echo is 0.50 of the main path
}
