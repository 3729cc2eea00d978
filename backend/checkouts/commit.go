package checkouts

import (
	"context"
	"fmt"
	"strings"

	"switchboard/backend/git"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Commit commits a session's changes, or those that are chosen.
func (c *Commands) Commit(ctx context.Context, actor sessions.Actor, p protocol.CommitParams) (protocol.BranchStatus, error) {
	if strings.TrimSpace(p.Message) == "" {
		return protocol.BranchStatus{}, fault.Invalid.Errorf("a commit needs a message: write one")
	}
	if p.All && len(p.Paths)+len(p.Whole) > 0 {
		return protocol.BranchStatus{}, fault.Invalid.Errorf("all takes every file: name no paths with it")
	}
	return c.take(ctx, actor, p.SessionID, func(ctx context.Context, s step) error {
		if err := c.checkAlone(ctx, s.session); err != nil {
			return err
		}
		unlock, err := c.branches.lock(ctx, s.repo, s.head.Branch)
		if err != nil {
			return err
		}
		defer unlock()
		selection, err := c.beginCommit(ctx, s.session, p)
		if err != nil {
			return err
		}
		commit, err := s.repo.Commit(ctx, p.Message, selection)
		if commit == "" {
			selection.Parts = nil
		}
		c.endCommit(context.WithoutCancel(ctx), s.session, selection.Parts)
		if err != nil {
			return err
		}
		subject, _, _ := strings.Cut(strings.TrimSpace(p.Message), "\n")
		return tell(s.change, actor, fmt.Sprintf("committed %.8s: %s", commit, subject))
	})
}

// beginCommit says what to commit. From then on, what a hook does to the files is the session's doing.
// The store is not held meanwhile, since a hook may run for minutes.
func (c *Checkouts) beginCommit(ctx context.Context, s sessions.Session, p protocol.CommitParams) (git.Selection, error) {
	t, err := c.track(ctx, sessions.System(), s)
	if err != nil {
		return allOr(p, err)
	}
	defer t.Close()
	split, now, err := t.split(ctx)
	if err != nil {
		return allOr(p, err)
	}
	chosen, err := split.Choose(p.CommitChoice)
	if err != nil {
		return git.Selection{}, err
	}
	if p.Seen != nil {
		if err := chosen.CheckSeen(p.Seen); err != nil {
			return git.Selection{}, err
		}
	}
	selection := git.Selection{All: true}
	if !p.All {
		selection, err = chosen.Selection(ctx)
	}
	if err != nil {
		return selection, err
	}
	return selection, t.Save(now.Point, "commit", true)
}

// allOr lets a commit of everything go ahead without a snapshot.
func allOr(p protocol.CommitParams, err error) (git.Selection, error) {
	if p.All && p.Seen == nil {
		return git.Selection{All: true}, nil
	}
	return git.Selection{}, fmt.Errorf("without a snapshot the session's changes cannot be told from others, "+
		"so a commit can only take every file: %w", err)
}

func (c *Checkouts) endCommit(ctx context.Context, s sessions.Session, parts []git.Part) {
	defer c.snapshots.Abandon(s.ID)
	ctx, cancel := context.WithTimeout(ctx, recordTime)
	defer cancel()
	t, err := c.track(ctx, sessions.System(), s)
	if err == nil {
		defer t.Close()
		err = t.MarkCommitted(ctx, parts)
	}
	if err != nil {
		c.log.Warn("the files were not recorded after a commit", "session", s.ID, "error", err)
	}
}

// status adds to a checkout's status how many of its uncommitted files are a session's. If that cannot be told, all may be.
func (c *Checkouts) status(ctx context.Context, s sessions.Session, repo git.Repo) (protocol.BranchStatus, error) {
	status, err := repo.Status(ctx)
	status.Own = status.Dirty
	if err != nil || status.Dirty == 0 {
		return status, err
	}
	t, err := c.track(ctx, sessions.System(), s)
	if err != nil {
		return status, ctx.Err()
	}
	defer t.Close()
	if split, _, err := t.split(ctx); err == nil {
		status.Own = len(split.Own.Changes)
	}
	return status, ctx.Err()
}
