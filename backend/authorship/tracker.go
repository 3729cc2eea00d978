// Package authorship tells a session's work from everybody else's in the same files, so that what is shown, what is
// committed and what is rewound are all that work and nothing more.
//
// Beside each snapshot, a session's journal has the files as they would be without the session. What changes while the
// session works leaves that state alone, and so becomes its work. What changes between its turns, and what comes with
// commits from elsewhere, is carried into that state too.
package authorship

import (
	"context"
	"iter"
	"slices"

	"switchboard/backend/git"
	"switchboard/backend/snapshots"
)

// Tracker follows one session in its checkout. It belongs to one goroutine, which closes its Folder.
type Tracker struct {
	*snapshots.Folder
	SessionID string
	// Ancestors gives the sessions that it is a fork of, the nearest first. Their work in this checkout is its own too.
	Ancestors iter.Seq[string]
	// Foreign, if set, reports whether a file is known to be as somebody else has left it.
	Foreign func(git.Row) bool
	// Denied, if set, reports whether the rules keep the session from a file, which a commit then takes only by choice.
	Denied func(path string) bool
}

// State is the present, which the journal does not have yet.
type State struct {
	snapshots.Point
	Snapshot *snapshots.Snapshot
	// Previous is the session's last point. It is the zero value before the first.
	Previous snapshots.Point
}

// Work is the span from the files without the session's work to those with it.
func Work(p snapshots.Point) snapshots.Span { return snapshots.Span{From: p.Without, To: p.Files} }

// Now looks at the files.
func (t Tracker) Now(ctx context.Context) (State, error) {
	last, owner, err := t.last()
	if err != nil {
		return State{}, err
	}
	var head string
	if t.Repo != nil {
		head, err = t.Repo.HeadCommit(ctx)
		if err != nil {
			return State{}, err
		}
	}
	snapshot, err := t.Take(ctx)
	if err != nil {
		return State{}, err
	}
	now := State{Snapshot: snapshot, Point: first(snapshot.ID, head)}
	if owner == "" {
		return now, nil
	}
	if last.Working && !t.AtWork(owner) {
		last, err = t.closeInterrupted(ctx, owner, now)
	}
	if err != nil {
		return now, err
	}
	now.Previous = last
	now.Point, err = step{Tracker: t, from: last, files: snapshot.ID, head: head, notes: &snapshot.Notes}.take(ctx)
	return now, err
}

func first(files, head string) snapshots.Point {
	return snapshots.Point{Files: files, Head: head, Without: files, Committed: files}
}

// last returns the latest point in this checkout, and the session whose journal has it. That is "" if there is none.
func (t Tracker) last() (_ snapshots.Point, owner string, _ error) {
	for id := range t.line() {
		p, found, err := t.Last(id)
		if err != nil || found && !t.Owns(p) {
			return p, "", err
		}
		if found {
			return p, id, nil
		}
	}
	return snapshots.Point{}, "", nil
}

// line gives the session, and then its ancestors.
func (t Tracker) line() iter.Seq[string] {
	return func(yield func(string) bool) {
		if yield(t.SessionID) && t.Ancestors != nil {
			t.Ancestors(yield)
		}
	}
}

// Save adds a state to the journal. With working set, what changes from now on is the session's doing.
func (t Tracker) Save(p snapshots.Point, name string, working bool) error {
	p.Name = name
	p.Alias = ""
	p.Working = working
	return t.Append(t.SessionID, p)
}

// Mark saves the present.
func (t Tracker) Mark(ctx context.Context, name string, working bool) (State, error) {
	return t.MarkIf(ctx, name, working, func(snapshots.Point) bool { return true })
}

// MarkIf saves the present if the last point passes a test. Where there is none, the test gets the zero value.
func (t Tracker) MarkIf(ctx context.Context, name string, working bool, test func(last snapshots.Point) bool) (State, error) {
	unlock, err := t.Lock(ctx, t.SessionID)
	if err != nil {
		return State{}, err
	}
	defer unlock()
	last, _, err := t.last()
	if err != nil || !test(last) {
		return State{}, err
	}
	now, err := t.Now(ctx)
	if err != nil {
		return now, err
	}
	return now, t.Save(now.Point, name, working)
}

// Point finds a point by its name, which may be from before the session was forked. Those that follow it in the same
// journal are returned too.
func (t Tracker) Point(name string) (found []snapshots.Point, _ error) {
	for id := range t.line() {
		points, err := t.Points(id)
		if err != nil {
			return nil, err
		}
		for i, p := range slices.Backward(points) {
			if p.Name == name || p.Alias == name {
				return points[i:], nil
			}
		}
	}
	return nil, nil
}

// Between returns the span of what the session did between two points.
func (t Tracker) Between(ctx context.Context, from, to snapshots.Point) (snapshots.Span, error) {
	others, err := t.Rows(ctx, from.Without, to.Without)
	if err != nil {
		return snapshots.Span{}, err
	}
	start, _, err := t.Carry(ctx, from.Files, others, snapshots.Theirs)
	if err != nil {
		return snapshots.Span{}, err
	}
	return t.Visible(ctx, snapshots.Span{From: start, To: to.Files})
}

// paths is a set of them.
type paths map[string]bool

func setOf(names []string) paths {
	set := make(paths, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// split returns the rows that are at these paths, and the others.
func (set paths) split(rows []git.Row) (in, out []git.Row) {
	for _, row := range rows {
		if set[row.Path] {
			in = append(in, row)
		} else {
			out = append(out, row)
		}
	}
	return in, out
}

// results returns the new side of each row.
func results(rows []git.Row) map[string]git.Blob {
	blobs := make(map[string]git.Blob, len(rows))
	for _, row := range rows {
		blobs[row.Path] = row.New
	}
	return blobs
}
