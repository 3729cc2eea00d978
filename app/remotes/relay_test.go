package remotes

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"switchboard/internal/jsonrpc"
	"switchboard/sessions/protocol"
)

const windowOrigin = "wails://wails"

// rig is a relay to a fake hub named box.
type rig struct {
	t          *testing.T
	ctx        context.Context
	hub        *fakeHub
	relay      *Relay
	url, token string
	// The hub's ends of the sockets that reach it.
	accepted chan *websocket.Conn
	// The query with which it was last dialed.
	query string
}

func newRig(t *testing.T, heartbeat jsonrpc.Heartbeat) *rig {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	r := &rig{t: t, ctx: ctx, hub: newFakeHub(t, "box"), accepted: make(chan *websocket.Conn, 8)}
	r.hub.HandleFunc("GET /ws", func(w http.ResponseWriter, request *http.Request) {
		if conn, err := websocket.Accept(w, request, nil); err == nil {
			r.query = request.URL.RawQuery
			r.accepted <- conn
		}
	})
	saved := newSaved(t)
	r.hub.saveIn(t, saved, "")
	var err error
	r.relay, err = NewRelay(saved, heartbeat)
	must(t, err)
	t.Cleanup(r.relay.Close)
	r.url, r.token, err = r.relay.Address(ctx, "BOX")
	must(t, err)
	return r
}

func initialize(token string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"initialize","params":{"token":%q,"protocol":1}}`, token)
}

func (r *rig) own(conn *websocket.Conn) *websocket.Conn {
	conn.SetReadLimit(-1)
	r.t.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}

// dial opens a socket as the page does, and sends a first message.
func (r *rig) dial(first string) *websocket.Conn {
	page, _, err := websocket.Dial(r.ctx, r.url, &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {windowOrigin}}}) //nolint:bodyclose // Dial closes it.
	must(r.t, err)
	must(r.t, r.own(page).Write(r.ctx, websocket.MessageText, []byte(first)))
	return page
}

// open returns both ends of a relayed connection, once the hub has got the real credential.
func (r *rig) open() (page, remote *websocket.Conn) {
	r.t.Helper()
	page = r.dial(initialize(r.token))
	select {
	case remote = <-r.accepted:
	case <-r.ctx.Done():
		r.t.Fatal("the hub was not dialed")
	}
	if got := r.read(r.own(remote)); strings.TrimSpace(got) != initialize("secret-1") {
		r.t.Fatalf("the hub was greeted with %s", got)
	}
	return page, remote
}

func (r *rig) read(conn *websocket.Conn) string {
	r.t.Helper()
	_, message, err := conn.Read(r.ctx)
	must(r.t, err)
	return string(message)
}

// wantEnd reads until the relay ends the socket, which it must do with this code; -1 is none.
func (r *rig) wantEnd(conn *websocket.Conn, code websocket.StatusCode) {
	r.t.Helper()
	if _, _, err := conn.Read(r.ctx); err == nil || r.ctx.Err() != nil || websocket.CloseStatus(err) != code {
		r.t.Errorf("the socket ended with %v, want the code %d", err, code)
	}
}

// fetch returns the answer to a request by the page, after change has altered it.
func (r *rig) fetch(method, path, body string, change func(*http.Request)) (int, http.Header, string) {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.ctx, method, "http"+strings.TrimSuffix(r.url[2:], "/ws")+path, strings.NewReader(body))
	must(r.t, err)
	request.Close = true
	request.Header = http.Header{"Origin": {windowOrigin}, "Authorization": {"Bearer " + r.token}, "Content-Type": {"image/png"}}
	if change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	must(r.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(r.t, err)
	return response.StatusCode, response.Header, string(answer)
}

func TestMessagesPassUpToTheHubsLimitAndLargerOnesComeDown(t *testing.T) {
	r := newRig(t, jsonrpc.Heartbeat{})
	page, remote := r.open()
	for _, way := range []struct {
		from, to *websocket.Conn
		size     int
	}{{page, remote, protocol.MessageLimit}, {remote, page, protocol.MessageLimit + 1<<20}} {
		sent := strings.Repeat("x", way.size)
		must(t, way.from.Write(r.ctx, websocket.MessageText, []byte(sent)))
		if got := r.read(way.to); got != sent {
			t.Errorf("%d bytes arrived of %d", len(got), way.size)
		}
	}
	// The relay may hang up before the last byte is out.
	_ = page.Write(r.ctx, websocket.MessageText, bytes.Repeat([]byte("x"), protocol.MessageLimit+1))
	r.wantEnd(remote, -1)
}

func TestAStreamPassesBetweenThePiecesOfAMessage(t *testing.T) {
	r := newRig(t, jsonrpc.Heartbeat{})
	page, remote := r.open()
	if r.query != "pieces" {
		t.Errorf("the hub was dialed with the query %q", r.query)
	}
	const frame = "\x04\x02\x00\x00\x00\x01\x00\x00\x00"
	for _, message := range []string{"\x01\x00\x00\x00\x01[\"\xc3", frame, "\x02\x00\x00\x00\x01\xa9\"]"} {
		must(t, remote.Write(r.ctx, websocket.MessageBinary, []byte(message)))
	}
	if kind, got, err := page.Read(r.ctx); kind != websocket.MessageBinary || string(got) != frame {
		t.Errorf("the stream's frame came as %v %q, %v", kind, got, err)
	}
	if got := r.read(page); got != `["é"]` {
		t.Errorf("the message came as %q", got)
	}
}

func TestOneSideEndsWithTheOther(t *testing.T) {
	r := newRig(t, jsonrpc.Heartbeat{})
	page, remote := r.open()
	must(t, remote.Write(r.ctx, websocket.MessageText, []byte("refused")))
	must(t, remote.Close(websocket.StatusPolicyViolation, ""))
	if got := r.read(page); got != "refused" {
		t.Errorf("the hub's last words arrived as %q", got)
	}
	r.wantEnd(page, websocket.StatusPolicyViolation)

	page, remote = r.open()
	must(t, page.CloseNow())
	r.wantEnd(remote, -1)

	page, remote = r.open()
	r.relay.Close()
	r.wantEnd(page, -1)
	r.wantEnd(remote, -1)
}

// A socket answers pings only while it is read.
func TestASilentSideEndsTheOther(t *testing.T) {
	r := newRig(t, jsonrpc.Heartbeat{Every: 20 * time.Millisecond, Silence: 300 * time.Millisecond})
	page, _ := r.open()
	r.wantEnd(page, -1)
	_, remote := r.open()
	r.wantEnd(remote, -1)
}

func TestBlobsPassWithTheRealCredential(t *testing.T) {
	r := newRig(t, jsonrpc.Heartbeat{})
	r.hub.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		w.Header().Set("Content-Type", "image/gif")
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprintln(w, request.Method, request.URL, request.Header["Authorization"], request.Header["Content-Type"], request.Header["Origin"], string(body))
	})
	for _, c := range [][3]string{{http.MethodPost, "/blobs", "pixels"}, {http.MethodGet, "/blobs/abc", ""}} {
		status, header, got := r.fetch(c[0], c[1], c[2], nil)
		if want := fmt.Sprintf("%s %s [Bearer secret-1] [image/png] [] %s\n", c[0], c[1], c[2]); got != want || status != http.StatusTeapot ||
			header.Get("Content-Type") != "image/gif" || header.Get("Access-Control-Allow-Origin") != windowOrigin {
			t.Errorf("got %d %v %q, want %q", status, header, got, want)
		}
	}
	status, header, _ := r.fetch(http.MethodOptions, "/blobs", "", func(request *http.Request) { request.Header.Del("Authorization") })
	if status != http.StatusNoContent || !strings.Contains(header.Get("Access-Control-Allow-Headers"), "Authorization") {
		t.Errorf("the preflight got %d %v", status, header)
	}
	if status, _, _ := r.fetch(http.MethodPost, "/redeem", "", nil); status != http.StatusNotFound {
		t.Errorf("another route got %d", status)
	}
}

func TestOnlyTheWindowWithItsTokenGetsThrough(t *testing.T) {
	r := newRig(t, jsonrpc.Heartbeat{})
	r.hub.HandleFunc("/", func(_ http.ResponseWriter, request *http.Request) { t.Errorf("%s reached the hub", request.URL) })
	for name, change := range map[string]func(*http.Request){
		"another host":   func(request *http.Request) { request.Host = "rebound.test" },
		"another origin": func(request *http.Request) { request.Header.Set("Origin", "http://"+request.Host) },
		"no origin":      func(request *http.Request) { request.Header.Del("Origin") },
	} {
		for _, path := range []string{"/ws", "/blobs/abc"} {
			if status, header, _ := r.fetch(http.MethodGet, path, "", change); status != http.StatusForbidden || header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s with %s got %d %v", path, name, status, header)
			}
		}
	}
	wantRefused := func(first string) {
		t.Helper()
		page := r.dial(first)
		if got := r.read(page); !strings.Contains(got, `"error"`) || !strings.Contains(got, `"id":7`) {
			t.Errorf("%s was answered with %s", first, got)
		}
		r.wantEnd(page, websocket.StatusPolicyViolation)
	}
	for _, token := range []string{"", "secret-1", r.relay.token("another")} {
		wantRefused(initialize(token))
		status, _, _ := r.fetch(http.MethodGet, "/blobs/abc", "", func(request *http.Request) { request.Header.Set("Authorization", "Bearer "+token) })
		if status != http.StatusUnauthorized {
			t.Errorf("the token %q got %d", token, status)
		}
	}
	wantRefused(strings.Replace(initialize(r.token), "initialize", "hub/stop", 1))
	_, err := r.relay.saved.Remove(r.ctx, "box")
	must(t, err)
	wantRefused(initialize(r.token))
	if len(r.accepted) > 0 {
		t.Error("a socket reached the hub")
	}
}

func TestThePageIsToldWhyAHubCannotBeReached(t *testing.T) {
	r := newRig(t, jsonrpc.Heartbeat{})
	address := func(name string) error {
		_, _, err := r.relay.Address(r.ctx, name)
		return err
	}
	wantError(t, address("other"), `no saved hub "other"`)
	hubs, err := r.relay.saved.List()
	must(t, err)
	hubs[0].Fingerprint = strings.Repeat("0", 64)
	must(t, r.relay.saved.write(hubs))
	wantError(t, address("box"), "has changed")
	r.wantEnd(r.dial(initialize(r.token)), -1)
	r.hub.server.Close()
	wantError(t, address("box"), "cannot reach the hub")
}
