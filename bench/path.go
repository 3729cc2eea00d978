package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"switchboard/hub/api"
	"switchboard/hub/client"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// path measures from an agent's pipe on a joined machine to a client of the hub, with two syncs and TLS on the way.
func (b bench) path() []figure {
	hub, box := b.newMachine(), b.newMachine()
	defer hub.remove()
	defer box.remove()
	call[struct{}](hub.start("hub"), "hub/listen", params{"listen": "127.0.0.1:0"})
	call[struct{}](box.start("box"), "link/join", params{"link": call[api.InviteResult](hub, "invite/create", params{"role": "machine"}).Link})
	ids := hub.begin(sessionCount+1, box)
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

	for _, id := range streamers {
		hub.send(id, "stream 1000000 20")
	}
	var trips []float64
	deltas.Store(0)
	began := time.Now()
	for range 30 {
		trips = append(trips, timed(func() {
			hub.send(asker, `tool {"kind": "other", "title": "Ask"}`)
			call[struct{}](hub, "interaction/resolve", params{"sessionId": asker, "interactionId": (<-heard).Payload.Interaction.ID, "decision": "approve"})
			<-heard
		}))
	}
	load := fmt.Sprintf("Prompt, approval and end of turn, under %.0f events a second", float64(deltas.Load())/time.Since(began).Seconds())
	return []figure{
		single("Whole path: pieces a second from 100 agents", "thousands", rate[0]),
		{Work: load, Unit: "ms", Names: []string{"median", "slowest"}, Values: []float64{quantile(trips, 0.5), quantile(trips, 1)}},
	}
}
