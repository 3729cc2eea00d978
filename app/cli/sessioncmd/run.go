package sessioncmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/follow"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func runCommand(completeAgents cobra.CompletionFunc) *cobra.Command {
	var (
		create protocol.CreateParams
		prompt promptFlags
		detach bool
		from   string
	)
	cmd := &cobra.Command{
		Use:   "run PROMPT",
		Short: "Start a session and stream its first turn",
		Long: `Start a session and stream its first turn. A PROMPT of - is read from stdin.

The agent's answers go to stdout, and all else to stderr. On a terminal you are asked about each
request; otherwise it waits for an answer from any other client. Ctrl-C cancels the turn.
The exit code is 0 only if the turn completed.

With --from, the first prompt quotes that issue or pull request, and PROMPT may be left out.`,
		Args: func(cmd *cobra.Command, args []string) error {
			if from != "" {
				return nil
			}
			return cobra.MinimumNArgs(1)(cmd, args)
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) (err error) {
			create.Workspace, err = workspaceFor(ctx, hub, create)
			if err != nil {
				return err
			}
			prompt.optional = from != ""
			turn, err := prompt.prepare(ctx, hub, args)
			if err != nil {
				return err
			}
			if create.Mode == "" && !create.ResumeLast && !detach {
				if err := chooseDefaultMode(ctx, hub, create.Machine); err != nil {
					return err
				}
			}
			var session sessions.Session
			if from == "" {
				create.Topic = sessions.Cut(turn.Text, sessions.ExcerptLimit)
				session, err = openSession(ctx, hub, create)
			} else {
				session, turn.Text, err = openFrom(ctx, hub, create, from, turn.Text)
			}
			if err != nil {
				return err
			}
			turn.SessionID = session.ID
			follow.WarnOfBudget(ctx, hub, session)
			if detach {
				if _, err := hub.StartTurn(ctx, turn); err != nil {
					return err
				}
				follow.RemarkOnSetUp(ctx, hub, session)
				fmt.Println(session.ID)
				return nil
			}
			output.Remark("%s", render.Introduce(hub, session))
			if create.Worktree || from != "" {
				// Follow from the first event, since the set-up command has begun already.
				session.Seq = 0
				return follow.TurnFrom(ctx, hub, sessions.Transcript{Session: session}, turn, prompt.verbose)
			}
			return follow.Turn(ctx, hub, turn, prompt.verbose)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&create.Agent, "agent", "", "the agent's `NAME` (default: default_agent, or the first available)")
	cmdflag.Machine(cmd, &create.Machine, "the `NAME` of the machine to run on (default: the hub's)")
	flags.StringVarP(&create.Workspace, "workspace", "w", "",
		"the `FOLDER` to work in (default: this one; on another machine, its home or first allowed folder)")
	flags.StringVar(&create.Name, "name", "", "the session's `NAME` (default: from the prompt)")
	flags.StringVar(&create.Model, "model", "", "one of the agent's models, by `ID`")
	flags.StringVar(&create.ReasoningEffort, "effort", "", "one of the agent's reasoning efforts, by `ID`")
	flags.StringVar(&create.ApprovalTimeout, "approval-timeout", "", "refuse a request after this `DURATION`, such as 300s")
	flags.StringVar(&create.SystemPrompt, "system-prompt", "",
		"replace the built-in agent's usual instructions with this `TEXT`")
	flags.Var(toolsValue{&create.Tools}, "tools",
		"give the built-in agent only these tools, separated by commas; '' for none")
	cmdflag.Profile(cmd, &create.Profile, "restrict the session for life by the execution profile with this `NAME`")
	flags.BoolVarP(&detach, "detach", "d", false, "print the session's id and leave the turn running")
	cmdflag.Mode(cmd, &create.Mode, "ask, auto, sandbox, yolo or plan (default: default_mode, or ask)")
	flags.BoolVar(&create.ResumeLast, "resume-last", false,
		"send it to the folder's last session, or its last with --agent; start one only if there is none")
	cmdflag.Worktree(cmd, &create.WorktreeParams)
	cmdflag.Budget(cmd, &create.Budget)
	flags.Var(cmdflag.NonEmpty(&from), "from", "start from the issue or pull request with this number or `LINK`")
	cmd.MarkFlagsMutuallyExclusive("resume-last", "from")
	// A session that is resumed keeps its settings, and one that was asked for must not be dropped.
	settings := []string{"name", "mode", "model", "effort", "approval-timeout", "system-prompt", "tools", "worktree", "base"}
	for _, setting := range append(settings, cmdflag.BudgetNames()...) {
		cmd.MarkFlagsMutuallyExclusive("resume-last", setting)
	}
	prompt.register(cmd)
	_ = cmd.MarkFlagDirname("workspace")
	_ = cmd.RegisterFlagCompletionFunc("agent", completeAgents)
	return cmd
}

func openSession(ctx context.Context, hub *connection.Hub, create protocol.CreateParams) (_ sessions.Session, err error) {
	create.SessionID = connection.NewID()
	if create.Agent == "" && create.ResumeLast {
		last, err := connection.CallRepeatable(ctx, hub, protocol.SessionCreate, create)
		if fault.KindOf(err) != fault.NotFound {
			return last.Session, err
		}
	}
	if create.Agent == "" {
		create.Agent, err = hub.DefaultAgent(ctx, create.Machine)
		if err != nil {
			return sessions.Session{}, err
		}
	}
	created, err := connection.CallRepeatable(ctx, hub, protocol.SessionCreate, create)
	return created.Session, err
}

// openFrom makes a session from an issue or a pull request, and returns its first prompt, which ends with what was typed.
func openFrom(
	ctx context.Context, hub *connection.Hub, create protocol.CreateParams, from, typed string,
) (_ sessions.Session, prompt string, err error) {
	create.SessionID = connection.NewID()
	if create.Agent == "" {
		create.Agent, err = hub.DefaultAgent(ctx, create.Machine)
		if err != nil {
			return sessions.Session{}, "", err
		}
	}
	params := protocol.CreateFromParams{CreateParams: create, From: from}
	created, err := connection.CallRepeatable(ctx, hub, protocol.SessionCreateFrom, params)
	if err != nil {
		return sessions.Session{}, "", err
	}
	output.Warn(created.Warnings)
	if strings.TrimSpace(typed) == "" {
		return created.Session, created.Prompt, nil
	}
	return created.Session, created.Prompt + "\n\nThat is the end of what is quoted. These are my own words:\n\n" + typed, nil
}

// workspaceFor is Hub.Folder for a new session. Its default is the folder that a profile fixes, which the machine fills in.
func workspaceFor(ctx context.Context, hub *connection.Hub, create protocol.CreateParams) (string, error) {
	names := append([]string{create.Profile}, hub.Hello().Profiles...)
	if create.Workspace == "" && create.Machine != "" {
		fleet, err := hub.Fleet(ctx)
		if err != nil {
			return "", err
		}
		for _, m := range fleet.Machines {
			if strings.EqualFold(m.Name, create.Machine) {
				names = append(names, m.Profile)
			}
		}
	}
	if create.Workspace == "" && cmp.Or(names...) != "" {
		list, err := hub.Profiles(ctx, create.Machine)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(names, func(name string) bool { return list.Profiles[name].Workspace != "" }) {
			return "", nil
		}
	}
	return hub.Folder(ctx, create.Machine, create.Workspace)
}
