package cli

import (
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/internal/report"
)

// A pictureValue is a flag value for the path of a plot or a report. A build
// that cannot draw refuses it with the other flags, before any work.
type pictureValue string

func (v *pictureValue) String() string { return string(*v) }

func (v *pictureValue) Type() string { return "file" }

func (v *pictureValue) Set(path string) error {
	switch {
	case !report.Available:
		return usagef("this build has no plots; build deconv without the tag noplot, or copy the recording to a desk")
	case path == "" || path == "-":
		return usagef("must name a file")
	}
	*v = pictureValue(path)
	return nil
}

// A plotFlag is --plot. Without it, its methods do nothing. Call start before the
// work, defer abort, and call commit when all has gone well.
type plotFlag struct {
	pictureValue
	encoding report.Encoding
	cmd      *cobra.Command
	results  results
	file     *result

	title       string
	coordinates []string // a name for each value in a frame of the input
}

func addPlotFlag(cmd *cobra.Command, title string) *plotFlag {
	f := &plotFlag{cmd: cmd, title: title}
	defer flagGroup(cmd, resultsGroup)()
	cmd.Flags().Var(f, "plot", "also draw the result in this PNG or SVG `file`")
	cobra.CheckErr(cmd.MarkFlagFilename("plot", "png", "svg"))
	return f
}

func (f *plotFlag) Set(path string) error {
	if err := f.pictureValue.Set(path); err != nil {
		return err
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		f.encoding = report.PNG
	case ".svg":
		f.encoding = report.SVG
	default:
		return usagef("must end in .png or .svg")
	}
	return nil
}

// start opens the file, which must not be the input. in may be nil.
func (f *plotFlag) start(in *input) (err error) {
	if f == nil || f.String() == "" {
		return nil
	}
	f.results = newResults(f.cmd) // its own, as a command may close its input before it draws
	if in != nil {
		f.results = newResults(f.cmd, in.files...)
		f.title, f.coordinates = f.title+": "+pictureName(in.name), pictureCoordinates(in)
	}
	f.file, err = f.results.file("plot", f.String())
	return err
}

// commit draws what figures returns.
func (f *plotFlag) commit(figures func() []report.Figure) error {
	if !report.Available || f.file == nil {
		return nil
	}
	if err := f.file.fill(func(w io.Writer) error { return report.Save(w, f.encoding, figures()...) }); err != nil {
		return err
	}
	return f.results.commit()
}

// commitOne is commit for a single figure, to which it gives the title.
func (f *plotFlag) commitOne(figure func() report.Figure) error {
	return f.commit(func() []report.Figure {
		one := figure()
		one.Title = f.title
		return []report.Figure{one}
	})
}

func (f *plotFlag) abort() { f.results.abandon() }

// pictureCoordinates returns what a picture calls each value in a frame.
func pictureCoordinates(in *input) (names []string) {
	for _, name := range in.names {
		if _, err := strconv.Atoi(name); err == nil {
			name = "channel " + name
		}
		name = pictureText(name)
		switch {
		case !in.Format().Complex:
			names = append(names, name)
		case len(in.names) == 1:
			names = append(names, "I", "Q")
		default:
			names = append(names, "I of "+name, "Q of "+name)
		}
	}
	return names
}

// pictureText replaces whatever an SVG file may not hold.
func pictureText(text string) string {
	return strings.NewReplacer("\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD").Replace(printable(text))
}

// pictureName returns what a picture calls an input. Pictures get passed on, so it
// leaves out the folder.
func pictureName(name string) string { return pictureText(filepath.Base(name)) }
