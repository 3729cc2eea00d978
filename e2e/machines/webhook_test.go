package machines

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// posted is a message in ntfy's format.
type posted struct{ text, click string }

type hook struct {
	t        *testing.T
	messages chan posted
}

// hook gives the machine a webhook with no delay.
func (n *node) hook() hook {
	h := hook{n.t, make(chan posted, 64)}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		h.messages <- posted{string(body), r.Header.Get("Click")}
	}))
	n.t.Cleanup(server.Close)
	must(n.t, n.Try("webhook/configure", params{"url": server.URL, "after": "0s"}, nil))
	return h
}

func (h hook) next() (message posted) {
	h.t.Helper()
	select {
	case message = <-h.messages:
	case <-time.After(harness.Patience):
		h.t.Fatal("the webhook has had no message")
	}
	return message
}

func about(s *harness.Session, words, link string) posted {
	return posted{"Session " + s.ID[28:] + " on box " + words + " " + link, link}
}

func TestAWebhookLinksToTheHubAndSendsWhatWaitedButNotWhatWasReadThere(t *testing.T) {
	h := startHub(t, false)
	box := start(t, "box", false)
	h.join(box, params{"allowDirs": []string{box.Machine.Workspace}})
	read, unread := h.createOn(box), h.createOn(box)
	read.Finish(read.Send("fail once").TurnID, sessions.Failed)
	unread.Finish(unread.Send("fail twice").TurnID, sessions.Failed)
	must(t, h.Try("review/read", params{"marks": []protocol.ReadMark{{SessionID: read.ID, Seq: read.Info().Seq}}}, nil))

	hook := box.hook()
	equal(t, "what waited", hook.next(), about(unread, "has failed", "https://"+box.proxy.Address+"/#/session/"+unread.ID))

	private := box.Create("scripted", params{"workspace": t.TempDir()})
	private.Send("fail unseen")
	equal(t, "a session that the hub does not see", hook.next(), about(private, "has failed", box.Origin()+"/#/session/"+private.ID))

	must(t, h.Try("hub/listen", params{"listen": h.address(), "advertise": "https://hub.example.com"}, nil))
	harness.Eventually(t, "a link to where phones reach the hub", func() bool {
		must(t, box.Try("webhook/test", nil, nil))
		return hook.next().click == "https://hub.example.com/#/inbox"
	})
}

func TestAWebhookKnowsWhatWasReadOnAHubThatIsAwayAndWherePhonesReachIt(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	must(t, h.Try("hub/listen", params{"listen": h.address(), "advertise": "https://hub.example.com"}, nil))
	// It learns of the address as its link opens.
	box.Stop()
	box.resume()
	h.await("box", true)
	read, unread := h.createOn(box), h.createOn(box)
	read.Finish(read.Send("fail once").TurnID, sessions.Failed)
	unread.Finish(unread.Send("fail twice").TurnID, sessions.Failed)
	must(t, h.Try("review/read", params{"marks": []protocol.ReadMark{{SessionID: read.ID, Seq: read.Info().Seq}}}, nil))
	harness.Eventually(t, "the mark on the machine", func() bool {
		return len(harness.Get[protocol.ReviewsResult](box.Operator, "review/list", nil).Reviews) == 1
	})
	h.Stop()
	box.Stop()
	box.resume()
	equal(t, "what waited", box.hook().next(), about(unread, "has failed", "https://hub.example.com/#/session/"+unread.ID))
}

func TestAWebhookSaysWhyWorkHasStoppedUnlessItGoesOnSoon(t *testing.T) {
	t.Parallel()
	box := start(t, "box", false)
	hook := box.hook()
	soon := box.Create("scripted")
	soon.Finish(soon.Send("fail You've hit your usage limit. Try again in 2h.").TurnID, sessions.Failed)
	late := box.Create("scripted")
	late.Send("fail You've hit your usage limit. Try again in 3 days.")
	equal(t, "a limit of days", hook.next(), about(late, "is held by a usage limit", box.Origin()+"/#/session/"+late.ID))

	box.Create("bare", params{"budget": params{"cost": 1}}).Send("spent 2\nwait")
	contains(t, hook.next().text, "on box has reached its budget")
	box.Configure("resume_after_limit: false")
	must(t, box.Try("config/reload", nil, nil))
	equal(t, "a limit that now needs a person", hook.next(), about(soon, "is held by a usage limit", box.Origin()+"/#/session/"+soon.ID))
}

func TestAWebhookDoesNotRepeatACompletedTurnWhenItsSettingsChange(t *testing.T) {
	t.Parallel()
	box := start(t, "box", false)
	hook := box.hook()
	for range 2 {
		must(t, box.Try("webhook/configure", params{"after": "0s", "completed": true}, nil))
		done, failed := box.Create("scripted"), box.Create("scripted")
		done.Send("say done")
		equal(t, "the turn that completed", hook.next(), about(done, "has finished", box.Origin()+"/#/session/"+done.ID))
		must(t, box.Try("webhook/configure", params{"after": "0s", "completed": false}, nil))
		failed.Send("fail boom")
		equal(t, "the turn that failed", hook.next(), about(failed, "has failed", box.Origin()+"/#/session/"+failed.ID))
	}
}

func TestAWebhookTellsOfTurnsThatAStopOrACrashInterrupted(t *testing.T) {
	t.Parallel()
	box := start(t, "box", true)
	hook := box.hook()
	stopped, killed := box.Create("scripted"), box.Create("scripted")
	stopped.Send("run echo one")
	contains(t, hook.next().text, "needs an approval")
	box.Stop()
	contains(t, hook.next().text, stopped.ID[28:]+" on box was interrupted http://127.0.0.1:")

	box.resume()
	must(t, box.Try("webhook/configure", params{"after": "1h"}, nil))
	killed.Send("run echo two")
	killed.Pending(1)
	box.Kill()
	box.resume()
	must(t, box.Try("webhook/configure", params{"after": "0s"}, nil))
	message := hook.next()
	equal(t, "after the crash, that turn alone", message, about(killed, "was interrupted", message.click))
}
