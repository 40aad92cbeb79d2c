package file_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// An instrument's export is read, and written again as a plain table. Open and
// Create do the same for paths.
func Example() {
	export := strings.NewReader("Model;X100\n\nTime;CH1\nms;V\n0,0;1,5\n0,5;-0,25\n1,0;0,75\n")
	src, err := file.NewReader(export, file.ReaderConfig{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(src.Names(), src.Format().Rate, "Hz")

	dst, err := file.NewWriter(os.Stdout, src.Format(), file.WriterConfig{Type: "csv", Names: src.Names()})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := stream.Copy(context.Background(), dst, src); err != nil {
		log.Fatal(err)
	}
	if err := dst.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [CH1] 2000 Hz
	// time,CH1
	// 0,1.5
	// 0.0005,-0.25
	// 0.001,0.75
}
