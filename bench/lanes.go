package main

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"time"

	"switchboard/e2e/doubles/slowlink"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// desk is a client that follows sessions over one connection, as the window does, and answers one session's requests.
type desk struct {
	*client.Connection
	asker string
	heard chan sessions.Event
}

func openDesk(locate client.Locate, asker string, others ...string) *desk {
	d := &desk{asker: asker, heard: make(chan sessions.Event, 16)}
	d.Connection = must(client.Connect(context.Background(), locate, func(r *jsonrpc.Request) {
		if !strings.Contains(string(r.Params[:min(len(r.Params), 100)]), asker) {
			return
		}
		var appended protocol.Appended
		check(json.Unmarshal(r.Params, &appended))
		for _, e := range appended.Events {
			if e.Type == sessions.TurnFinished || e.Type == sessions.InteractionRequested {
				d.heard <- e
			}
		}
	}))
	for _, id := range append(others, asker) {
		d.do("session/subscribe", params{"sessionId": id})
	}
	return d
}

func (d *desk) do(method string, p params) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	check(d.Call(ctx, method, p, nil))
}

// trip returns the time from a prompt to its card, and from the answer to the turn's end.
func (d *desk) trip() (card, answer float64) {
	var asked sessions.Event
	card = timed(func() {
		d.do("turn/start", params{"sessionId": d.asker, "text": `tool {"kind": "other", "title": "Ask"}`})
		asked = <-d.heard
	})
	answer = timed(func() {
		d.do("interaction/resolve", params{"sessionId": d.asker, "interactionId": asked.Payload.Interaction.ID, "decision": "approve"})
		<-d.heard
	})
	return card, answer
}

// trips returns the slowest card and the median answer of some.
func (d *desk) trips(count int) (card, answer float64) {
	cards, answers := make([]float64, count), make([]float64, count)
	for i := range count {
		cards[i], answers[i] = d.trip()
	}
	return quantile(cards, 1), quantile(answers, 0.5)
}

// slowly makes an invite's link lead over 1 Mbit/s with a round trip of 50 ms.
func slowly(hub *machine, role string) (invite.Link, *slowlink.Link) {
	link := must(invite.Parse(call[protocol.InviteResult](hub, "invite/create", params{"role": role}).Link))
	slow := must(slowlink.Start(strings.TrimPrefix(link.Origin, "https://"), 125_000, 25*time.Millisecond))
	link.Origin = "https://" + slow.Address()
	return link, slow
}

// lanes measures an approval beside bulk work, over a slow link to a machine and then over one to the client.
func (b bench) lanes() []figure {
	hub, box := b.newMachine(), b.newMachine()
	defer hub.remove()
	defer box.remove()
	call[struct{}](hub.start("hub"), "hub/listen", params{"listen": "127.0.0.1:0"})
	toMachine, slow := slowly(hub, "machine")
	defer slow.Close()
	call[struct{}](box.start("box"), "link/join", params{"link": toMachine.String()})
	figures := []figure{b.besideOutput(hub, box)}
	figures = append(figures, b.beside("a machine's", hub.locate, hub, hub.begin(3, box))...)

	toClient, slow := slowly(hub, "operator")
	defer slow.Close()
	remote := must(client.Redeem(context.Background(), toClient, "desk", "", false))
	return append(figures, b.beside("a client's", remote.Locate, hub, hub.begin(3, hub))...)
}

// besideOutput measures a card while a tool's large output crosses a machine's link as a blob, and then waits for that.
func (b bench) besideOutput(hub, box *machine) figure {
	ids := hub.begin(2, box)
	d := openDesk(hub.locate, ids[0])
	defer d.Close()
	idle, _ := d.trips(b.runs)

	hub.send(ids[1], "output 3000000")
	var blobID string
	eventually(func() bool {
		time.Sleep(50 * time.Millisecond)
		for _, entry := range call[sessions.Transcript](hub, "session/transcript", params{"sessionId": ids[1]}).Entries {
			if entry.Tool != nil {
				blobID = entry.Tool.Truncated["output"]
			}
		}
		return blobID != ""
	})
	busy, _ := d.trips(2 * b.runs)
	must(hub.Download(context.Background(), blobID))
	f := figure{Work: "The slowest card beside a tool's 3 MB output over a machine's link of 1 Mbit/s", Unit: "ms"}
	f.add("idle", idle)
	f.add("busy", busy)
	f.add("ratio", busy/idle)
	return f.against("idle + 500", busy <= idle+500)
}

func (b bench) beside(whose string, locate client.Locate, hub *machine, ids []string) []figure {
	d := openDesk(locate, ids[0], ids[1])
	defer d.Close()
	idleCard, idleAnswer := d.trips(b.runs)

	var answered atomic.Int64
	for range 70 {
		d.Start(context.Background(), "session/ask", params{"sessionId": ids[2], "question": "Wait.\nsleep 600000"},
			func(json.RawMessage, error) { answered.Add(1) })
	}
	_, busyAnswer := d.trips(b.runs)
	if answered.Load() > 0 {
		panic("a side question was not slow")
	}

	hub.send(ids[1], "long 3000000")
	time.Sleep(time.Second)
	busyCard, _ := d.trips(2 * b.runs)
	names := []string{"idle", "busy", "ratio"}
	over := " over " + whose + " link of 1 Mbit/s"
	return []figure{
		figure{Work: "The slowest card beside a 3 MB reply" + over, Unit: "ms", Names: names, Values: []float64{idleCard, busyCard, busyCard / idleCard}}.
			against("idle + 500", busyCard <= idleCard+500),
		figure{Work: "An answer beside 70 side questions" + over, Unit: "ms", Names: names, Values: []float64{idleAnswer, busyAnswer, busyAnswer / idleAnswer}}.
			against("2 × idle", busyAnswer <= 2*idleAnswer),
	}
}
