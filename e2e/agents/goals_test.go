//go:build agents

package agents

import (
	"net/http"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func TestImportingAThreadWithAnActiveGoalAsksTheModelNothing(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open()
		r.talk("a", "A")
		ref := s.Transcript().Agent.Ref
		r.send("/goal Keep the tests green", reply{until: make(chan struct{})})
		r.model.awaitRequests(2)
		// A kill leaves the goal active, where Stop would pause it.
		r.Kill()
		s.Operator = r.Start().Connect()
		s.Do("session/delete")
		harness.Get[struct{}](s.Operator, "trash/empty", nil)

		asked := len(r.model.heard())
		r.s = s.Made("agent/import", harness.Params{"agent": r.name, "ref": ref, "workspace": r.Workspace})
		// Nothing tells that no request is on its way.
		time.Sleep(time.Second)
		harness.Equal(t, "requests to the model", len(r.model.heard()), asked)
		r.wantText("what was imported", encode(r.s.Texts()), "say-A")
	}, "codex")
}

func TestAGoalWhoseModelFailsIsFailed(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		answer := r.refusing()
		s := r.open(harness.Params{"mode": "yolo"})
		r.send("/goal Keep the tests green", reply{from: func(string) reply {
			answer.Store(&refusal{http.StatusBadRequest, object{"type": "invalid_request_error", "message": "The provider says no."}})
			return r.shell("true")
		}})
		harness.Eventually(t, "a turn to fail", func() bool { return s.Info().LastTurn == sessions.Failed })
		r.wantText("the notices", encode(s.Entries(sessions.NoticeEntry)), "its work on the goal was cut short")
	}, "qwen")
}
