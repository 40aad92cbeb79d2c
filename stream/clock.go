package stream

import "time"

// A Clock tells the time since an arbitrary origin, and never runs backwards. A capture
// calls Now from both its sampling thread and its reader.
type Clock interface {
	Now() time.Duration

	// SleepUntil returns at time t or later, and at once if t has passed.
	SleepUntil(t time.Duration)
}

// SystemClock is the host's monotonic [Clock]. On Linux it is CLOCK_MONOTONIC,
// which also stamps GPIO events, and it sleeps in the kernel to an absolute
// deadline, since Go's own timers cannot pace above about 1 kHz.
type SystemClock struct{}
