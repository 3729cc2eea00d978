//go:build unix

package terminals

import (
	"log/slog"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"

	"switchboard/sessions/protocol"
)

func TestAShellCanBeHungUpOnThoughTheDaemonIsUnderNohup(t *testing.T) {
	signal.Ignore(syscall.SIGHUP)
	cmd := exec.Command("/bin/sh", "-c", "kill -HUP $$")
	started, err := start(cmd, protocol.TerminalSize{Columns: 80, Rows: 24}, slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	started.run(func() {})
	if got := cmd.ProcessState.String(); got != "signal: hangup" {
		t.Errorf("it ended with %q", got)
	}
}
