package authorship

import (
	"context"
	"time"

	"switchboard/backend/snapshots"
)

// OldPoint is a snapshot that format 1 kept in the user's repository, and what its point is to say.
type OldPoint struct {
	ID, Name string
	// At is a time at which the same commit was checked out.
	At      time.Time
	Working bool
	// Aside is set for a snapshot that is only kept, and that says nothing of whose work the files are.
	Aside bool
}

// Migrate writes a session's journal from its snapshots of format 1, which are given in order. It is written whole or
// not at all.
func (t Tracker) Migrate(ctx context.Context, old []OldPoint) error {
	var (
		aside, journal []snapshots.Point
		copied         snapshots.Copied
		err            error
	)
	for _, one := range old {
		if one.ID != copied.Old {
			copied, err = t.CopyOld(ctx, one.ID, copied)
		}
		if err != nil {
			return err
		}
		p := first(copied.New, t.Repo.HeadAt(ctx, one.At))
		if len(journal) > 0 && !one.Aside {
			p, err = step{Tracker: t, from: journal[len(journal)-1], files: p.Files, head: p.Head}.take(ctx)
		}
		if err != nil {
			return err
		}
		p.Name, p.Alias, p.Working = one.Name, one.ID, one.Working
		if one.Aside {
			aside = append(aside, p)
		} else {
			journal = append(journal, p)
		}
	}
	return t.Append(t.SessionID, append(aside, journal...)...)
}
