package equalizer

import (
	"cmp"
	"math"

	"github.com/deconv/deconv/internal/adapt"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/ringbuf"
)

// Limits of [Config.Order].
const (
	MinOrder = 0.1
	MaxOrder = 10
)

const (
	defaultWindow = 32   // outputs in the density
	defaultStep   = 1e-4 // factor on the gradient

	// narrowestShare of Silverman's bandwidth is where the default stops narrowing.
	narrowestShare = 0.5

	// driftMemory is the number of blocks over which the taps' moves are summed.
	driftMemory = 32

	// The taps are moving once their summed move has startsMoving times the power that
	// random steps would give it, and until it has stopsMoving times that.
	startsMoving, stopsMoving = 8, 1.5
)

// A textbook runs the stochastic information gradient, and chooses those of its
// settings that were not stated.
type textbook[T Sample] struct {
	*adapt.SIG[T]
	x       *ringbuf.Window[T] // The gradient looks further back than a block's history.
	history int

	statedOrder, statedBandwidth float64
	silverman                    float64 // the bandwidth that suits a window of Gaussian outputs

	move   []T     // scratch
	drift  []T     // their recent moves, summed
	chance float64 // the power that drift would have if the moves were independent
	blocks int
	moving bool
}

func newTextbook[T Sample](c Config, l adapt.Layout) (*textbook[T], error) {
	window := cmp.Or(c.Window, defaultWindow)
	// An I/Q output of unit power has half of it in each coordinate.
	dims := float64(vec.Width[T]())
	silverman := math.Pow(4/((dims+2)*float64(window)), 1/(dims+4)) / math.Sqrt(dims)
	sig, err := adapt.NewSIG[T](c.Taps, window, cmp.Or(c.Step, defaultStep), cmp.Or(c.Bandwidth, narrowestShare*silverman))
	if err != nil {
		return nil, err
	}
	t := &textbook[T]{
		SIG: sig, history: l.History() + sig.Reach(),
		statedOrder: c.Order, statedBandwidth: c.Bandwidth, silverman: silverman,
		move: make([]T, c.Taps), drift: make([]T, c.Taps), moving: true,
	}
	t.tune(&statistics{}, false)
	t.x, err = ringbuf.NewWindow[T](l.RowLen() + sig.Reach())
	return t, err
}

// emit sets y to the outputs for the latest inputs.
func (t *textbook[T]) emit(y, latest []T, f adapt.Filter[T], adapts bool) {
	t.x.Write(latest)
	t.Filter(y, t.x.Samples()[t.x.Len()-t.history-len(latest)+f.At:], f.W, adapts)
}

// tune chooses the settings for outputs like the recent ones. Heavy tails need order 2,
// whose gradient comes from the crowded middle. Light ones need order 1, whose gradient
// comes from the edges, and gain from a bandwidth that narrows as their entropy falls.
// But a narrow kernel has false minima, so that waits until a source has been found.
func (t *textbook[T]) tune(recent *statistics, found bool) {
	order, share := 1.0, 1.0
	if recent.shape.Kurtosis() > 0 {
		order = 2
	} else if found {
		share = vec.Clamp(math.Exp(recent.entropy), narrowestShare, 1)
	}
	t.Order, t.Bandwidth = cmp.Or(t.statedOrder, order), cmp.Or(t.statedBandwidth, share*t.silverman)
}

// watch takes the taps from before and after a block, and decides whether they are still moving.
func (t *textbook[T]) watch(before, after []T) {
	const kept = 1 - 1.0/driftMemory
	move := t.move
	copy(move, after)
	vec.Mix(move, 1, before, -1)
	vec.Mix(move, 1, after, -vec.Dot(move, after)/vec.Dot(after, after)) // A change of gain does not count.
	vec.Mix(t.drift, kept, move, 1)
	t.chance = kept*kept*t.chance + vec.Dot(move, move)
	t.blocks = min(t.blocks+1, driftMemory)

	limit := stopsMoving
	if !t.moving {
		limit = startsMoving
	}
	t.moving = t.blocks < driftMemory || vec.Dot(t.drift, t.drift) > limit*t.chance
}

// textbookHasMoreToDo reports whether the textbook update is still on its way. Where the
// input is weak it moves too slowly to be seen, but its output is then far from white.
func (o *output[T]) textbookHasMoreToDo() bool {
	return o.textbook != nil && !o.frozen && (o.textbook.moving || o.blind.redundancy > maxRedundancy)
}
