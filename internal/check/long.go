package check

import "testing"

// Long skips a test under -short, which is how the emulators and the race detector run.
func Long(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("too long for -short")
	}
}
