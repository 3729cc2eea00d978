package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions/protocol"
)

// release is a copy of the program with another stamp.
type release struct {
	u             *user
	path, version string
}

// release makes one whose major version is a digit; that of the program under test is 5.
func (u *user) release(path, major string) release {
	u.t.Helper()
	data, err := os.ReadFile(harness.Program())
	harness.Must(u.t, err)
	return u.releaseOf(data, path, major)
}

func (u *user) releaseOf(data []byte, path, major string) release {
	u.t.Helper()
	r := release{u, filepath.Join(u.UserHome, path), major + harness.Version[1:]}
	harness.Must(u.t, os.MkdirAll(filepath.Dir(r.path), 0o700))
	// A file that this process had open for writing might be held by another test's fork, and then not run.
	write := exec.Command("sh", "-c", `cat > "$0.new" && chmod +x "$0.new" && mv "$0.new" "$0"`, r.path)
	write.Stdin = bytes.NewReader(bytes.ReplaceAll(data, []byte(harness.Version), []byte(r.version)))
	harness.Must(u.t, write.Run())
	return r
}

func (r release) start(onTerminal bool, args ...string) *process {
	cmd := r.u.Command(args...)
	cmd.Path = r.path
	return start(r.u.t, cmd, onTerminal)
}

// says returns the stderr of a command that must exit with a code.
func (r release) says(code int, args ...string) string {
	r.u.t.Helper()
	_, stderr := r.start(false, args...).exits(code)
	return stderr
}

func (u *user) status() protocol.StatusResult {
	u.t.Helper()
	return decode[protocol.StatusResult](u.t, u.ok("status", "--json"))
}

func (u *user) turnStatuses() (statuses []string) {
	u.t.Helper()
	for _, turn := range decode[struct{ Turns []struct{ Status string } }](u.t, u.ok("call", "turn/list")).Turns {
		statuses = append(statuses, turn.Status)
	}
	return statuses
}

func TestANewerProgramRestartsTheDaemonOnlyOnceItIsIdle(t *testing.T) {
	u := newUser(t)
	newer := u.release("newer", "6")
	wantContains(t, newer.says(0, "restart"), "not running")
	daemon := u.serve("--listen", "127.0.0.1:0")
	id := u.detach("run touch first.txt")
	first := u.awaitRequests(1)[0]
	u.ok("send", id, "run touch second.txt")

	wantContains(t, newer.says(0, "ls"), "The daemon is version "+harness.Version, newer.version, "switchboard restart")
	wantContains(t, newer.says(0, "restart"), "once it is idle; sessions at work: 1")
	wantLacks(t, newer.says(0, "ls"), "switchboard restart")
	u.ok("restart", "--cancel")
	wantContains(t, newer.says(0, "ls"), "switchboard restart")
	newer.says(0, "restart")

	u.ok("approve", first.ID)
	u.ok("approve", u.awaitRequest("second.txt"))
	daemon.expect("msg=ready version=" + newer.version)
	harness.Equal(t, "the turns", u.turnStatuses(), []string{"completed", "completed"})
	status := u.status()
	harness.Equal(t, "its pid, and whether it kept its flags", []any{status.PID, status.Network.URL != ""}, []any{daemon.cmd.Process.Pid, true})

	t.Log("The older program takes nothing back.")
	wantContains(t, u.fails(2, "restart", "--now"), "older than the daemon's "+newer.version)
	wantContains(t, u.ok("status"), "upgrade it")
	_, remarks := u.start("ls").exits(0)
	wantLacks(t, remarks, "restart")
}

func TestADaemonDoesNotGiveWayToOneThatWouldNotStart(t *testing.T) {
	u := newUser(t)
	daemon := u.serve()
	u.detach("run touch first.txt")
	request, before := u.awaitRequests(1)[0], u.status().StartedAt

	u.Configure("no_such_key: 1\n")
	wantContains(t, u.fails(2, "restart", "--now"), "would not start again", "no_such_key")
	u.Configure("")

	newer := u.release("newer", "6")
	newer.says(0, "restart")
	harness.Must(t, os.Remove(newer.path))
	u.ok("approve", request.ID)
	daemon.expect("the restart was called off")
	harness.Equal(t, "whether it is the same daemon", u.status().StartedAt.Equal(before), true)
}

func TestATerminalIsOfferedTheRestartOnce(t *testing.T) {
	u := newUser(t)
	u.ok("ls")
	newer := u.release("newer", "6")
	declined := newer.start(true, "ls")
	declined.expect("Restart the daemon once it is idle?")
	declined.typeKeys("n\r")
	declined.exits(0)
	_, shown := newer.start(true, "ls").exits(0)
	wantContains(t, shown, "switchboard restart")
	harness.Equal(t, "the version", u.status().Version, harness.Version)

	newest := u.release("newer", "7")
	accepted := newest.start(true, "ls")
	accepted.expect("Restart the daemon once it is idle?")
	accepted.typeKeys("y\r")
	accepted.expect("has restarted as version " + newest.version)
	accepted.exits(0)
	harness.Equal(t, "the version", u.status().Version, newest.version)
}

func TestRestartingNowInterruptsAndAHeldPromptIsNoWork(t *testing.T) {
	u := newUser(t)
	id := u.detach("run touch never.txt")
	u.awaitRequests(1)
	u.ok("send", id, "say later")
	for _, args := range [][]string{{"restart", "--now"}, {"restart"}} {
		_, said := u.start(args...).exits(0)
		wantContains(t, said, "has restarted")
	}
	wantContains(t, strings.Join(u.turnStatuses(), " "), "interrupted", "queued")
}

func TestOnlyTheOwnerNamesAProgramAndOnlyOneThatRuns(t *testing.T) {
	hub, guest := newHub(t)
	hub.program("other", "echo other 9.0.0")
	for program, refusal := range map[string]string{"switchboard": "absolute", hub.bin + "/missing": "does not run", hub.bin + "/other": "not Switchboard"} {
		wantContains(t, hub.fails(2, "call", "hub/restart", fmt.Sprintf(`{"program": %q}`, program)), refusal)
	}
	guest.ok("connect", hub.invite("admin"))
	wantContains(t, guest.fails(1, "--hub", "hub", "call", "hub/checkRestart", fmt.Sprintf(`{"program": %q}`, harness.Program())), "only the owner")

	before := hub.status().StartedAt
	guest.ok("--hub", "hub", "restart")
	eventually(t, func() bool {
		log, _ := os.ReadFile(hub.Home.LogFile())
		return strings.Count(string(log), "msg=ready") == 2
	}, func() string { return "the hub did not restart" })
	harness.Equal(t, "whether it is a new daemon", hub.status().StartedAt.After(before), true)
}
