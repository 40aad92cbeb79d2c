package survey_test

import (
	"fmt"

	"github.com/deconv/deconv/internal/survey"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

func ExampleSurvey() {
	_, x := synth.MakeLink[complex64](synth.Link{Source: synth.QAM(4), SamplesPerSymbol: 8, Carrier: 1, SNR: 15}, 1000)
	request := survey.Request{Complex: true, Inputs: 1, AnyKind: true}
	s := survey.New(request, len(x))
	for s.Start(vec.Floats(x), request); !s.Done(); {
		s.Advance(100_000)
	}
	for _, f := range s.Found() {
		fmt.Printf("%v at %.3f, with %.2f samples a symbol\n", f.Kind, f.Center, 1/f.SymbolRate)
	}
	// Output: linear at 0.125, with 8.00 samples a symbol
}
