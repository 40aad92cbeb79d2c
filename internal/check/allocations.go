package check

import (
	"runtime"
	"strings"
)

// Allocations returns how many times one call of f allocates on its own goroutine.
//
// testing.AllocsPerRun discards the first call, and counts the whole process, so
// that the runtime's scavenger can now and then fail a test of a single long call.
func Allocations(f func()) int64 {
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	before := watchedAllocations()
	watch(f)
	return watchedAllocations() - before
}

// watch marks the stacks that count.
//
//go:noinline
func watch(f func()) { f() }

func watchedAllocations() (n int64) {
	runtime.GC() // which publishes the profile
	var records []runtime.MemProfileRecord
	size, whole := runtime.MemProfile(nil, true)
	for !whole {
		records = make([]runtime.MemProfileRecord, 2*size)
		size, whole = runtime.MemProfile(records, true)
	}
	for _, record := range records[:size] {
		frames := runtime.CallersFrames(record.Stack())
		for more := true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			if frame.Function == "runtime.typeAssert" {
				break // The runtime fills its cache for an assertion at a random call, once.
			}
			if strings.HasSuffix(frame.Function, "/check.watch") {
				n += record.AllocObjects
			}
		}
	}
	return n
}
