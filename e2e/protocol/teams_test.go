package protocol

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/backend/teams"
	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// team is a run of scripted agents, whose purposes and prompts are their scripts. Their tools need a daemon that is a process of its own.
type team struct {
	*harness.Session
	machine *harness.Machine
	id      string
}

func staffed(t *testing.T, agents, gates, steps string) *harness.Machine {
	t.Parallel()
	m := harness.NewMachine(t, "default_mode: yolo\n")
	m.InitRepository()
	m.Put("project/.switchboard/agents.json", `{"agents": [`+strings.ReplaceAll(agents, `{"name"`, `{"agent": "scripted", "name"`)+`]}`)
	m.Put("project/.switchboard/gates.json", `{"gates": [`+gates+`]}`)
	m.Put("project/.switchboard/workflows/flow.yaml", "steps:\n"+steps)
	return m
}

func startTeam(m *harness.Machine, p params) team {
	o := m.Connect()
	p["workspace"], p["task"] = m.Workspace, "say the task"
	started := harness.Get[protocol.StartTeamResult](o, "team/start", p)
	return team{&harness.Session{Operator: o, ID: started.Session.ID}, m, started.Manifest.ID}
}

func (r team) member(name string) *harness.Session {
	return &harness.Session{Operator: r.Operator, ID: r.Transcript().Team.Members[name]}
}

// ends waits for the run's end, and returns its attempts.
func (r team) ends(want sessions.TurnStatus) (attempts string) {
	r.T.Helper()
	harness.Eventually(r.T, "the run to end", func() bool { return r.Info().Status == sessions.Idle })
	for _, a := range r.Transcript().Team.Attempts {
		attempts += fmt.Sprintf(" %s%s:%s", a.For, a.Step, a.Outcome)
	}
	equal(r.T, "how it ended after"+attempts+strings.Join(r.Texts(), " "), r.Info().LastTurn, want)
	return strings.TrimSpace(attempts)
}

func (r team) asset(name string) string {
	data, err := os.ReadFile(filepath.Join(r.machine.Workspace, ".switchboard/assets", name))
	must(r.T, err)
	return string(data)
}

const (
	pairOfAgents = `{"name": "writer", "model": "large", "thinking": "high", "mode": "yolo"}, {"name": "reviewer", "mode": "ask", "purpose": "Be strict."}`
	twoLinesGate = `{"name": "tests", "command": ["sh", "-c", "echo ran >> runs.log; grep -q two a.txt || { echo 'run echo two >> a.txt'; exit 1; }"]}`
	reviewFlow   = `  - {name: write, worker: writer, prompt: "{{task}}\nusage\nsettings"}
  - {name: checks, parallel: [{name: tests}], on: {fail: {goto: write, budget: 1}}}
  - name: review
    worker: reviewer
    prompt: "mcp ask_peer {\"peer\": \"Writer\", \"message\": \"say because\"}\nrun true\nmcp report_outcome {\"outcome\": \"approve\"}"
    outcomes: [approve, revise]
    on: {revise: fail}
  - {name: ship, kind: approval, prompt: "Ship it?\n{{steps.review.outcome}}"}
`
)

func TestAWorkflowGoesBackOnAFailedGateAndOutlivesAKill(t *testing.T) {
	m := staffed(t, pairOfAgents, twoLinesGate, reviewFlow).Start()
	r := startTeam(m, params{"workflow": "flow", "id": "first"})
	equal(t, "what waits for approval", []any{len(r.Pending(2)), m.Exists("runs.log")}, []any{2, false})
	r.Do("interaction/resolveAll", params{"decision": "approve"})
	harness.Eventually(t, "the review", func() bool { return len(r.Transcript().Team.Attempts) == 5 })
	r.member("reviewer").Pending(1)
	m.Put("project/.switchboard/gates.json", `{"gates": [{"name": "tests", "artifacts": ["a.txt"]}]}`)
	m.Kill()
	r.Operator = m.Start().Connect()

	// The scripted agent makes nothing of being told to continue, so it is reminded, and then the operator is asked.
	contains(t, r.Answer("approve", params{"answers": params{"next": []string{"Try again"}}}).Title, "reported no outcome")
	r.member("reviewer").Answer("approve")
	contains(t, string(r.Answer("approve").Tool.Input), "approve")
	equal(t, "the attempts", r.ends(sessions.Completed), "write:done tests:fail write:done tests:pass review:error review?:Try again review:approve ship:approve")
	log, _ := os.ReadFile(filepath.Join(m.Workspace, "runs.log"))
	equal(t, "how often the gate ran", string(log), "ran\nran\n")
	contains(t, strings.Join(r.member("writer").Texts(), "\n"), "model=large effort=high", "workflows/flow/outputs", "Your peer reviewer")
	contains(t, strings.Join(r.member("reviewer").Texts(), "\n"), "Be strict.", "because")
	equal(t, "whether memory passes over what the run wrote", r.member("writer").Entries(sessions.UserEntry)[0].Unremembered, true)
	equal(t, "a member", []any{r.member("writer").Info().ParentID, r.member("writer").Info().Status}, []any{r.ID, sessions.Closed})
	contains(t, r.asset("retrospectives/first.md"), "# Run first: completed", "Retries: review 1, tests 1, write 1", "0.18 USD", "| tests | 1 | fail |")
	equal(t, "the stale gates, once the roster was edited", harness.Get[protocol.TeamReport](r.Operator, "team/get", r.With()).Stale, []int{1, 3})
	settled(t, r.Session)

	second := startTeam(m, params{"workflow": "flow"})
	contains(t, second.Answer("reject").Title, "has changed")
	equal(t, "what ran under the swapped gate", second.ends(sessions.Failed), "")
}

func TestAnExhaustedBudgetAsksAndRunsTeachSomething(t *testing.T) {
	m := staffed(t, `{"name": "w"}`, `{"name": "g", "artifacts": ["made.txt"]}`, "  - {name: w}\n  - {name: g, on: {fail: {goto: w, budget: 1}}}\n").StartHere("laptop")
	r := startTeam(m, params{"workflow": "flow"})
	contains(t, r.Answer("reject").Title, "past its budget of 1")
	equal(t, "given up", r.ends(sessions.Failed), "w:done g:fail w:done g:fail g?:Stop the run")
	r = startTeam(m, params{"workflow": "flow"})
	r.Answer("approve", params{"answers": params{"next": []string{"like this:\nwrite made.txt x"}}})
	equal(t, "with a hint", r.ends(sessions.Completed), "w:done g:fail w:done g:fail g?:Try again w:done g:pass")
	contains(t, r.asset("improvements/suggestions.md"), "In 2 of the last 2 runs: The operator had to be asked about the step g of flow")
	equal(t, "the stale gates", harness.Get[protocol.TeamReport](r.Operator, "team/get", r.With()).Stale, []int{1, 3})
	imported := r.Made("session/import", r.Importing(r.Export("json")))
	equal(t, "an import", len(imported.Transcript().Team.Attempts), len(r.Transcript().Team.Attempts))
	imported.Finish(imported.Send("go on").TurnID, sessions.Failed)

	review := params{"turnId": sessions.NewID(), "comments": []params{{"path": "made.txt", "text": "say noted"}}}
	refused(t, imported.Try("changes/comment", imported.With(review), nil), fault.Invalid, "was imported")
	for range 2 {
		handed := harness.Get[protocol.HandedTurn](r.Operator, "changes/comment", r.With(review))
		equal(t, "who has the comments", handed.MemberID, r.member("w").ID)
		r.member("w").Finish(handed.TurnID, sessions.Completed)
	}
	equal(t, "the member's prompts", len(r.member("w").Entries(sessions.UserEntry)), 4)
}

func TestAMixIsComparedAndOneResultApplied(t *testing.T) {
	m := staffed(t, `{"name": "good", "purpose": "\nrun echo two >> a.txt; printf '\\0' > new.bin"}, {"name": "bad", "purpose": "\nwrite a.txt broken"}`,
		twoLinesGate+`, {"name": "idle"}`, "").StartHere("laptop")
	o := m.Connect()
	with := func(p params) params {
		p["workspace"], p["task"] = m.Workspace, "say the task"
		return p
	}
	dry := harness.Get[protocol.StartTeamResult](o, "team/start", with(params{"mix": []string{" GOOD", "idle"}, "id": "x", "dryRun": true}))
	contains(t, dry.Warnings[0], "gates.json: row 2 (idle)", "nothing to run")
	refused(t, o.Try("team/start", with(params{"mix": []string{"good", "idle"}}), nil), fault.ConfigInvalid, "nothing to run")
	refused(t, o.Try("team/start", with(params{"mix": []string{"good"}, "id": "../out"}), nil), fault.Invalid)
	refused(t, o.Try("session/create", params{"agent": "team", "workspace": m.Workspace}, nil), fault.Invalid, "team start")
	equal(t, "what was written", []any{dry.Session == nil, m.Exists(".switchboard/assets")}, []any{true, false})

	mix := params{"mix": []string{"good", "bad", "tests"}, "id": "x"}
	r := startTeam(m, mix)
	equal(t, "a repeat", startTeam(m, mix).ID, r.ID)
	refused(t, o.Try("team/start", with(params{"mix": []string{"good"}, "id": "X"}), nil), fault.Invalid, "already")
	r.Answer("approve")
	contains(t, r.ends(sessions.Completed), "goodtests:pass", "badtests:fail")
	var manifest sessions.Manifest
	must(t, json.Unmarshal([]byte(r.asset("sessions/x/session.json")), &manifest))
	equal(t, "the manifest", []any{manifest.Schema, manifest.Host, manifest.Mode, manifest.Workers[2].Project, m.Exists(".switchboard/assets/sessions/x/outputs")},
		[]any{"switchboard.session.v1", "local", "mix", "project", true})
	report := harness.Get[protocol.TeamReport](o, "team/get", r.With())
	equal(t, "the comparison", []any{report.Stale, report.Results[0].Files, report.Results[1].Deletions, filesIn(t, m.Workspace)["a.txt"]}, []any{[]int{}, 2, 1, "one\n"})
	equal(t, "applied", harness.Get[protocol.TeamReport](o, "team/apply", r.With(params{"worker": "good"})).Run.Applied, "good")
	refused(t, o.Try("team/apply", r.With(params{"worker": "bad"}), nil), fault.Invalid, "nothing was changed")
	equal(t, "the workspace", []string{filesIn(t, m.Workspace)["a.txt"], filesIn(t, m.Workspace)["new.bin"]}, []string{"one\ntwo\n", "\x00"})
}

func TestEveryAppliedResultOfAMixIsRemembered(t *testing.T) {
	m := staffed(t, `{"name": "one", "purpose": "\nwrite one.txt 1"}, {"name": "two", "purpose": "\nwrite two.txt 2"}`,
		twoLinesGate, "").StartHere("laptop")
	r := startTeam(m, params{"mix": []string{"one", "two"}})
	r.ends(sessions.Completed)
	o := m.Connect()
	harness.Get[protocol.TeamReport](o, "team/apply", r.With(params{"worker": "two"}))
	run := harness.Get[protocol.TeamReport](o, "team/apply", r.With(params{"worker": "one"})).Run
	equal(t, "what was applied", []any{run.Applied, run.AllApplied()}, []any{"one", []string{"two", "one"}})
}

func TestMembersNeverWaitForEachOtherForEver(t *testing.T) {
	ask := func(peer, message string, timeout float64) string {
		data, _ := json.Marshal(params{"peer": peer, "message": message, "timeout": timeout})
		return "mcp ask_peer " + string(data)
	}
	prompt, _ := json.Marshal(strings.Join([]string{
		"mcp list_peers {}", ask("b", ask("a", "say hi", 0), 0), ask("b", ask("c", ask("d", ask("e", "say far", 0), 0), 0), 0),
		ask("b", "wait", 1), ask("b", strings.Repeat("x", 17<<10), 0), ask("b", `mcp report_outcome {"outcome": "done"}`, 0),
	}, "\n"))
	m := staffed(t, `{"name": "a", "mode": "ask"}, {"name": "b", "purpose": "Helps."}, {"name": "c"}, {"name": "d"}, {"name": "e"}`, "",
		"  - {name: a, prompt: "+strings.ReplaceAll(string(prompt), "}}", "} }")+", on: {done: end}}\n  - {name: rest, parallel: [{name: b}, {name: c}, {name: d}, {name: e}]}\n").Start()
	r := startTeam(m, params{"workflow": "flow"})
	equal(t, "the attempts", r.ends(sessions.Completed), "a:done")
	var said []string
	for _, entry := range r.member("a").Entries(sessions.AssistantEntry) {
		said = append(said, entry.Text)
	}
	contains(t, strings.Join(said, "\n"), "b: Helps.", "is waiting for you", "passed on 3 times", "did not reply within 1s", "16 KiB", "no step of yours")
	equal(t, "a message in the run", r.Entries(sessions.ToolEntry)[1].Tool.Title, "a asks b")
}

func TestCancelStopsEveryMemberWhoseCredentialDoesNothingElse(t *testing.T) {
	m := staffed(t, `{"name": "a", "purpose": "\nservers\nwait"}, {"name": "b", "purpose": "\nsay here\nwait"}`, "", "").StartHere("laptop")
	r := startTeam(m, params{"mix": []string{"a", "b"}})
	var token string
	harness.Eventually(t, "the members to start", func() bool {
		if len(r.Transcript().Team.Attempts) == 2 {
			_, token, _ = strings.Cut(strings.Join(r.member("a").Texts(), " "), teams.TokenVariable+"=")
		}
		return token != ""
	})
	member := harness.NewOperator(t, func(ctx context.Context) (client.Endpoint, error) {
		endpoint, err := m.Locate(ctx)
		endpoint.Token = strings.Fields(token)[0]
		return endpoint, err
	}, "")
	for _, method := range harness.Methods() {
		if method.Name != "member/call" {
			refused(t, member.Try(method.Name, nil, nil), fault.Forbidden)
		}
	}
	_, err := member.Upload(t.Context(), "text/plain", strings.NewReader("x"))
	refused(t, err, fault.Forbidden)
	contains(t, harness.Get[protocol.OutputResult](member, "member/call", params{"tool": "list_peers"}).Output, "b")

	r.Do("turn/cancel")
	r.ends(sessions.Canceled)
	equal(t, "the members", []sessions.Status{r.member("a").Info().Status, r.member("b").Info().Status}, []sessions.Status{sessions.Closed, sessions.Closed})
	contains(t, r.asset("retrospectives/"+r.id+".json"), `"status": "canceled"`)
	refused(t, member.Try("member/call", params{"tool": "list_peers"}, nil), fault.Invalid, "not going on")
}

func TestACanceledMixIsTakenUpWithoutLosingItsStep(t *testing.T) {
	m := staffed(t, `{"name": "a", "mode": "ask", "purpose": "\nrun echo ran >> runs.log"}`, "", "").Start()
	r := startTeam(m, params{"mix": []string{"a"}})
	harness.Eventually(t, "the step", func() bool { return len(r.Transcript().Team.Attempts) == 1 })
	r.member("a").Pending(1)
	changes := harness.Get[protocol.ChangesResult](r.Operator, "changes/list", r.With())
	equal(t, "the others in the run's checkout", changes.SharedWith, []string{})
	r.Do("turn/cancel")
	equal(t, "the attempts", r.ends(sessions.Canceled), "a:")
	r.Send("go on")
	equal(t, "the attempts", r.ends(sessions.Completed), "a:done")
	contains(t, r.member("a").Entries(sessions.UserEntry)[1].Text, "run was stopped. The run now goes on.", "continue from there")

	r = startTeam(m, params{"mix": []string{"a"}})
	harness.Eventually(t, "the step", func() bool { return len(r.Transcript().Team.Attempts) == 1 })
	r.member("a").Pending(1)
	r.Do("turn/cancel")
	m.Kill()
	r.Operator = m.Start().Connect()
	equal(t, "a run whose cancel a crash cut short", r.Info().Status, sessions.Idle)
}

func TestAGateCannotBeSwappedForAnAgentUnasked(t *testing.T) {
	m := staffed(t, "", `{"name": "judge", "artifacts": ["made.txt"]}`, "  - {name: judge}\n").StartHere("laptop")
	equal(t, "the gate", startTeam(m, params{"workflow": "flow"}).ends(sessions.Failed), "judge:fail")
	m.Put("project/.switchboard/gates.json", `{"gates": [{"name": "Judge", "kind": "agent", "agent": "scripted", "mode": "ask"}]}`)
	r := startTeam(m, params{"workflow": "flow"})
	contains(t, r.Answer("reject").Title, "has become an agent")
	equal(t, "what ran", r.ends(sessions.Failed), "")
}

func TestInputsAreLaidOutBeforeARun(t *testing.T) {
	m := staffed(t, "", `{"name": "g", "artifacts": [".switchboard/assets/sessions/x/inputs/brief.md"]}`, "").StartHere("laptop")
	m.Put("project/.switchboard/assets/sessions/x/inputs/brief.md", "Be brief.")
	r := startTeam(m, params{"mix": []string{"g"}, "id": "x"})
	equal(t, "the attempts", r.ends(sessions.Completed), "g:pass")
	equal(t, "the gates that the retrospective made stale", harness.Get[protocol.TeamReport](r.Operator, "team/get", r.With()).Stale, []int{})
}

func TestTheExampleTeamWorks(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "default_agent: scripted\n").Start()
	m.InitRepository()
	o, here := m.Connect(), params{"workspace": m.Workspace}
	survey := harness.Get[protocol.TeamSurvey](o, "team/init", here)
	equal(t, "the example", []any{len(survey.Workers), survey.Warnings, survey.Workflows[0].Fault}, []any{3, []string{}, ""})
	refused(t, o.Try("team/init", here, nil), fault.Invalid, "already")
	outputs := filepath.Join(m.Workspace, ".switchboard/assets/workflows/review/outputs")
	started := harness.Get[protocol.StartTeamResult](o, "team/start", params{"workspace": m.Workspace, "workflow": "review", "task": "\nmcp report_outcome {\"outcome\": \"approve\"}\nread " + outputs + "/x"})
	r := team{Session: &harness.Session{Operator: o, ID: started.Session.ID}}
	r.Pending(2)
	r.Do("interaction/resolveAll", params{"decision": "approve"})
	equal(t, "the one request left for a person", r.Answer("approve").Title, "Accept the change?")
	equal(t, "the attempts", r.ends(sessions.Completed), "write:done test:pass review:approve accept:approve")
}

func TestAPromptLeavesACompletedRunAsItIs(t *testing.T) {
	r := startTeam(staffed(t, `{"name": "a"}`, `{"name": "g", "artifacts": ["a.txt"]}`, "").StartHere("laptop"), params{"mix": []string{"a", "g"}, "id": "x"})
	r.ends(sessions.Completed)
	tools := r.Entries(sessions.ToolEntry)
	equal(t, "the attempts that the entries show", []int{tools[0].Tool.Attempt, tools[1].Tool.Attempt}, []int{1, 2})
	before := r.asset("retrospectives/x.json")
	r.Run("once more")
	equal(t, "the retrospective", r.asset("retrospectives/x.json"), before)
	contains(t, r.Entries(sessions.NoticeEntry)[0].Text, "has completed")
}

func TestAPromptLeavesARunThatFailedByAnOutcomeAsItIs(t *testing.T) {
	m := staffed(t, `{"name": "a"}`, `{"name": "g", "command": ["false"]}`, "  - {name: a}\n  - {name: g}\n").StartHere("laptop")
	for id, p := range map[string]params{"mix": {"mix": []string{"a", "g"}}, "flow": {"workflow": "flow"}} {
		m.Put("project/.switchboard/gates.json", `{"gates": [{"name": "g", "command": ["false", "`+id+`"]}]}`)
		p["id"] = id
		r := startTeam(m, p)
		r.Answer("reject")
		equal(t, "the attempts under a rejected roster", r.ends(sessions.Failed), "")
		turnID := r.Send("go on").TurnID
		r.Answer("approve")
		r.Finish(turnID, sessions.Failed)
		before := r.asset("retrospectives/" + id + ".json")
		contains(t, before, `"outcome": "fail"`)

		r.member("a").Send("wait")
		r.Finish(r.Send("once more").TurnID, sessions.Failed)
		equal(t, "the retrospective", r.asset("retrospectives/"+id+".json"), before)
		equal(t, "a member that the operator had prompted", r.member("a").Info().Status, sessions.Working)
		contains(t, strings.Join(r.Texts(), "\n"), "a prompt changes nothing")
	}
}

func TestAShellCommandLeavesHowARunEnded(t *testing.T) {
	r := startTeam(staffed(t, "", `{"name": "g", "artifacts": ["made.txt"]}`, "").StartHere("laptop"), params{"mix": []string{"g"}})
	r.ends(sessions.Failed)
	r.Finish(harness.Get[protocol.StartTurnResult](r.Operator, "shell/run", r.With(params{"command": "true"})).TurnID, sessions.Completed)
	r.ends(sessions.Failed)
}

func TestMembersGoToTheTrashWithTheirRun(t *testing.T) {
	r := startTeam(staffed(t, `{"name": "a"}, {"name": "b"}`, "", "  - {name: a}\n  - {name: b}\n").StartHere("laptop"), params{"workflow": "flow"})
	r.ends(sessions.Completed)
	listed := func(what string, live, trashed int) {
		t.Helper()
		count := func(p params) int {
			return len(harness.Get[protocol.SessionsResult](r.Operator, "session/list", p).Sessions)
		}
		equal(t, what, []int{count(nil), count(params{"trashed": true})}, []int{live, trashed})
	}
	imported := r.Made("session/import", r.Importing(r.Export("json")))
	imported.Do("session/delete")
	listed("once a copy is deleted, with its own members", 3, 3)
	imported.Do("session/purge")
	r.member("b").Do("session/delete")
	r.Do("session/delete")
	listed("once deleted", 0, 3)
	r.Do("session/restore")
	listed("once restored, but for the member that went first", 2, 1)
	r.Do("session/delete")
	equal(t, "how many are purged", harness.Get[protocol.EmptyTrashResult](r.Operator, "trash/empty", params{"sessionIds": []string{r.ID}}).Count, 3)
	listed("once purged", 0, 0)
}

func TestMembersAreArchivedWithTheirRun(t *testing.T) {
	team := staffed(t, `{"name": "a"}, {"name": "b"}`, "", "  - {name: a}\n  - {name: b}\n")
	r := startTeam(team.StartHere("laptop"), params{"workflow": "flow"})
	r.ends(sessions.Completed)
	archived := func() int {
		return harness.Get[protocol.SessionsResult](r.Operator, "session/list", params{"archived": true}).Total
	}
	r.Do("session/update", params{"archived": true})
	equal(t, "the archive", archived(), 3)
	r.Do("session/update", params{"archived": false})
	equal(t, "the archive, once the run is back", archived(), 0)

	busy := r.member("b")
	busy.Send("wait")
	harness.Eventually(t, "the member to work", func() bool { return busy.Info().Status == sessions.Working })
	r.Do("session/update", params{"archived": true})
	equal(t, "the archive, without the member at work", archived(), 2)
	equal(t, "that member", busy.Info().Status, sessions.Working)
}

func TestAStepThatALimitHasFailedIsLeftToItsRun(t *testing.T) {
	m := staffed(t, `{"name": "w"}`, "", "  - {name: w, prompt: limit}\n")
	m.Configure("default_mode: yolo\nresume_after_limit: false")
	r := startTeam(m.StartHere("laptop"), params{"workflow": "flow"})
	contains(t, r.Pending(1)[0].Title, "could not be done", "hit your limit")
	resumed := harness.Get[protocol.CountResult](r.Operator, "agent/resume", params{"agent": "scripted"})
	equal(t, "what is resumed apart from the run", resumed.Count, 0)
	member := r.member("w")
	step := member.With(params{"turnId": member.Entries(sessions.UserEntry)[0].TurnID})
	refused(t, r.Try("turn/continue", step, nil), fault.Invalid, "a step of a team run")
	r.Answer("approve", params{"answers": params{"next": []string{"Try again"}}})
	r.Answer("reject")
	equal(t, "the attempts", r.ends(sessions.Failed), "w:error w?:Try again w:error w?:Stop the run")
}

func TestAGatesNameIsNotTakenForAUsageLimit(t *testing.T) {
	m := staffed(t, "", `{"name": "rate-limit-tests", "artifacts": ["made.txt"]}`, "  - {name: rate-limit-tests}\n").StartHere("laptop")
	r := startTeam(m, params{"workflow": "flow"})
	equal(t, "the gate", r.ends(sessions.Failed), "rate-limit-tests:fail")
	equal(t, "it is held", r.Info().Hold != nil, false)
}

func TestAStepAndTheTaskMayBeginWithASkillOrATemplate(t *testing.T) {
	m := staffed(t, `{"name": "w"}, {"name": "r"}`, `{"name": "g", "command": ["echo", "/fix it all"]}`,
		"  - {name: w, prompt: '/skill:style {{task}}'}\n  - {name: g}\n  - {name: r, prompt: '{{steps.g.output}}'}\n")
	m.Put(".switchboard/skills/style/SKILL.md", "---\ndescription: How to write\n---\nUse short names.")
	m.Put(".switchboard/prompts/fix.md", "Mend $ARGUMENTS.")
	o := m.StartHere("laptop").Connect()
	started := harness.Get[protocol.StartTeamResult](o, "team/start", params{"workspace": m.Workspace, "workflow": "flow", "task": "/fix the leak"})
	r := team{&harness.Session{Operator: o, ID: started.Session.ID}, m, started.Manifest.ID}
	r.Answer("approve")
	r.ends(sessions.Completed)
	contains(t, r.member("w").Entries(sessions.UserEntry)[0].Text, "Use short names.", "Mend the leak.")
	contains(t, r.member("r").Entries(sessions.UserEntry)[0].Text, "/fix it all")
}

func TestARunIsRefusedWithoutItsSkillAndTakesAnUncommittedTemplate(t *testing.T) {
	m := staffed(t, `{"name": "a"}, {"name": "b"}`, "", "  - {name: a, prompt: '/skill:nope {{task}}'}\n")
	m.Put("project/.switchboard/prompts/fix.md", "Mend $ARGUMENTS.")
	o := m.StartHere("laptop").Connect()
	refused(t, o.Try("team/start", params{"workspace": m.Workspace, "workflow": "flow", "task": "it"}, nil), fault.ConfigInvalid, "no /skill:nope")
	mix := params{"workspace": m.Workspace, "mix": []string{"a", "b"}, "task": "/fix the leak"}
	refused(t, o.Try("team/start", mix, nil), fault.ConfigInvalid, "switchboard trust")

	harness.Get[protocol.Trust](o, "workspace/trust", params{"workspace": m.Workspace})
	started := harness.Get[protocol.StartTeamResult](o, "team/start", mix)
	r := team{&harness.Session{Operator: o, ID: started.Session.ID}, m, started.Manifest.ID}
	r.ends(sessions.Completed)
	contains(t, r.member("b").Entries(sessions.UserEntry)[0].Text, "Mend the leak.")
}
