package protocol

import (
	"os"
	"testing"
	"time"

	"github.com/google/uuid"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func addSchedule(o *harness.Operator, plan params) string {
	o.T.Helper()
	if plan["workflow"] == nil {
		plan["agent"] = "scripted"
	}
	if plan["workspace"] == nil {
		plan["workspace"] = o.Workspace
	}
	return harness.Get[protocol.ScheduleResult](o, "schedule/add", plan).Schedule.ID
}

// lastRun waits for a schedule to have had some runs, and returns the last with its session.
func lastRun(o *harness.Operator, id string, runs int) (protocol.ScheduleRun, *harness.Session) {
	o.T.Helper()
	found := o.Schedule("", id, runs).Runs
	equal(o.T, "how many runs there were", len(found), runs)
	return found[0], &harness.Session{Operator: o, ID: found[0].SessionID}
}

func toReview(o *harness.Operator) map[string]protocol.Review {
	reviews := map[string]protocol.Review{}
	for _, review := range harness.Get[protocol.ReviewsResult](o, "review/list", nil).Reviews {
		reviews[review.SessionID] = review
	}
	return reviews
}

var morning = time.Date(2031, 5, 1, 8, 10, 0, 0, time.UTC)

func TestAScheduleNeverOverlapsAndMakesUpForAMissedRunOnce(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "")
	m.InitRepository()
	clock := m.FakeClock(morning)
	o := m.Start().Connect()
	id := addSchedule(o, params{"cron": "@hourly", "prompt": "run touch a\nsay done", "name": "Tidy", "worktree": true, "budget": params{"cost": 2}})
	strict := addSchedule(o, params{"cron": "0 12 * * *", "prompt": "say noon", "skipMissed": true})

	clock.Advance(time.Hour)
	run, first := lastRun(o, id, 1)
	first.Pending(1)
	info := first.Info()
	equal(t, "its session", []any{info.Name, info.Worktree != nil, *info.Budget.Cost, *info.Scheduled},
		[]any{"Tidy", true, 2.0, sessions.Scheduled{ScheduleID: id, DueAt: run.DueAt}})
	clock.Advance(time.Hour)
	run, _ = lastRun(o, id, 2)
	equal(t, "a run while the last waits", run.Outcome, protocol.RunSkipped)
	refused(t, o.Try("schedule/run", params{"scheduleId": id}, nil), fault.Busy, "still going on")
	first.Answer("approve")
	first.Rested(sessions.Completed)
	equal(t, "what the inbox has", toReview(o)[first.ID].Reply, "done")

	m.Kill()
	clock.Advance(6 * time.Hour)
	o = m.Start().Connect()
	run, late := lastRun(o, id, 3)
	late.Pending(1)
	equal(t, "the run that was made up for, and the next", []int{run.DueAt.Hour(), o.Schedule("", id, 3).Next[0].Hour()}, []int{11, 17})
	run, report := lastRun(o, strict, 1)
	equal(t, "the run that is not made up for", run.Outcome, protocol.RunMissed)
	contains(t, toReview(o)[report.ID].Error, "Thu 1 May 12:00 UTC did not start", "asleep")
	refused(t, o.Try("turn/continue", report.With(params{"turnId": toReview(o)[report.ID].TurnID}), nil), fault.Invalid, "never began")
	settled(t, report)

	late.Answer("reject")
	late.Rested(sessions.Completed)
	must(t, o.Try("schedule/update", params{"scheduleId": id, "paused": true}, nil))
	clock.Advance(3 * time.Hour)
	resumed := harness.Get[protocol.ScheduleResult](o, "schedule/update", params{"scheduleId": id, "paused": false}).Schedule
	equal(t, "after a pause", []int{len(resumed.Runs), resumed.Next[0].Hour()}, []int{3, 20})
	byHand := params{"scheduleId": id, "runId": uuid.NewString()}
	must(t, o.Try("schedule/run", byHand, nil))
	must(t, o.Try("schedule/run", byHand, nil))
	lastRun(o, id, 4)
}

func TestARunThatCannotStartIsReportedOnce(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "")
	clock := m.FakeClock(morning)
	o := m.Start().Connect()
	m.Put("gone/a.txt", "")
	id := addSchedule(o, params{"cron": "@hourly", "prompt": "say hello", "workspace": m.UserHome + "/gone"})
	must(t, os.RemoveAll(m.UserHome+"/gone"))
	for runs := 1; runs <= 2; runs++ {
		clock.Advance(time.Hour)
		run, _ := lastRun(o, id, runs)
		equal(t, "the run, and the inbox", []any{run.Outcome, len(toReview(o))}, []any{protocol.RunFailed, 1})
	}

	for text, plan := range map[string]params{
		"either a cron line or one time": {},
		"has passed":                     {"at": morning},
		"not a cron line":                {"cron": "every day"},
		"no time zone":                   {"cron": "@daily", "timeZone": "Berlin"},
		"no worktree can be made":        {"cron": "@daily", "worktree": true},
		"no profile":                     {"cron": "@daily", "profile": "careful"},
		"from the roster":                {"cron": "@daily", "workflow": "flow"},
	} {
		plan["agent"], plan["prompt"], plan["workspace"] = "scripted", "p", m.Workspace
		refused(t, o.Try("schedule/add", plan, nil), fault.Invalid, text)
	}
	for prompt, text := range map[string]string{"/clear": "nothing to clear", "/clear and tidy up": "nothing to clear", "/copy": "no prompt"} {
		plan := params{"cron": "@daily", "agent": "scripted", "prompt": prompt, "workspace": m.Workspace}
		refused(t, o.Try("schedule/add", plan, nil), fault.Invalid, text)
	}
	must(t, o.Try("schedule/remove", params{"scheduleId": id}, nil))
	equal(t, "the schedules", harness.Get[protocol.SchedulesResult](o, "schedule/list", nil).Schedules, []protocol.Schedule{})
}

func TestAScheduledWorkflowWaitsOutAUsageLimit(t *testing.T) {
	m := staffed(t, `{"name": "writer"}`, "", `  - {name: write, worker: writer, prompt: "{{task}}"}`)
	clock := m.FakeClock(morning)
	o := m.Start().Connect()
	id := addSchedule(o, params{"at": morning.Add(time.Hour), "workflow": "flow", "prompt": "say begun\nlimit"})
	clock.Advance(2 * time.Hour)
	_, session := lastRun(o, id, 1)
	run := team{Session: session}
	writer := run.member("writer")
	harness.Eventually(t, "the limit", func() bool {
		var found protocol.SessionResult
		return writer.Try("session/get", writer.With(), &found) == nil && found.Session.Hold != nil
	})
	clock.Advance(6 * time.Hour)
	equal(t, "the attempts", run.ends(sessions.Completed), "write:done")
	after := o.Schedule("", id, 1)
	equal(t, "the schedule", []any{after.Runs[0].State, after.Next}, []any{"completed", []time.Time{}})
}
