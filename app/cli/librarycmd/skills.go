package librarycmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func skillsCommand() *cobra.Command {
	var (
		params protocol.ListSkillsParams
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "skills",
		Short: "List skills and prompt templates, or save or delete one",
		Args:  cobra.NoArgs,
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) (err error) {
		if hub.IsHere(params.Machine) {
			params.Workspace = cmp.Or(params.Workspace, ".")
		}
		params.Workspace, err = hub.GivenFolder(ctx, params.Machine, params.Workspace)
		if err != nil {
			return err
		}
		list, err := client.Call(ctx, hub, protocol.SkillList, params)
		if err != nil {
			return err
		}
		if asJSON {
			return output.JSON(list)
		}
		defer remarkOnLibrary(list.Problems, list.Trust, params.Workspace)
		rows := output.Table{{"COMMAND", "DESCRIPTION", "FILE"}}
		for _, skill := range list.Skills {
			rows.Add("/skill:"+skill.Name, terminal.Summary(skill.Description, output.SummaryWidth), skill.File)
		}
		for _, template := range list.Templates {
			rows.Add(usageOf(template.Name, template.ArgumentHint),
				terminal.Summary(template.Description, output.SummaryWidth), template.File)
		}
		if len(rows) == 1 {
			output.Remark("No skills or templates. Make a skill with `switchboard skills capture SESSION`.")
			return nil
		}
		return rows.Print()
	})
	cmdflag.Workspace(cmd, &params.Workspace,
		"add those of this `FOLDER`, if it is trusted (default: this one; none on another machine)")
	cmdflag.Machine(cmd, &params.Machine, "the `NAME` of the machine whose skills are meant (default: the hub's)")
	cmdflag.JSON(cmd, &asJSON)
	cmd.AddCommand(captureCommand(), saveSkillCommand(), saveTemplateCommand(), deleteSkillCommand())
	return cmd
}

func usageOf(name, hint string) string {
	return strings.TrimSpace("/" + name + " " + terminal.Summary(hint, output.SummaryWidth/2))
}

func remarkOnLibrary(problems []protocol.FileProblem, trust protocol.Trust, folder string) {
	for _, problem := range problems {
		output.Remark("! %s", terminal.Line(problem.File+": "+problem.Fault))
	}
	if trust.NeedsTrust {
		output.Remark("%s has skills or templates that are not in use. Read them, then see `switchboard trust`.",
			terminal.Line(folder))
	}
}

func trustCommand(verb, summary string) *cobra.Command {
	params := protocol.TrustParams{Trusted: new(verb == "trust")}
	cmd := &cobra.Command{
		Use: verb + " [FOLDER]", Short: summary, Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) (err error) {
			params.Workspace, err = hub.NeededFolder(ctx, params.Machine, strings.Join(args, ""))
			if err != nil {
				return err
			}
			trust, err := client.Call(ctx, hub, protocol.WorkspaceTrust, params)
			if err != nil {
				return err
			}
			fmt.Println(verb+"ed", terminal.Line(cmp.Or(trust.Origin, params.Workspace)))
			return nil
		}),
	}
	cmdflag.Machine(cmd, &params.Machine, "the `NAME` of the machine that the folder is on (default: the hub's)")
	return cmd
}

func commandsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: "commands SESSION", Short: "List a session's slash commands, or run a plugin's at once"}
	cmdflag.JSON(cmd, &asJSON)
	run := &cobra.Command{
		Use:   "run SESSION NAME [ARGS]",
		Short: "Run a plugin's command at once, outside the transcript; " + protocol.CopyCommand + " prints the last reply",
		Args:  cobra.MinimumNArgs(2),
	}
	// What looks like a flag after the name is the plugin's.
	run.Flags().SetInterspersed(false)
	runBody := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) error {
		params := protocol.RunCommandParams{SessionID: session.ID, Name: args[0], Args: strings.Join(args[1:], " ")}
		result, err := client.Call(ctx, hub, protocol.CommandRun, params)
		if err != nil {
			return err
		}
		if result.Output != "" {
			fmt.Print(output.Indent("", terminal.Prose(result.Output)))
		}
		return nil
	}
	cmd.AddCommand(lookup.OnSession(run, runBody))
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, _ []string) error {
		list, err := client.Call(ctx, hub, protocol.CommandList, protocol.SessionParams{SessionID: session.ID})
		if err != nil {
			return err
		}
		if asJSON {
			return output.JSON(list)
		}
		defer remarkOnLibrary(list.Problems, list.Trust, session.Origin())
		rows := output.Table{{"COMMAND", "FROM", "DESCRIPTION"}}
		for _, c := range list.Commands {
			rows.Add(usageOf(c.Name, c.Hint), string(c.Source), terminal.Summary(c.Description, output.SummaryWidth))
		}
		return rows.Print()

	}
	return lookup.OnSession(cmd, body)
}
