package launch

import (
	"os"
	"os/exec"

	"switchboard/internal/proc"
)

// become starts a process to take the place of this one, which is to exit: Windows cannot replace one.
func become(program string, args, environment []string) error {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = environment, os.Stdout, os.Stderr
	proc.Detach(cmd)
	return cmd.Start()
}

// writeTo makes file the stdout and stderr that become passes on.
func writeTo(file *os.File) error {
	os.Stdout, os.Stderr = file, file
	return nil
}
