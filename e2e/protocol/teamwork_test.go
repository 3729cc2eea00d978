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

// wakingGate wakes the writer the first time, and lasts until the file named done exists.
const wakingGate = `{"name": "tests", "command": ["sh", "-c",
	"test ! -e bad.txt || exit 1; test -e ../woke || touch ../woke ../go; until test -e ../done; do sleep 0.05; done"]}`

// wakeInGate starts a run whose writer does a step by itself during the gate, and returns once that turn has begun.
func wakeInGate(t *testing.T, ownStep, laterSteps string) team {
	steps := `  - {name: write, worker: writer, prompt: "once ../go ` + ownStep + `\nsay Written."}
  - {name: tests}
`
	m := staffed(t, `{"name": "writer"}, {"name": "reviewer"}`, wakingGate, steps+laterSteps).Start()
	r := startTeam(m, params{"workflow": "flow"})
	r.Answer("approve")
	r.awaitOwnTurn(func(sessions.Tool) bool { return true })
	return r
}

func (r team) awaitOwnTurn(matches func(sessions.Tool) bool) {
	r.T.Helper()
	harness.Eventually(r.T, "the writer's own turn", func() bool {
		return slices.ContainsFunc(r.Entries(sessions.ToolEntry), func(e sessions.Entry) bool {
			return e.Tool.Title == "writer went on by itself" && matches(*e.Tool)
		})
	})
}

// endGate lets the gate end, once the writer's own turn has.
func (r team) endGate() {
	r.T.Helper()
	r.awaitOwnTurn(func(tool sessions.Tool) bool { return tool.Finished() })
	r.machine.Put("done", "")
}

func (r team) failure() string {
	turns := harness.Get[protocol.TurnsResult](r.Operator, "turn/list", r.With()).Turns
	return turns[len(turns)-1].Error
}

func TestARunCompletesOnlyIfItsMembersOwnWorkLeavesItSound(t *testing.T) {
	cases := map[string]struct {
		ownStep, attempts, failure string
		status                     sessions.TurnStatus
	}{
		"no change":     {"say Nothing new.", "write:done tests:pass", "", sessions.Completed},
		"a good change": {"write good.txt x", "write:done tests:pass tests:pass", "", sessions.Completed},
		"a bad change":  {"write bad.txt x", "write:done tests:pass tests:fail", "the gate tests failed", sessions.Failed},
		"a crash":       {"crash", "write:done tests:pass", "writer went on by itself, and that turn broke off", sessions.Failed},
	}
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			r := wakeInGate(t, want.ownStep, "")
			r.endGate()
			equal(t, "the attempts", r.ends(want.status), want.attempts)
			if want.status == sessions.Completed {
				return
			}
			contains(t, r.failure(), want.failure)
			contains(t, r.Finish(r.Send("Go on.").TurnID, sessions.Failed).Error, want.failure)
			equal(t, "the attempts after a prompt", r.ends(sessions.Failed), want.attempts)
		})
	}
}

func TestAMixRunsItsGatesAgainOnWhatAMemberChangedByItself(t *testing.T) {
	m := staffed(t, `{"name": "writer"}`, wakingGate, "").Start()
	o := m.Connect()
	task := params{"workspace": m.Workspace, "mix": []string{"writer", "tests"}, "task": "once ../go write bad.txt x\nsay Written."}
	started := harness.Get[protocol.StartTeamResult](o, "team/start", task)
	r := team{&harness.Session{Operator: o, ID: started.Session.ID}, m, started.Manifest.ID}
	r.Answer("approve")
	r.endGate()
	equal(t, "the attempts", r.ends(sessions.Failed), "writer:done writertests:pass writertests:fail")
}

func TestARunFailsIfAMemberKeepsChangingWhatItsGateHasPassed(t *testing.T) {
	// Each time, the gate wakes the writer and waits for its file.
	const script = `for n in 1 2 3 4; do test -e $n.txt || break; done
touch ../go$n
until test -e $n.txt; do sleep 0.05; done
`
	const steps = `  - name: write
    worker: writer
    prompt: |
      once ../go1 write 1.txt x
      once ../go2 write 2.txt x
      once ../go3 write 3.txt x
      once ../go4 write 4.txt x
  - {name: tests}
`
	m := staffed(t, `{"name": "writer"}`, `{"name": "tests", "command": ["sh", "../gate.sh"]}`, steps)
	m.Put("gate.sh", script)
	r := startTeam(m.Start(), params{"workflow": "flow"})
	r.Answer("approve")
	equal(t, "the attempts", r.ends(sessions.Failed), "write:done"+strings.Repeat(" tests:pass", 4))
	contains(t, r.failure(), "the gate tests was run again 3 times")
}

func TestARunThatHasFailedDoesNotWaitForAMembersOwnWork(t *testing.T) {
	const steps = `  - {name: write, worker: writer, prompt: "once ../go sleep 600000\nsay Written."}
  - {name: accept, kind: approval, prompt: "Accept it?"}
`
	m := staffed(t, `{"name": "writer"}`, "", steps).Start()
	r := startTeam(m, params{"workflow": "flow"})
	r.Pending(1)
	m.Put("go", "")
	r.awaitOwnTurn(func(tool sessions.Tool) bool { return tool.Status == sessions.ToolRunning })
	r.Answer("reject")
	equal(t, "the attempts", r.ends(sessions.Failed), "write:done accept:reject")
	writer := r.member("writer").Info()
	equal(t, "the writer", []any{writer.Status, writer.LastTurn}, []any{sessions.Closed, sessions.Canceled})
}

func TestWhatAMemberSaidByItselfReachesTheNextAgentAfterARestart(t *testing.T) {
	r := wakeInGate(t, "say CI has failed.", `  - {name: accept, kind: approval, prompt: "Accept it?"}
  - {name: review, worker: reviewer, prompt: "say Reviewed."}
  - {name: again, worker: reviewer, prompt: "say Again."}
`)
	r.endGate()
	r.Pending(1)
	r.machine.Stop()
	r.Operator = r.machine.Start().Connect()
	r.Answer("approve")
	equal(t, "the attempts", r.ends(sessions.Completed), "write:done tests:pass accept:approve review:done again:done")
	prompts := r.member("reviewer").Entries(sessions.UserEntry)
	contains(t, prompts[0].Text, "writer went on by itself, and may have changed files. It said:\nCI has failed.")
	equal(t, "it is told twice", strings.Contains(prompts[1].Text, "CI has failed."), false)
}
