// Package cmdflag defines the flags that several commands have, with their completions.
package cmdflag

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/terminal"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// JSON adds --json.
func JSON(cmd *cobra.Command, value *bool) {
	cmd.Flags().BoolVar(value, "json", false, "print JSON")
}

// Verbose adds --verbose, for a command that streams a turn.
func Verbose(cmd *cobra.Command, value *bool) {
	cmd.Flags().BoolVarP(value, "verbose", "v", false,
		"show reasoning, decided plans, summaries, all that the agent was sent, and more of each tool's output")
}

// Machine adds --machine.
func Machine(cmd *cobra.Command, name *string, usage string) {
	cmd.Flags().StringVar(name, "machine", "", usage)
	_ = cmd.RegisterFlagCompletionFunc("machine", lookup.CompleteAnywhere(lookup.MachineNames))
}

// Workspace adds --workspace, which may not be empty.
func Workspace(cmd *cobra.Command, folder *string, usage string) {
	cmd.Flags().VarP(NonEmpty(folder), "workspace", "w", usage)
	_ = cmd.MarkFlagDirname("workspace")
}

// Profile adds --profile.
func Profile(cmd *cobra.Command, name *string, usage string) {
	profileNames := func(ctx context.Context, hub *connection.Hub) (names []cobra.Completion, _ error) {
		// A command with no such flag means the hub's machine.
		machine, _ := cmd.Flags().GetString("machine")
		list, err := hub.Profiles(ctx, machine)
		for _, name := range slices.Sorted(maps.Keys(list.Profiles)) {
			names = append(names, terminal.Line(name))
		}
		return names, err
	}
	cmd.Flags().Var(NonEmpty(name), "profile", usage)
	_ = cmd.RegisterFlagCompletionFunc("profile", lookup.CompleteAnywhere(profileNames))
}

// Mode adds --mode.
func Mode(cmd *cobra.Command, mode *string, usage string) {
	cmd.Flags().Var(modeValue{mode}, "mode", usage)
	OfferChoices(cmd, "mode", "ask", "auto", "sandbox", "yolo", "plan")
}

// Worktree adds the flags that give a new session a worktree. Each of the others implies --worktree.
func Worktree(cmd *cobra.Command, params *protocol.WorktreeParams) {
	cmd.Flags().BoolVar(&params.Worktree, "worktree", false, "work in a new git worktree, on a branch of its own")
	cmd.Flags().Var(NonEmpty(&params.Base), "base",
		"begin a worktree from this branch or commit, its `REF` (default: what is checked out, or the base of a parent's worktree)")
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		files, _ := cmd.Flags().GetBool("files")
		params.Worktree = params.Worktree || params.Base != "" || files
	}
}

// OfferChoices has the shell complete a flag's value from a fixed list.
func OfferChoices(cmd *cobra.Command, flag string, choices ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// OfferRoles has the shell complete a flag's value from more and the roles of a device.
func OfferRoles(cmd *cobra.Command, flag string, more ...sessions.Role) {
	var names []string
	for _, role := range append(more, sessions.Viewer, sessions.Operator, sessions.Admin) {
		names = append(names, string(role))
	}
	OfferChoices(cmd, flag, names...)
}
