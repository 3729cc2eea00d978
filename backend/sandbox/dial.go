package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

const dialTime = 30 * time.Second

// Dialer connects to a host that has been allowed, unless its name leads inward.
type Dialer struct {
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	// Proxy returns the machine's own proxy for an address, if it has one. That then resolves the name.
	Proxy func(*url.URL) (*url.URL, error)
	// Named reports whether an address that is not public may be reached.
	Named func(netip.AddrPort) bool
}

// NewDialer returns one that uses the machine's network.
func NewDialer(named func(netip.AddrPort) bool) Dialer {
	return Dialer{
		Resolve: net.DefaultResolver.LookupNetIP, Dial: new(net.Dialer).DialContext, Named: named,
		Proxy: func(to *url.URL) (*url.URL, error) { return http.ProxyFromEnvironment(&http.Request{URL: to}) },
	}
}

// inward has the ranges that netip counts as global, and that lead to no public host all the same.
var inward = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"), netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b::/32"), netip.MustParsePrefix("2002::/16"), netip.MustParsePrefix("fec0::/10"),
}

// IsPublic reports whether an address is neither this machine's, nor on a private or link-local network.
func IsPublic(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if !address.IsGlobalUnicast() || address.IsPrivate() {
		return false
	}
	return !IsOwn(address) && !slices.ContainsFunc(inward, func(p netip.Prefix) bool { return p.Contains(address) })
}

// IsOwn reports whether an address leads to this machine.
func IsOwn(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	// A machine that cannot list them still has its loopback refused.
	own, _ := net.InterfaceAddrs()
	return address.IsLoopback() || address.IsUnspecified() || slices.ContainsFunc(own, func(a net.Addr) bool {
		prefix, err := netip.ParsePrefix(a.String())
		return err == nil && prefix.Addr() == address
	})
}

// Literal returns the address that a host stands for with no look-up, if it does.
func Literal(host string) (netip.Addr, bool) {
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		host = "127.0.0.1"
	}
	address, err := netip.ParseAddr(host)
	return address.Unmap(), err == nil
}

// Check refuses an address that is not public, unless it is named.
func (d Dialer) Check(to netip.AddrPort) error {
	if IsPublic(to.Addr()) || d.Named(to) {
		return nil
	}
	return fmt.Errorf("%s is a local or private address, which needs a rule that names it", to)
}

// Connect resolves a host once, and dials only an address that it has checked.
func (d Dialer) Connect(ctx context.Context, host string, port uint16) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	literal, isLiteral := Literal(host)
	if isLiteral {
		if err := d.Check(netip.AddrPortFrom(literal, port)); err != nil {
			return nil, err
		}
	}
	to := &url.URL{Scheme: "https", Host: net.JoinHostPort(host, fmt.Sprint(port))}
	proxy, err := d.Proxy(to)
	switch {
	case err != nil:
		return nil, err
	case proxy != nil:
		return d.through(ctx, proxy, to.Host)
	case isLiteral:
		return d.Dial(ctx, "tcp", netip.AddrPortFrom(literal, port).String())
	}
	addresses, err := d.Resolve(ctx, "ip", host)
	if err != nil {
		return nil, fmt.Errorf("%s was not found", host)
	}
	return d.dialAny(ctx, addresses, port)
}

func (d Dialer) dialAny(ctx context.Context, addresses []netip.Addr, port uint16) (net.Conn, error) {
	failure := errors.New("the host has no address")
	for _, address := range addresses {
		to := netip.AddrPortFrom(address.Unmap(), port)
		failure = d.Check(to)
		if failure != nil {
			continue
		}
		attempt, cancel := context.WithTimeout(ctx, dialTime/time.Duration(min(len(addresses), 6)))
		connection, err := d.Dial(attempt, "tcp", to.String())
		cancel()
		if err == nil {
			return connection, nil
		}
		failure = err
	}
	return nil, failure
}

func (d Dialer) through(ctx context.Context, proxy *url.URL, address string) (net.Conn, error) {
	if proxy.Scheme != "http" {
		return nil, fmt.Errorf("the machine's proxy speaks %s, and only http is supported", proxy.Scheme)
	}
	connection, err := d.Dial(ctx, "tcp", net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), "80")))
	if err != nil {
		return nil, errors.New("the machine's proxy cannot be reached")
	}
	unwatch := context.AfterFunc(ctx, func() { connection.Close() })
	defer unwatch()
	if err := askForTunnel(connection, proxy, address); err != nil {
		connection.Close()
		return nil, err
	}
	return connection, nil
}

func askForTunnel(connection net.Conn, proxy *url.URL, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		request.SetBasicAuth(proxy.User.Username(), password)
		request.Header = http.Header{"Proxy-Authorization": request.Header["Authorization"]}
	}
	if err := request.Write(connection); err != nil {
		return err
	}
	//nolint:bodyclose // The body is the tunnel.
	answer, err := http.ReadResponse(bufio.NewReader(byteByByte{connection}), request)
	if err == nil && answer.StatusCode != http.StatusOK {
		err = fmt.Errorf("the machine's proxy answered %d", answer.StatusCode)
	}
	return err
}

// byteByByte keeps a buffer from taking what follows the proxy's answer.
type byteByByte struct{ net.Conn }

func (b byteByByte) Read(p []byte) (int, error) { return b.Conn.Read(p[:min(len(p), 1)]) }
