package sessioncmd

import (
	"context"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func budgetCommand() *cobra.Command {
	var (
		given         sessions.Budget
		machine       string
		reset, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "budget [SESSION]",
		Short: "Show or change what a session or a team run may spend",
		Long: `Show or change what a session or a team run may spend. With no SESSION, show the machine's daily budget.

The defaults and the daily budget are settings: see budget and daily_budget in switchboard config.`,
		Example:           "  switchboard budget 91f4a20c --max-cost 5 --max-time 2h",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: lookup.Complete(lookup.SessionIDs),
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) (err error) {
		var result protocol.BudgetResult
		switch {
		case len(args) > 0:
			result, err = budgetOf(ctx, hub, args[0], given, reset)
		case reset || given != sessions.Budget{}:
			err = fault.Invalid.Errorf("name a session, or run `switchboard config set daily_budget.cost AMOUNT` for the whole machine")
		default:
			result, err = client.Call(ctx, hub, protocol.BudgetToday, protocol.MachineParams{Machine: machine})
		}
		if err != nil {
			return err
		}
		if asJSON {
			return output.JSON(result)
		}
		output.Warn(result.Warnings)
		return budgetTable(result).Print()
	})
	cmdflag.Budget(cmd, &given)
	cmd.Flags().BoolVar(&reset, "reset", false, "go back to the machine's default, but for the limits that are given")
	cmdflag.Machine(cmd, &machine, "the `NAME` of the machine whose day to show (default: the hub's)")
	cmdflag.JSON(cmd, &asJSON)
	return cmd
}

func budgetOf(ctx context.Context, hub *connection.Hub, id string, given sessions.Budget, reset bool) (protocol.BudgetResult, error) {
	session, err := lookup.Session(ctx, hub, id)
	if err != nil {
		return protocol.BudgetResult{}, err
	}
	if given == (sessions.Budget{}) && !reset {
		return client.Call(ctx, hub, protocol.BudgetGet, protocol.SessionParams{SessionID: session.ID})
	}
	if !reset {
		given = given.Or(session.Budget)
	}
	return client.Call(ctx, hub, protocol.BudgetSet, protocol.SetBudgetParams{SessionID: session.ID, Budget: given})
}

func budgetTable(budget protocol.BudgetResult) output.Table {
	rows := output.Table{{"", "USED", "LIMIT"}}
	for _, m := range sessions.Measures() {
		if limit := budget.Limits.Of(m); limit > 0 {
			rows.Add(string(m), m.Format(budget.Spent.Of(m)), m.Format(limit))
		} else if m != sessions.TimeMeasure {
			rows.Add(string(m), m.Format(budget.Spent.Of(m)), "none")
		}
	}
	if budget.Run == nil {
		return rows
	}
	for _, m := range sessions.Measures() {
		if limit := budget.Run.Limits.Of(m); limit > 0 {
			rows.Add("its run's "+string(m), m.Format(budget.Run.Spent.Of(m)), m.Format(limit))
		}
	}
	return rows
}
