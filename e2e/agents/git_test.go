//go:build agents

package agents

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// commitMessage is what the model makes of any change.
const commitMessage = "Count to three"

func TestTwoAgentsChangeOneFileInWorktreesAndOneResultIsPushed(t *testing.T) {
	t.Parallel()
	hub, box := harness.NewMachine(t, "").Start("--name", "hub", "--listen", porttest.FreeAddress()), harness.NewMachine(t, "")
	remote, agents := box.InitRepository(), filepath.Join(string(box.Home), "agents")
	harness.Must(t, os.Mkdir(agents, 0o700))
	equip := func(v vendor) *rig {
		r := &rig{vendor: v, t: t, model: newModel(t), Machine: box}
		harness.Must(t, os.Symlink(filepath.Join(installed(t, v.name), v.name), filepath.Join(agents, v.name)))
		box.Env = slices.Concat(box.Env, v.env, []string{"HTTPS_PROXY=" + r.model.url, "HTTP_PROXY=" + r.model.url, "NO_PROXY=127.0.0.1", "TMPDIR=" + t.TempDir()})
		r.logIn(r, nil)
		return r
	}
	first, second := equip(claude()), equip(codex())
	defer first.end()
	defer second.end()
	cli := func(m *harness.Machine, args ...string) string {
		t.Helper()
		var remarks strings.Builder
		cmd := m.Command(args...)
		cmd.Stderr = &remarks
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%q: %v\n%s", args, err, &remarks)
		}
		return strings.TrimSpace(string(out))
	}
	cli(box.Start(), "join", cli(hub, "invite", "--role", "machine"), "--name", "box", "--allow-dir", box.Workspace)

	o := hub.Connect()
	for _, r := range []*rig{first, second} {
		r.s = o.Create(r.name, harness.Params{"machine": "box", "workspace": box.Workspace, "worktree": true, "mode": "auto", "name": r.name})
	}
	file := filepath.Join(first.s.Info().Workspace, "a.txt")
	patch := "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a.txt\n@@\n one\n+zwei\n*** End Patch\nEOF"
	one, other := first.send("Count on.", first.glance(file), first.write(file, "one\ntwo\nfour")), second.send("Count on.", call("exec_command", object{"cmd": patch}))
	first.s.Finish(one, sessions.Completed)
	second.s.Finish(other, sessions.Completed)
	harness.Contains(t, cli(hub, "changes", first.s.ID, "--diff"), " one\n+two\n+four")

	first.model.script(first.write(file, "one\ntwo\nthree"))
	cli(hub, "comment", first.s.ID, "a.txt:3", "Three comes next.", "--wait")
	first.model.wantHeard(`a.txt:3\n`, ` four\nThree comes next.`)
	cli(hub, "commit", first.s.ID, "--yes")
	harness.Contains(t, strings.Join(first.model.askedToSummarise(), "\n"), "+three")
	cli(hub, "push", first.s.ID)

	branch := first.s.Info().Worktree.Branch
	harness.Equal(t, "what the remote has", []string{box.Git(remote, "log", "-1", "--format=%B", branch), box.Git(remote, "show", branch+":a.txt")},
		[]string{commitMessage, "one\ntwo\nthree"})
	harness.Contains(t, cli(hub, "changes", second.s.ID, "--diff"), "@@ -1 +1,2 @@\n one\n+zwei")
	harness.Equal(t, "what changed in the workspace itself", box.Git(box.Workspace, "status", "--porcelain"), "")
}

func TestAnEditDuringAFirstTurnOfTalkIsNotTheAgentsButWhatItsHookWritesIs(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		r.put("project/.claude/settings.json",
			`{"hooks": {"PostToolUse": [{"matcher": "Write", "hooks": [{"type": "command", "command": "sleep 2; echo made > generated.txt"}]}]}}`)
		r.InitRepository()
		s := r.open(harness.Params{"mode": "auto"})
		hold := make(chan struct{})
		turn := r.send("Only talk.", reply{text: "Gladly.", until: hold})
		r.model.awaitRequests(1)
		r.put("project/a.txt", "mine")
		close(hold)
		s.Finish(turn, sessions.Completed)
		s.Finish(r.send("Write it.", r.write(r.path("schema.txt"), "two")), sessions.Completed)
		s.Do("git/commit", harness.Params{"message": "Schema"})
		harness.Equal(t, "the commit", r.Git(r.Workspace, "show", "--name-only", "--format="), "generated.txt\nschema.txt")
	}, "claude")
}

func TestAnEditThatTheOperatorMakesInPlaceOfARejectedOneIsNotTheAgents(t *testing.T) {
	for name, attempt := range map[string]func(*rig) reply{
		"command": func(r *rig) reply { return r.shell("touch c.txt") },
		"edit":    func(r *rig) reply { return r.write(r.path("b.txt"), "its own") },
	} {
		t.Run(name, func(t *testing.T) {
			only(t, func(t *testing.T, r *rig) {
				r.InitRepository()
				s := r.open()
				hold := make(chan struct{})
				turn := r.send("Write.", attempt(r), reply{text: "Fine.", until: hold})
				r.answer(sessions.ApprovalKind, "reject", harness.Params{"feedback": "I will do it myself."})
				r.model.awaitRequests(2)
				r.put("project/b.txt", "mine")
				close(hold)
				s.Finish(turn, sessions.Completed)
				harness.Equal(t, "its changes", harness.Get[protocol.ChangesResult](s.Operator, "changes/list", s.With()).Total, 0)
			}, "claude", "opencode")
		})
	}
}

func TestAnEditAfterAnAgentsCommandHasEndedIsNotItsWork(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.InitRepository()
		s := r.open(harness.Params{"mode": "yolo"})
		hold := make(chan struct{})
		turn := r.send("Make it.", r.shell("touch made.txt"), reply{text: "Made.", until: hold})
		r.model.awaitRequests(2)
		listed := func() string {
			return encode(harness.Get[protocol.ChangesResult](s.Operator, "changes/list", s.With()).Files)
		}
		var mine string
		harness.Eventually(t, "a new file to count as somebody else's", func() bool {
			mine = rand.Text()
			r.put("project/"+mine, "mine")
			// A call may be reported this late.
			time.Sleep(2100 * time.Millisecond)
			return !strings.Contains(listed(), mine)
		})
		close(hold)
		s.Finish(turn, sessions.Completed)
		harness.Equal(t, "whether each is listed", []bool{strings.Contains(listed(), "made.txt"), strings.Contains(listed(), mine)}, []bool{true, false})
	})
}
