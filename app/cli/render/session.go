package render

import (
	"fmt"
	"strings"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/sessions"
)

// Introduce is the line that names a new session, with its agent, workspace and mode.
func Introduce(hub *connection.Hub, session sessions.Session) string {
	agent := session.Agent
	if !hub.IsHere(session.Machine) {
		agent += " on " + session.Machine
	}
	agent = UnderProfile(agent, session.Persona, session.Profiles...)
	about := fmt.Sprintf("%s in %s, %s mode", agent, session.Workspace, session.Mode)
	return "Session " + output.ShortID(session.ID) + ": " + terminal.Line(about)
}

// UnderProfile marks a text with a persona and the names of profiles, if there are any.
func UnderProfile(text, persona string, names ...string) string {
	list := strings.Join(names, " and ")
	if list == "" {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, strings.TrimPrefix(persona+", profile "+list, ", "))
}

// UsageText gives the tokens and the cost that are known, and is empty if none is.
func UsageText(usage sessions.Usage) string {
	var parts []string
	if usage.ContextSize > 0 {
		parts = append(parts, fmt.Sprintf("context %d of %d tokens", usage.ContextUsed, usage.ContextSize))
	}
	if usage.InputTokens+usage.OutputTokens > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens in, %d out", usage.InputTokens, usage.OutputTokens))
	}
	if usage.UnreportedTokens > 0 {
		parts = append(parts, fmt.Sprintf("about %d tokens that the agent has not reported", usage.UnreportedTokens))
	}
	if usage.Cost > 0 {
		cost := fmt.Sprintf("%.2f %s", usage.Cost, usage.Currency)
		if usage.Notional {
			cost += " (notional)"
		}
		parts = append(parts, cost)
	}
	return strings.Join(parts, "; ")
}

// AddWorktreeRows adds where a session's worktree came from, and its pull request.
func AddWorktreeRows(rows *output.Table, s sessions.Session) {
	if w := s.Worktree; w != nil {
		rows.Add("worktree of", w.Origin)
		rows.Add("began from", w.Base)
	}
	rows.Field("pull request", s.PullRequest)
	rows.Field("its state", PullState(s))
}
