//go:build unix

package launch

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// become returns only if it fails. The pid stays, so whatever supervises this process notices nothing.
func become(program string, args, environment []string) error {
	return syscall.Exec(program, append([]string{program}, args...), environment)
}

// writeTo makes file this process's stdout and stderr.
func writeTo(file *os.File) error {
	if err := unix.Dup2(int(file.Fd()), unix.Stdout); err != nil {
		return err
	}
	return unix.Dup2(int(file.Fd()), unix.Stderr)
}
