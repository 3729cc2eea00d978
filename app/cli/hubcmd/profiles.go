package hubcmd

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/sessions/protocol"
)

func profilesCommand() *cobra.Command {
	var (
		machine string
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "profiles",
		Short: "List the execution profiles in config.yaml, and what each restricts",
		Args:  cobra.NoArgs,
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
		list, err := hub.Profiles(ctx, machine)
		if err != nil {
			return err
		}
		if asJSON {
			return output.JSON(list)
		}
		if len(list.Profiles) == 0 {
			output.Remark("No profiles. Define one in the Library, or under profiles in config.yaml.")
			return nil
		}
		rows := output.Table{{"NAME", "PERSONA", "RESTRICTS"}}
		for _, name := range slices.Sorted(maps.Keys(list.Profiles)) {
			p := list.Profiles[name]
			rows.Add(name, cmp.Or(p.Persona, "-"), cmp.Or(strings.Join(restrictions(p), "; "), "nothing"))
		}
		return rows.Print()
	})
	cmdflag.Machine(cmd, &machine, "the `NAME` of the machine whose profiles are meant (default: the hub's)")
	cmdflag.JSON(cmd, &asJSON)
	return cmd
}

func restrictions(p protocol.Profile) (all []string) {
	add := func(holds bool, text string) {
		if holds {
			all = append(all, text)
		}
	}
	add(p.MaxMode != "", "up to "+string(p.MaxMode)+" mode")
	add(p.Sandbox, "only in a sandbox")
	add(len(p.AllowedTools) > 0, "only "+strings.Join(p.AllowedTools, ", "))
	add(p.AllowedTools != nil && len(p.AllowedTools) == 0, "no tools")
	add(len(p.DisabledTools) > 0, "no "+strings.Join(p.DisabledTools, ", "))
	add(!protocol.Allows(p.Attachments), "no images or files")
	add(!protocol.Allows(p.PluginCommands), "no plugin commands")
	add(!protocol.Allows(p.Memory), "no memory")
	add(p.Workspace != "", "only in "+p.Workspace)
	add(p.Context != "", "says: "+terminal.Summary(p.Context, output.SummaryWidth))
	return all
}
