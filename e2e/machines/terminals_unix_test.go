//go:build unix

package machines

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

var size = params{"columns": 100, "rows": 20}

// shell is a terminal as one client sees it.
type shell struct {
	t      *testing.T
	stream net.Conn
	unread string
}

func openTerminal(s *harness.Session) params {
	return s.With(params{"terminalId": harness.Get[protocol.Terminal](s.Operator, "terminal/open", s.With(size)).ID})
}

func terminalsOf(s *harness.Session) []protocol.Terminal {
	return harness.Get[protocol.TerminalsResult](s.Operator, "terminal/list", s.With()).Terminals
}

func redeem(t *testing.T, o *harness.Operator, offered protocol.StreamResult) *shell {
	stream, err := o.Stream(t.Context(), offered)
	must(t, err)
	t.Cleanup(func() { _ = stream.Close() })
	return &shell{t: t, stream: stream}
}

func attach(t *testing.T, o *harness.Operator, terminal params) *shell {
	return redeem(t, o, harness.Get[protocol.StreamResult](o, "terminal/attach", terminal))
}

func (s *shell) send(keys string) {
	s.t.Helper()
	_, err := io.WriteString(s.stream, keys)
	must(s.t, err)
}

// expect reads past some text, and returns what came before it.
func (s *shell) expect(text string) string {
	s.t.Helper()
	must(s.t, s.stream.SetReadDeadline(time.Now().Add(harness.Patience)))
	buffer := make([]byte, 64<<10)
	for !strings.Contains(s.unread, text) {
		length, err := s.stream.Read(buffer)
		if err != nil {
			s.t.Fatalf("no %q after %q: %v", text, s.unread[max(0, len(s.unread)-500):], err)
		}
		s.unread += string(buffer[:length])
	}
	before, after, _ := strings.Cut(s.unread, text)
	s.unread = after
	return before
}

// value has the shell print a word.
func (s *shell) value(word string) string {
	s.t.Helper()
	s.send(`printf '%s%s%s\n' '<'= "` + word + `" ='>'` + "\n")
	s.expect("<=")
	return s.expect("=>")
}

// ends returns what was still to be read.
func (s *shell) ends() string {
	s.t.Helper()
	must(s.t, s.stream.SetReadDeadline(time.Now().Add(harness.Patience)))
	rest, err := io.ReadAll(s.stream)
	if os.IsTimeout(err) {
		s.t.Fatal("the stream goes on")
	}
	return string(rest)
}

func awaitGone(t *testing.T, pid string) {
	t.Helper()
	number, err := strconv.Atoi(pid)
	must(t, err)
	harness.Eventually(t, "the shell to end", func() bool {
		state, _ := os.ReadFile("/proc/" + pid + "/stat")
		return syscall.Kill(number, 0) != nil || strings.Contains(string(state), ") Z ")
	})
}

func TestATerminalOnAJoinedMachineOutlivesItsClientAndTheLink(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	s := h.createOn(box)
	chosen := params{"terminalId": uuid.NewString()}
	s.Do("terminal/open", size, chosen)
	s.Do("terminal/open", size, chosen)
	equal(t, "the terminals after a repeated call", len(terminalsOf(s)), 1)
	terminal := s.With(chosen)

	first := attach(t, h.Operator, terminal)
	equal(t, "its folder", first.value("$PWD"), box.Machine.Workspace)
	equal(t, "an agent's marker", first.value("$SWITCHBOARD_AGENT_MARKER"), "")
	first.send("kept=secret-$((6*7)); i=0; while [ $i -lt 60 ]; do echo row-$i; i=$((i+1)); done; echo $kept\n")
	first.expect("secret-42")
	s.Do("terminal/resize", chosen, params{"columns": 77, "rows": 11})
	equal(t, "its size", first.value("$(/bin/stty size)"), "11 77")

	box.proxy.Cut()
	first.ends()
	harness.Eventually(t, "the link to be back", func() bool { return h.Try("terminal/list", s.With(), nil) == nil })
	desk, _ := h.device(sessions.Operator, "desk")
	second, third := attach(t, desk, terminal), attach(t, box.Operator, terminal)
	second.expect("row-0\r\n")
	second.expect("11 77=>")
	equal(t, "what the shell remembers", second.value("$kept!"), "secret-42!")
	third.expect("<=secret-42!")
	second.send("echo last-$kept; exit\n")
	contains(t, third.ends(), "last-secret-42")
	equal(t, "what is left", len(terminalsOf(s)), 0)

	h.level(box, s)
	var done []string
	for _, event := range s.Log() {
		if event.Type == sessions.InteractionResolved {
			done = append(done, event.Payload.Interaction.Title)
		}
	}
	equal(t, "the audit", done, []string{"Open terminal 1", "Close terminal 1"})
	contains(t, string(harness.Get[jsonText](h.Operator, "audit/list", nil)), "Open terminal 1", "by hand, from", "its shell ended")
	equal(t, "whether its bytes are in the log", strings.Contains(string(harness.Get[jsonText](h.Operator, "session/events", s.With())), "secret"), false)
	equal(t, "what needs a person", []any{len(s.Pending(0)), len(s.Transcript().Entries)}, []any{0, 0})
}

type jsonText string

func (j *jsonText) UnmarshalJSON(data []byte) error {
	*j = jsonText(data)
	return nil
}

func TestAFloodInATerminalHoldsUpNothingAndIsSkipped(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	s := h.createOn(box)
	terminal := openTerminal(s)
	stalled := attach(t, h.Operator, terminal)
	// More than every window on the way and the viewer's allowance together.
	stalled.send(`x=$(printf '%090d' 0); i=0; while [ $i -lt 30000 ]; do echo $x; i=$((i+1)); done; : > flooded; /bin/sleep 600` + "\n")
	turn := s.Send("run touch approved").TurnID
	s.Answer("approve")
	s.Finish(turn, sessions.Completed)
	harness.Eventually(t, "the flood to end, with nobody reading", func() bool {
		_, err := os.Stat(filepath.Join(box.Machine.Workspace, "flooded"))
		return err == nil && terminalsOf(s)[0].Busy
	})
	stalled.send("\x03")
	harness.Eventually(t, "Ctrl C to work", func() bool { return !terminalsOf(s)[0].Busy })
	if before := len(stalled.expect("\x1bc")); before > 1<<20 {
		t.Errorf("%d bytes were kept for a reader that had stopped", before)
	}
	equal(t, "the shell after that", stalled.value("$i"), "30000")
}

func TestAViewerThatLeavesInAFloodIsLetGo(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	stalled := attach(t, h.Operator, openTerminal(h.createOn(box)))
	made := func(name string) func() bool {
		return func() bool {
			_, err := os.Stat(filepath.Join(box.Machine.Workspace, name))
			return err == nil
		}
	}
	flood := `x=$(printf '%090d' 0); i=0; while [ $i -lt 12000 ]; do echo $x; i=$((i+1)); done; : > flooded; `
	// The daemon says where the cursor is only while it has no viewer.
	ask := `/bin/stty -icanon min 0 time 1; until [ -n "$(printf '\033[6n' >&2; /bin/cat)" ]; do :; done; : > answered`
	stalled.send(flood + ask + "\n")
	harness.Eventually(t, "the flood to end, with nobody reading", made("flooded"))
	must(t, stalled.stream.Close())
	harness.Eventually(t, "the daemon to answer in the viewer's place", made("answered"))
}

func TestAPasteLargerThanEveryWindowArrivesWhole(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	pasting := attach(t, h.Operator, openTerminal(h.createOn(box)))
	pasting.send("/bin/stty -echo; echo ready-$?; /bin/cat > pasted; echo done-$?\n")
	pasting.expect("ready-0")
	text := strings.Repeat("a line of the text that is pasted, é\n", 40_000)
	pasting.send(text + "\x04")
	pasting.expect("done-0")
	got, err := os.ReadFile(filepath.Join(box.Machine.Workspace, "pasted"))
	must(t, err)
	equal(t, "whether it is whole", string(got) == text, true)
}

func TestATicketWorksOnceAndARevokedDeviceLosesItsStreams(t *testing.T) {
	h := startHub(t, false)
	for _, s := range []*harness.Session{h.Create("scripted"), h.createOn(h.admit("box"))} {
		terminal := openTerminal(s)
		desk, _ := h.device(sessions.Operator, "desk-"+s.ID[30:])
		offered := harness.Get[protocol.StreamResult](desk, "terminal/attach", terminal)
		equal(t, "what a viewer gets", redeem(t, viewerOf(h, s), offered).ends(), "")
		// A machine's streams are for blobs alone.
		contains(t, redeem(t, h.impostor("m"+s.ID[30:]).Operator, offered).ends(), "400 Bad Request")
		attached := redeem(t, desk, offered)
		equal(t, "the first use", attached.value("1"), "1")
		equal(t, "the second use", redeem(t, desk, offered).ends(), "")
		equal(t, "a guess", redeem(t, desk, protocol.StreamResult{Ticket: offered.Ticket + "A"}).ends(), "")
		must(t, h.Try("device/revoke", params{"deviceId": desk.Hello().DeviceID}, nil))
		attached.ends()
		equal(t, "the terminals that are left", len(terminalsOf(s)), 1)
	}
}

func TestTheTerminalsThatARevokedDeviceOpenedAreClosed(t *testing.T) {
	h := startHub(t, false)
	for _, s := range []*harness.Session{h.Create("scripted"), h.createOn(h.admit("box"))} {
		own := attach(t, s.Operator, openTerminal(s))
		desk, _ := h.device(sessions.Operator, "desk-"+s.ID[30:])
		pid := attach(t, desk, openTerminal(&harness.Session{Operator: desk, ID: s.ID})).value("$$")
		must(t, h.Try("device/revoke", params{"deviceId": desk.Hello().DeviceID}, nil))
		awaitGone(t, pid)
		harness.Eventually(t, "one terminal to be left", func() bool { return len(terminalsOf(s)) == 1 })
		equal(t, "the owner's terminal", own.value("1"), "1")
	}
}

func viewerOf(h *node, s *harness.Session) *harness.Operator {
	viewer, _ := h.device(sessions.Viewer, "viewer-"+s.ID[30:])
	return viewer
}

func TestAMachineAndAProfileCanRefuseTerminals(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box", params{"noTerminals": true})
	box.reload(someProfiles)
	s := h.createOn(box)
	own := openTerminal(box.at(s))
	wantRefusal := func() {
		t.Helper()
		refused(t, h.Try("terminal/open", s.With(size), nil), fault.Forbidden, "switchboard terminals allow")
		refused(t, h.Try("terminal/attach", own, nil), fault.Forbidden)
		equal(t, "whether terminals are offered", h.access().Terminals, false)
		refused(t, h.Try("terminal/close", own, nil), fault.Forbidden)
	}
	set := func(allowed bool) {
		t.Helper()
		must(t, box.Try("link/setTerminals", params{"allowed": allowed}, nil))
		harness.Eventually(t, "the link to be back", func() bool {
			err := h.Try("terminal/list", s.With(), nil)
			return allowed && err == nil || !allowed && fault.KindOf(err) == fault.Forbidden
		})
	}
	wantRefusal()
	set(true)
	attached := attach(t, h.Operator, own)
	equal(t, "once it is allowed", attached.value("1"), "1")
	for _, profile := range []string{"planner", "reader"} {
		equal(t, "terminals under "+profile, h.access(profile).Terminals, false)
	}
	planner := h.createOn(box, params{"profile": "planner"})
	refused(t, h.Try("terminal/open", planner.With(size), nil), fault.Forbidden, "planner")
	refused(t, h.Try("terminal/attach", h.createOn(box).With(params{"terminalId": own["terminalId"]}), nil), fault.NotFound)
	refused(t, h.Try("terminal/open", s.With(params{"columns": 501, "rows": 20}), nil), fault.Invalid, "500")
	set(false)
	attached.ends()
	wantRefusal()
}

func TestAShellEndsWithItsTerminalItsSessionOrACrash(t *testing.T) {
	h := startHub(t, true)
	for _, end := range []func(*harness.Session, params){
		func(s *harness.Session, terminal params) { s.Do("terminal/close", terminal) },
		func(s *harness.Session, _ params) { s.Do("session/delete") },
		func(*harness.Session, params) { h.Kill() },
	} {
		s := h.Create("scripted")
		terminal := openTerminal(s)
		attached := attach(t, h.Operator, terminal)
		pid := attached.value("$$")
		attached.send("/bin/sh -c 'echo job\"=\"$$=; exec /bin/sleep 600'\n")
		attached.expect("job=")
		job := attached.expect("=")
		waitsFor := harness.Get[protocol.RestartState](h.Operator, "hub/checkRestart", nil).Background
		equal(t, "whether a restart waits", slices.Contains(waitsFor, "a command in terminal 1 of "+h.Machine.Workspace), true)
		end(s, terminal)
		awaitGone(t, pid)
		awaitGone(t, job)
	}
}

func TestAWorktreeIsNotRemovedUnderACommandInItsTerminal(t *testing.T) {
	h := startHub(t, false)
	h.InitRepository()
	s := h.Create("scripted", params{"worktree": true})
	terminal, folder := openTerminal(s), s.Info().Workspace
	attached := attach(t, h.Operator, terminal)
	equal(t, "its folder", attached.value("$PWD"), folder)
	attached.send("/bin/sleep 600\n")
	harness.Eventually(t, "the command to run", func() bool { return terminalsOf(s)[0].Busy })
	refused(t, h.Try("worktree/remove", params{"path": folder}, nil), fault.Busy, "terminal 1")
	s.Do("terminal/close", terminal)
	must(t, h.Try("worktree/remove", params{"path": folder}, nil))
	refused(t, h.Try("terminal/open", s.With(size), nil), fault.Invalid, "folder cannot be used")
}
