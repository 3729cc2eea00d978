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
