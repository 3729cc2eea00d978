// Package lifecycle takes a session from its creation, through changes of its settings, to the trash and its purge.
package lifecycle

import (
	"context"
	"log/slog"

	"switchboard/backend/agents"
	"switchboard/backend/approvals"
	"switchboard/backend/attachments"
	"switchboard/backend/checkouts"
	"switchboard/backend/config"
	"switchboard/backend/live"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// Sessions is what the lifecycle needs of the machine's sessions.
type Sessions interface {
	Create(ctx context.Context, id string, prepare func() (sessions.Session, error), fill func(*live.Session) error) (sessions.Session, error)
	Change(id string, change func(*live.Session) error) error
	Reserve(ctx context.Context, id string, work func(context.Context, live.Change) error) error
	Occupy(ctx context.Context, work func(context.Context) error) error
	Wake(ctx context.Context, id string) error
}

// Memories erases what was drawn from a session's prompts.
type Memories interface {
	ForgetSession(ctx context.Context, sessionID string) error
}

// Keeper is a feature that keeps files of sessions.
type Keeper interface {
	Forget(sessionID string) error
}

// Lifecycle is safe for concurrent use.
type Lifecycle struct {
	MachineID string
	// MachineName is asked each time, since a machine can be renamed.
	MachineName func() string
	Sessions    Sessions
	Store       *store.Store
	Blobs       *blobs.Store
	Config      *config.Current
	Agents      *agents.Registry
	Approvals   *approvals.Approvals
	Checkouts   *checkouts.Checkouts
	Memories    Memories
	Summaries   Keeper
	Sandboxes   Keeper
	Attachments *attachments.Store
	Log         *slog.Logger
}

// change makes a short change to a session, and returns the session as it then is.
func (l *Lifecycle) change(id string, change func(*live.Session) error) (protocol.SessionResult, error) {
	var result protocol.SessionResult
	err := l.Sessions.Change(id, func(s *live.Session) error {
		err := change(s)
		result.Session = s.State().Session
		return err
	})
	return result, err
}

// Close stops a session's agent, cancels its running turn and holds the queued ones. A prompt reopens it.
func (l *Lifecycle) Close(_ context.Context, _ sessions.Actor, p protocol.SessionParams) (protocol.SessionResult, error) {
	return l.change(p.SessionID, func(s *live.Session) error {
		s.Close()
		return nil
	})
}

// Wake starts a session's agent without a prompt, so that its models and commands become known.
func (l *Lifecycle) Wake(ctx context.Context, _ sessions.Actor, p protocol.SessionParams) (protocol.SessionResult, error) {
	if err := l.Sessions.Wake(ctx, p.SessionID); err != nil {
		return protocol.SessionResult{}, err
	}
	return l.change(p.SessionID, func(*live.Session) error { return nil })
}
