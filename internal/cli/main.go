// Package cli is the deconv command: its flags, files, signals and printing.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/internal/fault"
)

// Exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
	exitPipe   = 141 // as a shell reports a program that SIGPIPE has ended
)

// version is what Main was given.
var version string

// commands make the commands, each of which must do its work in RunE.
var commands = []func() *cobra.Command{
	newRunCommand, newScanCommand, newDemoCommand, newInfoCommand, newConvertCommand, newRecordCommand,
	newEnvelopeCommand, newGCFCommand, newSpectrumCommand,
	newDensityCommand, newEntropyCommand, newDivergenceCommand, newClusterCommand,
}

// Main runs the command line args on the process's standard streams and signals,
// and returns the exit status. An empty release is the module's version.
func Main(release string, args []string) int {
	version = release
	ctx := heedSignals()
	return execute(ctx, args, os.Stdin, interruptible(ctx, os.Stdout), interruptible(ctx, os.Stderr))
}

// execute runs one command line and returns its exit status.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "deconv",
		Short:         "Remove unknown linear distortion from a live or recorded signal",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// Whatever goes wrong before a command starts its work is wrong usage.
	started := false
	for _, newCommand := range commands {
		cmd := newCommand()
		work := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			started = true
			return work(cmd, args)
		}
		groupHelp(cmd)
		root.AddCommand(cmd)
	}
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitDone
	case !started || errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "deconv: %s (see %s --help)\n", oneLine(err), cmd.CommandPath())
		return exitUsage
	case readerIsGone(err):
		return exitPipe
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "deconv: interrupted")
	default:
		fmt.Fprintf(stderr, "deconv: %s\n", oneLine(err))
	}
	return exitFailed
}

// A usageError is a fault in the command line rather than in the data.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// usagef returns an error that ends the program with exitUsage.
func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// oneLine returns err's text on one line, without the names of the packages that
// it came through.
func oneLine(err error) string {
	text := err.Error()
	for f, ok := errors.AsType[*fault.Error](err); ok; f, ok = errors.AsType[*fault.Error](f.Reason) {
		text = strings.Replace(text, f.Error(), f.Reason.Error(), 1)
	}
	return printable(strings.Join(strings.Fields(text), " "))
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	if version == "" {
		return "(devel)"
	}
	return version
}
