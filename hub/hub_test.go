package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// oneMachine is a fleet of the machine "box", which answers every call with a count of 7.
type oneMachine struct{}

func (oneMachine) Machines(context.Context) ([]protocol.Machine, error) {
	return []protocol.Machine{{ID: "box-id", Name: "box"}}, nil
}

func (oneMachine) Forward(context.Context, string, sessions.Actor, protocol.Call) (json.RawMessage, error) {
	return json.RawMessage(`{"count": 7}`), nil
}

func (oneMachine) OpenStream(string) (net.Conn, error)                          { return nil, net.ErrClosed }
func (oneMachine) Lent(string, string) bool                                     { return false }
func (oneMachine) ReceiveBlob(context.Context, string, string, io.Reader) error { return nil }
func (oneMachine) AwaitBlob(context.Context, string) error                      { return nil }

type lockedLog struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *lockedLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *lockedLog) has(text string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Contains(l.text.String(), text)
}

func newRouter(t *testing.T, log io.Writer, handlers ...Handler) *Router {
	logs, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	must(t, err)
	t.Cleanup(func() { _ = logs.Close() })
	options := Options{MachineID: "own-id", Store: logs, OwnerToken: "token", Log: slog.New(slog.NewTextHandler(log, nil))}
	// A team hub does not ask which process its caller is.
	options.Team = true
	return NewRouter(New(options, "own"), oneMachine{}, handlers)
}

func connect(t *testing.T, router *Router) *client.Connection {
	server := NewServer(router, ServerOptions{})
	t.Cleanup(server.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().String()
	t.Cleanup(server.Serve(listener, Site{Origins: []string{"http://" + address}}))
	conn, err := client.Connect(t.Context(), func(context.Context) (client.Endpoint, error) {
		return client.Endpoint{URL: "ws://" + address + "/ws", Token: "token"}, nil
	}, nil)
	must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func answering[P, R any](m protocol.Method[P, R], do func()) Handler {
	return Handle(m, func(context.Context, sessions.Actor, P) (result R, _ error) {
		do()
		return result, nil
	})
}

func TestAPromptWaitsForTheChangeOfModeBeforeItButNotForASideQuestion(t *testing.T) {
	calls := make(chan string, 3)
	conn := connect(t, newRouter(t, io.Discard,
		answering(protocol.SessionAsk, func() { <-t.Context().Done() }),
		answering(protocol.SessionUpdate, func() {
			time.Sleep(2500 * time.Millisecond)
			calls <- "mode"
		}),
		answering(protocol.TurnStart, func() { calls <- "prompt" }),
	))
	conn.Begin(t.Context(), protocol.SessionAsk.Name, protocol.AskParams{SessionID: "s", Question: "Why?"}, nil)
	conn.Begin(t.Context(), protocol.SessionUpdate.Name, protocol.UpdateParams{SessionID: "s"}, nil)
	_, err := client.Call(t.Context(), conn, protocol.TurnStart, protocol.StartTurnParams{SessionID: "s"})
	must(t, err)
	if first := <-calls; first != "mode" {
		t.Errorf("the %s came first", first)
	}
}

func TestAPanicEndsOneCallAndIsLogged(t *testing.T) {
	log := &lockedLog{}
	conn := connect(t, newRouter(t, log,
		answering(protocol.SessionClose, func() { panic("broken") }),
		answering(protocol.SessionWake, func() {}),
	))
	session := protocol.SessionParams{SessionID: "s"}
	if _, err := client.Call(t.Context(), conn, protocol.SessionClose, session); fault.KindOf(err) != fault.Internal {
		t.Errorf("the call ended with %v", err)
	}
	_, err := client.Call(t.Context(), conn, protocol.SessionWake, session)
	must(t, err)
	if !log.has("TestAPanicEndsOneCallAndIsLogged") {
		t.Error("the log does not say where it happened")
	}
}

func TestTheDescriptorSaysWhoMayCallAndWhere(t *testing.T) {
	router := newRouter(t, io.Discard, answering(protocol.AgentResume, func() {}), answering(protocol.ConfigReload, func() {}))
	admin := sessions.Actor{Role: sessions.Admin}
	confined := sessions.Actor{Role: sessions.Admin, Dirs: []string{"/work"}}
	restricted := sessions.Actor{Role: sessions.Admin, Profiles: []string{"careful"}}
	for name, test := range map[string]struct {
		actor  sessions.Actor
		spec   protocol.Spec
		params string
		want   fault.Kind
	}{
		"an admin":                      {admin, protocol.ConfigReload.Spec, `{}`, ""},
		"an empty actor":                {sessions.Actor{}, protocol.ConfigReload.Spec, `{}`, fault.Forbidden},
		"a viewer, for another machine": {sessions.Actor{Role: sessions.Viewer}, protocol.ConfigReload.Spec, `{"machine": "box"}`, fault.Forbidden},
		"a confined hub":                {confined, protocol.ConfigReload.Spec, `{}`, fault.Forbidden},
		"a confined hub, in its own":    {confined, protocol.AgentResume.Spec, `{"agent": "a"}`, ""},
		"a caller under a profile":      {restricted, protocol.ConfigReload.Spec, `{}`, fault.Forbidden},
		"an unknown param":              {admin, protocol.ConfigReload.Spec, `{"dryRun": true}`, fault.Invalid},
		"an unknown machine":            {admin, protocol.ConfigReload.Spec, `{"machine": "other"}`, fault.NotFound},
		"no handler, for a session":     {admin, protocol.TurnStart.Spec, `{"sessionId": "s"}`, fault.NotFound},
		"no handler, for the hub":       {admin, protocol.LinkJoin.Spec, `{}`, fault.Unsupported},
	} {
		if _, err := router.route(t.Context(), test.actor, test.spec.Read(json.RawMessage(test.params))); fault.KindOf(err) != test.want {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
	forwarded, err := Call(t.Context(), router, admin, protocol.AgentResume, protocol.ResumeParams{Machine: "BOX", Agent: "a"})
	if err != nil || forwarded.Count != 7 {
		t.Errorf("a call for a joined machine gave %+v, %v", forwarded, err)
	}
}

func TestASubscriberThatFallsBehindIsSentBackToTheLog(t *testing.T) {
	f := newFeed()
	q, leave := f.follow("s")
	defer leave()
	f.take(q)
	record := store.Record{Event: sessions.Event{SessionID: "s", Seq: 1}, Data: make([]byte, queueBytes/3)}
	for commits, wantBehind := range map[int]bool{2: false, 3: true} {
		for range commits {
			f.publish([]store.Record{record})
		}
		parcels, behind := f.take(q)
		if behind != wantBehind || behind != (parcels == nil) {
			t.Errorf("after %d commits it has %d parcels, and behind is %v", commits, len(parcels), behind)
		}
	}
}
