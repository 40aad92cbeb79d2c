//go:build nohttp

package monitor

import (
	"errors"
	"net/netip"
)

// Available says whether this build has the server.
const Available = false

// A Server is left out of this build.
type Server struct{}

// Listen returns an error.
func Listen(netip.AddrPort) (*Server, error) { return nil, errors.ErrUnsupported }

// URL returns "".
func (*Server) URL() string { return "" }

// Show does nothing.
func (*Server) Show(Subject) {}

// Close does nothing.
func (*Server) Close() {}

// Linger does nothing.
func (*Server) Linger() {}
