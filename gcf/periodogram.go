package gcf

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/deconv/deconv/internal/vec"
)

const (
	// minHop keeps a segment long enough to taper when there are very few lags.
	minHop = 8

	// windowParts is the number of sums in which a window's segments are kept. A
	// reading transforms only what is left of the oldest. Taking old segments off
	// one sum would be cheaper, but the rounding error of a spike would stay in it.
	windowParts = 32
)

// A Periodogram keeps the ordinary power spectrum of a stream, to set beside the
// generalized one of an [Estimator] with the same [Config].
//
// It follows Welch: segments of twice the lags overlap by half, and each loses
// its mean and is tapered by a Hann window. One more segment takes in the latest
// samples. Samples that are not finite count for nothing. White noise of variance
// v has the power v at every frequency, and the powers of channels add. A segment's
// work is spread over the samples that follow it.
type Periodogram struct {
	config  Config
	history history
	hop     int64 // half a segment: segment j starts at sample j*hop

	parts   []average // a ring of sums of segments; just one without a window
	perPart int64     // segments in each
	reading average   // also scratch for a segment
	medians *remedian // nil without Config.Median
	segment segment
	pending bool // the segment is one of the stream's own, and has not joined its part
	power   []float64
}

// An average is a sum of squared transforms, with the sum of the squared tapers
// that it is to be divided by. Its bins are in the order that [vec.Reverse] gives.
type average struct {
	power  []float64
	energy float64
}

func (a *average) add(b *average) {
	floats.Add(a.power, b.power)
	a.energy += b.energy
}

func (a *average) reset() {
	clear(a.power)
	a.energy = 0
}

func (a *average) scale(by float64) {
	floats.Scale(by, a.power)
	a.energy *= by
}

// NewPeriodogram returns a periodogram that has seen no samples. It makes no use
// of the config's bandwidth.
func NewPeriodogram(config Config) (*Periodogram, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	return newPeriodogram(config, config.ordinaryLayout())
}

// A layout gives the sizes of a periodogram.
type layout struct {
	hop    int // half a segment
	points int // of a transform
}

func (c Config) ordinaryLayout() layout { return layout{max(c.maxLag(), minHop), gridLen(c.maxLag())} }

// parts returns the number of sums that hold a window's segments, and the segments in each.
func (l layout) parts(window int) (parts int, perPart int64) {
	if window == 0 {
		return 1, math.MaxInt64 / 2
	}
	segments := window / l.hop
	each := segments/windowParts + 1
	return segments/each + 1, int64(each)
}

func newPeriodogram(config Config, l layout) (*Periodogram, error) {
	hop, n := l.hop, l.points
	history, err := newHistory(config.frameLen(), max(3*hop, config.Window))
	if err != nil {
		return nil, err
	}
	parts, perPart := l.parts(config.Window)
	p := &Periodogram{
		config:  config,
		history: history,
		hop:     int64(hop),
		parts:   make([]average, parts),
		perPart: perPart,
		reading: average{power: make([]float64, n)},
		power:   make([]float64, n+1),
	}
	p.segment = newSegment(&p.history, l)
	for i := range p.parts {
		p.parts[i].power = make([]float64, n)
	}
	if config.Median {
		p.medians = newRemedian(config, len(p.blank(0).Power))
	}
	return p, nil
}

// Reset forgets every sample.
func (p *Periodogram) Reset() {
	p.history.reset()
	p.pending = false
	if p.medians != nil {
		p.medians.rows = p.medians.rows[:0]
	}
}

// part returns the sum that a segment belongs to.
func (p *Periodogram) part(segment int64) *average {
	return &p.parts[segment/p.perPart%int64(len(p.parts))]
}

// Write takes interleaved frames. It fails only if the last one is incomplete,
// and then takes none.
func (p *Periodogram) Write(src []float32) error {
	if len(src)%p.config.frameLen() != 0 {
		return errPartialFrame
	}
	p.write(src)
	return nil
}

// Gap tells of n samples lost before the next write. A gap longer than a segment
// counts as one segment.
func (p *Periodogram) Gap(n int64) { p.history.fillGap(min(n, 2*p.hop), p.write) }

func (p *Periodogram) write(src []float32) {
	h := &p.history
	for len(src) > 0 {
		src = h.take(src, int(p.hop-h.count%p.hop))
		since := (h.count-1)%p.hop + 1 // samples since the last segment ended
		p.workUntil(float64(since) / float64(p.hop))
		if since == p.hop && h.count >= 2*p.hop {
			p.startSegment(h.count/p.hop - 2)
		}
	}
}

// startSegment starts the work on the segment of that number.
func (p *Periodogram) startSegment(number int64) {
	sum := p.part(number)
	if number%p.perPart == 0 {
		sum.reset()
	} else if p.config.Memory != 0 {
		sum.scale(p.config.decay(int(p.hop)))
	}
	if p.medians != nil { // They need the segment alone.
		sum = &p.reading
		sum.reset()
	}
	p.segment.start(sum, number*p.hop, (number+2)*p.hop)
	p.pending = true
}

// workUntil works on the pending segment, if there is one, until a share of it is done.
func (p *Periodogram) workUntil(share float64) {
	if !p.pending {
		return
	}
	s := &p.segment
	s.workUntil(share)
	p.pending = s.next < s.steps
	if p.pending || p.medians == nil {
		return
	}
	p.part(s.from / p.hop).add(s.sum)
	if s.varies {
		p.medians.add(p.spectrumOf(s.sum, 0).Power, s.from)
	}
}

// WriteIQ is [Periodogram.Write] for I/Q samples.
func (p *Periodogram) WriteIQ(src []complex64) error {
	if !p.config.Complex {
		return errNotComplex
	}
	return p.Write(vec.Floats(src))
}

// Spectrum returns the ordinary power spectrum, two-sided for I/Q. The rate is in
// Hz, or 0 if unknown. The errors are those of [Estimator.Values].
func (p *Periodogram) Spectrum(rate float64) (Spectrum, error) {
	if _, err := p.config.lagsFor(p.history.finite()); err != nil {
		return Spectrum{}, err
	}
	if !p.history.varied() {
		return Spectrum{}, ErrConstant
	}
	sum := p.sum()
	if sum.energy < minPairs {
		return Spectrum{}, ErrNoPairs
	}
	return p.spectrumOf(sum, rate), nil
}

// MedianSpectrum is like [Periodogram.Spectrum], but takes the median of the segments
// at each frequency, so bursts in fewer than half of them hardly show. It needs
// Config.Median. It is scaled to give noise the same power, so a tone is up to
// 1.6 dB higher. Constant segments are left out. Until one is whole, it is the mean.
//
// Beyond 64 segments it is a median of medians, and may leave out the oldest ninth of a window.
func (p *Periodogram) MedianSpectrum(rate float64) (Spectrum, error) {
	if p.medians == nil {
		return Spectrum{}, errNoMedian
	}
	s, err := p.Spectrum(rate)
	if err == nil && p.medians.median(s.Power, p.history.count) {
		channels := float64(max(p.config.Channels, 1))
		floats.Scale(channels/mathext.GammaIncRegInv(channels, 0.5), s.Power)
	}
	return s, err
}

// blank returns a spectrum whose powers are yet to be set.
func (p *Periodogram) blank(rate float64) Spectrum {
	n := len(p.reading.power)
	s := Spectrum{Power: p.power[:n/2+1], Step: gridStep(rate, n)}
	if p.config.Complex {
		s.Power, s.Start = p.power, -s.Step*float64(n/2)
	}
	s.scatter = welchScatter(int(min(p.hop, p.history.count/2, int64(cmp.Or(p.config.Window/2, MaxLags)))))
	return s
}

// spectrumOf returns the spectrum of a sum.
func (p *Periodogram) spectrumOf(sum *average, rate float64) Spectrum {
	s, n, scale := p.blank(rate), len(sum.power), 1/(sum.energy*historyGain*historyGain)
	bin := func(k int) float64 { return scale * sum.power[vec.Reverse(k&(n-1), n)] }
	if p.config.Complex {
		for k := range s.Power {
			s.Power[k] = bin(k - n/2)
		}
		return s
	}
	// Real channels went in as I and Q. Folding cancels their cross terms.
	for k := range s.Power {
		s.Power[k] = (bin(k) + bin(-k)) / 2
	}
	return s
}

// sum adds up the segments that count now.
func (p *Periodogram) sum() *average {
	p.workUntil(1)
	sum, now, oldest := &p.reading, p.history.count, int64(0)
	if p.config.Window != 0 {
		oldest = max(0, now-int64(p.config.Window))
	}
	sum.reset()
	for segment := (oldest + p.hop - 1) / p.hop; (segment+2)*p.hop <= now; segment++ {
		if segment%p.perPart != 0 {
			p.addSegment(sum, segment*p.hop, (segment+2)*p.hop)
			continue
		}
		sum.add(p.part(segment))
		segment += min(p.perPart, now/p.hop) - 1
	}
	if late := now % p.hop; late > 0 || now-oldest < 2*p.hop {
		sum.scale(p.config.decay(int(late)))
		p.addSegment(sum, max(oldest, now-2*p.hop), now)
	}
	return sum
}

// addSegment adds the samples in [from, to) to sum, at once.
func (p *Periodogram) addSegment(sum *average, from, to int64) {
	p.segment.start(sum, from, to)
	p.segment.workUntil(1)
}
