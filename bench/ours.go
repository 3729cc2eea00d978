package main

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/coder/websocket"
	"github.com/google/uuid"

	"switchboard/hub"
	"switchboard/hub/link"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// writer appends to a log as a live session does.
type writer struct {
	*store.Writer
	id  string
	seq int64
	// open is the entry that is streaming.
	open string
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }

func newWriter(logs *store.Store, machineID string) *writer {
	w := &writer{id: newID()}
	w.Writer = must(logs.Writer(context.Background(), w.id))
	w.emit(sessions.SessionCreated, sessions.Payload{Session: &sessions.Session{
		ID: w.id, MachineID: machineID, Agent: "scripted", Workspace: filepath.Dir(os.TempDir()), Name: "A session", Mode: sessions.ModeAsk, CreatedAt: time.Now().UTC(),
	}})
	return w
}

func (w *writer) emit(kind sessions.EventType, payload sessions.Payload) {
	w.seq++
	w.Append(must(store.Encode(sessions.Event{SessionID: w.id, Seq: w.seq, Time: time.Now().UTC().Truncate(time.Microsecond), Type: kind, Payload: payload}, "bench")))
}

// ours is the real store and hub. Each event is a delta of an open entry, synced before it is sent.
type ours struct {
	logs    *store.Store
	hub     *hub.Server
	stop    func()
	address string
	writers []*writer
}

func startOurs(dir string) server {
	return startOn(must(store.Open(context.Background(), filepath.Join(dir, "switchboard.db"))))
}

func startOn(logs *store.Store) server {
	s := &ours{logs: logs}
	core := hub.New(hub.Options{MachineID: "bench", Store: s.logs, OwnerToken: "token", Log: slog.Default()}, "bench")
	router := hub.NewRouter(core, link.NewFleet(core, nil, nil), nil)
	s.hub = hub.NewServer(router, hub.ServerOptions{})
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	s.address = listener.Addr().String()
	s.stop = s.hub.Serve(listener, hub.Site{Origins: []string{"http://" + s.address}})
	for range sessionCount {
		w := newWriter(s.logs, "bench")
		w.open = newID()
		w.emit(sessions.EntryStarted, sessions.Payload{Entry: &sessions.Entry{ID: w.open, Kind: sessions.AssistantEntry}})
		s.writers = append(s.writers, w)
	}
	check(s.writers[sessionCount-1].Sync())
	return s
}

func (s *ours) publish(session int, text []byte) {
	w := s.writers[session]
	w.emit(sessions.EntryDelta, sessions.Payload{EntryID: w.open, Text: string(text)})
}

func (s *ours) subscribe(ctx context.Context) *websocket.Conn {
	return dial(ctx, "ws://"+s.address+"/ws", websocket.MessageText, `"id":2`,
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"token":"token","protocol":1}}`, `{"jsonrpc":"2.0","id":2,"method":"session/subscribe"}`)
}

func (s *ours) close() {
	s.stop()
	s.hub.Close()
	check(s.logs.Close())
}
