package machines

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/doubles/slowlink"
	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// slowOrigin leads to the hub over a link on which 3 MB take a minute.
func (n *node) slowOrigin() string {
	slow, err := slowlink.Start(n.address(), 50_000, 5*time.Millisecond)
	must(n.t, err)
	n.t.Cleanup(slow.Close)
	return "https://" + slow.Address()
}

func TestAnApprovalPassesALongReplyAndSlowCallsOnALink(t *testing.T) {
	h := startHub(t, false)
	box := start(t, "box", false)
	link := h.invite(sessions.Machine)
	link.Origin = h.slowOrigin()
	harness.Get[struct{}](box.Operator, "link/join", params{"link": link.String()})
	talker, asker := h.createOn(box), h.createOn(box)
	box.at(talker).Run("long 3000000")
	for range 70 {
		go func() {
			_ = h.Call(t.Context(), "session/ask", talker.With(params{"question": "Wait.\nsleep 600000"}), nil)
		}()
	}

	turn := asker.Send("run touch approved").TurnID
	asker.Answer("approve")
	asker.Finish(turn, sessions.Completed)
	equal(t, "whether the long reply came first", talker.Info().LastTurn == sessions.Completed, false)
}

func TestACardPassesALongReplyOnTheWayToAClient(t *testing.T) {
	h := startHub(t, false)
	link := h.invite(sessions.Operator)
	link.Origin = h.slowOrigin()
	remote, err := client.Redeem(t.Context(), link, "desk", "", false)
	must(t, err)
	heard := make(chan string, 1000)
	conn, err := client.Connect(t.Context(), remote.Locate, func(r *jsonrpc.Request) {
		switch text := string(r.Params); {
		case strings.Contains(text, `"interaction.requested"`):
			heard <- "the card"
		case len(text) > 3_000_000:
			heard <- "the reply"
		}
	})
	must(t, err)
	defer conn.Close()
	talker, asker := h.Create("scripted"), h.Create("scripted")
	talker.Run("long 3000000")
	must(t, conn.Call(t.Context(), "session/subscribe", talker.With(params{"afterSeq": 0}), nil))
	must(t, conn.Call(t.Context(), "session/subscribe", asker.With(), nil))
	must(t, conn.Call(t.Context(), "turn/start", asker.With(params{"text": "run true"}), nil))
	equal(t, "what came first", <-heard, "the card")

	// The message that is given up leaves the connection sound.
	must(t, conn.Call(t.Context(), "session/unsubscribe", talker.With(), nil))
	must(t, conn.Call(t.Context(), "session/transcript", asker.With(), nil))
}

func TestALongSessionIsForkedInSlicesAndEveryoneHearsAllOfIt(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	const entries = 1500
	a := sessions.Archive{Format: sessions.ArchiveFormat, Session: sessions.Session{Agent: "scripted", Workspace: box.Machine.Workspace, Mode: sessions.ModeAsk}}
	for i := range entries {
		a.Entries = append(a.Entries, sessions.Entry{ID: fmt.Sprint(i), ParentID: a.Session.LeafID, Kind: sessions.UserEntry, Text: strings.Repeat("word ", 80)})
		a.Session.LeafID = fmt.Sprint(i)
	}
	file, err := json.Marshal(a)
	must(t, err)
	blob, err := h.Upload(t.Context(), "application/json", strings.NewReader(string(file)))
	must(t, err)

	events := make(chan sessions.Event, 4*entries)
	conn, err := client.Connect(context.Background(), box.Locate, func(r *jsonrpc.Request) {
		var appended protocol.Appended
		_ = json.Unmarshal(r.Params, &appended)
		for _, e := range appended.Events {
			events <- e
		}
	})
	must(t, err)
	defer conn.Close()
	must(t, conn.Call(t.Context(), "session/subscribe", nil, nil))

	original := h.Made("session/import", params{"blobId": blob, "machine": "box"})
	h.level(box, original)
	copied := h.Made("session/clone", original.With())
	h.level(box, copied)
	equal(t, "the messages", copied.Info().MessageCount, entries)
	for _, s := range []*harness.Session{original, copied} {
		for seq := int64(1); seq <= s.Info().Seq; seq++ {
			e := <-events
			equal(t, "the next event", []any{e.SessionID, e.Seq}, []any{s.ID, seq})
		}
	}
}
