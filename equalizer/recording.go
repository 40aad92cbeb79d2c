package equalizer

import (
	"context"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A Recording holds samples that can be read again, as float32 values with I
// before Q, and with several inputs interleaved. A spool from package stream/file
// is one, and [InMemory] makes one.
type Recording interface {
	// Len returns the number of values.
	Len() int64
	// ReadAt fills dst from the value at offset on, by the rules of io.ReaderAt.
	ReadAt(dst []float32, offset int64) (n int, err error)
}

// InMemory returns samples as a Recording, without copying them.
func InMemory[T Sample](samples []T) Recording { return inMemory(vec.Floats(samples)) }

type inMemory []float32

func (m inMemory) Len() int64 { return int64(len(m)) }

func (m inMemory) ReadAt(dst []float32, offset int64) (n int, err error) {
	n = copy(dst, m[min(max(offset, 0), m.Len()):])
	if n < len(dst) {
		err = io.EOF
	}
	return n, err
}

// A blockReader is a recording as an [adapt.Batch], without its idle blocks and
// its spikes. After one error it gives no more.
type blockReader[T Sample] struct {
	*adapt.Regressor[T]
	in    inputs[T]
	block adapt.Block[T]
	ctx   context.Context
	err   error

	rec     Recording
	records int   // of one length, one after another; no block spans two
	samples int64 // of each input, in a record
	outputs int64 // in all the blocks of a record
	lead    int   // samples by which the first starts before the recording
	frames  []T

	norms   []norm
	sparse  bool   // impulses are the source, not spikes
	isNoise []bool // if not nil, says of evenly spaced parts whether they are left out
	spikes  []int  // further blocks that are left out
	floor   []T    // if not nil, white noise that is added to the blocks
}

// A norm is what one input's blocks are usually like, after its scaling.
type norm struct {
	tolerance float64    // by which a block's log power may be off
	meanOff   float64    // most power in a block's mean
	peak      [2]float64 // the most for a dense source, and for a sparse one
}

func newBlockReader[T Sample](ctx context.Context, rec Recording, c Config, records int) *blockReader[T] {
	l := c.layout()
	r := &blockReader[T]{ctx: ctx, rec: rec, records: records, sparse: c.Source == Impulsive}
	r.samples = rec.Len() / int64(vec.Width[T]()*c.Inputs) / int64(records)
	// An output that straddles an end is a false impulse. Only a short recording
	// risks a few of those, when its window slides, as it has no samples to spare.
	reach := l.History()
	if r.samples*int64(records) < int64(4*l.Outputs) {
		r.lead, reach = (c.Taps-1)/2, c.Taps-1
	}
	r.lead |= c.Decimation - 1 // outputs fall on odd inputs
	r.outputs = (r.samples - int64(reach)) / int64(c.Decimation)
	// Two blocks at least, so that each can judge the other's density.
	l.Outputs = int(min(int64(l.Outputs), r.outputs*int64(min(records, 2))/2))
	if records > 1 { // Blocks that overlapped in every record would count those samples twice.
		l.Outputs = int(r.outputs / int64(r.blocksInRecord(l.Outputs)))
		r.outputs -= r.outputs % int64(l.Outputs)
	}
	r.Regressor, r.in, r.block = adapt.NewRegressor[T](l), newInputs[T](c, l), adapt.NewBlock[T](l)
	r.frames = make([]T, l.RowLen()*c.Inputs)
	r.survey()
	return r
}

// Len returns the number of blocks. Those of a record follow each other, but for the last,
// which ends with the record. The first blocks of all the records come first, and so on.
func (r *blockReader[T]) Len() int { return r.records * r.blocksInRecord(r.Outputs) }

func (r *blockReader[T]) blocksInRecord(outputs int) int {
	return int((r.outputs + int64(outputs) - 1) / int64(outputs))
}

// start returns the number, within its record, of the sample that the k-th block's history starts with.
func (r *blockReader[T]) start(k int) int64 {
	return min(int64(k/r.records)*int64(r.Outputs), r.outputs-int64(r.Outputs))*int64(r.Stride) - int64(r.lead)
}

// read fills the inputs' raw rows with the k-th block, and returns the part that was recorded.
func (r *blockReader[T]) read(k int) (from, to int) {
	at, width := r.start(k), len(r.in.each)
	from, to = int(max(-at, 0)), int(min(int64(r.RowLen()), r.samples-at))
	at += int64(k%r.records) * r.samples
	frames := r.frames[:(to-from)*width]
	values := vec.Floats(frames)
	if n, err := r.rec.ReadAt(values, (at+int64(from))*int64(width*vec.Width[T]())); n < len(values) && r.err == nil {
		r.err = err
	}
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	r.in.write(frames, from)
	for _, in := range r.in.each {
		fill(in.raw[:from], in.offset)
		fill(in.raw[to:], in.offset)
	}
	return from, to
}

// Block returns the k-th block. One whose level is off by more than chance is
// brought to the usual level, so that a step or a fade does not blur the density.
func (r *blockReader[T]) Block(k int) (adapt.Block[T], bool) {
	if r.err != nil || r.leftOut(k) {
		return r.block, false
	}
	r.read(k)
	r.in.normalize(r.block, 0, r.RowLen(), latestScaling)
	live, kind := false, 0
	if r.sparse {
		kind = 1
	}
	for row := range r.Rows {
		x, usual := r.Row(r.block, row), r.norms[row%len(r.norms)]
		sum, energy, peak := vec.Moments(x)
		mean := dsp.Scaled(sum, 1/float64(len(x)))
		variance := energy/float64(len(x)) - vec.Power(mean)
		if off := math.Abs(math.Log(variance)) > usual.tolerance || vec.Power(mean) > usual.meanOff; off && !r.sparse && variance > quietBlock {
			peak = float64(vec.Normalize(x, x, vec.From[T](mean), float32(1/math.Sqrt(variance))))
			peak *= peak
		}
		if peak > usual.peak[kind] {
			return r.block, false
		}
		if r.floor != nil {
			vec.Mix(x, 1, r.floor[(k*r.Rows+row)%floorPlaces*floorStride:][:len(x)], 1)
		}
		live = live || variance > quietBlock || r.sparse && peak > 0
	}
	return r.block, live && r.err == nil
}

// leaveOut sets which of some evenly spaced parts are noise, and measures the level of the others. With nil, none is.
func (r *blockReader[T]) leaveOut(isNoise []bool) {
	r.isNoise = isNoise
	r.survey()
}

// leftOut reports whether the k-th block is in a part that was found to be noise, or to hold a spike.
func (r *blockReader[T]) leftOut(k int) bool {
	if slices.Contains(r.spikes, k) {
		return true
	}
	return r.isNoise != nil && r.isNoise[int64(k)*int64(len(r.isNoise))/int64(r.Len())]
}

// addFloor has every block from now on read with white noise, so that no filter
// gains by raising a band that lies under it.
func (r *blockReader[T]) addFloor() {
	r.floor = make([]T, floorStride*floorPlaces+r.RowLen())
	random, noise := rand.New(rand.NewPCG(1, 1)), vec.Floats(r.floor)
	for i := range noise {
		noise[i] = float32(random.NormFloat64() * math.Sqrt(ringingFloor/float64(vec.Width[T]())))
	}
}

// survey finds each input's scaling and norm, from quantiles that a few bad blocks cannot move.
func (r *blockReader[T]) survey() {
	each := make([]blockLevels, len(r.in.each))
	some := spread[T]{r, surveyBlocks}
	for i := 0; i < some.Len() && r.err == nil; i++ {
		if r.leftOut(some.place(i)) {
			continue
		}
		from, to := r.read(some.place(i))
		for j := range each {
			addLevels(&each[j], r.in.each[j].raw[from:to])
		}
	}
	r.norms = r.norms[:0]
	for j, levels := range each {
		in := &r.in.each[j]
		usual := norm{peak: [2]float64{math.Inf(1), math.Inf(1)}}
		in.scaling, in.silent = (scaling{levels.constant, 1}), len(levels.sizes) == 0
		if !in.silent {
			in.scaling, usual = levels.summary()
		}
		r.norms = append(r.norms, usual)
	}
}

// blockLevels holds what each block of an input is like, unless it is constant.
type blockLevels struct {
	re, im, sizes, peaks []float64
	constant             complex128
}

// addLevels measures the finite samples of a block, which it moves to the front.
func addLevels[T Sample](l *blockLevels, raw []T) {
	kept := 0
	for _, v := range raw {
		if finite(v) {
			raw[kept] = v
			kept++
		}
	}
	if kept == 0 {
		return
	}
	raw = raw[:kept]
	mean, rms := measure(raw)
	if rms == 0 {
		l.constant = mean
		return
	}
	peak := 0.0
	for _, v := range raw {
		d := vec.Complex(v) - mean
		peak = max(peak, real(d)*real(d), imag(d)*imag(d))
	}
	l.re, l.im, l.sizes, l.peaks = append(l.re, real(mean)), append(l.im, imag(mean)), append(l.sizes, rms), append(l.peaks, peak)
}

// summary takes what is usual from the blocks that are not idle. What is chance
// shows in the differences between neighbours, which a step hardly enters.
func (l blockLevels) summary() (scaling, norm) {
	var crests, loud []float64
	for i, size := range l.sizes {
		crests = append(crests, l.peaks[i]/(size*size))
	}
	spiky := math.Exp(outlierPeak/2) * quantile(crests, 0.5)
	for i, size := range l.sizes {
		if crests[i] <= spiky {
			loud = append(loud, size)
		}
	}
	top := quantile(loud, loudQuantile)
	loud = slices.DeleteFunc(loud, func(size float64) bool { return size*size < quietBlock*top*top })
	s := scaling{complex(quantile(l.re, 0.5), quantile(l.im, 0.5)), vec.Clamp(1/quantile(loud, 0.5), leastGain, mostGain)}

	steps, moves := []float64{0}, []float64{0}
	for i := 1; i < len(l.sizes); i++ {
		steps = append(steps, 2*math.Abs(math.Log(l.sizes[i]/l.sizes[i-1])))
		moves = append(moves, vec.Power(complex(l.re[i]-l.re[i-1], l.im[i]-l.im[i-1]))/(l.sizes[i]*l.sizes[i]))
	}
	// A spike is far above most impulses, or well above nearly all.
	spike := min(math.Exp(outlierPeak)*quantile(l.peaks, loudQuantile), math.Exp(outlierPeak/2)*quantile(l.peaks, topQuantile))
	return s, norm{
		tolerance: spreadsAway*quantile(steps, 0.5) + minAway, meanOff: spreadsAway*spreadsAway*quantile(moves, 0.5) + minAway*minAway,
		peak: [2]float64{spiky * math.Exp(outlierPeak/4), spike * s.gain * s.gain},
	}
}

func quantile(x []float64, p float64) float64 {
	sorted := slices.Clone(x)
	slices.Sort(sorted)
	return sorted[int(p*float64(len(x)))]
}

// A spread is some blocks, evenly spaced over a batch.
type spread[T Sample] struct {
	adapt.Batch[T]
	most int
}

func (s spread[T]) Len() int { return min(s.most, s.Batch.Len()) }

func (s spread[T]) place(i int) int {
	return int(float64(i) / float64(s.Len()) * (float64(s.Batch.Len()) + 0.5))
}

func (s spread[T]) Block(i int) (adapt.Block[T], bool) { return s.Batch.Block(s.place(i)) }

// A training set is a batch without the blocks that are held out to test the result.
type trainingSet[T Sample] struct{ adapt.Batch[T] }

func (s trainingSet[T]) heldOut(k int) bool {
	return s.Batch.Len() >= minHeldOut*holdEvery && k%holdEvery == holdEvery-1
}

func (s trainingSet[T]) Len() int {
	if n := s.Batch.Len(); s.heldOut(holdEvery - 1) {
		return n - n/holdEvery
	}
	return s.Batch.Len()
}

func (s trainingSet[T]) Block(i int) (adapt.Block[T], bool) {
	if s.heldOut(holdEvery - 1) {
		i += i / (holdEvery - 1)
	}
	return s.Batch.Block(i)
}
