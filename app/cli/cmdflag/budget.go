package cmdflag

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/sessions"
)

// Budget adds a flag for each part of a budget: --max-cost, --max-tokens and --max-time.
func Budget(cmd *cobra.Command, budget *sessions.Budget) {
	usage := map[sessions.Measure]string{
		sessions.CostMeasure:   "stop it once it has cost this `AMOUNT` of US dollars",
		sessions.TokensMeasure: "stop it once it has used this `NUMBER` of tokens, such as 500k",
		sessions.TimeMeasure:   "stop it once it has worked for this `DURATION`, such as 2h",
	}
	for _, m := range sessions.Measures() {
		cmd.Flags().Var(budgetValue{budget, m}, "max-"+string(m), usage[m]+"; 0 for no limit")
	}
}

// BudgetNames lists the flags that Budget adds.
func BudgetNames() []string { return []string{"max-cost", "max-tokens", "max-time"} }

type budgetValue struct {
	budget  *sessions.Budget
	measure sessions.Measure
}

func (v budgetValue) String() string { return "" }

func (v budgetValue) Type() string { return "string" }

func (v budgetValue) Set(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("it cannot be empty")
	}
	amount, err := v.measure.Parse(text)
	*v.budget = v.budget.With(v.measure, amount)
	return err
}
