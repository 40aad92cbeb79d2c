package kernel_test

import (
	"fmt"
	"log"

	"github.com/deconv/deconv/kernel"
	"github.com/deconv/deconv/parzen"
)

// Find the three levels of a signal.
func ExampleCluster() {
	samples := parzen.Scalars([]float64{0.1, 3.2, 1.6, -0.1, 1.7, 3.4, 0, 3.3, 1.5})
	levels, err := kernel.Cluster(samples, kernel.ClusterConfig{Clusters: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v at %.1f\n", levels.Labels, levels.Centers.Values)
	// Output: [0 2 1 0 1 2 0 2 1] at [0.0 1.6 3.3]
}

// Kernels combine into kernels.
func ExampleGram() {
	gaussian, err := kernel.Gaussian(1)
	if err != nil {
		log.Fatal(err)
	}
	k := kernel.Normalize(kernel.Sum(gaussian, kernel.Linear))
	gram, err := kernel.Gram(k, [][]float64{{0}, {1}, {2}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f %v\n", gram.At(0, 1), kernel.IsPositiveSemidefinite(gram))
	// Output: 0.429 true
}

// Two distant groups map to two axes, and a new point to the axis of its group.
func ExampleNewPCA() {
	k, err := kernel.Gaussian(1)
	if err != nil {
		log.Fatal(err)
	}
	pca, err := kernel.NewPCA(k, [][]float64{{0}, {0.1}, {0.2}, {100}, {100.1}}, kernel.PCAConfig{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", pca.Eigenvalues())
	fmt.Printf("%.1f\n", pca.Project(nil, []float64{100.05}))
	// Output:
	// [3.0 2.0]
	// [0.0 1.0]
}
