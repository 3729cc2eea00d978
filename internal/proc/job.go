package proc

import (
	"net/netip"
	"sync"
	"time"
)

// TagVariable tells from which of a person's shells a process comes. Its value names an owner as a marker does.
const TagVariable = "SWITCHBOARD_TERMINAL"

// started has each *Process that has not been stopped, by its marker.
var started sync.Map

// Helping describes a program that is no command itself, but may run some.
type Helping struct {
	// Since is when it first ran one. What it started earlier are helpers of its own. If it is zero, all are.
	Since time.Time
	// Wrappers names more programs that count as shells. Helpers has parts of the command lines of later helpers.
	Wrappers, Helpers []string
}

// SetHelping says what counts as a job, among all that a helper has started.
func (p *Process) SetHelping(h Helping) { p.helping.Store(&h) }

// Job is a command that is running, with all that it has started.
type Job struct {
	// Identity is that of its first process. The marker is that of the program that it comes from, or else its tag.
	Identity
	StartedAt time.Time
	Command   string
	// IsTagged is set if it comes from a person's shell, and IsWhole if it is all of a program that Start was given.
	IsTagged, IsWhole bool

	pids []int
}

// Usage is what a job holds.
type Usage struct {
	// Memory is the sum of its processes' resident bytes.
	Memory    int64
	Listeners []Listener
}

// Listener is a TCP socket that takes connections.
type Listener struct {
	Address netip.AddrPort
	// Network names the network namespace that it is in, unless that is this process's own.
	Network string
}

// Reach returns the address that leads to it from within its network.
func (l Listener) Reach() netip.AddrPort {
	address := l.Address.Addr().Unmap()
	switch address {
	case netip.IPv4Unspecified():
		address = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case netip.IPv6Unspecified():
		address = netip.IPv6Loopback()
	}
	return netip.AddrPortFrom(address, l.Address.Port())
}
