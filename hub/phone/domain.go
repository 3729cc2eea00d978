package phone

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/mail"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"
	"golang.org/x/net/idna"

	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// issueTime is how long an authority has for a first certificate.
const issueTime = 2 * time.Minute

var domainName = regexp.MustCompile(`^([a-z0-9-]{1,63}\.)+[a-z][a-z0-9-]{1,62}$`)

// UseDomain serves the hub under a domain, and returns once it has the certificate.
func (a *Access) UseDomain(given protocol.DomainParams) error {
	p, err := checkDomain(given)
	if err != nil {
		return err
	}
	return a.change(func(choice) (choice, error) {
		obtained, err := a.openDomain(p)
		if err != nil {
			return choice{}, err
		}
		select {
		case err = <-obtained:
		case <-time.After(issueTime):
			err = errors.New("the authority has not answered in two minutes")
		case <-a.ctx.Done():
			err = errors.New("the daemon is stopping")
		}
		if err != nil {
			return choice{}, fault.Invalid.Errorf("no certificate was issued for %s: %s, then try again\n%v", p.Domain, reachAdvice(p), err)
		}
		return choice{Domain: &p}, nil
	})
}

func reachAdvice(p protocol.DomainParams) string {
	return fmt.Sprintf("check that the name leads to the hub's machine, and that its port 443 reaches `%s` from the internet", p.Listen)
}

// resumeDomain does not wait for the certificate. If it is missing or overdue, the state says so.
func (a *Access) resumeDomain(p protocol.DomainParams) error {
	_, err := a.openDomain(p)
	return err
}

// checkDomain fills in the defaults, and takes a name as people paste it.
func checkDomain(p protocol.DomainParams) (protocol.DomainParams, error) {
	name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(p.Domain)), "https://")
	name, err := idna.Lookup.ToASCII(strings.TrimRight(name, "./"))
	if err != nil || len(name) > 253 || !domainName.MatchString(name) {
		return p, fault.Invalid.Errorf("%.100q is not a domain: write a name such as hub.example.com, with no port", p.Domain)
	}
	p.Domain = name
	p.Email = strings.TrimSpace(p.Email)
	p.Listen = cmp.Or(strings.TrimSpace(p.Listen), ":443")
	p.Directory = cmp.Or(strings.TrimSpace(p.Directory), autocert.DefaultACMEDirectory)
	_, port, _ := net.SplitHostPort(p.Listen)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return p, fault.Invalid.Errorf("%.100q is not an address to listen on: write HOST:PORT, or :443 for every network", p.Listen)
	}
	if address, err := mail.ParseAddress(p.Email); p.Email != "" && (err != nil || address.Address != p.Email) {
		return p, fault.Invalid.Errorf("%.100q is not an address for mail: correct it, or leave it out", p.Email)
	}
	if directory, err := url.Parse(p.Directory); err != nil || directory.Scheme != "https" || directory.Host == "" {
		return p, fault.Invalid.Errorf("%.100q is not the https:// address of an ACME directory", p.Directory)
	}
	if !p.AcceptTerms {
		return p, fault.Invalid.Errorf("the authority issues a certificate only under its terms of service, which for Let's Encrypt are at " +
			"https://letsencrypt.org/repository/: accept them (`--accept-terms`)")
	}
	return p, nil
}

// openDomain listens, and loads or orders the certificate in the background. From then on autocert renews it.
// The authority's challenge comes to the same listener (TLS-ALPN-01), so no other port is opened.
func (a *Access) openDomain(p protocol.DomainParams) (obtained <-chan error, _ error) {
	listener, err := hub.Bind(p.Listen)
	if errors.Is(err, fs.ErrPermission) {
		return nil, fault.Invalid.Errorf("this user may not listen on %s: listen on a port such as :8443, "+
			"and have your router or firewall forward port 443 to it", p.Listen)
	}
	if err != nil {
		return nil, fault.Invalid.Errorf("cannot listen on %s (%v): choose another address or port", p.Listen, rootCause(err))
	}
	ctx, cancel := context.WithCancel(a.ctx)
	manager := &autocert.Manager{
		Prompt: autocert.AcceptTOS, HostPolicy: autocert.HostWhitelist(p.Domain), Email: p.Email, Cache: a.cacheFor(ctx, p),
		Client: &acme.Client{DirectoryURL: p.Directory, HTTPClient: &http.Client{Transport: untilClosed{ctx}}},
	}
	secured := tls.NewListener(listener, &tls.Config{
		GetCertificate: manager.GetCertificate, NextProtos: []string{"http/1.1", acme.ALPNProto}, MinVersion: tls.VersionTLS12,
	})
	stopServing := a.server.Serve(secured, hub.Site{Origins: []string{"https://" + p.Domain}, Proxied: true})
	result := make(chan error, 1)
	var obtaining sync.WaitGroup
	obtaining.Go(func() {
		// The cipher suite asks for the ECDSA certificate, which is the one that phones get.
		hello := tls.ClientHelloInfo{ServerName: p.Domain, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}}
		_, err := manager.GetCertificate(&hello)
		result <- err
	})
	a.stop = func() {
		cancel()
		stopServing()
		obtaining.Wait()
	}
	return result, nil
}

// untilClosed keeps a manager from its authority once its listener has closed, since autocert's renewals cannot be stopped.
type untilClosed struct{ ctx context.Context }

func (u untilClosed) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(u.ctx)
	context.AfterFunc(request.Context(), cancel)
	request = request.Clone(ctx)
	request.Close = true
	return http.DefaultTransport.RoundTrip(request)
}
