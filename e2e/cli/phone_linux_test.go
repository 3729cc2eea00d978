package cli

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"switchboard/e2e/doubles/acmetest"
	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// scan redeems a link as the phone's page does, and returns what it is granted.
func scan(t *testing.T, phone *http.Client, origin, printed string) invite.Grant {
	t.Helper()
	link, err := invite.Parse(printed)
	harness.Must(t, err)
	harness.Equal(t, "the link's pin", link.Fingerprint, "")
	request, err := http.NewRequest(http.MethodPost, origin+"/redeem", nil)
	harness.Must(t, err)
	request.Host = strings.TrimPrefix(link.Origin, "https://")
	request.Header = http.Header{"Authorization": {"Bearer " + link.Code}, "Origin": {link.Origin}}
	response, err := phone.Do(request)
	harness.Must(t, err)
	defer response.Body.Close()
	harness.Equal(t, "the answer to the link", response.StatusCode, http.StatusOK)
	var grant invite.Grant
	harness.Must(t, json.NewDecoder(response.Body).Decode(&grant))
	return grant
}

func TestTailscaleIsSetUpStepByStepAndLeavesOtherEntriesAlone(t *testing.T) {
	u := newUser(t)
	wantContains(t, u.fails(2, "phone", "link"), "no address for phones")
	wantContains(t, u.fails(2, "phone", "tailscale"), "tailscale.com/download")
	standIn, err := filepath.Abs("../doubles/tailscaletest/tailscale.sh")
	harness.Must(t, err)
	harness.Must(t, os.Symlink(standIn, filepath.Join(u.bin, "tailscale")))
	for state, advice := range map[string]string{
		"NeedsLogin": "tailscale up", "NoCertificates": "HTTPS Certificates", "Denied": "Access denied", "NotAllowed": "not enabled on your tailnet",
	} {
		u.Put("tailscale-state", state)
		wantContains(t, u.fails(2, "phone", "tailscale"), advice)
	}
	entry := func(port string) (target, holder string) {
		text, _ := os.ReadFile(filepath.Join(u.UserHome, "tailscale-"+port))
		target, holder, _ = strings.Cut(strings.TrimSpace(string(text)), " ")
		if line, _ := os.ReadFile("/proc/" + holder + "/cmdline"); holder != "" && len(line) == 0 {
			return "", ""
		}
		return target, holder
	}
	target := func(port string) string {
		target, _ := entry(port)
		return target
	}

	u.Put("tailscale-state", "Running")
	u.Put("tailscale-443", "http://127.0.0.1:3000")
	link, remarks := u.start("phone", "tailscale", "--name", "ana").exits(0)
	wantContains(t, link, "https://laptop.tail1234.ts.net:8443/#invite=")
	wantContains(t, remarks, "▄")
	grant := scan(t, http.DefaultClient, target("8443"), link)
	harness.Equal(t, "the phone", []any{grant.Device, grant.Role}, []any{"ana", sessions.Operator})

	// Tailscale's connections come from loopback, and are not this machine's for that.
	admin := scan(t, http.DefaultClient, target("8443"), u.ok("phone", "link", "--role", "admin"))
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(target("8443"), "http://"))
	}
	through := harness.NewOperator(t, func(context.Context) (client.Endpoint, error) {
		return client.Endpoint{URL: "ws://laptop.tail1234.ts.net:8443/ws", Token: admin.Token, HTTP: &http.Client{Transport: &http.Transport{DialContext: dial}}}, nil
	}, "")
	harness.Refused(t, through.Try("preview/open", harness.Params{"sessionId": "any", "port": 3000}, nil), fault.Unsupported, "another machine")
	through.Close()

	wantContains(t, u.ok("phone", "tailscale"), "https://laptop.tail1234.ts.net:8443/")
	_, holder := entry("8443")
	pid, err := strconv.Atoi(holder)
	harness.Must(t, err)
	harness.Must(t, syscall.Kill(pid, syscall.SIGKILL))
	harness.Eventually(t, "the entry to be back after Tailscale's restart", func() bool {
		_, now := entry("8443")
		return now != "" && now != holder
	})
	var daemon struct{ PID int }
	address, err := os.ReadFile(u.Home.Path("hub.json"))
	harness.Must(t, errors.Join(err, json.Unmarshal(address, &daemon)))
	harness.Must(t, syscall.Kill(daemon.PID, syscall.SIGKILL))
	harness.Eventually(t, "the entry to go with a daemon that has crashed", func() bool { return target("8443") == "" })
	wantContains(t, u.ok("phone", "link"), "https://laptop.tail1234.ts.net:8443/")

	served := target("8443")
	u.ok("stop")
	harness.Equal(t, "what Tailscale serves after a stop", []string{target("443"), target("8443")}, []string{"http://127.0.0.1:3000", ""})
	// If this fails, another program has taken the port, which does as well.
	squatter, err := net.Listen("tcp", strings.TrimPrefix(served, "http://"))
	if err == nil {
		defer squatter.Close()
	}
	u.Put("tailscale-443", "")
	u.Put("tailscale-state", "NeedsLogin")
	wantContains(t, u.ok("phone"), "tailscale up")
	u.Put("tailscale-8443", "http://127.0.0.1:3001")
	u.Put("tailscale-state", "Running")
	harness.Eventually(t, "the port to be found taken", func() bool { return strings.Contains(u.ok("phone"), "a new code") })
	u.Put("tailscale-8443", "")
	harness.Eventually(t, "the entry to be back", func() bool { return !strings.Contains(u.ok("phone"), "a new code") })
	u.Put("tailscale-443", "http://127.0.0.1:3000")
	link = u.ok("phone", "link")
	scan(t, http.DefaultClient, target("8443"), link)
	wantContains(t, u.ok("status"), "https://laptop.tail1234.ts.net:8443")
	wantContains(t, u.ok("phone"), "https://laptop.tail1234.ts.net:8443")

	u.ok("phone", "off")
	harness.Equal(t, "what Tailscale serves", []string{target("443"), target("8443")}, []string{"http://127.0.0.1:3000", ""})
}

func TestADomainGetsItsCertificateFromAnAuthorityAndKeepsIt(t *testing.T) {
	u := newUser(t)
	pebble := acmetest.Start(t)
	u.Env = append(u.Env, pebble.Trust)
	domain := func(name, listen string, more ...string) []string {
		return append([]string{"phone", "domain", name, "--listen", listen, "--directory", pebble.Directory}, more...)
	}
	wantContains(t, u.fails(2, domain("hub.example.com", pebble.Listen)...), "--accept-terms")
	wantContains(t, u.fails(2, domain("hub.example.com:8443", pebble.Listen, "--accept-terms")...), "is not a domain")

	link := u.ok(domain(" https://Hub.Example.com/", pebble.Listen, "--accept-terms", "--email", "ana@example.com")...)
	wantContains(t, link, "https://hub.example.com/#invite=")
	scan(t, pebble.Phone(), "https://hub.example.com", link)
	state := decode[protocol.Phone](t, u.ok("phone", "--json"))
	harness.Equal(t, "the state", []any{state.Way, state.Problem, state.ExpiresAt.IsZero()}, []any{protocol.ByDomain, "", false})

	// The challenge does not arrive at this address, and the first domain is served again.
	wantContains(t, u.fails(2, domain("other.example.com", porttest.FreeAddress(), "--accept-terms")...), "its port 443 reaches")
	pebble.Stop()
	scan(t, pebble.Phone(), "https://hub.example.com", u.ok("phone", "link"))
	u.ok("stop")
	scan(t, pebble.Phone(), "https://hub.example.com", u.ok("phone", "link"))
}
