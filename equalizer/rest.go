package equalizer

// rest works out how many blocks can pass unlearned, as there is little to learn
// from them: the taps are nearly right, or there has long been only noise.
func (o *output[T]) rest() {
	rule := o.blind.rule
	o.steadyBlocks = min(o.steadyBlocks+1, longSteady*longestRest)
	if o.lock != locked || rule.Drifting && !o.frozen {
		o.steadyBlocks = 0
	}
	long, longest := o.steadyBlocks/longSteady, longestRest
	if !o.watchesGain() { // That watch ends a rest at once if the eye closes.
		longest /= 2
	}
	rest := min(o.steadyBlocks/blocksPerRest, int(min(restError/rule.Error, longestRest))+long*long, longest)
	if o.frozen { // Its blocks only check the lock, whatever error the taps have.
		rest = min(2*max(o.steadyBlocks-entropyMemory/2, 0), longest)
	}
	if o.acquisition.exhausted() && o.detector.quiet() {
		rest = noiseRest + noiseRest*min(o.acquisition.pauses.last/longSteady, 1)
		if o.lock == holding {
			rest = holdingRest
		}
	}
	if o.busy() {
		rest = 0
	}
	o.resting = rest + 1
}

// busy reports whether the next block is needed: to be measured, or by work that is due.
func (o *output[T]) busy() bool {
	measuring := o.blind.surprised || o.blind.age <= gradedAge
	searching := !o.frozen && (!o.acquisition.exhausted() || o.acquisition.hasBetterResult())
	deciding := o.identify.due() && o.wantsAlphabet() || o.trainingWantsBlock()
	return measuring || searching || deciding || o.textbook != nil || o.in.rarePulses()
}

// A backoff spaces out attempts that keep failing.
type backoff struct{ wait, last int }

// due reports whether it is time for an attempt.
func (b *backoff) due() bool { return b.wait == 0 }

// tick counts a block, and reports whether it is time for an attempt.
func (b *backoff) tick() bool {
	b.wait = max(b.wait-1, 0)
	return b.due()
}

// fail doubles the wait, up to most blocks.
func (b *backoff) fail(most int) {
	b.last = min(max(2*b.last, 1), most)
	b.wait = b.last
}
