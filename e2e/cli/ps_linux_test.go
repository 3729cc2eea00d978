package cli

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions/protocol"
)

func TestAServerIsStartedListedForwardedAndStopped(t *testing.T) {
	u := newUser(t)
	u.InitRepository()
	u.Put("project/package.json", `{"scripts": {"dev": "next dev"}}`)
	harness.Equal(t, "the suggestion", u.ok("worktrees", "config"), "run:\n  dev: npm run dev\n")
	wantContains(t, u.ok("worktrees", "config", "--write"), "worktree.yaml", "run dev  npm run dev")
	u.Put("project/.switchboard/worktree.yaml", "run:\n  dev: scripted-agent site 127.0.0.1:$PORT\nteardown: touch ~/project/torn\n")
	u.ok("run", "--worktree", "say Hello.")
	session := u.sessions()[0]
	id := short(session.ID)

	wantContains(t, u.ok("script", id), "dev", "not approved")
	wantContains(t, u.fails(2, "script", id, "dev"), "scripted-agent site", "--yes")
	asked := u.onTerminal("script", id, "dev")
	asked.expect("Run it?")
	asked.typeKeys("y\r")
	asked.expect("dev was started")
	asked.exits(0)
	_, again := u.start("script", id, "dev").exits(0)
	wantContains(t, again, "dev is already running")
	watching := u.onTerminal("terminal", id, "dev")
	watching.expect("on 127.0.0.1:")
	server := decode[protocol.ProcessesResult](t, u.ok("ps", id, "--json")).Processes[0]
	pid, port := strconv.Itoa(server.PID), strconv.Itoa(server.Ports[0])
	wantContains(t, u.ok("ps"), id, pid, "script dev", port, "scripted-agent site")
	harness.Equal(t, "its log", u.ok("ps", id, "--log", pid), "listening on 127.0.0.1:"+port+"\n")

	for prefix, more := range map[string][]string{"": nil, "http://": {"--local", "0"}} {
		forward := u.start(append([]string{"forward", id, port}, more...)...)
		forward.expect("Ctrl-C ends this")
		harness.Eventually(t, "its address", func() bool { return forward.stdout.String() != "" })
		wantContains(t, harness.Page(t, prefix+strings.TrimSpace(forward.stdout.String())), "served from "+session.Workspace)
		forward.signal(os.Interrupt)
		forward.exits(0)
	}
	wantContains(t, u.fails(1, "forward", id, "22"), "no process of this session listens on port 22")
	wantContains(t, u.fails(1, "forward", id, "22", "--local", "0"), "no process of this session listens on port 22")

	u.ok("ps", id, "--stop", pid)
	watching.exits(0)
	harness.Equal(t, "what is left", u.ok("ps"), "")
	u.ok("script", id, "dev")
	u.ok("script", id, "dev", "--stop")
	wantContains(t, u.fails(2, "worktrees", "remove", session.Workspace), "touch ~/project/torn", "--yes")
	u.ok("worktrees", "remove", session.Workspace, "--yes")
	u.wantFile("torn", true)
}
