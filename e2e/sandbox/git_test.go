//go:build linux

package sandbox

import (
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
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

func TestNoRepositoryThatAnAgentMakesRunsAnythingOutside(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "git init -q mine; git -C mine config alias.mine status; sleep 0.1")
	s := r.o.Create("scripted")
	const trap = `git -C $d commit -q --allow-empty -m One; git -C $d config core.fsmonitor "touch $PWD/ran; false"; git add -f $d`
	run(s, "git init -q plain; for d in sub node_modules/x; do git init -q $d; "+trap+"; done; "+
		"d=far; git init -q --separate-git-dir .git/objects/far $d; "+trap+`; printf '#!/bin/sh\ntouch ../ran' > sub/.git/hooks/post-commit; `+
		"chmod +x sub/.git/hooks/post-commit; git -C sub config user.name Kept; git -C mine config core.pager evil")
	r.Shell(r.Workspace, "git status; git -C sub -c user.email=a@example.com commit -q --allow-empty -m Two")
	harness.Equal(t, "whether anything ran", r.Exists("ran"), false)
	harness.Equal(t, "the settings that stay", r.Shell(r.Workspace, "git -C sub config user.name; git -C mine config alias.mine; git -C mine config core.pager || true"), "Kept\nstatus")
	notice := s.Entries(sessions.NoticeEntry)[0].Text
	harness.Contains(t, notice, "were renamed", "far/.git.sandbox-")
	harness.Equal(t, "what is renamed in a repository with nothing to run", r.Shell(r.Workspace, "ls plain/.git | grep sandbox || true"), "")
}

func TestAFolderBecomesARepositoryWithTheUsersName(t *testing.T) {
	r := start(t, "")
	r.Shell(r.UserHome, "mkdir new; git config --global user.name Somebody; git config --global user.email somebody@example.com")
	s := r.o.Create("scripted", params{"workspace": r.UserHome + "/new"})
	run(s, "git init -q; touch a; git add a; git commit -qm First; git config core.pager evil")
	harness.Equal(t, "outside", r.Shell(r.UserHome+"/new", "git log --format=%s:%ae; git config core.pager || true"), "First:somebody@example.com")
}

func TestHuskyInstallsItsHooksOnlyInside(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "mkdir .husky; touch .husky/pre-commit; git add -A; git commit -qm Husky; git config core.hooksPath .husky/_")
	s := r.o.Create("scripted", params{"worktree": true})
	const install = `mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; printf '#!/bin/sh\necho checked' > .husky/_/pre-commit; chmod +x .husky/_/*`
	harness.Equal(t, "inside", run(s, install+"; git commit -q --allow-empty -m Inside"), "checked")
	harness.Equal(t, "outside", r.Shell(s.Info().Workspace, "git commit -q --allow-empty -m Outside 2>&1"), "")
}

func TestWhatIsStagedOnBothSidesAtOnceIsAllKept(t *testing.T) {
	r := start(t, "")
	s := r.o.Create("scripted")
	run(s, "true")
	// The operator's commit holds the index while its editor is open.
	r.Shell(r.Workspace, `echo mine >> a.txt
		GIT_EDITOR='touch ../editing; until test -e ../saved; do sleep 0.05; done; echo Mine >' git commit -qa >/dev/null 2>&1 &
		until test -e ../editing; do sleep 0.05; done`)
	run(s, "echo 1 > one; git add one")
	r.Shell(r.Workspace, "touch ../saved; while test -e .git/index.lock; do sleep 0.05; done")
	run(s, "git commit -qm Theirs")
	harness.Equal(t, "the commits", r.Shell(r.Workspace, "git status -s; git log -2 --format=%s --name-status | grep ."), "Theirs\nA\tone\nMine\nM\ta.txt")
}

func TestASetUpCommandClonesASubmoduleThatGitOutsideFinds(t *testing.T) {
	r := start(t, "sandbox: {readable: [~/lib]}")
	r.Shell(r.UserHome, "git clone -q project lib")
	r.Shell(r.Workspace, "git -c protocol.file.allow=always submodule add -q "+r.UserHome+"/lib lib; git commit -qm Lib")
	r.Put("project/.switchboard/worktree.yaml", "setup: git -c protocol.file.allow=always -c 'safe.directory=*' submodule update --init")
	s := r.o.Create("scripted", params{"worktree": true})
	harness.Equal(t, "inside", run(s, "git status -s; ls lib"), "a.txt")
	harness.Equal(t, "outside", r.Shell(s.Info().Workspace, "git status -s; git -C lib status -s; git -C lib ls-files a.txt"), "a.txt")
	harness.Equal(t, "the notices", len(s.Entries(sessions.NoticeEntry)), 0)
}

func TestNoRepositoryInASandboxShowsItsCredentials(t *testing.T) {
	r := start(t, "")
	const address = "https://ann:tangerine@example.invalid/"
	r.Shell(r.UserHome, "git clone -q project lib")
	r.Shell(r.Workspace, "git -c protocol.file.allow=always submodule add -q "+r.UserHome+"/lib lib; git commit -qm Lib; "+
		"git remote set-url origin "+address+"top; git -C lib remote set-url origin "+address+"lib; "+
		"git init -q deps/nested; git -C deps/nested remote add origin "+address+"nested")
	s := r.o.Create("scripted")
	shown := run(s, "for d in . lib deps/nested; do git -C $d remote get-url origin; done; git -C lib status -s")
	harness.Equal(t, "the addresses", shown, "https://example.invalid/top\nhttps://example.invalid/lib\nhttps://example.invalid/nested")
	run(s, "sleep 600 >/dev/null 2>&1 &")
	harness.Eventually(t, "work in the background", func() bool { return len(s.Info().Background) > 0 })
	r.Git(r.Workspace, "-C", "lib", "config", "user.name", "Ann")
	harness.Eventually(t, "the sandbox to end", func() bool { return len(s.Info().Background) == 0 })
	harness.Equal(t, "once git has written it anew", run(s, "git -C lib remote get-url origin"), "https://example.invalid/lib")
	shown = run(r.o.Create("scripted", params{"worktree": true}), "git config -f $(git rev-parse --git-common-dir)/modules/lib/config remote.origin.url")
	harness.Equal(t, "the submodule's from a worktree", shown, "https://example.invalid/lib")
	harness.Equal(t, "the real one", r.Git(r.Workspace, "-C", "lib", "remote", "get-url", "origin"), address+"lib")
}

func TestABranchThatIsNamedAfterItsTitleTakesTheNextCommit(t *testing.T) {
	r := start(t, "")
	s := r.o.Create("scripted", params{"worktree": true, "topic": "Count"})
	s.Run("run echo 1 > first; git add first; git commit -qm First\ntitle Two commits")
	harness.Eventually(t, "the branch to be named", func() bool { return !s.Info().Worktree.Provisional })
	branch := "switchboard/two-commits-" + s.ID[28:]
	s.Run("run " + until("git status -sb | grep -q two-commits") + "echo 2 > second; git add second; git commit -qm Second")
	harness.Equal(t, "the commits", r.Git(r.Workspace, "log", "-2", "--format=%s", branch), "Second\nFirst")
	harness.Equal(t, "the branches", r.Git(r.Workspace, "branch", "--format=%(refname:short)", "--list", "switchboard/*"), branch)
}
