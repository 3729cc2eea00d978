package sandbox

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestOnlyAnAddressThatWasCheckedIsDialled(t *testing.T) {
	for _, c := range []struct{ host, leadsTo, dialled string }{
		{"public.example", "203.0.113.7", "203.0.113.7:443"},
		{"mixed.example", "127.0.0.1 203.0.113.7 10.0.0.1", "203.0.113.7:443"},
		{"named.example", "10.0.0.7", "10.0.0.7:443"},
		{"inward.example", "127.0.0.1 ::1 0.0.0.0 :: 169.254.1.1 fe80::1 10.0.0.1 172.16.0.1 192.168.0.1 100.64.0.1 fd00::1", ""},
		{"wrapped.example", "::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::127.0.0.1 224.0.0.1", ""},
		{"localhost", "", ""},
		{"app.localhost", "", ""},
		{"192.168.0.1", "", ""},
		{"10.0.0.7", "", "10.0.0.7:443"},
	} {
		var dialled []string
		lookUps := 0
		d := Dialer{
			Resolve: func(context.Context, string, string) (found []netip.Addr, _ error) {
				lookUps++
				for text := range strings.FieldsSeq(c.leadsTo) {
					found = append(found, netip.MustParseAddr(text))
				}
				return found, nil
			},
			Dial: func(_ context.Context, _, address string) (net.Conn, error) {
				dialled = append(dialled, address)
				return nil, errors.New("a stand-in")
			},
			Proxy: func(*url.URL) (*url.URL, error) { return nil, nil },
			Named: func(to netip.AddrPort) bool { return to.String() == "10.0.0.7:443" },
		}
		_, err := d.Connect(t.Context(), c.host, 443)
		if err == nil || !slices.Equal(dialled, strings.Fields(c.dialled)) || lookUps != min(len(c.leadsTo), 1) {
			t.Errorf("%s: dialled %q after %d look-ups (%v), want %q", c.host, dialled, lookUps, err, c.dialled)
		}
	}
}
