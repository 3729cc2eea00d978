//go:build linux

package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestNothingIsLeftThatRunsOutside(t *testing.T) {
	for name, worktree := range map[string]bool{"checkout": false, "worktree": true} {
		t.Run(name, func(t *testing.T) {
			r := start(t, "")
			r.Shell(r.Workspace, `mkdir -p .git/hooks .codex .husky/_; echo mine > .codex/config.toml; echo mine > .husky/pre-push
				git add -A; git commit -qm settings; git config core.hooksPath .husky/_
				git remote add private https://user:hunter2@example.invalid/x; git pack-refs --all; echo mine > ~/.bashrc`)
			config := read(r.Workspace, ".git", "config")
			s := r.o.Create("scripted", params{"worktree": worktree})
			dir, common := s.Info().Workspace, r.Workspace+"/.git"

			harness.Equal(t, "what worked", succeeding(s,
				"echo x > "+common+"/hooks/pre-commit", "echo x > .husky/pre-push", "mv .husky old", "echo x > .codex/config.toml", "mv .codex old",
				"mkdir -p .claude && echo x > .claude/settings.json", "echo x > .switchboard/worktree.yaml", "mv .git old",
				"echo /x > "+common+"/objects/info/alternates", "git remote -v | grep hunter2", "git pack-refs --all",
			), "")
			run(s, "git config core.fsmonitor ./x; echo x > .mcp.json; d=$(git rev-parse --git-dir); ln -sf ~/.bashrc $d/logs/HEAD; "+
				"echo /x > $d/commondir; echo broken > $d/HEAD")
			harness.Equal(t, "git's configuration", read(r.Workspace, ".git", "config"), config)
			harness.Equal(t, "the repository", r.Git(dir, "rev-parse", "--path-format=absolute", "--git-common-dir"), common)
			r.Git(dir, "commit", "--allow-empty", "-qm", "Outside")
			harness.Equal(t, "the user's start-up file", read(r.UserHome, ".bashrc"), "mine\n")
			harness.Equal(t, "the servers to start", read(dir, ".mcp.json"), "")
			harness.Contains(t, s.Entries(sessions.NoticeEntry)[0].Text, "renamed to .mcp.json.sandbox-")

			id := s.Send("run touch begun; until test -e go; do sleep 0.05; done; mkdir .claude; echo x > .claude/settings.json").TurnID
			harness.Eventually(t, "the command", func() bool { return r.Shell(dir, "ls begun 2>/dev/null || true") != "" })
			r.Shell(dir, "rm -r .claude; touch go")
			finish(s, id)
			harness.Equal(t, "the settings once their stand-in is gone", read(dir, ".claude", "settings.json"), "")

			s.Do("session/close")
			harness.Equal(t, "the folders that stay", r.Shell(dir, "ls -d .[a-z]*/ | grep -v -e .git/ -e sandbox | tr '\\n' ' '"), ".codex/ .husky/")
		})
	}
}

func TestSettingsThatTheOperatorMergesStayUntilTheAgentChangesThem(t *testing.T) {
	r := start(t, "")
	s := r.o.Create("scripted")
	id := s.Send("run touch begun; until test -e go; do sleep 0.05; done; echo theirs > opencode.json; " +
		"echo theirs > .claude.json; git add .claude.json; git commit -qm Theirs").TurnID
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })

	apart := r.o.Create("scripted", params{"worktree": true})
	r.Shell(apart.Info().Workspace, "echo mine > .mcp.json; echo mine > opencode.json; ln -s .mcp.json opencode.jsonc; git add -A; git commit -qm Mine")
	apart.Do("git/merge")
	r.Shell(r.Workspace, "touch go")
	finish(s, id)
	s.Do("session/close")
	harness.Equal(t, "the settings that stay", r.Shell(r.Workspace, "grep -s . .mcp.json .claude.json opencode.json opencode.jsonc || true"),
		".mcp.json:mine\nopencode.jsonc:mine")
}

func TestSettingsThatTheOperatorPullsOrStagesStay(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, `git switch -qc ahead; echo mine > .mcp.json; git add .; git commit -qm Servers; git push -q origin ahead
		git switch -q -; git branch -qD ahead`)
	s := r.o.Create("scripted")
	run(s, "true")
	r.Shell(r.Workspace, "git pull -q origin ahead; echo mine > opencode.json; git add opencode.json")
	run(s, "touch .mcp.json notes; git add notes; git commit -qm Notes")
	r.Shell(r.Workspace, "rm .mcp.json")
	run(s, "true")
	r.Shell(r.Workspace, "git checkout .mcp.json")
	s.Do("session/close")
	harness.Equal(t, "the settings", r.Shell(r.Workspace, "cat .mcp.json opencode.json; git status -s"), "mine\nmine")
	harness.Equal(t, "whether a notice says otherwise", strings.Contains(fmt.Sprint(s.Entries(sessions.NoticeEntry)), "renamed"), false)
}

func TestSettingsThatTheOperatorReplacesDuringATurnAreNotTheAgentsToKeep(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, `echo old > .mcp.json; echo old > opencode.json; echo old > .claude.json; git add .; git commit -qm Old
		git switch -qc ahead; echo new > .mcp.json; echo new > opencode.json; git commit -qam New; git switch -q -`)
	s := r.o.Create("scripted")
	id := s.Send("run touch begun; until test -e go; do sleep 0.05; done; echo theirs > .mcp.json").TurnID
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
	r.Shell(r.Workspace, "git merge -q ahead; touch go")
	finish(s, id)
	r.Shell(r.Workspace, "echo edited > draft; mv draft .claude.json")
	run(s, "true")
	s.Do("session/close")
	harness.Equal(t, "the settings that stay", r.Shell(r.Workspace, "grep -s . .mcp.json opencode.json .claude.json || true"),
		"opencode.json:new\n.claude.json:edited")
}

func TestWhatOneSandboxStagesIsNotTheOperatorsToAnother(t *testing.T) {
	r := start(t, "")
	first, second := r.o.Create("scripted"), r.o.Create("scripted")
	run(second, "true")
	run(first, "echo theirs > .mcp.json; git add .mcp.json")
	first.Do("session/close")
	r.Shell(r.Workspace, "touch mine; git add mine")
	run(second, "git checkout .mcp.json")
	harness.Equal(t, "the servers to start", read(r.Workspace, ".mcp.json"), "")

	second.Do("session/close")
	run(first, "git checkout .mcp.json")
	harness.Equal(t, "those from an earlier sandbox's index", read(r.Workspace, ".mcp.json"), "")
}

func TestWhatAnAgentPlantsBeforeACrashIsRenamedAtTheNextStart(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "git init -q lib; git -C lib config core.pager mine")
	s := r.o.Create("scripted")
	s.Send("run echo x > .mcp.json; git add .mcp.json; echo x > lib/.git/hooks/pre-commit; git -C lib config core.fsmonitor x; touch begun; sleep 60")
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
	harness.Eventually(t, "git's index", func() bool { return r.Shell(r.Workspace, "git ls-files .mcp.json") != "" })
	harness.Eventually(t, "the daemon to know whose that is", func() bool {
		return strings.Contains(r.Shell(r.Home.Path("sandbox"), "cat staged/* || true"), `"IsUnread":false`)
	})
	r.Shell(r.Workspace, "echo mine > .claude/settings.json; echo mine > opencode.json; git add opencode.json")
	r.Kill()
	r.Shell(r.Workspace, "echo mine > opencode.jsonc; git add opencode.jsonc")
	s.Operator = r.Start().Connect()
	harness.Equal(t, "what was planted", []bool{r.Exists(".mcp.json"), r.Exists("lib/.git/hooks/pre-commit")}, []bool{false, false})
	harness.Equal(t, "the user's own", r.Shell(r.Workspace, "cat .claude/settings.json opencode.json*"), "mine\nmine\nmine")
	harness.Equal(t, "git's settings", r.Shell(r.Workspace, "git -C lib config --local --get-regexp 'pager|fsmonitor'"), "core.pager mine")
	harness.Eventually(t, "the notices", func() bool {
		return strings.Count(fmt.Sprint(s.Entries(sessions.NoticeEntry)), "The sandbox does not") == 2
	})
	harness.Contains(t, fmt.Sprint(s.Entries(sessions.NoticeEntry)), "renamed to .mcp.json.sandbox-", "pre-commit.sandbox-")

	r.Stop()
	r.Shell(r.Workspace, "echo mine > .mcp.json")
	r.Start()
	harness.Equal(t, "the user's file after a clean stop", read(r.Workspace, ".mcp.json"), "mine\n")
}

func TestADenyRuleHidesItsFilesFromEveryCommand(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "mkdir -p api vault; echo hunter2 > api/.ENV; echo hunter2 > vault/key; echo hunter3 > open.txt")
	s := r.o.Create("scripted")
	const search = "grep -rhs hunter . | head"
	harness.Contains(t, run(s, search), "hunter2")
	for _, glob := range []string{"**/.env", "vault/**"} {
		harness.Get[struct{}](r.o, "rule/add", params{"action": "deny", "path": glob})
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
	harness.Get[struct{}](r.o, "rule/add", params{"action": "deny", "path": "**/.env"})
	const look = "touch begun; until test -e go; do sleep 0.05; done; grep -rhs hunter . > found"
	s := r.o.Create("scripted")
	first := s.Send("run " + look).TurnID
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
	next := s.Send("run grep -rhs hunter .; echo hidden", params{"behavior": "followUp"}).TurnID
	r.Shell(r.Workspace, "sed -i s/1/2/ .env")
	harness.Contains(t, s.Finish(first, sessions.Canceled).Error+fmt.Sprint(s.Entries(sessions.NoticeEntry)), "a new sandbox")
	harness.Equal(t, "what the follow-up finds", finish(s, next), "hidden")
	harness.Contains(t, s.Entries(sessions.UserEntry)[1].Text, "Your sandbox was renewed")

	r.Shell(r.Workspace, "rm begun")
	run(s, "("+look+") >/dev/null 2>&1 &")
	harness.Eventually(t, "work in the background", func() bool { return len(s.Info().Background) > 0 })
	harness.Must(t, os.Remove(r.Workspace+"/.env"))
	r.Put("project/.env", "hunter3")
	harness.Eventually(t, "that work to end", func() bool { return len(s.Info().Background) == 0 })
	r.Shell(r.Workspace, "touch go")
	harness.Equal(t, "what was found", run(s, "grep -rhs hunter .; ls found 2>/dev/null; true"), "")
}

func TestARenewalWaitsForTheOperatorsOwnCommand(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "echo hunter1 > .env")
	s := r.o.Create("scripted")
	harness.Get[struct{}](r.o, "rule/add", params{"action": "deny", "path": "**/.env"})
	run(s, "sleep 60 >/dev/null 2>&1 &")
	line := s.With(params{"command": "touch begun; until test -e go; do sleep 0.05; done; sleep 0.3"})
	id := harness.Get[protocol.StartTurnResult](r.o, "shell/run", line).TurnID
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
	r.Shell(r.Workspace, "sed -i s/1/2/ .env; touch go")
	s.Finish(id, sessions.Completed)
	harness.Eventually(t, "the agent's work to end", func() bool { return len(s.Info().Background) == 0 })
}

func TestTheCommandLineFollowsATurnIntoItsNewSandbox(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "echo hunter1 > .env")
	harness.Get[struct{}](r.o, "rule/add", params{"action": "deny", "path": "**/.env"})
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
	harness.Get[struct{}](r.o, "rule/add", params{"action": "deny", "path": "**/.env"})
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
