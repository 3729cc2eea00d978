//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func TestRunPrintsOnlyTheAnswerOnStdout(t *testing.T) {
	u := newUser(t)
	stdout, stderr := u.start("run", "--mode", "yolo", "think quietly\nrun echo from-the-tool\nstream 2000").exits(0)
	var want strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&want, "w%d ", i)
	}
	if !strings.HasSuffix(strings.TrimSpace(stdout), strings.TrimSpace(want.String())) || strings.Count(stdout, "w0 ") != 1 {
		t.Errorf("stdout does not end with exactly the streamed text:\n%s", stdout)
	}
	if strings.Contains(stdout, "quietly") || strings.Contains(stderr, "Waiting for") {
		t.Errorf("reasoning, or a request that the mode decided, was shown:\n%s%s", stdout, stderr)
	}
	wantContains(t, stderr, "• echo from-the-tool", "    from-the-tool", "approved by mode yolo")
}

func TestRunTakesItsPromptFromStdinAndSendsAnImage(t *testing.T) {
	u := newUser(t)
	cmd := u.Command("run", "--image", u.image("shot.png", 40, 30), "-")
	cmd.Stdin = strings.NewReader("say from a pipe")
	stdout, _ := start(t, cmd, false).exits(0)
	wantContains(t, stdout, "from a pipe", "image/png 40x30")
}

func TestRunFailsWhenTheAgentCrashes(t *testing.T) {
	wantContains(t, newUser(t).fails(1, "run", "crash"), "the turn failed")
}

func TestRunWithoutATerminalWaitsForAnotherClient(t *testing.T) {
	u := newUser(t)
	run := u.start("run", "write made.txt hello")
	id := short(u.awaitRequests(1)[0].ID)
	run.expect("Waiting for approval " + id)
	u.wantFile("made.txt", false)
	wantContains(t, u.ok("inbox"), id, "approval")
	wantContains(t, u.ok("show", id), "│ +hello", u.Workspace)

	u.ok("approve", id)
	run.exits(0)
	u.wantFile("made.txt", true)
	wantContains(t, u.fails(1, "reject", id), "already approved by")
}

func TestAnUnansweredRequestExpires(t *testing.T) {
	u := newUser(t)
	_, stderr := u.start("run", "--approval-timeout", "1s", "run touch late.txt").exits(0)
	wantContains(t, stderr, "expired")
	u.wantFile("late.txt", false)
}

func TestASignalCancelsTheTurn(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			u := newUser(t)
			run := u.start("run", "todo\nwait")
			run.expect("  [")
			run.signal(signal)
			_, stderr := run.exits(1)
			wantContains(t, stderr, "the turn was canceled")
			if status := u.sessions()[0].Status; status != sessions.Idle {
				t.Errorf("the session is %s", status)
			}
		})
	}
}

func TestRunOutlivesTheDaemonAndReportsTheInterruption(t *testing.T) {
	u := newUser(t)
	first := u.serve()
	run := u.start("run", "say before the crash\nrun touch never.txt")
	run.expect("Waiting for approval")
	first.signal(syscall.SIGKILL)
	run.expect("The daemon has stopped")

	u.serve()
	stdout, stderr := run.exits(1)
	if stdout != "before the crash\n" {
		t.Errorf("stdout is %q", stdout)
	}
	wantContains(t, stderr, "withdrawn", "the turn was interrupted")
}

func TestNothingUntrustedReachesTheTerminalRaw(t *testing.T) {
	const nasty = "a\x1b]0;title\a\x1b[2J\u009b1m\u202eb\u200b"
	u := newUser(t)
	run := u.start("run", "-v", "--name", nasty, "think "+nasty+"\nsay "+nasty+"\nrun echo '"+nasty+"'")
	request := u.awaitRequests(1)[0]
	run.expect("Waiting for")
	shown := map[string]string{}
	for _, args := range [][]string{
		{"ls"}, {"ls", "--json"}, {"inbox"}, {"inbox", "--json"}, {"show", request.ID}, {"show", request.SessionID},
		{"attach", "--no-follow", request.SessionID}, {"call", "turn/list"}, {"__complete", "approve", ""},
		{"reject", request.ID, "-m", nasty},
	} {
		stdout, stderr := u.start(args...).exits(0)
		shown[strings.Join(args[:min(len(args), 2)], " ")] = stdout + stderr
	}
	stdout, stderr := run.exits(0)
	shown["run"] = stdout + stderr
	shown["an error"] = u.fails(2, "run", "--workspace", nasty, "hello")
	for command, text := range shown {
		if strings.ContainsAny(text, "\x1b\a\u009b\u202e\u200b") {
			t.Errorf("%s printed a raw control: %q", command, text)
		}
	}
	wantContains(t, shown["show "+request.ID], `$ echo 'a\x1b]0;title\x07\x1b[2J\u009b1m\u202eb\u200b'`)
}

func TestRunAttachesAnyFileAndRefusesALargeOneBeforeItMakesASession(t *testing.T) {
	u := newUser(t)
	notes := filepath.Join(u.UserHome, "notes.json")
	harness.Must(t, os.WriteFile(notes, []byte("{}"), 0o600))
	harness.Contains(t, u.ok("run", "--attach", notes, "snap"), "notes.json (2 bytes)")
	_, history := u.start("attach", u.sessions()[0].ID, "--no-follow").exits(0)
	harness.Contains(t, history, "[file notes.json]", "[image image/png]")

	harness.Must(t, os.Truncate(notes, sessions.FileLimit+1))
	harness.Contains(t, u.fails(1, "run", "--attach", notes, "look"), "notes.json", "50 MiB")
	harness.Contains(t, u.fails(2, "run", "--attach", u.UserHome, "look"), "folder")
	harness.Equal(t, "the sessions", len(u.sessions()), 1)
}
