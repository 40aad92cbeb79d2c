package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
)

// The most columns of a spectrogram, and its bins.
const spectrogramColumns, spectrogramBins = 1024, 256

// A spectrogram keeps the spectra of an input of any length in bounded memory. When its
// columns are full, each pair becomes one.
type spectrogram struct {
	format    stream.Format
	averager  *dsp.Averager
	frame     []complex64
	columns   [][spectrogramBins]float32 // mean densities, in order of frequency from 0
	perColumn int                        // frames
	samples   int64
}

func newSpectrogram(format stream.Format) *spectrogram {
	return &spectrogram{
		format:    format,
		averager:  dsp.NewAverager(spectrogramBins),
		frame:     make([]complex64, 0, spectrogramBins),
		columns:   make([][spectrogramBins]float32, 0, spectrogramColumns),
		perColumn: 1,
	}
}

// record takes the next frames of one channel.
func (s *spectrogram) record(frames []float32) {
	in := dsp.ChannelOf(frames, 0, 1, s.format.Complex)
	s.samples += int64(in.Len())
	for at := 0; at < in.Len(); {
		room := s.frame[len(s.frame):cap(s.frame)]
		n := min(len(room), in.Len()-at)
		in.Slice(at, n).Load(room[:n])
		at += n
		s.frame = s.frame[:len(s.frame)+n]
		if len(s.frame) == spectrogramBins {
			s.addFrame()
		}
	}
}

func (s *spectrogram) addFrame() {
	dsp.Mend(vec.Floats(s.frame), vec.Floats(s.frame))
	s.averager.Add(s.frame, 0)
	s.frame = s.frame[:0]
	if s.averager.Frames() < s.perColumn {
		return
	}
	s.columns = s.columns[:len(s.columns)+1]
	s.averager.Take(s.columns[len(s.columns)-1][:])
	if len(s.columns) < spectrogramColumns {
		return
	}
	for i := range spectrogramColumns / 2 {
		s.columns[i] = s.columns[2*i]
		vec.Mix(s.columns[i][:], 0.5, s.columns[2*i+1][:], 0.5)
	}
	s.columns = s.columns[:spectrogramColumns/2]
	s.perColumn *= 2
}

// figure plots time across and frequency upwards, each cell by its height over the median.
func (s *spectrogram) figure() Figure {
	const leastRange, mostRange = 15, 60 // dB, so that noise looks pale and a weak burst still shows
	x, sample := timeAxis("time", s.format.Rate)
	unit, low, rows := cmp.Or(s.format.Rate, 1), 0.0, spectrogramBins/2
	if s.format.Complex {
		low, rows = -0.5, spectrogramBins
	}
	f := Figure{x: x.over(0, float64(s.samples)*sample, 0), y: frequencyAxis(s.format.Rate).over(low*unit, unit/2, 0)}
	if len(s.columns) == 0 {
		f.absent = "There are too few samples."
		return f
	}
	const halfBin = 0.5 / spectrogramBins
	across := axis{max: float64(len(s.columns)) * float64(s.perColumn) * spectrogramBins * sample}
	t := newTally(len(s.columns), rows, across, axis{min: (low - halfBin) * unit, max: (0.5 - halfBin) * unit})
	for i := range t.counts {
		bin := (spectrogramBins/2 - 1 - i/t.width) & (spectrogramBins - 1)
		if density := float64(s.columns[i%t.width][bin]); density < math.MaxFloat32 {
			t.counts[i] = density
		}
	}
	highest := slices.Max(t.counts)
	floor := max(quantile(slices.Clone(t.counts), 0.5), highest*math.Pow(10, -mostRange/10), math.SmallestNonzeroFloat64)
	for i, density := range t.counts {
		t.counts[i] = 10 * math.Log10(max(density/floor, 1))
	}
	top := slices.Max(t.counts)
	f.raster = t.rasterUpTo(max(top, leastRange), afterColour, 1)
	f.remark = fmt.Sprintf("darker is stronger, up to %.0f dB over the median", top)
	return f
}
