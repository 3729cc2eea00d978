package gitcmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func worktreeConfigCommand() *cobra.Command {
	var (
		params        protocol.WorkspaceParams
		write, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show what a new worktree of a folder copies and runs, or suggest a worktree.yaml for it",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) (err error) {
			params.Workspace, err = hub.NeededFolder(ctx, params.Machine, params.Workspace)
			if err != nil {
				return err
			}
			config, err := client.Call(ctx, hub, protocol.WorktreeGetConfig, params)
			if err == nil && write {
				config, err = writeSuggestion(ctx, hub, params, config)
			}
			if err != nil {
				return err
			}
			if asJSON {
				return output.JSON(config)
			}
			return printConfig(config)
		}),
	}
	cmd.Flags().StringVarP(&params.Workspace, "workspace", "w", "", "the `FOLDER` (default: this one)")
	cmd.Flags().BoolVar(&write, "write", false, "write the file that is suggested")
	cmdflag.Machine(cmd, &params.Machine, "the `NAME` of the machine that has it (default: the hub's)")
	cmdflag.JSON(cmd, &asJSON)
	return cmd
}

func writeSuggestion(
	ctx context.Context, hub *connection.Hub, folder protocol.WorkspaceParams, config protocol.WorktreeConfig,
) (protocol.WorktreeConfig, error) {
	if !config.Exists && config.Suggestion == "" {
		return config, fault.NotFound.Errorf("nothing was found to put in %s", config.Path)
	}
	params := protocol.InitWorktreeParams{Machine: folder.Machine, Workspace: folder.Workspace, Text: config.Suggestion}
	return client.Call(ctx, hub, protocol.WorktreeInit, params)
}

func printConfig(config protocol.WorktreeConfig) error {
	path := terminal.Line(config.Path)
	if !config.Exists && config.Suggestion == "" {
		output.Remark("There is no %s, and nothing was found to put there.", path)
		return nil
	}
	if !config.Exists {
		output.Remark("There is no %s. With --write, it becomes:", path)
		fmt.Print(terminal.Text(config.Suggestion))
		return nil
	}
	var rows output.Table
	rows.Field("file", config.Path)
	rows.Field("copy", sessions.Few(config.Copy))
	rows.Field("setup", config.Setup)
	for _, command := range config.Run {
		rows.Field("run "+command.Name, command.Command)
	}
	rows.Field("teardown", config.Teardown)
	return rows.Print()
}
