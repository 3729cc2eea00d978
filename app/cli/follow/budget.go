package follow

import (
	"context"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// WarnOfBudget says why a budget will not hold. The transcript says so too, but outside any turn that a command follows.
func WarnOfBudget(ctx context.Context, hub *connection.Hub, session sessions.Session) {
	// This only adds advice, so a failure is passed over.
	budget, _ := client.Call(ctx, hub, protocol.BudgetGet, protocol.SessionParams{SessionID: session.ID})
	output.Warn(budget.Warnings)
}
