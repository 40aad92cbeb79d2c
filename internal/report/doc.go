// Package report draws what happened to a signal: the page of a whole run,
// single plots, and histograms for a terminal.
//
// A [Recorder] follows a run in fixed memory and then writes its page. The
// functions that return a [Figure] describe one plot, and [Save] draws it. Only
// draw.go and encode.go know gonum/plot. The build tag noplot leaves them out,
// and then [Available] is false and whatever draws returns an error.
package report
