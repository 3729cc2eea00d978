package protocol

import (
	"strings"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

var saying = harness.Saying

func configured(t *testing.T, config string) (*harness.Machine, *harness.Operator) {
	t.Parallel()
	m := harness.NewMachine(t, config).StartHere("laptop")
	return m, m.Connect()
}

func budgetOf(s *harness.Session) protocol.BudgetResult {
	s.T.Helper()
	return harness.Get[protocol.BudgetResult](s.Operator, "budget/get", s.With())
}

func TestABudgetStopsATurnAndItsCardOutlastsARestart(t *testing.T) {
	m, s := begin(t, params{"budget": params{"cost": 1}, "mode": "yolo", "approvalTimeout": "1ms"})
	agent := pidIn(s.Run("settings"))
	first := s.Send("say begun\nwait\nspent 1.1\nwait\nsay too far").TurnID
	awaitText(s, first, "begun")
	queued := s.Send("say later", params{"behavior": "followUp"}).TurnID
	s.Send("say now", params{"behavior": "steer"})
	card := s.Halted(sessions.BudgetHalt)
	s.Finish(first, sessions.Canceled)
	equal(t, "the card", []any{card.Title, card.Halt.TurnID, card.Questions[0].Options[1].Label, card.ExpiresAt.IsZero()},
		[]any{"This session has reached its budget of $1.00", first, "Raise it to $2.00", true})
	equal(t, "the agent is alive, and the queue held", []bool{alive(agent), s.Turn(queued).Held}, []bool{false, true})
	equal(t, "what is answered in bulk", harness.Get[protocol.CountResult](s.Operator, "interaction/resolveAll", s.With(params{"decision": "approve"})).Count, 0)
	refused(t, s.Try("session/ask", s.With(params{"question": "Why?"}), nil), fault.Forbidden, "budget of $1.00")

	m.Stop()
	m.StartHere("laptop")
	s.Operator = m.Connect()
	equal(t, "the card after a restart", s.Halted(sessions.BudgetHalt).ID, card.ID)
	late := s.Send("say last").TurnID
	equal(t, "a new prompt is held, behind the one card", []any{s.Turn(late).Held, len(s.Pending(1))}, []any{true, 1})
	refused(t, s.Try("interaction/resolve", s.Answering(card, "approve", saying("1.05")), nil), fault.Invalid, "$1.10 has been used")
	refused(t, s.Try("interaction/resolve", s.Answering(card, "approve", saying("lots")), nil), fault.Invalid, "not an amount")
	s.Answer("approve", saying("Raise it to $2.00"))
	contains(t, s.Said(s.Sequel(first, sessions.Completed).ID), "cut short")
	s.Finish(queued, sessions.Completed)
	s.Finish(late, sessions.Completed)
	equal(t, "the budget", []any{budgetOf(s).Limits, budgetOf(s).Spent.Cost}, []any{sessions.Amounts{Cost: 2}, 1.1})
}

func TestASessionThatIsLeftStoppedAsksAgainAtItsNextPrompt(t *testing.T) {
	_, o := configured(t, "budget: {tokens: 1000}")
	s := o.Create("scripted")
	s.Send("spent 0 1500\nwait")
	equal(t, "what was reached", s.Halted(sessions.BudgetHalt).Halt.Measure, sessions.TokensMeasure)
	s.Do("turn/cancel")
	equal(t, "its status after Stop", s.Info().Status, sessions.Idle)

	s.Finish(harness.Get[protocol.StartTurnResult](o, "shell/run", s.With(params{"command": "echo a command spends nothing"})).TurnID, sessions.Completed)
	next := s.Send("say more").TurnID
	s.Halted(sessions.BudgetHalt)
	s.Do("budget/set", params{"budget": params{"tokens": 0}})
	s.Finish(next, sessions.Completed)

	running := s.Send("say begun\nwait").TurnID
	awaitText(s, running, "begun")
	s.Do("budget/set", params{"budget": params{}})
	s.Halted(sessions.BudgetHalt)
	s.Do("session/close")
	equal(t, "the cards of a closed session", len(s.Pending(0)), 0)
	refused(t, s.Try("budget/set", s.With(params{"budget": params{"cost": -1}}), nil), fault.Invalid)
}

func TestATurnThatReachesItsBudgetAsItEndsIsComplete(t *testing.T) {
	_, s := begin(t, params{"budget": params{"tokens": 10}})
	equal(t, "its answer", s.Run("say all done"), "all done")
	s.Send("say more")
	equal(t, "the turn that the card stopped", s.Halted(sessions.BudgetHalt).Halt.TurnID, "")
}

func TestWhatAHaltHoldsGoesOnAsItWasMeant(t *testing.T) {
	m, s := begin(t, params{"mode": "yolo"})
	turn := s.Send("say begun\nspent 2\nsleep 600000").TurnID
	awaitText(s, turn, "begun")
	steer := s.Send("say keep out of production", params{"behavior": "steer"}).TurnID
	edited := s.Send("say half written").TurnID
	s.Do("turn/pause", params{"turnId": edited, "paused": true})
	m.Configure("budget: {cost: 1}")
	must(t, s.Try("config/reload", nil, nil))
	s.Halted(sessions.BudgetHalt)
	m.Configure("budget: {cost: 5}")
	must(t, s.Try("config/reload", nil, nil))
	sequel := s.Sequel(turn, sessions.Completed)
	contains(t, s.Said(sequel.ID), "keep out of production")
	equal(t, "the steer, and the prompt that is being edited", []any{s.Turn(steer).SteeredInto, s.Turn(edited).Paused()}, []any{sequel.ID, true})
}

func TestTimeCountsOnlyWhileTheAgentWorks(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "")
	clock := m.FakeClock(time.Now().UTC())
	s := m.Start().Connect().Create("scripted", params{"budget": params{"time": "1h"}})
	turn := s.Send("run true\nsay approved\nwait").TurnID
	s.Pending(1)
	clock.Advance(3 * time.Hour)
	s.Answer("approve")
	awaitText(s, turn, "approved")
	clock.Advance(40 * time.Minute)
	s.Send("say on", params{"behavior": "steer"})
	s.Finish(turn, sessions.Completed)

	m.Kill()
	clock.Advance(5 * time.Hour)
	s.Operator = m.Start().Connect()
	turn = s.Send("say again\nwait").TurnID
	awaitText(s, turn, "again")
	equal(t, "whole ten minutes so far", int(budgetOf(s).Spent.Seconds/600), 4)
	clock.Advance(21 * time.Minute)
	equal(t, "the card", s.Halted(sessions.BudgetHalt).Title, "This session has reached its budget of 1h")
	s.Answer("approve", saying("2h"))
	s.Sequel(turn, sessions.Completed)
}

func TestTheDailyBudgetStopsEverySessionAndOneAnswerContinuesThem(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "daily_budget: {cost: 3}")
	clock := m.FakeClock(time.Date(2031, 5, 1, 12, 0, 0, 0, time.UTC))
	o := m.Start().Connect()
	today := func() protocol.BudgetResult { return harness.Get[protocol.BudgetResult](o, "budget/today", nil) }
	a, b := o.Create("scripted"), o.Create("scripted")
	slow := a.Send("spent 2\nsay begun\nwait").TurnID
	awaitText(a, slow, "begun")
	last := b.Send("say begun\nspent 1.5\nwait").TurnID
	a.Halted(sessions.DailyHalt)
	b.Halted(sessions.DailyHalt)
	o.Made("session/import", o.Importing(a.Export("json")))
	equal(t, "what an import leaves the day at", today().Spent.Cost, 3.5)

	m.Stop()
	o = m.Start().Connect()
	a.Operator, b.Operator = o, o
	fresh := o.Create("scripted")
	held := fresh.Send("say hello").TurnID
	fresh.Halted(sessions.DailyHalt)
	b.Answer("approve", saying("10"))
	a.Sequel(slow, sessions.Completed)
	b.Sequel(last, sessions.Completed)
	fresh.Finish(held, sessions.Completed)
	equal(t, "today's limit", today().Limits.Cost, 10.0)
	late := fresh.Send("say begun\nspent 7\nwait").TurnID
	fresh.Halted(sessions.DailyHalt)
	clock.Advance(24 * time.Hour)
	fresh.Sequel(late, sessions.Completed)
	equal(t, "the next day's limit and cost", []float64{today().Limits.Cost, today().Spent.Cost}, []float64{3, 0})
}

func TestAnAgentThatReportsNoCostIsNamedWhenACostIsLimited(t *testing.T) {
	_, o := configured(t, "")
	s := o.Create("bare", params{"budget": params{"cost": 5}})
	contains(t, strings.Join(budgetOf(s).Warnings, " "), "bare has reported no cost")
	s.Run("say hello")
	contains(t, s.Entries(sessions.NoticeEntry)[0].Text, "bare has reported no cost")
	set := harness.Get[protocol.BudgetResult](o, "budget/set", s.With(params{"budget": params{"time": "1h"}}))
	equal(t, "the warnings for a budget of time", set.Warnings, []string{})
}

func TestAgentsThatReportNoCostAreNamedForAMachinesBudgetAndAScheduledWorkflow(t *testing.T) {
	m := staffed(t, "", "", "  - {name: write, worker: writer, prompt: say done}\n")
	m.Put("project/.switchboard/agents.json", `{"agents": [{"name": "writer", "agent": "bare"}]}`)
	o := m.Start().Connect()
	today := func() []string { return harness.Get[protocol.BudgetResult](o, "budget/today", nil).Warnings }
	equal(t, "the warnings with no budget", today(), []string{})
	plan := params{"workflow": "flow", "prompt": "Tidy up", "workspace": m.Workspace, "cron": "0 3 * * *", "budget": params{"cost": 5}}
	contains(t, strings.Join(harness.Get[protocol.ScheduleResult](o, "schedule/add", plan).Warnings, " "), "bare has reported no cost")
	must(t, o.Try("config/set", params{"key": "budget.cost", "value": 5}, nil))
	contains(t, strings.Join(today(), " "), "bare has reported no cost")
}

func TestARunSpendsOneBudgetWithAllOfItsMembers(t *testing.T) {
	m := staffed(t, `{"name": "writer"}, {"name": "reviewer"}`, "", `  - {name: write, worker: writer, prompt: "spent 2"}
  - {name: review, worker: reviewer, prompt: "say begun\nspent 2\nwait"}
`)
	m.Configure("default_mode: yolo\nbudget: {cost: 1}")
	run := startTeam(m.Start(), params{"workflow": "flow", "budget": params{"cost": 3}})
	equal(t, "the card", run.Halted(sessions.BudgetHalt).Title, "This run has reached its budget of $3.00")
	equal(t, "the member that was at work", run.member("reviewer").Info().Status, sessions.Closed)
	writer := run.member("writer")
	refused(t, writer.Try("turn/start", writer.With(params{"text": "spent 30"}), nil), fault.Forbidden, "raise that of the run")
	own := budgetOf(writer)
	equal(t, "the member's limit, and its run's", []float64{own.Limits.Cost, own.Run.Limits.Cost, own.Run.Spent.Cost}, []float64{1, 3, 4})
	run.Answer("approve", saying("9"))
	run.Rested(sessions.Completed)
	equal(t, "the attempts", run.ends(sessions.Completed), "write:done review:done")
	const why = "This run has reached its budget of $3.00."
	reviewer := run.member("reviewer")
	contains(t, reviewer.Entries(sessions.NoticeEntry)[0].Text, why)
	contains(t, reviewer.Entries(sessions.UserEntry)[1].Text, why, "continue from there")
}

func TestARunThatOnlyWaitsForAnApprovalKeepsItPastTheDailyBudget(t *testing.T) {
	m := staffed(t, `{"name": "writer"}`, "", `  - {name: write, worker: writer, prompt: "say written"}
  - {name: accept, kind: approval}
  - {name: polish, worker: writer, prompt: "say begun\nwait"}
`)
	m.Configure("default_mode: yolo\ndaily_budget: {cost: 3}")
	run := startTeam(m.Start(), params{"workflow": "flow"})
	asked := run.Pending(1)[0]
	other := run.Create("scripted")
	other.Send("say begun\nspent 4\nwait")
	other.Halted(sessions.DailyHalt)
	equal(t, "the run's request", run.Pending(1)[0].ID, asked.ID)
	run.Answer("approve")
	run.Halted(sessions.DailyHalt)
}

func TestALoopComesToTheInbox(t *testing.T) {
	_, o := configured(t, "loop_limit: 4\ndefault_mode: yolo")
	s := o.Create("scripted")
	s.Run(strings.Repeat("run echo same\n", 3) + strings.Repeat("run echo x >> f; cat f\n", 6))

	turn := s.Send(strings.Repeat("run echo same\n", 4) + "wait").TurnID
	equal(t, "the card", s.Halted(sessions.LoopHalt).Title, "The agent ran “echo same” 4 times in a row, with the same result")
	s.Answer("approve", saying("Read the log instead"))
	contains(t, s.Said(s.Sequel(turn, sessions.Completed).ID), "The operator says: Read the log instead")

	s.Send(strings.Repeat("run echo a\nrun echo b\n", 4) + "wait")
	contains(t, s.Halted(sessions.LoopHalt).Title, "the same 2 calls")
	s.Run("say something else")
	equal(t, "the cards after another prompt", len(s.Pending(0)), 0)
}

func TestARunWaitsForAMemberThatALoopHasHalted(t *testing.T) {
	m := staffed(t, `{"name": "writer"}`, "", `  - {name: write, worker: writer, prompt: "run echo a\nrun echo a\nrun echo a\nwait"}`)
	m.Configure("default_mode: yolo\nloop_limit: 3")
	run := startTeam(m.Start(), params{"workflow": "flow", "worktree": true})
	writer := run.member("writer")
	harness.Eventually(t, "the member", func() bool { return writer.Try("session/get", writer.With(), nil) == nil })
	writer.Halted(sessions.LoopHalt)
	equal(t, "where the member works", writer.Info().Workspace, run.Info().Worktree.Path)
	halted := run.Create("scripted", params{"worktree": true, "budget": params{"cost": 1}})
	halted.Send("spent 2\nwait")
	halted.Halted(sessions.BudgetHalt)
	refused(t, run.Try("worktree/remove", params{"path": halted.Info().Worktree.Path}, nil), fault.Busy, "is waiting for an answer")
	writer.Answer("approve", saying("Let it go on"))
	equal(t, "the attempts", run.ends(sessions.Completed), "write:done")
}
