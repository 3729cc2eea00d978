//go:build unix

package cli

import (
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions/protocol"
)

func TestABudgetFromTheCommandLine(t *testing.T) {
	u := newUser(t)
	harness.Contains(t, u.fails(1, "run", "--max-cost", "$1", "say begun\nspent 1.2\nwait"), "has reached its budget of $1.00", "inbox")
	id := u.sessions()[0].ID
	harness.Contains(t, u.ok("budget", id), "$1.20", "$1.00")
	card := u.state(id).Interactions[0].ID
	harness.Contains(t, u.ok("show", card), "2. Raise it to $2.00", "reject")
	u.ok("answer", card, "2")
	harness.Contains(t, u.ok("budget", id, "--max-tokens", "200k"), "$2.00", "200,000 tokens")
	harness.Equal(t, "the limits once reset", decode[protocol.BudgetResult](t, u.ok("budget", id, "--reset", "--json")).Limits.Cost, 0.0)
	_, named := u.start("config", "set", "daily_budget.cost", "7.50").exits(0)
	harness.Contains(t, named, "bare has reported no cost")
	harness.Contains(t, u.ok("budget"), "$1.20", "$7.50")
	harness.Contains(t, u.fails(2, "run", "--max-cost", "7,50", "say hello"), "not an amount")
	_, warning := u.start("run", "--detach", "--agent", "bare", "say hello").exits(0)
	harness.Contains(t, warning, "bare has reported no cost")
}

func TestSchedulesFromTheCommandLine(t *testing.T) {
	u := newUser(t)
	id := strings.TrimSpace(u.ok("schedule", "add", "--cron", "30 2 29 2 *", "--time-zone", "Asia/Tokyo", "--max-time", "1h", "say \x1b[2Jaudited"))
	u.ok("schedule", "add", "--at", "2099-01-01 06:00", "--dry-run", "say never")
	harness.Contains(t, u.fails(2, "schedule", "add", "--at", "soon", "say never"), "not a time")
	harness.Equal(t, "the schedules", len(decode[protocol.SchedulesResult](t, u.ok("schedule", "--json")).Schedules), 1)
	session := strings.TrimSpace(u.ok("schedule", "run", id))
	harness.Eventually(t, "the run to end", func() bool { return strings.Contains(u.ok("schedule"), "completed") })
	u.ok("schedule", "pause", id)
	shown := u.ok("schedule", "show", id)
	harness.Contains(t, shown, "30 2 29 2 * Asia/Tokyo", "paused", "max time", session[len(session)-8:])
	harness.Equal(t, "the prompt's escape reaches the terminal", strings.Contains(shown, "\x1b"), false)
	u.ok("schedule", "remove", id)
	harness.Equal(t, "the list afterwards", u.ok("schedule"), "")
}
