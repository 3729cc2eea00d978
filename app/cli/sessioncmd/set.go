package sessioncmd

import (
	"context"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/follow"
	"switchboard/app/cli/lookup"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

func setCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "set SESSION",
		Short:             "Rename a session, or change its mode, model or effort",
		Example:           `  switchboard set 91f4a20c --name "Fix the build" --mode auto`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: lookup.Complete(lookup.SessionIDs),
	}
	flags := cmd.Flags()
	flags.String("name", "", "the session's new `NAME`")
	cmdflag.Mode(cmd, new(string), "ask, auto, sandbox, yolo or plan")
	flags.String("model", "", "one of the models that show lists, by `ID`")
	flags.String("effort", "", "one of the efforts that show lists, by `ID`")
	cmd.MarkFlagsOneRequired("name", "mode", "model", "effort")

	given := func(name string) *string {
		if !flags.Changed(name) {
			return nil
		}
		return new(flags.Lookup(name).Value.String())
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
		session, err := lookup.Session(ctx, hub, args[0])
		if err != nil {
			return err
		}
		_, err = client.Call(ctx, hub, protocol.SessionUpdate, protocol.UpdateParams{
			SessionID:       session.ID,
			Name:            given("name"),
			Mode:            given("mode"),
			Model:           given("model"),
			ReasoningEffort: given("effort"),
		})
		if err == nil && flags.Changed("model") {
			follow.WarnOfBudget(ctx, hub, session)
		}
		return err
	})
	return cmd
}
