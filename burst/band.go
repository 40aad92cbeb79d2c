package burst

import (
	"math"

	"github.com/deconv/deconv/internal/dsp"
	"github.com/deconv/deconv/internal/vec"
)

// A channel is the band that one signal occupies.
type channel struct {
	dsp.Band
	noise float64 // density
	power float64 // of the signal
	// spread is the width of a flat band that is as concentrated as the signal. Skirts and harmonics add little to it.
	spread float64
	// core is the part of the band without the skirts.
	core dsp.Band
	// pulses is how many the signal has, once its train is being read.
	pulses int
}

// slack returns the samples within which the ends of a burst in the channel are known.
func (c channel) slack() int64 { return int64(8 / width(c.Band)) }

// dip returns the longest silence, in samples, that the envelope of PSK or QAM shows in the channel.
func (c channel) dip() int64 { return c.slack() / 2 }

// A view is the mean spectrum of a span, with the noise under it.
type view struct {
	density, noise spectrum
	rough          spectrum // the density before it was smoothed
	threshold      float32  // ratio to the noise that it alone does not reach
	centre, step   float64  // the frequency of bin 0, and from one bin to the next
	first, last    int      // the bins that mean anything
}

// A hill is a range of bins, ends included, round a peak.
type hill struct{ low, high, peak int }

func (v *view) band(h hill) dsp.Band {
	margin := 1 + float64(h.high-h.low)/16
	return dsp.Band{
		Low:  v.centre + max(float64(h.low)-margin, float64(v.first))*v.step,
		High: v.centre + min(float64(h.high)+margin, float64(v.last))*v.step,
	}
}

func (v *view) frequency(bin int) float64 { return v.centre + float64(bin)*v.step }

// excess returns the density of the signal in a bin, or 0 if it is lost in the noise.
func (v *view) excess(bin int) float32 {
	if bin < v.first || bin > v.last || v.density.at(bin) < v.threshold*v.noise.at(bin) {
		return 0
	}
	return v.density.at(bin) - v.noise.at(bin)
}

// smooth averages neighbouring bins of a spectrum of few frames, so that it has no
// valleys by chance, and sets the threshold.
func (v *view) smooth(frames int) {
	const looks = 16 // independent values that a bin should be the mean of
	side := min(looks/max(frames, 1), 6)
	v.rough = v.density
	for bin := range v.density {
		var sum float32
		for away := -side; away <= side; away++ {
			sum += v.rough.at(bin+away) / v.noise.at(bin+away)
		}
		v.density[bin] = sum / float32(2*side+1) * v.noise[bin]
	}
	v.threshold = 1.3 + 4/float32(math.Sqrt(float64(max(frames, 1)*(side+1))))
}

// highest returns the bin with the most signal in a range, and whether there is any.
func (v *view) highest(low, high int) (bin int, ok bool) {
	bin = low
	for i := low; i <= high; i++ {
		if v.excess(i) > v.excess(bin) {
			bin = i
		}
	}
	return bin, v.excess(bin) > 0
}

// hillAt returns the hill that a bin is on.
func (v *view) hillAt(bin int) hill {
	h := hill{bin, bin, bin}
	for range 4 { // A wider hill bridges wider gaps, and a higher one ends sooner.
		last := h
		h.low, h.high = v.edge(last, -1), v.edge(last, 1)
		h.high = min(h.high, h.low+bins-1)
		h.peak, _ = v.highest(h.low, h.high)
		if h == last {
			break
		}
	}
	return h
}

// edge walks down one side of a hill, to where it ends or meets another in a valley.
func (v *view) edge(h hill, direction int) int {
	top := v.density.at(h.peak)
	gap := 1 + (h.high-h.low)/8
	edge, valley := h.peak, h.peak
	for bin := h.peak + direction; (bin-edge)*direction <= gap && (bin-h.peak)*direction < bins*3/4; bin += direction {
		here, lowest := v.density.at(bin), v.density.at(valley)
		switch {
		case here < lowest:
			valley = bin
		case lowest*valleyRatio < min(here, top), here > spurRatio*top && lowest*spurRatio < top:
			return min(valley*direction, edge*direction) * direction
		}
		if v.excess(bin)*skirtRatio > top {
			edge = bin
		}
	}
	return edge
}

// findChannel returns the channel of the strongest signal that a span has within a band.
func (s *Scanner) findChannel(when span, within dsp.Band) (c channel, ok bool) {
	v := &s.view
	s.viewWhole(when)
	h, ok := s.findHill(when, within)
	if !ok {
		return c, false
	}
	c = v.channel(h)
	middle, narrow := v.concentration(h)
	if !narrow || when.len() < 2*bins {
		return c, true
	}
	s.viewClosely(when.widened(max(zoom*bins-when.len(), 0)/2+zoom), middle, c.noise)
	if h, ok = s.findHill(when, within); ok {
		c = v.channel(h)
	}
	return c, true
}

// concentration returns the frequency of the few bins that hold most of a hill's power, and
// reports whether they hold nearly all of it. It looks at the bins before they were smoothed.
func (v *view) concentration(h hill) (middle float64, narrow bool) {
	const nearlyAll = 0.9
	var total, most float32
	for bin := h.low; bin <= h.high; bin++ {
		total += v.rough.at(bin) - v.noise.at(bin)
		var sum float32
		for near := max(bin-zoomBins/2, h.low); near <= min(bin+zoomBins/2, h.high); near++ {
			sum += v.rough.at(near) - v.noise.at(near)
		}
		// The bin's own power settles which of several equal windows is the middle one.
		sum += v.rough.at(bin) / 100
		if sum > most {
			most, middle = sum, v.frequency(bin)
		}
	}
	return middle, most > nearlyAll*total
}

// withoutSkirts returns the part of a hill that holds nearly all of the sum of its bins.
func (v *view) withoutSkirts(h hill, sum float64) hill {
	const skirtShare = 0.015 // on each side
	for below := 0.0; h.low < h.peak && below+float64(v.excess(h.low)) < skirtShare*sum; h.low++ {
		below += float64(v.excess(h.low))
	}
	for above := 0.0; h.high > h.peak && above+float64(v.excess(h.high)) < skirtShare*sum; h.high-- {
		above += float64(v.excess(h.high))
	}
	return h
}

// channel returns the channel of a hill.
func (v *view) channel(h hill) channel {
	c := channel{Band: v.band(h)}
	var noises [bins]float32
	var sum, squares float64
	for bin := h.low; bin <= h.high; bin++ {
		noises[bin-h.low] = v.noise.at(bin)
		c.power += float64(v.excess(bin)) * v.step
		rough := float64(max(v.rough.at(bin)-v.noise.at(bin), 0))
		sum += rough
		squares += rough * rough
	}
	c.core = v.band(v.withoutSkirts(h, c.power/v.step))
	c.spread = width(c.Band)
	if squares > 0 {
		c.spread = sum * sum / squares * v.step
	}
	c.noise = float64(dsp.Median(noises[:h.high-h.low+1]))
	return c
}

// viewWhole sets the view to the whole band in a span.
func (s *Scanner) viewWhole(when span) {
	const mostFrames = 2048 // A longer span is sampled.
	v := &s.view
	hop := max(bins/2, when.len()/mostFrames)
	for at := when.from - bins/4; at+bins/2 < when.to; at += hop {
		s.history.load(s.frame[:], at, when.within(s.history.held()))
		s.averager.Add(s.frame[:], 0)
	}
	frames := s.averager.Frames()
	s.averager.Take(v.density[:])
	v.noise = s.floor.density
	vec.Scale(v.noise[:], float64(believed(s.floor.level(&v.density))))
	v.smooth(frames / 2)
	for bin := range s.whole {
		s.whole[bin] = max(v.density[bin]-v.noise[bin], 0)
	}
	v.centre, v.step, v.first, v.last = 0, 1.0/bins, -2*bins, 2*bins
	if !s.config.Complex {
		v.first, v.last = 0, bins/2-1
	}
}

// viewClosely sets the view to the neighbourhood of a frequency, which has a density of noise.
func (s *Scanner) viewClosely(when span, centre, noise float64) {
	const flat = 0.38 // share of the decimated band, on each side, that is passed
	v := &s.view
	filled := 0
	plan := dsp.Plan{Ratio: zoom, Pass: flat / zoom, Stop: (1 - flat) / zoom, Block: rowLen}
	s.history.tune(when, centre, plan, func(x []complex64) {
		for len(x) > 0 {
			n := copy(s.frame[filled:], x)
			x, filled = x[n:], filled+n
			if filled == bins {
				s.averager.Add(s.frame[:], 0)
				filled = copy(s.frame[:], s.frame[bins/2:])
			}
		}
	})
	frames := s.averager.Frames()
	s.averager.Take(v.density[:])
	vec.Scale(v.density[:], zoom)
	for bin := range v.noise {
		v.noise[bin] = float32(noise)
	}
	v.smooth(frames)
	v.centre, v.step = centre, 1.0/(zoom*bins)
	v.last = int(math.Floor(flat * bins))
	v.first = -v.last
}

// findHill returns the highest hill of the view within a band, joined with any other
// hills that are tones of the same FSK signal.
func (s *Scanner) findHill(when span, within dsp.Band) (h hill, ok bool) {
	v := &s.view
	middle := dsp.Wrap(within.Middle()-v.centre) / v.step
	reach := width(within) / 2 / v.step
	peak, ok := v.highest(int(math.Round(middle-reach)), int(math.Round(middle+reach)))
	if !ok {
		return h, false
	}
	return s.withOtherTones(when, v.hillAt(peak)), true
}
