package requestcmd

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// saveFlags is what every command that saves rules is told.
type saveFlags struct {
	lasts time.Duration
	yes   bool
}

func (s *saveFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var((*durationValue)(&s.lasts), "for", "the rule expires after this long, such as 2h or 7d")
	cmd.Flags().BoolVarP(&s.yes, "yes", "y", false, "save the rule without asking")
}

// proposer returns the rules that a command is about, given the value of --machine.
type proposer func(ctx context.Context, hub *connection.Hub, machine string, args []string) ([]sessions.Rule, error)

// savesRules makes a command that saves what is proposed, if anything, with the scope that its flags give.
func savesRules(cmd *cobra.Command, propose proposer) *cobra.Command {
	var (
		how   saveFlags
		scope sessions.RuleScope
	)
	how.register(cmd)
	cmdflag.Machine(cmd, &scope.Machine, "only on the machine with this `NAME`")
	cmd.Flags().StringVarP(&scope.Workspace, "workspace", "w", "", "only in this `FOLDER` and below it")
	cmd.Flags().StringVar(&scope.SessionID, "session", "", "only in the session with this `ID`")
	cmd.MarkFlagsMutuallyExclusive("session", "machine")
	cmd.MarkFlagsMutuallyExclusive("session", "workspace")
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) (err error) {
		if err := refuseEmptyScope(cmd); err != nil {
			return err
		}
		scope.Workspace, err = hub.GivenFolder(ctx, scope.Machine, scope.Workspace)
		if err != nil {
			return err
		}
		if scope.SessionID != "" {
			session, err := lookup.Session(ctx, hub, scope.SessionID)
			if err != nil {
				return err
			}
			scope.SessionID = session.ID
		}
		rules, err := propose(ctx, hub, scope.Machine, args)
		if err != nil || len(rules) == 0 {
			return err
		}
		return how.save(ctx, hub, rules, scope)
	})
	return cmd
}

// refuseEmptyScope keeps an empty value, as from a script's unset variable, from meaning everywhere or everything.
func refuseEmptyScope(cmd *cobra.Command) error {
	for _, name := range []string{"machine", "workspace", "session", "path", "tool", "host"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fault.Invalid.Errorf("--%s is empty: give it a value, or leave it out", name)
		}
	}
	return nil
}

// save shows what rules would do, and saves them once that is confirmed.
func (s *saveFlags) save(ctx context.Context, hub *connection.Hub, rules []sessions.Rule, scope sessions.RuleScope) error {
	fleet, err := hub.Fleet(ctx)
	if err != nil {
		return err
	}
	heading := "To be saved, " + scopeText(scope)
	var expiry time.Time
	if s.lasts > 0 {
		ends := time.Now().Add(s.lasts)
		heading += ", until " + output.Minute(ends)
		expiry = ends.Add(-fleet.Skew)
	}
	var params protocol.RulesParams
	lines := []string{heading + ":"}
	for _, r := range rules {
		params.Rules = append(params.Rules, protocol.RuleParams{
			Action:    r.Action,
			Command:   r.Command,
			Path:      r.Path,
			Tool:      r.Tool,
			Host:      r.Host,
			Scope:     scope,
			ExpiresAt: expiry,
		})
		lines = append(lines, "  "+r.String())
	}
	preview, err := client.Call(ctx, hub, protocol.RulePreview, params)
	if err != nil {
		return err
	}
	for _, line := range append(lines, previewLines(preview)...) {
		output.Remark("%s", terminal.Line(line))
	}
	if err := input.ConfirmSaving(ctx, s.yes); err != nil {
		return err
	}
	saved, err := client.Call(ctx, hub, protocol.RuleAddAll, params)
	if err != nil {
		return err
	}
	for _, rule := range saved.Rules {
		fmt.Println("saved", output.ShortID(rule.ID), terminal.Line(rule.String()))
	}
	remarkOnBehind(saved.Behind)
	return nil
}

func previewLines(p protocol.PreviewResult) []string {
	heading := fmt.Sprintf("Past requests that this would have decided: %d (%d waiting now, %d that a person rejected)",
		p.Count, p.Pending, p.Rejected)
	lines := []string{heading}
	const listed = 10
	for _, r := range p.Requests[:min(len(p.Requests), listed)] {
		mark := "  "
		if i := r.Interaction; i.Status == sessions.Rejected && i.Resolution.By.Kind == sessions.ByPerson {
			mark = "! "
		}
		lines = append(lines, mark+render.ResolvedSummary(r.Interaction))
	}
	if p.Count > listed {
		lines = append(lines, fmt.Sprintf("  and %d more", p.Count-listed))
	}
	if p.Saved > 0 {
		lines = append(lines, fmt.Sprintf("Prompts that this would have saved: %d of %d", p.Saved, p.Prompts))
	}
	if p.HeldByPlan > 0 {
		lines = append(lines, fmt.Sprintf("! Requests that it leaves waiting, because their sessions are in plan mode: %d", p.HeldByPlan))
	}
	for _, warning := range p.Warnings {
		lines = append(lines, "! "+warning)
	}
	return lines
}

func remarkOnBehind(machines []string) {
	if len(machines) > 0 {
		output.Remark("! The old rules hold on %s until the next connection.", terminal.Line(strings.Join(machines, ", ")))
	}
}
