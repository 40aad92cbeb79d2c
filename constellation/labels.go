package constellation

// A LabelWriter takes a stream's decisions, in order.
type LabelWriter interface {
	// WriteLabels takes labels of one alphabet, and neither changes nor retains them.
	// If that is [None], no alphabet has been found yet, and each label is a guess of 0 or 1.
	WriteLabels(labels []uint8, a Alphabet) error
}
