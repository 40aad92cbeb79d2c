package hw_test

import (
	"context"
	"fmt"
	"log"

	"github.com/deconv/deconv/hw"
	"github.com/deconv/deconv/hw/hwtest"
	"github.com/deconv/deconv/stream"
)

// On a board, replace the simulated chip and hw.New with
// hw.Open(hw.Config{Chip: "ads1115"}, hw.Wiring{}).
func ExampleNew() {
	signal := stream.FromSlice(stream.Format{Channels: 1}, []float32{0.5, 1.25, 3, 9})
	chip, err := hwtest.New(hwtest.Config{Chip: "ads1115", Signal: signal, Volts: true})
	if err != nil {
		log.Fatal(err)
	}
	adc, err := hw.New(hw.Config{Chip: "ads1115", I2C: chip.I2C, Ready: chip.Ready})
	if err != nil {
		log.Fatal(err)
	}
	var volts []float32
	_, err = stream.Copy(context.Background(), stream.SinkFunc(func(block []float32) error {
		volts = append(volts, block...)
		return nil
	}), adc)
	fmt.Printf("%.3f, %d clipped\n", volts, adc.Stats().Clipped)
	fmt.Println(err, adc.Close())
	// Output:
	// [0.500 1.250 3.000 4.096], 1 clipped
	// <nil> <nil>
}
