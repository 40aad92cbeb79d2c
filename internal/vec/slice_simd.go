//go:build !noasm && (amd64 || arm64 || arm)

package vec

// sliceSIMD takes a positive number of whole runs of y, from the start of one.
// It leaves cells alone if they are empty.
//
//go:noescape
func sliceSIMD(symbols, e, y []complex64, cells []uint8, loop *PhaseLoop, lattice *Lattice)
