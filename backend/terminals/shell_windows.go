package terminals

import (
	"os/exec"

	"github.com/charmbracelet/x/xpty"
)

func shellCommand() *exec.Cmd { return exec.Command("powershell.exe", "-NoLogo") }

func startOn(shell xpty.Pty, cmd *exec.Cmd) error { return shell.Start(cmd) }

// isBusy cannot tell, and so takes the careful answer.
func isBusy(xpty.Pty, int) bool { return true }
