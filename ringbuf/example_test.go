package ringbuf_test

import (
	"fmt"
	"log"

	"github.com/deconv/deconv/ringbuf"
)

func ExampleWindow() {
	history, err := ringbuf.NewWindow[float32](4)
	if err != nil {
		log.Fatal(err)
	}
	history.Write([]float32{1, 2, 3, 4})
	history.Push(5)
	fmt.Println(history.Samples())
	// Output: [2 3 4 5]
}

func ExampleQueue() {
	queue, err := ringbuf.NewQueue[float32](4)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(queue.Write([]float32{1, 2, 3, 4, 5}), "samples fit")
	block := make([]float32, 8)
	fmt.Println(block[:queue.Read(block)])
	// Output:
	// 4 samples fit
	// [1 2 3 4]
}
