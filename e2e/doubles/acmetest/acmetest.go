// Package acmetest runs Pebble, Let's Encrypt's test authority, on loopback. Every name resolves to 127.0.0.1 there.
package acmetest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
)

// Authority is a running Pebble. It leaves a goroutine behind.
type Authority struct {
	// Directory is its ACME directory, and Trust the entry of an environment under which a program on Linux accepts that.
	Directory, Trust string
	// Listen is the address to which every domain's port 443 leads.
	Listen string

	server *httptest.Server
	roots  *x509.CertPool
}

// Start runs one until the test ends.
func Start(t *testing.T) *Authority {
	// Otherwise it pauses and refuses at random.
	harness.Must(t, os.Setenv("PEBBLE_VA_NOSLEEP", "1"))
	harness.Must(t, os.Setenv("PEBBLE_WFE_NONCEREJECT", "0"))
	a := &Authority{Listen: porttest.FreeAddress(), roots: x509.NewCertPool()}
	_, portText, _ := net.SplitHostPort(a.Listen)
	port, _ := strconv.Atoi(portText)
	quiet, store := log.New(io.Discard, "", 0), db.NewMemoryStore()
	issuer := ca.New(quiet, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {}})
	validator := va.New(quiet, port, port, false, startResolver(t), store)
	front := wfe.New(quiet, store, validator, issuer, []string{"pebble.test"}, false, false, 0, 0)
	a.server = httptest.NewTLSServer(front.Handler())
	t.Cleanup(a.Stop)
	a.roots.AddCert(issuer.GetRootCert(0).Cert)

	file := filepath.Join(t.TempDir(), "pebble.pem")
	harness.Must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.server.Certificate().Raw}), 0o600))
	a.Directory, a.Trust = a.server.URL+wfe.DirectoryPath, "SSL_CERT_FILE="+file
	return a
}

// Stop takes it off the network.
func (a *Authority) Stop() { a.server.Close() }

// Phone returns a client that trusts only what the authority has issued, and finds every domain at Listen.
func (a *Authority) Phone() *http.Client {
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, a.Listen)
	}
	return &http.Client{Transport: &http.Transport{DialContext: dial, TLSClientConfig: &tls.Config{RootCAs: a.roots}, DisableKeepAlives: true}}
}

func startResolver(t *testing.T) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Must(t, err)
	server := dns.Server{Listener: listener, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply := new(dns.Msg).SetReply(query)
		if asked := query.Question[0]; asked.Qtype == dns.TypeA {
			reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: asked.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.IPv4(127, 0, 0, 1)}}
		}
		_ = w.WriteMsg(reply)
	})}
	go func() { _ = server.ActivateAndServe() }()
	t.Cleanup(func() { _, _ = server.Shutdown(), listener.Close() })
	return listener.Addr().String()
}
