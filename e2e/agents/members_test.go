//go:build agents

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"switchboard/backend/teams"
	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// reporting is the call with which an agent reports an outcome.
func (r *rig) reporting(outcome string) reply {
	input := object{"outcome": outcome}
	if r.name == "codex" {
		return reply{namespace: "mcp__" + sessions.MemberServer, tool: sessions.ReportOutcome, input: input}
	}
	lead := map[string]string{"copilot": "switchboard-", "gemini": "mcp_switchboard_", "opencode": "switchboard_"}[r.name]
	if lead == "" {
		lead = "mcp__switchboard__"
	}
	return call(lead+sessions.ReportOutcome, input)
}

// memberTokens returns those in the environments of the user's processes.
func (r *rig) memberTokens() (tokens []string) {
	variable := regexp.MustCompile(teams.TokenVariable + "=([^\x00]+)")
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		env, _ := os.ReadFile(file)
		if found := variable.FindSubmatch(env); found != nil && strings.Contains(string(env), "HOME="+r.UserHome+"\x00") {
			tokens = append(tokens, string(found[1]))
		}
	}
	return tokens
}

func TestEveryAgentReportsAnOutcomeAndShowsNoCredential(t *testing.T) {
	for _, mode := range []string{"ask", "sandbox"} {
		t.Run(mode, func(t *testing.T) {
			each(t, func(t *testing.T, r *rig) {
				o := r.open().Operator
				r.put("project/.switchboard/agents.json", fmt.Sprintf(`{"agents": [{"name": "judge", "agent": %q, "mode": %q}]}`, r.name, mode))
				r.put("project/.switchboard/workflows/judge.yaml", "steps: [{name: judge, outcomes: [approve, revise], on: {revise: fail}}]")
				hold := make(chan struct{})
				r.model.script(r.reporting("approve"), reply{text: "It is sound.", until: hold})
				started := harness.Get[protocol.StartTeamResult](o, "team/start", harness.Params{"workspace": r.Workspace, "workflow": "judge", "task": "Judge it."})
				run := &harness.Session{Operator: o, ID: started.Session.ID}
				if mode == "sandbox" {
					run.Answer("approve")
				}
				r.model.awaitRequests(2)
				if mode == "ask" {
					tokens := r.memberTokens()
					isShown := slices.ContainsFunc(tokens, func(token string) bool { return strings.Contains(strings.Join(r.processes(), " "), token) })
					harness.Equal(t, "whether it has a token, and shows it", []bool{len(tokens) > 0, isShown}, []bool{true, false})
				}
				close(hold)
				harness.Eventually(t, "the step to end", func() bool { return run.Transcript().Team.Attempts[0].Outcome != "" })
				harness.Equal(t, "the outcome", run.Transcript().Team.Attempts[0].Outcome, "approve")
			})
		})
	}
}

func TestStopEndsACommandThatCopilotHasLeftRunning(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		turn := r.send("Serve.", call("bash", object{"command": "sleep 781", "description": "Serves", "mode": "async"}), reply{text: "It runs."})
		harness.Eventually(t, "its reply", func() bool { return strings.Contains(strings.Join(s.Texts(), " "), "It runs.") })
		s.Do("turn/cancel")
		s.Finish(turn, sessions.Canceled)
		harness.Eventually(t, "the command to end", func() bool { return !strings.Contains(strings.Join(r.processes(), " "), "sleep 781") })
		s.Finish(r.send("Say hello.", reply{text: "Hello."}), sessions.Completed)
		r.model.wantHeard("Serve.")

		detached := call("bash", object{"command": "sleep 782", "description": "Serves", "mode": "async", "detach": true})
		s.Finish(r.send("Serve apart.", detached, reply{text: "It runs apart."}), sessions.Completed)
		hold := make(chan struct{})
		defer close(hold)
		turn = r.send("Think.", reply{text: "Thought.", until: hold})
		harness.Eventually(t, "the prompt to be heard", func() bool { return strings.Contains(strings.Join(r.model.heard(), ""), "Think.") })
		s.Do("turn/cancel")
		s.Finish(turn, sessions.Canceled)
		harness.Contains(t, strings.Join(r.processes(), " "), "sleep 782")
	}, "copilot")
}

func TestAWorktreeWhoseSandboxIsOpenCanBeRemoved(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		r.InitRepository()
		s := r.open(harness.Params{"mode": "sandbox", "worktree": true})
		s.Finish(r.send("Say hello.", reply{text: "Hello."}), sessions.Completed)
		harness.Must(t, s.Try("worktree/remove", harness.Params{"path": s.Info().Worktree.Path}, nil))
	}, "opencode")
}
