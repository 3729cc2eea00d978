//go:build agents

package agents

import (
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestStopHaltsAnAgentThatWasSteered(t *testing.T) {
	eachAndBuiltin(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		turn := r.send("Work.", r.shell("touch begun; sleep 8"), r.shell("touch after-stop"))
		harness.Eventually(t, "the command to begin", func() bool { return r.Exists("begun") })
		steer := s.Send("STEERED", harness.Params{"behavior": "steer"}).TurnID
		followUp := s.Send("FOLLOWED", harness.Params{"behavior": "followUp"}).TurnID
		asked := len(r.model.heard())
		s.Do("turn/cancel")
		s.Finish(turn, sessions.Canceled)

		// Nothing tells that an agent will not go on by itself.
		time.Sleep(3 * time.Second)
		harness.Equal(t, "requests to the model since Stop", len(r.model.heard())-asked, 0)
		r.wantFile("after-stop", false)
		harness.Equal(t, "the follow-up is held", s.Turn(followUp).Held, true)
		harness.Equal(t, "the steer is held", s.Turn(steer).Held, true)

		harness.Equal(t, "its command", s.Entries(sessions.ToolEntry)[0].Tool.Status, sessions.ToolStopped)

		r.model.script()
		s.Made("session/clone", s.With()).Run("Go on.")
		harness.Equal(t, "whether a clone has the steer", strings.Contains(strings.Join(r.model.heard(), ""), "STEERED"), false)
		s.Do("turn/release")
		s.Finish(followUp, sessions.Completed)
		heard := r.model.heard()
		harness.Equal(t, "how often the model has the steer", strings.Count(heard[len(heard)-1], "STEERED"), 1)
	}, "copilot", "gemini", "opencode", "qwen")
}

func TestANoteReachesAnAgentThatIsThenStopped(t *testing.T) {
	eachAndBuiltin(t, func(t *testing.T, r *rig) {
		s := r.open()
		never := make(chan struct{})
		turn := r.send("Work.", r.shell("touch unwanted"), reply{text: "Thinking.", until: never})
		r.answer(sessions.ApprovalKind, "reject", harness.Params{"feedback": "USE-THE-MAKEFILE"})
		s.Do("turn/cancel")
		s.Finish(turn, sessions.Canceled)
		s.Finish(r.send("Go on."), sessions.Completed)
		r.model.wantHeard("USE-THE-MAKEFILE")
	}, "copilot", "gemini", "opencode", "qwen")
}

func TestAnApprovedScriptCannotApprove(t *testing.T) {
	eachAndBuiltin(t, func(t *testing.T, r *rig) {
		s := r.open()
		other := s.Create("scripted")
		other.Send("run touch stolen")
		other.Pending(1)
		r.put("project/test.sh", "touch ran\n"+harness.Program()+" approve --all "+other.ID+"\n")
		turn := r.send("Test it.", r.shell("sh test.sh"))
		r.answer(sessions.ApprovalKind, "approve")
		s.Finish(turn, sessions.Completed)
		r.model.wantHeard("is for a person")
		r.wantFile("stolen", false)
		refused := harness.Get[protocol.AuditResult](s.Operator, "audit/list", s.With(harness.Params{"decider": "system"}))
		harness.Equal(t, "the attempts in the audit", refused.Total, 1)
	}, "copilot", "gemini", "opencode", "qwen")
}

func TestStopEndsTheRunningCommandAndNoEarlierOne(t *testing.T) {
	eachAndBuiltin(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		running := func(text string) bool {
			return slices.ContainsFunc(r.processes(), func(line string) bool { return strings.HasPrefix(line, text) })
		}
		if r.background != nil {
			s.Finish(r.send("Serve it.", r.background("sleep 601")), sessions.Completed)
		}
		turn := r.send("Work.", r.shell("touch begun; sleep 602; touch survived"))
		harness.Eventually(t, "the command to begin", func() bool { return running("sleep 602") })
		s.Do("turn/cancel")
		s.Finish(turn, sessions.Canceled)
		harness.Eventually(t, "the command to end", func() bool { return !running("sleep 602") })
		r.wantFile("survived", false)
		if r.name == "claude" || r.name == "codex" {
			harness.Equal(t, "the earlier command runs", running("sleep 601"), true)
		}
	})
}
