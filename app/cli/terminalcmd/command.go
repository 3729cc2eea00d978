// Package terminalcmd holds the command that opens a shell in a session's workspace.
package terminalcmd

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

type flags struct{ isNew, list, close bool }

// Command returns `terminal`.
func Command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "terminal SESSION [NUMBER|NAME]",
		Short: "Use a shell in a session's workspace, on its machine",
		Long: `Use a shell in a session's workspace, on its machine. It is the terminal with that NUMBER, or else the newest,
or else a new one. Ctrl-] leaves it running. No rule or sandbox applies to what you type there.
A NAME shows the terminal of that run command.`,
		Args: cobra.RangeArgs(1, 2),
	}
	cmd.Flags().BoolVar(&f.isNew, "new", false, "open another terminal")
	cmd.Flags().BoolVar(&f.list, "list", false, "list the session's terminals")
	cmd.Flags().BoolVar(&f.close, "close", false, "close the terminal with that NUMBER, and end what runs in it")
	cmd.MarkFlagsMutuallyExclusive("new", "list", "close")
	return lookup.OnSession(cmd, f.run)
}

func (f *flags) run(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) error {
	isNamed := len(args) > 0
	switch {
	case isNamed && (f.isNew || f.list):
		return fault.Invalid.Errorf("--new and --list take no NUMBER")
	case f.close && !isNamed:
		return fault.Invalid.Errorf("--close needs a NUMBER, which --list shows")
	case !f.list && !f.close && checkTerminal() != nil:
		return fault.Invalid.Errorf("this needs a terminal: to run one command, send the session `!COMMAND`")
	}
	if isNamed && strings.Trim(args[0], "0123456789") != "" {
		return f.useScript(ctx, hub, session, args[0])
	}
	open, err := client.Call(ctx, hub, protocol.TerminalList, protocol.SessionParams{SessionID: session.ID})
	if err != nil {
		return err
	}
	if f.list {
		return list(open.Terminals)
	}
	chosen := protocol.TerminalParams{SessionID: session.ID}
	for _, t := range open.Terminals {
		if !isNamed || args[0] == strconv.Itoa(t.Number) {
			chosen.TerminalID = t.ID
		}
	}
	switch {
	case isNamed && chosen.TerminalID == "":
		return fault.NotFound.Errorf("this session has no terminal %.64q", args[0])
	case f.close:
		_, err = client.Call(ctx, hub, protocol.TerminalClose, chosen)
		return err
	case f.isNew || chosen.TerminalID == "":
		opened, err := client.Call(ctx, hub, protocol.TerminalOpen, protocol.OpenTerminalParams{SessionID: session.ID, TerminalSize: ownSize()})
		if err != nil {
			return err
		}
		chosen.TerminalID = opened.ID
	}
	return attach(ctx, hub, chosen)
}

func (f *flags) useScript(ctx context.Context, hub *connection.Hub, session sessions.Session, name string) error {
	all, err := client.Call(ctx, hub, protocol.ScriptList, protocol.SessionParams{SessionID: session.ID})
	if err != nil {
		return err
	}
	for _, script := range all.Scripts {
		if script.Name != name || script.TerminalID == "" {
			continue
		}
		chosen := protocol.TerminalParams{SessionID: session.ID, TerminalID: script.TerminalID}
		if f.close {
			_, err = client.Call(ctx, hub, protocol.TerminalClose, chosen)
			return err
		}
		return attach(ctx, hub, chosen)
	}
	return fault.NotFound.Errorf("this session has no terminal %.64q: `switchboard script` starts a run command", name)
}

func list(open []protocol.Terminal) error {
	rows := output.Table{{"NUMBER", "STATE", "OPENED BY", "AGE"}}
	for _, t := range open {
		state := "at its prompt"
		if t.Busy {
			state = "running a command"
		}
		rows.Add(strconv.Itoa(t.Number), state, t.OpenedBy, output.Age(t.OpenedAt))
	}
	return rows.Print()
}
