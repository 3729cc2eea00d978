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
	c.recordSummary(ctx, t, now, change)
}

// recordSummary records a state of the files on a session, and on the others that have the same changes.
func (c *Commands) recordSummary(ctx context.Context, t tracked, now authorship.State, change live.Change) {
	record := summarise(ctx, t, now)
	// A session that cannot be written to tells of that by itself.
	_ = change(record)
	for _, other := range c.onSameBranch(ctx, t.session) {
		_ = c.Sessions.Change(other.ID, record)
	}
}

// refreshBranch brings up to date the sessions whose worktree is on a branch that a merge has moved.
func (c *Commands) refreshBranch(ctx context.Context, repo git.Repo, branch string) {
	for _, w := range c.current().Worktrees {
		if w.Branch != branch {
			continue
		}
		// If they cannot be listed, their next turn brings them up to date.
		users, _ := c.store.InWorktree(ctx, c.machineID, w.Path)
		isIdleHere := func(s sessions.Session) bool {
			return s.Status != sessions.Working && s.Status != sessions.Waiting && s.Checkout != nil && s.Checkout.Root == repo.Main
		}
		if at := slices.IndexFunc(users, isIdleHere); at >= 0 {
			id := users[at].ID
			c.Refresh(ctx, id, func(record func(*live.Session) error) error { return c.Sessions.Change(id, record) })
		}
	}
}

// DescribeNew returns what a list says of a new session's files. One that joins a worktree has the changes that are there.
func (c *Checkouts) DescribeNew(ctx context.Context, s sessions.Session) *sessions.Checkout {
	repo, err := git.OpenWorkspace(ctx, s.Workspace)
	if err != nil {
		return nil
	}
	described := describe(ctx, repo)
	if others := c.onSameBranch(ctx, s); len(others) > 0 && others[0].Checkout != nil {
		known := others[0].Checkout
		described.Files, described.Additions, described.Deletions = known.Files, known.Additions, known.Deletions
	}
	return &described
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
