package sandbox

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"switchboard/internal/fault"
)

const (
	sandboxExec = "/usr/bin/sandbox-exec"
	// gateFile lies in a folder on the PATH, which is the one variable that every agent passes on. It has the proxy's address.
	gateFile = "switchboard-gate"
)

// Check runs the self-test. Its error has the remedy.
func Check(ctx context.Context) error {
	if said, err := selfTest(ctx); err != nil {
		return fault.Unsupported.Errorf("the sandbox failed its self-test (%v: %s): start the daemon outside any other sandbox, "+
			"or choose another mode", err, said)
	}
	return nil
}

// Program returns the path that Switchboard's program has inside.
func Program() string {
	// Without it, nothing is enclosed.
	self, _ := os.Executable()
	real, _ := filepath.EvalSymlinks(self)
	return real
}

// gateAddress is "" unless this process is in a sandbox.
func gateAddress() string {
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if address, err := os.ReadFile(filepath.Join(folder, gateFile)); err == nil {
			return string(address)
		}
	}
	return ""
}

func ownCommand(string, []string) error { return errNoCommand }

// Enclose is a proc.Enclosure. The command's folder has to be in the sandbox.
func (s Spec) Enclose(cmd *exec.Cmd) (release func(), _ error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	scratch, err := os.MkdirTemp("", "switchboard-")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	release = func() {
		cancel()
		serving.Wait()
		_ = os.RemoveAll(scratch)
	}
	gate, err := net.Listen("tcp4", "127.0.0.1:0")
	if err == nil {
		context.AfterFunc(ctx, func() { gate.Close() })
		err = s.wrap(cmd, scratch, gate.Addr().(*net.TCPAddr))
	}
	if err != nil {
		release()
		return nil, err
	}
	if slices.Contains(s.Ports, GatePort) {
		serving.Go(func() { s.Serve(ctx, GatePort, gate) })
	}
	return release, nil
}

func (s Spec) wrap(cmd *exec.Cmd, scratch string, gate *net.TCPAddr) error {
	scratch, err := filepath.EvalSymlinks(scratch)
	if err != nil {
		return err
	}
	belt := Seatbelt{Spec: s, Scratch: scratch, Self: Program(), Gate: gate.Port}
	bin := filepath.Join(scratch, "bin")
	err = errors.Join(
		os.Mkdir(bin, 0o700), os.Mkdir(filepath.Join(scratch, "tmp"), 0o700), os.Symlink(belt.Self, filepath.Join(bin, "switchboard")),
		os.WriteFile(filepath.Join(bin, gateFile), []byte(gate.String()), 0o600), belt.Link(),
	)
	if err != nil {
		return err
	}
	cmd.Env = belt.Environment(cmd.Env)
	cmd.Args = slices.Concat([]string{sandboxExec}, belt.Profile(), []string{"--", cmd.Path}, cmd.Args[1:])
	cmd.Path = sandboxExec
	return nil
}
