//go:build unix

package proc

import (
	"os"
	"os/exec"
)

// tether becomes the program. Beside it waits a shell that ends their group once the input is closed.
const tether = `exec 3<&0; (read -r _ <&3; kill 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-`

// StartTethered is StartHelper for a program that must end as soon as this one does, even by a crash. It gets no input.
func StartTethered(cmd *exec.Cmd) (*Process, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.Args = append([]string{"sh", "-c", tether, "sh", cmd.Path}, cmd.Args[1:]...)
	cmd.Path = "/bin/sh"
	cmd.Stdin = theirs
	hold := func(*exec.Cmd) (release func(), _ error) { return func() { ours.Close() }, nil }
	return StartHelper(cmd, Enclosed(NoLedger{}, hold))
}
