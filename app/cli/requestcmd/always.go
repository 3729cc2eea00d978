package requestcmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// offerAlways gives approve the flags by which it saves a rule.
func offerAlways(cmd *cobra.Command) {
	var (
		always bool
		scope  string
		how    saveFlags
	)
	cmd.Flags().BoolVar(&always, "always", false,
		"also save a rule that allows such requests: the one suggested, or the words after --")
	cmd.Flags().StringVar(&scope, "scope", "workspace",
		"`WHERE` that rule holds: session, workspace, machine or everywhere")
	cmdflag.OfferChoices(cmd, "scope", "session", "workspace", "machine", "everywhere")
	how.register(cmd)
	for _, other := range []string{"all", "mode", "message", "comment"} {
		cmd.MarkFlagsMutuallyExclusive("always", other)
	}
	once := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case !always && slices.ContainsFunc([]string{"scope", "for", "yes"}, cmd.Flags().Changed):
			return fault.Invalid.Errorf("--scope, --for and --yes are about a rule: add --always")
		case !always:
			return once(cmd, args)
		case len(args) > 1 && cmd.ArgsLenAtDash() != 1:
			return fault.Invalid.Errorf("--always takes one request, and any words for its rule after --")
		}
		return connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			return allowAlways(ctx, hub, args[0], args[1:], scope, how)
		})(cmd, args)
	}
}

// allowAlways saves a rule that covers a request, and approves the request.
func allowAlways(ctx context.Context, hub *connection.Hub, part string, words []string, where string, how saveFlags) error {
	request, err := lookup.Request(ctx, hub, part)
	if err != nil {
		return err
	}
	session, err := hub.GetSession(ctx, request.SessionID)
	if err != nil {
		return err
	}
	scope, err := scopeAround(session, where)
	if err != nil {
		return err
	}
	rules, err := rulesAllowing(ctx, hub, request, words)
	if err != nil {
		return err
	}
	if err := how.save(ctx, hub, rules, scope); err != nil {
		return err
	}

	// Saving has settled the request, unless the rule does not cover it.
	resolved, err := hub.Resolve(ctx, request, protocol.ResolveParams{Decision: protocol.Approve})
	if fault.KindOf(err) == fault.AlreadyResolved {
		output.Remark("%s: %s", render.Gist(request), terminal.Line(err.Error()))
		return nil
	}
	if err != nil {
		return err
	}
	if session.Mode == sessions.ModePlan {
		output.Remark("! No rule allows this while the session is in plan mode, so it is approved this once.")
	} else {
		output.Remark("! The rules do not cover this request, so the next one like it will ask again.")
	}
	fmt.Println(render.ResolvedLine(resolved))
	return nil
}

// scopeAround returns the scope that the value of --scope means for a session.
func scopeAround(session sessions.Session, where string) (sessions.RuleScope, error) {
	switch where {
	case "session":
		return sessions.RuleScope{SessionID: session.ID}, nil
	case "workspace":
		return sessions.RuleScope{Machine: session.Machine, MachineID: session.MachineID, Workspace: session.Workspace}, nil
	case "machine":
		return sessions.RuleScope{Machine: session.Machine, MachineID: session.MachineID}, nil
	case "everywhere":
		return sessions.RuleScope{}, nil
	}
	return sessions.RuleScope{}, fault.Invalid.Errorf("there is no scope %.40q: "+
		"use session, workspace, machine or everywhere",
		where)
}

// rulesAllowing returns a rule for the words that were given, or else the rules that the hub suggests.
func rulesAllowing(
	ctx context.Context, hub *connection.Hub, request sessions.Interaction, words []string,
) ([]sessions.Rule, error) {
	if request.Kind != sessions.ApprovalKind {
		return nil, fault.Invalid.Errorf("no rule decides a %s: leave out --always", request.Kind)
	}
	if len(words) > 0 {
		return []sessions.Rule{{Action: sessions.RuleAllow, Command: words}}, nil
	}
	params := protocol.InteractionParams{SessionID: request.SessionID, InteractionID: request.ID}
	suggested, err := client.Call(ctx, hub, protocol.RuleSuggest, params)
	if err != nil {
		return nil, err
	}
	if len(suggested.Rules) == 0 {
		return nil, fault.Invalid.Errorf("no narrow rule can allow this request (see `switchboard show %s`): "+
			"approve it without --always",
			output.ShortID(request.ID))
	}
	return suggested.Rules, nil
}
