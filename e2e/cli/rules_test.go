//go:build unix

package cli

import (
	"encoding/csv"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (u *user) rules() []protocol.ListedRule {
	u.t.Helper()
	return decode[protocol.ListRulesResult](u.t, u.ok("rules", "--json")).Rules
}

func TestARuleIsShownBeforeItIsSaved(t *testing.T) {
	u := newUser(t)
	id := u.detach("run touch refused.txt")
	u.ok("reject", u.awaitRequests(1)[0].ID)
	add := []string{"rules", "add", "allow", "-w", ".", "--for", "2d", "--", "touch"}
	wantContains(t, u.fails(2, add...), "allow touch", "in "+u.Workspace, "! $ touch refused.txt: rejected by", "--yes")
	for code, keys := range []string{"n\r", "y\r"} {
		harness.Equal(t, "the rules", len(u.rules()), 0)
		asking := u.onTerminal(add...)
		asking.expect("Save?")
		asking.typeKeys(keys)
		asking.exits(1 - code)
	}
	u.ok("send", id, "--wait", "run touch allowed.txt")
	u.wantFile("allowed.txt", true)
	rule := u.rules()[0]
	harness.Equal(t, "the rule", []any{rule.Uses, rule.Scope.Workspace, time.Until(rule.ExpiresAt).Round(time.Hour)}, []any{1, u.Workspace, 48 * time.Hour})
	wantContains(t, u.ok("rules"), short(rule.ID), "allow touch", "USES")
	wantContains(t, u.ok("rules", "remove", short(rule.ID), rule.ID), "removed allow touch")

	for want, args := range map[string][]string{
		"after --":        {"allow", "go", "test"},
		"matches nothing": {"deny"},
		"no action":       {"permit", "--", "ls"},
		"is empty":        {"allow", "-w", "", "--", "ls"},
		"with its unit":   {"allow", "--for", "0d", "--", "ls"},
	} {
		wantContains(t, u.fails(2, append([]string{"rules", "add", "--yes"}, args...)...), want)
	}
	harness.Equal(t, "the rules", len(u.rules()), 0)
}

func TestStarterSetsAndClaudeCodesPermissions(t *testing.T) {
	u := newUser(t)
	wantContains(t, u.ok("rules", "starter"), "Read-only git")
	wantContains(t, u.fails(2, "rules", "starter", "git"), "allow git status", "--yes")
	wantContains(t, u.fails(1, "rules", "import", "--yes"), "no permission")
	file := filepath.Join(u.Workspace, "settings.json")
	u.write(file, "\ufeff{\"permissions\": {\r\n\"allow\": [\"Bash(npm test:*)\", \"Bash(make)\"], \"deny\": [\"Read(.env)\"]}}\r\n")
	saved, remarks := u.start("rules", "import", file, "--yes").exits(0)
	wantContains(t, saved, "allow npm test", "deny path **/.env")
	wantContains(t, remarks, "Skipped allow Bash(make)")
	harness.Equal(t, "the rules", len(u.rules()), 2)
	wantContains(t, u.ok("rules", "starter", "Git", "--yes"), "allow git diff")
}

func TestAlwaysAllowingSettlesWhatItCovers(t *testing.T) {
	u := newUser(t)
	u.ok("rules", "add", "allow", "--yes", "--", "true")
	u.ok("rules", "add", "ask", "--yes", "--", "touch")
	id := u.detach("run true && mkdir one\nrun touch two\nrun echo three > three")
	first := u.awaitRequests(1)[0]
	u.detach("run mkdir beside")
	u.awaitRequests(2)
	wantContains(t, u.ok("show", first.ID), "├ allowed: true\n├ no rule: mkdir one\n")
	wantContains(t, u.fails(2, "approve", first.ID, "--always"), "allow mkdir", "--yes")
	u.wantFile("one", false)
	wantContains(t, u.ok("approve", first.ID, "--always", "--yes", "--", "mkdir"), "allow mkdir")

	second := u.awaitRequests(1)[0]
	wantContains(t, u.ok("show", second.ID), "├ asked because of the rule ask touch")
	_, remarks := u.start("approve", second.ID, "--always", "--yes", "--scope", "session", "--", "touch").exits(0)
	wantContains(t, remarks, "in session "+short(id), "do not cover")

	third := u.awaitRequests(1)[0]
	wantContains(t, u.ok("show", third.ID), "├ no rule allows it, since it redirects")
	wantContains(t, u.fails(2, "approve", third.ID, "--always", "--yes"), "no narrow rule")
	u.wantFile("one", true)
	u.wantFile("two", true)
	harness.Eventually(t, "the other session's command", func() bool { return u.Exists("beside") })
}

func TestSeveralAreDecidedTogetherAndAudited(t *testing.T) {
	u := newUser(t)
	id := u.detach("parallel 3\nrun =1+1")
	pending := u.awaitRequests(3)
	u.fails(1, "approve", pending[0].ID, "no-such-id")
	u.awaitRequests(3)
	u.ok("approve", pending[0].ID, short(pending[1].ID), pending[1].ID)
	u.ok("reject", pending[2].ID)
	u.ok("reject", u.awaitRequests(1)[0].ID, "-m", "no sums")

	wantContains(t, u.ok("audit", "--session", short(id), "--since", "1h"), "approved by", "$ =1+1", "no sums")
	harness.Equal(t, "the lines", strings.Count(u.ok("audit", "-n", "3"), "\n"), 4)
	harness.Equal(t, "approved", len(decode[[]protocol.AuditRecord](t, u.ok("audit", "--json", "--outcome", "approved", "--decider", "person"))), 2)
	harness.Equal(t, "by rules", u.ok("audit", "--decider", "rule"), "")
	rows, err := csv.NewReader(strings.NewReader(u.ok("audit", "--csv"))).ReadAll()
	harness.Must(t, err)
	harness.Equal(t, "the sheet", []any{len(rows), rows[1][8]}, []any{5, "'=1+1"})
	wantContains(t, u.fails(2, "audit", "--outcome", "fine"), "no outcome")
}

func TestAPlanIsCommentedOnAndShowsWhatChanged(t *testing.T) {
	u := newUser(t)
	id := u.detach("--mode", "plan", "plan 1. Look\\n2. Leap")
	first := u.awaitRequests(1)[0].ID
	wantContains(t, u.fails(2, "reject", first, "--quote", "Fly", "--comment", "No"), "does not say")
	wantContains(t, u.fails(2, "reject", first, "--comment", "No"), "--quote")
	u.ok("reject", first, "--quote", "2. Leap", "--comment", "Too far")
	wantContains(t, u.lastDecision(id).Resolution.Feedback, "> 2. Leap\n\nToo far")

	u.ok("send", id, "plan 1. Look\\n2. Walk")
	second := u.awaitRequests(1)[0].ID
	wantContains(t, u.ok("show", second), "├ changed since the last plan", "│ -2. Leap\n│ +2. Walk\n")
	u.ok("approve", second, "--mode", "auto", "-m", "Good", "--quote", "Walk", "--comment", "Slowly")
	wantContains(t, u.lastDecision(id).Resolution.Feedback, "Good", "> Walk\n\nSlowly")
	harness.Equal(t, "the mode", u.sessions()[0].Mode, sessions.ModeAuto)
}

func TestOffersAreListedAndSavedInBulk(t *testing.T) {
	u := newUser(t)
	u.write(filepath.Join(u.Workspace, "package.json"), `{"scripts": {"lint": "eslint .", "deploy": "./ship"}}`)
	u.detach("run ls | head -1\nrun date")
	u.ok("approve", u.awaitRequests(1)[0].ID)
	u.awaitRequests(1)
	wantContains(t, u.ok("rules", "stats", "--since", "1d"), "2 of 2 requests (100%)")
	listed, remarks := u.start("rules", "offer", "-w", u.Workspace).exits(0)
	wantContains(t, listed, "allow npm run lint", "package.json")
	wantContains(t, remarks, "would have saved 1 of 1 prompts", "Skipped deploy in package.json")
	wantContains(t, u.fails(2, "rules", "offer", "-w", u.Workspace, "--save", "--without", "dog"), "no offer")
	harness.Equal(t, "the rules", len(u.rules()), 0)

	wantContains(t, u.ok("rules", "offer", "-w", u.Workspace, "--save", "--yes", "--without", "cat"), "allow npm run lint")
	left := u.ok("rules", "offer", "-w", u.Workspace)
	wantContains(t, left, "allow cat")
	harness.Equal(t, "the offers that are left", strings.Count(left, "allow "), 1)
}
