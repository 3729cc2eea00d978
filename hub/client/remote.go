package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// Remote is a hub on another machine and a credential for it, in a form that can be kept as JSON.
type Remote struct {
	invite.Grant
	Origin      string `json:"origin"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Redeem spends one of a link's codes: with machineID the one for joining, or else the one for
// operating. A link without TLS to anything but loopback is refused unless insecure is set.
func Redeem(ctx context.Context, link invite.Link, name, machineID string, insecure bool) (Remote, error) {
	r := Remote{Origin: link.Origin, Fingerprint: link.Fingerprint}
	r.Token = link.Code
	if machineID != "" {
		r.Token = link.JoinCode
	}
	address, err := url.Parse(link.Origin)
	switch {
	case err != nil:
		return r, err
	case r.Token == "" && machineID != "":
		return r, fault.Invalid.Errorf("this link is for operating the hub: use Connect to a hub (`switchboard connect`), " +
			"or ask for a machine's invite")
	case r.Token == "":
		return r, fault.Invalid.Errorf("this link is for a machine to join the hub: use Join a hub (`switchboard join`)")
	case address.Scheme != "https" && !invite.IsLoopback(address.Hostname()) && !insecure:
		return r, fault.Invalid.Errorf("this link has no TLS, so anyone on the way could read and change all that is sent: " +
			"if you trust the network, tick Use it without TLS, or add `--insecure` to the command")
	}
	ctx, cancel := context.WithTimeout(ctx, 2*dialTime)
	defer cancel()
	request, _ := json.Marshal(invite.Request{Protocol: protocol.Version, Name: name, MachineID: machineID})
	answer, err := r.Endpoint().Request(ctx, http.MethodPost, "/redeem", "application/json", bytes.NewReader(request))
	if err == nil {
		err = json.Unmarshal(answer, &r.Grant)
	}
	return r, err
}

// Endpoint returns the way to the hub. Nothing is sent to one whose certificate is not the pinned one.
func (r Remote) Endpoint() Endpoint {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if r.Fingerprint != "" {
		// The pin takes the place of the usual checks, so no clock or name has a say.
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if got := invite.Fingerprint(state.PeerCertificates[0].Raw); got != r.Fingerprint {
				return fault.Forbidden.Errorf("the certificate of %s has changed: it is %.16s…, not the pinned %.16s…, so nothing was sent. "+
					"If the hub was given a new one, ask for a new link; if not, someone may be in between", r.Origin, got, r.Fingerprint)
			}
			return nil
		}
	}
	return Endpoint{URL: "ws" + strings.TrimPrefix(r.Origin, "http") + "/ws", Token: r.Token, HTTP: &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, TLSHandshakeTimeout: dialTime, IdleConnTimeout: time.Minute,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return errors.New("it redirects elsewhere") },
	}}
}

// Locate returns the same endpoint each time.
func (r Remote) Locate(context.Context) (Endpoint, error) { return r.Endpoint(), nil }
