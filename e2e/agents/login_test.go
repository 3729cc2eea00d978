//go:build agents && linux

package agents

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

// site stands in for all of a vendor's hosts, behind a proxy on loopback. Each of its refresh tokens works once,
// so an agent that shares one with another loses its login.
type site struct {
	model *model

	mu     sync.Mutex
	logins int
	// latest has the number of each login's last tokens.
	latest map[int]int
	// expired has the ends of the access tokens that are refused.
	expired []string
	// reused has the refresh tokens that came too late.
	reused []string
}

// serveSite makes the agent's real addresses lead to one.
func (r *rig) serveSite() *site {
	s := &site{model: r.model, latest: map[int]int{}}
	server := httptest.NewUnstartedServer(s)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{r.trustedCertificate()}}
	server.StartTLS()
	r.t.Cleanup(server.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { tunnel(w, server.Listener.Addr().String()) }))
	r.t.Cleanup(proxy.Close)
	r.Env = append(r.Env, "HTTPS_PROXY="+proxy.URL, "BROWSER=true")
	return s
}

func tunnel(w http.ResponseWriter, address string) {
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}

func (r *rig) trustedCertificate() tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	harness.Must(r.t, err)
	from, until := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	root, err := x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key)
	harness.Must(r.t, err)
	names := []string{"*.anthropic.com", "*.claude.com", "claude.ai", "*.openai.com", "chatgpt.com"}
	leaf, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: "Vendor"}, NotBefore: from, NotAfter: until, DNSNames: names,
	}, authority, key.Public(), key)
	harness.Must(r.t, err)
	r.put("authority.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root})))
	file := filepath.Join(r.UserHome, "authority.pem")
	r.Env = append(r.Env, "NODE_EXTRA_CA_CERTS="+file, "SSL_CERT_FILE="+file)
	return tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: key}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/oauth/token"):
		s.issue(w, r)
	case strings.HasSuffix(path, "/deviceauth/usercode"):
		fmt.Fprint(w, `{"device_auth_id": "device", "user_code": "CODE", "interval": "1"}`)
	case strings.HasSuffix(path, "/deviceauth/token"):
		fmt.Fprint(w, `{"authorization_code": "code", "code_challenge": "challenge", "code_verifier": "verifier"}`)
	case strings.HasSuffix(path, "/oauth/profile"):
		fmt.Fprint(w, `{"account": {"uuid": "1", "email": "user@example.com"}, "organization": {"uuid": "2", "organization_type": "claude_max"}}`)
	case s.isExpired(r.Header.Get("Authorization")):
		http.Error(w, `{"error": {"type": "authentication_error", "code": "token_expired"}}`, http.StatusUnauthorized)
	case strings.HasSuffix(path, "/accounts/check"):
		fmt.Fprint(w, `{"accounts": [{"id": "1", "workspace_backend_origin": "https://chatgpt.com", "account_routing_override": "NO_CONSTRAINT"}]}`)
	case r.Header.Get("Upgrade") != "":
		w.WriteHeader(http.StatusUpgradeRequired)
	default:
		s.model.ServeHTTP(w, r)
	}
}

// expire ends every access token.
func (s *site) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for login, number := range s.latest {
		s.expired = append(s.expired, fmt.Sprintf(".login%d-%d", login, number))
	}
}

func (s *site) isExpired(token string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.expired, func(end string) bool { return strings.HasSuffix(token, end) })
}

func (s *site) issue(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var asked struct {
		Token string `json:"refresh_token"`
	}
	_ = json.Unmarshal(body, &asked)
	form, _ := url.ParseQuery(string(body))
	token := cmp.Or(asked.Token, form.Get("refresh_token"))

	s.mu.Lock()
	defer s.mu.Unlock()
	var login, number int
	if _, err := fmt.Sscanf(token, "refresh-%d-%d", &login, &number); err != nil {
		s.logins++
		login = s.logins
	}
	if number != s.latest[login] {
		s.reused = append(s.reused, token)
		http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		return
	}
	s.latest[login]++
	claims := object{"exp": time.Now().Unix() + 86400, "email": "user@example.com", "https://api.openai.com/auth": object{
		"chatgpt_account_id": "1", "chatgpt_user_id": "1", "chatgpt_plan_type": "plus",
	}}
	signed := fmt.Sprintf("e30.%s.login%d-%d", base64.RawURLEncoding.EncodeToString([]byte(encode(claims))), login, s.latest[login])
	fmt.Fprint(w, encode(object{
		"access_token": signed, "id_token": signed, "refresh_token": fmt.Sprintf("refresh-%d-%d", login, s.latest[login]), "expires_in": 86400,
		"scope": "user:inference user:profile",
	}))
}

// logInByHand runs the command as a person would, pasting a code if it asks for one.
func (r *rig) logInByHand(args ...string) {
	r.t.Helper()
	cmd := r.Command(append([]string{"agents", "login", r.name}, args...)...)
	keys, err := cmd.StdinPipe()
	harness.Must(r.t, err)
	shown := &pasting{keys: keys}
	cmd.Stdout, cmd.Stderr = shown, shown
	harness.Must(r.t, cmd.Start())
	defer time.AfterFunc(harness.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	cmd.WaitDelay = time.Second
	if err := cmd.Wait(); err != nil {
		r.t.Fatalf("%v: %s", err, shown.text)
	}
}

type pasting struct {
	keys io.Writer
	text []byte
}

func (p *pasting) Write(data []byte) (int, error) {
	p.text = append(p.text, data...)
	if strings.Contains(string(data), "Paste code") {
		fmt.Fprint(p.keys, "code#state\n")
	}
	return len(data), nil
}

func TestBothLoginsOutlastEachOthersRefreshes(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		vendor := r.serveSite()
		r.put(".codex/config.toml", "check_for_update_on_startup = false\nanalytics.enabled = false\nfeatures.plugins = false\nfeatures.apps = false\n"+
			"features.enable_request_compression = false\nmodel = \"gpt-5.5\"\n")
		r.logInByHand()
		outside := r.create()
		inside := outside.Create(r.name, harness.Params{"mode": "sandbox"})
		r.s = inside
		harness.Contains(t, inside.Finish(r.send("Hello."), sessions.Failed).Error, "agents login "+r.name+" --sandbox")
		r.logInByHand("--sandbox")
		inside = outside.Create(r.name, harness.Params{"mode": "sandbox"})

		var used []string
		for round := range 4 {
			r.s = []*harness.Session{outside, inside}[round%2]
			vendor.expire()
			r.s.Finish(r.send("Hello."), sessions.Completed)
			harness.Equal(t, "the hosts that were asked about", len(r.s.Transcript().Interactions), 0)
			r.s.Do("session/close")
			paid := r.model.paidWith()
			harness.Contains(t, paid, fmt.Sprintf(".login%d-", round%2+1))
			if slices.Contains(used, paid) || strings.HasSuffix(paid, "-1") {
				t.Errorf("the token %s was not refreshed", paid)
			}
			used = append(used, paid)
		}
		harness.Equal(t, "the refresh tokens that were refused", vendor.reused, []string(nil))
	}, "claude", "codex")
}
