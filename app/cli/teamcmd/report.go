package teamcmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func showRun(ctx context.Context, hub *connection.Hub, sessionID string, asJSON bool) error {
	report, err := client.Call(ctx, hub, protocol.TeamGet, protocol.SessionParams{SessionID: sessionID})
	if err != nil {
		return err
	}
	if asJSON {
		return output.JSON(report)
	}
	session, err := hub.GetSession(ctx, sessionID)
	if err != nil {
		return err
	}
	m := report.Run.Manifest
	status := string(session.Status)
	isGoing := session.Status == sessions.Working || session.Status == sessions.Waiting
	if !isGoing {
		status = cmp.Or(string(session.LastTurn), status)
	}
	var head output.Table
	head.Field("run", strings.TrimSpace(m.ID+": "+m.Mode+" "+m.WorkflowID))
	head.Field("session", output.ShortID(sessionID))
	head.Field("status", status)
	head.Field("task", terminal.Summary(report.Run.Task, 2*output.SummaryWidth))
	head.Field("assets", m.AssetDir)
	head.Field("applied", strings.Join(report.Run.AllApplied(), ", "))
	if err := head.Print(); err != nil {
		return err
	}
	for _, rows := range []output.Table{attemptRows(report), resultRows(report)} {
		if len(rows) == 1 {
			continue
		}
		fmt.Println()
		if err := rows.Print(); err != nil {
			return err
		}
	}
	hasWorktree := func(result protocol.MemberResult) bool { return result.Worktree }
	if !isGoing && report.Run.Applied == "" && slices.ContainsFunc(report.Results, hasWorktree) {
		output.Remark("Take one with `switchboard team apply %s NAME`.", output.ShortID(sessionID))
	}
	return nil
}

// attemptOutcome marks a gate whose files have changed since.
func attemptOutcome(report protocol.TeamReport, index int) string {
	outcome := cmp.Or(report.Run.Attempts[index].Outcome, "unfinished")
	if slices.Contains(report.Stale, index) {
		outcome += " (stale)"
	}
	return outcome
}

// attemptRows lists what was done in order, and then the steps that were not reached.
func attemptRows(report protocol.TeamReport) output.Table {
	rows := output.Table{{"STEP", "KIND", "ATTEMPT", "OUTCOME", "TOOK", "SAID"}}
	reached := map[string]bool{}
	for i, a := range report.Run.Attempts {
		name := a.Step
		took := ""
		reached[a.Step] = true
		if a.For != "" {
			name += " on " + a.For
		}
		if !a.FinishedAt.IsZero() {
			took = a.FinishedAt.Sub(a.StartedAt).Round(time.Second).String()
		}
		rows.Add(name, string(a.Kind), strconv.Itoa(a.Number), attemptOutcome(report, i), took,
			terminal.Summary(a.Summary, output.SummaryWidth))
	}
	for _, outer := range report.Run.Steps {
		for _, step := range append([]sessions.Step{outer}, outer.Parallel...) {
			if !reached[step.Name] && step.Kind != sessions.GroupStep {
				rows.Add(step.Name, string(step.Kind), "", "not reached", "", "")
			}
		}
	}
	return rows
}

// resultRows compares the agents. Only in a mix does a gate judge one of them.
func resultRows(report protocol.TeamReport) output.Table {
	rows := output.Table{{"AGENT", "SESSION", "CHANGES", "GATES", "TIME", "USAGE", "ANSWER"}}
	for _, r := range report.Results {
		var gates []string
		var answer string
		for i, a := range report.Run.Attempts {
			if a.For == r.Worker {
				gates = append(gates, a.Step+" "+attemptOutcome(report, i))
			} else if a.Kind == sessions.AgentStep && a.SessionID == r.SessionID {
				answer = a.Summary
			}
		}
		r.Usage.ContextSize = 0
		changes := fmt.Sprintf("%d (+%d -%d)", r.Files, r.Additions, r.Deletions)
		// Only the steps that have ended are counted.
		took := "-"
		if r.TimeMs > 0 {
			took = (time.Duration(r.TimeMs) * time.Millisecond).Round(time.Second).String()
		}
		rows.Add(r.Worker, output.ShortID(r.SessionID), changes, cmp.Or(strings.Join(gates, ", "), "-"),
			took, cmp.Or(render.UsageText(r.Usage), "-"), terminal.Summary(answer, output.SummaryWidth))
	}
	return rows
}
