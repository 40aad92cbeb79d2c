package cli

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/deconv/deconv/internal/monitor"
	"github.com/deconv/deconv/internal/report"
)

// servingProcessors keeps a Go processor free for the sampling thread, beside
// those of the command, the server and the collector.
const servingProcessors = 4

// An httpFlag is --http. Without it, its methods do nothing. Call listen before
// the input is opened, defer close, and call show before the input is read.
type httpFlag struct {
	cmd     *cobra.Command
	address netip.AddrPort
	server  *monitor.Server // nil unless it is serving
	in      *input          // nil until it is shown
}

func addHTTPFlag(cmd *cobra.Command) *httpFlag {
	f := &httpFlag{cmd: cmd}
	cmd.PostRun = func(*cobra.Command, []string) { f.serveResult() }
	defer flagGroup(cmd, liveGroup)()
	cmd.Flags().Var(f, "http", "serve a live page, /status and /metrics at this port on loopback, or at IP:PORT; there is no login")
	return f
}

func (f *httpFlag) String() string {
	if !f.address.IsValid() {
		return ""
	}
	return f.address.String()
}

func (f *httpFlag) Type() string { return "address" }

func (f *httpFlag) Set(text string) (err error) {
	if !monitor.Available {
		return errors.New("this build has no server; build deconv without the tag nohttp")
	}
	f.address, err = monitor.ParseAddress(text)
	return err
}

func (f *httpFlag) given() bool { return monitor.Available && f.address.IsValid() }

func (f *httpFlag) listen() (err error) {
	if !f.given() {
		return nil
	}
	if f.server, err = monitor.Listen(f.address); err != nil {
		if op, ok := errors.AsType[*net.OpError](err); ok {
			err = op.Err
		}
		return fmt.Errorf("cannot serve at %s: %w; give --http another port, or 0 for any free one", f.address, err)
	}
	return nil
}

// close stops the server, once an open page has seen the input end. A recording is
// over too soon to be watched, so its server is left for serveResult.
func (f *httpFlag) close() {
	if f.server == nil {
		return
	}
	if f.in != nil && f.in.share().ended {
		f.in.share().release()
		if !f.in.endless {
			return
		}
		f.server.Linger()
	}
	f.server.Close()
	f.server = nil
}

// serveResult keeps a recording's result on the page until a signal comes.
func (f *httpFlag) serveResult() {
	if f.server == nil {
		return
	}
	fmt.Fprintf(f.cmd.ErrOrStderr(), "The result stays at %s until you press Ctrl-C. To watch a recording play, give --realtime.\n", f.server.URL())
	<-f.cmd.Context().Done()
	f.server.Close()
}

// A display is what a command shows. Each function is called between two blocks,
// so it may use anything of the command's, and must be quick. Only read is needed.
type display struct {
	// read returns the summary that --json would print, or nil if there is none
	// yet, and the rest of the page. The input's own gauges are added to it.
	read func() (summary any, r monitor.Reading)
	// figures copies what the plots need, and returns the work of making them.
	figures func() func() []report.Figure
	// filter likewise returns the work of saving the present filter, or nil if there is none.
	filter func() func(io.Writer) error
}

// show starts to serve a command's display, and says where.
func (f *httpFlag) show(in *input, d display) {
	if !f.given() {
		return
	}
	if runtime.GOMAXPROCS(0) < servingProcessors {
		runtime.GOMAXPROCS(servingProcessors)
	}
	f.in = in
	v := &viewer{display: d, in: in, source: in.share(), seen: time.Now(), reading: monitor.Reading{Headline: "Starting", Tone: monitor.Neutral}}
	subject := monitor.Subject{Command: f.cmd.Name(), Input: pictureName(in.name), Version: buildVersion(), Read: v.read}
	if !slices.Equal(in.names, []string{"0"}) {
		subject.Channel = printable(strings.Join(in.names, ", "))
	}
	if d.figures != nil {
		subject.Figures = v.figures
	}
	if d.filter != nil {
		subject.SaveFilter = v.saveFilter
	}
	f.server.Show(subject)
	if !in.statusJSON { // which has standard error to itself
		fmt.Fprintf(f.cmd.ErrOrStderr(), "The live page is at %s\n", f.server.URL())
	}
}
