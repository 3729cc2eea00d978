package protocol

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func receiveWebhook(t *testing.T) (address string, _ chan string) {
	bodies := make(chan string, 16)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	t.Cleanup(server.Close)
	return server.URL, bodies
}

func TestARunsRequestIsNotToldOfAgainAfterARestart(t *testing.T) {
	m := staffed(t, `{"name": "writer"}`, "", `  - {name: first, kind: approval, prompt: "Go on?"}
  - {name: second, kind: approval, prompt: "Go on?"}
`)
	address, bodies := receiveWebhook(t)
	toldUntil := func(words string) (told string) {
		harness.Eventually(t, "a message with "+words, func() bool {
			for len(bodies) > 0 {
				told += <-bodies
			}
			return strings.Contains(told, words)
		})
		return told
	}
	run := startTeam(m.Start(), params{"workflow": "flow"})
	must(t, run.Try("webhook/configure", params{"url": address, "after": "0s"}, nil))
	contains(t, toldUntil("needs an approval"), "#/session/"+run.ID)

	// The message about this one's interruption goes out while the run's request is withdrawn.
	other := run.Create("scripted")
	awaitText(other, other.Send("say begun\nwait").TurnID, "begun")
	m.Stop()
	run.Operator = m.Start().Connect()
	run.Pending(1)
	run.Create("scripted").Send("fail now")
	equal(t, "whether it was told of again", strings.Contains(toldUntil("has failed"), "needs an approval"), false)
	run.Answer("approve")
	contains(t, toldUntil("needs an approval"), "#/session/"+run.ID)
}

func TestAWebhookWithoutDetailsCarriesNothingOfAPrompt(t *testing.T) {
	m, s := begin(t)
	m.InitRepository()
	address, bodies := receiveWebhook(t)
	s.Run("say hunter2")
	// Its name and its branch's come from the prompt too.
	clone := s.Made("session/clone", s.With(params{"worktree": true}))
	contains(t, clone.Info().Worktree.Branch, "hunter2")

	for format, layout := range map[string]string{
		"ntfy":  `LINE`,
		"slack": `{"mrkdwn":false,"text":"LINE","unfurl_links":false,"unfurl_media":false}`,
		"json":  `{"items":[{"machine":"laptop","sessionId":"ID","session":"NAME","what":"WHAT","link":"LINK"}],"text":"LINE"}`,
	} {
		harness.Get[struct{}](s.Operator, "webhook/configure", params{"url": address, "after": "0s", "format": format})
		for _, each := range []*harness.Session{s, clone} {
			want := func(what, words, card string) string {
				name := "Session " + each.ID[28:]
				link := m.Origin() + "/#/" + card
				fill := strings.NewReplacer("LINE", name+" on laptop "+words+" "+link, "LINK", link, "ID", each.ID, "NAME", name, "WHAT", what)
				return fill.Replace(layout)
			}
			id := each.Send("run echo hunter2\nfail hunter2").TurnID
			equal(t, "a request", <-bodies, want("approval", "needs an approval", "inbox/"+each.ID+"/"+each.Pending(1)[0].ID))
			each.Answer("approve")
			each.Finish(id, sessions.Failed)
			equal(t, "a failure", <-bodies, want("failed", "has failed", "session/"+each.ID))
		}
	}
}
