//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"switchboard/sessions"
)

func TestSettingsAreGivenAndChanged(t *testing.T) {
	u := newUser(t)
	folder := filepath.Join(u.Workspace, "sub")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	u.ok("run", "--workspace", "sub", "--name", "First name", "--mode", "on_request", "usage")
	session := u.sessions()[0]
	if session.Workspace != folder || session.Name != "First name" || session.Mode != sessions.ModeAsk {
		t.Errorf("the session is %+v", session)
	}

	agent := u.state(session.ID).Agent
	model, effort := agent.Models[len(agent.Models)-1].ID, agent.Efforts[len(agent.Efforts)-1].ID
	u.ok("set", short(session.ID), "--name", "Second name", "--mode", "auto", "--model", model, "--effort", effort)
	wantContains(t, u.ok("send", "--wait", short(session.ID), "settings"), model, effort)
	wantContains(t, u.ok("show", short(session.ID)), "Second name", "auto", model, "tokens")
	wantContains(t, u.ok("run", "--model", model, "--effort", effort, "settings"), model, effort)

	u.ok("close", short(session.ID))
	wantContains(t, u.ok("ls", "--status", "closed"), short(session.ID), "Second name")
	wantContains(t, u.ok("send", "--wait", short(session.ID), "say", "open", "again"), "open again")
}

func TestQueueingCancelingAndReleasing(t *testing.T) {
	u := newUser(t)
	id := u.detach("wait")
	doomed := strings.Fields(u.ok("send", id, "say never"))
	if doomed[0] != "queued" {
		t.Fatalf("send printed %q", doomed)
	}
	wantContains(t, u.ok("cancel", id, short(doomed[1])), "canceled")
	wantContains(t, u.fails(1, "send", "--if-running", doomed[1], id, "say stale"), "nothing was sent")

	followUp := u.start("send", "--follow-up", "--wait", id, "say afterwards")
	followUp.expect("Queued")
	u.ok("cancel", id)
	followUp.expect("held")
	wantContains(t, u.ok("show", id), "held turn", "say afterwards")
	wantContains(t, u.ok("ls"), "has a held prompt")
	wantContains(t, u.ok("release", id), "released 1")
	if stdout, _ := followUp.exits(0); stdout != "afterwards\n" {
		t.Errorf("stdout is %q", stdout)
	}
}

func TestASteerFollowsTheTurnThatTookIt(t *testing.T) {
	u := newUser(t)
	run := u.start("run", "todo\nwait\nsay the end")
	run.expect("  [")
	wantContains(t, u.ok("send", "--steer", "--wait", u.sessions()[0].ID, "say turn left"), "turn left", "the end")
	stdout, _ := run.exits(0)
	wantContains(t, stdout, "turn left")
}

func TestDecidingAllTouchesOneSession(t *testing.T) {
	u := newUser(t)
	first, second := u.detach("parallel 3"), u.detach("parallel 2")
	u.awaitRequests(5)
	wantContains(t, u.ok("approve", "--all", short(first)), "approved 3")
	u.awaitRequests(2)
	wantContains(t, u.ok("reject", "--all", short(second)), "rejected 2")
	u.awaitRequests(0)
}

func TestApprovingAPlanPicksTheNextMode(t *testing.T) {
	u := newUser(t)
	id := u.detach("--mode", "plan", "plan Do it")
	u.ok("approve", "--mode", "yolo", u.awaitRequests(1)[0].ID)
	if mode := u.state(id).Session.Mode; mode != sessions.ModeYolo {
		t.Errorf("the mode is %s", mode)
	}
}

func TestAnsweringSeveralQuestionsFromAScript(t *testing.T) {
	u := newUser(t)
	id := u.detach("form")
	request := u.awaitRequests(1)[0]
	wantContains(t, u.fails(2, "approve", request.ID), "switchboard answer")
	wantContains(t, u.fails(2, "answer", request.ID), "no terminal")
	wantContains(t, u.fails(2, "answer", request.ID, "whichever"), "QUESTION=ANSWER")

	args, want := []string{"answer", request.ID}, map[string][]string{}
	for _, q := range request.Questions {
		typed := "7"
		switch {
		case q.Multiple:
			typed, want[q.ID] = "1, "+q.Options[1].Label, []string{q.Options[0].Label, q.Options[1].Label}
		case len(q.Options) > 0:
			typed, want[q.ID] = "2", []string{q.Options[1].Label}
		default:
			want[q.ID] = []string{typed}
		}
		args = append(args, q.ID+"="+typed)
	}
	wantContains(t, u.ok(args...), "answered by")
	if got := u.lastDecision(id).Resolution.Answers; !reflect.DeepEqual(got, want) {
		t.Errorf("the answers are %q, want %q", got, want)
	}
}

func TestIDsAreShortenedAndCompleted(t *testing.T) {
	u := newUser(t)
	ids := []string{"0190aaaa-0000-7000-8000-00000000cafe", "0190aaaa-0000-7000-8000-00000000f00d"}
	for _, id := range ids {
		u.ok("call", "session/create", fmt.Sprintf(`{"agent": "scripted", "workspace": %q, "sessionId": %q}`, u.Workspace, id))
	}
	wantContains(t, u.ok("show", "CAF"), ids[0])
	wantContains(t, u.fails(2, "close", "aaaa"), ids...)
	wantContains(t, u.fails(1, "close", "beef"), "no session")
	wantContains(t, u.fails(1, "close", ""), "no session")
	wantContains(t, u.ok("__complete", "attach", ""), "0000cafe", "0000f00d")
	wantContains(t, u.ok("completion", "bash"), "__start_switchboard")
}

func TestBadInputGetsAClearErrorAndMakesNoSession(t *testing.T) {
	u := newUser(t)
	u.write(filepath.Join(u.Workspace, "notes.png"), "only text")
	for _, c := range []struct {
		code int
		want string
		args []string
	}{
		{2, "unknown command", []string{"frobnicate"}},
		{2, "unknown flag", []string{"ls", "--frobnicate"}},
		{2, "unknown command", []string{"agents", "frobnicate"}},
		{2, "arg", []string{"run"}},
		{2, "empty", []string{"run", " "}},
		{2, "no mode", []string{"run", "--mode", "wild", "hello"}},
		{2, "nowhere", []string{"run", "--workspace", "nowhere", "hello"}},
		{2, "soon", []string{"run", "--approval-timeout", "soon", "hello"}},
		{2, "missing.png", []string{"run", "--image", "missing.png", "hello"}},
		{2, "notes.png", []string{"run", "--image", "notes.png", "hello"}},
		{2, "nobody", []string{"run", "--agent", "nobody", "hello"}},
		{2, "steer", []string{"send", "--steer", "--follow-up", "abc", "hello"}},
		{2, "name", []string{"set", "abc"}},
		{2, "not JSON", []string{"call", "session/list", "{"}},
		{2, "invalid: ", []string{"call", "session/list", `{"limit": "many"}`}},
		{1, "no/such", []string{"call", "no/such"}},
		{1, "no pending request", []string{"approve", "abcdef"}},
	} {
		wantContains(t, u.fails(c.code, c.args...), c.want)
	}
	if list := u.sessions(); len(list) > 0 {
		t.Errorf("these were made: %+v", list)
	}
}
