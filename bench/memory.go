package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/coder/websocket"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// follow opens a client of one session, or with "" of all, as the window would: it watches the hub too.
func (m *machine) follow(sessionID string) *websocket.Conn {
	endpoint := must(m.locate(context.Background()))
	return dial(context.Background(), endpoint.URL, websocket.MessageText, `"id":3`,
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocol":1,"token":"`+endpoint.Token+`"}}`, `{"jsonrpc":"2.0","id":2,"method":"hub/watch"}`,
		`{"jsonrpc":"2.0","id":3,"method":"session/subscribe","params":{"sessionId":"`+sessionID+`"}}`)
}

func drain(conn *websocket.Conn) {
	for {
		if _, _, err := conn.Read(context.Background()); err != nil {
			return
		}
	}
}

func (b bench) memory() []figure {
	const quiet = 10 * time.Second
	m := b.newMachine()
	defer m.remove()
	idle := interleaved(b.runs, []*machine{m}, func(m *machine) float64 {
		m.stop()
		m.start("bench").Close()
		time.Sleep(2 * time.Second)
		return m.resident()
	})[0]
	wakes := m.wakes()
	time.Sleep(quiet)
	size, wakes := float64(must(os.Stat(m.program)).Size())/1e6, m.wakes()-wakes
	m.stop()

	ids := m.start("bench").begin(sessionCount, m)
	for _, id := range ids {
		m.send(id, "stream 1000000 100")
	}
	for i := range 1000 {
		go drain(m.follow(ids[i%sessionCount]))
	}
	var peak float64
	for range 100 {
		time.Sleep(100 * time.Millisecond)
		peak = max(peak, m.resident())
	}
	m.expect("subscribers 1000", `sessions{status="working"} 100`)
	m.stop()
	ratio := b.disk()
	return []figure{
		single("The headless program", "MB", size).against("at most 60", size <= 60),
		single("Resident when idle", "MB", idle).against("at most 40", idle <= 40),
		single("Wakes of any thread in 10 idle seconds", "count", wakes),
		single("Resident with 1,000 clients and 100 streaming sessions", "MB", peak).against("at most 200", peak <= 200),
		single("A finished session on disk", "× its text", ratio).against("at most 4", ratio <= 4),
	}
}

// disk runs turns of a 200-byte prompt, a streamed reply of 2 KB and two approved commands that print 2 KB each.
func (b bench) disk() float64 {
	m, random := b.newMachine(), rand.New(rand.NewPCG(5, 6))
	defer m.remove()
	size := func() int64 {
		m.stop()
		return must(os.Stat(filepath.Join(string(m.home), "switchboard.db"))).Size()
	}
	m.start("bench")
	empty := size()
	id := call[protocol.SessionResult](m.start("bench"), "session/create", params{"agent": "scripted", "workspace": m.folder("project"), "mode": "yolo"}).Session.ID
	for range 300 {
		check(os.WriteFile(filepath.Join(m.folder("project"), "output"), []byte(prose(random, 2000)), 0o600))
		check(os.WriteFile(filepath.Join(m.folder("project"), "reply"), []byte(prose(random, 2000)), 0o600))
		turn := m.send(id, "run cat output\nrun cat output\nrecite reply "+prose(random, 160))
		eventually(func() bool {
			return call[protocol.TurnResult](m, "turn/get", params{"sessionId": id, "turnId": turn}).Turn.Finished()
		})
	}
	var text int
	for _, entry := range call[sessions.Transcript](m, "session/transcript", params{"sessionId": id, "limit": 5000}).Entries {
		if text += len(entry.Text); entry.Tool != nil {
			text += len(entry.Tool.Command) + len(entry.Tool.Output)
		}
	}
	return float64(size()-empty) / float64(text)
}

// soak keeps sessions at work while one client reads all, and another nothing. That one goes on writing, or the hub would soon drop it.
func (b bench) soak() []figure {
	m := b.newMachine()
	defer m.remove()
	ids := m.start("bench").begin(20, m)
	go drain(m.follow(""))
	var samples []float64
	stalled := m.follow("")
	for end := time.Now().Add(b.soakTime); time.Now().Before(end); time.Sleep(time.Second) {
		if call[protocol.StatusResult](m, "hub/status", nil).Working == 0 {
			for _, id := range ids {
				m.send(id, fmt.Sprint("stream 200 20\noutput ", 5000+len(samples)))
			}
		}
		check(stalled.Write(context.Background(), websocket.MessageText, []byte(`{"jsonrpc":"2.0","method":"$/alive"}`)))
		samples = append(samples, m.resident())
	}
	m.expect("subscribers 2", "subscribers_behind 1")
	_ = stalled.CloseNow()
	quarter := len(samples) / 4
	second, last := quantile(samples[quarter:2*quarter], 0.5), quantile(samples[3*quarter:], 0.5)
	f := figure{Work: fmt.Sprintf("Resident over a soak of %v", b.soakTime), Unit: "MB", Names: []string{"second quarter", "last quarter"}, Values: []float64{second, last}}
	return []figure{f.against("flat, within 10%", last <= 1.1*second)}
}
