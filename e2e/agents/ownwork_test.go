//go:build agents

package agents

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// untilGo is a command that runs until the workspace has a file named go, which it takes away.
const untilGo = "until rm go 2>/dev/null; do sleep 0.1; done"

// wake leaves a command in the background, lets that end after the turn, and returns the turn that the agent then begins.
func (r *rig) wake(replies ...reply) sessions.Turn {
	r.t.Helper()
	r.s.Finish(r.send("Watch CI.", r.background(untilGo), reply{text: "Watching."}), sessions.Completed)
	r.model.script(replies...)
	before := r.ownTurns()
	r.put("project/go", "")
	harness.Eventually(r.t, "the agent to begin a turn", func() bool { return len(r.ownTurns()) > len(before) })
	return r.ownTurns()[len(before)]
}

func (r *rig) ownTurns() []sessions.Turn {
	all := harness.Get[protocol.TurnsResult](r.s.Operator, "turn/list", r.s.With()).Turns
	return slices.DeleteFunc(all, func(turn sessions.Turn) bool { return !turn.ByAgent })
}

func TestWorkThatAnAgentBeginsIsATurn(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		r.InitRepository()
		s := r.open(harness.Params{"mode": "yolo"})
		hold := make(chan struct{})
		own := r.wake(r.write(r.path("fix.txt"), "fixed"), reply{text: "CI has failed.", until: hold})
		harness.Eventually(t, "its edit", func() bool { return r.Exists("fix.txt") })
		harness.Equal(t, "the status", s.Info().Status, sessions.Working)
		harness.Eventually(t, "the command to be off the list", func() bool { return s.Info().Background == nil })
		out, err := r.Command("commit", s.ID, "-m", "Too soon").CombinedOutput()
		if err == nil || !strings.Contains(string(out), "a turn is running") {
			t.Errorf("a commit in the middle: %v, %s", err, out)
		}

		close(hold)
		s.Finish(own.ID, sessions.Completed)
		changes := harness.Get[protocol.ChangesResult](s.Operator, "changes/list", s.With(harness.Params{"turnId": own.ID}))
		r.wantText("its changes", encode(changes.Files), "fix.txt")
		review := harness.Get[protocol.ReviewsResult](s.Operator, "review/list", nil).Reviews[0]
		harness.Equal(t, "its review", []string{review.TurnID, review.Reply}, []string{own.ID, "CI has failed."})
		r.wantPaidFor(4)

		stopped := r.wake(reply{until: make(chan struct{})})
		r.model.awaitRequests(7)
		s.Do("turn/cancel")
		s.Finish(stopped.ID, sessions.Canceled)
		s.Finish(r.send("And now?"), sessions.Completed)
	}, "claude", "qwen")
}

func TestWorkThatAnAgentBeginsCanAskAndFail(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		answer := r.refusing()
		s := r.open(harness.Params{"mode": "yolo"})
		hold := make(chan struct{})
		asking := r.shell("touch unwanted")
		asking.until = hold
		own := r.wake(asking)
		s.Do("session/update", harness.Params{"mode": "ask"})
		close(hold)
		card := r.answer(sessions.ApprovalKind, "reject", harness.Params{"feedback": "LEAVE-IT"})
		harness.Equal(t, "the card's turn", card.TurnID, own.ID)
		s.Finish(own.ID, sessions.Completed)
		r.model.wantHeard("LEAVE-IT")

		s.Do("session/update", harness.Params{"mode": "yolo"})
		limited := r.wake(reply{from: func(string) reply {
			answer.Store(&refusal{http.StatusTooManyRequests, object{"type": "rate_limit_error", "message": "Slow down."}})
			return r.shell("true")
		}})
		s.Finish(limited.ID, sessions.Failed)
		r.wantText("the hold", encode(s.Info().Hold), string(sessions.UsageLimit))
	}, "claude")
}

func TestATimerKeepsItsAgentAndIsNamedWhenItIsEnded(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		r.Configure("idle_timeout: 1s\n")
		s := r.open(harness.Params{"mode": "yolo"})
		s.Finish(r.send("Keep an eye on it.",
			call("CronCreate", object{"cron": "0 3 * * *", "prompt": "Run the nightly checks"}),
			call("CronCreate", object{"cron": "* * * * *", "prompt": "Look at CI", "recurring": false}),
			call("ScheduleWakeup", object{"delaySeconds": 3600, "reason": "Poll the deploy", "prompt": "Poll", "noop": false}),
			call("ScheduleWakeup", object{"stop": true}),
		), sessions.Completed)
		restart := harness.Get[protocol.RestartState](s.Operator, "hub/checkRestart", nil)
		r.wantText("what a restart waits for", encode(restart.Background), "Run the nightly checks", "Every day")

		// The second is due within a minute.
		deadline := time.Now().Add(3 * time.Minute)
		for len(r.ownTurns()) == 0 && time.Now().Before(deadline) {
			time.Sleep(200 * time.Millisecond)
		}
		r.model.awaitHeard("Look at CI")
		harness.Equal(t, "turns that the agent began", len(r.ownTurns()), 1)
		s.Finish(r.ownTurns()[0].ID, sessions.Completed)
		left := s.Info().Background
		harness.Equal(t, "the timers that are left", []any{len(left), left[0].Title}, []any{1, "Run the nightly checks"})

		r.Kill()
		s.Operator = r.Start().Connect()
		harness.Equal(t, "timers after a crash", len(s.Info().Background), 0)
		s.Finish(r.send("Carry on."), sessions.Completed)
		r.model.wantHeard("this was ended with it: the timer “Run the nightly checks”")
		harness.Equal(t, "what it has yet to be told", len(s.Info().EndedBackground), 0)
	}, "claude")
}

func TestACommandThatIsLeftRunningIsShownAndHoldsARestartBack(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		r.put("project/server.js", `setInterval(() => require("fs").existsSync("go") && process.exit(), 100)`)
		s.Finish(r.send("Serve it.", r.background("node server.js")), sessions.Completed)
		want := []sessions.Background{{Kind: sessions.BackgroundCommand, Title: "node server.js"}}
		harness.Eventually(t, "the server to be named", func() bool { return slices.Equal(s.Info().Background, want) })
		harness.Equal(t, "at work", harness.Get[protocol.RestartState](s.Operator, "hub/checkRestart", nil).AtWork, 1)

		r.put("project/go", "")
		harness.Eventually(t, "the machine to be idle", func() bool {
			return harness.Get[protocol.RestartState](s.Operator, "hub/checkRestart", nil).AtWork == 0
		})
	}, "claude", "codex", "gemini", "qwen")
}

func TestAnAgentThatLeftNothingRunningShowsNothing(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		s.Finish(r.send("Work.", r.shell("touch made"), r.write(r.path("new.txt"), "line")), sessions.Completed)
		harness.Eventually(t, "nothing to be in the background", func() bool { return s.Info().Background == nil })
		harness.Equal(t, "turns that the agent began", len(r.ownTurns()), 0)
	})
}

func TestWorkThatFollowsAPromptWithNoPauseKeepsItsTurnOpen(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		first, second := make(chan struct{}), make(chan struct{})
		turn := r.send("Watch CI.", r.background(untilGo), reply{text: "Watching.", until: first}, reply{text: "CI has failed.", until: second})
		r.model.awaitRequests(2)
		r.put("project/go", "")
		harness.Eventually(t, "the command to end", func() bool { return !r.Exists("go") })
		// Nothing tells that the agent has noticed.
		time.Sleep(time.Second)
		close(first)
		r.model.awaitRequests(3)
		harness.Eventually(t, "it to work", func() bool { return s.Info().Status == sessions.Working })
		close(second)
		s.Finish(turn, sessions.Completed)
		harness.Eventually(t, "its review", func() bool {
			reviews := harness.Get[protocol.ReviewsResult](s.Operator, "review/list", nil).Reviews
			return len(reviews) == 1 && reviews[0].Reply == "CI has failed."
		})
	}, "claude")
}

func TestWorkThatAnAgentBeginsLeavesAHoldInPlace(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		answer := r.refusing()
		s := r.open(harness.Params{"mode": "yolo"})
		s.Finish(r.send("Watch CI.", r.background(untilGo)), sessions.Completed)
		answer.Store(&refusal{http.StatusTooManyRequests, object{"type": "rate_limit_error", "message": "Slow down."}})
		failed := s.Finish(r.send("The task."), sessions.Failed)
		answer.Store(nil)
		r.put("project/go", "")
		harness.Eventually(t, "the agent to begin a turn", func() bool { return len(r.ownTurns()) > 0 })
		s.Finish(r.ownTurns()[0].ID, sessions.Completed)
		r.wantText("the hold", encode(s.Info().Hold), failed.ID)
	}, "claude")
}

func TestAFailureOfWorkThatAnAgentBeginsIsToldAsOne(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		answer := r.refusing()
		s := r.open(harness.Params{"mode": "yolo"})
		refuse := reply{from: func(string) reply {
			answer.Store(&refusal{http.StatusBadRequest, object{"type": "invalid_request_error", "message": "The provider says no."}})
			return r.shell("true")
		}}
		if r.name == "codex" {
			r.send("/goal Keep the tests green", reply{text: "A start."}, refuse)
		} else {
			r.wake(refuse)
		}
		harness.Eventually(t, "a turn to fail", func() bool { return s.Info().LastTurn == sessions.Failed })
		r.wantText("the notices", encode(s.Entries(sessions.NoticeEntry)), "The provider says no.")
	}, "codex", "qwen")
}

func TestAGoalThatComesFirstWritesNothingUnasked(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		r.InitRepository()
		s := r.open()
		unasked := call("exec_command", object{"cmd": "echo > unasked.txt"})
		r.send("/goal Make the tests pass", unasked, r.shell("touch asked.txt"))
		harness.Eventually(t, "a request", func() bool { return len(s.Transcript().Interactions) > 0 })
		r.wantFile("unasked.txt", false)
		r.wantFile("asked.txt", false)

		// It takes the goal up again as it resumes.
		s.Do("session/close")
		r.send("Go on.", unasked, unasked, r.shell("touch asked.txt"))
		harness.Eventually(t, "a request", func() bool { return len(s.Transcript().Interactions) > 0 })
		r.wantFile("unasked.txt", false)
	}, "codex")
}

// delegateAndLeave has Codex start a subagent and end its own reply. The subagent's first answer is held back.
func (r *rig) delegateAndLeave(command string, hold <-chan struct{}) (turnID string) {
	work := reply{from: func(request string) reply {
		if strings.Contains(request, "Delegate it.") {
			return reply{text: "It is delegated."}
		}
		if strings.Contains(request, command) {
			return reply{text: "The report."}
		}
		late := r.shell(command)
		late.until = hold
		return late
	}}
	spawn := reply{namespace: "multi_agent_v1", tool: "spawn_agent", input: object{"message": "Check the tests"}}
	asked := len(r.model.heard())
	turnID = r.send("Delegate it.", spawn, work, work, work)
	r.model.awaitRequests(asked + 3)
	harness.Eventually(r.t, "the parent's reply", func() bool { return r.s.Said(turnID) == "It is delegated." })
	return turnID
}

func TestASubagentKeepsItsParentsTurnOpenAndIsStoppedWithIt(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open()
		hold := make(chan struct{})
		turn := r.delegateAndLeave("touch late.txt", hold)
		// Nothing tells that the parent has become idle.
		time.Sleep(time.Second)
		harness.Equal(t, "the status", s.Info().Status, sessions.Working)
		close(hold)
		harness.Equal(t, "who asks", r.answer(sessions.ApprovalKind, "approve").Tool.Caller.Task, "Check the tests")
		s.Finish(turn, sessions.Completed)
		group := s.Entries(sessions.ToolEntry)[0].Tool
		harness.Equal(t, "its group", []any{group.Status, group.Output, group.Subagent.Tokens},
			[]any{sessions.ToolCompleted, "The report.", int64(2 * (inputTokens + outputTokens))})

		s.Do("session/update", harness.Params{"mode": "yolo"})
		hold = make(chan struct{})
		turn = r.delegateAndLeave("touch stopped.txt", hold)
		s.Do("turn/cancel")
		s.Finish(turn, sessions.Canceled)
		close(hold)
		s.Finish(r.send("And now?"), sessions.Completed)
		r.wantFile("stopped.txt", false)
	}, "codex")
}
