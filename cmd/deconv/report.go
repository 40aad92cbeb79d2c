package main

import "github.com/spf13/cobra"

// reportFlags is the flag --report.
type reportFlags struct{}

func addReportFlags(*cobra.Command) *reportFlags { return &reportFlags{} }

// A runReport gathers what the report shows. The methods of a nil one do nothing.
type runReport struct{}

// start returns nil without --report. others are the paths that run also uses.
func (*reportFlags) start(*run, ...string) (*runReport, error) { return nil, nil }

func (*runReport) write(_, _ []float32) error { return nil }
func (*runReport) commit(runSummary) error    { return nil }
func (*runReport) abort()                     {}

// step returns how many of n values of input to equalize before the next write.
func (*runReport) step(n int) int { return n }
