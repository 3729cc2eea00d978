package machines

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/doubles/slowlink"
	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/internal/durable"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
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
	asker := h.slowly(box)
	talker := h.createOn(box)
	box.at(talker).Run("long 3000000")
	for range 70 {
		go func() {
			_ = h.Call(t.Context(), "session/ask", talker.With(params{"question": "Wait.\nsleep 600000"}), nil)
		}()
	}

	approveOnce(asker)
	equal(t, "whether the long reply came first", talker.Info().LastTurn == sessions.Completed, false)
}

// slowly joins a machine over the slow link, and returns a session there whose agent is awake.
func (n *node) slowly(box *node) (asker *harness.Session) {
	link := n.invite(sessions.Machine)
	link.Origin = n.slowOrigin()
	harness.Get[struct{}](box.Operator, "link/join", params{"link": link.String()})
	asker = n.createOn(box)
	asker.Do("session/wake")
	return asker
}

func approveOnce(asker *harness.Session) {
	turn := asker.Send("run touch approved").TurnID
	asker.Answer("approve")
	asker.Finish(turn, sessions.Completed)
}

// isReceivingBlob reports whether a part of a blob, but not all of it, has been written.
func (n *node) isReceivingBlob() bool {
	files, err := filepath.Glob(filepath.Join(string(n.Home), blobs.Folder, durable.PartialPrefix+"*"))
	must(n.t, err)
	return slices.ContainsFunc(files, func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && info.Size() > 0
	})
}

func TestAnApprovalPassesALargeOutputOnALink(t *testing.T) {
	h := startHub(t, false)
	box := start(t, "box", false)
	asker := h.slowly(box)
	box.at(h.createOn(box)).Run("output 3000000")
	harness.Eventually(t, "the output to be on its way", h.isReceivingBlob)
	approveOnce(asker)
	equal(t, "whether the output is still on its way", h.isReceivingBlob(), true)
}

func TestAnApprovalPassesAHandOffOnALink(t *testing.T) {
	h := startHub(t, false)
	box := start(t, "box", false)
	asker := h.slowly(box)
	long := h.Create("scripted")
	long.Run("long 3000000")
	go func() {
		_ = h.Call(t.Context(), "session/clone", long.With(params{"machine": "box", "workspace": box.Machine.Workspace}), nil)
	}()
	harness.Eventually(t, "the archive to be on its way", box.isReceivingBlob)
	approveOnce(asker)
	equal(t, "whether the archive is still on its way", box.isReceivingBlob(), true)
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
