package librarycmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

func deleteSkillCommand() *cobra.Command {
	var (
		where protocol.ListSkillsParams
		yes   bool
	)
	cmd := &cobra.Command{
		Use:   "delete COMMAND",
		Short: "Erase the template NAME, or the skill skill:NAME with all of its folder",
		Args:  cobra.ExactArgs(1),
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) (err error) {
		if hub.IsHere(where.Machine) {
			where.Workspace = cmp.Or(where.Workspace, ".")
		}
		where.Workspace, err = hub.GivenFolder(ctx, where.Machine, where.Workspace)
		if err != nil {
			return err
		}
		list, err := client.Call(ctx, hub, protocol.SkillList, where)
		if err != nil {
			return err
		}
		file, erased, err := fileOf(list, args[0])
		if err != nil {
			return err
		}
		consent := input.Consent{Question: "Erase " + erased + "?", Otherwise: "nothing was deleted", Flag: "--yes"}
		if err := consent.Get(ctx, yes); err != nil {
			return err
		}
		params := protocol.LibraryFileParams{Machine: where.Machine, Workspace: where.Workspace, File: file}
		if _, err := client.Call(ctx, hub, protocol.LibraryDelete, params); err != nil {
			return err
		}
		fmt.Println("deleted", erased)
		return nil
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "erase it without asking")
	cmdflag.Workspace(cmd, &where.Workspace,
		"look in this `FOLDER` too, if it is trusted (default: this one; none on another machine)")
	cmdflag.Machine(cmd, &where.Machine, "the `NAME` of the machine that has it (default: the hub's)")
	return cmd
}

// fileOf returns the file behind a slash command, and words for what deleting it erases.
func fileOf(list protocol.SkillsResult, command string) (file, erased string, _ error) {
	name := strings.ToLower(strings.TrimPrefix(command, "/"))
	for _, skill := range list.Skills {
		if name == "skill:"+skill.Name {
			return skill.File, terminal.Line(skill.File) + " and its folder", nil
		}
	}
	for _, template := range list.Templates {
		if name == template.Name {
			return template.File, terminal.Line(template.File), nil
		}
	}
	return "", "", fault.NotFound.Errorf("there is no skill or template %.80q: name one as `switchboard skills` lists it", command)
}
