package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/stream/file"
)

// fileFlags are the input flags that only a recording takes.
type fileFlags struct {
	format           typeValue
	iq, removeOffset bool
	rawChannels      int
	textFlags
}

func (f *fileFlags) addFileFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&f.format, "format", "input format (default: from the extension): "+typeList())
	flags.BoolVar(&f.iq, "iq", false, "take each pair of channels as I and Q")
	flags.BoolVar(&f.removeOffset, "remove-offset", false, "subtract each channel's first value, to keep a small signal on a large offset")
	flags.Var(number(&f.rawChannels, 1, file.MaxChannels), "raw-channels", "channels interleaved in a raw input (default 1)")
	f.addTextFlags(cmd)
	completeWith(cmd, "format", file.Types()...)
}

// openFile opens a recording, or standard input for "-", with all its channels.
func (f *inputFlags) openFile(cmd *cobra.Command, path string) (*input, error) {
	cfg := file.ReaderConfig{
		Type: string(f.format), Rate: f.rate, IQ: f.iq, RawChannels: f.rawChannels, Needed: f.channels,
		AnyTimes: f.anyTimes || f.isLive(), RemoveOffset: f.removeOffset, Rounding: f.rounding, Flat: f.flat,
		Delimiter: byte(f.delimiter), Decimal: byte(f.decimal), SkipRows: f.skipRows, TimeColumn: f.timeColumn,
	}
	if cfg.Needed == nil && f.mode == oneChannel {
		cfg.Needed = []string{"0"}
	}
	in := &input{cmd: cmd, name: path, shifted: f.removeOffset}
	var err error
	if path == "-" {
		in.name = "standard input"
		err = in.openStdin(cfg)
	} else {
		err = in.openPath(path, cfg)
	}
	if errors.Is(err, file.ErrUnknownType) {
		return nil, fmt.Errorf("%w; give --format, one of %s", err, typeList())
	}
	if err != nil {
		return nil, err
	}
	in.Source, in.names, in.frames = in.file, in.file.Names(), in.file.Frames()
	f.expandMatrices(in.names)
	release := in.release
	in.release = func() {
		release()
		_ = in.file.Close() // Nothing was written.
		warnings := in.file.Warnings()
		if len(warnings) > mostWarnings+1 {
			warnings = append(warnings[:mostWarnings:mostWarnings], "and "+count(len(warnings)-mostWarnings, "more warning"))
		}
		for _, warning := range warnings {
			warnf(cmd, "%s: %s", in.name, warning)
		}
		if f.channels == nil && in.file.LooksLikeIQ() {
			warnf(cmd, "%s: its two channels look like I and Q; if they are, add --iq", in.name)
		}
	}
	return in, nil
}

// mostWarnings of a file are printed. One that is no recording at all can give dozens.
const mostWarnings = 8

// expandMatrices lets --channel x stand for the columns x:0, x:1, ... of a MAT
// variable, or for the first of them if the command takes one channel.
func (f *inputFlags) expandMatrices(names []string) {
	var channels []string
	for _, channel := range f.channels {
		columns := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, channel+":") })
		switch {
		case len(columns) == 0 || file.ChannelIndex(names, channel) >= 0:
			columns = []string{channel}
		case f.mode == oneChannel:
			columns = columns[:1]
		}
		channels = append(channels, columns...)
	}
	f.channels = channels
}

func (in *input) openPath(path string, cfg file.ReaderConfig) (err error) {
	info, statErr := os.Stat(path)
	if statErr == nil && !info.Mode().IsRegular() && !info.IsDir() {
		if cfg.Type == "" {
			cfg.Type, _ = file.ParseType(filepath.Ext(path))
		}
		return in.openPipe(cfg, func(dst io.Writer) error {
			f, err := os.Open(path)
			if err != nil {
				return err
			}
			defer f.Close() //nolint:errcheck // Nothing is written.
			_, err = io.Copy(dst, f)
			return err
		})
	}
	in.release = func() {}
	if in.file, err = file.Open(path, cfg); err != nil {
		return err
	}
	for _, path := range in.file.Paths() {
		if info, err := os.Stat(path); err == nil {
			in.files = append(in.files, info)
		}
	}
	return nil
}

func (in *input) openStdin(cfg file.ReaderConfig) (err error) {
	stdin := in.cmd.InOrStdin()
	if isTerminal(stdin) {
		return usagef("standard input is a terminal; pipe a recording in, or name a file")
	}
	if f, ok := stdin.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			in.files, in.release = []fs.FileInfo{info}, func() {}
			in.file, err = file.NewReader(f, cfg)
			return in.named(err)
		}
	}
	return in.openPipe(cfg, func(dst io.Writer) error {
		_, err := io.Copy(dst, stdin)
		return err
	})
}

// openPipe reads what feed writes. A read from a silent pipe cannot be
// interrupted, so feed waits in a goroutine that a signal can leave behind.
func (in *input) openPipe(cfg file.ReaderConfig, feed func(io.Writer) error) (err error) {
	r, w := io.Pipe()
	go func() { w.CloseWithError(feed(w)) }()
	stop := context.AfterFunc(in.cmd.Context(), func() {
		time.AfterFunc(pipeDrain, func() { w.CloseWithError(context.Canceled) })
	})
	in.endless, in.piped = true, true
	in.release = func() {
		stop()
		_ = r.Close() // It cannot fail.
	}
	if in.file, err = file.NewReader(r, cfg); err != nil {
		in.release()
	}
	return in.named(err)
}

// named puts the input's name in an error from a reader that has no path.
func (in *input) named(err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		return fmt.Errorf("%s: %w", in.name, cause)
	}
	return err
}
