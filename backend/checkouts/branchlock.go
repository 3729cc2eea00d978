package checkouts

import (
	"context"
	"sync"

	"switchboard/backend/git"
)

// branchLocks has the merges and commits that move one branch take turns. Git changes a checkout's files before it moves
// the branch, so the loser of a race would leave those changed.
type branchLocks struct{ all sync.Map }

// lock waits for a branch's turn. Unless it fails, the caller must call unlock.
func (locks *branchLocks) lock(ctx context.Context, repo git.Repo, branch string) (unlock func(), _ error) {
	found, _ := locks.all.LoadOrStore([2]string{repo.Main, branch}, make(chan struct{}, 1))
	held := found.(chan struct{})
	select {
	case held <- struct{}{}:
		return func() { <-held }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
