package vec

// Channel returns one channel from whole frames, in which each has
// width values. The result is in the memory of dst, unless it is frames itself.
func Channel(dst, frames []float32, channel, channels, width int) []float32 {
	if channels == 1 {
		return frames
	}
	dst = dst[:0]
	for at := channel * width; at < len(frames); at += channels * width {
		dst = append(dst, frames[at])
		if width == 2 {
			dst = append(dst, frames[at+1])
		}
	}
	return dst
}
