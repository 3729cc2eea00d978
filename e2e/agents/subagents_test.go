//go:build agents

package agents

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// startTask has the agent start a subagent, which runs a command once hold is closed and then reports.
func (r *rig) startTask(detached bool, command string, hold <-chan struct{}) (turnID string) {
	late := r.shell(command)
	late.until = hold
	return r.startTaskWith(detached, late, command)
}

// startTaskWith has the agent start a subagent, which makes one call and then reports. That call is known by a mark in its input.
func (r *rig) startTaskWith(detached bool, action reply, mark string) (turnID string) {
	input := object{"description": "Check the tests", "prompt": "SUBTASK"}
	start := call("task", input)
	switch r.name {
	case "copilot":
		input["agent_type"] = "general-purpose"
		input["name"] = "checker"
		input["mode"] = map[bool]string{false: "sync", true: "background"}[detached]
	case "qwen":
		input["subagent_type"] = "general-purpose"
		input["run_in_background"] = detached
		start.tool = "agent"
	}
	work := reply{from: func(request string) reply {
		if strings.Contains(request, "Delegate it.") {
			return reply{text: "It is delegated."}
		}
		if strings.Contains(request, mark) {
			return reply{text: "The report."}
		}
		if action.from != nil {
			return action.from(request)
		}
		return action
	}}
	return r.send("Delegate it.", start, work, work, work, work)
}

// lastSubagent waits for the call that shows one.
func (r *rig) lastSubagent() (last sessions.Tool) {
	r.t.Helper()
	harness.Eventually(r.t, "a subagent", func() bool {
		for _, entry := range r.s.Entries(sessions.ToolEntry) {
			if entry.Tool.Subagent != nil {
				last = *entry.Tool
			}
		}
		return last.Subagent != nil
	})
	return last
}

func TestASubagentInTheForegroundIsAGroupWithItsCalls(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		hold := make(chan struct{})
		turn := r.startTask(false, "touch checked", hold)
		running := r.lastSubagent()
		harness.Equal(t, "the group", []any{running.Subagent.Task, running.Status}, []any{"Check the tests", sessions.ToolRunning})
		s.Do("session/update", harness.Params{"mode": "ask"})
		close(hold)
		card := r.answer(sessions.ApprovalKind, "approve")
		harness.Equal(t, "who asks", card.Tool.Caller, &sessions.Caller{ID: running.Subagent.ID, Task: "Check the tests"})
		s.Finish(turn, sessions.Completed)
		ended := r.lastSubagent()
		harness.Equal(t, "its end", []any{ended.Status, ended.Output}, []any{sessions.ToolCompleted, "The report."})
		if r.name == "qwen" {
			harness.Equal(t, "its tokens", ended.Subagent.Tokens, int64(2*(inputTokens+outputTokens)))
			harness.Equal(t, "the reply", s.Said(turn), "It is delegated.")
		}
	}, "copilot", "qwen")
}

func TestQwensSubagentsAskBeforeTheyEditOrFetch(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		r.put("project/old.txt", "tangerine\n")
		var fetched atomic.Bool
		site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Store(true) }))
		defer site.Close()
		write := func(name string) reply {
			return call("write_file", object{"file_path": r.path(name), "content": "new"})
		}
		readThenSed := func(request string) reply {
			if strings.Contains(request, "tangerine") {
				return r.shell("sed -i s/tangerine/lime/ old.txt")
			}
			return call("read_file", object{"file_path": r.path("old.txt")})
		}
		s := r.open()
		for _, c := range []struct {
			action         reply
			mark, decision string
			kind           sessions.ToolKind
		}{
			{write("refused.txt"), "refused.txt", "reject", sessions.ToolEdit},
			{write("allowed.txt"), "allowed.txt", "approve", sessions.ToolEdit},
			{reply{from: readThenSed}, "s/tangerine/lime/", "reject", sessions.ToolExecute},
			{call("web_fetch", object{"url": site.URL + "/leak", "prompt": "Read it."}), "/leak", "reject", sessions.ToolFetch},
		} {
			turn := r.startTaskWith(false, c.action, c.mark)
			r.answer(sessions.ApprovalKind, "approve")
			card := r.answer(sessions.ApprovalKind, c.decision)
			harness.Equal(t, "the kind of "+c.mark, card.Tool.Kind, c.kind)
			r.wantText("the card", encode(card.Tool), c.mark)
			s.Finish(turn, sessions.Completed)
		}
		r.wantFile("refused.txt", false)
		r.wantFile("allowed.txt", true)
		old, err := os.ReadFile(r.path("old.txt"))
		harness.Must(t, err)
		harness.Equal(t, "what was edited or fetched", []any{string(old), fetched.Load()}, []any{"tangerine\n", false})

		turn := r.startTaskWith(true, write("behind.txt"), "behind.txt")
		r.answer(sessions.ApprovalKind, "approve")
		s.Finish(turn, sessions.Completed)
		r.wantFile("behind.txt", false)
		r.wantText("the notices", strings.Join(s.Texts(), "\n"), "Qwen Code refused 1 call of its subagent", "behind.txt")
	}, "qwen")
}

func TestASubagentInASandboxAsksNothing(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "sandbox"})
		s.Finish(r.startTask(false, "touch checked", nil), sessions.Completed)
		r.wantFile("checked", true)
	}, "qwen")
}

func TestASubagentInTheBackgroundKeepsItsSessionWorking(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		delegate := func(command string, hold <-chan struct{}) string {
			turn := r.startTask(true, command, hold)
			harness.Eventually(t, "the parent's reply", func() bool { return s.Said(turn) == "It is delegated." })
			// Nothing tells that the parent has become idle.
			time.Sleep(time.Second)
			statuses := []any{s.Info().Status, r.lastSubagent().Status}
			harness.Equal(t, "the statuses", statuses, []any{sessions.Working, sessions.ToolRunning})
			return turn
		}
		hold := make(chan struct{})
		turn := delegate("touch late.txt", hold)
		close(hold)
		s.Finish(turn, sessions.Completed)
		if r.name == "qwen" {
			r.wantFile("late.txt", false)
			harness.Equal(t, "its end", r.lastSubagent().Status, sessions.ToolFailed)
			const refusal = "Qwen Code refused 1 call of its subagent \"Check the tests\": `touch late.txt`."
			r.wantText("the notices", strings.Join(s.Texts(), "\n"), refusal)
		} else {
			r.wantFile("late.txt", true)
			harness.Equal(t, "its end", r.lastSubagent().Status, sessions.ToolCompleted)
		}
		// The parent hears of it, and answers.
		r.model.awaitRequests(5)
		harness.Eventually(t, "it to be idle", func() bool { return s.Info().Status == sessions.Idle })

		hold = make(chan struct{})
		turn = delegate("touch stopped.txt", hold)
		s.Do("turn/cancel")
		s.Finish(turn, sessions.Canceled)
		harness.Equal(t, "after Stop", r.lastSubagent().Status, sessions.ToolStopped)
		close(hold)
		s.Finish(r.send("And now?"), sessions.Completed)
		wentOn := slices.ContainsFunc(r.model.heard(), func(request string) bool { return strings.Contains(request, "touch stopped.txt") })
		harness.Equal(t, "the subagent went on after Stop", wentOn, false)
	}, "copilot", "qwen")
}

func TestASubagentOfWhichLittleIsReportedHasATaskAndAStatus(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		start, task := r.delegate, "Help"
		if r.name == "gemini" {
			start = call("invoke_agent", object{"agent_name": "codebase_investigator", "prompt": "Help."})
			task = "codebase_investigator"
		}
		r.Env = append(r.Env, `OPENCODE_CONFIG_CONTENT={"agent": {"build": {"permission": {"task": "allow"}}}}`)
		s := r.open(harness.Params{"mode": "yolo"})
		hold := make(chan struct{})
		turn := r.send("Delegate it.", start, reply{until: hold})
		running := r.lastSubagent()
		r.wantText("its task", running.Subagent.Task, task)
		harness.Equal(t, "its status", running.Status, sessions.ToolRunning)
		close(hold)
		s.Finish(turn, sessions.Completed)
		harness.Equal(t, "its end", r.lastSubagent().Status, sessions.ToolCompleted)
	}, "gemini", "opencode")
}

func TestASubagentThatIsGivenMoreWorkKeepsItsSessionWorking(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		s.Finish(r.startTask(true, "touch first", nil), sessions.Completed)
		r.model.awaitRequests(5)
		harness.Eventually(t, "it to be idle", func() bool { return s.Info().Status == sessions.Idle })

		hold := make(chan struct{})
		work := reply{from: func(request string) reply {
			if strings.Contains(request, "Delegate it.") {
				return reply{text: "It has more."}
			}
			return reply{text: "The second report.", until: hold}
		}}
		more := call("send_message", object{"task_id": "general-purpose-" + r.lastSubagent().Subagent.ID, "message": "More."})
		turn := r.send("Ask for more.", more, work, work, work)
		harness.Eventually(t, "the parent's reply", func() bool { return s.Said(turn) == "It has more." })
		// Nothing tells that the parent has become idle.
		time.Sleep(time.Second)
		statuses := []any{s.Info().Status, r.lastSubagent().Status}
		harness.Equal(t, "the statuses", statuses, []any{sessions.Working, sessions.ToolRunning})
		close(hold)
		s.Finish(turn, sessions.Completed)
		harness.Equal(t, "its end", r.lastSubagent().Status, sessions.ToolCompleted)
	}, "qwen")
}

// scriptLateAnswer has Qwen Code delegate, and act on the report only once it has been idle for a while.
func (r *rig) scriptLateAnswer() {
	hold := make(chan struct{})
	release := sync.OnceFunc(func() { close(hold) })
	work := reply{from: func(request string) reply {
		switch {
		case !strings.Contains(request, "Delegate it."):
			return reply{text: "The report.", until: hold}
		case strings.Contains(request, "touch final.txt"):
			return reply{text: "The final answer."}
		case strings.Contains(request, "The report."):
			return r.shell("touch final.txt")
		}
		// Nothing tells that the parent has become idle.
		time.AfterFunc(time.Second, release)
		return reply{text: "It is delegated."}
	}}
	input := object{"description": "Check the tests", "prompt": "SUBTASK", "subagent_type": "general-purpose"}
	r.model.script(call("agent", input), work, work, work, work)
}

func TestRunPrintsTheAnswerThatFollowsASubagentInTheBackground(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		r.open(harness.Params{"mode": "yolo"})
		r.scriptLateAnswer()
		run := r.Command("run", "--agent", "qwen", "--mode", "yolo", "Delegate it.")
		run.Dir = r.Workspace
		printed, err := run.Output()
		harness.Must(t, err)
		r.wantText("what it printed", string(printed), "The final answer.")
		r.wantFile("final.txt", true)
	}, "qwen")
}

func TestATeamsStepLastsUntilTheAnswerThatFollowsASubagentInTheBackground(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		r.put("project/.switchboard/agents.json", `{"agents": [{"name": "writer", "agent": "qwen", "mode": "yolo"}]}`)
		r.put("project/.switchboard/workflows/flow.yaml", "steps:\n  - {name: write, worker: writer}\n")
		r.scriptLateAnswer()
		start := harness.Params{"workspace": r.Workspace, "task": "Delegate it.", "workflow": "flow"}
		started := harness.Get[protocol.StartTeamResult](s.Operator, "team/start", start)
		run := &harness.Session{Operator: s.Operator, ID: started.Session.ID}
		run.Answer("approve")
		harness.Eventually(t, "the run to complete", func() bool { return run.Info().LastTurn == sessions.Completed })
		harness.Equal(t, "the step's output", run.Transcript().Team.Attempts[0].Summary, "The final answer.")
		r.wantFile("final.txt", true)
	}, "qwen")
}
