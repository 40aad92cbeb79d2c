//go:build unix

// Package measure holds what the benchmark programs share.
package measure

import (
	"log"
	"syscall"
	"time"
)

// Check ends the program if err is not nil.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must returns v, or ends the program if err is not nil.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Usage returns the resources that this process has used so far.
func Usage() (u syscall.Rusage) {
	Check(syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return u
}

// CPU runs work, and returns the seconds of processor time that the process
// used meanwhile. Unlike the clock's time, that hardly depends on other programs.
func CPU(work func()) float64 {
	before := Usage()
	work()
	after := Usage()
	return time.Duration(after.Utime.Nano() - before.Utime.Nano() + after.Stime.Nano() - before.Stime.Nano()).Seconds()
}
