package terminals

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Login returns what runs an agent's own login on a stream. That terminal has no session, and ends with the stream.
func (ts *Terminals) Login(_ context.Context, actor sessions.Actor, p protocol.LoginParams) (Serve, error) {
	if err := checkGiven(actor); err != nil {
		return nil, err
	}
	if err := checkSize(p.TerminalSize); err != nil {
		return nil, err
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, "agents", "login", fmt.Sprint("--sandbox=", p.Sandbox), "--", p.Name)
	cmd.Dir = ts.options.Home
	cmd.Env = append(ts.options.Env(), "SWITCHBOARD_HOME="+ts.options.Home)
	if actor.Remote {
		// It is how a login learns that no browser on this machine can be used.
		cmd.Env = append(cmd.Env, "SSH_CONNECTION=switchboard")
	}
	return func(ctx context.Context, stream net.Conn) {
		t, err := start(cmd, p.TerminalSize, ts.options.Log)
		if err != nil {
			_, _ = fmt.Fprintf(stream, "%v\r\n", err)
			return
		}
		ts.options.Log.Info("a login was begun", "agent", p.Name, "device", actor.Device)
		defer t.close(byHand(actor))
		go t.run(func() {})
		t.serve(ctx, stream)
	}, nil
}
