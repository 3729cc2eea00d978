package authorship

import (
	"context"
	"maps"
	"slices"
	"time"

	"switchboard/backend/git"
	"switchboard/backend/snapshots"
)

// Move is a change of the files that has been worked out.
type Move struct {
	*snapshots.Restoration
	// Span leads from the present files to those that are aimed at.
	Span snapshots.Span
	// Conflicts has the files that stay as they are, because the same lines have been changed in another way since.
	Conflicts []string

	from snapshots.Point
}

// Left returns, in order, the paths that will not be as they were.
func (m Move) Left() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Kept(), m.Conflicts))))
}

// PlanRewind works out how to put the session's work back as it was at a point, and keep all else as it is now.
func (t Tracker) PlanRewind(ctx context.Context, now State, to snapshots.Point) (Move, error) {
	span, err := t.Visible(ctx, Work(to))
	if err != nil {
		return Move{}, err
	}
	work, err := t.Rows(ctx, span.From, span.To)
	if err != nil {
		return Move{}, err
	}
	target, conflicts, err := t.Carry(ctx, now.Without, work, snapshots.Ours)
	if err != nil {
		return Move{}, err
	}
	target, conflicts, err = t.leaveAlone(ctx, now, target, conflicts, results(work))
	if err != nil {
		return Move{}, err
	}
	notes, err := t.AllNotes(ctx, []string{now.Without, to.Files})
	if err != nil {
		return Move{}, err
	}
	goal := snapshots.Target{ID: target, Notes: notes[now.Without].With(notes[to.Files]), Then: notes[to.Files]}
	goal.Permissions, err = t.ownPermissions(ctx, now.Snapshot.Notes.OtherPermissions(goal.Then))
	if err != nil {
		return Move{}, err
	}
	return t.plan(ctx, now, goal, conflicts)
}

// leaveAlone gives a target the present files at some paths. It returns those of them that are not as was wanted.
func (t Tracker) leaveAlone(
	ctx context.Context, now State, target string, names []string, wanted map[string]git.Blob,
) (string, []string, error) {
	present, err := t.At(ctx, now.Files, names)
	if err != nil {
		return "", nil, err
	}
	blobs := map[string]git.Blob{}
	for _, name := range names {
		blobs[name] = present[name]
	}
	target, err = t.Set(ctx, target, blobs)
	return target, slices.DeleteFunc(names, func(name string) bool { return present[name] == wanted[name] }), err
}

// ownPermissions returns those of some files whose permissions the session has changed.
func (t Tracker) ownPermissions(ctx context.Context, among []string) ([]string, error) {
	if len(among) == 0 {
		return nil, nil
	}
	points, err := t.Points(t.SessionID)
	if err != nil {
		return nil, err
	}
	var ids []string
	for i := 1; i < len(points); i++ {
		if points[i-1].Working && points[i-1].Files != points[i].Files {
			ids = append(ids, points[i-1].Files, points[i].Files)
		}
	}
	notes, err := t.AllNotes(ctx, ids)
	if err != nil {
		return nil, err
	}
	changed := paths{}
	for pair := range slices.Chunk(ids, 2) {
		maps.Copy(changed, setOf(notes[pair[0]].OtherPermissions(notes[pair[1]])))
	}
	return slices.DeleteFunc(among, func(name string) bool { return !changed[name] }), nil
}

// PlanCarry works out how to make the changes of a span in the present files.
func (t Tracker) PlanCarry(ctx context.Context, now State, span snapshots.Span) (Move, error) {
	rows, err := t.Rows(ctx, span.From, span.To)
	if err != nil {
		return Move{}, err
	}
	target, conflicts, err := t.Carry(ctx, now.Files, rows, snapshots.Ours)
	if err != nil {
		return Move{}, err
	}
	target, conflicts, err = t.leaveAlone(ctx, now, target, conflicts, results(rows))
	if err != nil {
		return Move{}, err
	}
	notes, err := t.AllNotes(ctx, []string{now.Without, span.To})
	if err != nil {
		return Move{}, err
	}
	return t.plan(ctx, now, snapshots.Target{ID: target, Notes: notes[now.Without].With(notes[span.To])}, conflicts)
}

func (t Tracker) plan(ctx context.Context, now State, goal snapshots.Target, conflicts []string) (Move, error) {
	restoration, err := t.PlanRestore(ctx, now.Snapshot, goal)
	span := snapshots.Span{From: now.Files, To: goal.ID}
	return Move{Restoration: restoration, Span: span, Conflicts: conflicts, from: now.Point}, err
}

// Make changes the files as the session's own doing. The journal gets the present files first, under a name, and then
// the result. A move that changes nothing leaves no trace.
func (t Tracker) Make(ctx context.Context, m Move, name string) error {
	if m.Empty() {
		return nil
	}
	if err := t.Save(m.from, name, true); err != nil {
		return err
	}
	defer func() { t.Abandon(t.SessionID, time.Now()) }()
	if err := m.Run(ctx); err != nil {
		return err
	}
	_, err := t.Mark(ctx, name+"/done", false)
	return err
}
