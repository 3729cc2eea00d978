package checkouts

import (
	"context"
	"slices"
	"strings"

	"switchboard/backend/git"
	"switchboard/backend/live"
	"switchboard/sessions"
	"switchboard/sessions/search"
)

// branchFolder begins the name of each branch that is made for a worktree.
const branchFolder = "switchboard"

// branchWords is how many bytes of a name a branch takes.
const branchWords = 30

func tagOf(sessionID string) string { return sessionID[len(sessionID)-8:] }

func branchFor(ctx context.Context, repo git.Repo, sessionID, name string) (string, error) {
	name = strings.Join(strings.Fields(name), " ")
	short := sessions.Cut(name, branchWords)
	isWordCut := short != name && name[len(short)] != ' '
	if space := strings.LastIndexByte(short, ' '); isWordCut && space > 0 {
		short = short[:space]
	}
	words := append(search.Terms(short), tagOf(sessionID))
	return repo.BranchBelow(ctx, branchFolder, strings.Join(words, "-"))
}

// NameBranch names a provisional branch after its session, between turns. One that anything else may know by its name keeps that.
func (c *Commands) NameBranch(ctx context.Context, sessionID string) error {
	return c.Sessions.Reserve(ctx, sessionID, func(ctx context.Context, change live.Change) error {
		s, repo, err := c.open(ctx, sessions.System(), sessionID)
		if err != nil || s.Worktree == nil || !s.Worktree.Provisional {
			return err
		}
		named := *s.Worktree
		named.Provisional = false
		named.Branch, err = c.renameBranch(ctx, repo, s)
		if err != nil {
			return err
		}
		return change(func(live *live.Session) error {
			live.Update(func(session *sessions.Session) {
				session.Worktree = &named
				if session.Checkout != nil && session.Checkout.Branch == s.Worktree.Branch {
					session.Checkout = new(*session.Checkout)
					session.Checkout.Branch = named.Branch
				}
			})
			return nil
		})
	})
}

// renameBranch returns the name that the branch has afterwards. It finishes a renaming that a crash cut short.
func (c *Checkouts) renameBranch(ctx context.Context, repo git.Repo, s sessions.Session) (string, error) {
	c.changing.Lock()
	defer c.changing.Unlock()
	old := s.Worktree.Branch
	wanted, err := branchFor(ctx, repo, s.ID, s.Name)
	if err != nil {
		return old, err
	}
	users, err := c.store.InWorktree(ctx, c.machineID, s.Worktree.Path)
	if err != nil {
		return old, err
	}
	isBase := slices.ContainsFunc(c.current().Worktrees, func(w made) bool { return w.Base == old })
	if wanted == old || len(users) > 1 || isBase || s.PullRequest != "" {
		return old, nil
	}
	renamed, err := repo.RenameUnpublished(ctx, old, wanted)
	if !renamed {
		return old, err
	}
	return wanted, c.change(func(k *kept) {
		if i := slices.IndexFunc(k.Worktrees, func(w made) bool { return w.Path == s.Worktree.Path }); i >= 0 {
			k.Worktrees[i].Branch = wanted
		}
	})
}
