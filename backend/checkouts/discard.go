package checkouts

import (
	"context"
	"slices"
	"strings"

	"switchboard/backend/git"
	"switchboard/backend/live"
	"switchboard/backend/snapshots"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// These begin the names of the points before a discard and before its undoing.
const (
	discarded = "discard/"
	putBack   = "putBack/"
)

// Discard takes back the change to a file, or one hunk of it.
func (c *Commands) Discard(ctx context.Context, actor sessions.Actor, p protocol.DiscardParams) (protocol.DiscardResult, error) {
	id := sessions.NewID()
	err := c.reserve(ctx, p.SessionID, func(ctx context.Context, change live.Change) error {
		t, err := c.trackByHand(ctx, actor, p.SessionID)
		if err != nil {
			return err
		}
		defer t.Close()
		if err := c.checkAlone(ctx, t.session); err != nil {
			return err
		}
		back, err := c.wayBack(ctx, t, p)
		if err != nil {
			return err
		}
		if err := carryAll(ctx, t, back, discarded+id); err != nil {
			return err
		}
		if p.Hunk != nil {
			return tell(change, actor, "discarded a change in "+p.Path+".")
		}
		return tell(change, actor, "discarded the changes to "+p.Path+".")
	})
	return protocol.DiscardResult{DiscardID: id}, err
}

// wayBack returns the span that takes back what is to be discarded.
func (c *Checkouts) wayBack(ctx context.Context, t tracked, p protocol.DiscardParams) (snapshots.Span, error) {
	found, err := c.spanOf(ctx, t, view{turnID: p.TurnID})
	if err != nil {
		return snapshots.Span{}, err
	}
	back := snapshots.Span{From: found.Span.To, To: found.Span.From}
	change, _, err := t.Change(ctx, found.Span, p.Path, p.OldPath)
	if err != nil {
		return back, err
	}
	if change.File.Version != p.Version {
		return back, fault.Busy.Errorf("nothing was discarded, because %.200q has changed since it was listed: look at it again", p.Path)
	}
	if p.Hunk == nil || change.Old.Absent() || change.New.Absent() {
		return onlyAt(ctx, t, back, change.Paths())
	}
	older, err := t.Content(ctx, change.Old)
	if err != nil {
		return back, err
	}
	newer, err := t.Content(ctx, change.New)
	if err != nil {
		return back, err
	}
	content, fits := snapshots.Unpatch(older, newer, *p.Hunk)
	if !fits || change.File.Binary || git.IsPointer(older) || git.IsPointer(newer) {
		return back, fault.Invalid.Errorf("%.200q has no such lines: give a hunk of its diff, or discard the whole file", p.Path)
	}
	back.To, err = t.SetContent(ctx, back.From, change.Path, change.New.Mode, content)
	return back, err
}

// carryAll makes the changes of a span in the present files, all or none.
func carryAll(ctx context.Context, t tracked, span snapshots.Span, name string) error {
	now, err := t.Now(ctx)
	if err != nil {
		return err
	}
	move, err := t.PlanCarry(ctx, now, span)
	if err != nil {
		return err
	}
	if len(move.Conflicts) > 0 {
		return fault.Invalid.Errorf("nothing was changed, because the same lines of %s have been changed again since",
			sessions.Few(git.ShownAll(move.Conflicts)))
	}
	if kept := move.Kept(); len(kept) > 0 {
		return fault.Invalid.Errorf("nothing was changed, because no snapshot has all of %s, so it could not be undone",
			sessions.Few(git.ShownAll(kept)))
	}
	if move.Empty() {
		return fault.Invalid.Errorf("nothing was changed, because the files are like that already")
	}
	return t.Make(context.WithoutCancel(ctx), move, name)
}

// UndoDiscard puts back what was discarded.
func (c *Commands) UndoDiscard(ctx context.Context, actor sessions.Actor, p protocol.UndoDiscardParams) (protocol.DiscardResult, error) {
	var result protocol.DiscardResult
	err := c.reserve(ctx, p.SessionID, func(ctx context.Context, change live.Change) error {
		t, err := c.trackByHand(ctx, actor, p.SessionID)
		if err != nil {
			return err
		}
		defer t.Close()
		if err := c.checkAlone(ctx, t.session); err != nil {
			return err
		}
		points, err := t.Points(t.SessionID)
		if err != nil {
			return err
		}
		id, span, found := findDiscard(points, p.DiscardID)
		if !found {
			return fault.NotFound.Errorf("there is nothing discarded to put back")
		}
		result.DiscardID = id
		if err := carryAll(ctx, t, span, putBack+id); err != nil {
			return err
		}
		return tell(change, actor, "put back what was discarded.")
	})
	return result, err
}

// findDiscard returns a discard that has not been put back, or with no id the last such, and the span that undoes it.
func findDiscard(points []snapshots.Point, wanted string) (id string, _ snapshots.Span, found bool) {
	undone := map[string]bool{}
	for i, p := range slices.Backward(points) {
		if id, isUndo := strings.CutPrefix(p.Name, putBack); isUndo {
			undone[id] = true
		}
		id, isDiscard := strings.CutPrefix(p.Name, discarded)
		isStart := isDiscard && p.Working && i+1 < len(points)
		if isStart && !undone[id] && (wanted == "" || wanted == id) {
			return id, snapshots.Span{From: points[i+1].Files, To: p.Files}, true
		}
	}
	return "", snapshots.Span{}, false
}
