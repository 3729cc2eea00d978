//go:build unix

package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions/protocol"
)

func TestATerminalIsLeftRunningAndComesBack(t *testing.T) {
	u := newUser(t)
	daemon := u.serve()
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
	var listed protocol.TerminalsResult
	harness.Must(t, json.Unmarshal([]byte(u.ok("call", "terminal/list", fmt.Sprintf(`{"sessionId": %q}`, id))), &listed))
	u.ok("call", "terminal/resize", fmt.Sprintf(`{"sessionId": %q, "terminalId": %q, "columns": 48, "rows": 8}`, id, listed.Terminals[0].ID))
	second.typeKeys("until [ \"$(/bin/stty size)\" = '40 120' ]; do /bin/sleep 0.1; done; echo still-$kept; exit\r")
	second.expect("still-42")
	second.expect("The terminal has ended.")
	second.exits(0)

	third := u.onTerminal("terminal", id, "--new")
	third.expect("\x1b[")
	u.ok("terminal", id, "1", "--close")
	third.exits(0)

	fourth := u.onTerminal("terminal", id, "--new")
	fourth.expect("\x1b[")
	daemon.signal(os.Kill)
	fourth.expect("The terminal is out of reach. Waiting for it; Ctrl-] gives up.\r\n")
	u.serve()
	fourth.expect("the terminal ended while it was out of reach")
	fourth.exits(1)
}

func TestATerminalThatARestartEndsIsClosedInTheAudit(t *testing.T) {
	u := newUser(t)
	u.ok("run", "say Hello.")
	shell := u.onTerminal("terminal", u.sessions()[0].ID)
	shell.expect("\x1b[")
	shell.typeKeys("echo ready-$?\r")
	shell.expect("ready-0")
	shell.typeKeys("\x1d")
	shell.exits(0)
	u.ok("restart")
	wantContains(t, u.ok("audit"), "Close terminal 1")
}

func TestAnAgentOnAJoinedMachineIsLoggedInFromTheHub(t *testing.T) {
	hub, server := newHub(t)
	installed := filepath.Join(".switchboard", "agents", "qwen", "node_modules")
	server.Put(filepath.Join(installed, "@qwen-code", "qwen-code", "package.json"), `{"version": "1.2.3"}`)
	program := filepath.Join(installed, ".bin", "qwen")
	server.Put(program, "#!/bin/sh\necho 'Paste the code:'; read code; echo \"$code $SSH_CONNECTION\" > "+server.Workspace+"/code\n")
	harness.Must(t, os.Chmod(filepath.Join(server.UserHome, program), 0o700))
	server.ok("join", hub.invite("machine"), "--name", "server")

	login := hub.onTerminal("agents", "login", "qwen", "--machine", "server")
	login.expect("Paste the code:")
	login.typeKeys("1234\r")
	login.exits(0)
	harness.Equal(t, "what the login was given", server.read("code"), "1234 switchboard\n")
	hub.onTerminal("agents", "login", "nobody", "--machine", "server").expect("nobody")

	wantContains(t, server.ok("terminals", "refuse"), "hub has no terminals here")
	hub.await("switchboard terminals allow", "agents", "login", "qwen", "--machine", "server")
}
