package equalizer

func (l lock) String() string {
	return name(int(l), "acquiring", "resuming", "locked", "holding", "reacquiring")
}

// Lock returns the name of the first output's state.
func (e *Equalizer[T]) Lock() string { return e.outputs[0].lock.String() }
