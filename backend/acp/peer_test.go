package acp

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"reflect"
	"sync"
	"testing"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/agents/presets"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

// wire is an open conversation whose agent is played by the test. It is that conversation's host too.
type wire struct {
	t     *testing.T
	c     *conversation
	agent *jsonrpc.Peer

	// The conversation's mu guards the rest.
	answer  agent.Answer
	asked   agent.Request
	tool    sessions.Tool
	texts   []string
	notices []string
	todos   []sessions.Todo
}

func newWire(t *testing.T) *wire {
	w := &wire{t: t}
	w.c = &conversation{
		program: &program{Preset: presets.Preset{Title: "Test"}, learned: &learned{}}, host: w, opened: true, process: &proc.Process{},
		options:   agent.Options{Workspace: t.TempDir(), Shows: func(string) bool { return true }, Log: slog.New(slog.DiscardHandler)},
		subagents: map[string]*subagent{}, children: map[string]*child{},
		calls: map[string]*call{}, requests: map[string]context.CancelFunc{},
	}
	ours, theirs := net.Pipe()
	w.c.peer = jsonrpc.NewPeer(jsonrpc.Lines(ours, ours, messageLimit), jsonrpc.Options{Handle: w.c.handle, InFlight: requestLimit})
	w.agent = jsonrpc.NewPeer(jsonrpc.Lines(theirs, theirs, messageLimit), jsonrpc.Options{InFlight: 1, Handle: func(r *jsonrpc.Request) {
		r.Reply(object{}, nil)
	}})
	var peers sync.WaitGroup
	peers.Go(func() { _ = w.c.peer.Run(t.Context()) })
	peers.Go(func() { _ = w.agent.Run(t.Context()) })
	t.Cleanup(peers.Wait)
	return w
}

// update sends session updates, and waits until they are handled.
func (w *wire) update(updates ...string) {
	w.t.Helper()
	for _, update := range updates {
		must(w.t, w.agent.Notify(w.t.Context(), "session/update", json.RawMessage(`{"update":`+update+`}`)))
	}
	// Messages are handled in order, so any answer comes after them.
	_ = w.agent.Call(w.t.Context(), "unknown", object{}, nil)
}

// request sends a request that the host gives this answer, and returns the reply with its keys sorted.
func (w *wire) request(method, params string, answer agent.Answer) string {
	w.t.Helper()
	w.c.mu.Lock()
	w.answer = answer
	w.c.mu.Unlock()
	ctx, cancel := context.WithTimeout(w.t.Context(), time.Minute)
	defer cancel()
	var reply any
	must(w.t, w.agent.Call(ctx, method, json.RawMessage(params), &reply))
	data, err := json.Marshal(reply)
	must(w.t, err)
	return string(data)
}

func (w *wire) Text(_ sessions.EntryKind, _, text string) { w.texts = append(w.texts, text) }
func (w *wire) Tool(_ string, tool sessions.Tool)         { w.tool = tool }
func (w *wire) Notice(text string)                        { w.notices = append(w.notices, text) }
func (w *wire) Todos(todos []sessions.Todo)               { w.todos = todos }
func (w *wire) Usage(sessions.Usage)                      {}
func (w *wire) Background([]sessions.Background)          {}
func (w *wire) State(sessions.AgentState)                 {}

func (w *wire) BeginTurn(func(context.Context) error) bool { return false }

func (w *wire) Ask(_ context.Context, request agent.Request) <-chan agent.Answer {
	w.asked = request
	answers := make(chan agent.Answer, 1)
	answers <- w.answer
	return answers
}

func approve(answers map[string][]string) agent.Answer {
	return agent.Answer{Status: sessions.Approved, Answers: answers}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
