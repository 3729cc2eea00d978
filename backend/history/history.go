// Package history is what is done with a session's past: moving between its branches, editing and compacting its
// context, retelling it to an agent, and bringing it in from a file or from an agent's own records.
package history

import (
	"context"
	"log/slog"

	"switchboard/backend/agents"
	"switchboard/backend/approvals"
	"switchboard/backend/aside"
	"switchboard/backend/attachments"
	"switchboard/backend/checkouts"
	"switchboard/backend/images"
	"switchboard/backend/lifecycle"
	"switchboard/backend/live"
	"switchboard/backend/turns"
	"switchboard/sessions/blobs"
	"switchboard/sessions/store"
)

// Sessions is what history needs of the machine's sessions.
type Sessions interface {
	Change(id string, change func(*live.Session) error) error
	Reserve(ctx context.Context, id string, work func(context.Context, live.Change) error) error
}

// History is safe for concurrent use.
type History struct {
	MachineID string
	Sessions  Sessions
	Store     *store.Store
	Blobs     *blobs.Store
	Images    *images.Store
	Agents    *agents.Registry
	Approvals *approvals.Approvals
	Aside     *aside.Asker
	Checkouts *checkouts.Commands
	Lifecycle *lifecycle.Lifecycle
	Turns     *turns.Turns
	Log       *slog.Logger

	Attachments *attachments.Store
}
