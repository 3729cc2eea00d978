package render

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"switchboard/app/cli/connection"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestACardShowsEveryArgumentOnce(t *testing.T) {
	for want, tool := range map[string]sessions.Tool{
		"│ $ make\n│ └ a forged line\n│ sandbox: false\n": {
			Command: "make\n└ a forged line",
			Input:   json.RawMessage(`{"command": "make\n└ a forged line", "sandbox": false}`),
		},
		"│ /w/a\n│ -old\n│ +new\n│ replaceAll: true\n": {
			Paths: []string{"/w/a"}, Diff: "-old\n+new\n",
			Input: json.RawMessage(`{"path": "/w/a", "from": "old", "to": "new", "replaceAll": true}`),
		},
		"│ send_mail\n│ cc: [\"bo\"]\n│ to: al\n": {
			Name:  "send_mail",
			Input: json.RawMessage(`{"to": "al", "cc": ["bo"]}`),
		},
		"│ odd\n│ [1, 2]\n": {Name: "odd", Input: json.RawMessage(`[1, 2]`)},
	} {
		got := Card(
			sessions.Interaction{ID: "0000-12345678", Kind: sessions.ApprovalKind, Title: "Do it", Tool: &tool},
			sessions.Session{Agent: "claude", Machine: "box", Workspace: "/w"},
			connection.Fleet{Machines: []protocol.Machine{{Name: "box", Online: true}}})
		want = "┌ approval 12345678: Do it\n" + want + "└ claude on box in /w\n"
		if got != want {
			t.Errorf("got:\n%swant:\n%s", got, want)
		}
	}
}

func TestACardMarksAnOfflineMachineAndGivesItsDeadlineByOurClock(t *testing.T) {
	// The machine is an hour ahead of the hub, which is ten minutes behind us.
	machines := connection.Fleet{
		Machines: []protocol.Machine{{ID: "m", Name: "box", ClockOffsetMs: -time.Hour.Milliseconds()}},
		Skew:     10 * time.Minute,
	}
	deadline := time.Date(2030, 1, 15, 13, 0, 0, 0, time.Local)
	for wait, shown := range map[time.Duration]string{time.Hour: "12:10:00", 48 * time.Hour: "2030-01-15 12:10:00"} {
		got := Card(
			sessions.Interaction{Kind: sessions.PlanKind, CreatedAt: deadline.Add(-wait), ExpiresAt: deadline},
			sessions.Session{Agent: "claude", MachineID: "m", Workspace: "/w"}, machines)
		if want := "└ claude on box (offline) in /w, expires at " + shown + "\n"; !strings.HasSuffix(got, want) {
			t.Errorf("got:\n%swant it to end in:\n%s", got, want)
		}
	}
}
