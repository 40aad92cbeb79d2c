package vec

const (
	// carrierRun is the number of symbols between corrections of a PhaseLoop. Within
	// a run no decision waits for the one before, so a run is decided as one vector.
	carrierRun = 4
	// maxLead limits the summed phase errors of a run, in radians. It is the most that BPSK can give.
	maxLead = 8
)

// A PhaseLoop is a second-order phase-locked loop that decisions drive. It is laid
// out as the assembly expects, and its conversions keep products from being fused,
// so that it rounds as the assembly does.
type PhaseLoop struct {
	Carrier       complex64 // of unit size, at the next symbol
	Frequency     float32   // radians a symbol
	Limit         float32   // of each part of an error
	PerPower      float32   // 1 over the mean power of the points
	PhaseGain     float32   // the share of a phase error that corrects the phase
	FrequencyGain float32   // the share of a phase error that corrects the frequency
	MaxFrequency  float32   // radians a symbol

	leads [carrierRun]float32 // the phase error of each symbol of this run, times the power
	count int                 // symbols of this run so far
}

// Derotate returns y without the carrier.
func (l *PhaseLoop) Derotate(y complex64) complex64 {
	return unfusedTimes(y, complex(real(l.Carrier), -imag(l.Carrier)))
}

// Follow takes a derotated sample and the point that it stands for, and advances the
// carrier. It returns the point and the limited error, both at the carrier's phase.
func (l *PhaseLoop) Follow(z, point complex64) (symbol, e complex64) {
	i := within(real(z)-real(point), -l.Limit, l.Limit)
	q := within(imag(z)-imag(point), -l.Limit, l.Limit)
	symbol, e = unfusedTimes(point, l.Carrier), unfusedTimes(complex(i, q), l.Carrier)
	l.leads[l.count] = float32(q*real(point)) - float32(i*imag(point))
	l.count++
	if l.count < carrierRun {
		l.Carrier = unfusedTimes(l.Carrier, smallTurn(l.Frequency))
	} else {
		l.steer()
	}
	return symbol, e
}

// steer ends a run. It advances the carrier, and corrects its phase, size and frequency.
func (l *PhaseLoop) steer() {
	sum := (l.leads[0] + l.leads[1]) + (l.leads[2] + l.leads[3])
	lead := within(sum*l.PerPower, -maxLead, maxLead)
	i, q := real(l.Carrier), imag(l.Carrier)
	scale := 1.5 - float32(0.5*(float32(i*i)+float32(q*q))) // a Newton step towards unit size
	turn := smallTurn(l.Frequency + float32(l.PhaseGain*lead))
	l.Carrier = unfusedTimes(complex(i*scale, q*scale), turn)
	l.Frequency = within(l.Frequency+float32(l.FrequencyGain*lead), -l.MaxFrequency, l.MaxFrequency)
	l.count = 0
}

// smallTurn returns the phasor of a small angle.
func smallTurn(radians float32) complex64 {
	return complex(1-float32(0.5*(radians*radians)), radians)
}

func unfusedTimes(a, b complex64) complex64 {
	ai, aq, bi, bq := real(a), imag(a), real(b), imag(b)
	return complex(float32(ai*bi)-float32(aq*bq), float32(aq*bi)+float32(ai*bq))
}

// A Lattice is a rectangle of evenly spaced I/Q points, at most 16 on a side.
// It is laid out as the assembly expects.
type Lattice struct {
	Offset     complex64 // of its middle, which does not turn with the carrier
	Spacing    float32
	PerSpacing float32 // 1 over that
	TopI, TopQ float32 // half of one less than the number of levels on each axis
}

// Slice takes the lattice's offset off y, in place, and gives [PhaseLoop.Follow] each sample
// with its nearest point. It sets symbols and e to the results. Unless cells is nil, it sets each cell
// to 16 times the point's index along I, plus that along Q. No result depends on its place in the call.
func (l *PhaseLoop) Slice(symbols, e, y []complex64, cells []uint8, g *Lattice) {
	symbols, e = symbols[:len(y):len(symbols)], e[:len(y):len(e)]
	if cells != nil {
		cells = cells[:len(y):len(cells)]
	}
	for n := 0; n < len(y); {
		if runs := (len(y) - n) / carrierRun; simd && l.count == 0 && runs > 0 {
			end := n + runs*carrierRun
			sliceSIMD(symbols[n:], e[n:], y[n:end], cells[min(n, len(cells)):], l, g)
			n = end
			continue
		}
		cell := l.sliceOne(&symbols[n], &e[n], &y[n], g)
		if cells != nil {
			cells[n] = cell
		}
		n++
	}
}

// SliceFedBack is [PhaseLoop.Slice] inside the loop of [FeedBack]. symbols begins with len(taps) earlier ones.
func (l *PhaseLoop) SliceFedBack(symbols, e, y, taps []complex64, g *Lattice) {
	decided := symbols[len(taps):]
	FeedBack(y, symbols, taps, func(n int) { l.sliceOne(&decided[n], &e[n], &y[n], g) })
}

// sliceOne is the plain twin of the assembly, for one sample.
func (l *PhaseLoop) sliceOne(symbol, e, y *complex64, g *Lattice) (cell uint8) {
	*y -= g.Offset
	z := l.Derotate(*y)
	column, i := nearestLevel(real(z), g.TopI, g.Spacing, g.PerSpacing)
	row, q := nearestLevel(imag(z), g.TopQ, g.Spacing, g.PerSpacing)
	*symbol, *e = l.Follow(z, complex(i, q))
	return uint8(16*column + row)
}
