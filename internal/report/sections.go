package report

import (
	"cmp"
	"fmt"

	"github.com/deconv/deconv/equalizer"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/pipeline"
)

// A Run is what is known of a run only at its end.
type Run struct {
	Name    string   // of the input
	Verdict string   // in plain words
	Notes   []string // sentences that follow it

	Rate             float64 // of the input, in Hz, or 0 if unknown
	SamplesPerSymbol float64 // as measured; 0 keeps the Config's
	Source           equalizer.Source
	Status           equalizer.Status
	Filter           *equalizer.Filter
	// Fixed says that Filter made every output, so that none needs time to settle.
	// Fitted says also that Status is the verdict of a fit to the whole input.
	Fixed, Fitted bool

	Outputs []pipeline.Output
	// Inputs names each input, and Shown is the one to show before the equalizer.
	Inputs []string
	Shown  int
	// Channel is the estimate, if there is one. Its times are in frames at
	// SourceRate, which is that of the input before any front end.
	Channel    []pipeline.Response
	SourceRate float64
	Search     Search
	// Records, if not nil, pictures an input of many records.
	Records *RecordImage
	// Excerpt is a link's symbols and their place in the input that is shown.
	Excerpt pipeline.Excerpt
}

// A section is a heading, what to see under it, and its figures.
type section struct {
	heading, words string
	figures        []Figure
}

// The excess kurtosis below which a locked output is taken for symbols, and above
// which any is taken for impacts. 256-QAM has -0.6, and Laplace noise nearly 3.
const (
	symbolKurtosis = -0.3
	impactKurtosis = 1
)

// The lengths of the waveforms.
const (
	waveformSymbols = 100
	waveformLink    = 40 // symbols
	waveformImpacts = 1000
)

// A comparison is the input and the output over the same stretch of a run.
type comparison struct {
	before, after *signal
	rate, sps     float64
	locked        bool // over that stretch
	inBurst       bool
}

// compare chooses the stretch to show: the one on which the equalizer was
// locked; failing that, one that was not silent; failing that, the end.
func (r *Recorder) compare(run Run) comparison {
	e, locked := r.locked.best(r)
	// A fixed filter is as good between impacts as on them, and their spectrum needs length.
	if !locked || run.Fixed && newSignal(afterSide, e.values[outputs], r.width == 2).kurtosis() > 0 {
		var active bool
		e, active = r.active.best(r)
		if !active {
			e = r.view(position{}, r.now)
		}
		locked = run.Status.Locked()
	}
	inBurst := run.Fitted && run.Status.Locked() && r.burst.clearerThan(e, r.width)
	if inBurst {
		e = r.burst.held
	}
	if !run.Fixed {
		e = e.settled(r.width)
	}
	c := comparison{
		before: newSignal(beforeSide, e.values[inputs], r.width == 2), after: newSignal(afterSide, e.values[outputs], r.width == 2),
		rate: run.Rate, sps: cmp.Or(run.SamplesPerSymbol, r.sps), locked: locked, inBurst: inBurst,
	}
	end := float64(e.to[outputs])
	if c.sps > 1 { // The clock wanders, so count back from the input's end.
		end = float64(e.to[inputs])
	}
	c.before.start = float64(e.to[inputs]) - float64(len(c.before.x))
	c.after.start, c.after.step = end-float64(run.Status.Delay)-float64(len(c.after.x))*c.sps, c.sps
	c.before.sps = c.sps
	return c
}

// extent says which part of the input the panels show.
func (c comparison) extent(total int64) string {
	x, sample := timeAxis("", c.rate)
	from, to := c.before.start, c.before.start+float64(len(c.before.x))
	if from == 0 && to == float64(total) || len(c.before.x) == 0 {
		return "Before and after show all of the input."
	}
	part := x.words((to-from)*sample) + " of the input"
	if c.inBurst {
		part = "only the clearest " + part
	}
	return fmt.Sprintf("Before and after show %s, starting %s in.", part, x.words(from*sample))
}

// sections returns all that the page shows of a run.
func (r *Recorder) sections(c comparison, run Run) []section {
	kurtosis := c.after.kurtosis()
	symbols := c.sps > 1 || len(run.Outputs) > 0 && run.Outputs[0].Named() || c.locked && kurtosis < symbolKurtosis
	impacts := !symbols && (kurtosis > impactKurtosis || run.Source == equalizer.Impulsive)

	// Only the pipeline knows where in a link's input its symbols lie.
	timed := c
	if c.sps > 1 && len(run.Excerpt.Output) > 0 {
		timed.before, timed.after = signalsOf(run.Excerpt, c.after.iq)
	}

	var sections []section
	if symbols || c.after.iq {
		sections = append(sections, timed.symbols(symbols))
	}
	if impacts && run.Records == nil { // The only rate in records is their own.
		figures, words := envelopes(c.before, c.after, c.rate)
		if !c.locked {
			words += " With no lock, do not take a line for a fault: tones that beat make lines too."
		}
		sections = append(sections, section{"Envelope spectrum", "Impacts that repeat make lines at their rate and its multiples. " + words, figures})
	}
	return append(sections, timed.waveforms(impacts), section{
		"Density", "Distortion mixes samples, and pushes their density towards a Gaussian bell. A recovered source is further from it.",
		[]Figure{c.before.density(impacts), c.after.density(impacts)},
	}, c.spectra(), r.learning(c, run), c.channel(run, impacts))
}

func (c comparison) symbols(found bool) section {
	if c.after.iq {
		s := section{heading: "I/Q plane", words: "Darker is more often."}
		if found {
			s = section{heading: "Constellation", words: "Darker is more often. The phase cannot be recovered blind, so the " +
				"points may be turned. Rings are points that a carrier offset keeps turning."}
		}
		s.figures = []Figure{c.before.plane(s.heading), c.after.plane(s.heading)}
		return s
	}
	words := "The wider the gaps at time 0, the easier the symbols are to tell apart. "
	if c.sps > 1 {
		words += "The input is folded on the recovered clock. The output has one sample a symbol, joined here by raised-cosine pulses."
	} else {
		words += "There is one sample a symbol, so only time 0 is measured: raised-cosine pulses join the samples."
	}
	return section{"Eye", words, []Figure{c.before.eye(), c.after.eye()}}
}

// waveforms shows a short piece that both signals cover: round the largest impact,
// or else the last.
func (c comparison) waveforms(impacts bool) section {
	first := max(c.before.start, c.after.start)
	last := max(min(c.before.start+float64(len(c.before.x)-1)*c.before.step, c.after.start+float64(len(c.after.x)-1)*c.sps), first+1)
	length, middle := float64(waveformSymbols), last
	if c.sps > 1 {
		length = waveformLink * c.sps
	}
	if impacts {
		largest := 0.0
		for i, v := range c.after.x {
			if vec.Power(v) > largest {
				largest, middle = vec.Power(v), c.after.start+float64(i)
			}
		}
		length = waveformImpacts
	}
	from := max(min(middle-length/2, last-length), first)
	to := min(from+length, last)
	x, sample := timeAxis("", c.rate)
	return section{
		"Waveform", fmt.Sprintf("Both start %s into the input; the filter's delay is taken out. The output's sign may be reversed.", x.words(from*sample)),
		[]Figure{c.before.waveform(from, to, c.rate), c.after.waveform(from, to, c.rate)},
	}
}

func (c comparison) spectra() section {
	ordinaryBefore, generalBefore := c.before.spectrum(ordinarySpectrum, c.rate, c.sps), c.before.spectrum(generalizedSpectrum, c.rate, c.sps)
	ordinaryAfter, generalAfter := c.after.spectrum(ordinarySpectrum, c.rate, c.sps), c.after.spectrum(generalizedSpectrum, c.rate, c.sps)
	words := "Independent samples have flat spectra. The generalized one is hardly moved by spikes, but adds harmonics to a tone."
	if c.sps > 1 {
		words += " The output reaches half the symbol rate, and both means are taken up to there."
	}
	return section{
		"Spectra", words,
		[]Figure{
			spectrumFigure("Ordinary spectrum", c.rate, ordinaryBefore, ordinaryAfter),
			spectrumFigure("Generalized spectrum", c.rate, generalBefore, generalAfter),
		},
	}
}

// spacing returns the inputs between two taps.
func (c comparison) spacing(f *equalizer.Filter) float64 { return c.sps / float64(f.Decimation) }

func (r *Recorder) learning(c comparison, run Run) section {
	const scale = "Noise has an entropy of 0 here, and a source less. The running estimate starts at 0, and follows slowly. "
	entropy := r.timeline.figure(r.now[inputs], c.rate)
	words := scale + r.timeline.words(c.rate) + " The taps are those at the end."
	if run.Fitted {
		// The running status has seen less than the fit, whose verdict stands.
		level := run.Status.Entropy
		entropy.series[0].name, entropy.bands, entropy.remark = "running", nil, ""
		entropy.series = append(entropy.series, series{"whole input", inkColour, dashes, []point{{entropy.x.min, level}, {entropy.x.max, level}}})
		if level < entropy.y.min {
			entropy.y = entropy.y.over(level, entropy.y.max, 0.05)
		}
		words = scale + "One filter was fitted to the whole input, so there are no lock events."
	}
	return section{"Entropy and taps", words, []Figure{entropy, tapsFigure(run.Filter, c.spacing(run.Filter), c.rate)}}
}

func (c comparison) channel(run Run, impacts bool) section {
	if len(run.Channel) > 1 || len(run.Channel) == 1 && run.Channel[0].Decided {
		return estimatedChannel(run)
	}
	words := "The inverse of the taps. It is the true channel as far as the source's samples are independent and the noise is low."
	if impacts {
		words += " Taps that bring out impacts also reject tones and noise, which show here as false peaks."
	}
	if run.Filter.Decimation > 1 {
		words += " It includes the symbols' pulse, and is known only up to half the symbol rate."
	}
	if !run.Status.Locked() {
		words = "The inverse of the taps. They were not locked at the end, so this need not be the true channel."
	}
	return section{"Implied channel", words, channelFigures(run.Filter, c.spacing(run.Filter), c.rate)}
}
