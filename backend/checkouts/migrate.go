package checkouts

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"switchboard/backend/authorship"
	"switchboard/backend/git"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// Format 1 kept each snapshot in the user's repository, under a ref that named its session. They are moved to the
// private store when a session is first used, and for the other sessions after the daemon's start.

// migrateLine moves the old snapshots of a session that has no journal, and those of the sessions that it is a fork of.
func (c *Checkouts) migrateLine(ctx context.Context, t tracked) error {
	if t.Repo == nil || c.snapshots.Migrated() {
		return nil
	}
	for _, id := range append(slices.Collect(t.Ancestors), t.SessionID) {
		head, err := c.store.Head(ctx, id)
		if err != nil {
			continue
		}
		if err := c.migrate(ctx, *t.Repo, head.Session); err != nil {
			return fmt.Errorf("the snapshots of an earlier version could not be moved: %w", err)
		}
	}
	return nil
}

// migrate moves a session's old snapshots, if any checkout of its repository shows that it has some.
func (c *Checkouts) migrate(ctx context.Context, repo git.Repo, s sessions.Session) error {
	refs, err := repo.OldSnapshots(ctx, s.ID)
	if err != nil || len(refs) == 0 {
		return err
	}
	own, err := git.OpenWorkspace(ctx, s.Workspace)
	if fault.KindOf(err) == fault.NotFound && s.Worktree == nil || err == nil && own.Scope != "." {
		// They are of a repository around its folder, such as the user's whole home, and were never its to keep.
		return repo.DropOldSnapshots(ctx, s.ID)
	}
	if err != nil {
		// Its worktree is gone, and its forks can still go back to its turns.
		own = repo
	}
	folder, err := c.snapshots.OpenCheckout(own)
	if err != nil {
		return err
	}
	defer folder.Close()
	unlock, err := folder.Lock(ctx, s.ID+"/migration")
	if err != nil {
		return err
	}
	defer unlock()
	_, done, err := folder.Last(s.ID)
	if err != nil {
		return err
	}
	if !done {
		turns, err := c.store.Turns(ctx, s.ID, false)
		if err != nil {
			return err
		}
		if err := (authorship.Tracker{Folder: folder, SessionID: s.ID}).Migrate(ctx, oldPoints(s, turns, refs)); err != nil {
			return err
		}
	}
	return repo.DropOldSnapshots(ctx, s.ID)
}

// oldPoints puts a session's old snapshots in order. They are given by the names of their refs.
func oldPoints(s sessions.Session, turns []sessions.Turn, refs map[string]string) []authorship.OldPoint {
	var all []authorship.OldPoint
	add := func(point authorship.OldPoint) {
		if point.ID != "" {
			all = append(all, point)
		}
	}
	for _, turn := range turns {
		ended := turn.FinishedAt
		if ended.IsZero() {
			ended = turn.StartedAt
		}
		add(authorship.OldPoint{ID: refs[before(turn.ID)], Name: before(turn.ID), At: turn.StartedAt, Working: true, Until: ended})
		add(authorship.OldPoint{ID: refs[after(turn.ID)], Name: after(turn.ID), At: ended})
	}
	for name, id := range refs {
		kind, rest, _ := strings.Cut(name, "/")
		if at, err := time.Parse("20060102T150405.000000", rest); err == nil && kind == "rewound" {
			add(authorship.OldPoint{ID: id, Name: rewound, At: at, Working: true, Rewind: true})
		}
		if kind == "named" {
			add(authorship.OldPoint{ID: id, Name: name, At: s.UpdatedAt, Aside: true})
		}
	}
	slices.SortStableFunc(all, func(a, b authorship.OldPoint) int { return a.At.Compare(b.At) })
	if start := refs["start"]; start != "" {
		// For a fork that brought files along, this is from before they came.
		point := authorship.OldPoint{ID: start, Name: "start", At: s.CreatedAt, Working: true, Until: s.UpdatedAt}
		if len(all) > 0 {
			point.At = all[0].At
		}
		all = slices.Insert(all, 0, point)
	}
	return all
}

// MigrateAll moves the old snapshots of all this machine's sessions. Once that has succeeded, it does nothing.
// A folder that is not there, as on a disk that is not mounted, is tried again at the next start.
func (c *Checkouts) MigrateAll(ctx context.Context) {
	if c.snapshots.Migrated() {
		return
	}
	all, err := c.allSessions(ctx)
	complete := true
	repos := map[string]*git.Repo{}
	for _, s := range all {
		repo, known := repos[s.Origin()]
		if !known {
			opened, failure := git.Open(ctx, s.Origin())
			_, missing := os.Stat(s.Origin())
			complete = complete && missing == nil && (failure == nil || fault.KindOf(failure) == fault.NotFound)
			if failure == nil {
				repo = &opened
			}
			repos[s.Origin()] = repo
		}
		if repo != nil {
			err = errors.Join(err, c.migrate(ctx, *repo, s))
		}
	}
	if err == nil && complete && ctx.Err() == nil {
		err = c.snapshots.SetMigrated()
	}
	if err != nil && ctx.Err() == nil {
		c.log.Warn("not all snapshots of an earlier version were moved", "error", err)
	}
}

func (c *Checkouts) allSessions(ctx context.Context) (all []sessions.Session, _ error) {
	const pageSize = 500
	for _, trashed := range []bool{false, true} {
		cursor := ""
		for {
			page, next, err := c.store.Sessions(ctx, store.Filter{MachineID: c.machineID, Trashed: trashed}, cursor, pageSize)
			if err != nil {
				return nil, err
			}
			all = append(all, page...)
			if next == "" {
				break
			}
			cursor = next
		}
	}
	return all, nil
}
