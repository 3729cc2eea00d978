package authorship

import (
	"context"
	"slices"

	"switchboard/backend/git"
	"switchboard/backend/snapshots"
)

// step is the way from a point of the journal to later files.
type step struct {
	Tracker
	from        snapshots.Point
	files, head string
	// notes are those of the later files. They are nil if those are no longer on the disk, where git could be asked about them.
	notes *snapshots.Notes

	// edited is what has changed on the disk, and committed the paths at which the head has.
	edited    []git.Row
	committed paths
	// dirty has the paths that are uncommitted now.
	dirty paths
}

// take returns the point for the later files.
func (s step) take(ctx context.Context) (snapshots.Point, error) {
	next := snapshots.Point{Files: s.files, Head: s.head, Without: s.from.Without, Committed: s.from.Committed, Displaced: s.from.Displaced}
	moved := s.Repo != nil && s.head != s.from.Head
	hasNoWork := s.from.Without == s.from.Files && s.from.Committed == s.from.Files && s.from.Displaced.Files == ""
	switch {
	case !s.from.Working && hasNoWork && !moved:
		return first(s.files, s.head), nil
	case !moved && (s.from.Working && s.Foreign == nil || s.files == s.from.Files):
		return next, nil
	}
	err := s.look(ctx, moved)
	if err != nil {
		return next, err
	}
	next, err = s.carryEdits(ctx, next)
	if err != nil || s.from.Working && !moved {
		return next, err
	}
	if moved {
		next, err = s.carryHead(ctx, next)
	}
	if err != nil {
		return next, err
	}
	return s.followDisplaced(ctx, next)
}

func (s step) carryHead(ctx context.Context, next snapshots.Point) (_ snapshots.Point, err error) {
	next.Without, err = s.carryArrivals(ctx, next.Without)
	if err != nil {
		return next, err
	}
	next.Committed, err = s.carryCommits(ctx, next)
	return next, err
}

func (s *step) look(ctx context.Context, moved bool) error {
	edited, err := s.Rows(ctx, s.from.Files, s.files)
	s.edited = edited
	if err != nil || !moved {
		return err
	}
	committed, err := s.Repo.Objects().Rows(ctx, s.from.Head, s.head)
	if err != nil {
		// Git has pruned the old head, as after a rebase. Whatever changed may have come with a commit.
		committed = edited
	}
	s.committed = setOf(git.PathsOf(committed))
	if s.notes == nil {
		s.dirty, err = s.differFromHead(ctx, git.PathsOf(committed))
		return err
	}
	dirty, err := s.Repo.Uncommitted(ctx)
	s.dirty = setOf(dirty)
	return err
}

// differFromHead stands in for git status, for files of the past.
func (s step) differFromHead(ctx context.Context, among []string) (paths, error) {
	atHead, err := s.AsInCommit(ctx, s.files, s.head, among)
	if err != nil {
		return nil, err
	}
	rows, err := s.Rows(ctx, atHead, s.files)
	return setOf(git.PathsOf(rows)), err
}

// carryEdits takes in what others have changed on the disk. An edit of the session's own lines becomes part of its work,
// unless it came with a commit.
func (s step) carryEdits(ctx context.Context, next snapshots.Point) (snapshots.Point, error) {
	edited := s.othersEdits()
	if s.from.Working && len(edited) == 0 {
		return next, nil
	}
	carry := func(onto string) (string, error) {
		if onto == s.from.Files && !s.from.Working {
			return s.files, nil
		}
		withCommit, byHand := s.committed.split(edited)
		onto, byHand, err := s.followRenames(ctx, onto, byHand)
		if err != nil {
			return "", err
		}
		onto, _, err = s.Carry(ctx, onto, withCommit, snapshots.Theirs)
		if err != nil {
			return "", err
		}
		onto, _, err = s.Carry(ctx, onto, byHand, snapshots.Ours)
		if err != nil || s.notes == nil {
			return onto, err
		}
		return s.AddNotes(ctx, onto, *s.notes)
	}
	without, err := carry(next.Without)
	if err != nil {
		return next, err
	}
	committed := without
	if next.Committed != next.Without {
		committed, err = carry(next.Committed)
	}
	next.Without, next.Committed = without, committed
	return next, err
}

// othersEdits returns the changes on the disk that are not the session's.
func (s step) othersEdits() []git.Row {
	if !s.from.Working {
		return s.edited
	}
	if s.Foreign == nil {
		return nil
	}
	isForeign := map[string]bool{}
	added := map[git.Blob]bool{}
	for _, row := range s.edited {
		isForeign[row.Path] = s.Foreign(row)
		if isForeign[row.Path] && row.Old.Absent() {
			added[row.New] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.edited), func(row git.Row) bool {
		// The two halves of a rename stay together. All empty files are alike, though.
		wasMoved := row.New.Absent() && added[row.Old] && !row.Old.Holds(nil)
		return !isForeign[row.Path] && !wasMoved
	})
}

// carryArrivals takes in the commits from elsewhere that carryEdits has not seen on the disk.
func (s step) carryArrivals(ctx context.Context, without string) (string, error) {
	for _, arrival := range s.Repo.Arrivals(ctx, s.from.Head, s.head) {
		if !s.from.Working && !arrival.Concluded {
			continue
		}
		brought, err := s.Repo.Objects().Rows(ctx, arrival.From, arrival.To)
		if err != nil {
			// With its commits pruned, all that is committed now may have come with it.
			return s.takeClean(ctx, without, s.edited)
		}
		if !s.from.Working {
			_, brought = setOf(git.PathsOf(s.edited)).split(brought)
		}
		rows, err := s.onDisk(ctx, without, brought)
		if err != nil {
			return "", err
		}
		without, _, err = s.Carry(ctx, without, rows, snapshots.Theirs)
		if err != nil {
			return "", err
		}
	}
	return without, nil
}

// takeClean gives a state the new side of those rows that are committed now.
func (s step) takeClean(ctx context.Context, state string, rows []git.Row) (string, error) {
	_, clean := s.dirty.split(rows)
	return s.Set(ctx, state, results(clean))
}

// carryCommits moves the committed state along with the head, whoever has moved that.
func (s step) carryCommits(ctx context.Context, next snapshots.Point) (string, error) {
	pending, err := s.Rows(ctx, next.Committed, s.files)
	if err != nil {
		return "", err
	}
	taken, err := s.takenAlong(ctx, next.Committed, pending)
	if err != nil {
		return "", err
	}
	committed, err := s.takeClean(ctx, next.Committed, pending)
	if err != nil {
		return "", err
	}
	committed, err = s.Set(ctx, committed, results(taken))
	if err != nil {
		return "", err
	}
	moved, err := s.Repo.Objects().Rows(ctx, s.from.Head, s.head)
	if err != nil {
		return committed, ctx.Err()
	}
	moved, _ = s.dirty.split(moved)
	_, moved = setOf(git.PathsOf(taken)).split(moved)
	if !s.from.Working {
		work, err := s.Rows(ctx, next.Without, s.files)
		if err != nil {
			return "", err
		}
		moved, _ = setOf(git.PathsOf(work)).split(moved)
		_, moved = setOf(git.PathsOf(s.edited)).split(moved)
	}
	rows, err := s.onDisk(ctx, committed, moved)
	if err != nil {
		return "", err
	}
	committed, _, err = s.Carry(ctx, committed, rows, snapshots.Theirs)
	return committed, err
}

// onDisk turns rows of the user's repository into rows of the store, to be carried into a state.
func (s step) onDisk(ctx context.Context, state string, stored []git.Row) ([]git.Row, error) {
	names := git.PathsOf(stored)
	inState, err := s.At(ctx, state, names)
	if err != nil {
		return nil, err
	}
	present, err := s.At(ctx, s.files, names)
	if err != nil {
		return nil, err
	}
	atHead, err := s.Repo.Objects().At(ctx, s.head, names)
	if err != nil {
		return nil, err
	}
	older, newer := map[string]git.Blob{}, map[string]git.Blob{}
	for _, row := range stored {
		// The disk knows best what a checkout makes of a file, which a sparse one leaves out.
		isOnDisk := row.New == atHead[row.Path] && !s.dirty[row.Path]
		if !isOnDisk {
			newer[row.Path] = row.New
		}
		if !inState[row.Path].Absent() {
			older[row.Path] = row.Old
		}
	}
	old, err := s.exported(ctx, older)
	if err != nil {
		return nil, err
	}
	converted, err := s.exported(ctx, newer)
	if err != nil {
		return nil, err
	}
	rows := slices.Clone(stored)
	for i, row := range rows {
		rows[i].Old, rows[i].New = old[row.Path], present[row.Path]
		if _, wasExported := newer[row.Path]; wasExported {
			rows[i].New = converted[row.Path]
		}
	}
	return rows, nil
}

// exported returns, for blobs of the user's repository, those that the store has for the same files.
func (t Tracker) exported(ctx context.Context, stored map[string]git.Blob) (map[string]git.Blob, error) {
	id, err := t.AsStored(ctx, "", stored)
	if err != nil {
		return nil, err
	}
	rows, err := t.Rows(ctx, "", id)
	return results(rows), err
}
