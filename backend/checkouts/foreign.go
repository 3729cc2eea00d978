package checkouts

import (
	"cmp"
	"context"

	"switchboard/backend/git"
	"switchboard/sessions"
)

// IsForeign reports whether a session's worktree began from a stranger's code.
func (c *Checkouts) IsForeign(s sessions.Session) bool {
	w, _ := c.holding(s.Workspace)
	return w.Foreign
}

// trustIn reports whether a new worktree gets a stranger's code, and if so, the branch that is not the stranger's.
func (c *Checkouts) trustIn(base string, files Files) (isForeign bool, trusted string) {
	for _, other := range c.current().Worktrees {
		if other.Foreign && other.Branch == base {
			return true, other.Trusted
		}
	}
	if trusted, found := c.current().ForeignBranches[base]; found {
		return true, trusted
	}
	if files.Foreign {
		return true, base
	}
	return false, ""
}

// ForeignChanges returns a patch of what a stranger's worktree changes in the files and folders of some names,
// and whether it has any such file. Any other session has none.
func (c *Checkouts) ForeignChanges(ctx context.Context, s sessions.Session, names []string) (patch string, hasAny bool, err error) {
	w, _ := c.holding(s.Workspace)
	if !w.Foreign {
		return "", false, nil
	}
	repo, err := git.Open(ctx, w.Path)
	if err != nil {
		return "", false, err
	}
	patch, err = repo.ChangesTo(ctx, cmp.Or(w.Trusted, w.Base), names)
	if err != nil || patch != "" {
		return patch, true, err
	}
	hasAny, err = repo.Tracks(ctx, names)
	return "", hasAny, err
}
