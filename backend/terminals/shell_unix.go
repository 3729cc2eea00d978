//go:build unix

package terminals

import (
	"cmp"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/charmbracelet/x/xpty"
	"golang.org/x/sys/unix"
)

func shellCommand() *exec.Cmd { return exec.Command(cmp.Or(os.Getenv("SHELL"), "/bin/sh")) }

func startOn(shell xpty.Pty, cmd *exec.Cmd) error {
	return handOver(shell, cmd, cmd.Start)
}

// handOver makes the terminal the command's own, so that closing it hangs the command up, in a crash too.
func handOver(shell xpty.Pty, cmd *exec.Cmd, begin func() error) error {
	pair := shell.(*xpty.UnixPty)
	// A blocking read would keep the terminal open past Close.
	if err := pair.Control(func(fd uintptr) { _ = syscall.SetNonblock(int(fd), true) }); err != nil {
		return err
	}
	for _, needed := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		// Under nohup the command would ignore it too. One that is caught and dropped is not handed down.
		if signal.Ignored(needed) {
			signal.Notify(make(chan os.Signal, 1), needed)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	defer pair.Slave().Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = pair.Slave(), pair.Slave(), pair.Slave()
	return begin()
}

func isBusy(shell xpty.Pty, pid int) (busy bool) {
	_ = shell.(*xpty.UnixPty).Control(func(fd uintptr) {
		foreground, err := unix.IoctlGetInt(int(fd), unix.TIOCGPGRP)
		busy = err == nil && foreground > 0 && foreground != pid
	})
	return busy
}
