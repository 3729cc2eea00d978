package checkouts

import (
	"context"
	"maps"

	"switchboard/backend/authorship"
	"switchboard/backend/git"
	"switchboard/backend/snapshots"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Files is what a new worktree begins with. With the zero value that is its base.
type Files struct {
	// Commit is where its branch begins.
	Commit string
	// Foreign is set if that is a stranger's code, which gets no copies of the origin's files and no set-up command.
	Foreign bool
	// point, if set, is another session's files, which were on that commit.
	point *snapshots.Point
	// given is that session's, if it worked in a worktree.
	given authorship.Given
}

// FilesFor returns the files of one session with which another's worktree is to begin.
func (c *Checkouts) FilesFor(ctx context.Context, actor sessions.Actor, created sessions.Session, from protocol.RewindParams) (Files, error) {
	head, err := c.store.Head(ctx, from.SessionID)
	source := head.Session
	if err != nil || source.MachineID != c.machineID || source.Origin() != created.Origin() {
		return Files{}, fault.Invalid.Errorf("files can be brought along only within one workspace on one machine")
	}
	if source.Worktree != nil && workspace.CheckPresent(source) != nil {
		return c.filesOfGone(ctx, actor, source, from.EntryID)
	}
	t, err := c.track(ctx, actor, source)
	if err != nil {
		return Files{}, err
	}
	defer t.Close()
	if err := t.checkRepository(); err != nil {
		return Files{}, fault.Invalid.Errorf("no worktree can be made: %v", err)
	}
	if unfinished := t.Repo.Unfinished(); unfinished != "" && from.EntryID == "" {
		return Files{}, fault.Invalid.Errorf("those files are in the middle of a %s, which cannot be brought along: finish or abort it first", unfinished)
	}
	point, err := c.pointToBring(ctx, t, from.EntryID)
	if err != nil {
		return Files{}, err
	}
	w, _ := c.holding(t.Root)
	files := Files{Foreign: w.Foreign, point: &point, given: t.given}
	// If a rebase has taken that commit away, the work is put on the base.
	if t.Repo.Has(ctx, point.Head) {
		files.Commit = point.Head
	}
	return files, nil
}

func (c *Checkouts) pointToBring(ctx context.Context, t tracked, entryID string) (snapshots.Point, error) {
	if entryID != "" {
		return c.pointAt(ctx, t, entryID)
	}
	now, err := t.Now(ctx)
	if err != nil {
		return snapshots.Point{}, err
	}
	// Nothing else names these yet.
	for _, id := range []string{now.Files, now.Without, now.Committed} {
		if err := t.Keep(t.SessionID, id); err != nil {
			return snapshots.Point{}, err
		}
	}
	return now.Point, nil
}

// bring gives a new worktree another session's files, if there are any, and notes which of its files are nobody's work.
func (c *Checkouts) bring(ctx context.Context, w *made, s sessions.Session, files Files) error {
	if files.point == nil && len(w.Copied) == 0 {
		return nil
	}
	repo, err := git.Open(ctx, w.Path)
	if err != nil {
		return err
	}
	folder, err := c.snapshots.OpenCheckout(repo)
	if err != nil {
		return err
	}
	defer folder.Close()
	t := authorship.Tracker{Folder: folder, SessionID: s.ID}
	now, err := t.Now(ctx)
	if err != nil {
		return err
	}
	var work []string
	if files.point != nil {
		now, work, err = putFiles(ctx, t, now, files)
	}
	if err != nil {
		return err
	}
	w.Given, err = t.GivenBut(ctx, now, work)
	return err
}

// putFiles writes the files, and begins the journal so that the other session's work is this one's too.
// It returns the paths that are work.
func putFiles(ctx context.Context, t authorship.Tracker, now authorship.State, files Files) (authorship.State, []string, error) {
	span := snapshots.Span{From: now.Files, To: files.point.Files}
	if files.Commit == "" {
		span = authorship.Work(*files.point)
	}
	span, err := withoutIgnored(ctx, t, span)
	if err != nil {
		return now, nil, err
	}
	move, err := t.PlanCarry(ctx, now, span)
	if err != nil {
		return now, nil, err
	}
	if len(move.Conflicts) > 0 {
		return now, nil, fault.Invalid.Errorf("git no longer has the commit that those files were on, and they do not fit the base (%s): "+
			"go on without the files", sessions.Few(git.ShownAll(move.Conflicts)))
	}
	if err := move.Run(ctx); err != nil {
		return now, nil, err
	}
	now, err = t.Now(ctx)
	if err != nil {
		return now, nil, err
	}
	work, err := broughtWork(ctx, t, now, files)
	if err != nil {
		return now, nil, err
	}
	now, err = t.Now(ctx)
	if err != nil {
		return now, nil, err
	}
	undo, err := withoutIgnored(ctx, t, snapshots.Span{From: files.point.Files, To: files.point.Without})
	if err != nil {
		return now, nil, err
	}
	rows, err := t.Rows(ctx, undo.From, undo.To)
	if err != nil {
		return now, nil, err
	}
	now.Without, _, err = t.Carry(ctx, now.Files, rows, snapshots.Theirs)
	if err != nil {
		return now, nil, err
	}
	return now, work, t.Save(now.Point, "start", false)
}

// broughtWork returns the paths that are work. Since all of such a file is work in a worktree, it takes others' edits
// out of them, where the two can be told apart.
func broughtWork(ctx context.Context, t authorship.Tracker, now authorship.State, files Files) ([]string, error) {
	if files.given != nil {
		return t.Loose(ctx, now, files.given)
	}
	if files.Commit == "" {
		all, err := t.Rows(ctx, files.point.Without, files.point.Files)
		return git.PathsOf(all), err
	}
	now.Committed = files.point.Committed
	split, err := t.Split(ctx, now, nil)
	if err != nil {
		return nil, err
	}
	var work []string
	ownParts := map[string]git.Blob{}
	for _, change := range split.Own.Changes {
		work = append(work, change.Paths()...)
		if change.File.Mixed {
			ownParts[change.Path] = change.New
		}
	}
	target, err := t.Set(ctx, now.Files, ownParts)
	if err != nil {
		return nil, err
	}
	move, err := t.PlanCarry(ctx, now, snapshots.Span{From: now.Files, To: target})
	if err != nil {
		return nil, err
	}
	return work, move.Run(ctx)
}

// withoutIgnored narrows a span to the files that neither side ignores.
func withoutIgnored(ctx context.Context, t authorship.Tracker, span snapshots.Span) (snapshots.Span, error) {
	rows, err := t.Rows(ctx, span.From, span.To)
	if err != nil {
		return span, err
	}
	notes, err := t.AllNotes(ctx, []string{span.From, span.To})
	if err != nil {
		return span, err
	}
	ignored := notes[span.From].With(notes[span.To])
	unchanged := map[string]git.Blob{}
	for _, row := range rows {
		unchanged[row.Path] = row.Old
	}
	maps.DeleteFunc(unchanged, func(path string, _ git.Blob) bool { return !ignored.Ignores(path) })
	span.To, err = t.Set(ctx, span.To, unchanged)
	return span, err
}
