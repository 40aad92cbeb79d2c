package detect

import "github.com/deconv/deconv/internal/vec"

// A history holds the latest samples of a stream, by their place in it.
type history[T vec.Sample] struct {
	ring  []T   // its length is a multiple of blockLen
	count int64 // samples so far
}

func (h *history[T]) write(x []T) {
	for len(x) > 0 {
		n := copy(h.ring[h.index(h.count):], x)
		h.count += int64(n)
		x = x[n:]
	}
}

func (h *history[T]) index(at int64) int { return int(at % int64(len(h.ring))) }

// block returns the samples from a multiple of blockLen up to the next, or to the end.
func (h *history[T]) block(from int64) []T {
	return h.ring[h.index(from):][:min(blockLen, h.count-from)]
}

// read sets dst to the samples from one on. Those that it does not hold are stood in for by
// the nearest block's, which look like the signal, as zeros would not.
func (h *history[T]) read(dst []complex64, from int64) {
	oldest := max(h.count-int64(len(h.ring)), 0)
	filler := min(blockLen, h.count)
	for len(dst) > 0 && filler > 0 {
		at := from
		for at < oldest {
			at += filler
		}
		for at >= h.count {
			at -= filler
		}
		run := h.ring[h.index(at):]
		run = run[:min(int64(len(run)), int64(len(dst)), h.count-at)]
		if from < oldest {
			run = run[:min(int64(len(run)), oldest-from)]
		}
		widen(dst, run)
		dst, from = dst[len(run):], from+int64(len(run))
	}
}

// widen sets dst to x, with no imaginary part if x is real.
func widen[T vec.Sample](dst []complex64, x []T) {
	if vec.Width[T]() == 2 {
		copy(dst, vec.Samples[complex64](vec.Floats(x)))
		return
	}
	for n, v := range vec.Floats(x) {
		dst[n] = complex(v, 0)
	}
}

// narrow is the inverse of widen.
func narrow[T vec.Sample](dst []T, x []complex64) {
	if vec.Width[T]() == 2 {
		copy(vec.Samples[complex64](vec.Floats(dst)), x)
		return
	}
	values := vec.Floats(dst)
	for n, v := range x {
		values[n] = real(v)
	}
}

// lockFlags says of each flagLen symbols of a block whether all of them were locked, the first in the lowest bit.
type lockFlags uint8

const allLocked lockFlags = 1<<(blockLen/flagLen) - 1

// at reports whether a block's n-th symbol was locked.
func (f lockFlags) at(n int) bool { return f>>(n/flagLen)&1 != 0 }

// run returns where the run of equal flags ends that starts at a block's n-th symbol.
func (f lockFlags) run(n, length int) (end int) {
	for end = (n/flagLen + 1) * flagLen; end < length && f.at(end) == f.at(n); {
		end += flagLen
	}
	return min(end, length)
}
