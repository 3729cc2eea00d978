package follow

import (
	"context"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// WarnOfBudget says what a session's transcript would, to somebody who does not follow that.
func WarnOfBudget(ctx context.Context, hub *connection.Hub, session sessions.Session) {
	// This only adds advice, so a failure is passed over.
	budget, _ := client.Call(ctx, hub, protocol.BudgetGet, protocol.SessionParams{SessionID: session.ID})
	output.Warn(budget.Warnings)
}
