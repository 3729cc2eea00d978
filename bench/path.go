package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"switchboard/hub/client"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// path measures from an agent's pipe on a joined machine to a client of the hub, with two syncs and TLS on the way.
func (b bench) path() []figure {
	hub, box := b.newMachine(), b.newMachine()
	defer hub.remove()
	defer box.remove()
	call[struct{}](hub.start("hub"), "hub/listen", params{"listen": "127.0.0.1:0"})
	return b.pathThrough("Whole path", hub, []*machine{join(box.start("box"), hub)}, nil)
}

func join(box, hub *machine) *machine {
	call[struct{}](box, "link/join", params{"link": call[protocol.InviteResult](hub, "invite/create", params{"role": "machine"}).Link})
	return box
}

// pathThrough spreads the agents over some machines. It also tells what an event costs the hub, and its database if that is a process.
func (b bench) pathThrough(name string, hub *machine, boxes []*machine, database *int) []figure {
	var ids []string
	for i := range sessionCount + 1 {
		ids = append(ids, hub.begin(1, boxes[i%len(boxes)])...)
	}
	asker, streamers := ids[0], ids[1:]

	var deltas atomic.Int64
	heard := make(chan sessions.Event, 4*sessionCount)
	watcher := must(client.Connect(context.Background(), hub.locate, func(r *jsonrpc.Request) {
		var appended struct{ Events []sessions.Event }
		check(json.Unmarshal(r.Params, &appended))
		for _, e := range appended.Events {
			switch e.Type {
			case sessions.EntryDelta:
				deltas.Add(1)
			case sessions.TurnFinished, sessions.InteractionRequested:
				heard <- e
			}
		}
	}))
	defer watcher.Close()
	check(watcher.Call(context.Background(), "session/subscribe", nil, nil))

	// Each agent writes this many pieces as fast as they are taken. A piece that the link had not yet sent when its entry was completed arrives in that.
	const pieces = 1000
	rate := interleaved(b.runs, []int{pieces}, func(pieces int) float64 {
		return float64(pieces*sessionCount) / timed(func() {
			for _, id := range streamers {
				hub.send(id, fmt.Sprint("stream ", pieces))
			}
			for range streamers {
				<-heard
			}
		})
	})
	for _, id := range streamers {
		reply := call[sessions.Transcript](hub, "session/transcript", params{"sessionId": id, "limit": 1}).Entries[0].Text
		if words := len(strings.Fields(reply)); words != pieces {
			check(fmt.Errorf("a reply has %d of its %d pieces", words, pieces))
		}
	}

	trip := func() float64 {
		return timed(func() {
			hub.send(asker, `tool {"kind": "other", "title": "Ask"}`)
			call[struct{}](hub, "interaction/resolve", params{"sessionId": asker, "interactionId": (<-heard).Payload.Interaction.ID, "decision": "approve"})
			<-heard
		})
	}
	idle := interleaved(30, []int{0}, func(int) float64 { return trip() })[0]
	for _, id := range streamers {
		hub.send(id, "stream 1000000 20")
	}
	var trips []float64
	deltas.Store(0)
	cost := figure{Work: name + ": CPU for each event under that load", Unit: "µs", Names: []string{"hub"}}
	pids := []int{hub.cmd.Process.Pid}
	if database != nil {
		pids, cost.Names = append(pids, *database), append(cost.Names, "PostgreSQL")
	}
	for _, pid := range pids {
		cost.Values = append(cost.Values, -busy(pid).Seconds())
	}
	began := time.Now()
	for len(trips) < 30 || time.Since(began) < 5*time.Second {
		trips = append(trips, trip())
	}
	load := fmt.Sprintf("%s: prompt, approval and end of turn, under %.0f events a second", name, float64(deltas.Load())/time.Since(began).Seconds())
	for i, pid := range pids {
		cost.Values[i] = (cost.Values[i] + busy(pid).Seconds()) * 1e6 / float64(deltas.Load())
	}
	for _, id := range streamers {
		call[struct{}](hub, "session/close", params{"sessionId": id})
	}
	return []figure{
		single(name+": pieces a second from 100 agents", "thousands", rate[0]),
		figure{
			Work: load, Unit: "ms", Names: []string{"idle", "median", "slowest", "ratio"},
			Values: []float64{idle, quantile(trips, 0.5), quantile(trips, 1), quantile(trips, 0.5) / idle},
		}.against("3 × idle", quantile(trips, 0.5) <= 3*idle),
		cost,
	}
}
