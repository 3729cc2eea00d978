//go:build linux

package sandbox

import (
	"testing"

	"switchboard/e2e/harness"
)

// meanwhile has the operator run a script in the middle of one of the agent's calls, and returns what the rest of that printed.
func (r *rig) meanwhile(s *harness.Session, first, operators, rest string) string {
	dir := s.Info().Workspace
	wait := "echo 'begun' > begun.tmp; until test -e go.tmp; do sleep 0.05; done; rm begun.tmp go.tmp; "
	id := s.Send("run " + first + "; " + wait + rest).TurnID
	harness.Eventually(r.t, "the command", func() bool { return read(dir, "begun.tmp") != "" })
	r.Shell(dir, operators)
	r.Shell(dir, "touch go.tmp")
	return finish(s, id)
}

// until is a command that waits a while for another to succeed, since the two sides are a moment apart.
func until(command string) string {
	return "for try in $(seq 400); do " + command + " 2>/dev/null && break; sleep 0.05; done; "
}

func TestGitOutsideAndInsideFollowEachOtherWithinACall(t *testing.T) {
	for name, worktree := range map[string]bool{"checkout": false, "worktree": true} {
		t.Run(name, func(t *testing.T) {
			r := start(t, "")
			s := r.o.Create("scripted", params{"worktree": worktree})
			said := r.meanwhile(s, "echo 1 > first; git add first; git commit -qm First",
				until("git diff --cached --quiet")+"git switch -qc other; echo m > mine; git add mine; git commit -qm Mine; git gc -q",
				until("git diff --cached --quiet other --")+"echo 2 > second; git add second; git commit -qm Second; git status -sb")
			harness.Equal(t, "inside", said, "## other")
			harness.Equal(t, "the commits", r.Shell(s.Info().Workspace, "git status -s; git log -3 --format=%s --name-status | grep ."),
				"Second\nA\tsecond\nMine\nA\tmine\nFirst\nA\tfirst")
		})
	}
}

func TestABranchOfAnotherCheckoutIsRefused(t *testing.T) {
	r := start(t, "")
	other := r.o.Create("scripted", params{"worktree": true}).Info().Worktree.Branch
	s := r.o.Create("scripted", params{"worktree": true})
	harness.Equal(t, "what worked", succeeding(s, "git switch main", "git switch "+other, "git switch -c new"), "git switch -c new")
}

func TestARebaseIsForgottenOnceTheOperatorHasMovedOn(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "git switch -qc theirs; echo t > a.txt; git commit -qam Theirs; git switch -q main; echo o > a.txt; git commit -qam Ours")
	s := r.o.Create("scripted")
	harness.Contains(t, run(s, "git rebase theirs; true"), "CONFLICT")
	r.Shell(r.Workspace, "git checkout -qf main; git commit -q --allow-empty -m Later")
	harness.Equal(t, "what worked", succeeding(s, "git rebase --abort"), "")
	harness.Equal(t, "the branch", r.Git(r.Workspace, "log", "-1", "--format=%s", "main"), "Later")
}

func TestHiddenFilesAndEmptyFoldersDoNotMisleadGit(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "mkdir vault; echo hunter2 > vault/key; git add -A; git commit -qm Vault")
	s := r.o.Create("scripted")
	usual := "echo 2 >> a.txt && touch new && git stash -u && git stash pop && git clean -fd"
	harness.Equal(t, "what worked", succeeding(s, usual), usual)
	r.Git(r.Workspace, "config", "remote.origin.later", "seen")
	harness.Equal(t, "a later setting", run(s, "git config remote.origin.later"), "seen")

	harness.Get[struct{}](r.o, "rule/add", params{"action": "deny", "path": "vault/**"})
	run(s, "git add -A; git commit -qm All; true")
	harness.Equal(t, "the commit", r.Git(r.Workspace, "show", "--format=", "--name-status"), "M\ta.txt")
}
