package push

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"switchboard/internal/fault"
)

const endpointBytes = 2048

var errNotPublic = errors.New("its name leads to an address that is not public")

// checkEndpoint refuses what is plainly no public HTTPS address. Where a name leads is checked as it is dialled.
func checkEndpoint(endpoint string) error {
	refusal := fault.Invalid.Errorf("a push endpoint must be a public https:// address, of at most 2,048 bytes and with no password in it")
	address, err := url.Parse(endpoint)
	if err != nil || len(endpoint) > endpointBytes || address.Scheme != "https" || address.User != nil {
		return refusal
	}
	if !mayBePublic(strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")) {
		return refusal
	}
	return nil
}

func mayBePublic(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return isPublic(ip)
	}
	dot := strings.LastIndex(host, ".")
	top := host[dot+1:]
	// A name that ends in a number is an address in another spelling, such as 127.1.
	if dot <= 0 || top == "" || top[0] >= '0' && top[0] <= '9' {
		return false
	}
	return !slices.Contains([]string{"localhost", "local", "localdomain", "internal", "arpa"}, top)
}

// isPublic reports whether an address is one of the internet's. The ranges are IANA's special-purpose ones.
func isPublic(ip netip.Addr) bool {
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) }
	ip = ip.Unmap()
	switch {
	case ip.Is4():
		return !slices.ContainsFunc([]string{
			"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24",
			"192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",
		}, within)
	case within("64:ff9b::/96"):
		// This is how a network without IPv4 reaches the address in the last four bytes.
		return isPublic(netip.AddrFrom4([4]byte(ip.AsSlice()[12:])))
	}
	return within("2000::/3") && !slices.ContainsFunc([]string{"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"}, within)
}

// publicTransport connects only to public addresses, whatever a name resolves to by then. It uses no proxy, which
// would hide the address.
func publicTransport() http.RoundTripper {
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !isPublic(target.Addr()) {
			return errNotPublic
		}
		return nil
	}}
	return &http.Transport{DialContext: dialer.DialContext, ForceAttemptHTTP2: true, DisableKeepAlives: true}
}
