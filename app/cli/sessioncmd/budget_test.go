package sessioncmd

import (
	"slices"
	"testing"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestAMembersBudgetShowsTheLimitOfItsRun(t *testing.T) {
	run := protocol.RunBudget{Limits: sessions.Amounts{Cost: 3}, Spent: sessions.Amounts{Cost: 4}}
	rows := budgetTable(protocol.BudgetResult{Run: &run})
	want := []string{"its run's cost", "$4.00", "$3.00"}
	if last := rows[len(rows)-1]; !slices.Equal(last, want) {
		t.Errorf("the last row is %q, want %q", last, want)
	}
}
