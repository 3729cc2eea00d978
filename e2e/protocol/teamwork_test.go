package protocol

import (
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestARunAndTheInboxHearOfAMemberThatWakesAfterItsStep(t *testing.T) {
	const steps = `  - {name: write, worker: writer, prompt: "once go write late.txt late\nsay Written."}
  - {name: accept, kind: approval, prompt: "Accept it?"}
  - {name: review, worker: reviewer, prompt: "say Reviewed."}
  - {name: mend, worker: writer, prompt: "say Mended."}
`
	m := staffed(t, `{"name": "writer", "mode": "ask"}, {"name": "reviewer", "mode": "ask"}`, "", steps).Start()
	r := startTeam(m, params{"workflow": "flow"})
	r.Pending(1)
	writer := r.member("writer")
	m.Put("project/go", "")
	writer.Pending(1)
	ownWork := func() sessions.Tool {
		for _, entry := range r.Entries(sessions.ToolEntry) {
			if entry.Tool.Title == "writer went on by itself" {
				return *entry.Tool
			}
		}
		return sessions.Tool{}
	}
	harness.Eventually(t, "the run to show it", func() bool { return ownWork().Status == sessions.ToolRunning })

	r.Answer("approve")
	harness.Eventually(t, "the approval to end", func() bool { return r.Transcript().Team.Attempts[1].Outcome != "" })
	equal(t, "the attempts while the writer works", len(r.Transcript().Team.Attempts), 2)
	writer.Answer("approve")
	equal(t, "the attempts", r.ends(sessions.Completed), "write:done accept:approve review:done mend:done")
	equal(t, "how the run shows it", ownWork().Status, sessions.ToolCompleted)
	contains(t, strings.Join(r.member("reviewer").Texts(), "\n"), "After its step, writer went on by itself")

	reviews := harness.Get[protocol.ReviewsResult](r.Operator, "review/list", nil).Reviews
	inInbox := slices.ContainsFunc(reviews, func(review protocol.Review) bool { return review.SessionID == writer.ID })
	equal(t, "the inbox has the run and the writer", []any{len(reviews), inInbox}, []any{2, true})
}
