package protocol

import (
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestANightWithACrashInIt(t *testing.T) {
	t.Parallel()
	berlin, err := time.LoadLocation("Europe/Berlin")
	must(t, err)
	// In this night the clocks go back from 03:00 to 02:00.
	bedtime := time.Date(2031, 10, 25, 23, 0, 0, 0, berlin)
	m := harness.NewMachine(t, "default_mode: yolo\nmax_agents: 3\nbudget: {cost: 2}\ndaily_budget: {cost: 50}")
	clock := m.FakeClock(bedtime)
	o := m.Start().Connect()
	nightly := addSchedule(o, params{"cron": "30 2 * * *", "prompt": "say audited"})

	spender := o.Create("scripted")
	stopped := spender.Send("say begun\nspent 2.5\nwait").TurnID
	var plain []*harness.Session
	for range 7 {
		s := o.Create("scripted")
		s.Send("spent 0.5\nsay done")
		plain = append(plain, s)
	}
	card := spender.Halted(sessions.BudgetHalt)
	for _, s := range plain {
		s.Rested(sessions.Completed)
	}
	asker := o.Create("bare")
	limited := o.Create("scripted")
	failed := limited.Send("say begun\nwait\nfail You've hit your usage limit. Try again at 4:00 AM.").TurnID
	awaitText(limited, failed, "begun")
	behind := limited.Send("say afterwards", params{"behavior": "followUp"}).TurnID
	limited.Send("say half done", params{"behavior": "steer"})
	limited.Finish(failed, sessions.Failed)
	hold := limited.Info().Hold
	equal(t, "when it goes on", []any{hold.Resumes, hold.ResetsAt.In(berlin).Format("Mon 15:04 MST")}, []any{true, "Sun 04:01 CET"})

	clock.Set(bedtime.Add(3*time.Hour + 35*time.Minute))
	_, audit := lastRun(o, nightly, 1)
	audit.Rested(sessions.Completed)
	m.Kill()
	// It is half past two once more.
	clock.Advance(time.Hour)
	o = m.Start().Connect()
	spender.Operator, limited.Operator, asker.Operator = o, o, o
	asker.Send("ask")
	asker.Pending(1)
	equal(t, "the limit still holds", limited.Turn(behind).Held, true)

	clock.Set(time.Date(2031, 10, 26, 7, 0, 0, 0, berlin))
	limited.Sequel(failed, sessions.Completed)
	limited.Finish(behind, sessions.Completed)
	schedule := o.Schedule("", nightly, 1)
	equal(t, "the schedule's runs, and its next", []any{len(schedule.Runs), schedule.Next[0].In(berlin).Format("Mon 15:04 MST")}, []any{1, "Mon 02:30 CET"})
	equal(t, "what waits in the morning", len(harness.Get[protocol.InteractionsResult](o, "interaction/list", nil).Interactions), 2)
	equal(t, "what the night has cost", harness.Get[protocol.CostResult](o, "cost/get", params{"since": bedtime}).Costs,
		[]protocol.Cost{{Amount: 6, Currency: "USD"}})
	equal(t, "the budget's card", spender.Halted(sessions.BudgetHalt).ID, card.ID)
	spender.Answer("approve", saying("5"))
	spender.Sequel(stopped, sessions.Completed)
	settled(t, spender)
}

func TestAResetReleasesOnlyWhatTheLimitHeldAndCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "resume_after_limit: false")
	clock := m.FakeClock(morning)
	s := m.Start().Connect().Create("scripted")
	first := s.Send("say begun\nwait").TurnID
	awaitText(s, first, "begun")
	unwanted := s.Send("say unwanted", params{"behavior": "followUp"}).TurnID
	s.Do("turn/cancel")
	s.Finish(first, sessions.Canceled)
	failed := s.Finish(s.Send("say begun\nlimit").TurnID, sessions.Failed)
	equal(t, "it goes on by itself", s.Info().Hold.Resumes, false)

	clock.Advance(10 * time.Hour)
	// A schedule that has run shows that the daemon has seen the time.
	id := addSchedule(s.Operator, params{"cron": "@hourly", "prompt": "say tick"})
	clock.Advance(time.Hour)
	lastRun(s.Operator, id, 1)
	equal(t, "it is still held", s.Info().Hold != nil, true)
	m.Configure("")
	must(t, s.Try("config/reload", nil, nil))
	s.Sequel(failed.ID, sessions.Completed)
	equal(t, "what Stop had held", s.Turn(unwanted).Held, true)
}

func TestWhatAnotherSessionsLimitHoldsGoesOnUnlessItWasStopped(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "")
	clock := m.FakeClock(morning)
	o := m.Start().Connect()
	s := o.Create("scripted")
	running := s.Send("say begun\nwait").TurnID
	awaitText(s, running, "begun")
	followUp := s.Send("say unwanted", params{"behavior": "followUp"}).TurnID
	alone := s.Send("say wanted").TurnID
	o.Create("scripted").Send("limit")
	harness.Eventually(t, "the hold", func() bool { return s.Turn(alone).Held })
	s.Do("turn/cancel")
	s.Finish(running, sessions.Canceled)
	s.Run("say in between")
	clock.Advance(10 * time.Hour)
	s.Finish(alone, sessions.Completed)
	equal(t, "the follow-up of the turn that was stopped", s.Turn(followUp).Held, true)
}
