package envelope_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/deconv/deconv/envelope"
)

// damagedPump returns 5 s at 12 kHz of a pump that turns at 1,750 rpm. Its outer
// race strikes 3.585 times a turn, and each blow rings at 3 kHz.
func damagedPump() []float32 {
	rng := rand.New(rand.NewPCG(1, 2))
	x := make([]float32, 5*12000)
	for i := range x {
		turns := float64(i) / 12000 * 1750 / 60
		x[i] = float32(math.Sin(2*math.Pi*turns) + 0.3*rng.NormFloat64())
	}
	for blow := 1.0; blow < 500; blow++ {
		at := int((blow + 0.01*rng.NormFloat64()) / 3.585 * 60 / 1750 * 12000)
		for i := range 30 {
			x[at+i] += float32(math.Exp(-float64(i)/6) * math.Sin(math.Pi/2*float64(i)))
		}
	}
	return x
}

// In a real-time loop, ask for a reading and collect it some blocks later. No call then takes long.
func ExampleAnalyzer_Request() {
	analyzer, err := envelope.New(envelope.Config{Rate: 12000}, envelope.Line{Name: "outer", Frequency: 104.6})
	if err != nil {
		log.Fatal(err)
	}
	for block := range slices.Chunk(damagedPump(), 200) {
		if err := analyzer.Write(block); err != nil {
			log.Fatal(err)
		}
		if analyzer.Samples() == 3*12000 {
			analyzer.Request()
		}
		if analyzer.Ready() {
			reading, err := analyzer.Collect()
			if err != nil {
				log.Fatal(err)
			}
			fmt.Println(reading.Verdict, reading.Found)
		}
	}
	// Output: fault outer
}

func Example() {
	// The nameplate says 1,800 rpm.
	lines, err := envelope.Bearing{Balls: 9, BallDiameter: 7.94, PitchDiameter: 39.04}.Lines(1800)
	if err != nil {
		log.Fatal(err)
	}
	analyzer, err := envelope.New(envelope.Config{Rate: 12000}, lines...)
	if err != nil {
		log.Fatal(err)
	}
	if err := analyzer.Write(damagedPump()); err != nil {
		log.Fatal(err)
	}
	reading, err := analyzer.Read()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s, at %.0f Hz and %.0f rpm\n", reading.Verdict, reading.Found, reading.Impacts.Measured, reading.Speed.RPM)
	// Output: fault: outer, at 105 Hz and 1750 rpm
}
