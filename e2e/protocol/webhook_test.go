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

func TestAWebhookWithoutDetailsCarriesNothingOfAPrompt(t *testing.T) {
	m, s := begin(t)
	m.InitRepository()
	bodies := make(chan string, 16)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	t.Cleanup(server.Close)
	s.Run("say hunter2")
	// Its name and its branch's come from the prompt too.
	clone := s.Made("session/clone", s.With(params{"worktree": true}))
	contains(t, clone.Info().Worktree.Branch, "hunter2")

	for format, layout := range map[string]string{
		"ntfy":  `LINE`,
		"slack": `{"mrkdwn":false,"text":"LINE","unfurl_links":false,"unfurl_media":false}`,
		"json":  `{"items":[{"machine":"laptop","sessionId":"ID","session":"NAME","what":"WHAT","link":"LINK"}],"text":"LINE"}`,
	} {
		harness.Get[struct{}](s.Operator, "webhook/configure", params{"url": server.URL, "after": "0s", "format": format})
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
