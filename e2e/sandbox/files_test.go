//go:build linux

package sandbox

import (
	"bytes"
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
