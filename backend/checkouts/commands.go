package checkouts

import (
	"context"

	"switchboard/backend/git"
	"switchboard/backend/handover"
	"switchboard/backend/live"
	"switchboard/internal/line"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Sessions is what the commands need of the machine's sessions.
type Sessions interface {
	Change(id string, change func(*live.Session) error) error
	Reserve(ctx context.Context, id string, work func(context.Context, live.Change) error) error
	Occupy(ctx context.Context, work func(context.Context) error) error
}

// Commands is what an operator does with a session's checkout: review, rewind, commit and publish.
// It is safe for concurrent use.
type Commands struct {
	*Checkouts
	Sessions Sessions
	// CheckByHand refuses a session whose files nobody may change in its agent's place.
	CheckByHand func(sessions.Session) error
	// CheckIdle refuses a session in whose folder a person has a command running.
	CheckIdle func(sessionID string) error
	// TearDown readies a worktree for its removal. seen is the command that the actor approves.
	TearDown func(ctx context.Context, actor sessions.Actor, t Teardown, seen string) error
	// Recipients says whose agent is given comments and conflicts.
	Recipients handover.Recipients
	// ReadsUnasked reports whether a session's agent could read a file without anybody's leave.
	ReadsUnasked func(s sessions.Session, path string) bool
	// Answer puts a side question to a session's agent.
	Answer func(ctx context.Context, s sessions.Session, question string) (string, error)
	// Prompt sends a session a prompt.
	Prompt func(context.Context, sessions.Actor, protocol.StartTurnParams) (protocol.StartTurnResult, error)
}

// open returns a session of this machine, and the checkout that it works in.
func (c *Checkouts) open(ctx context.Context, actor sessions.Actor, sessionID string) (sessions.Session, git.Repo, error) {
	head, err := c.store.Head(ctx, sessionID)
	if err != nil {
		return head.Session, git.Repo{}, err
	}
	repo, err := c.Of(ctx, actor, head.Session)
	return head.Session, repo, err
}

// byHand returns a session whose files or branch may be changed in its agent's place.
func (c *Commands) byHand(ctx context.Context, sessionID string) (sessions.Session, error) {
	head, err := c.store.Head(ctx, sessionID)
	if err != nil {
		return head.Session, err
	}
	if err := head.Session.CheckNotTrashed(); err != nil {
		return head.Session, err
	}
	return head.Session, c.CheckByHand(head.Session)
}

// openByHand is open for such a change.
func (c *Commands) openByHand(ctx context.Context, actor sessions.Actor, sessionID string) (sessions.Session, git.Repo, error) {
	s, err := c.byHand(ctx, sessionID)
	if err != nil {
		return s, git.Repo{}, err
	}
	repo, err := c.Of(ctx, actor, s)
	return s, repo, err
}

// trackByHand is track for such a change.
func (c *Commands) trackByHand(ctx context.Context, actor sessions.Actor, sessionID string) (tracked, error) {
	s, err := c.byHand(ctx, sessionID)
	if err != nil {
		return tracked{}, err
	}
	return c.track(ctx, actor, s)
}

// reserve does work between a session's turns. Nothing can overtake it from then on, so the caller's next command goes ahead.
func (c *Commands) reserve(caller context.Context, sessionID string, work func(context.Context, live.Change) error) error {
	return c.Sessions.Reserve(caller, sessionID, func(ctx context.Context, change live.Change) error {
		line.Leave(caller)
		err := work(ctx, change)
		if err == nil {
			c.Refresh(ctx, sessionID, change)
		}
		return err
	})
}

// checkAlone refuses a session in whose worktree another is at work, since its changes include that one's unfinished files.
func (c *Checkouts) checkAlone(ctx context.Context, s sessions.Session) error {
	if s.Worktree == nil {
		return nil
	}
	users, err := c.store.InWorktree(ctx, c.machineID, s.Worktree.Path)
	for _, other := range users {
		if other.ID != s.ID && (other.Status == sessions.Working || other.Status == sessions.Waiting) {
			return errInUse(other)
		}
	}
	return err
}

// tell says in the transcript what an actor has done.
func tell(change live.Change, actor sessions.Actor, done string) error {
	return change(func(s *live.Session) error {
		s.Add(sessions.Notice(actor.Device + " " + done))
		return nil
	})
}
