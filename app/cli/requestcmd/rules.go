package requestcmd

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
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func rulesCommand() *cobra.Command {
	var (
		machine string
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List the rules that allow, ask about or deny requests, or add or remove some",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			list, err := listRules(ctx, hub, machine)
			if err != nil {
				return err
			}
			if asJSON {
				return output.JSON(list)
			}
			if len(list.Rules) == 0 {
				output.Remark("There are no rules. Begin with `switchboard rules starter`, " +
					"or `switchboard approve ID --always`.")
				return nil
			}
			rows := output.Table{{"ID", "RULE", "WHERE", "UNTIL", "USES", "LAST USED", "FROM"}}
			for _, r := range list.Rules {
				used := "-"
				from := r.CreatedBy
				if r.Uses > 0 {
					used = output.Age(r.LastUsedAt)
				}
				if r.Hub != "" {
					from = "the hub " + r.Hub
				}
				rows.Add(output.ShortID(r.ID), r.String(), scopeText(r.Scope), output.Minute(r.ExpiresAt),
					fmt.Sprint(r.Uses), used, from)
			}
			return rows.Print()
		}),
	}
	cmdflag.Machine(cmd, &machine, "those that hold on the machine with this `NAME`, its own included")
	cmdflag.JSON(cmd, &asJSON)
	cmd.AddCommand(addRuleCommand(), starterCommand(), importRulesCommand(), offerCommand(), statsCommand(), &cobra.Command{
		Use:               "remove RULE...",
		Short:             "Remove rules, by their ids",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: lookup.Complete(ruleIDs),
		RunE:              connection.Run(removeRules),
	})
	return cmd
}

func addRuleCommand() *cobra.Command {
	var rule sessions.Rule
	cmd := &cobra.Command{
		Use:   "add allow|ask|deny [-- COMMAND...]",
		Short: "Add a rule for a command's leading words, a path, a tool or a host",
		Example: `  switchboard rules add allow -w . -- go test
  switchboard rules add deny --path '**/.env'
  switchboard rules add allow --tool edit --path 'src/**' --for 2h`,
		Args: func(cmd *cobra.Command, args []string) error {
			// Without the dashes, an option of the command could be taken for one of ours.
			if len(args) != 1 && cmd.ArgsLenAtDash() != 1 {
				return fault.Invalid.Errorf("give allow, ask or deny, and any command after --")
			}
			return nil
		},
		ValidArgs: []cobra.Completion{"allow", "ask", "deny"},
	}
	cmd.Flags().StringVar(&rule.Path, "path", "",
		"files that match this `GLOB`; a relative one is within the session's workspace")
	cmd.Flags().StringVar(&rule.Tool, "tool", "", "a tool's `NAME`, or read, search, edit, delete, move, execute or fetch")
	cmd.Flags().StringVar(&rule.Host, "host", "", "a `HOST` that a sandbox connects to, such as example.com or *.example.com:8443")
	return savesRules(cmd, func(_ context.Context, _ *connection.Hub, _ string, args []string) ([]sessions.Rule, error) {
		rule.Action = sessions.RuleAction(strings.ToLower(args[0]))
		rule.Command = args[1:]
		return []sessions.Rule{rule}, nil
	})
}

func starterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "starter [NAME]",
		Short: "List the starter sets of rules, or add one",
		Args:  cobra.MaximumNArgs(1),
	}
	for _, set := range protocol.Starters() {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(set.Name, set.Title))
	}
	propose := func(ctx context.Context, hub *connection.Hub, _ string, args []string) ([]sessions.Rule, error) {
		offers, err := client.Call(ctx, hub, protocol.RuleOffers, protocol.OffersParams{})
		if err != nil {
			return nil, err
		}
		rows := output.Table{{"NAME", "RULES", "WHAT"}}
		for _, set := range offers.Starters {
			if len(args) > 0 && strings.EqualFold(args[0], set.Name) {
				return set.Rules, nil
			}
			rows.Add(set.Name, fmt.Sprint(len(set.Rules)), set.Title)
		}
		if len(args) > 0 {
			return nil, fault.Invalid.Errorf("there is no starter set %.40q: see `switchboard rules starter`", args[0])
		}
		return nil, rows.Print()
	}
	return savesRules(cmd, propose)
}

func importRulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [FILE]",
		Short: "Add the permissions of Claude Code's settings.json as rules",
		Long: `Add the permissions of Claude Code's settings.json as rules, which then hold for every agent. With no
FILE, it is the user's own on the hub's machine, or on the one that --machine names.`,
		Args: cobra.MaximumNArgs(1),
	}
	propose := func(ctx context.Context, hub *connection.Hub, machine string, args []string) (_ []sessions.Rule, err error) {
		params := protocol.OffersParams{Machine: machine}
		if len(args) > 0 {
			params.ClaudeSettings, err = input.ReadText(args[0])
			if err != nil {
				return nil, err
			}
			// No text would mean the user's own file.
			params.ClaudeSettings = cmp.Or(params.ClaudeSettings, "{}")
		}
		offers, err := client.Call(ctx, hub, protocol.RuleOffers, params)
		if err != nil {
			return nil, err
		}
		for _, skipped := range offers.Skipped {
			output.Remark("Skipped %s", terminal.Line(skipped))
		}
		if len(offers.Claude) == 0 {
			return nil, fault.NotFound.Errorf("Claude Code's settings have no permission that can become a rule")
		}
		return offers.Claude, nil
	}
	return savesRules(cmd, propose)
}

func removeRules(ctx context.Context, hub *connection.Hub, args []string) error {
	all, err := ruleCandidates(ctx, hub)
	if err != nil {
		return err
	}
	find := func(part string) (protocol.ListedRule, error) { return lookup.Pick("rule", part, all) }
	chosen, err := lookup.PickEach(args, find, func(r protocol.ListedRule) string { return r.ID })
	if err != nil {
		return err
	}
	for _, rule := range chosen {
		if rule.Hub != "" {
			return fmt.Errorf("rule %s comes from the hub %s: remove it there", output.ShortID(rule.ID), rule.Hub)
		}
		result, err := client.Call(ctx, hub, protocol.RuleRemove, protocol.RuleIDParams{RuleID: rule.ID})
		if err != nil {
			return err
		}
		fmt.Println("removed", terminal.Line(rule.String()))
		remarkOnBehind(result.Behind)
	}
	return nil
}

func listRules(ctx context.Context, hub *connection.Hub, machine string) (protocol.ListRulesResult, error) {
	return client.Call(ctx, hub, protocol.RuleList, protocol.MachineParams{Machine: machine})
}

func ruleCandidates(
	ctx context.Context, hub *connection.Hub,
) (candidates []lookup.Candidate[protocol.ListedRule], _ error) {
	list, err := listRules(ctx, hub, "")
	for _, r := range list.Rules {
		candidates = append(candidates, lookup.Candidate[protocol.ListedRule]{ID: r.ID, Title: r.String(), Value: r})
	}
	return candidates, err
}

func ruleIDs(ctx context.Context, hub *connection.Hub) ([]cobra.Completion, error) {
	candidates, err := ruleCandidates(ctx, hub)
	return lookup.Completions(candidates), err
}

func scopeText(scope sessions.RuleScope) string {
	var parts []string
	if scope.SessionID != "" {
		parts = append(parts, "in session "+output.ShortID(scope.SessionID))
	}
	if scope.Workspace != "" {
		parts = append(parts, "in "+scope.Workspace)
	}
	if scope.Machine != "" {
		parts = append(parts, "on "+scope.Machine)
	}
	return cmp.Or(strings.Join(parts, " "), "everywhere")
}
