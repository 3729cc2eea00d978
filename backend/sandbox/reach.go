package sandbox

import (
	"context"
	"net"
	"net/netip"
	"sync"

	"switchboard/internal/fault"
)

// dialers has, by the name of its network namespace, the way into each sandbox that is running.
var dialers sync.Map

type dialer = func(to netip.AddrPort) (net.Conn, error)

// Reach connects to an address in a sandbox's network, which is named as /proc/PID/ns/net names it.
// The empty name is the machine's own network.
func Reach(ctx context.Context, network string, to netip.AddrPort) (net.Conn, error) {
	if network == "" {
		return new(net.Dialer).DialContext(ctx, "tcp", to.String())
	}
	dial, isOurs := dialers.Load(network)
	if !isOurs {
		return nil, fault.Unsupported.Errorf("port %d is in a container or a sandbox that is not Switchboard's, "+
			"and cannot be reached: start the server in a terminal, or with a run command", to.Port())
	}
	return dial.(dialer)(to)
}
