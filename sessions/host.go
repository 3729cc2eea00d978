package sessions

import (
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"switchboard/internal/fault"
)

// The names of the tools under which a sandbox asks for a connection, and for a command to be run outside it.
// A rule with a host has the first, so that a machine which knows no hosts takes it for a rule about nothing.
const (
	NetworkTool = "network"
	OutsideTool = "outside"
)

// hostName needs a letter at the start of its last part, since some resolvers read 0x7f.1 as an address.
var hostName = regexp.MustCompile(`^([a-z\d_][a-z\d_-]*\.)*[a-z][a-z\d_-]*$`)

// ParseHost reads a name or an address, with or without a port, in its one spelling. A port that is not given is 0.
func ParseHost(text string) (host string, port uint16, ok bool) {
	host = text
	if name, digits, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.ParseUint(digits, 10, 16)
		if err != nil || number == 0 {
			return "", 0, false
		}
		host, port = name, uint16(number)
	}
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().String(), port, address.Zone() == ""
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	const longest = 253
	return host, port, len(host) <= longest && hostName.MatchString(host)
}

func (r Rule) checkHost() error {
	_, _, ok := ParseHost(strings.TrimPrefix(r.Host, "*."))
	switch {
	case !ok:
		return fault.Invalid.Errorf("%q is no host: write one such as example.com, *.example.com or 10.0.0.7:5432", Cut(r.Host, 100))
	case len(r.Command) > 0 || r.Path != "" || r.Tool != NetworkTool:
		return fault.Invalid.Errorf("a rule with a host has no command, path or tool: make two rules")
	case r.Scope.Workspace != "" && !absolute.MatchString(r.Scope.Workspace):
		return fault.Invalid.Errorf(folderNotFound, r.Scope.Workspace)
	}
	return nil
}

// MatchesHost reports whether a rule's host covers one that ParseHost gave. With no port, one that allows covers
// 80 and 443, and any other covers all.
func (r Rule) MatchesHost(host string, port uint16) bool {
	pattern, isWildcard := strings.CutPrefix(r.Host, "*.")
	name, named, ok := ParseHost(pattern)
	isUsual := port == 80 || port == 443 || r.Action != RuleAllow
	if !ok || named != port && (named != 0 || !isUsual) {
		return false
	}
	if isWildcard {
		return hostName.MatchString(host) && strings.HasSuffix(host, "."+name)
	}
	return host == name
}
