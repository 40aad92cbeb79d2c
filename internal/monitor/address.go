package monitor

import (
	"errors"
	"net/netip"
	"strings"
)

// ParseAddress returns the address to listen on. A bare port, with or without a
// colon, is on loopback: any other address has to be written out. It takes no
// name but localhost, so that a board needs no resolver to start.
func ParseAddress(text string) (netip.AddrPort, error) {
	text = strings.TrimSpace(text)
	if port := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(text), "localhost:"), ":"); !strings.Contains(port, ":") {
		text = "127.0.0.1:" + port
	}
	address, err := netip.ParseAddrPort(text)
	if err != nil {
		return address, errors.New("must be a port, such as 8080, or an IP address with one, such as 0.0.0.0:8080")
	}
	return address, nil
}

// network returns the network to listen on. Under plain "tcp", Go would take
// 0.0.0.0 for every IPv6 address as well.
func network(address netip.AddrPort) string {
	if address.Addr().Unmap().Is4() {
		return "tcp4"
	}
	return "tcp"
}
