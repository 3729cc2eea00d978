package librarycmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

func saveTemplateCommand() *cobra.Command {
	var params protocol.SaveTemplateParams
	cmd := &cobra.Command{
		Use:   "save-template NAME FILE",
		Short: "Check a prompt template and save it as /NAME; a FILE of - is read from stdin",
		Args:  cobra.ExactArgs(2),
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) (err error) {
		params.Name = args[0]
		params.Content, err = input.ReadText(args[1])
		if err != nil {
			return err
		}
		params.Workspace, err = hub.GivenFolder(ctx, params.Machine, params.Workspace)
		if err != nil {
			return err
		}
		saved, err := client.Call(ctx, hub, protocol.TemplateSave, params)
		if fault.KindOf(err) == fault.AlreadyExists {
			return fault.AlreadyExists.Errorf("a template of that name is there already: choose another name, or add --overwrite")
		}
		if err != nil {
			return err
		}
		fmt.Println(terminal.Line("saved /" + saved.Template.Name + " as " + saved.Template.File))
		return nil
	})
	cmd.Flags().BoolVar(&params.Overwrite, "overwrite", false, "replace a template of the same name")
	cmdflag.Workspace(cmd, &params.Workspace, "save it in this `FOLDER`'s .switchboard/prompts (default: the home folder's prompts)")
	cmdflag.Machine(cmd, &params.Machine, "the `NAME` of the machine to save it on (default: the hub's)")
	return cmd
}
