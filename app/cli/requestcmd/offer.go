package requestcmd

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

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

func offerCommand() *cobra.Command {
	var (
		how          saveFlags
		params       protocol.ProposeParams
		save, asJSON bool
		without      []string
	)
	cmd := &cobra.Command{
		Use:   "offer",
		Short: "List rules that would save prompts, from a project's own scripts and from the audit, or add them",
		Example: `  switchboard rules offer -w .
  switchboard rules offer -w . --save --without cat --without 'git commit'`,
		Args: cobra.NoArgs,
	}
	how.register(cmd)
	cmdflag.Machine(cmd, &params.Machine, "for the machine with this `NAME`")
	cmdflag.JSON(cmd, &asJSON)
	cmd.Flags().StringVarP(&params.Workspace, "workspace", "w", "", "for the project in this `FOLDER`, whose files are read too")
	cmd.Flags().BoolVar(&save, "save", false, "add them")
	cmd.Flags().StringArrayVar(&without, "without", nil, "leave out the offer with these `WORDS`; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("json", "save")
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) (err error) {
		if !save && slices.ContainsFunc([]string{"without", "for", "yes"}, cmd.Flags().Changed) {
			return fault.Invalid.Errorf("--without, --for and --yes are about saving: add --save")
		}
		if err := refuseEmptyScope(cmd); err != nil {
			return err
		}
		params.Workspace, err = hub.GivenFolder(ctx, params.Machine, params.Workspace)
		if err != nil {
			return err
		}
		proposal, err := client.Call(ctx, hub, protocol.RulePropose, params)
		switch {
		case err != nil:
			return err
		case asJSON:
			return output.JSON(proposal)
		case !save || len(proposal.Offers) == 0:
			return printOffers(proposal)
		}
		rules, err := chooseOffers(proposal.Offers, without)
		if err != nil {
			return err
		}
		return how.save(ctx, hub, rules, proposal.Scope)
	})
	return cmd
}

func printOffers(proposal protocol.ProposeResult) error {
	for _, skipped := range proposal.Skipped {
		output.Remark("Skipped %s", terminal.Line(skipped))
	}
	if len(proposal.Offers) == 0 {
		output.Remark("There is nothing to offer. Offers come from the project that --workspace names, " +
			"and from what was approved more than once.")
		return nil
	}
	rows := output.Table{{"RULE", "SAVES", "FROM", "CAUTION"}}
	for _, offer := range proposal.Offers {
		rows.Add(offer.Rule.String(), fmt.Sprint(offer.Saves), offer.Source, offer.Caution)
	}
	if err := rows.Print(); err != nil {
		return err
	}
	if proposal.Prompts > 0 {
		subject := fmt.Sprintf("These %d", len(proposal.Offers))
		if len(proposal.Offers) == 1 {
			subject = "This"
		}
		output.Remark("%s would have saved %d of %d prompts.", subject, proposal.Saved, proposal.Prompts)
	}
	output.Remark("Add --save to allow them %s.", terminal.Line(scopeText(proposal.Scope)))
	return nil
}

// chooseOffers returns the rules of all offers but those that are named, with or without "allow" and their variables.
func chooseOffers(offers []protocol.Offer, without []string) (rules []sessions.Rule, _ error) {
	for _, unwanted := range without {
		isNamed := func(offer protocol.Offer) bool {
			_, words := offer.Rule.Words()
			text := offer.Rule.String()
			return unwanted == text || "allow "+unwanted == text || len(words) > 0 && unwanted == strings.Join(words, " ")
		}
		if !slices.ContainsFunc(offers, isNamed) {
			return nil, fault.Invalid.Errorf("there is no offer %.80q: see them without --save", unwanted)
		}
		offers = slices.DeleteFunc(offers, isNamed)
	}
	for _, offer := range offers {
		rules = append(rules, offer.Rule)
		if offer.Caution != "" {
			output.Remark("! %s: it %s.", terminal.Line(offer.Rule.String()), terminal.Line(offer.Caution))
		}
	}
	return rules, nil
}

func statsCommand() *cobra.Command {
	var (
		params protocol.SummaryParams
		since  time.Duration
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show the share of agents' requests that was put to a person",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			fleet, err := hub.Fleet(ctx)
			if err != nil {
				return err
			}
			if since > 0 {
				params.Since = time.Now().Add(-since - fleet.Skew)
			}
			summary, err := client.Call(ctx, hub, protocol.AuditSummary, params)
			switch {
			case err != nil:
				return err
			case asJSON:
				return output.JSON(summary)
			case summary.Requests == 0:
				output.Remark("No agent has made a request.")
				return nil
			}
			share := 100 * float64(summary.Asked) / float64(summary.Requests)
			fmt.Printf("A person was asked about %d of %d requests (%.0f%%). Rules decided %d, and modes %d.\n",
				summary.Asked, summary.Requests, share, summary.ByRule, summary.ByMode)
			return nil
		}),
	}
	cmdflag.Machine(cmd, &params.Machine, "only those of the machine with this `NAME`")
	cmdflag.JSON(cmd, &asJSON)
	cmd.Flags().Var((*durationValue)(&since), "since", "only those of this last while, such as 2h or 7d")
	return cmd
}
