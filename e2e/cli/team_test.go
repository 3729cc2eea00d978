//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/doubles/ghtest"
	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// staff writes a roster of scripted agents, whose purposes are their scripts.
func (u *user) staff(agents, gates, steps string) {
	u.InitRepository()
	u.roster(agents, gates, steps)
}

// roster is staff for a repository that is there already.
func (u *user) roster(agents, gates, steps string) {
	u.Put("project/.switchboard/agents.json", `{"agents": [`+strings.ReplaceAll(agents, `{"name"`, `{"agent": "scripted", "name"`)+`]}`)
	u.Put("project/.switchboard/gates.json", `{"gates": [`+gates+`]}`)
	u.Put("project/.switchboard/workflows/flow.yaml", "steps: "+steps)
}

func TestATeamIsWrittenCheckedAndTried(t *testing.T) {
	u := newUser(t)
	wantContains(t, u.ok("team", "init"), "writer", "git diff --check", "write, test, review, accept")
	wantContains(t, u.ok("team", "check"), "No faults")
	u.Put("project/.switchboard/gates.json", `{"gates": [{"name": "tests", "purpose": "\u001b[2J"}]}`)
	_, warnings := u.start("team", "check").exits(0)
	wantContains(t, warnings+u.ok("team", "list"), "row 1 (tests): it has nothing to run", `\x1b[2J`)
	printed, warnings := u.start("team", "start", "--mix", "Writer, tests", "--id", "one", "--dry-run", "a task").exits(0)
	m := decode[sessions.Manifest](t, printed)
	harness.Equal(t, "the manifest", []any{m.ID, m.Host, m.Mode, len(m.Workers)}, []any{"one", "local", "mix", 2})
	wantContains(t, warnings, "nothing to run")
	wantContains(t, u.fails(2, "team", "start", "--mix", "tests", "a task"), "session_config_invalid", "nothing to run")
	u.fails(2, "team", "start", "a task")
	u.fails(2, "team", "launch")

	u.Put("project/.switchboard/workflows/broken.yaml", "steps: [{name: ghost}]")
	wantContains(t, u.fails(2, "team", "check"), "session_config_invalid", "broken.yaml: step 1 (ghost)")
	wantContains(t, u.ok("team", "list"), "(broken)")
	u.Put("project/.switchboard/gates.json", `{"gates": [{"name": "WRITER"}]}`)
	wantContains(t, u.fails(2, "team", "start", "--workflow", "review", "a task"), "session_config_invalid", "gates.json: row 1 (WRITER)")
	u.wantFile(".switchboard/assets", false)
}

func TestARunAsksOnATerminalForItselfAndItsMembersAcrossARestart(t *testing.T) {
	u := newUser(t)
	u.staff(`{"name": "w"}`, `{"name": "g", "command": ["ls", "made"]}`, "[{name: w}, {name: g}, {name: ship, kind: approval, prompt: 'Ship it?'}]")
	u.Start()
	run := u.onTerminal("team", "start", "--workflow", "flow", "--id", "one", "run touch made")
	for _, card := range []string{"│ $ ls made", "│ $ touch made"} {
		run.expect(card)
		run.expect("Approve?")
		run.typeKeys("y\r")
	}
	run.expect("g: pass")
	run.expect("Approve?")
	wantContains(t, u.ok("team", "show", "one"), "waiting", "unfinished")
	u.Put("project/late.txt", "added")
	asked := harness.Get[protocol.InteractionsResult](u.Connect(), "interaction/list", nil).Interactions[0]
	_, remarks := u.start("show", asked.ID).exits(0)
	wantContains(t, remarks, "The files have changed since they passed g.")
	harness.Must(t, os.Remove(filepath.Join(u.Workspace, "late.txt")))
	u.Kill()
	u.Start()
	run.expect("goes on")
	run.expect("Approve?")
	run.typeKeys("y\r")
	run.expect("completed")
	run.exits(0)
	u.Put("project/a.txt", "edited")
	wantContains(t, u.ok("team", "show", "ONE"), "pass (stale)")

	run = u.onTerminal("team", "start", "--workflow", "flow", "run touch never")
	run.expect("Approve?")
	run.typeKeys("\x03")
	run.expect("not reached")
	run.exits(1)
}

func TestAMixOnAJoinedMachineIsComparedAndApplied(t *testing.T) {
	hub, server := newHub(t)
	server.ok("join", hub.invite("machine"), "--name", "server")
	server.staff(`{"name": "good", "purpose": "\nwrite b.txt x"}, {"name": "idle"}`, `{"name": "made", "artifacts": ["b.txt"]}`, "[]")
	start := []string{"team", "start", "--machine", "server", "--mix", "good,idle,made", "--id", "far", "say hello"}
	wantContains(t, hub.fails(2, start...), "name the folder")
	start = append(start, "--workspace", "~/project")
	run := hub.start(append(start, "--json")...)
	run.expect("Waiting for approval")
	hub.ok("approve", hub.awaitRequests(1)[0].ID)
	printed, _ := run.exits(0)
	harness.Equal(t, "the host", decode[protocol.TeamReport](t, printed).Run.Manifest.Host, "hub")
	wantContains(t, server.read(".switchboard/assets/sessions/far/session.json"), `"host": "hub"`)

	id := strings.TrimSpace(hub.ok(append(start, "--detach")...))
	wantContains(t, hub.ok("team", "show", short(id)), "1 (+1 -0)", "made pass", "made fail", "hello")
	server.wantFile("b.txt", false)
	hub.fails(1, "team", "apply", "far", "ghost")
	hub.ok("team", "apply", "far", "good")
	server.wantFile("b.txt", true)
	wantContains(t, hub.fails(2, "ask", short(id), "why?"), "each agent of a mix")
}

func TestWorkForAWorkflowsRunGoesToTheMemberThatChangedItsFiles(t *testing.T) {
	hub, server := newHub(t)
	gh := server.InstallGH()
	server.HostRepository(gh, "acme")
	server.ok("join", hub.invite("machine"), "--name", "server")
	server.roster(`{"name": "planner"}, {"name": "writer", "mode": "auto"}, {"name": "reviewer"}`, "",
		`[{name: planner}, {name: writer, prompt: "write a.txt two"}, {name: reviewer}, {name: ship, kind: approval}]`)
	run := strings.TrimSpace(hub.ok("team", "start", "--machine", "server", "--workspace", "~/project",
		"--workflow", "flow", "--worktree", "--detach", "say hello"))
	mode := hub.awaitRequests(1)[0]
	hub.ok("approve", mode.ID)
	var ship sessions.Interaction
	harness.Eventually(t, "the last step", func() bool {
		ship = hub.awaitRequests(1)[0]
		return ship.ID != mode.ID
	})
	hub.ok("pr", "watch", run, ghtest.Link)
	harness.Eventually(t, "the news", func() bool { return strings.Contains(hub.ok("inbox"), "failed: CI / test") })
	wantContains(t, hub.fails(1, "pr", "hand", run), "still at work")
	wantContains(t, hub.fails(1, "commit", run, "--yes"), "--message", "still at work")
	hub.ok("approve", ship.ID)
	harness.Eventually(t, "the run's end", func() bool { return strings.Contains(hub.ok("review"), short(run)) })
	writer := short(decode[protocol.TeamReport](t, hub.ok("team", "show", run, "--json")).Run.Members["writer"])

	printed, remarks := hub.start("pr", "hand", run, "--wait").exits(0)
	wantContains(t, printed+remarks, "got 90, want 99", "writer ("+writer+")")
	printed, remarks = hub.start("comment", run, "a.txt", "write b.txt more", "--wait").exits(0)
	wantContains(t, printed+remarks, "writer ("+writer+")")
	wantContains(t, hub.ok("ask", run, "why?"), "You are writer")
	wantContains(t, hub.ok("review"), writer)
	hub.ok("commit", run, "--yes")
	wantContains(t, server.Git(server.Workspace, "log", "--branches", "-1", "--author-date-order", "--name-status"), "Aside:", "A\tb.txt")

	server.Shell(server.Workspace, "echo three > a.txt; git commit -qam Three")
	wantContains(t, hub.fails(1, "merge", run, "--hand-over"), "attach "+writer)
	harness.Eventually(t, "the conflicts to reach the writer", func() bool {
		return strings.Contains(hub.ok("export", writer), "Your branch conflicts")
	})
}

func TestARunInAWorktreeIsFollowedPastItsSetUp(t *testing.T) {
	u := newUser(t)
	u.staff(`{"name": "w", "mode": "ask"}`, "", "[{name: w}, {name: ship, kind: approval, prompt: 'Ship it?'}]")
	u.Put("project/.switchboard/worktree.yaml", "setup: touch ready")
	run := u.onTerminal("team", "start", "--workflow", "flow", "--worktree", "say done")
	run.expect("touch ready")
	run.expect("Approve?")
	run.typeKeys("y\r")
	run.expect("Ship it?")
	run.expect("Approve?")
	run.typeKeys("n\r")
	run.expect("Tell the agent why")
	run.typeKeys("\r")
	run.exits(1)
}
