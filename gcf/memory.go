package gcf

// Bytes returns about how much memory an [Estimator] and a [Periodogram] of a valid
// config take, so that a caller can refuse one that is too large before it is made.
func (c Config) Bytes() (estimator, periodogram int64) {
	lags, frameLen, grid := int64(c.maxLag()), int64(c.frameLen()), int64(gridLen(c.maxLag()))
	estimator = 8*frameLen*int64(c.historyLen()+WarmUp) + 40*lags + 20*grid
	if clipped := c.clippedLayout(); !c.ValuesOnly {
		estimator += clipped.bytes(c)
	}
	if n := int64(c.transformLen()); n > 0 {
		estimator += 72*n + 16*lags*int64(c.Window/c.blockLen()+2)
	}

	periodogram = c.ordinaryLayout().bytes(c)
	if bins := grid / 2; c.Median && c.Complex {
		periodogram += 4 * mostRows * 2 * bins
	} else if c.Median {
		periodogram += 4 * mostRows * bins
	}
	return estimator, periodogram
}

// bytes returns about how much memory a periodogram takes, without its medians.
func (l layout) bytes(c Config) int64 {
	parts, _ := l.parts(c.Window)
	return 8*int64(c.frameLen())*int64(max(3*l.hop, c.Window)) + 8*int64(1+min(c.frameLen(), 2))*int64(l.hop) + int64(l.points)*int64(8*parts+32)
}
