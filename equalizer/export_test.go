package equalizer

func (l lock) String() string {
	return name(int(l), "acquiring", "resuming", "locked", "holding", "reacquiring")
}

// Work returns all that the meters have counted, in ticks' worth.
func (e *Equalizer[T]) Work() (ticks float64) {
	for _, o := range e.outputs {
		ticks += float64(o.Spent) / float64(tickWork[T]())
	}
	return ticks
}

// Lock returns the name of the first output's state.
func (e *Equalizer[T]) Lock() string { return e.outputs[0].lock.String() }
