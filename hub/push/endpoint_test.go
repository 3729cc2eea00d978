package push

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
)

func TestOnlyTheInternetsAddressesArePublic(t *testing.T) {
	for addresses, want := range map[string]bool{
		"8.8.8.8 100.63.255.255 100.128.0.0 172.32.0.1 223.255.255.255 2607:f8b0::1 ::ffff:8.8.8.8 64:ff9b::808:808": true,
		"0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.0.0.9 192.168.1.1 198.19.0.1":    false,
		"192.0.2.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255":                                     false,
		":: ::1 ::ffff:127.0.0.1 ::7f00:1 64:ff9b::a00:1 64:ff9b:1::1 fe80::1 fd7a:115c:a1e0::1 ff02::1":             false,
		"2001::1 2001:db8::1 2002:7f00:1::1 2607:f8b0::1%eth0":                                                       false,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("%s is public: want %t", address, want)
			}
		}
	}
}

func TestAnEndpointIsAPublicHTTPSAddress(t *testing.T) {
	for endpoints, want := range map[string]bool{
		"https://fcm.googleapis.com/fcm/send/a:b https://web.push.apple.com/a https://PUSH.example.org.:8443/?t=1 https://8.8.8.8/": true,

		"http://push.example.org/ file:///etc/passwd push.example.org https:// https:///a https://u:p@push.example.org/": false,
		"https://localhost/ https://A.LOCALHOST./ https://nas/ https://nas.local/ https://a.internal/ https://a.b../":    false,
		"https://127.0.0.1/ https://[::1]/ https://127.1/ https://0x7f.0x1/ https://2130706433/ https://10.0.0.1:443/":   false,

		"https://push.example.org/" + strings.Repeat("a", endpointBytes): false,
	} {
		for endpoint := range strings.FieldsSeq(endpoints) {
			if err := checkEndpoint(endpoint); (err == nil) != want {
				t.Errorf("%.60s: got %v", endpoint, err)
			}
		}
	}
}

func TestANameThatLeadsToThisMachineIsNotDialled(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.StartTLS()
	defer server.Close()
	client := http.Client{Transport: publicTransport()}
	for _, address := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		response, err := client.Get(address)
		if err == nil {
			_ = response.Body.Close()
		}
		if !errors.Is(err, errNotPublic) || connections.Load() > 0 {
			t.Errorf("%s: got %v and %d connections", address, err, connections.Load())
		}
	}
}
