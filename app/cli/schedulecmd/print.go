package schedulecmd

import (
	"cmp"
	"fmt"
	"strings"

	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func title(s protocol.Schedule) string {
	return terminal.Summary(cmp.Or(s.Plan.Name, s.Plan.Prompt), output.SummaryWidth)
}

func when(plan protocol.SchedulePlan) string {
	if plan.Cron == "" {
		return "once"
	}
	return strings.TrimSpace(plan.Cron + " " + plan.TimeZone)
}

func nextTimes(s protocol.Schedule) string {
	switch {
	case s.Ended != "":
		return "ended, since " + s.Ended
	case s.Paused:
		return "paused"
	case len(s.Next) == 0:
		return "none"
	}
	var times []string
	for _, next := range s.Next {
		times = append(times, output.Minute(next))
	}
	return strings.Join(times, ", ")
}

func outcome(run protocol.ScheduleRun) string {
	if run.Outcome == protocol.RunStarted {
		return run.State
	}
	return string(run.Outcome) + ": " + run.Problem
}

func printList(all []protocol.Schedule) error {
	if len(all) == 0 {
		output.Remark("There are no schedules. Add one with `switchboard schedule add`.")
		return nil
	}
	rows := output.Table{{"ID", "WHEN", "NEXT", "LAST", "WHAT"}}
	for _, s := range all {
		last := "-"
		if len(s.Runs) > 0 {
			last, _, _ = strings.Cut(outcome(s.Runs[0]), ":")
		}
		next, _, _ := strings.Cut(nextTimes(s), ",")
		rows.Add(output.ShortID(s.ID), when(s.Plan), next, last, title(s))
	}
	return rows.Print()
}

func printSchedule(s protocol.Schedule) error {
	plan := s.Plan
	var rows output.Table
	rows.Field("id", s.ID)
	rows.Field("name", plan.Name)
	rows.Field("when", when(plan))
	rows.Field("next", nextTimes(s))
	rows.Field("workspace", plan.Workspace)
	rows.Field("workflow", plan.Workflow)
	rows.Field("agent", plan.Agent)
	rows.Field("mode", plan.Mode)
	rows.Field("model", plan.Model)
	rows.Field("profiles", strings.TrimSpace(plan.Profile+" "+strings.Join(s.Profiles, " ")))
	if plan.Worktree {
		rows.Add("worktree", "a new one for each run")
	}
	for _, m := range sessions.Measures() {
		if limit := plan.Budget.Limits().Of(m); limit > 0 {
			rows.Add("max "+string(m), m.Format(limit))
		}
	}
	rows.Field("runs as", s.Device)
	if err := rows.Print(); err != nil {
		return err
	}
	fmt.Print("\n" + output.Indent("  ", terminal.Text(plan.Prompt)))
	if len(s.Runs) == 0 {
		return nil
	}
	fmt.Println()
	runs := output.Table{{"DUE", "SESSION", "OUTCOME"}}
	for _, run := range s.Runs {
		runs.Add(output.Minute(run.DueAt), cmp.Or(output.ShortID(run.SessionID), "-"), outcome(run))
	}
	return runs.Print()
}
