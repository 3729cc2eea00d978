package localcmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/app/launch"
	"switchboard/backend/workspace"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// joinFlags is what `join` and `connect --join` share.
type joinFlags struct {
	protocol.JoinParams
	service bool
}

func joinCommand() *cobra.Command {
	var flags joinFlags
	cmd := &cobra.Command{
		Use:   "join LINK",
		Short: "Lend this machine to a hub, now and after every restart",
		Long: `Lend this machine to a hub, now and after every restart. It dials out, and needs no open port.
Whoever operates that hub can then run commands here, as you. A LINK of - is read from stdin.`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			invitation, err := readLink(args)
			if err != nil {
				return err
			}
			if err := flags.prepare(invitation); err != nil {
				return err
			}
			return flags.join(cmd)
		},
	}
	flags.register(cmd)
	return cmd
}

func (j *joinFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&j.Name, "name", "", "go by this `NAME` (default: the machine's own); joining renames the machine")
	flags.StringArrayVar(&j.AllowDirs, "allow-dir", nil,
		"let the hub start and see sessions only under this `FOLDER`; may be repeated")
	flags.StringVar((*string)(&j.MaxRole), "max-role", "",
		"the highest `ROLE` that anyone has here through the hub (default: admin)")
	cmdflag.Profile(cmd, &j.Profile,
		"restrict all that is done here through the hub by this machine's execution profile with this `NAME`")
	flags.BoolVar(&j.NoTerminals, "no-terminals", false, "give the hub no terminals here")
	flags.BoolVar(&j.Insecure, "insecure", false, "accept a link that has no TLS")
	flags.BoolVar(&j.service, "service", false, "also do what service install does, without asking")
	_ = cmd.MarkFlagDirname("allow-dir")
	cmdflag.OfferRoles(cmd, "max-role")
}

// prepare finds what is wrong before a daemon is started or any part of the link is spent.
func (j *joinFlags) prepare(invitation invite.Link) (err error) {
	j.Link = invitation.String()
	switch {
	case invitation.JoinCode == "":
		return fault.Invalid.Errorf("this link is only for operating the hub, with `switchboard connect`: " +
			"to join, ask for one made with --role machine or --join")
	case j.MaxRole != "" && !j.MaxRole.Includes(sessions.Viewer):
		return fault.Invalid.Errorf("--max-role must be viewer, operator or admin")
	}
	for i, dir := range j.AllowDirs {
		if dir == "" {
			return fault.Invalid.Errorf("--allow-dir needs a folder")
		}
		dir, err = connection.Absolute(dir)
		if err != nil {
			return err
		}
		j.AllowDirs[i], err = workspace.Resolve(dir)
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *joinFlags) join(cmd *cobra.Command) error {
	err := connection.Use(cmd, launch.Inherited, func(ctx context.Context, hub *connection.Hub) error {
		joined, err := client.Call(ctx, hub, protocol.LinkJoin, j.JoinParams)
		if err != nil {
			return err
		}
		name := cmp.Or(j.Name, hub.Hello().Machine)
		fmt.Println(terminal.Line(fmt.Sprintf("joined %s at %s as %s", joined.Name, joined.URL, name)))
		output.Remark("%s", terminal.Line(describeGrant(joined)))
		output.Remark("The daemon keeps the link up while it runs. `switchboard leave` undoes it.")
		return nil
	})
	if err != nil {
		return err
	}
	return offerService(cmd, j.service)
}

func describeGrant(joined protocol.JoinedHub) string {
	if joined.MaxRole == sessions.Viewer {
		return fmt.Sprintf("Those who use %s can now read this machine's sessions in %s, and change nothing.",
			joined.Name, render.AllowedFolders(joined))
	}
	if joined.Profile != "" {
		return fmt.Sprintf("The operators of %s can now read sessions in %s, "+
			"and start and answer those under the profile %s. A command that they approve runs as you.",
			joined.Name, render.AllowedFolders(joined), joined.Profile)
	}
	text := fmt.Sprintf("The operators of %s can now read, start and answer sessions in %s, "+
		"and through them run any command as you.",
		joined.Name, render.AllowedFolders(joined))
	if joined.MaxRole == sessions.Admin {
		text += " Its admins can also install agents."
	}
	return text
}

func leaveCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "leave [HUB]",
		Short:             "Undo a join; this machine's sessions carry on",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: lookup.Complete(joinedHubNames),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			left, err := client.Call(ctx, hub, protocol.LinkLeave, protocol.LeaveParams{Hub: strings.Join(args, "")})
			if err != nil {
				return err
			}
			fmt.Println("left", terminal.Line(left.Hub))
			if !left.Told {
				output.Remark("The hub could not be told: revoke this machine there, before it joins again.")
			}
			output.Remark("The hub keeps its copies of the sessions until `switchboard machines forget` is run there.")
			return nil
		}),
	}
}

// readLink takes a link that the shell may have split at a space, or "-" for stdin.
func readLink(args []string) (invite.Link, error) {
	text, err := input.TextOrStdin(strings.Join(args, " "))
	if err != nil {
		return invite.Link{}, err
	}
	return invite.Parse(text)
}

func joinedHubNames(ctx context.Context, hub *connection.Hub) (names []cobra.Completion, _ error) {
	list, err := client.Call(ctx, hub, protocol.LinkList, protocol.None{})
	for _, joined := range list.Hubs {
		names = append(names, terminal.Line(joined.Name))
	}
	return names, err
}
