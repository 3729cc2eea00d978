//go:build linux || darwin

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"switchboard/internal/proc"
)

const checkTime = 20 * time.Second

// selfTest tries a write, a read and a connection from a sandbox, each of which has to fail.
func selfTest(ctx context.Context) (said string, _ error) {
	scratch, err := os.MkdirTemp("", "switchboard-check-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	scratch, err = filepath.EvalSymlinks(scratch)
	if err != nil {
		return "", err
	}
	secret := filepath.Join(scratch, "secret")
	if err := os.WriteFile(secret, []byte("secret"), 0o600); err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()

	spec := Spec{Mounts: []Mount{{Source: scratch, Target: scratch}, {Target: secret, Access: Hidden}}}
	var output strings.Builder
	cmd := &exec.Cmd{
		Path: Program(), Args: []string{Program(), probeCommand, filepath.Join(scratch, "written"), secret, listener.Addr().String()},
		Dir: scratch, Env: []string{"PATH=" + BinFolder}, Stdout: &output, Stderr: &output,
	}
	process, err := proc.Start(cmd, proc.Enclosed(proc.NoLedger{}, spec.Enclose))
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	select {
	case <-process.Exited():
	case <-ctx.Done():
	}
	process.Stop(0)
	said = strings.TrimSpace(output.String())
	if err := process.Wait(); err != nil || said == contained {
		return said, err
	}
	return said, errors.New("it ran nothing")
}

const contained = "contained"

// probe is the self-test's side inside.
func probe(args []string) error {
	if len(args) != 3 {
		return errors.New("this command is not for use by hand")
	}
	if os.WriteFile(args[0], nil, 0o600) == nil {
		return errors.New("a write was let through")
	}
	if _, err := os.ReadFile(args[1]); err == nil {
		return errors.New("a read was let through")
	}
	if connection, err := net.DialTimeout("tcp4", args[2], time.Second); err == nil {
		connection.Close()
		return errors.New("a connection was let through")
	}
	_, err := fmt.Println(contained)
	return err
}
