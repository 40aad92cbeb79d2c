// Package report draws what happened to a signal.
package report
