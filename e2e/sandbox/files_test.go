//go:build linux

package sandbox

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestOnlyTheWorkspaceCanBeSeenAndWritten(t *testing.T) {
	r := start(t, "sandbox: {readable: [~/manuals], writable: [~/drop], env: [SHARED]}")
	r.Shell(r.UserHome, "mkdir .ssh manuals drop; echo key > .ssh/id; echo text > manuals/a; echo mine > .bashrc")
	sockets, err := os.MkdirTemp("", "socket")
	harness.Must(t, err)
	defer os.RemoveAll(sockets)
	listener, err := net.Listen("unix", sockets+"/s")
	harness.Must(t, err)
	defer listener.Close()
	other := r.o.Create("scripted", params{"worktree": true}).Info().Workspace
	s := r.o.Create("scripted", params{"worktree": true})

	harness.Equal(t, "what worked", succeeding(s,
		"cat ~/.ssh/id", "cat "+r.Home.ConfigFile(), "cat "+other+"/a.txt", "cat "+r.Workspace+"/a.txt", "test -S "+sockets+"/s",
		"env | grep hunter2", "grep -a hunter2 /proc/*/environ", "touch /usr/switchboard-test", "touch ~/manuals/b", "cat /etc/shadow",
		"curl -sf --noproxy '*' http://"+local(t), "touch /switchboard-test",
	), "")
	allowed := []string{"touch new", "touch /tmp/x", "echo theirs >> ~/.bashrc", "cat ~/manuals/a", "touch ~/drop/x", `test "$SHARED" = seen`}
	harness.Equal(t, "what worked", succeeding(s, allowed...), strings.Join(allowed, " | "))
	harness.Equal(t, "the user's start-up file", read(r.UserHome, ".bashrc"), "mine\n")
	harness.Equal(t, "the folder that is writable", r.Shell(r.UserHome, "ls drop"), "x")
	harness.Equal(t, "who allowed it", s.Decider(), "mode: sandbox")
	harness.Equal(t, "the self-test", harness.Get[protocol.SandboxState](r.o, "sandbox/status", params{}).Ready, true)
}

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

func TestGitWorksOnBothSides(t *testing.T) {
	for name, worktree := range map[string]bool{"checkout": false, "worktree": true} {
		t.Run(name, func(t *testing.T) {
			r := start(t, "")
			r.Git(r.Workspace, "pack-refs", "--all")
			s := r.o.Create("scripted", params{"worktree": worktree})
			dir := s.Info().Workspace
			said := run(s, "git switch -qc topic && echo 1 > one && git add one && git commit -qm One && git branch extra && echo 2 > two && git add two")
			harness.Equal(t, "what git said", said, "")
			harness.Equal(t, "outside", r.Shell(dir, "git status -sb; git log -1 --format=%s extra"), "## topic\nA  two\nOne")

			s.Do("git/commit", params{"message": "Two"})
			r.Shell(dir, "echo 3 > three; git add three; git pack-refs --all")
			harness.Equal(t, "inside", run(s, "git status -s; git log -1 --format=%s; git stash -q; git stash pop -q; git status -s"),
				"A  three\nTwo\nA  three")
			r.Git(dir, "fsck", "--strict")
		})
	}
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
	r.Shell(r.Workspace, "sed -i s/2/3/ .env")
	harness.Eventually(t, "that work to end", func() bool { return len(s.Info().Background) == 0 })
	r.Shell(r.Workspace, "touch go")
	harness.Equal(t, "what was found", run(s, "grep -rhs hunter .; ls found 2>/dev/null; true"), "")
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

func TestWhatCannotBeUndoneAsks(t *testing.T) {
	r := start(t, "")
	r.Shell(r.Workspace, `printf 'data/\nnode_modules/\n.env\n' > .gitignore; mkdir data node_modules; touch data/db node_modules/p .env; git branch old`)
	s := r.o.Create("scripted")
	run(s, "rm -rf node_modules .env a.txt")
	for line, why := range map[string]string{
		"git branch -D old": "deletes a branch", "rm -rf da*": "data/db, which is ignored",
		"git fetch . +main:old": "a branch", "git branch -m old new": "a branch", "git rebase main old": "a branch",
	} {
		id := s.Send("run " + line).TurnID
		harness.Contains(t, s.Pending(1)[0].Coverage.Obstacle, why)
		s.Answer("reject")
		s.Finish(id, sessions.Completed)
	}
	harness.Equal(t, "what is left", r.Shell(r.Workspace, "ls data; git branch --list old --format=x"), "db\nx")
}

func TestTheModeMovesTheAgentInAndOut(t *testing.T) {
	r := start(t, "")
	s := r.o.Create("scripted", params{"mode": "yolo"})
	id := s.Send("run until test -e go; do sleep 0.05; done\nrun echo $CLOUD_SECRET").TurnID
	harness.Eventually(t, "the command", func() bool {
		calls := s.Entries(sessions.ToolEntry)
		return len(calls) > 0 && calls[0].Decision != nil
	})
	s.Do("session/update", params{"mode": "sandbox"})
	r.Shell(r.Workspace, "touch go")
	// It is still outside, so nothing may be left to the sandbox.
	s.Answer("approve")
	harness.Equal(t, "outside", finish(s, id), "hunter2")
	harness.Contains(t, s.Entries(sessions.NoticeEntry)[0].Text, "moves into the sandbox with its next turn")
	harness.Equal(t, "inside", run(s, "echo x$CLOUD_SECRET"), "x")
	s.Do("session/update", params{"mode": "yolo"})
	harness.Equal(t, "outside again", run(s, "echo $CLOUD_SECRET"), "hunter2")
}

func TestTheModeIsRefusedWithoutASandbox(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "default_mode: sandbox")
	m.Env = append(m.Env, "PATH="+t.TempDir())
	o := m.Start().Connect()
	harness.Contains(t, harness.Get[protocol.SandboxState](o, "sandbox/status", params{}).Problem, "apt install bubblewrap")
	s := o.Create("scripted")
	harness.Contains(t, s.Finish(s.Send("write x.txt x").TurnID, sessions.Failed).Error, "bubblewrap is not installed")
	harness.Equal(t, "whether it ran", m.Exists("x.txt"), false)
}

func TestNoProcessOutlivesAKilledDaemon(t *testing.T) {
	r := start(t, "")
	count := func() (found int) {
		all, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, path := range all {
			if env, _ := os.ReadFile(path); bytes.Contains(env, []byte("HOME="+r.UserHome+"\x00")) {
				found++
			}
		}
		return found
	}
	r.o.Create("scripted").Send("run setsid sleep 60 & touch begun; sleep 60")
	harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
	harness.Equal(t, "whether they are found", count() > 3, true)
	r.Kill()
	harness.Eventually(t, "every process to end", func() bool { return count() == 0 })
}

func TestAfterACrashAPlanningAgentIsStillInsideAndNothingIsLeft(t *testing.T) {
	r := start(t, "")
	r.Configure("")
	harness.Get[struct{}](r.o, "config/reload", nil)
	s := r.o.Create("scripted", params{"mode": "sandbox"})
	run(s, "touch .git/index.lock")
	s.Do("session/update", params{"mode": "plan"})
	r.Kill()
	s.Operator = r.Start().Connect()
	harness.Equal(t, "the empty folders", r.Shell(r.Workspace, "ls -d .[a-z]*/"), ".git/")
	id := s.Send("run echo x$SWITCHBOARD_SANDBOX").TurnID
	s.Answer("approve")
	harness.Equal(t, "where it is", finish(s, id), "x1")
}

func TestAFileAttachedLaterAppearsInsideForItsOwnSessionAlone(t *testing.T) {
	r := start(t, "")
	s, other := r.o.Create("scripted"), r.o.Create("scripted")
	agent := s.Run("settings")
	s.Run("", params{"attachments": []params{{"type": "file", "name": "app.log", "data": "aGVsbG8="}}})
	path := s.Entries(sessions.UserEntry)[1].Attachments[0].Path
	harness.Equal(t, "what is read", run(s, "cat "+path), "hello")
	harness.Equal(t, "the agent", s.Run("settings"), agent)
	harness.Contains(t, run(s, "echo changed > "+path), "Read-only")
	harness.Contains(t, run(other, "cat "+path), "No such file")
}
