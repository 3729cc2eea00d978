package processcmd

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/hub/preview"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func forwardCommand() *cobra.Command {
	var local uint16
	cmd := &cobra.Command{
		Use:   "forward SESSION PORT",
		Short: "Reach a port on which a session listens, on its machine or in its sandbox, until Ctrl-C",
		Long: `Reach a port on which a session listens, on its machine or in its sandbox, until Ctrl-C.
It prints a secret link for a browser. With --local, it passes on any TCP from a port of 127.0.0.1 instead, which is then
open to every program on this computer.`,
		Args: cobra.ExactArgs(2),
	}
	cmd.Flags().Uint16Var(&local, "local", 0, "the `PORT` here that is to lead there; 0 takes a free one")
	return lookup.OnSession(cmd, func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) error {
		port, err := strconv.ParseUint(args[0], 10, 16)
		if err != nil {
			return fault.Invalid.Errorf("%.40q is no port: `switchboard ps` lists the session's", args[0])
		}
		ctx, stop := input.UntilSignal(ctx)
		defer stop()
		far := protocol.PortParams{SessionID: session.ID, Port: int(port)}
		if cmd.Flags().Changed("local") {
			return forwardBytes(ctx, hub, local, far)
		}
		return forwardPages(ctx, func(ctx context.Context) (net.Conn, error) { return hub.ConnectPort(ctx, far) })
	})
}

func forwardPages(ctx context.Context, dial preview.Dial) error {
	var server preview.Server
	defer server.Close()
	link, err := server.Open(ctx, ctx, "", dial)
	if err != nil {
		return err
	}
	fmt.Println(link)
	output.Remark("Ctrl-C ends this.")
	<-ctx.Done()
	return nil
}

func forwardBytes(ctx context.Context, hub *connection.Hub, local uint16, far protocol.PortParams) error {
	if err := checkListens(ctx, hub, far); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", local))
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	fmt.Println(listener.Addr())
	output.Remark("Ctrl-C ends this.")
	for {
		near, err := listener.Accept()
		if ctx.Err() != nil {
			return nil //nolint:nilerr // The person has ended it.
		}
		if err != nil {
			return err
		}
		go pass(ctx, hub, near, far)
	}
}

// checkListens makes no connection, since a server such as a debugger takes only one.
func checkListens(ctx context.Context, hub *connection.Hub, far protocol.PortParams) error {
	listed, err := client.Call(ctx, hub, protocol.ProcessList, protocol.SessionParams{SessionID: far.SessionID})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(listed.Processes, func(p protocol.Process) bool { return slices.Contains(p.Ports, far.Port) }) {
		return fault.NotFound.Errorf("no process of this session listens on port %d", far.Port)
	}
	return nil
}

func pass(ctx context.Context, hub *connection.Hub, near net.Conn, far protocol.PortParams) {
	defer near.Close()
	if err := hub.ForwardPort(ctx, far, near); err != nil {
		output.Remark("A connection was refused: %s", terminal.Line(err.Error()))
	}
}
