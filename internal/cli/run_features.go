package cli

import (
	"github.com/spf13/cobra"

	"github.com/deconv/deconv/internal/monitor"
	"github.com/deconv/deconv/pipeline"
)

// runFeatures each add their flags to run. Every step is taken in this order.
var runFeatures = []func(*cobra.Command) runFeature{
	addRunFilter,
	addRunRecords,
	addRunSymbols,
	addRunRegressors,
	addRunReference,
	addRunLink,
	addRunFrontEnd,
	addRunOutput,
	addRunDecisions,
	addRunSoft,
	addRunChannel,
	addRunTrace,
	addRunSpectrum,
	addRunReport,
	addRunSpare,
	addRunState,
	addRunHTTP,
}

// A runSummary is what run prints. A feature embeds its JSON keys here.
type runSummary struct {
	timingSummary
	filterSummary
	symbolsSummary
	regressorSummary
	linkSummary
	frontEndSummary
	stateSummary
	recordsSummary
	Reference *referenceSummary `json:"reference,omitempty"`

	status pipeline.Status
	rate   float64         // of the equalizer's input, as measured if that is truer; 0 if unknown
	stride float64         // samples of the input for each of those
	notes  []string        // sentences that follow the verdict
	gauges []monitor.Gauge // for the live page and the metrics
}

// A runFeature is a group of run's flags, and what they do at each step. Any
// field may be left out.
type runFeature struct {
	// results names its flags that give a run something to do.
	results []string

	// configure checks the flags and sets run.config, before the input is opened.
	configure runStep
	// open checks them against run.in and reserves each of its results, before
	// the input is read.
	open runStep
	// start is for when run.pipeline is made and knows its formats.
	start runStep
	// finish fills its results. They are put in place together, afterwards.
	finish runStep
	// close is called last, however far the run came.
	close func()

	// explain rewords an error of the pipeline to name the flags, or returns nil.
	explain func(*run, error) error
	// summarize sets its keys and adds its notes, from the summary's status and
	// rate. With --http it is also called between blocks, so it must be quick.
	summarize func(*run, *runSummary)
}

type runStep func(*run) error
