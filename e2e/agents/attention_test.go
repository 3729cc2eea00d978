//go:build agents

package agents

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestNotesOnAPlanArriveBeforeItIsCarriedOut(t *testing.T) {
	each(t, func(_ *testing.T, r *rig) {
		const note = "Use the green paint."
		s := r.open(harness.Params{"mode": "plan"})
		// With it Claude Code asks about every edit, that of its plan too.
		harness.Get[struct{}](s.Operator, "rule/add", harness.Params{"action": "deny", "path": "**/.env"})
		turn := r.send("Plan it.", r.plan("# Paint the fence")...)
		r.asked(sessions.PlanKind)
		// The model sets to work at once.
		work := reply{from: func(request string) reply {
			if strings.Contains(request, note) {
				return r.write(r.path("green.txt"), "painted")
			}
			return r.write(r.path("unadvised.txt"), "painted")
		}}
		r.model.script(work)
		r.answer(sessions.PlanKind, "approve", harness.Params{"mode": "auto", "comments": []object{{"quote": "Paint the fence", "text": note}}})
		s.Finish(turn, sessions.Completed)
		r.wantFile("green.txt", true)
		r.wantFile("unadvised.txt", false)
		for _, entry := range s.Entries(sessions.ToolEntry) {
			harness.Equal(r.t, "the status of "+entry.Tool.Title, entry.Tool.Status, sessions.ToolCompleted)
		}
	}, "copilot", "opencode")
}

// refusal is a provider's answer to an account that cannot work.
type refusal struct {
	status int
	body   object
}

// refusing puts a server before the model, which gives the refusal that is stored, if any.
func (r *rig) refusing() *atomic.Pointer[refusal] {
	var current atomic.Pointer[refusal]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		no := current.Load()
		if no == nil || request.Method != http.MethodPost || request.URL.IsAbs() {
			r.model.ServeHTTP(w, request)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Should-Retry", "false")
		w.Header().Set("Retry-After-Ms", "1")
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(no.status)
		_, _ = io.WriteString(w, encode(object{"type": "error", "error": no.body}))
	}))
	r.t.Cleanup(server.Close)
	r.model.url = server.URL
	return &current
}

func TestALimitOrAnExpiredLoginHoldsUntilResumed(t *testing.T) {
	noCredit := refusal{http.StatusBadRequest, object{"type": "invalid_request_error", "message": "Your credit balance is too low to access the Anthropic API."}}
	limits := map[string]refusal{
		"builtin":  noCredit,
		"opencode": noCredit,
		"claude":   {http.StatusTooManyRequests, object{"type": "rate_limit_error", "message": "This request would exceed your account's rate limit."}},
		"codex":    {http.StatusTooManyRequests, object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": 4115491200}},
	}
	expired := refusal{http.StatusUnauthorized, object{"type": "authentication_error", "message": "OAuth token has expired."}}
	eachAndBuiltin(t, func(_ *testing.T, r *rig) {
		answer := r.refusing()
		r.open()
		r.holdsAndResumes(answer, limits[r.name], sessions.UsageLimit)
		r.holdsAndResumes(answer, expired, sessions.LoggedOut)
	}, "copilot", "gemini", "qwen")
}

func (r *rig) holdsAndResumes(answer *atomic.Pointer[refusal], no refusal, reason sessions.HoldReason) {
	answer.Store(&no)
	prompt := "Work despite " + string(reason)
	failed := r.s.Finish(r.send(prompt), sessions.Failed)
	hold := r.s.Info().Hold
	if hold == nil || hold.Reason != reason {
		r.t.Fatalf("the hold is %s after %q, want %s", encode(hold), failed.Error, reason)
	}
	if r.name == "codex" && reason == sessions.UsageLimit {
		r.wantText("the time of the reset", hold.Resets, "2100")
		harness.Equal(r.t, "when it goes on by itself", []any{hold.Resumes, hold.ResetsAt.Unix()}, []any{true, int64(4115491200 + 60)})
	}
	answer.Store(nil)
	asked := len(r.model.heard())
	harness.Equal(r.t, "resumed", harness.Get[protocol.CountResult](r.s.Operator, "agent/resume", harness.Params{"agent": r.name}).Count, 1)
	harness.Eventually(r.t, "the turn to end", func() bool { return r.s.Info().Status == sessions.Idle })
	now := r.s.Info()
	harness.Equal(r.t, "afterwards", []any{now.LastTurn, now.Hold == nil}, []any{sessions.Completed, true})
	harness.Equal(r.t, "requests to the model", len(r.model.heard()), asked+1)
	r.model.wantHeard(prompt)
}
