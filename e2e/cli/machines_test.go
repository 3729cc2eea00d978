//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
	"switchboard/sessions/protocol"
)

// newHub returns the user of a daemon named hub that listens with TLS on loopback, and a second user.
func newHub(t *testing.T) (hub, other *user) {
	hub = newUser(t)
	hub.ok("machines", "rename", "hub")
	wantContains(t, hub.fails(2, "invite", "--role", "machine"), "switchboard listen")
	wantContains(t, hub.ok("listen", porttest.FreeAddress()), "reached at https://127.0.0.1:")
	return hub, anotherUser(t)
}

// invite returns a link with the newline that follows it.
func (u *user) invite(role string, more ...string) string {
	u.t.Helper()
	return u.ok(append([]string{"invite", "--role", role}, more...)...)
}

// await repeats a command until its output, failed or not, holds a text.
func (u *user) await(text string, args ...string) {
	u.t.Helper()
	var output []byte
	eventually(u.t, func() bool {
		output, _ = u.Command(args...).CombinedOutput()
		return strings.Contains(string(output), text)
	}, func() string { return "no " + text + " in:\n" + string(output) })
}

func (u *user) wantNoDaemon() {
	u.t.Helper()
	if u.Home.Running() {
		u.t.Error("a daemon was started")
	}
}

func TestAMachineJoinsWorksGoesAwayAndLeaves(t *testing.T) {
	hub, server := newHub(t)
	link, advice := hub.start("invite", "--role", "machine", "--qr").exits(0)
	wantContains(t, advice, "switchboard join", "█▄")
	join := server.Command("join", "-", "--name", "server")
	join.Stdin = strings.NewReader("  " + link)
	joined, grants := start(t, join, false).exits(0)
	wantContains(t, joined+grants, "joined hub at https://", "as server", "any folder", "run any command as you")
	wantContains(t, server.ok("status"), "hub at https://", "; online")
	wantContains(t, hub.ok("machines"), "server  online")
	wantContains(t, hub.ok("agents", "check", "scripted", "--machine", "server"), "logged in")
	wantContains(t, hub.ok("agents", "--machine", "server"), "available, logged in")
	wantContains(t, hub.fails(2, "run", "--machine", "server", "--workspace", ".", "hello"), "absolute path")

	t.Log("A session there starts in that user's home, and gets its image.")
	run := hub.start("run", "--machine", "server", "--image", hub.image("shot.png", 64, 48), "run touch project/made")
	request := hub.awaitRequests(1)[0]
	wantContains(t, hub.ok("inbox"), "MACHINE", "server")
	wantContains(t, hub.ok("show", short(request.ID)), "scripted on server in "+server.UserHome)
	hub.ok("approve", short(request.ID))
	answer, _ := run.exits(0)
	wantContains(t, answer, "image/png 64x48")
	server.wantFile("made", true)
	hub.detach("say at home")
	if list := decode[protocol.SessionsResult](t, hub.ok("ls", "--machine", "server", "--json")).Sessions; len(list) != 1 {
		t.Errorf("ls --machine lists %d sessions, want 1", len(list))
	}

	t.Log("Offline, it is marked and commands fail at once; a request is asked again when it is back.")
	asker := hub.onTerminal("run", "--machine", "server", "--workspace", "~/project", "run touch later")
	asker.expect("Approve?")
	address := strings.TrimPrefix(strings.Split(link, "/#")[0], "https://")
	hub.ok("listen", "--off")
	hub.await("offline, last seen", "machines")
	request = hub.awaitRequests(1)[0]
	for _, args := range [][]string{{"ls"}, {"inbox"}, {"show", request.ID}, {"show", request.SessionID}} {
		wantContains(t, hub.ok(args...), "server (offline)")
	}
	for _, args := range [][]string{{"run", "--machine", "server", "hello"}, {"send", request.SessionID, "hello"}, {"approve", request.ID}} {
		wantContains(t, hub.fails(1, args...), "server is offline")
	}
	server.await("offline: cannot reach the hub", "doctor")
	asker.typeKeys("y\r")
	asker.expect("Waiting for it to come back")
	hub.ok("listen", address)
	asker.expect("server is back")
	asker.expect("Approve?")
	asker.typeKeys("y\r")
	asker.exits(0)
	server.wantFile("later", true)

	t.Log("It leaves and is forgotten, and keeps its own sessions.")
	hub.ok("send", request.SessionID, "run touch never")
	hub.awaitRequests(1)
	clone := strings.TrimSpace(hub.ok("clone", request.SessionID, "--machine", "hub", "--workspace", "."))
	wantContains(t, hub.ok("show", clone), "scripted on hub", hub.Workspace, "handed off")
	wantContains(t, server.ok("leave"), "left hub")
	hub.await("left or revoked", "machines")
	hub.awaitRequests(0)
	hub.ok("machines", "forget", "server")
	if onHub, onServer := len(hub.sessions()), len(server.sessions()); onHub != 2 || onServer != 2 {
		t.Errorf("the hub has %d sessions and the machine %d, want 2 each", onHub, onServer)
	}
}

func TestOneLinkConnectsAndJoinsWithinAFolderUntilRevoked(t *testing.T) {
	hub, laptop := newHub(t)
	private := laptop.detach("--workspace", laptop.UserHome, "say private")
	link := hub.invite("operator", "--join")
	wantContains(t, laptop.fails(2, "connect", link, "--join", "--allow-dir", "missing"), "does not exist")
	wantContains(t, laptop.fails(2, "connect", link, "--join", "--name", "hub"), "the hub is saved, but joining it failed")
	wantContains(t, laptop.ok("hubs"), "hub   operator", "online")

	link = hub.invite("operator", "--join")
	done, remarks := laptop.start("connect", link[:30], link[30:], "--join", "--name", "laptop", "--allow-dir", ".", "--max-role", "operator").exits(0)
	wantContains(t, done+remarks, "connected to hub", "replaces the credential", "joined hub", "sessions in "+laptop.Workspace)
	id := laptop.detach("--hub", "hub", "--machine", "laptop", "say shared")
	if list := hub.sessions(); len(list) != 1 || list[0].ID != id || list[0].Workspace != laptop.Workspace {
		t.Errorf("the hub has %+v, want %s in the allowed folder, and not %s", list, id, private)
	}
	wantContains(t, hub.fails(1, "run", "--machine", "laptop", "--workspace", laptop.UserHome, "hello"), "only in folders")
	wantContains(t, hub.fails(1, "agents", "install", "claude", "--machine", "laptop"), "only the role operator")
	wantContains(t, laptop.fails(1, "--hub", "hub", "devices"), "needs the role admin")

	wantContains(t, hub.fails(2, "revoke", "laptop"), "laptop (operator)", "laptop (machine)")
	devices := decode[protocol.DevicesResult](t, hub.ok("devices", "--json")).Devices
	hub.fails(1, "revoke", devices[0].ID[:2])
	for _, device := range devices {
		wantContains(t, hub.ok("devices"), short(device.ID))
		if device.Role == "machine" {
			hub.ok("revoke", short(device.ID))
		}
	}
	laptop.await("revoked", "status")
	attached := laptop.start("--hub", "hub", "attach", id)
	attached.expect("laptop is offline")
	wantContains(t, hub.ok("revoke", "laptop"), "laptop (operator)")
	_, stderr := attached.exits(1)
	wantContains(t, stderr, "revoked")
	wantContains(t, laptop.ok("hubs"), "revoked")
}

func TestASavedHubIsOperatedWithNoLocalDaemonAndOverALinkThatDrops(t *testing.T) {
	hub, laptop := newHub(t)
	address := decode[protocol.StatusResult](t, hub.ok("status", "--json")).Network.URL[len("https://"):]
	proxy := harness.NewProxy(t, address)
	hub.ok("listen", address, "--advertise", proxy.Address)
	laptop.Configure("no_such_key: so no daemon can start\n")
	laptop.ok("connect", hub.invite("admin", "--name", "ada"), "--as", "work")
	wantContains(t, laptop.ok("--hub", "work", "status"), "listening on "+address)
	for _, args := range [][]string{{}, {"stop"}, {"doctor"}, {"listen", "--off"}, {"leave"}} {
		wantContains(t, laptop.fails(2, append(args, "--hub", "work")...), "only about this machine")
	}
	wantContains(t, laptop.fails(1, "--hub", "", "ls"), "use one of work")

	run := laptop.start("--hub", "work", "run", "--image", laptop.image("shot.png", 30, 20), "run touch project/made\nsay Done.")
	run.expect("on hub in " + hub.UserHome)
	run.expect("Waiting for approval")
	proxy.Down(true)
	run.expect("The hub work cannot be reached (")
	wantContains(t, laptop.fails(1, "--hub", "work", "ls"), "cannot reach the hub")
	proxy.Down(false)
	run.expect("The hub work is back")
	wantContains(t, laptop.ok("--hub", "work", "approve", hub.awaitRequests(1)[0].ID), "approved by ada")
	if answer, _ := run.exits(0); strings.Count(answer, "image/png 30x20") != 1 || !strings.HasSuffix(answer, "Done.\n") {
		t.Errorf("the answer is %q", answer)
	}
	hub.wantFile("made", true)

	wantContains(t, laptop.ok("--hub", "work", "revoke", "ada"), "revoked")
	laptop.ok("disconnect", "work")
	wantContains(t, laptop.fails(1, "--hub", "work", "ls"), "switchboard connect")
	laptop.wantNoDaemon()
}

func TestEachBadLinkGetsItsOwnMessage(t *testing.T) {
	hub, laptop := newHub(t)
	forViewer, forMachine := hub.invite("viewer"), hub.invite("machine")
	wantContains(t, laptop.fails(2, "join", forViewer), "only for operating")
	wantContains(t, laptop.fails(2, "connect", forMachine), "switchboard join")
	for _, command := range []string{"join", "connect"} {
		wantContains(t, laptop.fails(2, command, "hub:7433"), "not an invite link")
		wantContains(t, laptop.fails(2, command, strings.Replace(forMachine, "=.", "=.X", 1)), "mistyped")
	}
	laptop.wantNoDaemon()
	laptop.ok("connect", forViewer)
	wantContains(t, laptop.fails(1, "connect", forViewer), "used already")
	laptop.ok("join", forMachine, "--name", "laptop")
	wantContains(t, anotherUser(t).fails(1, "join", forMachine), "used already")

	unused := hub.invite("operator", "--join")
	attached := laptop.start("--hub", "hub", "attach", hub.detach("say hello"))
	attached.expect("say hello")
	hub.ok("stop")
	certificates, _ := filepath.Glob(filepath.Join(string(hub.Home), "*.pem"))
	for _, path := range certificates {
		harness.Must(t, os.Remove(path))
	}
	hub.ok("listen")
	const changed = "has changed"
	_, stderr := attached.exits(1)
	wantContains(t, stderr, changed)
	for _, args := range [][]string{{"connect", unused}, {"join", unused}, {"--hub", "hub", "ls"}} {
		wantContains(t, laptop.fails(1, args...), changed)
	}
	laptop.await(changed, "status")
}
