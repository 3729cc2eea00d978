package protocol

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func unread(o *harness.Operator) []protocol.Review {
	return harness.Get[protocol.ReviewsResult](o, "review/list", nil).Reviews
}

func TestEndedTurnsWaitToBeReadOnAnyDevice(t *testing.T) {
	m, s := begin(t)
	s.Run("say first\nsay last")
	first := unread(s.Operator)[0]
	equal(t, "the review", []any{first.Reply, first.Status}, []any{"last", sessions.Completed})
	s.Finish(s.Send("fail broke").TurnID, sessions.Failed)
	read := func(r protocol.Review) {
		harness.Get[struct{}](s.Operator, "review/read", params{"marks": []protocol.ReadMark{{SessionID: r.SessionID, Seq: r.Seq}}})
	}
	read(first)
	second := unread(s.Operator)[0]
	equal(t, "a later one", []any{second.Reply, second.Status}, []any{"", sessions.Failed})
	for changes, err := range m.Connect().Watch(t.Context()) {
		must(t, err)
		if changes.Reviews[0].Read {
			break
		}
		read(second)
	}
	equal(t, "what is left", len(unread(s.Operator)), 0)
}

func TestInterruptedTurnsAreContinuedTogetherAndOnce(t *testing.T) {
	m, begun := begin(t)
	other := begun.Create("scripted")
	for _, s := range []*harness.Session{begun, other} {
		awaitText(s, s.Send("say started\nwait").TurnID, "started")
	}
	queued := begun.Send("say afterwards").TurnID
	m.Stop()
	begun.Operator = m.StartHere("laptop").Connect()
	var turns []params
	for _, r := range unread(begun.Operator) {
		equal(t, "the review", []any{r.Status, r.Reply}, []any{sessions.Interrupted, "started"})
		turns = append(turns, params{"sessionId": r.SessionID, "turnId": r.TurnID})
	}
	for range 2 {
		equal(t, "continued", harness.Get[protocol.ContinueAllResult](begun.Operator, "review/continue", params{"turns": turns}).Count, 2)
	}
	begun.Finish(queued, sessions.Completed)
	prompts := begun.Entries(sessions.UserEntry)
	equal(t, "the prompts", []any{len(prompts), prompts[2].Text}, []any{3, "say afterwards"})
	contains(t, prompts[1].Text, "continue")
}

func TestAUsageLimitHoldsThatAgentsQueues(t *testing.T) {
	_, s := begin(t)
	sibling, stranger := s.Create("scripted"), s.Create("bare")
	var queued []string
	for _, each := range []*harness.Session{sibling, stranger} {
		each.Send("run true")
		each.Pending(1)
		queued = append(queued, each.Send("say next").TurnID)
	}
	failing := s.Send("run true\nlimit").TurnID
	behind := s.Send("say behind").TurnID
	s.Answer("approve")
	s.Finish(failing, sessions.Failed)
	hold := s.Info().Hold
	equal(t, "the hold", []any{hold.Reason, hold.Resets, hold.TurnID, s.Turn(behind).Held}, []any{sessions.UsageLimit, "3pm (UTC)", failing, true})
	harness.Eventually(t, "the other queue to be held", func() bool { return sibling.Turn(queued[0]).Held })
	equal(t, "another agent's", stranger.Turn(queued[1]).Held, false)
	sibling.Answer("approve")

	equal(t, "resumed", harness.Get[protocol.CountResult](s.Operator, "agent/resume", params{"agent": "scripted"}).Count, 2)
	s.Finish(behind, sessions.Completed)
	sibling.Finish(queued[0], sessions.Completed)
	equal(t, "afterwards", []any{s.Info().Hold, sibling.Info().Hold, len(s.Entries(sessions.UserEntry))}, []any{(*sessions.Hold)(nil), (*sessions.Hold)(nil), 3})
}

func TestTheWebhookTellsOfWhatStaysUnanswered(t *testing.T) {
	m, s := begin(t, params{"name": "<!channel> deploy"})
	bodies := make(chan string, 16)
	var failures atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); failures.Add(-1) >= 0 {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			bodies <- string(body)
		}
	}))
	t.Cleanup(server.Close)
	configure := func(p params) protocol.Webhook {
		return harness.Get[protocol.Webhook](s.Operator, "webhook/configure", p)
	}
	equal(t, "what is shown", configure(params{"url": server.URL + "/secret", "after": "1h"}), protocol.Webhook{
		Settings: protocol.WebhookSettings{Format: protocol.NtfyFormat, After: "1h"}, Host: strings.TrimPrefix(server.URL, "http://"),
	})
	id := s.Send("parallel 3\nfail broke").TurnID
	s.Pending(3)
	s.Answer("approve")
	var lines []string
	for _, request := range s.Pending(2) {
		lines = append(lines, "Session "+s.ID[28:]+" on laptop needs an approval "+m.Origin()+"/#/inbox/"+s.ID+"/"+request.ID)
	}
	failures.Store(1)
	configure(params{"after": "0s"})
	equal(t, "one message, after a retry", <-bodies, strings.Join(lines, "\n"))

	configure(params{"after": "0s", "format": "slack", "details": true})
	s.Do("interaction/resolveAll", params{"decision": "approve"})
	s.Finish(id, sessions.Failed)
	contains(t, <-bodies, `\u0026lt;!channel\u0026gt; deploy on laptop has failed`, "broke")
	failures.Store(1)
	refused(t, s.Try("webhook/test", nil, nil), fault.Busy, "502")
	refused(t, s.Try("webhook/configure", params{"url": "file:///etc/passwd"}, nil), fault.Invalid, "https://")
	equal(t, "turned off", configure(params{"off": true}), protocol.Webhook{})
}

func TestATurnThatWasLeftBehindIsNotTakenUpAgain(t *testing.T) {
	_, s := begin(t)
	s.Run("say first")
	s.Finish(s.Send("limit").TurnID, sessions.Failed)
	s.Do("session/navigate", params{"entryId": s.Node("limit")})
	equal(t, "what offers to continue it", []any{s.Info().LastTurn, len(unread(s.Operator))}, []any{sessions.TurnStatus(""), 0})
	equal(t, "resumed", harness.Get[protocol.CountResult](s.Operator, "agent/resume", params{"agent": "scripted"}).Count, 1)
	equal(t, "the branch", s.Texts(), []string{"say first", "first"})
}
