//go:build unix

package cli

import (
	"strings"
	"testing"
)

func TestATerminalIsLeftRunningAndComesBack(t *testing.T) {
	u := newUser(t)
	u.ok("run", "say Hello.")
	id := u.sessions()[0].ID

	first := u.onTerminal("terminal", id)
	first.expect("Ctrl-] leaves")
	first.expect("\x1b[")
	first.typeKeys("kept=$((6*7)); printf '\\033]52;c;aGk=\\007is-%s\\n' $kept; /bin/stty size\r")
	first.expect("is-42")
	first.expect("40 120")
	first.typeKeys("\x1d")
	first.exits(0)
	if strings.Contains(first.stderr.String(), "\x1b]52") {
		t.Error("the clipboard was written")
	}
	wantContains(t, u.ok("terminal", id, "--list"), "1", "at its prompt")

	second := u.onTerminal("terminal", id)
	second.expect("is-42")
	second.typeKeys("echo still-$kept; exit\r")
	second.expect("still-42")
	second.exits(0)

	third := u.onTerminal("terminal", id, "--new")
	third.expect("\x1b[")
	u.ok("terminal", id, "1", "--close")
	third.exits(0)
}
