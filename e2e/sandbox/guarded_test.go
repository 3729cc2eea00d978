//go:build linux

package sandbox

import (
	"fmt"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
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

func TestSettingsThatAreReplacedBesideACommandInTheBackgroundAreNotItsToKeep(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "echo old > .mcp.json; echo old > opencode.json")
	s := r.o.Create("scripted")
	run(s, "(until echo theirs > .mcp.json; do sleep 0.05; done; touch written) >/dev/null 2>&1 &")
	harness.Eventually(t, "work in the background", func() bool { return len(s.Info().Background) > 0 })
	r.Shell(r.Workspace, "sed -i s/old/new/ .mcp.json")
	harness.Eventually(t, "its write", func() bool { return r.Exists("written") })
	s.Do("session/close")
	harness.Equal(t, "the settings that stay", r.Shell(r.Workspace, "grep -s . .mcp.json opencode.json || true"), "opencode.json:old")
}

func TestReplacedSettingsAreRenamedAfterACrashOnlyIfTheSandboxWasAtWork(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, "echo old > .mcp.json")
	s := r.o.Create("scripted")
	run(s, "true")
	r.Shell(r.Workspace, "sed -i s/old/mine/ .mcp.json")
	r.Kill()
	s.Operator = r.Start().Connect()
	harness.Equal(t, "an edit between turns", read(r.Workspace, ".mcp.json"), "mine\n")

	s.Send("run touch begun; until echo theirs > .mcp.json; do sleep 0.05; done; touch written; sleep 60")
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
	r.Shell(r.Workspace, "sed -i s/mine/new/ .mcp.json")
	harness.Eventually(t, "its write", func() bool { return r.Exists("written") })
	r.Kill()
	r.Start()
	harness.Equal(t, "the agent's change", r.Exists(".mcp.json"), false)
}

func TestSandboxesLeaveEachOthersEmptyFoldersAlone(t *testing.T) {
	r := start(t, "")
	first, second := r.o.Create("scripted"), r.o.Create("scripted")
	for range 3 {
		run(first, "true")
		run(second, "true")
		r.Shell(r.Workspace, "git clean -fdq")
		run(first, "true")
		run(second, "true")
	}
	for _, s := range []*harness.Session{first, second} {
		s.Do("session/close")
		harness.Equal(t, "the notices of a renaming", strings.Count(fmt.Sprint(s.Entries(sessions.NoticeEntry)), "renamed"), 0)
	}
	harness.Equal(t, "what is left", r.Shell(r.Workspace, "ls -A | grep sandbox- || true"), "")
}

func TestAFolderOfSettingsThatTheOperatorMakesBetweenTurnsStays(t *testing.T) {
	r := start(t, "")
	s := r.o.Create("scripted")
	run(s, "true")
	r.Shell(r.Workspace, "sleep 0.1; git clean -fdq; mkdir .switchboard; echo mine > .switchboard/notes; sleep 0.1")
	harness.Equal(t, "what the agent can change", succeeding(s, "echo x > .switchboard/notes"), "")
	s.Do("session/close")
	harness.Equal(t, "the operator's file", read(r.Workspace, ".switchboard", "notes"), "mine\n")
}
