package link

// playedPackets runs a splicer over a recording. The adaptive path reads far ahead if it
// has a carrier to smooth, so the blocks of input wait in a ring until their symbols come.
type playedPackets[T Sample] struct {
	*splicer[T]
	adapted    queue[T]
	ring       []keptBlock[T]
	kept, used int // blocks
	ended      bool
	block      [clockBlock]T
}

// A keptBlock is a block of input, which is short at the end.
type keptBlock[T Sample] struct {
	halves [halves]T
	length int
	blockReport
}

// newPlayedPackets takes the function that gives the adaptive path's symbols.
func newPlayedPackets[T Sample](c Config, adapted func() []T) *playedPackets[T] {
	ahead := 4 + 2*c.taps()/clockBlock
	if c.Carrier {
		ahead += segmentSpan * carrierBlock / clockBlock
	}
	return &playedPackets[T]{splicer: newSplicer[T](), adapted: queue[T]{next: adapted}, ring: make([]keptBlock[T], ahead)}
}

// keep takes the block that a retimer has just given to the adaptive path.
func (p *playedPackets[T]) keep(block []T, from *retimer[T], locked bool) {
	k := &p.ring[p.kept%len(p.ring)]
	p.kept++
	k.length, k.blockReport = copy(k.halves[:], block), blockReport{gain: from.gain, locked: locked, steady: locked}
	if shift := from.shifts[0]; shift != 0 { // The reader finds each burst's offset for itself.
		for i := range block {
			k.halves[i] += shift
		}
	}
}

// next returns the next symbols, and none at the end.
func (p *playedPackets[T]) next() []T {
	p.fill(1)
	return p.block[:p.out.take(p.block[:clockBlock/2])]
}

// upcoming is [outbox.upcoming], with no need to guess.
func (p *playedPackets[T]) upcoming() provenance {
	p.fill(clockBlock)
	return p.out.upcoming()
}

// fill splices until some symbols are waiting, or the recording has ended.
func (p *playedPackets[T]) fill(symbols int) {
	for p.out.waiting < symbols && !p.ended {
		var block [clockBlock]T
		adapted := block[:p.adapted.read(block[:])]
		k := &p.ring[p.used%len(p.ring)]
		p.used++
		p.ended = len(adapted) < clockBlock || k.length < halves
		if p.ended {
			p.finish(k.halves[:k.length], adapted)
			return
		}
		p.write(k.halves[:], adapted)
		if p.endBlock(k.blockReport) {
			p.hop(0)
		}
	}
}
