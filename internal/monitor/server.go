//go:build !nohttp

package monitor

import (
	"embed"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"
)

// Available says whether this build has the server.
const Available = true

const (
	// maxClients bounds the connections, and so the memory. More wait their turn.
	maxClients = 128
	// clientTimeout frees the place of a client that neither asks nor reads.
	clientTimeout = 5 * time.Second
	// maxHeader, in bytes, is several times what a browser sends.
	maxHeader = 16 << 10
	// lingering is several times the period at which the page asks.
	lingering = time.Second
	// requestSpacing holds all clients together to 500 requests a second, so that
	// they cannot keep a processor from the sampling thread.
	requestSpacing = 2 * time.Millisecond
)

//go:embed page
var page embed.FS

var pageFiles = map[string]struct{ name, kind string }{
	"/{$}": {"index.html", "text/html"}, "/style.css": {"style.css", "text/css"},
	"/main.js": {"main.js", "text/javascript"}, "/chart.js": {"chart.js", "text/javascript"},
}

// A Server serves one [Subject].
type Server struct {
	http     http.Server
	address  *net.TCPAddr
	turn     sync.Mutex
	sampler  atomic.Pointer[sampler] // nil until Show
	finished sync.WaitGroup
	closing  chan struct{}
}

// Listen starts a server at an address from [ParseAddress]. Until it has a
// subject it serves the page, and answers the rest with status 503.
func Listen(address netip.AddrPort) (*Server, error) {
	listener, err := net.ListenTCP(network(address), net.TCPAddrFromAddrPort(address))
	if err != nil {
		return nil, err
	}
	s := &Server{address: listener.Addr().(*net.TCPAddr), closing: make(chan struct{})}
	s.http = http.Server{
		Handler:     s.guard(s.routes()),
		ReadTimeout: clientTimeout, WriteTimeout: clientTimeout, IdleTimeout: clientTimeout, MaxHeaderBytes: maxHeader,
		ErrorLog: log.New(io.Discard, "", 0),
	}
	s.finished.Go(func() { _ = s.http.Serve(netutil.LimitListener(listener, maxClients)) }) // It retries until Close.
	return s, nil
}

// URL returns the address of the page. On every interface, it has this machine's name.
func (s *Server) URL() string {
	host := s.address.IP.String()
	if name, err := os.Hostname(); err == nil && s.address.IP.IsUnspecified() {
		host = name
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(s.address.Port)) + "/"
}

// Show gives the server its subject. Call it once.
func (s *Server) Show(subject Subject) {
	sampler := newSampler(subject)
	s.sampler.Store(sampler)
	s.finished.Go(func() { sampler.keepHistory(s.closing) })
}

// Linger waits until a page that is open has had time to ask once more, so that it
// learns that the input has ended. It returns at once if there is no such page.
func (s *Server) Linger() {
	if sampler := s.sampler.Load(); sampler != nil {
		if asked := sampler.lastAsked.Load(); asked != nil && time.Since(*asked) < lingering {
			time.Sleep(lingering)
		}
	}
}

// Close drops every client, and stops the server.
func (s *Server) Close() {
	close(s.closing)
	_ = s.http.Close() // There is nothing left to send.
	s.finished.Wait()
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, file := range pageFiles {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, _ *http.Request) {
			body, _ := page.ReadFile("page/" + file.name) // It is embedded.
			send(w, file.kind, body)
		})
	}
	for path, serve := range map[string]func(*sampler, http.ResponseWriter, *http.Request){
		"/status": serveStatus, "/metrics": serveMetrics, "/view": serveView, "/filter.json": serveFilter,
	} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			if sampler := s.sampler.Load(); sampler != nil {
				serve(sampler, w, r)
				return
			}
			w.Header().Set("Retry-After", "1")
			http.Error(w, "Waiting for the input.", http.StatusServiceUnavailable)
		})
	}
	return mux
}

// guard applies what holds for every request.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.turn.Lock()
		time.Sleep(requestSpacing)
		s.turn.Unlock()
		if s.address.IP.IsLoopback() && !namesLoopback(r.Host) {
			http.Error(w, "On loopback, ask for localhost or 127.0.0.1.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func serveStatus(s *sampler, w http.ResponseWriter, _ *http.Request) {
	sendJSON(w, s.reading.get().Summary)
}

func serveView(s *sampler, w http.ResponseWriter, _ *http.Request) {
	s.lastAsked.Store(new(time.Now()))
	sendJSON(w, s.view.get())
}

func serveFilter(s *sampler, w http.ResponseWriter, r *http.Request) {
	if s.SaveFilter == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Disposition", `attachment; filename="filter.json"`)
	sendJSON(w, s.filter.get())
}

func sendJSON(w http.ResponseWriter, body []byte) { send(w, "application/json", body) }

// send sends a body, which is empty if it could not be had.
func send(w http.ResponseWriter, kind string, body []byte) {
	if len(body) == 0 {
		w.Header().Del("Content-Disposition")
		http.Error(w, "There is none at the moment.", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", kind)
	_, _ = w.Write(body) // A client that has gone needs no answer.
}

// namesLoopback reports whether a request's Host, with or without a port, can
// only be this machine. Any other name could be a web page's own, pointed here.
func namesLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}
