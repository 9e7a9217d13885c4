// Package loopback knows the host names that mean this machine.
package loopback

import (
	"net/netip"
	"strings"
)

// Is reports whether host, given without brackets or a port, is this machine. It looks nothing up.
func Is(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}
