package hwtest_test

import (
	"fmt"
	"log"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/deconv/deconv/hw/hwtest"
	"github.com/deconv/deconv/stream"
)

// A driver of your own can be tried on the same chips.
func Example() {
	signal := stream.FromSlice(stream.Format{Channels: 1}, []float32{1.65})
	chip, err := hwtest.New(hwtest.Config{Chip: "mcp3008", Signal: signal, Volts: true})
	if err != nil {
		log.Fatal(err)
	}
	_, err = chip.SPI.Connect(5*physic.MegaHertz, spi.Mode0, 8)
	fmt.Println(err)

	conn, err := chip.SPI.Connect(physic.MegaHertz, spi.Mode0, 8)
	if err != nil {
		log.Fatal(err)
	}
	reply := make([]byte, 3)
	err = conn.Tx([]byte{0x01, 0x80, 0x00}, reply)
	fmt.Println(int(reply[1]&0x03)<<8|int(reply[2]), err)
	// Output:
	// hwtest: mcp3008: an SPI clock of 5MHz, outside 10kHz to 3.600MHz
	// 512 <nil>
}
