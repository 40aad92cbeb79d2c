//go:build noasm || !(amd64 || arm64 || arm)

package vec

func sliceSIMD(symbols, e, y []complex64, cells []uint8, loop *PhaseLoop, lattice *Lattice) {
	for n := range y {
		cell := loop.sliceOne(&symbols[n], &e[n], &y[n], lattice)
		if len(cells) > 0 {
			cells[n] = cell
		}
	}
}
