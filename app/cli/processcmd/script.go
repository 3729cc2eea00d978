package processcmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

type scriptFlags struct{ stop, yes, asJSON bool }

func scriptCommand() *cobra.Command {
	var f scriptFlags
	cmd := &cobra.Command{
		Use:   "script SESSION [NAME]",
		Short: "List the run commands of a session's worktree.yaml, or start or stop one",
		Long: `List the run commands of a session's worktree.yaml, or start or stop one. A command that is new or has changed is shown,
and you are asked. It goes on by itself, and "switchboard terminal SESSION NAME" shows its output.`,
		Args: cobra.RangeArgs(1, 2),
	}
	cmd.Flags().BoolVar(&f.stop, "stop", false, "stop the command with that NAME")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "approve the command without being asked")
	cmdflag.JSON(cmd, &f.asJSON)
	return lookup.OnSession(cmd, f.run)
}

func (f *scriptFlags) run(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) error {
	if f.stop && len(args) == 0 {
		return fault.Invalid.Errorf("--stop needs a NAME")
	}
	if f.stop {
		_, err := client.Call(ctx, hub, protocol.ScriptStop, protocol.ScriptParams{SessionID: session.ID, Name: args[0]})
		return err
	}
	list, err := client.Call(ctx, hub, protocol.ScriptList, protocol.SessionParams{SessionID: session.ID})
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return f.print(list)
	}
	params := protocol.StartScriptParams{SessionID: session.ID, Name: args[0]}
	outcome := "was started"
	for _, script := range list.Scripts {
		if script.Name != params.Name {
			continue
		}
		if script.Running {
			outcome = "is already running"
		}
		if params.Approve, err = input.ApproveScript(ctx, script, f.yes); err != nil {
			return err
		}
	}
	started, err := client.Call(ctx, hub, protocol.ScriptStart, params)
	if err != nil {
		return err
	}
	if f.asJSON {
		return output.JSON(started)
	}
	output.Remark("%[1]s %[3]s. See its output with `switchboard terminal %[2]s %[1]s`, and its ports with `switchboard ps %[2]s`.",
		terminal.Line(started.Name), output.ShortID(session.ID), outcome)
	return nil
}

func (f *scriptFlags) print(list protocol.ScriptsResult) error {
	switch {
	case f.asJSON:
		return output.JSON(list)
	case len(list.Scripts) == 0 && list.Problem != "":
		return errors.New(list.Problem)
	case len(list.Scripts) == 0:
		output.Remark("No run commands. `switchboard worktrees config` helps to write some.")
		return nil
	}
	rows := output.Table{{"NAME", "STATE", "COMMAND"}}
	for _, script := range list.Scripts {
		rows.Add(script.Name, stateOf(script), terminal.Summary(script.Command, output.SummaryWidth))
	}
	return rows.Print()
}

func stateOf(script protocol.Script) string {
	switch {
	case script.Running:
		return "running"
	case script.Outcome != "":
		return "ended (" + script.Outcome + ")"
	case script.NeedsApproval:
		return "not approved"
	}
	return "not running"
}
