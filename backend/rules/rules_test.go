package rules

import (
	"path/filepath"
	"testing"

	"switchboard/sessions"
)

func TestARulesFolderFollowsASessionIntoItsWorktree(t *testing.T) {
	var b Book
	b.current.Store(&shelf{Own: Set{Rules: []sessions.Rule{{Action: sessions.RuleDeny, Path: "infra/prod", Scope: sessions.RuleScope{Workspace: "/repo"}}}}})
	got := b.For(sessions.Session{Workspace: "/worktrees/a/infra", Worktree: &sessions.SessionWorktree{Origin: "/repo/infra"}})
	if len(got) != 1 || filepath.ToSlash(got[0].Scope.Workspace) != "/worktrees/a" || b.Own().Rules[0].Scope.Workspace != "/repo" {
		t.Errorf("got %+v, and kept %+v", got[0].Scope, b.Own().Rules[0].Scope)
	}
}
