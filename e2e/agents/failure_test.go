//go:build agents

package agents

import (
	"net/http"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func TestAProvidersFailureFailsTheTurn(t *testing.T) {
	failures := []refusal{
		{http.StatusBadRequest, object{"type": "invalid_request_error", "message": "The provider says no."}},
		{http.StatusTooManyRequests, object{"type": "rate_limit_error", "message": "Rate limit reached."}},
		{http.StatusInternalServerError, object{"type": "api_error", "message": "The provider is down."}},
	}
	each(t, func(t *testing.T, r *rig) {
		answer := r.refusing()
		s := r.open()
		for _, failure := range failures {
			answer.Store(&failure)
			began := time.Now()
			failed := s.Finish(r.send("Work."), sessions.Failed)
			t.Logf("%d after %s: %.300s", failure.status, time.Since(began), failed.Error)
			limited := s.Info().Hold != nil
			harness.Equal(t, "held after "+failed.Error, limited, failure.status == http.StatusTooManyRequests)
		}
		answer.Store(&failures[0])
		out, err := r.Command("run", "--agent", r.name, "Work.").Output()
		if err == nil || r.name == "codex" && len(out) > 0 {
			t.Errorf("run ended with %v, and printed %q", err, out)
		}
		answer.Store(nil)
		s.Finish(r.send("Try again.", reply{text: "It works."}), sessions.Completed)
	})
}

func TestAReplyThatBeginsLikeAnErrorIsAReply(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		const quoted = "Error: ENOENT is what the test prints."
		answer := r.refusing()
		s := r.open()
		turn := r.send("What does it print?", reply{text: quoted})
		s.Finish(turn, sessions.Completed)
		r.wantText("the reply", s.Said(turn), quoted)
		answer.Store(&refusal{http.StatusBadRequest, object{"type": "invalid_request_error", "message": "The provider says no."}})
		s.Finish(r.send("Work."), sessions.Failed)
	}, "copilot")
}
