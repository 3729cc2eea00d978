//go:build linux

package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (r *rig) deny(glob string) {
	harness.Get[struct{}](r.o, "rule/add", params{"action": "deny", "path": glob})
}

func TestADenyRuleHidesItsFilesFromEveryCommand(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "mkdir -p api vault; echo hunter2 > api/.ENV; echo hunter2 > vault/key; echo hunter3 > open.txt")
	s := r.o.Create("scripted")
	const search = "grep -rhs hunter . | head"
	harness.Contains(t, run(s, search), "hunter2")
	for _, glob := range []string{"**/.env", "vault/**"} {
		r.deny(glob)
	}
	harness.Equal(t, "what is found", run(s, search), "hunter3")
	harness.Equal(t, "after a move", run(s, "mv api moved 2>/dev/null; "+search), "hunter3")
	r.Shell(r.Workspace, "echo hunter2 > next; mv next api/.ENV")
	harness.Equal(t, "once it is replaced", run(s, search), "hunter3")
	r.Shell(r.Workspace, "echo hunter2 > .env")
	harness.Equal(t, "with a new one", run(s, search), "hunter3")
	harness.Equal(t, "what worked", succeeding(s, "git add -A"), "git add -A")
}

func TestADeniedFileThatIsReplacedEndsTheSandboxAndTheTurnGoesOn(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "echo hunter1 > .env")
	r.deny("**/.env")
	const look = "touch begun; until test -e go; do sleep 0.05; done; grep -rhs hunter . > found"
	s := r.o.Create("scripted")
	first := s.Send("run " + look).TurnID
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
	next := s.Send("run grep -rhs hunter .; echo hidden", params{"behavior": "followUp"}).TurnID
	r.Shell(r.Workspace, "sed -i s/1/2/ .env")
	harness.Contains(t, s.Finish(first, sessions.Canceled).Error+fmt.Sprint(s.Entries(sessions.NoticeEntry)), "a new sandbox")
	harness.Equal(t, "what the follow-up finds", finish(s, next), "hidden")
	harness.Contains(t, s.Entries(sessions.UserEntry)[1].Text, "Your sandbox was renewed")
	harness.Equal(t, "whether those words are Switchboard's", s.Entries(sessions.UserEntry)[1].Automatic, true)

	r.Shell(r.Workspace, "rm begun")
	run(s, "("+look+") >/dev/null 2>&1 &")
	harness.Eventually(t, "work in the background", func() bool { return len(s.Info().Background) > 0 })
	harness.Must(t, os.Remove(r.Workspace+"/.env"))
	r.Put("project/.env", "hunter3")
	harness.Eventually(t, "that work to end", func() bool { return len(s.Info().Background) == 0 })
	r.Shell(r.Workspace, "touch go")
	harness.Equal(t, "what was found", run(s, "grep -rhs hunter .; ls found 2>/dev/null; true"), "")
}

func TestTheOperatorsSaveOfADeniedFileIsNotTheSessionsWork(t *testing.T) {
	r := start(t, "")
	r.deny("**/.env")
	r.Shell(r.Workspace, "mkdir api; echo hunter1 > .env; echo hunter1 > api/.env")
	s := r.o.Create("scripted")
	id := s.Send("run touch begun; sleep 60").TurnID
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
	r.Shell(r.Workspace, "echo hunter2 > api/.env; sed -i s/1/2/ .env")
	s.Finish(id, sessions.Canceled)
	s.Sequel(id, sessions.Completed)
	var changed []string
	for _, file := range harness.Get[protocol.ChangesResult](r.o, "changes/list", s.With()).Files {
		changed = append(changed, file.Path)
	}
	harness.Equal(t, "its changes", changed, []string{"begun"})
}

func TestARenewalWaitsForTheOperatorsOwnCommand(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "echo hunter1 > .env")
	s := r.o.Create("scripted")
	r.deny("**/.env")
	run(s, "sleep 60 >/dev/null 2>&1 &")
	line := s.With(params{"command": "touch begun; until test -e go; do sleep 0.05; done; sleep 0.3"})
	id := harness.Get[protocol.StartTurnResult](r.o, "shell/run", line).TurnID
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
	r.Shell(r.Workspace, "sed -i s/1/2/ .env; touch go")
	s.Finish(id, sessions.Completed)
	harness.Eventually(t, "the agent's work to end", func() bool { return len(s.Info().Background) == 0 })
}

func TestARenewalLetsTheAgentHearHowItsCommandOutsideHasEnded(t *testing.T) {
	r := start(t, "")
	r.deny("**/.env")
	r.Put("project/.env", "hunter1")
	r.Put("project/push", "touch begun; until test -e go; do sleep 0.05; done; sleep 0.3; echo pushed")
	s := r.o.Create("scripted")
	id := s.Send("run switchboard outside sh push\nsleep 60000").TurnID
	s.Answer("approve")
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
	r.Shell(r.Workspace, "sed -i s/1/2/ .env; touch go")
	s.Finish(id, sessions.Canceled)
	call := s.Entries(sessions.ToolEntry)[0].Tool
	harness.Equal(t, "the call", []any{call.Status, strings.TrimSpace(call.Output)}, []any{sessions.ToolCompleted, "pushed"})
}

func TestTheCommandLineFollowsATurnIntoItsNewSandbox(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "echo hunter1 > .env")
	r.deny("**/.env")
	var printed bytes.Buffer
	command := r.Command("run", "--agent", "scripted", "run touch begun; sleep 60")
	command.Stdout = &printed
	harness.Must(t, command.Start())
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
	r.Shell(r.Workspace, "sed -i s/1/2/ .env")
	harness.Must(t, command.Wait())
	harness.Contains(t, printed.String(), "Your sandbox was renewed")
}

func TestASandboxIsRenewedTwiceInAClonesWorktreeAfterARestart(t *testing.T) {
	r := start(t, "")
	r.deny("**/.env")
	parent := r.o.Create("scripted")
	run(parent, "true")
	s := parent.Made("session/clone", parent.With(params{"worktree": true}))
	dir := s.Info().Workspace
	r.Shell(dir, "echo hunter > .env")
	r.Stop()
	s.Operator = r.Start().Connect()
	for round := range 2 {
		mark := fmt.Sprint("begun", round)
		id := s.Send("run echo yes > " + mark + "; sleep 60").TurnID
		harness.Eventually(t, "the command", func() bool { return read(dir, mark) != "" })
		r.Shell(dir, "sed -i s/$/2/ .env")
		s.Finish(id, sessions.Canceled)
		s.Sequel(id, sessions.Completed)
		harness.Equal(t, "what is found", run(s, "grep -rhs hunter .; echo hidden"), "hidden")
	}
}

func TestADeniedFileThatAppearsWhileTheAgentWaitsIsHiddenAtOnce(t *testing.T) {
	for glob, file := range map[string]string{"**/.env": "new/deep/.ENV", "keys/live/*.pem": "keys/live/a.pem", ".env": ".env"} {
		t.Run(glob, func(t *testing.T) {
			r := start(t, "")
			r.deny(glob)
			harness.Get[struct{}](r.o, "rule/add", params{"action": "ask", "command": []string{"env"}})
			s := r.o.Create("scripted")
			id := s.Send("run env grep -rhs hunter .").TurnID
			s.Pending(1)
			r.Put("draft", "hunter1")
			r.Shell(r.Workspace, "mkdir -p "+filepath.Dir(file)+"; mv ../draft "+file)
			s.Finish(id, sessions.Canceled)
			s.Sequel(id, sessions.Completed)
			harness.Equal(t, "what is found", run(s, "grep -rhs hunter .; echo hidden"), "hidden")
			harness.Equal(t, "the session's changes", len(harness.Get[protocol.ChangesResult](r.o, "changes/list", s.With()).Files), 0)
		})
	}
}

func TestACommandKeepsADeniedFileOfItsOwnUntilItEnds(t *testing.T) {
	r := start(t, "")
	r.deny("**/*.pem")
	s := r.o.Create("scripted")
	r.Put("project/make", "echo hunter > a.pem; sleep 0.3; cat a.pem")
	r.Put("project/clean", "rm a.pem")
	harness.Equal(t, "a passing file", run(s, "sh make; sh clean"), "hunter")

	id := s.Send("run sh make\nsleep 60000").TurnID
	s.Finish(id, sessions.Canceled)
	calls := s.Entries(sessions.ToolEntry)
	harness.Equal(t, "the command that left one", calls[len(calls)-1].Tool.Status, sessions.ToolCompleted)
	s.Sequel(id, sessions.Completed)
	harness.Equal(t, "what is found", run(s, "grep -rhs ^hunter .; echo hidden"), "hidden")
}

func TestASandboxWithWorkInTheBackgroundFollowsTheRules(t *testing.T) {
	r := start(t, "")
	r.Put("project/.env", "hunter1")
	s := r.o.Create("scripted")
	serve := func() {
		run(s, "sleep 60 >/dev/null 2>&1 &")
		harness.Eventually(t, "work in the background", func() bool { return len(s.Info().Background) > 0 })
	}
	awaitEnd := func() {
		harness.Eventually(t, "that work to end", func() bool { return len(s.Info().Background) == 0 })
		harness.Equal(t, "what is found", run(s, "grep -rhs hunter .; echo hidden"), "hidden")
	}
	serve()
	r.deny("**/.env")
	awaitEnd()
	harness.Contains(t, fmt.Sprint(s.Entries(sessions.NoticeEntry)), `A rule denies ".env"`)

	serve()
	r.deny("**/*.pem")
	run(s, "true")
	harness.Equal(t, "the work after a rule that names no file", len(s.Info().Background), 1)
	r.Put("project/a.pem", "hunter2")
	awaitEnd()
}

func TestARunCommandOutlastsAnAgentsPassingFileButNotANewRule(t *testing.T) {
	r := start(t, "")
	r.deny("**/*.pem")
	r.Put("project/.env", "hunter1")
	r.Put("project/test", "touch a.pem; sleep 0.3; rm a.pem")
	r.Put("project/.switchboard/worktree.yaml", "run:\n  dev: touch serving; sleep 60\n")
	s := r.o.Create("scripted")
	s.Do("script/start", params{"name": "dev"})
	harness.Eventually(t, "the server", func() bool { return r.Exists("serving") })
	run(s, "sh test")
	harness.Equal(t, "it runs", s.Script("dev").Running, true)
	r.deny("**/.env")
	harness.Eventually(t, "it to end", func() bool { return !s.Script("dev").Running })
}

func TestAGateRunsAgainInANewSandboxOnceADeniedFileIsSaved(t *testing.T) {
	r := start(t, "")
	r.deny("**/.env")
	r.Put("project/.env", "hunter1")
	r.Put("project/check", "echo run >> runs; until test -e go; do sleep 0.05; done; ! grep -rqs 'hunte[r]' .")
	r.Put("project/.switchboard/agents.json", `{"agents": [{"name": "one", "agent": "scripted"}]}`)
	r.Put("project/.switchboard/gates.json", `{"gates": [{"name": "tests", "command": ["sh", "check"]}]}`)
	started := harness.Get[protocol.StartTeamResult](r.o, "team/start",
		params{"workspace": r.Workspace, "mix": []string{"one", "tests"}, "task": "run true"})
	team := &harness.Session{Operator: r.o, ID: started.Session.ID}
	team.Answer("approve")
	harness.Eventually(t, "the gate", func() bool { return r.Exists("runs") })
	r.Shell(r.Workspace, "sed -i s/1/2/ .env")
	harness.Eventually(t, "its second run", func() bool { return strings.Count(read(r.Workspace, "runs"), "run") == 2 })
	r.Put("project/go", "")
	harness.Eventually(t, "the run to end", func() bool { return team.Info().Status == sessions.Idle })
	harness.Equal(t, "how it ended", team.Info().LastTurn, sessions.Completed)
}

func TestSetUpAndRunCommandsAreEndedOnceTheyCanSeeADeniedFile(t *testing.T) {
	r := start(t, "")
	r.deny("**/.env")
	r.Put("project/.env", "hunter1")
	r.Put("project/.switchboard/worktree.yaml", "copy: [.env]\nsetup: echo yes > begun; sleep 60\nrun:\n  dev: echo yes > serving; sleep 60\n")
	s := r.o.Create("scripted", params{"worktree": true})
	dir := s.Info().Workspace
	harness.Eventually(t, "the set-up", func() bool { return read(dir, "begun") != "" })
	r.Shell(dir, "sed -i s/1/2/ .env")
	harness.Eventually(t, "it to fail", func() bool { return s.Info().LastTurn == sessions.Failed })
	harness.Contains(t, s.Entries(sessions.ToolEntry)[0].Tool.Output, "a file that a rule denies")

	s.Do("script/start", params{"name": "dev"})
	harness.Eventually(t, "the server", func() bool { return read(dir, "serving") != "" })
	r.Shell(dir, "mkdir api; echo hunter3 > api/.env")
	harness.Eventually(t, "it to end", func() bool { return !s.Script("dev").Running })
	harness.Contains(t, s.Script("dev").Outcome, "a file that a rule denies")
}

func TestGitWorksBesideATrackedFileThatIsDenied(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, `echo hunter1 > dev.pem; echo a > mine; git add -A; git commit -qm Key; git update-index --skip-worktree mine
		git switch -qc side; echo b > side; git add side; git commit -qm Side; git switch -q -; echo hunter2 > dev.pem`)
	r.deny("**/*.pem")
	s := r.o.Create("scripted")
	harness.Equal(t, "what git sees", run(s, "git status --porcelain; git diff; echo clean"), "clean")
	steps := []string{
		"echo c > work", "git add -A", "git stash -q", "git stash pop -q", "git commit -qam Work", "git merge -q --no-edit side",
		"git reset -q HEAD", "git add -A",
	}
	harness.Equal(t, "what worked", succeeding(s, steps...), strings.Join(steps, " | "))
	harness.Equal(t, "the marks outside", r.Shell(r.Workspace, "git ls-files -t dev.pem mine"), "H dev.pem\nS mine")
	harness.Equal(t, "the operator's edit", r.Shell(r.Workspace, "git diff --name-only; cat dev.pem side"), "dev.pem\nhunter2\nb")

	r.Shell(r.Workspace, "git commit -qam Renewed")
	harness.Equal(t, "after a commit outside", run(s, "git add -A && git status --porcelain && echo clean"), "clean")
}

func TestGitWorksBesideADeniedFileInASparseCheckout(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "mkdir a b; touch a/x b/y; echo hunter1 > dev.pem; git add -A; git commit -qm Key; git sparse-checkout set --cone a")
	r.deny("**/*.pem")
	s := r.o.Create("scripted")
	harness.Equal(t, "what git sees", run(s, "echo c > a/x; git add -A && git status --porcelain"), "M  a/x")
	harness.Equal(t, "the marks outside", r.Shell(r.Workspace, "git ls-files -t b dev.pem"), "S b/y\nH dev.pem")
}

func TestACommitTakesADeniedFileOnlyIfThatIsChosen(t *testing.T) {
	r := start(t, "")
	r.deny("**/*.pem")
	r.deny("vault/**")
	s := r.o.Create("scripted", params{"worktree": true})
	run(s, "echo a > work")
	dir := s.Info().Workspace
	r.Shell(dir, "mkdir vault; echo hunter2 > Dev.PEM; echo hunter2 > vault/key")
	s.Do("git/commit", params{"message": "Work"})
	harness.Equal(t, "what is left", r.Shell(dir, "git status --porcelain"), "?? Dev.PEM\n?? vault/")
	s.Do("git/commit", params{"message": "Key", "paths": []string{"Dev.PEM"}})
	harness.Equal(t, "once it is named", r.Shell(dir, "git status --porcelain"), "?? vault/")
	s.Do("git/merge")

	r.Shell(dir, "mkdir moved; mv work Dev.PEM moved")
	s.Do("git/commit", params{"message": "Move"})
	for _, file := range harness.Get[protocol.ChangesResult](r.o, "changes/list", s.With(params{"scope": "others"})).Files {
		harness.Equal(t, file.Path+" is marked", file.Denied, true)
	}
	if err := r.o.Try("git/merge", s.With(), nil); err == nil || !strings.Contains(err.Error(), "moved/Dev.PEM") {
		t.Errorf("a merge of half the move gave %v", err)
	}
}
