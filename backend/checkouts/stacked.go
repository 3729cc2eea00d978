package checkouts

import (
	"context"
	"errors"
	"slices"
	"strings"

	"switchboard/backend/git"
	"switchboard/backend/live"
	"switchboard/sessions"
)

// passOnBase gives the worktrees that began from another's branch that one's base, if that has all its commits.
// It is called as that worktree goes, since a merge into its branch would lead nowhere from then on.
func (c *Commands) passOnBase(ctx context.Context, path string) error {
	going, _ := c.holding(path)
	isAbove := func(w made) bool { return w.Base == going.Branch && w.Source == going.Source }
	above := slices.DeleteFunc(slices.Clone(c.current().Worktrees), func(w made) bool { return !isAbove(w) })
	if len(above) == 0 || commitID.MatchString(going.Base) {
		return nil
	}
	if source, err := git.Open(ctx, going.Source); err != nil || !source.IsMerged(ctx, going.Worktree) {
		return nil
	}
	for _, w := range above {
		users, err := c.store.InWorktree(ctx, c.machineID, w.Path)
		for _, user := range users {
			err = errors.Join(err, c.Sessions.Change(user.ID, moveToBase(going.Branch, going.Base)))
		}
		if err != nil {
			return err
		}
	}
	return c.change(func(k *kept) {
		for i, w := range k.Worktrees {
			if isAbove(w) {
				k.Worktrees[i].Base = going.Base
			}
		}
	})
}

// isDeadEnd reports whether a branch was made for a worktree in which nobody works any more.
func (c *Checkouts) isDeadEnd(ctx context.Context, repo git.Repo, branch string) bool {
	if !strings.HasPrefix(branch, branchFolder+"/") {
		return false
	}
	for _, w := range c.current().Worktrees {
		if w.Branch == branch {
			users, err := c.store.InWorktree(ctx, c.machineID, w.Path)
			return err == nil && !slices.ContainsFunc(users, isInUse)
		}
	}
	// The user may have taken it over.
	main, err := git.Open(ctx, repo.Main)
	if err != nil {
		return false
	}
	head, err := main.Head(ctx)
	return err == nil && head.Branch != branch
}

func isInUse(s sessions.Session) bool { return s.ArchivedAt.IsZero() && s.TrashedAt.IsZero() }

func moveToBase(from, to string) func(*live.Session) error {
	return func(s *live.Session) error {
		moved := *s.State().Session.Worktree
		if moved.Base != from {
			return nil
		}
		moved.Base = to
		s.Update(func(session *sessions.Session) { session.Worktree = &moved })
		s.Add(sessions.Notice("Its base is now " + to + ", because " + from + " was merged into that and its worktree removed."))
		return nil
	}
}
