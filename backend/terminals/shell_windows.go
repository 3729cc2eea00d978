package terminals

import (
	"errors"
	"os/exec"

	"github.com/charmbracelet/x/xpty"
)

func shellCommand() *exec.Cmd { return exec.Command("powershell.exe", "-NoLogo") }

func startOn(shell xpty.Pty, cmd *exec.Cmd) error { return shell.Start(cmd) }

func handOver(xpty.Pty, *exec.Cmd, func() error) error {
	return errors.New("run commands are not supported on Windows")
}

// isBusy cannot tell, and so takes the careful answer.
func isBusy(xpty.Pty, int) bool { return true }
