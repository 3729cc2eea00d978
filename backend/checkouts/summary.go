package checkouts

import (
	"cmp"
	"context"
	"slices"
	"time"

	"switchboard/backend/authorship"
	"switchboard/backend/git"
	"switchboard/backend/live"
	"switchboard/sessions"
)

// summaryTime is how long a turn's end or a command waits for the size of a session's changes.
const summaryTime = 2 * time.Second

// Describe returns what a list says of a folder's repository, or nil if it is in none.
func Describe(ctx context.Context, dir string) *sessions.Checkout {
	repo, err := git.OpenWorkspace(ctx, dir)
	if err != nil {
		return nil
	}
	described := describe(ctx, repo)
	return &described
}

// describe leaves out what cannot be told.
func describe(ctx context.Context, repo git.Repo) sessions.Checkout {
	// A repository around the user's home says nothing of which project a folder is.
	if repo.Scope != "." {
		return sessions.Checkout{}
	}
	remote, _ := repo.RemoteName(ctx)
	head, _ := repo.Head(ctx)
	return sessions.Checkout{
		Remote: sessions.Cut(remote, sessions.ExcerptLimit), Root: repo.Main, Branch: sessions.Cut(head.Branch, sessions.ExcerptLimit),
	}
}

// summarise records a state of the files on their session. A size that cannot be told is left out, and not left as it was.
func summarise(ctx context.Context, t tracked, now authorship.State) func(*live.Session) error {
	var summary sessions.Checkout
	if t.Repo != nil {
		summary = describe(ctx, *t.Repo)
	}
	ctx, cancel := context.WithTimeout(ctx, summaryTime)
	defer cancel()
	if span, _, err := t.work(ctx, now); err == nil {
		changes, _ := t.Changes(ctx, span)
		summary.Files = len(changes)
		for _, change := range changes {
			summary.Additions += change.File.Additions
			summary.Deletions += change.File.Deletions
		}
	}
	return func(s *live.Session) error {
		s.Update(func(session *sessions.Session) {
			if *cmp.Or(session.Checkout, &sessions.Checkout{}) != summary {
				session.Checkout = &summary
			}
		})
		return nil
	}
}

// Refresh brings a reserved session's summary up to date, if its files can be read.
func (c *Commands) Refresh(ctx context.Context, sessionID string, change live.Change) {
	t, err := c.trackID(ctx, sessions.System(), sessionID)
	if err != nil {
		return
	}
	defer t.Close()
	now, err := t.Now(ctx)
	if err != nil {
		return
	}
	record := summarise(ctx, t, now)
	// A session that cannot be written to tells of that by itself.
	_ = change(record)
	for _, other := range c.onSameBranch(ctx, t.session) {
		_ = c.Sessions.Change(other.ID, record)
	}
}

// onSameBranch returns the forks, members and other sessions whose changes are the same as those of one in a worktree.
func (c *Checkouts) onSameBranch(ctx context.Context, s sessions.Session) []sessions.Session {
	if s.Worktree == nil {
		return nil
	}
	// If they cannot be listed, their next turn brings them up to date.
	users, _ := c.store.InWorktree(ctx, c.machineID, s.Worktree.Path)
	return slices.DeleteFunc(users, func(other sessions.Session) bool {
		return other.ID == s.ID || other.Worktree.Base != s.Worktree.Base || !other.TrashedAt.IsZero()
	})
}
