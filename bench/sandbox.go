package main

import (
	"context"
	"encoding/json"
	"os/exec"

	"switchboard/hub/client"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// sandbox times the first turn of a new session in a repository, with its agent's start, outside a sandbox and in one.
func (b bench) sandbox() []figure {
	m := b.newMachine().start("box")
	defer m.remove()
	project := m.folder("project")
	check(exec.Command("git", "init", "-q", project).Run())
	ended := make(chan sessions.TurnStatus, 1)
	watcher := must(client.Connect(context.Background(), m.locate, func(r *jsonrpc.Request) {
		var appended struct{ Events []sessions.Event }
		check(json.Unmarshal(r.Params, &appended))
		for _, e := range appended.Events {
			if e.Type == sessions.TurnFinished {
				ended <- e.Payload.Turn.Status
			}
		}
	}))
	defer watcher.Close()
	check(watcher.Call(context.Background(), "session/subscribe", nil, nil))

	modes := []string{"yolo", "sandbox"}
	times := interleaved(2*b.runs+1, modes, func(mode string) float64 {
		id := call[protocol.SessionResult](m, "session/create", params{"agent": "scripted", "workspace": project, "mode": mode}).Session.ID
		defer call[struct{}](m, "session/close", params{"sessionId": id})
		return timed(func() {
			m.send(id, "say hello")
			if status := <-ended; status != sessions.Completed {
				panic("the turn has " + status)
			}
		})
	})
	f := figure{Work: "A first turn, with the agent's start", Unit: "ms", Names: modes, Values: times}
	return []figure{f.against("at most 100 more in the sandbox", times[1]-times[0] <= 100)}
}
