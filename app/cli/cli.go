// Package cli assembles the command line from its groups of commands, which are the packages whose names end in cmd.
// The other packages below it hold what the groups share. All but localcmd reach the daemon only through the protocol.
//
// Results go to stdout and remarks to stderr. Whatever came from a model, a tool or a user goes through package
// terminal before it is printed.
package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"switchboard/app/cli/builtincmd"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/gitcmd"
	"switchboard/app/cli/historycmd"
	"switchboard/app/cli/hubcmd"
	"switchboard/app/cli/librarycmd"
	"switchboard/app/cli/localcmd"
	"switchboard/app/cli/output"
	"switchboard/app/cli/processcmd"
	"switchboard/app/cli/pullcmd"
	"switchboard/app/cli/requestcmd"
	"switchboard/app/cli/schedulecmd"
	"switchboard/app/cli/sessioncmd"
	"switchboard/app/cli/teamcmd"
	"switchboard/app/cli/terminal"
	"switchboard/app/cli/terminalcmd"
	"switchboard/internal/fault"
	"switchboard/internal/version"
)

// The exit codes.
const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

// Main runs the command that the process's arguments name, and returns its exit code.
func Main() int {
	// Otherwise a double click on Windows gets a notice in place of the window.
	cobra.MousetrapHelpText = ""

	root := Root()
	started := false
	noteStart(root, &started)
	cmd, err := root.ExecuteC()
	if err == nil {
		return exitSuccess
	}
	if fault.KindOf(err) == fault.ConfigInvalid {
		err = fmt.Errorf("%s: %w", fault.ConfigInvalid, err)
	}
	output.Remark("switchboard: %s", terminal.Text(err.Error()))
	switch {
	case !started:
		output.Remark("See `%s --help`.", cmd.CommandPath())
		return exitUsage
	case fault.KindOf(err) == fault.Invalid, fault.KindOf(err) == fault.ConfigInvalid:
		return exitUsage
	}
	return exitFailure
}

// Root returns the tree of all commands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "switchboard",
		Short: "Run many coding agents, and answer them in one inbox",
		Long: `Run many coding agents, and answer them in one inbox.

With no command, it opens the window; where there can be none, it prints a link for a browser.
An id may be shortened to any part of it that is unique.`,
		Version:       version.Current,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          localcmd.OpenWindow,
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Sessions", append(sessioncmd.Commands(localcmd.CompleteAgents), teamcmd.Command(), schedulecmd.Command(localcmd.CompleteAgents))...)
	group("What sessions run", append(processcmd.Commands(), terminalcmd.Command())...)
	group("Git", pullcmd.AddTo(gitcmd.Commands())...)
	group("History", historycmd.Commands(localcmd.CompleteAgents)...)
	group("Requests", requestcmd.Commands()...)
	group("The built-in agent", builtincmd.Commands()...)
	group("What every agent is given", librarycmd.Commands()...)
	group("The hub", hubcmd.Commands(localcmd.CompleteAgents, localcmd.LoginCommand())...)
	group("Only this machine", localcmd.Commands()...)
	root.AddCommand(localcmd.HiddenCommands()...)
	connection.OnlyHere(root)
	addDetails(root)
	root.PersistentFlags().String(connection.HubFlag, "",
		"talk to the saved hub with this `NAME`, and not to this machine's daemon")
	_ = root.RegisterFlagCompletionFunc(connection.HubFlag, localcmd.CompleteHubs)
	return root
}

// noteStart tells a command's own errors from cobra's, which are all about usage and have no type.
func noteStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		noteStart(sub, started)
	}
}
