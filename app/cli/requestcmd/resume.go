package requestcmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func resumeCommand() *cobra.Command {
	var params protocol.ResumeParams
	cmd := &cobra.Command{
		Use:               "resume AGENT",
		Short:             "Continue every session of an agent that a usage limit or an expired login holds",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: lookup.Complete(heldAgents),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			params.Agent = args[0]
			result, err := client.Call(ctx, hub, protocol.AgentResume, params)
			if err != nil {
				return err
			}
			if result.Count == 0 {
				return fault.NotFound.Errorf("no session of an agent %.40q is held on that machine: "+
					"see `switchboard inbox`",
					params.Agent)
			}
			fmt.Println("resumed", result.Count)
			return nil
		}),
	}
	cmdflag.Machine(cmd, &params.Machine, "the `NAME` of the machine that it runs on (default: the hub's)")
	return cmd
}

func switchAccountCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "switch-account SESSION AGENT",
		Short: "Move a session to another account of its agent, and continue it if a limit holds it",
		Args:  cobra.ExactArgs(2),
	}
	return lookup.OnSession(cmd, func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) error {
		params := protocol.SwitchAccountParams{SessionID: session.ID, Agent: args[0]}
		if _, err := client.Call(ctx, hub, protocol.SessionSwitchAccount, params); err != nil {
			return err
		}
		fmt.Println("moved to", terminal.Line(params.Agent))
		return nil
	})
}

func heldAgents(ctx context.Context, hub *connection.Hub) (names []cobra.Completion, _ error) {
	live, err := hub.LiveSessions(ctx)
	for _, group := range holds(live) {
		names = append(names, terminal.Line(group[0].Agent))
	}
	return names, err
}

// holds groups the held sessions by agent and machine, the latest hold first.
func holds(list []sessions.Session) (groups [][]sessions.Session) {
	held := slices.DeleteFunc(slices.Clone(list), func(s sessions.Session) bool { return s.Hold == nil })
	slices.SortStableFunc(held, func(a, b sessions.Session) int { return b.Hold.At.Compare(a.Hold.At) })
	for _, s := range held {
		i := slices.IndexFunc(groups, func(g []sessions.Session) bool {
			return g[0].Agent == s.Agent && g[0].MachineID == s.MachineID
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	return groups
}

func resetText(fleet connection.Fleet, s sessions.Session) string {
	if s.Hold.Resumes {
		return s.Hold.Resets + " (goes on by itself at " + output.Minute(fleet.Clock(s, s.Hold.ResetsAt)) + ")"
	}
	return cmp.Or(s.Hold.Resets, "-")
}

func printHolds(fleet connection.Fleet, groups [][]sessions.Session) error {
	rows := output.Table{{"HELD", "MACHINE", "SESSIONS", "SINCE", "RESETS", "WHY"}}
	for _, group := range groups {
		s := group[0]
		rows.Add(s.Agent, fleet.Label(s), fmt.Sprint(len(group)), output.Age(fleet.Clock(s, s.Hold.At)),
			resetText(fleet, s), terminal.Summary(s.Hold.Message, 2*output.SummaryWidth))
	}
	advice := "switchboard resume AGENT"
	if len(fleet.Machines) > 1 {
		advice += " --machine NAME"
	}
	defer output.Remark("Once it can work again: `%s`.", advice)
	return fleet.Trim(rows).Print()
}
